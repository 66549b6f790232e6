"""A run in memory."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Self

from perturb.records import Case, Side, VariedCase, Verdict
from perturb.scoring.info import DetectorInfo
from perturb.scoring.plan import applies
from perturb.store.labels import Label, Review
from perturb.store.manifest import Manifest

Verdicts = dict[tuple[str, Side], Verdict]  # by case id and side


@dataclass
class Contents:
    """All that a run's figures are derived from."""

    manifest: Manifest
    cases: list[Case]
    verdicts: defaultdict[str, Verdicts] = field(default_factory=lambda: defaultdict(dict))  # by detector
    untouched: list[Case] = field(default_factory=list)  # the sample on which false alarms are counted
    borrowed: list[Case] = field(default_factory=list)  # a baseline's cases, scored only to be compared with it
    varied: list[VariedCase] = field(default_factory=list)  # the cases of `--vary`
    reviews: dict[str, Review] = field(default_factory=dict)  # by case id
    labels: dict[str, Label] = field(default_factory=dict)  # by key

    @property
    def everything(self) -> list[Case]:
        return [*self.cases, *self.untouched, *self.borrowed, *self.varied]

    def changed(self, **fields: Any) -> Self:
        """Return the same run with some fields of its manifest changed. It shares its verdicts with this one."""
        return replace(self, manifest=self.manifest.changed(**fields))

    def asked_of(self, detector: DetectorInfo) -> list[Case]:
        """Return the cases that a detector is to score."""
        kinds = (*self.manifest.kinds, *self.manifest.borrowed_kinds)
        unseen = {kind.name for kind in kinds if not applies(detector, kind)}
        return [case for case in self.everything if case.kind not in unseen]

    def has_scores(self, detector: str) -> bool:
        return any(verdict.error is None for verdict in self.verdicts[detector].values())

    def drop_detectors(self, names: Collection[str]) -> None:
        kept = tuple(info for info in self.manifest.detectors if info.name not in names)
        self.manifest = self.manifest.changed(detectors=kept)
        for name in names:
            self.verdicts.pop(name, None)

    def label_keys(self) -> dict[str, str]:
        """Return the key of each item whose whole answer the run holds, by item id."""
        whole = {case.item_id: case for case in (*self.cases, *self.untouched) if not case.excerpt}
        return {item_id: case.input("original").key for item_id, case in whole.items()}

    def labelled_items(self) -> dict[str, bool]:
        """Return whether each item that the user has labelled is hallucinated, by item id."""
        keys = self.label_keys() if self.labels else {}
        labels = {item_id: self.labels[key].hallucinated for item_id, key in keys.items() if key in self.labels}
        return {item_id: label for item_id, label in labels.items() if label is not None}
