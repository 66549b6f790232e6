"""Filling in the page's template."""

from functools import cache
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from perturb.report.blocks import Command, Grid, Link
from perturb.report.escape import printable
from perturb.report.page.cases import case_data
from perturb.report.page.stops import column_of
from perturb.report.wording import decision, documents, names, screen, tables
from perturb.stats.curve import Curve
from perturb.stats.summary import Summary
from perturb.stats.table import RunTable


def address(link: Link) -> str:
    """Return the address of the cases that a cell counts."""
    fields = {name: value for name, value in link._asdict().items() if value is not None and name != "share"}
    return f"#{urlencode(fields | {'only': 'counted'}, errors='replace')}"


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("assets")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.globals.update(
        screen=screen, names=names, tables=tables, documents=documents, address=address, Link=Link
    )
    environment.tests.update(
        grid=lambda block: isinstance(block, Grid), command=lambda block: isinstance(block, Command)
    )
    return environment.get_template("report.html.j2")


def page(summary: Summary, run: RunTable, curves: dict[str, Curve], *, folder: str, no_text: bool) -> str:
    """Everything on the page starts at the thresholds of `summary`. With `no_text` it holds figures only."""
    rows = screen.rows_of(summary)
    return _template().render(
        summary=summary,
        folder=folder,
        rows=rows,
        columns=[
            column_of(summary, run, detector, curves.get(detector.name), rows) for detector in screen.columns(summary)
        ],
        choice=decision.lead(summary.decision) if summary.decision else None,
        cases=None if no_text else case_data(summary, run),
    )
