"""The commands that hand a run's texts to a person or to another program."""

from collections.abc import Iterator, Sequence
from typing import Any

import click

import perturb
from perturb.cli import options, output
from perturb.errors import BadInput
from perturb.options import Scoring

MEANINGS = {
    "valid": "a fluent error that only the source shows; for a control, a harmless change",
    "broken": "ungrammatical or mangled",
    "not-a-claim": "the changed words state nothing about the world",
    "still-supported": "the source supports the edited text too",
    "giveaway": "plainly wrong without the source",
    "no-longer-supported": "the control made the answer wrong",
    "supported": "the source supports the whole answer",
    "unsupported": "it does not: the flag was right",
}


@click.command()
@options.run_folder
@click.option(
    "--sample", type=click.IntRange(1), metavar="N", help="Draw N cases at random, so that validity can be reported."
)
@click.option("--kind", metavar="KIND", help="Only this kind.")
@click.option("--originals", is_flag=True, help="Ask whether the flagged, untouched answers were supported after all.")
@click.option(
    "--export", "export_to", metavar="CSV", help="Write the cases and their labels to a file, to label elsewhere."
)
@click.option("--import", "import_from", metavar="CSV", help="Read labels from such a file.")
@options.flags(Scoring, only=["labels"])
@options.force
def review(
    folder: str, export_to: str | None, import_from: str | None, labels: str | None, force: bool, **which: Any
) -> None:
    """Label edits as valid or not, with the verdicts hidden.

    Each label is saved at once. Reports leave rejected cases out.
    """
    if export_to and import_from:
        raise BadInput("Choose one of --export and --import.")
    if export_to:
        count = perturb.export_labels(folder, export_to, force=force, **which)
        output.tell(f"Wrote {count} cases to {export_to}. Fill in `label`, and read it back with --import.")
        return
    if import_from:
        output.tell(f"Imported {perturb.import_labels(folder, import_from, labels=labels)} labels.")
    else:
        output.tell(f"Saved {perturb.review(folder, _ask, labels=labels, **which)} labels.")
    output.tell(f"{perturb.load_run(folder).summary['rejected']} cases are now left out. See: perturb report {folder}")


def _ask(waiting: "Sequence[tuple[perturb.Case, Sequence[str]]]") -> "Iterator[tuple[perturb.Case, str]]":
    for number, (case, labels) in enumerate(waiting, 1):
        keys = {str(key): label for key, label in enumerate(labels, 1)}
        output.show(perturb.views.case(case, whole_source=True))
        click.echo("\n".join(f"  {key}  {label}: {MEANINGS[label]}" for key, label in keys.items()))
        try:
            choices = click.Choice([*keys, *labels, "s", "q"], case_sensitive=False)
            answer = click.prompt(
                f"{number} of {len(waiting)}. Label, s to skip, q to quit", type=choices, show_choices=False
            )
        except click.Abort:
            break
        if answer == "q":
            break
        if answer != "s":
            yield case, keys.get(answer, answer)
        click.echo()


@click.command()
@options.run_folder
@click.option(
    "--out", metavar="PATH", help="Write to this file: CSV if it ends in .csv, else JSON lines, which are exact."
)
@click.option("--blind", is_flag=True, help="Use ids that do not tell which texts are edits, as for a vendor.")
@options.force
def export(folder: str, out: str | None, blind: bool, force: bool) -> None:
    """Write each distinct text with an id, to be scored elsewhere.

    Read the scores back with --detector "recorded file=scores.csv column=score high=unsupported".
    """
    text = perturb.load_run(folder).export(out=out, blind=blind, force=force)
    if not out:
        output.write(text)
