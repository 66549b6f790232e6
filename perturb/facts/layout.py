"""A text as lines with their roles: headings, list items, rows of tables, code. Wrapped lines are joined."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt

from perturb.facts.citations import FILE_NAME
from perturb.facts.words import FUNCTION_WORDS, content_words

Role = Literal["prose", "item", "heading", "row", "code", "field"]

FULL_LINE = 40  # characters; a shorter line was not broken for want of room

_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|$)")
_CELL = re.compile(r"(?:\\\||[^|])+")
_MARKER = re.compile(
    r"""(?:\s*(?: [-*+–]\s | [•●▪◦·>] | (?:\*\*)?\(?\d{1,2}[.)](?:\*\*)?(?=\s|$|[A-Z]) | \(?[a-z][.)](?=\s)
        | \d{1,2}(?=\s\s|\s[A-Z][a-z]) | \d\ufe0f?\u20e3 | (?:\*\*)?(?i:step)\s\d{1,2}\s?[:.)–-](?:\*\*)? ))*\s*""",
    re.VERBOSE,
)
_HEADING = re.compile(r"\s*(?:#{1,6}\s.*|(\*\*|__)(?![^*_]*\b(?:is|are|can|not|must|will)\b)[^*_.\d]+\1:?\s*)")
_FINISHED = re.compile(r"[.!?:|][\"”’')*\]]*\s*$|\]\s*$")
_LABELLED = re.compile(r"\s*\**[A-Z][^:.,]{0,30}:")
_BLOCKS = MarkdownIt("zero").enable(["table", "fence"]).disable(["inline", "text_join"])


class Cell(NamedTuple):
    """A cell of a table under its column's heading, or a record's value under its key."""

    start: int
    end: int
    text: str
    label: str


class Line(NamedTuple):
    start: int
    end: int
    role: Role
    table: int | None = None  # where its table begins
    cells: tuple[Cell, ...] = ()


def after_marker(line: str, position: int = 0) -> int:
    """Where the words begin, after any bullet or number."""
    marker = _MARKER.match(line, position)
    return marker.end() if marker else position


def lines(text: str) -> list[Line]:
    found: list[Line] = []
    raw = list(_LINE.finditer(text))
    blocks, width = _blocks(text), max(len(line[1]) for line in raw)
    table: Line | None = None
    for number, match in enumerate(raw):
        line = Line(*match.span(1), blocks.get(number) or _role(match[1]))
        if number == 0 and len(raw) > 2 and line.role == "prose" and _is_a_title(match[1], raw[1][1]):
            line = line._replace(role="heading")
        if line.role == "row" and "|" not in match[1]:
            line = line._replace(role=_role(match[1]))
        if blocks.get(number) == "heading":
            table = line = line._replace(cells=_cells(match, ()))
        elif line.role == "row":
            headed = table if number in blocks else None
            line = line._replace(
                table=headed.start if headed else None, cells=_cells(match, headed.cells if headed else ())
            )
        if (
            found
            and line.role == "prose"
            and found[-1].role in ("prose", "item")
            and _wraps(raw[number - 1][1], match[1], width)
        ):
            found[-1] = found[-1]._replace(end=line.end)
        else:
            found.append(line)
    return found


def _blocks(text: str) -> dict[int, Role]:
    """By line number: fenced code, and each table's heading and rows."""
    found: dict[int, Role] = {}
    for token in _BLOCKS.parse(text) if "|" in text or "```" in text else ():
        if token.map and token.type in ("fence", "table_open"):
            found |= dict.fromkeys(range(*token.map), "code" if token.type == "fence" else "row")
            if token.type == "table_open":
                found[token.map[0]] = "heading"
    return found


def _role(line: str) -> Role:
    if _HEADING.fullmatch(line):
        return "heading"
    if line.lstrip().startswith("|"):
        return "row"
    return "item" if line[: after_marker(line)].strip() else "prose"


def _is_a_title(first: str, second: str) -> bool:
    """Whether the first line of a text is a file's name, or a title in capitals above a new sentence."""
    words = [word[0] for word in content_words(first)]
    in_capitals = len(words) > 1 and all(word[0].isupper() for word in words) and not re.search(r"[:$]|[.!?,]$", first)
    runs_on = first.rpartition(" ")[2] in FUNCTION_WORDS or second[:1].islower()
    return bool(re.fullmatch(rf"(?:\S+ ){{0,4}}{FILE_NAME}", first)) or (in_capitals and not runs_on)


def _cells(line: re.Match[str], headings: Sequence[Cell]) -> tuple[Cell, ...]:
    found = []
    for column, cell in enumerate(_CELL.finditer(line[1].rstrip(), len(line[1]) - len(line[1].lstrip()))):
        text = cell[0].strip()
        start = line.start() + cell.start() + cell[0].index(text)
        found.append(Cell(start, start + len(text), text, headings[column].text if column < len(headings) else ""))
    return tuple(found)


def _wraps(above: str, below: str, width: int) -> bool:
    """Whether a sentence runs on from one line into the next, as in text from a PDF."""
    if not above.strip() or not below.strip() or _FINISHED.search(above[-12:]) or _LABELLED.match(below):
        return False
    last, first = above.split()[-1], below.split()[0]
    unfinished = last in FUNCTION_WORDS or last.endswith(",")
    no_room = len(above) >= FULL_LINE and len(above) + len(first) >= 0.9 * width
    return unfinished or no_room or first[0].islower() or (last.islower() and not first[0].isalpha())
