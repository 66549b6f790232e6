"""Whose code a file is, and which files and environment variables a piece of code names."""

from __future__ import annotations

import dis
import os
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

OUR_PACKAGES = ("perturb", "perturb_detectors")
STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def is_library(filename: str) -> bool:
    installed = {"site-packages", "dist-packages"} & set(Path(filename).parts)
    return bool(installed) or filename.startswith((STANDARD_LIBRARY, "<frozen"))


def nested(code: CodeType) -> Iterator[CodeType]:
    """`code`, and that of every function, class and comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def global_names(code: CodeType) -> list[str]:
    steps = (step for part in nested(code) for step in dis.get_instructions(part))
    return sorted({step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")})


def environment_names(code: CodeType) -> list[str]:
    """The variables that are set, and that code which reads the environment spells out."""
    parts = list(nested(code))
    if not any({"environ", "getenv"} & set(part.co_names) for part in parts):
        return []
    return sorted({text for part in parts for text in part.co_consts if isinstance(text, str)} & set(os.environ))


def imported_files(code: CodeType) -> Iterator[Path]:
    """The user's files that `code` imports, also inside a function that has not run yet."""
    folders = [Path(code.co_filename).parent]
    while (folders[-1] / "__init__.py").is_file() and folders[-1] != folders[-1].parent:
        folders.append(folders[-1].parent)
    folders += [Path(entry) for entry in sys.path if not is_library(str(entry))]
    for words in _imports(code):
        for folder in folders:
            for length in range(1, len(words) + 1):
                stem = folder.joinpath(*words[:length])
                yield from (path for path in (stem.with_suffix(".py"), stem / "__init__.py") if os.path.isfile(path))


def _imports(code: CodeType) -> Iterator[list[str]]:
    """`from a.b import c` gives [a, b] and [a, b, c], since c may be a module."""
    for part in nested(code):
        module: list[str] = []
        for step in dis.get_instructions(part):
            if step.opname == "IMPORT_NAME":
                module = [word for word in step.argval.split(".") if word]
            if step.opname in ("IMPORT_NAME", "IMPORT_FROM") and not (module and module[0] in OUR_PACKAGES):
                yield module if step.opname == "IMPORT_NAME" else [*module, step.argval]
