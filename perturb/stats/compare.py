"""Two detectors, or two runs, set side by side."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from perturb.records import Record
from perturb.stats.curve import Curve
from perturb.stats.findings import FAIR_FALSE_ALARMS
from perturb.stats.outcomes import Outcomes, classify
from perturb.stats.table import RunTable, State, Table, joint_sources, matched_rows, oriented, rows_of_kind
from perturb.stats.uncertainty import Floats, Interval, Mean, sum_of_means

FALSE_ALARMS = "false alarms"  # stands for a kind where the good answers are compared
MOST_EQUAL_FALSE_ALARMS = 0.25


class Change(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "no clear difference"


class Difference(Record):
    """The share of cases that `second` catches, or wrongly flags, less that of `first`."""

    first: str
    second: str
    kind: str
    n: int
    sources: int
    difference: float
    interval: Interval
    verdict: Change  # of `second`
    changed: list[str] = []


class EqualFalseAlarms(Record):
    """Two detectors, each with its threshold fitted to flag at most `target` of the good answers."""

    target: float
    thresholds: tuple[float, float]
    differences: list[Difference]


class Side(NamedTuple):
    """One detector on some rows, at its own threshold unless an oriented one is given."""

    table: Table
    detector: str
    threshold: float | None = None
    fit_error: float = 0  # in its catch rate, if the threshold was fitted

    @property
    def outcomes(self) -> Outcomes:
        return classify(self.table, self.detector, self.threshold)

    def scored(self) -> "Side":
        return self._replace(table=self.table.take(self.outcomes.scored))


def on_shared_cases(first: Side, second: Side) -> tuple[Side, Side]:
    """Keep the cases that both have scored, in one order."""
    ours, theirs = matched_rows(first.scored().table, second.scored().table)
    return first._replace(table=ours), second._replace(table=theirs)


def successes(side: Side, other: Side) -> Floats:
    """Return 1 for each catch, and -1 for each flag on a good answer or a harmless edit.

    Twins count only if `other` has scored some too, so that gaining twins is no regression.
    """
    outcomes = side.outcomes
    if not side.table.must_flag.all():
        return -outcomes.flagged.astype(float)
    counts_twins = other.outcomes.twin_scored.any()
    return (outcomes.caught if counts_twins else outcomes.eligible & outcomes.flagged).astype(float)


def difference(kind: str, first: Side, second: Side, *, comparisons: int, paired: bool = True) -> Difference:
    """If they are `paired`, both sides have the same cases in the same order."""
    before, after = successes(first, second), successes(second, first)
    if paired:
        terms = [Mean(after - before, first.table.sources)]
    else:
        old_sources, new_sources = joint_sources(first.table, second.table)
        terms = [Mean(after, new_sources), Mean(before, old_sources, -1)]
    gain, (low, high) = sum_of_means(
        terms, comparisons=comparisons, other_variance=first.fit_error**2 + second.fit_error**2
    )
    is_catch = first.table.must_flag.all()
    return Difference(
        first=first.detector,
        second=second.detector,
        kind=kind,
        n=len(after),
        sources=len(np.unique(terms[0].sources)),
        difference=gain if is_catch else 0 - gain,
        interval=(low, high) if is_catch else (-high, -low),
        verdict=Change.BETTER if low > 0 else Change.WORSE if high < 0 else Change.UNCLEAR,
        changed=[case.id for case in second.table.cases[after != before]] if paired else [],
    )


def comparable_rows(run: RunTable) -> dict[str, Table]:
    """Return each kind's rows, with those borrowed from a baseline, and every good answer that the run has scored."""
    cases = run.kept("cases", "borrowed")
    tables = {kind.name: rows_of_kind(cases, kind) for kind in (*run.manifest.kinds, *run.manifest.borrowed_kinds)}
    everything = run.kept("untouched", "cases", "borrowed")
    return tables | {FALSE_ALARMS: everything.take([case.untouched for case in everything.cases]).originals()}


def sides_by_kind(
    old: dict[str, Table], new: dict[str, Table], names: tuple[str, str], *, paired: bool = True
) -> dict[str, tuple[Side, Side]]:
    """Return the two sides of each kind that both have scored."""
    sides = {}
    for kind in (kind for kind in old if kind in new):
        first, second = Side(old[kind], names[0]), Side(new[kind], names[1])
        first, second = on_shared_cases(first, second) if paired else (first.scored(), second.scored())
        if len(first.table) and len(second.table):
            sides[kind] = (first, second)
    return sides


def differences(sides: dict[str, tuple[Side, Side]], *, rivals: int = 1, paired: bool = True) -> list[Difference]:
    return [difference(kind, *pair, comparisons=len(sides) * rivals, paired=paired) for kind, pair in sides.items()]


def equal_target(curves: Sequence[Curve], kinds: Sequence[str]) -> float:
    """Return the share of false alarms to compare at. It rises a little for a yes/no checker that cannot go lower."""
    least = [curve.false_alarms.share[curve.mean_catch(kinds) > 0].min(initial=1) for curve in curves]
    return max([FAIR_FALSE_ALARMS, *(float(share) for share in least if share <= MOST_EQUAL_FALSE_ALARMS)])


def fitted_side(side: Side, curve: Curve, target: float, kinds: Sequence[str], kind: str) -> Side:
    """Move a side of one kind to the threshold that catches most of `kinds` within `target`."""
    error = curve.fit_error(target, kinds, kind) if kind in kinds else 0
    return side._replace(threshold=float(curve.thresholds[curve.fit(target, kinds)]), fit_error=error)


def at_equal_false_alarms(
    sides: dict[str, tuple[Side, Side]], *, rivals: int = 1, paired: bool = True
) -> EqualFalseAlarms | None:
    errors = {kind: pair for kind, pair in sides.items() if pair[0].table.must_flag.all()}
    if FALSE_ALARMS not in sides or not errors:
        return None
    curves = [
        Curve.of(good.detector, good.table, {kind: pair[at].table for kind, pair in errors.items()})
        for at, good in enumerate(sides[FALSE_ALARMS])
    ]
    target = equal_target(curves, list(errors))
    fitted = {}
    for kind, pair in sides.items():
        first, second = (
            fitted_side(side, curve, target, list(errors), kind) for side, curve in zip(pair, curves, strict=True)
        )
        fitted[kind] = (first, second)
    old, new = (oriented(side.table.detector(side.detector), side.threshold) for side in fitted[FALSE_ALARMS])
    return EqualFalseAlarms(
        target=target, thresholds=(old, new), differences=differences(fitted, rivals=rivals, paired=paired)
    )


def paired_names(old: Collection[str], new: Collection[str]) -> list[tuple[str, str]]:
    """Pair two runs' detectors by name or, where each run has just one, those two."""
    by_name = [(name, name) for name in new if name in old]
    return by_name or ([(min(old), min(new))] if len(old) == len(new) == 1 else [])


def failures(outcomes: Outcomes) -> int:
    """Count the cases that should have a score, and have none."""
    return int(np.isin(outcomes.state, (State.WAITING, State.FAILED)).sum())
