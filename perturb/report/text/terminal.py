"""Documents for a terminal. All text goes in as `Text`, so that none is read as markup."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, JustifyMethod, RenderableType, RenderResult
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from perturb.report.blocks import Block, Command, Grid, Paragraph, Section
from perturb.report.escape import printable

SCREEN_LINES = 30
WIDEST_LABEL = 20  # characters that a row's name keeps before a table is split
STYLES = {"plain": "", "heading": "bold", "note": "dim", "warning": "yellow"}


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


@dataclass
class Document:
    sections: Sequence[Section]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """An empty line parts the sections, unless those lines alone would make the document overflow one screen."""
        parts = [
            Group(*(part for block in section for part in _parts(block, options.max_width)))
            for section in self.sections
            if section
        ]
        gaps = len(parts) - 1
        lines = sum(len(console.render_lines(part, options, pad=False)) for part in parts) if gaps <= 2 else 0
        for number, part in enumerate(parts):
            if number and not SCREEN_LINES - gaps < lines <= SCREEN_LINES:
                yield Text()
            yield part


def as_text(renderable: RenderableType) -> str:
    buffer = io.StringIO()
    Console(file=buffer, width=80, color_system=None, force_jupyter=False).print(renderable, crop=False)
    return "".join(f"{line.rstrip()}\n" for line in buffer.getvalue().splitlines())


def _parts(block: Block, width: int) -> Iterator[RenderableType]:
    if isinstance(block, Paragraph):
        yield plain(block.text, STYLES[block.style])
    elif isinstance(block, Command):
        label = f"{block.label}:" if block.label else ""
        yield Segments([Segment(f"{label:<7} {printable(block.text)}"), Segment.line()])
    else:
        yield plain(block.title, "bold")
        yield from (_table(part, width) for part in (_split(block, width) if block.rows else ()))
        yield from (plain(note, "dim") for note in block.notes)


def _split(grid: Grid, width: int) -> Iterator[Grid]:
    """Split a table whose checkers do not fit side by side."""
    widths = [max(cell_len(row[at]) for row in (grid.header, *grid.rows)) + 1 for at in range(len(grid.header))]
    room = width - sum(min(column, WIDEST_LABEL) for column in widths[: grid.repeated])
    groups: list[list[int]] = [[]]
    for at in range(grid.repeated, len(widths)):
        if grid.repeated and groups[-1] and sum(widths[column] for column in (*groups[-1], at)) > room:
            groups.append([])
        groups[-1].append(at)
    for group in groups:
        header, *rows = ([row[at] for at in (*range(grid.repeated), *group)] for row in (grid.header, *grid.rows))
        yield replace(grid, header=header, rows=[*rows])


def _table(grid: Grid, room: int) -> Table:
    """Figures are padded here, since rich would strip the space that keeps them in line with those that have a mark."""
    table = Table(box=None, pad_edge=False, padding=(0, 0, 0, 1 if grid.repeated else 2))
    columns = []
    fits = (
        sum(max(cell_len(row[at]) for row in (grid.header, *grid.rows)) + 2 for at in range(len(grid.header))) <= room
    )
    for at, name in enumerate(grid.header):
        cells = [printable(row[at]) for row in grid.rows]
        widest = max(map(cell_len, cells))
        if at >= grid.labels and grid.repeated:
            widest = max(widest, cell_len(name))
            name, *cells = (" " * (widest - cell_len(text)) + text for text in (name, *cells))
        justify: JustifyMethod = "left" if at < grid.labels or grid.repeated else "right"
        keeps_width = at >= grid.labels or widest <= WIDEST_LABEL
        width = max(widest, *map(cell_len, [name] if fits else [*name.split(), ""])) if keeps_width else None
        table.add_column(plain(name), justify=justify, overflow="fold", width=width)
        columns.append(cells)
    for row in zip(*columns, strict=True):
        table.add_row(*map(Text, row))
    return table
