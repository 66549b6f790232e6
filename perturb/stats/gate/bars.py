"""A rate held to a bar. It is the unfavourable end of the interval that must clear it."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from perturb.stats.gate.ruling import CheckResult, Reason, Ruling, cannot_tell
from perturb.stats.outcomes import MOST_FAILURES, Outcomes, classify
from perturb.stats.rates import Rates, catch_rates
from perturb.stats.table import State, Table, joint_sources
from perturb.stats.uncertainty import Flags, Floats, Integers, Mean, clopper_pearson, sum_of_means, wilson

LEAST_SOURCES = 20
LEAST_POOLED_SOURCES = 15  # Real errors are scarce, and the interval still has to clear the bar.
RISK = 0.025  # that the truth lies beyond one end of a 95% interval
GROWTH = np.geomspace(1, 1000, 700)  # the multiples of today's answers that are tried, in looking for enough


@dataclass(frozen=True)
class Bar:
    value: float
    is_floor: bool
    answers: int = 0  # that were read to get the cases
    stopped_at_n: int | None = None  # the `--n` that ended the reading, if one did
    least_sources: int = LEAST_SOURCES
    risk: float | None = None  # Before all is scored, the chance of a wrong ruling that this look may take.

    def fails(self, reason: Reason, **figures: Any) -> Ruling:
        """Return a failure, unless sources that are not scored yet might still turn it."""
        return Ruling(CheckResult.CANNOT_TELL if self.risk else CheckResult.FAIL, reason, figures)

    def _is_cleared(self, share: ArrayLike) -> Flags:
        return np.asarray(np.greater_equal(share, self.value) if self.is_floor else np.less_equal(share, self.value))

    def _ends(self, rate: float, n: ArrayLike) -> tuple[Floats, Floats]:
        """Return the unfavourable end of the interval, and then the favourable one."""
        low, high = clopper_pearson(rate, n, self.risk) if self.risk else wilson(rate, n)
        return (low, high) if self.is_floor else (high, low)

    def _what_would_settle(self, rate: float, n: float, sources: int) -> dict[str, Any]:
        if self.risk:
            return {"early": True}
        growth = self.least_sources / sources
        if self._is_cleared(rate):
            enough = GROWTH[self._is_cleared(self._ends(rate, n * GROWTH)[0])]
            if not len(enough):
                return {"too_near": True}
            growth = max(growth, float(enough[0]))
        larger_n = ceil(self.stopped_at_n * growth) if self.stopped_at_n else None
        return {"more_answers": max(ceil(self.answers * (growth - 1)), 1), "answers": self.answers, "n": larger_n}

    def hold(self, outcomes: Outcomes, sources: Integers) -> Ruling:
        """The bar must be cleared even if every case that has no score had gone the wrong way."""
        lacking, rates = ~outcomes.scored, catch_rates(outcomes, sources)
        if lacking.sum() > MOST_FAILURES * len(lacking):
            return cannot_tell(Reason.UNSCORED, count=int(lacking.sum()), of=len(lacking), what="cases")
        rate, n, count = float(rates.share[0]), float(rates.effective_n[0]), int(rates.sources[0])
        if count < self.least_sources:
            advice = self._what_would_settle(rate, n, count) if count else {}
            return cannot_tell(Reason.FEW_SOURCES, sources=count, needed=self.least_sources, **advice)
        worst, best = self._ends(rate, n)
        figures = {"rate": rate, "end": float(worst), "bar": self.value, "way": "low" if self.is_floor else "high"}
        if not self._is_cleared(rate):
            return (
                self.fails(Reason.RATE, **figures)
                if self._is_cleared(best)
                else Ruling(CheckResult.FAIL, Reason.RATE, figures)
            )
        if not self._is_cleared(worst):
            return cannot_tell(Reason.RATE, **figures, sources=count, **self._what_would_settle(rate, n, count))
        pessimistic = Rates.of(outcomes.caught | (lacking & (not self.is_floor)), outcomes.eligible | lacking, sources)
        end = float(self._ends(pessimistic.share[0], pessimistic.effective_n[0])[0])
        if not self._is_cleared(end):
            return cannot_tell(Reason.UNSCORED_COULD_TIP, **figures, count=int(lacking.sum()), worst=end)
        return Ruling(CheckResult.PASS, Reason.RATE, figures)


def failed_twins(outcomes: Outcomes) -> Ruling | None:
    """Return a ruling if so many twins have no score that the rest cannot speak for them."""
    failed = int((outcomes.scored & np.isin(outcomes.twin_state, (State.WAITING, State.FAILED))).sum())
    total = failed + int(outcomes.twin_scored.sum())
    return (
        cannot_tell(Reason.UNSCORED, count=failed, of=total, what="twins") if failed > MOST_FAILURES * total else None
    )


def catch_bar(errors: Table, good: Table, detector: str, bar: Bar) -> Ruling:
    outcomes = classify(errors, detector)
    if ruling := failed_twins(outcomes):
        return ruling
    if outcomes.scored.any() and not outcomes.eligible.any():
        is_sure = len(np.unique(errors.sources)) >= LEAST_SOURCES
        return Ruling(CheckResult.FAIL, Reason.FLAGS_ORIGINALS, {}) if is_sure else bar.fails(Reason.FLAGS_ORIGINALS)
    ruling = bar.hold(outcomes, errors.sources)
    if ruling.result is CheckResult.PASS:
        ruling = _by_chance(errors, good, detector, bar) or ruling
    unchecked = int((outcomes.twin_state == State.NOT_CHECKED).sum())
    return ruling._replace(figures=ruling.figures | {"twins_not_checked": unchecked}) if unchecked else ruling


def _by_chance(errors: Table, good: Table, detector: str, bar: Bar) -> Ruling | None:
    """Return a failure if its catches may be what a coin, or a reader of the wording alone, would get."""
    outcomes, on_good = classify(errors, detector), classify(good, detector)
    scored, with_twin = outcomes.scored, outcomes.twin_scored
    if errors.paired.all():
        nets = {Reason.AT_RANDOM: [Mean(outcomes.net[scored], errors.sources[scored])]}
    elif not len(good) or (~on_good.scored).mean() > MOST_FAILURES:
        return cannot_tell(Reason.UNSCORED, count=int((~on_good.scored).sum()), of=len(good), what="good answers")
    else:
        error_sources, good_sources = joint_sources(errors, good)
        false_alarms = Mean(on_good.net[on_good.scored], good_sources[on_good.scored], -1)
        nets = {Reason.AT_RANDOM: [Mean(outcomes.net[scored], error_sources[scored]), false_alarms]}
    if outcomes.twin_flagged.any():
        nets[Reason.IGNORES_SOURCE] = [Mean(outcomes.twin_net[with_twin], errors.sources[with_twin])]
    for reason, terms in nets.items():
        net, (low, _) = sum_of_means(terms, comparisons=RISK / (bar.risk or RISK))
        if low <= 0:
            return bar.fails(reason, net=net, low=low)
    return None
