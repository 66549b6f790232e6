"""What could be run: no checker, a review of everything, one detector or a pair, each at many thresholds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

import numpy as np

from perturb.stats.curve import thresholds_to_try
from perturb.stats.decide.evidence import Evidence
from perturb.stats.outcomes import Outcomes, classify, together
from perturb.stats.table import Table, oriented
from perturb.stats.uncertainty import Floats

STOPS_IN_A_PAIR = 14
PAIR_LEADERS = 3  # A pair has one of the cheapest few detectors in it.


class Rule(StrEnum):
    NO_CHECKER = "no checker"
    REVIEW_EVERYTHING = "review everything"
    SINGLE = "single"
    ANY = "any"
    ALL = "all"


class Stakes(NamedTuple):
    """The user's costs, with the error rate that is used."""

    error_rate: float
    miss_cost: float
    alarm_cost: float
    prices: Mapping[str, float]
    max_false_alarms: float | None

    @property
    def all_missed(self) -> float:
        """What an answer costs on average if every error gets through."""
        return self.error_rate * self.miss_cost

    @property
    def all_blocked(self) -> float:
        """What an answer costs on average if every good one is blocked."""
        return (1 - self.error_rate) * self.alarm_cost

    def cost(self, catch: Floats | float, false_alarms: Floats | float) -> Floats:
        return np.asarray(self.all_missed * (1 - np.asarray(catch)) + self.all_blocked * false_alarms)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A rule and its detectors, in the order in which they run. Each array has a row for each setting."""

    name: str
    rule: Rule
    detectors: tuple[str, ...]
    thresholds: Floats  # oriented, with a column for each detector
    catch: Floats
    false_alarms: Floats
    second_checks: Floats  # the shares of errors and of good answers that the first detector leaves open

    def checks_cost(self, stakes: Stakes) -> Floats:
        first, second = (*(stakes.prices.get(name, 0) for name in self.detectors), 0, 0)[:2]
        return first + second * self.second_checks @ [stakes.error_rate, 1 - stakes.error_rate]

    def costs(self, stakes: Stakes) -> Floats:
        return stakes.cost(self.catch, self.false_alarms) + self.checks_cost(stakes)

    def outcomes(self, table: Table, thresholds: Sequence[Floats | float]) -> Outcomes:
        return _outcomes(table, self.rule, self.detectors, thresholds)


def _outcomes(table: Table, rule: Rule, detectors: Sequence[str], thresholds: Sequence[Floats | float]) -> Outcomes:
    members = [classify(table, name, limits) for name, limits in zip(detectors, thresholds, strict=True)]
    return members[0] if rule is Rule.SINGLE else together("any" if rule is Rule.ANY else "all", *members)


def without_checkers() -> Iterator[Candidate]:
    for rule, flagged in ((Rule.NO_CHECKER, np.zeros(1)), (Rule.REVIEW_EVERYTHING, np.ones(1))):
        yield Candidate(rule.value, rule, (), np.zeros((1, 0)), flagged, flagged, np.zeros((1, 2)))


def _candidate(evidence: Evidence, name: str, rule: Rule, detectors: tuple[str, ...], thresholds: Floats) -> Candidate:
    outcomes = _outcomes(evidence.table, rule, detectors, list(thresholds.T))
    catch = evidence.catch_rate(outcomes, evidence.smoothed)
    false_alarms = evidence.false_alarm_rate(outcomes, evidence.smoothed)
    second_checks = np.zeros((len(thresholds), 2))
    if len(detectors) > 1:
        is_open = classify(evidence.table, detectors[0], thresholds[:, 0]).flagged == (rule is Rule.ALL)
        second_checks = np.stack([is_open @ weights / weights.sum() for weights in evidence.smoothed], axis=1)
    return Candidate(name, rule, detectors, thresholds, catch, false_alarms, second_checks)


def single(evidence: Evidence, detector: str) -> Candidate:
    """The detector's own threshold comes first, so that it wins a tie."""
    table, info = evidence.table, evidence.table.detector(detector)
    thresholds = thresholds_to_try(detector, table.take(~table.must_flag), table.take(table.must_flag))
    own_first = np.argsort(thresholds != oriented(info, info.threshold), kind="stable")
    return _candidate(evidence, detector, Rule.SINGLE, (detector,), thresholds[own_first, None])


def pairs(
    evidence: Evidence, singles: list[Candidate], stakes: Stakes, seconds: Mapping[str, float]
) -> list[Candidate]:
    """Pair the detectors on a coarser grid. The cheaper of two runs first, or else the quicker."""
    leaders = sorted(singles, key=lambda candidate: candidate.costs(stakes).min())[:PAIR_LEADERS]
    grids = {}
    for candidate in singles:
        targets = np.linspace(0, 1, STOPS_IN_A_PAIR, endpoint=False) ** 2  # of false alarms
        distance = np.abs(candidate.false_alarms - targets[:, None]) - 1e-6 * candidate.catch
        stops = np.unique([0, candidate.costs(stakes).argmin(), *distance.argmin(axis=1)])
        grids[candidate.name] = candidate.thresholds[stops, 0]
    found = []
    for first, second in combinations(singles, 2):
        if first in leaders or second in leaders:
            names = sorted((first.name, second.name), key=lambda name: (stakes.prices.get(name, 0), seconds[name]))
            grid = np.stack(np.meshgrid(*(grids[name] for name in names), indexing="ij"), axis=-1).reshape(-1, 2)
            for rule in (Rule.ANY, Rule.ALL):
                found.append(_candidate(evidence, f"{rule}({first.name},{second.name})", rule, tuple(names), grid))
    return found
