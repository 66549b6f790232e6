"""The parts of a document. The terminal, Markdown and the page each lay out the same parts."""

import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Paragraph(NamedTuple):
    text: str
    style: Literal["plain", "heading", "note", "warning"] = "plain"


class Command(NamedTuple):
    """A line to copy, which is never wrapped."""

    label: str
    text: str


class Link(NamedTuple):
    """The cases behind a cell, and the rate to draw in it."""

    detector: str
    kind: str | None = None
    size: str | None = None
    factor: str | None = None
    level: str | None = None
    share: float | None = None


@dataclass
class Grid:
    """A table of plain text."""

    title: str
    header: Sequence[str]
    rows: list[Sequence[str]]
    notes: list[str] = field(default_factory=list)
    labels: int = 1  # The leading columns hold words, and the rest hold figures.
    repeated: int = 0  # If each further column is a checker's, so many columns repeat where the table is split.
    links: dict[tuple[int, int], Link] = field(default_factory=dict)  # by row and column


Block = Paragraph | Command | Grid
Section = list[Block]


def with_folder(text: str, folder: object) -> str:
    """Put the run's folder into each command that a sentence gives with RUN."""
    return re.sub(r"(?<=perturb )(\w+) RUN\b", lambda match: f"{match[1]} {shlex.quote(str(folder))}", text)


def naming(folder: str, sections: Iterable[Section]) -> list[Section]:
    """Apply `with_folder` to every paragraph."""

    def named(block: Block) -> Block:
        return block._replace(text=with_folder(block.text, folder)) if isinstance(block, Paragraph) else block

    return [[named(block) for block in section] for section in sections]


def apart(grids: Iterable[Grid]) -> list[Section]:
    """Give each table that has anything in it a section of its own."""
    return [[grid] for grid in grids if grid.rows or grid.notes]
