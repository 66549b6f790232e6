"""What a run was asked to do, and the user's labels."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from perturb.records import Case, DataInfo, FactorInfo, KindInfo, Record, Side, WriterInfo
from perturb.scoring.info import DetectorInfo
from perturb.store.looks import Look

FORMAT = 2

Label = Literal[
    "valid", "broken", "not-a-claim", "still-supported", "giveaway", "no-longer-supported", "supported", "unsupported"
]
ACCEPTING = ("valid", "supported")


class Manifest(Record):
    format: int = FORMAT
    command: str
    seed: int
    n: int | None  # None is all
    per_answer: int = 1
    asked_kinds: tuple[str, ...] = ()  # names and groups, as given; none for the default kinds
    twins: bool | None = None  # None in a run from before there were twins
    untouched: int | None = None  # the size of the sample of clean answers; None in a run that has no sample
    no_text: bool = False
    data: DataInfo
    kinds: tuple[KindInfo, ...]
    writer: WriterInfo | None = None
    borrowed_kinds: tuple[KindInfo, ...] = ()  # those that only a baseline's cases have
    factors: tuple[FactorInfo, ...] = ()  # those of `--vary`
    by: tuple[str, ...] = ()  # columns of the data to break the figures down by
    detectors: tuple[DetectorInfo, ...] = ()
    combinations: tuple[str, ...] = ()  # as `--combine` takes them
    stopped_early: Look | None = None  # the figures are those of this look's answers alone
    libraries: dict[str, str] = Field(default_factory=dict)
    tables_in_reports: bool = False  # beside `runs/`, and not in the run's own folder

    def tables_of(self, run: Path) -> Path:
        """The folder of `report.html`, `report.md` and `report.csv`."""
        path = run if run.parent.name == "runs" else run.resolve()
        beside = self.tables_in_reports and path.parent.name == "runs"
        return path.parent.parent / "reports" / path.name if beside else run

    def kind(self, name: str) -> KindInfo | None:
        return next((info for info in (*self.kinds, *self.borrowed_kinds) if info.name == name), None)

    def detector(self, name: str) -> DetectorInfo | None:
        return next((info for info in self.detectors if info.name == name), None)

    def with_detector(self, info: DetectorInfo) -> "Manifest":
        by_name = {known.name: known for known in self.detectors} | {info.name: info}
        return self.model_copy(update={"detectors": tuple(by_name.values())})


class Review(Record):
    """A label for a case's edit or, with `side` "original", for its untouched answer."""

    case_id: str
    side: Side = "edited"
    label: Label
    sampled: bool = False  # drawn at random, so that it counts towards validity


def labels_for(case: Case, side: Side) -> tuple[Label, ...]:
    if side == "original":
        return ("supported", "unsupported")
    if case.expect == "pass":
        return ("valid", "broken", "no-longer-supported")
    return ("valid", "broken", "not-a-claim", "still-supported", "giveaway")
