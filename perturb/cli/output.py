"""Results go to stdout, and notices to stderr."""

import io
import json
import logging
import sys
from typing import TYPE_CHECKING, Any

import click
from rich.console import Console, RenderableType

from perturb.errors import BadInput
from perturb.report.escape import printable

if TYPE_CHECKING:
    from perturb.audit.run import Run


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def prepare_streams() -> None:
    """A file or pipe gets UTF-8, whatever the locale; a terminal shows an escape for what it cannot print."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    for name in ("perturb", "perturb_detectors"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [Notices()], False
        logger.setLevel(logging.INFO)


def show(*renderables: RenderableType) -> None:
    console = Console()
    for renderable in renderables:
        console.print(renderable)


def show_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def check_junit(junit: str | None, gate: dict[str, Any]) -> None:
    if junit and not gate["min_catch"] and gate["max_false_alarms"] is None and not gate["baseline"]:
        raise BadInput("--junit reports a gate. Add --min-catch, --max-false-alarms or --baseline.")


def finish(run: "Run", junit: str | None = None) -> None:
    """Say what is wrong, if anything, and exit with the status that goes with it."""
    if junit:
        run.report(format="junit", out=junit)
    for failure in run.failures:
        tell(f"{'Incomplete' if failure in run._summary.incomplete else 'Gate failed'}: {failure}.")
    for detector in (d for d in run._summary.detectors if d.errors):
        first = next(v.error for v in run._contents.verdicts[detector.name].values() if v.error)
        tell(f"{detector.name} has {detector.errors} errors, the first: {first}")
    if any(d.errors or (d.unscored and not d.not_run) for d in run._summary.detectors):
        tell(f"`perturb score {run.path}` scores what is left, and retries what failed.")
    sys.exit(run.exit_status)
