"""The commands that make cases and scores."""

import shlex
from typing import TYPE_CHECKING, Any

import click

from perturb.cli import options

if TYPE_CHECKING:
    from perturb.audit.run import Run


@click.command()
@options.making
@click.option("--out", metavar="DIR", help="The run's folder (default runs/<UTC time>). The same run there is resumed.")
@options.scoring
@options.gate
def run(dry_run: bool, as_json: bool, no_cache: bool, junit: str | None, **given: Any) -> None:
    """Edit supported answers, score them, and print the catch rates."""
    from perturb.audit import stages
    from perturb.audit.making import Request
    from perturb.cli import output

    output.check_junit(junit, given)
    if dry_run:
        request = Request(**{name: given[name] for name in Request.__dataclass_fields__})
        _estimate(stages.dry_run(request, given["out"], cache=not no_cache, **_planned(given)), as_json)
    else:
        _present(stages.run(**given, cache=not no_cache, progress=True), as_json, junit)


@click.command()
@options.making
@click.option("--out", metavar="DIR", required=True, help="The run's folder.")
def generate(**given: Any) -> None:
    """Make the cases, and score nothing."""
    from perturb.audit import stages
    from perturb.cli import output
    from perturb.report import terminal

    made = stages.generate(**given, progress=True)
    output.show(terminal.report(made._summary))
    output.tell(f"Score them: perturb score {shlex.quote(str(made.path))} --detector regex")


@click.command()
@options.run_folder
@options.scoring
def score(folder: str, dry_run: bool, as_json: bool, no_cache: bool, **given: Any) -> None:
    """Add a detector to a run, resume it, or retry its errors."""
    from perturb.audit import stages

    if dry_run:
        _estimate(stages.dry_run(None, folder, cache=not no_cache, **_planned(given)), as_json)
    else:
        _present(stages.score(folder, **given, cache=not no_cache, progress=True), as_json, None)


@click.command()
@click.argument("action", type=click.Choice(["info", "clear"]))
def cache(action: str) -> None:
    """Show or empty the cache of scores."""
    from perturb.report.escape import printable
    from perturb.scoring.cache import Cache

    store = Cache()
    if action == "clear":
        store.clear()
    counts = store.counts()
    size = store.path.stat().st_size if store.path.exists() else 0
    click.echo(f"{store.path}: {sum(counts.values())} scores, {size / 1e6:.1f} MB")
    for label, count in counts.items():
        click.echo(printable(f"{count:>9}  {label}"))


def _planned(given: dict[str, Any]) -> dict[str, Any]:
    return {name: given[name] for name in ("detectors", "drop", "scheduler")}


def _present(done: "Run", as_json: bool, junit: str | None) -> None:
    from perturb.cli import output
    from perturb.report import terminal
    from perturb.report.escape import printable

    if as_json:
        click.echo(done.report(format="json"), nl=False)
    else:
        output.show(terminal.report(done._summary))
        missed = [
            row for row in done._summary.results if row.expect == "flag" and row.rate is not None and row.rate < 1
        ]
        worst = min(missed, key=lambda row: row.rate or 0, default=None)
        narrowed = ["--kind", worst.kind, "--detector", worst.detector, "--missed"] if worst else []
        command = shlex.join(["perturb", "show", str(done.path), *narrowed])
        click.echo(
            printable(f"\nReport: {done.tables / 'report.html'}\nRead the {'misses' if worst else 'cases'}: {command}")
        )
    output.finish(done, junit)


def _estimate(plan: dict[str, Any], as_json: bool) -> None:
    from datetime import timedelta

    from perturb.cli import output
    from perturb.report import tables, terminal

    if as_json:
        output.show_json(plan)
        return
    table = tables.Table(
        f"Dry run: {plan['cases']} cases",
        ["detector", "text goes to", "calls", "known", "tokens", "time"],
        [],
        labels=2,
    )
    for one in plan["detectors"]:
        time = (
            f"{timedelta(seconds=round(one['seconds']))}{' (a guess)' * (bool(one['calls']) and not one['measured'])}"
        )
        table.rows.append(
            [
                one["detector"],
                one["host"] or "no host",
                f"{one['calls']:,}",
                f"{one['cached']:,}",
                f"~{one['tokens']:,}",
                time,
            ]
        )
    table.notes = ["Hosts that a function of your own calls are not listed.", f"Cache: {plan['cache'] or 'off'}"]
    output.show(terminal.table(table))
