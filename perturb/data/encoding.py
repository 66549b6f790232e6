"""Opening a text file in whatever encoding it was saved."""

import codecs
import io
import logging
from functools import partial
from pathlib import Path

from perturb.errors import BadInput

MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
BLOCK = 1 << 20

log = logging.getLogger(__name__)


def open_text(path: Path) -> io.TextIOWrapper:
    """Every style of line ending reads as "\\n", so that offsets do not depend on where a file was saved."""
    return path.open(encoding=encoding_of(path))


def encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(BLOCK)
    marked = next((name for mark, name in MARKS if head.startswith(mark)), None)
    if not marked and head.count(0) > len(head) // 4:
        marked = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    line, good = _first_bad_line(path, marked or "utf-8")
    if line is None:
        return marked or "utf-8"
    if marked or good:  # a guess would garble the part that is right
        raise BadInput(
            f"{path.name}, line {line}: not valid {marked or 'utf-8'}. Repair it, or save the file as UTF-8."
        )
    guess = "cp1252"
    if sum(byte > 127 for byte in head) > len(head) // 10 or _first_bad_line(path, guess)[0]:
        from charset_normalizer import from_bytes

        best = from_bytes(head).best()
        guess = best.encoding if best else guess
    if _first_bad_line(path, guess)[0]:
        raise BadInput(f"{path.name} is not text in any known encoding. Save it as UTF-8.")
    log.info("%s is not UTF-8; reading it as %s.", path.name, guess)
    return guess


def _first_bad_line(path: Path, encoding: str) -> tuple[int | None, bool]:
    """The first line that does not decode, and whether any character beyond ASCII did before it."""
    decoder, line, beyond_ascii = codecs.getincrementaldecoder(encoding)(), 1, False
    with path.open("rb") as file:
        try:
            for block in iter(partial(file.read, BLOCK), b""):
                text = decoder.decode(block)
                line, beyond_ascii = line + text.count("\n"), beyond_ascii or not text.isascii()
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            before = error.object[: error.start]
            return line + before.count(b"\n"), beyond_ascii or not before.isascii()
    return None, beyond_ascii
