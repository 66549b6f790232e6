"""Progress on stderr: a bar with an ETA on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from perturb.report.escape import printable

SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress_bar(label: str, total: int | None, *, shown: bool) -> Iterator[Callable[[int], None]]:
    console, label = Console(stderr=True), printable(label)
    if shown and console.is_terminal:
        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
        )
        with Progress(*columns, console=console, transient=True) as bar:
            task = bar.add_task(label, total=total)
            yield lambda count: bar.advance(task, count)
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
