"""A run's verdicts as arrays, turned so that higher is always worse, with rejected cases left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from perturb.records import Case, Verdict
from perturb.scoring.plan import applies
from perturb.scoring.spec import DetectorInfo
from perturb.stats.intervals import Flags, Floats, Sources
from perturb.store.folder import Contents, Verdicts
from perturb.store.manifest import ACCEPTING

Outcome = Literal[
    "caught", "missed", "flipped", "passed", "false alarm", "flagged before", "error", "not scored", "not applicable"
]
BANDS = (("1", 1), ("2-8", 8), ("9-40", 40), ("41-160", 160), ("161+", float("inf")))


def band(size: int | None) -> str | None:
    return next(name for name, top in BANDS if size <= top) if size else None


def turned(detector: DetectorInfo, score: float) -> float:
    return score if detector.high == "unsupported" else -score


def is_flagged(detector: DetectorInfo, verdict: Verdict) -> bool | None:
    return None if verdict.score is None else turned(detector, verdict.score) > turned(detector, detector.threshold)


def outcome(detector: DetectorInfo, case: Case, verdicts: Verdicts) -> Outcome:
    if not applies(detector, case.kind):
        return "not applicable"
    sides = [verdicts.get((case.id, side)) for side in case.sides]
    if any(verdict and verdict.error is not None for verdict in sides):
        return "error"
    flags = [is_flagged(detector, verdict) for verdict in sides if verdict]
    if len(flags) < len(sides):
        return "not scored"
    if case.paired and flags[0]:
        return "flagged before"
    if case.expect == "flag":
        return "caught" if flags[-1] else "missed"
    return ("flipped" if case.paired else "false alarm") if flags[-1] else "passed"


def rejected_ids(contents: Contents) -> set[str]:
    """Cases whose edit the user rejected, and every case of an answer that they found unsupported."""
    refused = {key for key, review in contents.reviews.items() if review.label not in ACCEPTING}
    items = {case.item_id for case in contents.cases if (case.id, "original") in refused}
    return {case.id for case in contents.cases if case.item_id in items or (case.id, "edited") in refused}


def kept_by_kind(contents: Contents) -> dict[str, list[Case]]:
    rejected = rejected_ids(contents)
    found: dict[str, list[Case]] = {kind.name: [] for kind in contents.manifest.kinds}
    for case in (case for case in contents.cases if case.id not in rejected):
        found[case.kind].append(case)
    return found


@dataclass(frozen=True)
class Scores:
    """One detector on those of some cases whose every side it scored."""

    detector: DetectorInfo
    verdicts: Verdicts
    asked: Sequence[Case]

    def _has_score(self, case: Case) -> bool:
        return all((verdict := self.verdicts.get((case.id, side))) and verdict.error is None for side in case.sides)

    @cached_property
    def cases(self) -> list[Case]:
        return [case for case in self.asked if self._has_score(case)]

    @cached_property
    def errors(self) -> int:
        return sum(
            outcome(self.detector, case, self.verdicts) == "error" for case in self.asked if not self._has_score(case)
        )

    @cached_property
    def sources(self) -> Sources:
        return np.array([case.source_id for case in self.cases], dtype=str)

    def _side(self, position: int) -> Floats:
        scores = [self.verdicts[case.id, case.sides[position]].score for case in self.cases]
        return np.asarray(turned(self.detector, 1) * np.array(scores, dtype=float))

    @cached_property
    def original(self) -> Floats:
        return self._side(0)

    @cached_property
    def last(self) -> Floats:
        """The edited side or, for an unpaired case, its only one."""
        return self._side(-1)

    @property
    def threshold(self) -> float:
        return turned(self.detector, self.detector.threshold)

    @cached_property
    def paired(self) -> Flags:
        return np.array([case.paired for case in self.cases], dtype=bool)

    @property
    def flagged_before(self) -> Flags:
        return (self.original > self.threshold) & self.paired

    @property
    def flagged(self) -> Flags:
        return self.last > self.threshold

    @property
    def changes(self) -> Floats:
        """1 where the edit gained a flag and -1 where it lost one. Their mean is `net`; unpaired, it is the rate."""
        return np.asarray(self.flagged.astype(float) - self.flagged_before)


def untouched_answers(cases: Sequence[Case]) -> dict[str, list[Case]]:
    """By item, the cases whose original side is its whole, supported answer."""
    found: dict[str, list[Case]] = {}
    for case in (case for case in cases if case.untouched):
        found.setdefault(case.item_id, []).append(case)
    return found


def untouched_scores(detector: DetectorInfo, verdicts: Verdicts, by_item: dict[str, list[Case]]) -> Scores:
    """Each item once, as an unpaired case, whatever became of its edits."""
    chosen = []
    for cases in by_item.values():
        scored = (case for case in cases if (v := verdicts.get((case.id, "original"))) and v.error is None)
        chosen.append(next(scored, cases[0]).model_copy(update={"edited_answer": None}))
    return Scores(detector, verdicts, chosen)
