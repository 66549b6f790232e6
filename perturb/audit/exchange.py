"""Texts and labels that leave a run as files, and labels that come back."""

import csv
import io
import json
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from perturb.data.files import read_rows
from perturb.errors import BadInput, unknown
from perturb.records import Case, Input, Side
from perturb.report.escape import csv_text, from_csv_cell
from perturb.scoring.plan import jobs
from perturb.stats.scores import is_flagged, untouched_answers
from perturb.store.folder import Contents
from perturb.store.manifest import Review, labels_for

REVIEW_COLUMNS = (
    "case_id",
    "side",
    "label",
    "sampled",
    "kind",
    "question",
    "source",
    "answer",
    "edited_source",
    "edited_answer",
)


def texts_to_score(contents: Contents, *, as_csv: bool) -> str:
    """Each distinct input as a line of JSON or a row of CSV."""
    rows = [job.input.model_dump(mode="json") for job in sorted(jobs(contents.cases), key=lambda job: job.key)]
    if not as_csv:
        return "".join(json.dumps(row) + "\n" for row in rows)
    # Programs read this file, so its text is exact: no apostrophe is put before what looks like a formula.
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, list(Input.model_fields), lineterminator="\n")
    writer.writeheader()
    writer.writerows(
        {k: json.dumps(v, ensure_ascii=False) if isinstance(v, list) else v for k, v in row.items()} for row in rows
    )
    return buffer.getvalue()


def to_review(contents: Contents, *, kind: str | None, sample: int | None, originals: bool) -> list[Case]:
    """Edits; or one case for each untouched answer that some detector flagged. The same sample on every call."""
    kinds = [info.name for info in contents.manifest.kinds]
    if kind is not None and kind not in kinds:
        raise unknown("kind in this run:", kind, kinds)
    cases = [case for case in contents.cases if case.paired]
    if originals:
        flagged = (
            own for own in untouched_answers(contents.cases).values() if any(_was_flagged(contents, c) for c in own)
        )
        cases = [own[0] for own in flagged if kind is None or any(case.kind == kind for case in own)]
    elif kind:
        cases = [case for case in cases if case.kind == kind]
    if sample:
        random.Random(contents.manifest.seed).shuffle(cases)
    return cases[:sample]


def _was_flagged(contents: Contents, case: Case) -> bool:
    verdicts = ((d, contents.verdicts[d.name].get((case.id, "original"))) for d in contents.manifest.detectors)
    return any(verdict and is_flagged(detector, verdict) for detector, verdict in verdicts)


def review_sheet(contents: Contents, cases: Iterable[Case], side: Side, *, sampled: bool) -> str:
    """The cases as CSV, with any labels that they have, and no verdict."""

    def row(case: Case) -> Sequence[object]:
        review = contents.reviews.get((case.id, side))
        edited = ["\n\n".join(case.edited_passages or ()), case.edited_answer] if side == "edited" else ["", ""]
        drawn = sampled or bool(review and review.sampled)
        return [
            case.id,
            side,
            review and review.label,
            drawn,
            case.kind,
            case.question,
            "\n\n".join(case.passages),
            case.answer,
            *edited,
        ]

    return "\ufeff" + csv_text([REVIEW_COLUMNS, *map(row, cases)])  # the mark tells a spreadsheet that it is UTF-8


def read_reviews(contents: Contents, path: Path) -> list[Review]:
    """All of a file's labels or, if one is wrong, none. Rows with no label are passed over."""
    cases, found = {case.id: case for case in contents.cases}, []
    for row in read_rows(path, REVIEW_COLUMNS):
        fields = {name.lower(): str(value or "").strip() for name, value in row.fields.items()}
        where = f"{path.name}, {row.where}"
        if row.problem or not fields.keys() >= {"case_id", "label"}:
            raise BadInput(f"{where}: {row.problem or 'it needs the columns case_id and label'}.")
        if not (label := fields["label"].lower().replace(" ", "-")):
            continue
        case = cases.get(fields["case_id"]) or cases.get(from_csv_cell(fields["case_id"]))
        side: Side = "original" if fields.get("side", "").lower() == "original" else "edited"
        if case is None or side not in case.sides:
            raise BadInput(
                f"{where}: the run has no case {fields['case_id']!r} with an {side} side. No label was imported."
            )
        numbered = enumerate(labels_for(case, side), 1)  # as `perturb review` numbers them
        allowed = next((known for number, known in numbered if label in (known, str(number))), None)
        if allowed is None:
            raise BadInput(
                f"{where}: {label!r} is not one of {', '.join(labels_for(case, side))}. No label was imported."
            )
        earlier = contents.reviews.get((case.id, side))
        sampled = fields.get("sampled", "").lower() in ("true", "1", "yes") or bool(earlier and earlier.sampled)
        found.append(Review(case_id=case.id, side=side, label=allowed, sampled=sampled))
    return found
