"""The commands that hand a run's texts to a person or to another program."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from perturb.cli import options
from perturb.errors import BadInput

if TYPE_CHECKING:
    from perturb.records import Case, Side
    from perturb.store.folder import Contents, Folder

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
def review(
    folder: str, sample: int | None, kind: str | None, originals: bool, export_to: str | None, import_from: str | None
) -> None:
    """Label edits as valid or not, with the verdicts hidden.

    Each label is saved at once. Reports leave rejected cases out.
    """
    from perturb.audit import exchange
    from perturb.audit.run import Run, write_output
    from perturb.cli import output
    from perturb.store.folder import Folder

    if export_to and import_from:
        raise BadInput("Choose one of --export and --import.")
    store = Folder(folder)
    contents = store.read()
    side: Side = "original" if originals else "edited"
    cases = exchange.to_review(contents, kind=kind, sample=sample, originals=originals)
    if export_to:
        if Path(export_to).is_file():
            raise BadInput(f"{export_to} exists, and may hold labels. Import or remove it, or name another file.")
        write_output(export_to, exchange.review_sheet(contents, cases, side, sampled=bool(sample)), contents)
        output.tell(f"Wrote {len(cases)} cases to {export_to}. Fill in `label`, and read it back with --import.")
        return
    with store.writing():
        if import_from:
            reviews = exchange.read_reviews(contents, Path(import_from))
            store.add_reviews(reviews)
            output.tell(f"Imported {len(reviews)} labels.")
        else:
            output.tell(f"Saved {_ask(store, contents, cases, side, sampled=bool(sample))} labels.")
        run = Run(store.path, store.read())
        run._refresh()
    output.tell(f"{run._summary.rejected} cases are now left out. See: perturb report {folder}")


def _ask(store: "Folder", contents: "Contents", cases: list["Case"], side: "Side", *, sampled: bool) -> int:
    from perturb.cli import output
    from perturb.report import terminal
    from perturb.store.manifest import Review, labels_for

    earlier = [contents.reviews[case.id, side] for case in cases if (case.id, side) in contents.reviews]
    store.add_reviews(one.model_copy(update={"sampled": True}) for one in earlier if sampled and not one.sampled)
    waiting, saved = [case for case in cases if (case.id, side) not in contents.reviews], 0
    for number, case in enumerate(waiting, 1):
        labels = labels_for(case, side)
        keys = {str(key): label for key, label in enumerate(labels, 1)}
        output.show(terminal.case_view(case, None, whole_source=True, side=side))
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
            store.add_reviews([Review(case_id=case.id, side=side, label=keys.get(answer, answer), sampled=sampled)])
            saved += 1
        click.echo()
    return saved


@click.command()
@options.run_folder
@click.option("--out", metavar="PATH", help="Write to this file: CSV if it ends in .csv, else JSON lines.")
def export(folder: str, out: str | None) -> None:
    """Write each distinct text with an id, to be scored elsewhere.

    Read the scores back with --detector "recorded file=scores.csv column=score high=unsupported".
    """
    from perturb.audit.exchange import texts_to_score
    from perturb.audit.run import write_output
    from perturb.store.folder import Folder

    contents = Folder(folder).read()
    text = texts_to_score(contents, as_csv=(out or "").lower().endswith(".csv"))
    if out:
        write_output(out, text, contents)
    else:
        click.echo(text, nl=False)
