"""Sentences with their offsets, from prose, Markdown, records or scraped web text. List markers belong to none."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from perturb.facts.citations import CITATION, MARK, cited_spans
from perturb.facts.fields import Field, Path, fields
from perturb.facts.layout import Cell, Role, after_marker, lines
from perturb.facts.words import word_set

PROSE_IN_A_FIELD = 8  # words; a value this long is read as sentences
ABBREVIATIONS = word_set("""
    mr mrs ms dr prof st mt jr sr vs e.g i.e approx fig inc ltd co corp u.s u.k d.c jan feb aug sept oct nov dec
""")
UNIT_ABBREVIATIONS = word_set("tbsp tsp oz lb lbs ft in min no a.m p.m")
DOMAINS_AND_EXTENSIONS = word_set("com org net gov edu io co uk html htm php exe pdf txt csv json js py jpg png zip")

_BOUNDARY = re.compile(
    rf"(?<![.!?])[.!?]++[\"”’')*]*(?P<cited>(?:\s*(?i:{MARK}|\((?:{CITATION.pattern})[^()]{{0,20}}\)|\[\^?\w{{1,12}}\])\.?)*)"
    r"(?=\s|[A-Za-z]|$)|:(?=\s+1[.)]?\s+[A-Z])"
)
_WORD_BEFORE = re.compile(r"[\w./@]*$")
_TEXT_AFTER = re.compile(r"(\s*)(\w*)")
_REFERENCES = re.compile(r"\W*(?:sources?|references?|citations?|works cited)\W*", re.IGNORECASE)
_FOOTNOTE = re.compile(r"\s*\[\^\w+\]:")
_BREAKS = str.maketrans("\r\n", "  ")


class Sentence(NamedTuple):
    """A sentence, a row of a table or a field of a record. In `text`, a line break is a space."""

    start: int
    end: int
    text: str
    role: Role
    line: int
    path: Path = ()  # a field's keys; for a row, where its table and the row itself begin
    cells: tuple[Cell, ...] = ()


@lru_cache(maxsize=2048)
def sentences(text: str) -> tuple[Sentence, ...]:
    record = fields(text)
    return tuple(_of_record(text, record) if record else _of_lines(text))


def _of_lines(text: str) -> Iterator[Sentence]:
    """Footnotes and the entries of a list of references are left out."""
    lists_references = False
    for number, line in enumerate(lines(text)):
        flat = text[line.start : line.end].translate(_BREAKS)
        lists_references |= bool(_REFERENCES.fullmatch(flat))
        if _FOOTNOTE.match(flat) or (lists_references and (cited_spans(flat) or re.search(r"\(\d{4}\)", flat))):
            continue
        lists_references &= line.role == "item" or not flat.strip() or bool(_REFERENCES.fullmatch(flat))
        path = () if line.table is None else (line.table, line.start)
        for start, end in _pieces(flat, whole=line.role in ("heading", "row", "code")):
            piece, at = flat[start:end].rstrip(), line.start + start
            if any(character.isalnum() for character in piece):
                yield Sentence(at, at + len(piece), piece, line.role, number, path, line.cells)


def _of_record(text: str, record: list[Field]) -> Iterator[Sentence]:
    for number, (start, end, path, value) in enumerate(record):
        if value.text.count(" ") < PROSE_IN_A_FIELD or not re.search(r"[.!?](?:$|\s|\\n)", value.text):
            yield Sentence(start, end, text[start:end], "field", number, path, (value,))
            continue
        for one in _of_lines(value.text.replace("\\n", "\n\n")):  # an escaped line break is two characters too
            at = value.start + one.start
            yield Sentence(at, at + len(one.text), one.text, "prose", number, path)


def _pieces(line: str, *, whole: bool) -> Iterator[tuple[int, int]]:
    start = after_marker(line, len(line) - len(line.lstrip("# ")))
    cited = {at for first, end in cited_spans(line) if end - first < len(line) for at in range(first, end - 1)}
    for boundary in () if whole else _BOUNDARY.finditer(line):
        if boundary.start() >= start and boundary.start() not in cited and _ends_sentence(line, boundary):
            yield start, boundary.end()
            start = after_marker(line, boundary.end())
    yield start, len(line)


def _ends_sentence(line: str, boundary: re.Match[str]) -> bool:
    before = _WORD_BEFORE.findall(line[max(0, boundary.start() - 40) : boundary.start()])[0]
    gap, after = _TEXT_AFTER.findall(line[boundary.end() : boundary.end() + 40])[0]
    if before == "al":  # 'et al.'
        return bool(after[:1].isupper())
    if boundary["cited"] or boundary[0] == ":":
        return True
    if before.lower() in ABBREVIATIONS or (before.lower() in UNIT_ABBREVIATIONS and not after[:1].isupper()):
        return False
    if before.lower() in ("a.m", "p.m") and re.fullmatch(r"[A-Z]{2,4}|Eastern|Central|Pacific|[A-Z][a-z]+day", after):
        return False
    if gap:
        initial = len(before) == 1 and before.isupper() and before not in "FC"
        return not initial and not after[:1].islower()
    # Scraped text often loses the space after a full stop; addresses and file names never had one.
    is_address = "/" in before or "@" in before or before.startswith("www") or after.lower() in DOMAINS_AND_EXTENSIONS
    return len(before) > 1 and not is_address
