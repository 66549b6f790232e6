"""What a person has said of whole answers, and of edits."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, Field

from perturb.records import Case, Record
from perturb.store.lines import append_lines, read_lines

EditLabel = Literal["valid", "broken", "not-a-claim", "still-supported", "giveaway", "no-longer-supported"]


class Label(Record):
    """Whether a whole answer is hallucinated. It holds no text, and fits any run that has the same texts."""

    key: str  # a hash of the question, the passages and the answer
    hallucinated: bool | None  # None undoes an earlier label.
    at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))


class Review(Record):
    """Whether a case's edit is a fair test."""

    case_id: str
    side: Literal["edited"] = "edited"
    label: EditLabel
    sampled: bool = False  # It was drawn at random, so it counts towards validity.


def edit_labels(case: Case) -> tuple[EditLabel, ...]:
    if case.expect == "pass":
        return ("valid", "broken", "no-longer-supported")
    return ("valid", "broken", "not-a-claim", "still-supported", "giveaway")


def latest(labels: Iterable[Label]) -> dict[str, Label]:
    """Return the last word on each answer, by key, from the oldest to the newest."""
    by_key: dict[str, Label] = {}
    for label in sorted(labels, key=lambda label: label.at):
        by_key.pop(label.key, None)
        by_key[label.key] = label
    return by_key


def newer(labels: Iterable[Label], known: Mapping[str, Label]) -> list[Label]:
    return [label for label in labels if label.key not in known or known[label.key].at < label.at]


def read_labels(path: Path) -> dict[str, Label]:
    return latest(read_lines(path, Label.model_validate_json))


def append_labels(path: Path, labels: list[Label]) -> None:
    if labels:
        append_lines(path, (label.model_dump_json() for label in labels))
