"""Opening a file that may be gzipped, as bytes or as text."""

import gzip
import io
import logging
from pathlib import Path
from typing import IO, cast

import chardet

from perturb.errors import BadInput

# Left to choose among all code pages, the library takes a short Western text for Hebrew or the like.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1253", "cp932", "cp949", "gb18030"),
)
SAMPLE = 32 << 20

log = logging.getLogger(__name__)


def open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def open_text(path: Path, encoding: str | None = None) -> io.TextIOWrapper:
    """The file's text, streamed. Line endings stay as they were saved."""
    if not encoding:
        with open_bytes(path) as file:
            detected = chardet.detect(file.read(SAMPLE), max_bytes=SAMPLE, include_encodings=ENCODINGS)
        encoding = (detected["encoding"] or "utf-8").replace("ascii", "utf-8")
        if not encoding.lower().startswith("utf"):
            log.warning("%s is not UTF-8, and is read as %s. If it is not, pass --encoding NAME.", path.name, encoding)
    try:
        return io.TextIOWrapper(open_bytes(path), encoding=encoding, newline="")
    except LookupError:
        raise BadInput(f"Unknown --encoding {encoding!r}. Give a name such as utf-8, cp1251 or shift_jis.") from None
