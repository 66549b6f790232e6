"""A run's verdicts as arrays, turned so that higher is always worse."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from perturb.records import Case, KindInfo, Side, Verdict
from perturb.scoring.info import DetectorInfo
from perturb.scoring.plan import applies, not_checked
from perturb.stats.clusters import sources_of
from perturb.stats.intervals import Flags, Floats, Sources
from perturb.stats.selection import kept, kept_by_kind, originals_of, untouched_answers
from perturb.store.folder import Contents, Verdicts

FALSE_ALARMS = "false alarms"
MOST_ERRORS = 0.05  # of a detector's checks, or of the cases behind a bar


class Outcome(StrEnum):
    CAUGHT = "caught"
    MISSED = "missed"
    FLIPPED = "flipped"
    PASSED = "passed"
    FALSE_ALARM = "false alarm"
    FLAGGED_BEFORE = "flagged before"
    FLAGGED = "flagged"  # of a twin
    ERROR = "error"
    NOT_SCORED = "not scored"
    NOT_CHECKED = "not checked"
    NOT_APPLICABLE = "not applicable"


def turned(detector: DetectorInfo, score: float) -> float:
    return score if detector.high == "unsupported" else -score


def is_flagged(detector: DetectorInfo, verdict: Verdict) -> bool | None:
    return None if verdict.score is None else turned(detector, verdict.score) > turned(detector, detector.threshold)


def _trouble(verdicts: Verdicts, case: Case, sides: Sequence[Side]) -> Outcome | None:
    """Why these sides of a case have no scores, if they have none."""
    found = {side: verdict for side in sides if (verdict := verdicts.get((case.id, side)))}
    if any(not_checked(case, side, verdict) for side, verdict in found.items()):
        return Outcome.NOT_CHECKED
    if any(verdict.error is not None for verdict in found.values()):
        return Outcome.ERROR
    return Outcome.NOT_SCORED if len(found) < len(sides) else None


def outcome(contents: Contents, detector: DetectorInfo, case: Case) -> Outcome:
    """Of a case's pair. Its twin has no say in it."""
    verdicts = contents.verdicts[detector.name]
    if not applies(detector, contents.manifest.kind(case.kind)):
        return Outcome.NOT_APPLICABLE
    if trouble := _trouble(verdicts, case, case.sides):
        return trouble
    flags = [is_flagged(detector, verdicts[case.id, side]) for side in case.sides]
    if case.paired and flags[0]:
        return Outcome.FLAGGED_BEFORE
    if case.expect == "flag":
        return Outcome.CAUGHT if flags[-1] else Outcome.MISSED
    if not flags[-1]:
        return Outcome.PASSED
    return Outcome.FLIPPED if case.paired else Outcome.FALSE_ALARM


def twin_outcome(detector: DetectorInfo, verdicts: Verdicts, case: Case) -> Outcome | None:
    if not case.twin_passages:
        return None
    if trouble := _trouble(verdicts, case, ["twin"]):
        return trouble
    return Outcome.FLAGGED if is_flagged(detector, verdicts[case.id, "twin"]) else Outcome.PASSED


@dataclass(frozen=True)
class Scores:
    """One detector on those of some cases whose pair it scored."""

    detector: DetectorInfo
    verdicts: Verdicts
    asked: Sequence[Case]
    kind: KindInfo | None = None  # None for untouched answers

    @cached_property
    def troubles(self) -> list[Outcome | None]:
        return [_trouble(self.verdicts, case, case.sides) for case in self.asked]

    @cached_property
    def cases(self) -> list[Case]:
        return [case for case, trouble in zip(self.asked, self.troubles, strict=True) if not trouble]

    @property
    def left_out(self) -> list[Case]:
        return [case for case, trouble in zip(self.asked, self.troubles, strict=True) if trouble]

    @property
    def errors(self) -> int:
        return self.troubles.count(Outcome.ERROR)

    @property
    def must_flag(self) -> bool:
        return self.kind is not None and self.kind.expect == "flag"

    @cached_property
    def sources(self) -> Sources:
        return sources_of(self.cases)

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

    @cached_property
    def twins(self) -> list[Outcome | None]:
        return [twin_outcome(self.detector, self.verdicts, case) for case in self.cases]

    @property
    def twin_scored(self) -> Flags:
        return np.array([twin in (Outcome.FLAGGED, Outcome.PASSED) for twin in self.twins], dtype=bool)

    @property
    def twin_flagged(self) -> Flags:
        return np.array([twin is Outcome.FLAGGED for twin in self.twins], dtype=bool)

    @property
    def twin_changes(self) -> Floats:
        """For each case with a scored twin, the edit's flag less the twin's. Their mean is `twin_net`."""
        return np.asarray((self.flagged.astype(float) - self.twin_flagged)[self.twin_scored])

    @property
    def twin_trouble(self) -> str | None:
        """Set where so many twins failed that the rest cannot speak for them."""
        failed = self.twins.count(Outcome.ERROR) + self.twins.count(Outcome.NOT_SCORED)
        too_many = failed > MOST_ERRORS * (failed + self.twin_scored.sum())
        return f"{failed} twins failed or are unscored" if too_many else None

    def credit(self, *, twins: bool = True) -> Floats:
        """A value for each case, whose mean is what detectors are compared on: the lower of `net` and `twin_net`."""
        if self.kind and self.kind.replaces_answer:  # the original's flag says nothing of a wholly new answer
            return self.flagged.astype(float)
        own = self.twin_changes
        if not (twins and self.must_flag and len(own)) or own.mean() >= self.changes.mean():
            return self.changes
        # Spread over all the cases so that both the mean and its variance stay those of the cases with a twin.
        values = np.full(len(self.cases), own.mean())
        values[self.twin_scored] += (own - own.mean()) * len(values) / len(own)
        return values


ByKind = dict[str, Scores]


def joint_sources(rows: Sequence[Scores]) -> list[Sources]:
    """Each row's sources, named alike across the rows, for a figure that rests on them all."""
    names = sources_of([case for row in rows for case in row.cases])
    return np.split(names, np.cumsum([len(row.cases) for row in rows])[:-1])


def scores_by_detector(contents: Contents, *, everything: bool = False) -> dict[str, ByKind]:
    """For each detector that scored anything: each kind that applies to it, and its untouched answers.

    `everything` adds what only a comparison with another run needs: a baseline's cases, and every original.
    """
    manifest, by_kind = contents.manifest, kept_by_kind(contents, borrowed=everything)
    kinds = (*manifest.kinds, *manifest.borrowed_kinds) if everything else manifest.kinds
    own = {kind.name: [case for case in by_kind.get(kind.name, ()) if case.expect == kind.expect] for kind in kinds}
    untouched = (
        originals_of(contents, kept(contents, contents.everything)) if everything else untouched_answers(contents)
    )

    def scores(detector: DetectorInfo) -> ByKind:
        verdicts = contents.verdicts[detector.name]
        found = {k.name: Scores(detector, verdicts, own[k.name], k) for k in kinds if applies(detector, k)}
        asked = [case for case in untouched if applies(detector, manifest.kind(case.kind))]
        return found | {FALSE_ALARMS: Scores(detector, verdicts, asked)}

    return {detector.name: scores(detector) for detector in manifest.detectors if contents.has_scores(detector.name)}
