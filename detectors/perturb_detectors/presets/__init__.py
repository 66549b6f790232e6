"""Checkers that are only settings of `judge` or `http`. Each is a TOML file here, and an entry point by its name.

A file has the `base` checker, a line `about` it, and the `settings` that a spec starts from.
"""

import json
import tomllib
from pathlib import Path

from perturb import plugins


def __getattr__(name: str) -> type:
    path = Path(__file__).with_name(f"{name}.toml")
    if not path.is_file():
        raise AttributeError(f"There is no preset {name!r}.")
    preset = tomllib.loads(path.read_text(encoding="utf-8"))
    settings = {
        key: json.dumps(value) if isinstance(value, dict | list) else value for key, value in preset["settings"].items()
    }
    attributes = {
        "__doc__": preset["about"],
        "base": preset["base"],
        "preset": {"try_first": True} | settings,
        "tested": "no: a mock",
    }
    return type(name, (plugins.load("detector", preset["base"]),), attributes)
