"""The settings of a server, as a user writes them."""

import json
import os
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from perturb.chat.endpoint import NO_KEY, checked_url
from perturb.errors import BadInput, brief
from perturb.portable.keys import keys_in_headers

FILE_NAME = re.compile(r".*\.\w{1,5}")


def _variable_name(name: str) -> str:
    if name != NO_KEY and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError(f"name the environment variable that holds the key, in capitals, or write {NO_KEY}")
    return name


Address = Annotated[str, AfterValidator(checked_url)]
KeyVariable = Annotated[str, AfterValidator(_variable_name)]


def read_text(filename: str, setting: str) -> str:
    try:
        return Path(filename).expanduser().read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise BadInput(f"Cannot read {setting}={filename} as UTF-8 text ({brief(error)}).") from error


def _in_place(value: str) -> bool:
    return value.lstrip().startswith(("{", "["))


def json_setting(value: str, setting: str) -> Any:
    """JSON written in place, or the name of a file that holds it."""
    advice = "Put it in single quotes, or name a file."
    if not (_in_place(value) or FILE_NAME.fullmatch(value) or os.path.exists(os.path.expanduser(value))):
        raise BadInput(f"{setting}= is neither JSON nor a file. {advice}")  # it may hold a key, so it is not quoted
    try:
        return json.loads(value if _in_place(value) else read_text(value, setting))
    except json.JSONDecodeError as error:
        raise BadInput(f"{setting}= is not JSON ({error}). {advice}") from None


def headers_setting(value: str) -> dict[str, str]:
    headers = json_setting(value, "headers")
    if not isinstance(headers, dict) or not all(isinstance(text, str) for text in headers.values()):
        raise BadInput("headers= must be a JSON object of strings.")
    if _in_place(value) and keys_in_headers(headers):
        raise BadInput("A key in headers= would be saved with the run. Export it, and write ${NAME} in its place.")
    return headers
