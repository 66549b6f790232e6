"""Files with one record a line. They are replaced whole or appended to, so they survive a kill at any moment."""

import json
import lzma
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from perturb.errors import BadInput
from perturb.paths import write_atomically

Parsed = TypeVar("Parsed")


def read_lines(path: Path, parse: Callable[[bytes], Parsed]) -> Iterator[Parsed]:
    """Parse each line of a file, if it exists. A last line that was torn as it was written is dropped."""
    if not path.exists():
        return
    for number, line in enumerate(_lines(path), 1):
        try:
            if line.strip():
                yield parse(line)
        except (ValueError, LookupError) as error:
            if line.endswith(b"\n"):
                raise BadInput(f"{path}, line {number} is damaged. Restore it, or delete the line.") from error


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as file:
            yield from file
    except (lzma.LZMAError, EOFError) as error:
        raise BadInput(f"{path} is damaged. Restore it.") from error


def write_lines(path: Path, lines: Iterable[str]) -> None:
    write_atomically(path, (f"{line}\n" for line in lines))


def append_lines(path: Path, lines: Iterable[str]) -> None:
    """Add lines to a file, after mending or removing a last line that has no end."""
    with path.open("a+b") as file:
        if size := file.seek(0, os.SEEK_END):
            file.seek(size - 1)
            if file.read(1) != b"\n":
                file.seek(0)
                *_, last = file
                try:
                    json.loads(last)
                    file.write(b"\n")
                except ValueError:
                    file.truncate(size - len(last))
        file.writelines(f"{line}\n".encode() for line in lines)
