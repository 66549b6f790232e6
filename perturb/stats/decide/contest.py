"""Picking the cheapest candidate, without being fooled by the luck of a few cases."""

from dataclasses import dataclass, field
from functools import cached_property
from math import hypot

import numpy as np

from perturb.stats.decide.candidates import Candidate, Stakes
from perturb.stats.decide.evidence import Evidence, Weights
from perturb.stats.decide.pool import FEWEST_LABELS
from perturb.stats.outcomes import Outcomes
from perturb.stats.uncertainty import Floats, Interval, clustered_variance, interval_from_draws, source_totals

LIKELY = 0.7  # the share of draws in which a checker must cost less than having none
CHANCE_MARGIN = 1.9  # A 95% interval is widened by this, since the best of thousands of settings is tested.
PAIR_MARGIN = 2.5  # standard errors by which a pair must beat one detector, on known cases alone


@dataclass(frozen=True, eq=False)
class Setting:
    """A candidate at one set of thresholds, with its figures."""

    evidence: Evidence
    candidate: Candidate
    stop: int

    @cached_property
    def outcomes(self) -> Outcomes:
        return self.candidate.outcomes(self.evidence.table, self.candidate.thresholds[self.stop].tolist())

    def _rates(self, weights: Weights) -> tuple[Floats, Floats]:
        if not self.candidate.detectors:
            return self.candidate.catch[0], self.candidate.false_alarms[0]
        return self.evidence.catch_rate(self.outcomes, weights), self.evidence.false_alarm_rate(self.outcomes, weights)

    @cached_property
    def rates(self) -> tuple[float, float]:
        """The catch rate and the rate of false alarms."""
        catch, false_alarms = self._rates(self.evidence.expected)
        return min(float(catch), 1), min(float(false_alarms), 1)

    @cached_property
    def draws(self) -> tuple[Floats, Floats]:
        return self._rates(self.evidence.draws)

    @cached_property
    def intervals(self) -> tuple[Interval, Interval]:
        """Where next to none of the answers that it passes is labelled, all of those might be errors."""
        evidence, (catch, false_alarms) = self.evidence, self.rates
        if not self.candidate.detectors:
            return (catch, catch), (false_alarms, false_alarms)
        low, high = interval_from_draws(catch, self.draws[0], evidence.error_cases(self.outcomes))
        passed = ~self.outcomes.flagged
        if (passed & evidence.is_known).sum() < FEWEST_LABELS:
            weights = evidence.expected
            worst = weights._replace(error=weights.error + weights.good * (passed & ~evidence.is_known))
            low = min(low, float(evidence.catch_rate(self.outcomes, worst)))
        if not (passed & evidence.is_known & (evidence.expected.error > 0)).any() and evidence.basis == "labels":
            high = 1.0  # No error that it passes has been seen.
        good_sources = len(np.unique(evidence.table.sources[evidence.expected.good > 0]))
        good_cases = int((evidence.expected.good > 0).sum()) if 0 < false_alarms < 1 else good_sources
        return (low, high), interval_from_draws(false_alarms, self.draws[1], good_cases)

    def cost(self, stakes: Stakes) -> float:
        return float(stakes.cost(*self.rates) + self.candidate.checks_cost(stakes)[self.stop])

    def fitted_cost(self, stakes: Stakes) -> float:
        return round(float(self.candidate.costs(stakes)[self.stop]), 12)

    def chance_cheaper(self, other: "Setting", stakes: Stakes) -> float:
        """Return the share of draws in which it costs no more than `other`."""
        ours, theirs = (stakes.cost(*s.draws) + s.candidate.checks_cost(stakes)[s.stop] for s in (self, other))
        return float(np.mean(ours <= theirs + 1e-12))

    def is_allowed(self, stakes: Stakes) -> bool:
        return stakes.max_false_alarms is None or self.rates[1] <= stakes.max_false_alarms

    @property
    def may_be_chance(self) -> bool:
        """Whether it flags edits no more clearly than good answers. On labels, the model guards against that."""
        if not self.candidate.detectors or self.evidence.basis == "labels":
            return False
        (catch, false_alarms), (catch_range, alarm_range) = self.rates, self.intervals
        doubt = hypot(catch - catch_range[0], alarm_range[1] - false_alarms)
        return catch - false_alarms <= CHANCE_MARGIN * doubt and self.candidate.false_alarms[self.stop] > 0

    def savings(self, stakes: Stakes) -> Floats:
        """Return what each row's flag saves, or for a good answer wastes."""
        evidence = self.evidence
        error, good = evidence.expected
        worth = -stakes.all_blocked * good / good.sum()
        for group in evidence.groups:
            worth = worth + stakes.all_missed * group.share * group.rows * error / error[group.rows].sum()
        return np.asarray(worth * (self.outcomes.caught if self.candidate.detectors else self.rates[0]))


@dataclass
class Contest:
    evidence: Evidence
    candidates: list[Candidate]
    _settings: dict[tuple[Candidate, int], Setting] = field(default_factory=dict)

    def best_setting(self, candidate: Candidate, stakes: Stakes) -> Setting:
        """Return the candidate at its cheapest thresholds within the limit on false alarms, or nearest to it."""
        costs = candidate.costs(stakes).round(12)
        if stakes.max_false_alarms is not None:
            within = candidate.false_alarms <= max(stakes.max_false_alarms, candidate.false_alarms.min())
            costs = np.where(within, costs, np.inf)
        key = (candidate, int(costs.argmin()))
        return self._settings.setdefault(key, Setting(self.evidence, *key))

    def cheapest_first(self, stakes: Stakes, detectors: int) -> list[Setting]:
        """Return the best setting of each candidate with this many detectors."""
        settings = [self.best_setting(c, stakes) for c in self.candidates if len(c.detectors) == detectors]
        return sorted(settings, key=lambda setting: setting.fitted_cost(stakes))

    def winner(self, stakes: Stakes) -> Setting:
        """Start from the cheaper way to do without a checker, and take one detector, and then two, if they pay."""
        winner = next(setting for setting in self.cheapest_first(stakes, 0) if setting.is_allowed(stakes))
        for detectors, pays in ((1, _single_pays), (2, _pair_pays)):
            cheaper = (
                s for s in self.cheapest_first(stakes, detectors) if s.fitted_cost(stakes) < winner.fitted_cost(stakes)
            )
            rival = next((s for s in cheaper if s.is_allowed(stakes) and not s.may_be_chance), None)
            if rival and rival.cost(stakes) < winner.cost(stakes) and pays(rival, winner, stakes):
                winner = rival
        return winner


def _single_pays(single: Setting, incumbent: Setting, stakes: Stakes) -> bool:
    return single.chance_cheaper(incumbent, stakes) >= LIKELY


def _pair_pays(pair: Setting, incumbent: Setting, stakes: Stakes) -> bool:
    """Among hundreds of pairs of thresholds, some look cheap by luck. So the model's guesses count for nothing here."""
    evidence = pair.evidence
    gains = source_totals(
        (pair.savings(stakes) - incumbent.savings(stakes)) * evidence.is_known, evidence.table.sources
    )
    checks = pair.candidate.checks_cost(stakes)[pair.stop] - incumbent.candidate.checks_cost(stakes)[incumbent.stop]
    saved = gains.sum() - checks * evidence.is_known.mean()
    return bool(saved > PAIR_MARGIN * np.sqrt(clustered_variance(gains, len(gains))))
