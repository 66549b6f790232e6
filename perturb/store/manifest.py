"""What a run was asked to do, and what it has made."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from perturb.options import Costs, Gate, Sampling
from perturb.records import DataInfo, FactorInfo, KindInfo, Record, WriterInfo
from perturb.scoring.info import DetectorInfo

FORMAT = 3


class Look(Record):
    """A point at which `--stop-early` judges the gate: after the first `sources` of the run's `of`."""

    sources: int
    of: int
    risk: float  # the chance of a wrong ruling on a bar that this look may take
    items: tuple[str, ...]


class Manifest(Record):
    format: int = FORMAT
    sampling: Sampling = Field(default_factory=Sampling)  # with a name in place of each Python object
    gate: Gate = Field(default_factory=Gate)  # Its baseline is a path from the run's folder.
    costs: Costs = Field(default_factory=Costs)
    untouched: int = 0  # the size of the sample of good answers
    no_text: bool = False
    data: DataInfo
    kinds: tuple[KindInfo, ...]
    writer: WriterInfo | None = None
    borrowed_kinds: tuple[KindInfo, ...] = ()  # those that only a baseline's cases have
    factors: tuple[FactorInfo, ...] = ()
    by: tuple[str, ...] = ()
    detectors: tuple[DetectorInfo, ...] = ()
    combinations: tuple[str, ...] = ()  # as `--combine` takes them
    stopped_early: Look | None = None  # The figures are those of this look's answers alone.
    libraries: dict[str, str] = Field(default_factory=dict)
    tables_in_reports: bool = False  # The reports lie beside `runs/`, and not in the run's own folder.

    @property
    def command(self) -> str:
        """The command that makes these cases again."""
        return f"perturb run {self.sampling.as_flags()}".strip()

    def as_json(self) -> dict[str, Any]:
        """Return the fields of `manifest.json`, where the most used options also stand at the top."""
        fields = self.model_dump(mode="json")
        sampling = fields["sampling"]
        most_used = {name: sampling[name] for name in ("seed", "n", "per_answer", "twins")}
        return {"format": self.format, "command": self.command, **most_used, "asked_kinds": sampling["kinds"], **fields}

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    def tables_of(self, run: Path) -> Path:
        """Return the folder of `report.html`, `report.md` and `report.csv`."""
        path = run if run.parent.name == "runs" else run.resolve()
        beside = self.tables_in_reports and path.parent.name == "runs"
        return path.parent.parent / "reports" / path.name if beside else run

    def kind(self, name: str) -> KindInfo | None:
        return next((info for info in (*self.kinds, *self.borrowed_kinds) if info.name == name), None)

    def detector(self, name: str) -> DetectorInfo | None:
        return next((info for info in self.detectors if info.name == name), None)

    @property
    def detector_names(self) -> list[str]:
        return [info.name for info in self.detectors]

    def with_detectors(self, *infos: DetectorInfo) -> Self:
        """Add these detectors. One whose name is taken replaces the earlier one, in its place."""
        by_name = {info.name: info for info in (*self.detectors, *infos)}
        return self.changed(detectors=tuple(by_name.values()))

    def with_thresholds(self, thresholds: Mapping[str, float]) -> Self:
        moved = (info for info in self.detectors if info.name in thresholds)
        return self.with_detectors(*(info.model_copy(update={"threshold": thresholds[info.name]}) for info in moved))
