"""The commands that read runs. They load no model and change no run."""

from collections.abc import Iterator
from typing import Any

import click

import perturb
from perturb.cli import options, output
from perturb.cli.config import COSTS
from perturb.errors import BadInput


@click.command()
@options.run_folder
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "md", "csv", "json", "html"]),
    help="Default: by --out's ending, or table.",
)
@click.option("--out", metavar="PATH", help="Write to this file.")
@click.option(
    "--threshold",
    "thresholds",
    multiple=True,
    metavar="NAME=VALUE",
    callback=options.pairs(float),
    help="Recompute at this threshold.",
)
@options.by
@options.no_text
@options.combine
@options.gate
@options.costs
def report(
    folder: str,
    form: str | None,
    out: str | None,
    thresholds: dict[str, float],
    by: tuple[str, ...],
    combine: tuple[str, ...],
    no_text: bool | None,
    junit: str | None,
    **gate: Any,
) -> None:
    """Print a run's tables, or write them to a file."""
    output.check_junit(junit, gate)
    form = form or options.format_of(out)
    costs = {name: gate.pop(name) for name in COSTS}
    with perturb.junit_if_stopped(junit):
        run = perturb.load_run(folder).with_thresholds(thresholds).by(by).combine(combine).with_gate(**gate)
        run = run.with_costs(**costs, max_false_alarms=gate["max_false_alarms"])
        output.write_junit(run, junit)
    if out:
        run.report(format=form, out=out, no_text=no_text)
        output.tell(f"Wrote {out}.")
    elif form == "table":
        output.show_summary(run, no_text=no_text)
    else:
        click.echo(run.report(format=form, no_text=no_text), nl=False)
    output.finish(run)


@click.command()
@options.run_folder
@click.argument("case_id", required=False)
@click.option("--kind", metavar="KIND", help="Only this kind.")
@click.option("--detector", metavar="NAME", help="Whose misses, catches or errors (default: any detector's).")
@click.option("--size", metavar="BAND", help="1, 2-8, 9-40, 41-160 or 161+.")
@click.option("--level", metavar="FACTOR=LEVEL", help="Of a factor or a slice, such as position=last.")
@click.option("--missed", is_flag=True, help="Errors that passed.")
@click.option("--caught", is_flag=True, help="Edits that were newly flagged; for a control, its flips.")
@click.option("--errors", is_flag=True, help="Cases in which a call failed.")
@click.option("--false-alarms", is_flag=True, help="Untouched answers that were flagged.")
@click.option("--twins-flagged", is_flag=True, help="Edits that were flagged even with a source that supports them.")
@click.option("--declined", is_flag=True, help="Why kinds made no case of an answer, with the words considered.")
@options.as_json
def show(
    folder: str,
    case_id: str | None,
    kind: str | None,
    detector: str | None,
    size: str | None,
    level: str | None,
    as_json: bool,
    **flags: bool,
) -> None:
    """Print cases: the edit, its evidence and every verdict.

    With a CASE_ID (or an item's id), the whole source is printed too.
    """
    chosen = [name.replace("_", "-") for name, given in flags.items() if given]
    if len(chosen) > 1:
        raise BadInput(f"Choose one of --{' and --'.join(chosen)}.")
    run, only = perturb.load_run(folder), next(iter(chosen), None)
    if only == "declined":
        if detector or size or level:
            raise BadInput("--declined takes only --kind and an item's id: a declined answer has no verdict or size.")
        _declined(run.declined(case_id, kind=kind), as_json)
        return
    records = run.show(case_id, kind=kind, detector=detector, size=size, only=only, level=level)
    if as_json:
        output.show_json(records)
        return
    output.show(*(perturb.views.case(record, whole_source=case_id is not None) for record in records))
    if only == "false-alarms":
        output.tell(f"{len(records)} {'supported' if level else 'untouched'} answers were flagged.")
    else:
        output.tell(f"{len(records)} cases of {level}." if level else f"{len(records)} of {len(run.cases)} cases.")


def _declined(records: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        output.show_json(records)
        return
    output.show(perturb.views.declines(records))
    output.tell(f"{len(records)} reasons, for {len({record['item_id'] for record in records})} answers.")


@click.command()
@options.run_folder
@click.argument("other", metavar="[RUN]", required=False)
@options.combine
@options.as_json
def compare(folder: str, other: str | None, combine: tuple[str, ...], as_json: bool) -> None:
    """Rank a run's detectors, or set a second run against a first."""
    run = perturb.load_run(folder).combine(combine)
    second = perturb.load_run(other).combine(combine) if other else None
    if as_json:
        output.show_json(run.compare(second))
    else:
        output.show(perturb.views.comparison(run.compare(second), None if other else run.summary))


@click.command("list")
@click.argument("what", type=click.Choice(["kinds", "detectors", "runs"]))
def list_(what: str) -> None:
    """List the kinds, the detectors, or the runs in ./runs."""
    header, *rows = {"kinds": _kinds, "detectors": _detectors, "runs": _runs}[what]()
    output.show(perturb.views.listing(what.title(), header, rows))


def _kinds() -> Iterator[list[str]]:
    yield ["kind", "expect", "edit"]
    for kind in perturb.list_kinds():
        yield [
            kind["name"],
            kind["expect"],
            f"(experimental) {kind['about']}" if kind["experimental"] else kind["about"],
        ]


def _detectors() -> Iterator[list[str]]:
    yield ["detector", "what it is, and its own settings", "real thing run?"]
    for one in perturb.list_detectors():
        settings = f"those of {one['base']}" if one["base"] else ", ".join(one["settings"]) or "none"
        yield [one["name"], f"{one['about']} Settings: {settings}.", one["tested"] or ""]
    yield ["file.py:function", "Your own function(question, passages, answer). Settings: concurrency, python.", ""]


def _runs() -> Iterator[list[str]]:
    yield ["run", "data", "cases", "detectors"]
    for run in perturb.list_runs():
        if "error" in run:
            yield [run["path"], run["error"], "", ""]
        else:
            yield [run["path"], run["data"], str(run["cases"]), ", ".join(run["detectors"])]
