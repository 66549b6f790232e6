"""Progress on stderr: a bar with an ETA on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from perturb.report.escape import printable

SECONDS_BETWEEN_LINES = 30
SECONDS_BETWEEN_TABLES = 0.5
TABLE_SHARE = 0.05  # of the time that may go to counting the table again


class TableAndBar(Progress):
    table: RenderableType = ""

    def get_renderables(self) -> Iterable[RenderableType]:
        return [self.table, *super().get_renderables()] if self.table else super().get_renderables()


@contextmanager
def progress_bar(
    label: str, total: int | None, *, shown: bool, table: Callable[[], RenderableType] = str
) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances the bar. On a terminal, `table` is drawn above it, and fills in as it moves."""
    console, label = Console(file=sys.stderr), printable(label)
    if shown and console.is_terminal:
        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
        )
        with TableAndBar(*columns, console=console, transient=True) as bar:
            task, next_table = bar.add_task(label, total=total), 0.0

            def advance_bar(count: int) -> None:
                nonlocal next_table
                bar.advance(task, count)
                if (started := time.monotonic()) >= next_table:
                    bar.table = table()
                    next_table = started + max(SECONDS_BETWEEN_TABLES, (time.monotonic() - started) / TABLE_SHARE)

            advance_bar(0)
            yield advance_bar
        return
    done, started, told = 0, time.monotonic(), time.monotonic()

    def advance(count: int) -> None:
        nonlocal done, told
        done += count
        if shown and total and time.monotonic() - told > SECONDS_BETWEEN_LINES:
            told = time.monotonic()
            left = timedelta(seconds=round((told - started) / done * (total - done)))
            console.print(f"{label}: {done}/{total}, {left} left", markup=False, highlight=False)

    yield advance
