"""Checking the cases themselves: is an edit a fair test, and was a flagged original supported after all?"""

import random
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from perturb.audit.labelling import Labelling, labelling
from perturb.audit.outputs import PathLike, write_output
from perturb.audit.run import Run, as_run
from perturb.audit.validation import check_names
from perturb.data.files import read_rows
from perturb.errors import BadInput
from perturb.records import Case, Side
from perturb.report.escape import csv_text, from_csv_cell
from perturb.stats.outcomes import classify
from perturb.store.contents import Contents
from perturb.store.labels import Review, edit_labels

Question = tuple[Case, Sequence[str]]  # a case, and the labels that it may take
Reviewer = Callable[[Sequence[Question]], Iterable[tuple[Case, str]]]

OF_AN_ORIGINAL = ("supported", "unsupported")
TEXT_COLUMNS = ("question", "source", "answer", "edited_source", "edited_answer", "change")
REVIEW_COLUMNS = ("case_id", "side", "label", "sampled", "kind", *TEXT_COLUMNS, "allowed_labels")


def _allowed(case: Case, side: Side) -> Sequence[str]:
    return OF_AN_ORIGINAL if side == "original" else edit_labels(case)


def _given(contents: Contents, case: Case, side: Side) -> str | None:
    if side == "original":
        label = contents.labels.get(case.input("original").key)
        return OF_AN_ORIGINAL[label.hallucinated] if label and label.hallucinated is not None else None
    return contents.reviews[case.id].label if case.id in contents.reviews else None


def _save(held: Labelling, case: Case, side: Side, label: str, *, sampled: bool) -> None:
    """A label for an original goes to the same store as those of `perturb label`."""
    if side == "original":
        held.save({case.input("original").key: label == "unsupported"})
        return
    sampled = sampled or (case.id in held.contents.reviews and held.contents.reviews[case.id].sampled)
    held.folder.add_reviews(
        held.contents, [Review.model_validate({"case_id": case.id, "label": label, "sampled": sampled})]
    )


def review(
    run: Run | PathLike,
    reviewer: Reviewer,
    *,
    kind: str | None = None,
    sample: int | None = None,
    originals: bool = False,
    labels: PathLike | None = None,
) -> int:
    """Hand `reviewer` the cases that have no label yet, and save each label as it is yielded. Return how many."""
    side: Side = "original" if originals else "edited"
    waiting, saved = [], 0
    with labelling(run, labels) as held:
        for case in _to_review(held.run, kind=kind, sample=sample, originals=originals):
            if not (earlier := _given(held.contents, case, side)):
                waiting.append((case, _allowed(case, side)))
            elif sample and not originals:
                _save(held, case, side, earlier, sampled=True)
        for case, label in reviewer(waiting):
            check_names("label", [label], _allowed(case, side))
            _save(held, case, side, label, sampled=bool(sample))
            saved += 1
    return saved


def export_labels(
    run: Run | PathLike,
    out: PathLike,
    *,
    kind: str | None = None,
    sample: int | None = None,
    originals: bool = False,
    force: bool = False,
) -> int:
    """Write the cases to review as CSV, with any labels that they have, and no verdict. Return how many."""
    opened, rows = as_run(run), []
    contents = opened._contents
    side: Side = "original" if originals else "edited"
    for case in _to_review(opened, kind=kind, sample=sample, originals=originals):
        drawn = bool(sample) or (case.paired and case.id in contents.reviews and contents.reviews[case.id].sampled)
        change = "\n".join(f"{edit.old} → {edit.new}" for edit in case.edits)
        texts = [case.question, "\n\n".join(case.passages), case.answer, "\n\n".join(case.edited_passages or ())]
        labels = [_given(contents, case, side), drawn]
        rows.append(
            [case.id, side, *labels, case.kind, *texts, case.edited_answer, change, ", ".join(_allowed(case, side))]
        )
    write_output(
        out, "csv", "\ufeff" + csv_text([REVIEW_COLUMNS, *rows]), force=force
    )  # The mark says that it is UTF-8.
    return len(rows)


def import_labels(run: Run | PathLike, path: PathLike, *, labels: PathLike | None = None) -> int:
    """Read labels from a file that `export_labels` wrote. Return how many."""
    with labelling(run, labels) as held:
        rows = _read_reviews(held.contents, Path(path))
        for case, side, label, sampled in rows:
            _save(held, case, side, label, sampled=sampled)
    return len(rows)


def _to_review(run: Run, *, kind: str | None, sample: int | None, originals: bool) -> list[Case]:
    """Return the edits, or each untouched answer that some detector flagged. The sample is the same on every call."""
    table = run._table
    check_names("kind in this run:", [kind] if kind else [], table.kinds)
    if originals:
        items = {case.item_id for case in table.contents.everything if case.untouched and kind in (None, case.kind)}
        flags = [classify(table.answers, name).flagged for name in table.scored]
        flagged = (case for case, *its_flags in zip(table.answers.cases, *flags, strict=True) if any(its_flags))
        cases = [case for case in flagged if case.item_id in items]
    else:
        cases = [case for case in run._contents.cases if case.paired and kind in (None, case.kind)]
    if sample:
        random.Random(table.manifest.sampling.seed).shuffle(cases)
    return cases[:sample]


def _read_reviews(contents: Contents, path: Path) -> list[tuple[Case, Side, str, bool]]:
    """Return all of a file's labels or, if one is wrong, none. Rows with no label are passed over."""
    cases, rows = {case.id: case for case in contents.everything}, []
    for row in read_rows(path, REVIEW_COLUMNS):
        fields = {name.lower(): str(value or "").strip() for name, value in row.fields.items()}
        where = f"{path.name}, {row.where}"
        if row.problem or not fields.keys() >= {"case_id", "label"}:
            raise BadInput(f"{where}: {row.problem or 'it needs the columns case_id and label'}.")
        if not (word := fields["label"].lower().replace(" ", "-")):
            continue
        case = cases.get(fields["case_id"]) or cases.get(from_csv_cell(fields["case_id"]))
        side: Side = "original" if fields.get("side", "").lower() == "original" else "edited"
        if case is None or side not in case.sides:
            raise BadInput(
                f"{where}: the run has no case {fields['case_id']!r} with an {side} side. No label was imported."
            )
        allowed = _allowed(case, side)
        label = next((known for number, known in enumerate(allowed, 1) if word in (known, str(number))), None)
        if label is None:
            raise BadInput(f"{where}: {word!r} is not one of {', '.join(allowed)}. No label was imported.")
        rows.append((case, side, label, fields.get("sampled", "").lower() in ("true", "1", "yes")))
    return rows
