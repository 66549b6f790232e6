"""`by_factor`: each detector's figures at each level of a factor or a slice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from perturb.records import Case, KindInfo
from perturb.scoring.info import DetectorInfo
from perturb.scoring.plan import applies
from perturb.stats.intervals import mean_with_interval
from perturb.stats.levels import Level, plain_id
from perturb.stats.results import result
from perturb.stats.schema import ALL_EDITS, FactorResult, Rate
from perturb.stats.scores import Scores
from perturb.store.folder import Contents, Verdicts


def headline_kinds(kinds: Sequence[KindInfo]) -> list[KindInfo]:
    """Those whose cases speak for a level: the edits that are errors, or else labelled errors, or else controls."""
    made = [kind for kind in kinds if kind.cases]
    errors = [kind for kind in made if kind.expect == "flag"]
    return [kind for kind in errors if kind.paired] or errors[:1] or made


@dataclass(frozen=True)
class AtLevel:
    """One detector at one level. Verdicts are filed under the plain cases, so that padding makes no new source."""

    contents: Contents
    detector: DetectorInfo
    level: Level
    plain: dict[str, Case]  # the run's cases, by id

    @cached_property
    def verdicts(self) -> Verdicts:
        own = self.contents.verdicts[self.detector.name]
        if not self.level.controlled:
            return own
        sides = ((case, side) for case in self.level.cases for side in case.sides_with_twin)
        return {(plain_id(case), side): own[case.id, side] for case, side in sides if (case.id, side) in own}

    def _asked(self, cases: Sequence[Case]) -> list[Case]:
        return [case for case in cases if applies(self.detector, self.contents.manifest.kind(case.kind))]

    def cases(self, kinds: Sequence[KindInfo]) -> list[Case]:
        names = {kind.name for kind in kinds}
        return [self.plain[plain_id(case)] for case in self._asked(self.level.cases) if case.kind in names]

    def scores(self, kinds: Sequence[KindInfo]) -> Scores:
        cases = [case for case in self.cases(kinds) if case.expect == kinds[0].expect]
        return Scores(self.detector, self.verdicts, cases)

    @cached_property
    def clean(self) -> Scores:
        cases = self._asked(self.level.clean)
        if self.level.controlled:
            cases = [self.plain[plain_id(case)].without_edit() for case in cases]
        return Scores(self.detector, self.verdicts, cases)

    def clean_beside(self, other: "AtLevel") -> tuple[Scores, Scores]:
        """This level's supported answers and the other's, as far as both have them."""
        cases = min(self.clean.asked, other.clean.asked, key=len)
        own, theirs = (Scores(self.detector, at.verdicts, cases) for at in (self, other))
        return on_the_same_cases(own, theirs)

    def against_plain(self, scores: Scores) -> tuple[Scores, Scores]:
        """The plain cases and this level's."""
        return on_the_same_cases(
            Scores(self.detector, self.contents.verdicts[self.detector.name], scores.asked), scores
        )


def on_the_same_cases(first: Scores, second: Scores) -> tuple[Scores, Scores]:
    scored = {case.id for case in first.cases}
    shared = [case for case in second.cases if case.id in scored]
    return Scores(first.detector, first.verdicts, shared), Scores(second.detector, second.verdicts, shared)


def at_levels(contents: Contents, levels: Sequence[Level]) -> dict[str, list[AtLevel]]:
    """By each detector that scored anything."""
    plain = {case.id: case for case in contents.cases}
    ran = [detector for detector in contents.manifest.detectors if contents.has_scores(detector.name)]
    return {detector.name: [AtLevel(contents, detector, level, plain) for level in levels] for detector in ran}


def rows(at: AtLevel) -> Iterator[FactorResult]:
    """The headline row; then, for a factor or a column, a row for each other kind."""
    level, kinds = at.level, [kind for kind in at.contents.manifest.kinds if kind.cases]
    if not (leading := headline_kinds(kinds)):
        return
    pooled = KindInfo(name=ALL_EDITS, expect=leading[0].expect)
    groups = [(leading[0] if len(leading) == 1 else pooled, leading)]
    if level.controlled or level.column:
        groups += [(kind, [kind]) for kind in kinds if [kind] != leading]
    shared = {"factor": level.factor, "level": level.name, "controlled": level.controlled, "column": level.column}
    alarms = _false_alarms(at)
    for number, (kind, members) in enumerate(groups):
        row = result(at.detector, at.verdicts, kind, at.cases(members), brief=True)
        paired = _against_plain(at, members) if level.controlled else {}
        yield FactorResult.model_validate(dict(row) | shared | alarms | paired | {"headline": number == 0})


def _false_alarms(at: AtLevel) -> dict[str, Any]:
    row: dict[str, Any] = {"false_alarms": Rate.of(at.clean.flagged, at.clean.sources)}
    if at.level.controlled:
        plain, own = at.against_plain(at.clean)
        if own.cases:
            row["plain_false_alarms"] = Rate.of(plain.flagged, own.sources)
            row["false_alarm_difference"], row["false_alarm_difference_interval"] = mean_with_interval(
                [(own.changes - plain.changes, own.sources)]
            )
    return row


def _against_plain(at: AtLevel, kinds: Sequence[KindInfo]) -> dict[str, Any]:
    plain, own = at.against_plain(at.scores(kinds))
    if not own.cases:
        return {}
    eligible = ~plain.flagged_before
    changes = own.changes - plain.changes
    bounds = min(-1, changes.min()), max(1, changes.max())  # wider only where a flag gained turns into one lost
    difference, interval = mean_with_interval([(changes, own.sources)], bounds=bounds)
    return {
        "plain": Rate.of(plain.flagged[eligible], own.sources[eligible]),
        "difference": difference,
        "difference_interval": interval,
    }
