"""The commands that make cases and scores."""

import shlex
from typing import Any

import click

import perturb
from perturb.cli import options, output
from perturb.options import Calling, Costs, Gate, Sampling, Scoring, Selection


@click.command()
@options.flags(Sampling)
@click.option("--out", metavar="DIR", help="The run's folder (default runs/<UTC time>). The same run there is resumed.")
@options.flags(Scoring)
@options.flags(Gate)
@click.option("--stop-early", is_flag=True, help="Score in rounds, and stop once the gate is settled.")
@options.junit
@options.force
@options.flags(Costs)
@options.dry_run
@options.full
@options.as_json
def run(dry_run: bool, full: bool, as_json: bool, junit: str | None, force: bool, **given: Any) -> None:
    """Edit supported answers, score them, and print the catch rates."""
    output.check_junit(junit, given)
    if dry_run:
        _estimate(perturb.estimate(**given, progress=True), as_json)
        return
    with perturb.junit_if_stopped(junit, run=given["out"], no_text=given["no_text"], force=force):
        done = perturb.run(**given, progress=True)
        output.write_junit(done, junit, force=force)
    _present(done, full=full, as_json=as_json)


@click.command()
@options.flags(Sampling)
@click.option("--out", metavar="DIR", required=True, help="The run's folder.")
@options.flags(Scoring, only=["by", *Calling.flags()])
@options.dry_run
def generate(dry_run: bool, **given: Any) -> None:
    """Make the cases, and score nothing."""
    if dry_run:
        _estimate(perturb.estimate(scoring=False, **given, progress=True), as_json=False)
        return
    made = perturb.generate(**given, progress=True)
    output.show(perturb.views.summary(made.summary))
    if not made.cases:
        output.finish(made)
    output.tell(f"Score them: perturb score {shlex.quote(str(made.path))} --detector regex")


@click.command()
@options.flags(Selection)
@click.option("--out", metavar="PATH", help="Write to this file.")
@options.force
def prompts(**given: Any) -> None:
    """Write the prompts for a writer, to be answered elsewhere.

    Each line has an id and a prompt. Put each id and its reply in a file, and pass --writer "recorded file=FILE".
    """
    text = perturb.prompts(**given)
    if given["out"]:
        output.tell(f"Wrote {len(text.splitlines())} prompts to {given['out']}.")
    else:
        output.write(text)


@click.command()
@options.run_folder
@options.flags(Scoring)
@options.dry_run
@options.full
@options.as_json
def score(folder: str, dry_run: bool, full: bool, as_json: bool, **given: Any) -> None:
    """Add a checker to a run, resume it, or retry its errors."""
    if dry_run:
        _estimate(perturb.estimate(folder, **given, progress=True), as_json)
    else:
        _present(perturb.score(folder, **given, progress=True), full=full, as_json=as_json)


@click.command()
@click.argument("action", type=click.Choice(["info", "clear"]))
def cache(action: str) -> None:
    """Show or empty the cache of scores and of writers' replies."""
    if action == "clear":
        perturb.clear_cache()
    info = perturb.cache_info()
    output.say(f"{info['path']}: {sum(info['scores'].values())} scores, {info['bytes'] / 1e6:.1f} MB")
    for label, count in info["scores"].items():
        output.say(f"{count:>9}  {label}")
    for label, count in info["replies"].items():
        output.say(f"{count:>9}  replies of the writer {label}")


def _present(done: "perturb.Run", *, full: bool, as_json: bool) -> None:
    if as_json:
        output.write(done.report(format="json"))
    else:
        output.show_summary(done, full=full)
    output.finish(done)


def _estimate(plan: dict[str, Any], as_json: bool) -> None:
    if as_json:
        output.show_json(plan)
    else:
        output.show(perturb.views.estimate(plan))
