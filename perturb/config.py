"""`perturb.toml`, or `[tool.perturb]` in `pyproject.toml`: the flags of `perturb run`, without their dashes."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from perturb.errors import BadInput


def read_settings(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise BadInput(f"{path} cannot be read as TOML: {error}.") from error
    return dict(table.get("tool", {}).get("perturb", {} if path.name == "pyproject.toml" else table))


def as_toml(settings: Mapping[str, Any]) -> str:
    return "".join(f"{key} = {_toml_value(value)}\n" for key, value in settings.items())


def _toml_value(value: Any) -> str:
    """JSON's strings, numbers and lists are TOML's too."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{_toml_value(key)} = {_toml_value(entry)}" for key, entry in value.items())
        return f"{{ {pairs} }}"
    return json.dumps(value, ensure_ascii=False)
