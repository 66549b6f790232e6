"""The commands that read runs. They load no model and change no run."""

from collections.abc import Iterator
from typing import Any

import click

import perturb
from perturb.cli import options, output
from perturb.errors import BadInput
from perturb.options import Costs, Gate, Scoring, count_or_all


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
@options.flags(Scoring, only=["by", "no_text", "combine"])
@options.flags(Gate)
@options.junit
@options.flags(Costs)
@options.full
@options.force
def report(folder: str, form: str | None, out: str | None, junit: str | None, force: bool, **given: Any) -> None:
    """Print a run's report, or write it to a file."""
    output.check_junit(junit, given)
    form, shown = form or options.format_of(out), {name: given[name] for name in ("no_text", "full")}
    with perturb.junit_if_stopped(junit, force=force):
        run = perturb.load_run(folder).with_thresholds(given["thresholds"]).by(given["by"]).combine(given["combine"])
        run = run.with_gate(**vars(Gate.among(given))).with_costs(**vars(Costs.among(given)))
        output.write_junit(run, junit, force=force)
    if out:
        run.report(format=form, out=out, force=force, **shown)
        output.tell(f"Wrote {out}.")
    elif form == "table":
        output.show_summary(run, **shown)
    else:
        output.write(run.report(format=form, **shown))
    output.finish(run)


@click.command()
@options.run_folder
@click.argument("case_id", required=False)
@click.option("--kind", metavar="KIND", help="Only this kind.")
@click.option("--detector", metavar="NAME", help="Whose misses, catches or errors (default: any detector's).")
@click.option("--size", metavar="BAND", help="1, 2-8, 9-40, 41-160 or 161+.")
@click.option("--level", metavar="FACTOR=LEVEL", help="Of a factor or a slice, such as position=last.")
@click.option("--missed", is_flag=True, help="Errors that were not caught.")
@click.option("--caught", is_flag=True, help="Errors that were caught, and harmless edits that were flagged.")
@click.option("--errors", is_flag=True, help="Cases in which a call failed.")
@click.option("--false-alarms", is_flag=True, help="Untouched answers that were flagged.")
@click.option("--twins-flagged", is_flag=True, help="Edits that were flagged even with a source that supports them.")
@click.option("--declined", is_flag=True, help="Why kinds made no case of an answer, with the words considered.")
@click.option("--limit", default="20", show_default=True, metavar="N|all", help="Cases to print. --json gives all.")
@options.as_json
def show(
    folder: str,
    case_id: str | None,
    kind: str | None,
    detector: str | None,
    size: str | None,
    level: str | None,
    limit: str,
    as_json: bool,
    **flags: bool,
) -> None:
    """Print cases: the edit, its evidence and every verdict.

    With a CASE_ID (or an item's id), the whole source is printed too.
    """
    chosen = [name.replace("_", "-") for name, given in flags.items() if given]
    if len(chosen) > 1:
        raise BadInput(f"Choose one of --{' and --'.join(chosen)}.")
    most = count_or_all("limit", limit)
    run, only = perturb.load_run(folder), next(iter(chosen), None)
    if only == "declined":
        if detector or size or level:
            raise BadInput("--declined takes only --kind and an item's id: a declined answer has no verdict or size.")
        _declined(run.declined(case_id, kind=kind), most, as_json)
        return
    filters: dict[str, Any] = {"kind": kind, "detector": detector, "size": size, "only": only, "level": level}
    records = run.show(case_id, **filters, limit=None if as_json else most)
    if as_json:
        output.show_json(records)
        return
    output.show(*(perturb.views.case(record, whole_source=case_id is not None) for record in records))
    _tell_count(len(records), run.count(case_id, **filters), "good answers" if only == "false-alarms" else "cases")


def _tell_count(shown: int, total: int, what: str) -> None:
    rest = f" {total - shown} more are not shown: add --limit all, or narrow them with --kind." if total > shown else ""
    output.tell(f"{shown} of {total} {what}.{rest}" if rest else f"{total} {what}.")


def _declined(records: list[dict[str, Any]], most: int | None, as_json: bool) -> None:
    if as_json:
        output.show_json(records)
        return
    items = list(dict.fromkeys(record["item_id"] for record in records))
    shown = set(items[:most])
    output.show(perturb.views.declines(record for record in records if record["item_id"] in shown))
    _tell_count(len(shown), len(items), "declined answers")


@click.command()
@options.run_folder
@click.argument("other", metavar="[RUN]", required=False)
@options.flags(Scoring, only=["combine"])
@options.as_json
def compare(folder: str, other: str | None, combine: tuple[str, ...], as_json: bool) -> None:
    """Compare a run's checkers, or set a second run against a first."""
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
