"""Results go to stdout, and notices to stderr."""

import io
import json
import logging
import sys
from typing import TYPE_CHECKING, Any

import click

import perturb
from perturb.errors import BadInput
from perturb.options import Gate

if TYPE_CHECKING:
    from rich.console import RenderableType


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def tell(message: str) -> None:
    print(perturb.views.printable(message), file=sys.stderr)


def say(line: str) -> None:
    click.echo(perturb.views.printable(line))


def prepare_streams() -> None:
    """A file or pipe gets UTF-8, whatever the locale; a terminal shows an escape for what it cannot print."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    for name in ("perturb", "perturb_detectors"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [Notices()], False
        logger.setLevel(logging.INFO)


def show(*renderables: "RenderableType") -> None:
    from rich.console import Console

    class Raising(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError  # rich would exit with 1, which stands for a failed gate

    console = Raising()
    for renderable in renderables:
        console.print(renderable, crop=False)


def write(text: str) -> None:
    """Write a file's text to stdout. It is exact in a pipe, and on a terminal it shows its escape codes."""
    click.echo(perturb.views.printable(text) if sys.stdout.isatty() else text, nl=False)


def show_summary(run: "perturb.Run", *, full: bool, no_text: bool | None = None) -> None:
    figures, page = json.loads(run.report(format="json", no_text=no_text)), run.tables / "report.html"
    show(perturb.views.summary(figures, full=full, run=str(run.path), page=page if page.is_file() else None))


def show_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def check_junit(junit: str | None, given: dict[str, Any]) -> None:
    if junit and not Gate.among(given):
        raise BadInput("--junit reports a gate. Add --min-catch, --max-false-alarms or --baseline.")


def write_junit(run: "perturb.Run", junit: str | None, *, force: bool) -> None:
    if junit:
        run.report(format="junit", out=junit, force=force)


def finish(run: "perturb.Run") -> None:
    """Say what is wrong, if anything, and exit with the status that goes with it."""
    summary = run.summary
    for failure in run.failures:
        tell(f"{'Incomplete' if failure in summary['incomplete'] else 'Gate failed'}: {failure}.")
    errors = {d["name"]: count for d in summary["detectors"] if (count := d["errors"] + d["varied_errors"])}
    for name, count in errors.items():
        tell(f"{name} has {count} errors, the first: {run.errors(name)[0]}")
    if errors or any(d["unscored"] and not d["not_run"] for d in summary["detectors"]):
        tell(f"`perturb score {run.path}` scores what is left, and retries what failed.")
    raise click.exceptions.Exit(run.exit_status)
