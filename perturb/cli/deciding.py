"""The commands that end an audit in a choice: labelling real answers, and deciding on them."""

import shlex
from typing import Any

import click

import perturb
from perturb.cli import options, output
from perturb.options import Costs, Gate, Scoring

REPLIES = {"y": True, "yes": True, "n": False, "no": False, "s": None, "u": "undo", "q": "quit"}


@click.command()
@options.run_folder
@click.option("--n", default=50, show_default=True, type=click.IntRange(1), help="How many answers to ask about.")
@click.option("--export", metavar="CSV", help="Write the answers to a sheet, to label elsewhere.")
@click.option("--import", "import_from", metavar="CSV", help="Read the labels from such a sheet.")
@click.option("--undo", default=0, type=click.IntRange(0), metavar="N", help="Take back the N latest labels.")
@options.flags(Scoring, only=["labels"])
@options.force
def label(folder: str, **given: Any) -> None:
    """Say which answers are hallucinated, so that a choice can rest on real errors.

    perturb picks the answers that teach most, and hides the checkers' verdicts. Each label is saved at once.
    """
    by_hand = not (given["export"] or given["import_from"] or given["undo"])
    done, run = perturb.label(folder, Asker(given["n"]) if by_hand else None, **given), shlex.quote(folder)
    if given["export"] and done["count"]:
        output.say(
            f"Wrote {done['count']} answers to {given['export']}. Fill in `hallucinated` with yes or no, and run:"
        )
        output.say(f"perturb label {run} --import {shlex.quote(given['export'])}")
        return
    if done["count"]:
        output.say(f"{'Took back' if given['undo'] else 'Saved'} {done['count']} labels in {done['file']}.")
    counts = "{hallucinated} hallucinated and {supported} supported answers, and {unlabelled} with no label"
    output.say(f"The run has {counts.format(**done)}.\n{done['advice']}")
    if done["hallucinated"]:
        output.say(f"Choose: perturb decide {run} --miss-cost 20 --alarm-cost 1")


class Asker:
    """Asks about one answer at a time in the terminal."""

    def __init__(self, total: int) -> None:
        self.total, self.labelled = total, 0

    def __call__(self, answer: "perturb.Input") -> bool | str | None:
        output.show(perturb.views.case(answer))
        question = (
            f"{self.labelled + 1} of {self.total}. Is it hallucinated: does it say anything that the passages do not "
            "support?\ny yes, n no, s skip, u undo, q quit"
        )
        try:
            reply = REPLIES[
                click.prompt(question, type=click.Choice(REPLIES, case_sensitive=False), show_choices=False)
            ]
        except click.Abort:
            reply = "quit"
        self.labelled = max(self.labelled + isinstance(reply, bool) - (reply == "undo"), 0)
        click.echo()
        return reply


@click.command()
@options.run_folder
@options.flags(Costs)
@options.flags(Gate, only=["max_false_alarms"])
@click.option("--save", metavar="FILE", help="Write the choice as a perturb.toml, for CI and for load_checker.")
@click.option("--out", metavar="PATH", help="Also write the report to this file: .html, .md, .json or .txt.")
@options.flags(Scoring, only=["labels", "no_text"])
@options.force
@options.as_json
def decide(folder: str, out: str | None, no_text: bool | None, as_json: bool, **given: Any) -> None:
    """Choose a checker and its threshold, on real errors and for your costs.

    For example: perturb decide RUN --miss-cost 20 --alarm-cost 1
    """
    form, decision = options.format_of(out), perturb.decide(folder, **given)
    if out:
        costs = {name: value for name, value in given.items() if name not in ("save", "labels", "force")}
        perturb.load_run(folder).with_costs(**costs).report(format=form, out=out, no_text=no_text, force=given["force"])
    if as_json:
        output.show_json(decision)
    else:
        output.show(perturb.views.decision(decision, run=folder))
    if given["save"] and not decision["toml"]:
        output.tell(f"{given['save']} is not written, since the choice runs no checker.")
    elif decision["toml"] and not given["save"] and not as_json:
        output.say(f"\nKeep it: perturb decide {shlex.quote(folder)} --save perturb.toml")
    for path in filter(None, [out, decision["toml"] and given["save"]]):
        output.tell(f"Wrote {path}.")
