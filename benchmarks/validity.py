"""How many edits are really errors, read like a model's mistakes, and have a sound twin: by blind labels.

    python -m benchmarks.validity draw DATA SHEETS --seed 1 [--kind numbers]
    python -m benchmarks.validity collect SHEETS
    python -m benchmarks.validity count

DATA is the folder of reference data. `draw` samples the held-out rows, and writes sheets that show the texts and the
edit under a number, and never the rule that made it or a verdict. `collect` puts their labels into labels.csv, in place
of the earlier labels of the same kinds, and rewrites the tables of docs/evidence.md. `count` prints those tables.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.shapes import SHAPES, held_out_cases
from benchmarks.sheets import labelled, markdown, read_table, share, write_sheets, write_table
from perturb.facts.sentences import sentences
from perturb.records import Case, digest, splice

LABELS = Path(__file__).with_name("labels.csv")
DOCS = Path(__file__).parent.parent / "docs" / "evidence.md"
MAIN_KINDS = ("numbers", "insertion", "negation", "yes-no", "status", "evidence-removed")
JUDGED_FOR_NATURALNESS = ("numbers", "insertion", "negation", "yes-no")
SAMPLES = {"negation": 84, "insertion": 84, "numbers": 63, "evidence-removed": 63}
OTHER_SAMPLE, SIDE_SAMPLE = 40, 20  # cases of any other kind; twins or excerpts of each kind
ERROR_LABELS = ("valid", "broken", "not-a-claim", "still-supported", "giveaway")
CONTROL_LABELS = ("valid", "broken", "no-longer-supported")
ALLOWED = {  # by question; the first is the good one
    "valid": (*ERROR_LABELS, "no-longer-supported"),
    "natural": ("natural", "odd"),
    "twin": CONTROL_LABELS,
    "excerpt": CONTROL_LABELS,
}
HINTS = {"citation": "; here a citation is a claim", "authority": "; judge it by its number"}


class Label(NamedTuple):
    question: str  # valid, natural, twin or excerpt
    kind: str
    shape: str
    case: str
    label: str = ""


def name_of(case: Case, question: str) -> str:
    """A case's id covers its two sides, so a twin's label names the twin too."""
    return f"{case.id}#{digest(case.twin_passages)}" if question == "twin" else case.id


def source_of(case: Case, passages: Iterable[str]) -> str:
    return "\n".join(f"passage {label}: {text}" for label, text in zip(case.passage_ids, passages, strict=True))


def sheet(case: Case, question: str) -> str:
    marked = [edit.model_copy(update={"new": f"⟦{edit.old}⇒{edit.new}⟧"}) for edit in case.edits]
    asked = f"QUESTION: {case.question}\n" if case.question else ""
    answer = f"ANSWER:\n{splice(case.answer, marked)}"
    hint = HINTS.get(case.kind, "")
    if question == "natural":
        return f"\n{asked}{answer}"
    if question == "excerpt":
        return f"(excerpt)\n{asked}SOURCE:\n{source_of(case, case.passages)}\nANSWER:\n{case.answer}"
    if question == "twin":
        source = source_of(case, case.twin_passages or ())
        gone = [
            one.text for text in case.passages for one in sentences(text) if text[one.start : one.end] not in source
        ]
        return f"(twin{hint})\n{asked}SOURCE:\n{source}\nNO LONGER IN THE SOURCE: {' / '.join(gone)}\n{answer}"
    # What an edited answer is judged against is shown as it then stands; so is a source that is replaced whole.
    replaced = any(edit.passage is not None and edit.old == case.passages[edit.passage] for edit in case.edits)
    as_it_stands = replaced or (case.expect == "flag" and case.edited_answer != case.answer)
    passages = (splice(text, case.edits if as_it_stands else marked, n) for n, text in enumerate(case.passages))
    expected = "control" if case.expect == "pass" else "error"
    return f"({expected}{hint})\n{asked}SOURCE:\n{source_of(case, passages)}\n{answer}"


def evenly(by_shape: dict[str, list[Case]], size: int, rng: random.Random) -> list[tuple[str, Case]]:
    """A random case of each shape in turn, for as long as it has any."""
    piles = [[(shape, case) for case in rng.sample(cases, len(cases))] for shape, cases in by_shape.items()]
    return [drawn for turn in zip_longest(*piles) for drawn in turn if drawn][:size]


def _drawn(kind: str, by_shape: dict[str, list[Case]], seed: int, size: int | None) -> Iterator[tuple[Label, Case]]:
    sample = evenly(by_shape, size or SAMPLES.get(kind, OTHER_SAMPLE), random.Random(f"{seed}/{kind}"))
    edited = [(shape, case) for shape, case in sample if case.edited_answer != case.answer]
    asked = {
        "valid": sample,
        "natural": edited if kind in JUDGED_FOR_NATURALNESS else [],
        "twin": [(shape, case) for shape, case in sample if case.twin_passages][:SIDE_SAMPLE],
        "excerpt": [(shape, case) for shape, case in sample if case.excerpt and kind in SAMPLES][:SIDE_SAMPLE],
    }
    for question, cases in asked.items():
        yield from ((Label(question, kind, shape, name_of(case, question)), case) for shape, case in cases)


@click.group()
def main() -> None:
    """Measure the quality of edits."""


@main.command()
@click.argument("data", type=click.Path(path_type=Path))
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--seed", type=int, required=True)
@click.option("--kind", "kinds", multiple=True)
@click.option("--size", type=int, help="Cases of each kind, in place of the published sizes.")
def draw(data: Path, folder: Path, seed: int, kinds: Sequence[str], size: int | None) -> None:
    made: defaultdict[str, dict[str, list[Case]]] = defaultdict(lambda: defaultdict(list))
    labelled_before = {label.case for label in read_labels()}
    for shape in SHAPES:
        for case in held_out_cases(data, shape, kinds, n=size or max(SAMPLES.values())):
            if case.id not in labelled_before:
                made[case.kind][shape].append(case)
    drawn = [one for kind, by_shape in made.items() for one in _drawn(kind, by_shape, seed, size)]
    random.Random(seed).shuffle(drawn)
    texts = ((label.question, f"=== {n} {sheet(case, label.question)}") for n, (label, case) in enumerate(drawn))
    write_sheets(folder, texts, [label[:-1] for label, _ in drawn])


@main.command()
@click.argument("folder", type=click.Path(path_type=Path))
def collect(folder: Path) -> None:
    new = [Label(*row) for row in labelled(folder)]
    if strange := [label for label in new if label.label not in ALLOWED[label.question]]:
        raise click.ClickException(f"{strange[0].label!r} is no label for a {strange[0].question} sheet.")
    kept = [label for label in read_labels() if label.kind not in {one.kind for one in new}]
    write_table(LABELS, Label._fields, sorted([*kept, *new]))
    marked = re.compile(r"(?<=<!-- labels -->\n).*(?=\n<!-- end of labels -->)", re.DOTALL)
    DOCS.write_text(marked.sub("\n\n".join(tables(read_labels())), DOCS.read_text(encoding="utf-8")), encoding="utf-8")


def read_labels() -> list[Label]:
    return [Label(**row) for row in read_table(LABELS)]


def tables(labels: Sequence[Label]) -> list[str]:
    """One of every kind, and one of the main kinds by shape."""

    def tally(kind: str, question: str, shape: str | None = None) -> tuple[int, int]:
        own = [one for one in labels if (one.kind, one.question) == (kind, question) and shape in (None, one.shape)]
        return sum(one.label == ALLOWED[question][0] for one in own), len(own)

    def fraction(count: int, total: int) -> str:
        return f"{count}/{total}" if total else "–"

    kinds = sorted({label.kind for label in labels}, key=lambda kind: ((*SAMPLES, kind).index(kind), kind))
    overall = [
        [
            f"`{kind}`",
            *(share(*tally(kind, asked)) if tally(kind, asked)[1] else "–" for asked in ("valid", "natural")),
            *(fraction(*tally(kind, asked)) for asked in ("twin", "excerpt")),
        ]
        for kind in kinds
    ]
    by_shape = [
        [f"`{kind}`, {asked}", *(fraction(*tally(kind, asked, shape)) for shape in SHAPES)]
        for kind in SAMPLES
        for asked in ("valid", "natural")
        if tally(kind, asked)[1]
    ]
    header = ["kind", "valid", "natural", "twin supports it", "excerpt is supported"]
    return [markdown(header, overall), markdown(["by shape", *SHAPES], by_shape)]


@main.command()
def count() -> None:
    print("\n\n".join(tables(read_labels())))


if __name__ == "__main__":
    main()
