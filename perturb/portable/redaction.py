"""The one redaction that everything from a checker or a writer passes before it is shown or stored."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterable
from functools import lru_cache
from html.entities import html5
from typing import Any, TypeVar
from urllib.parse import unquote

from .keys import KEY_FORMS, could_be_a_word, exported_keys

T = TypeVar("T")

REDACTED = "[redacted]"
LONGEST_MESSAGE = 400
ENTITIES = {text: name for name, text in html5.items() if name.endswith(";") and text.isascii()}
URL = re.compile(r"\b(?:https?|wss?)://(?:[^/?#\s]*@)?(?P<host>[\w.:\[\]-]*[\w\]])(?:[/?#][^\s\"'<>]*[\w/=\]])?/?")


def redact(value: T, keys: Iterable[str] = ()) -> T:
    """Replace each key in a text, or in the texts inside a JSON value, with "[redacted]".

    A key is the value of an environment variable with a secret-looking name, text in a common form of key, or one of
    `keys`. A known value is also found where it is escaped for a URL, JSON or HTML, or encoded in Base64.
    """
    redacted: T = _redacted(value, _patterns(frozenset([*keys, *exported_keys()])))
    return redacted


def redact_message(text: str) -> str:
    """Redact an error or a warning, and cut each URL in it down to its host, since a path can be a secret too."""
    return URL.sub(lambda url: url["host"] + (f"/{REDACTED}" if REDACTED in url[0] else ""), redact(text))


def describe(error: BaseException) -> str:
    """Return an exception as one redacted line. It is shortened last, so that no half of a key is left."""
    text = " ".join(redact_message(str(error)).split())[:LONGEST_MESSAGE]
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def any_spelling(key: str) -> str:
    """Return a pattern for a key as it is, or escaped once or more for a URL, JSON, Python or HTML."""
    return "".join(map(_spellings, key))


def _spellings(character: str) -> str:
    code = ord(character)
    forms = [
        "".join(f"%(?:25)*{byte:02x}" for byte in character.encode(errors="replace")),
        rf"\\{{1,8}}(?:u{code:04x}|x{code:02x})",
        rf"&#0*{code};|&#x0*{code:x};",
    ]
    if character in ENTITIES:
        forms.append(f"&{ENTITIES[character]}")
    if character in " +":
        forms.append("[ +]|%20")
    if character == "\n":
        forms.append(r"\\{1,8}n")
    itself = character if character.isalnum() else rf"\\{{0,8}}{re.escape(character)}"
    return f"(?:{'|'.join([*forms, itself])})"


@lru_cache(maxsize=32)
def _patterns(keys: frozenset[str]) -> list[re.Pattern[str]]:
    plain = {form for key in keys for form in (key, unquote(key)) if not could_be_a_word(form)}
    encoded = {b64encode(key.encode(errors="replace")).decode().rstrip("=") for key in plain}
    return [re.compile(any_spelling(key), re.IGNORECASE) for key in sorted(plain | encoded, key=len, reverse=True)]


def _redacted(value: Any, patterns: list[re.Pattern[str]]) -> Any:
    if isinstance(value, dict):
        return {_redacted(name, patterns): _redacted(inner, patterns) for name, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return [_redacted(inner, patterns) for inner in value]
    if not isinstance(value, str):
        return value
    for pattern in patterns:
        value = pattern.sub(REDACTED, value)
    for form in KEY_FORMS:
        value = form.sub(rf"\g<before>{REDACTED}", value)
    return value
