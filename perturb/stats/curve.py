"""A detector's rates at every threshold, for fitting one, for the page's sliders and for deciding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from perturb.scoring.combination import COMBINATION
from perturb.stats.outcomes import classify
from perturb.stats.rates import Rates, catch_rates
from perturb.stats.table import EDITED, RunTable, Table, oriented
from perturb.stats.uncertainty import Floats

# Thresholds lie closest together where few good answers are flagged, since that is where they are of use.
FALSE_ALARM_STEPS = np.concatenate([np.arange(0, 0.2, 0.005), np.arange(0.2, 1, 0.025)])
EVEN_STEPS = 40
WIDEST_GAPS = 5
STEEPEST = 3  # points of catch rate for one point of false alarms
REAL_ERRORS = "real errors"


def thresholds_to_try(detector: str, good: Table, *others: Table) -> Floats:
    """Return rising, oriented thresholds: the detector's own, and values of few digits between its scores."""
    at = good.position(detector)
    own = oriented(good.detectors[at], good.detectors[at].threshold)
    scores = np.concatenate([table.scores[at].ravel() for table in (good, *others)])
    scores = scores[~np.isnan(scores)]
    values = np.unique(scores)
    if len(values) < 2 or good.detectors[at].type == COMBINATION:
        return np.array([own])
    good_scores = good.scores[at, :, EDITED]
    falling = -np.sort(-good_scores[~np.isnan(good_scores)])
    at_false_alarms = falling[(FALSE_ALARM_STEPS * len(falling) + 1e-9).astype(int)] if len(falling) else []
    at_even_ranks = np.quantile(scores, np.linspace(0, 1, EVEN_STEPS), method="lower")
    under_wide_gaps = values[np.argsort(np.diff(values))[-WIDEST_GAPS:]]
    lows = values if len(values) <= 2 * EVEN_STEPS else np.unique([*at_false_alarms, *at_even_ranks, *under_wide_gaps])
    lows = lows[lows < values[-1]]
    highs = values[np.searchsorted(values, lows, "right")]
    between = [_short_value(low, high) for low, high in zip(lows, highs, strict=True) if not low <= own < high]
    passing_all = [_short_value(values[-1], values[-1] + (values[-1] / 5 - values[0] / 5))] if own < values[-1] else []
    return np.unique([*between, *passing_all, own])


def _short_value(low: float, high: float) -> float:
    """Return a value of few digits near the middle, so that the printed threshold is the one that was counted."""
    middle = float(low / 2 + high / 2)
    rounded = (round(middle, digits) for digits in range(-6, 13))
    return next((value for value in rounded if abs(value - middle) <= high / 4 - low / 4), float(low))


@dataclass(frozen=True)
class Curve:
    """One detector's rates at each of its thresholds, which are called its stops."""

    thresholds: Floats  # oriented
    own: int  # the stop of the detector's own threshold
    false_alarms: Rates
    catches: dict[str, Rates]  # by kind

    @classmethod
    def of(cls, detector: str, good: Table, kinds: dict[str, Table]) -> "Curve":
        info, thresholds = good.detector(detector), thresholds_to_try(detector, good, *kinds.values())

        def rates(table: Table) -> Rates:
            return catch_rates(classify(table, detector, thresholds), table.sources)

        own = thresholds.tolist().index(oriented(info, info.threshold))
        return cls(thresholds, own, rates(good), {name: rates(table) for name, table in kinds.items()})

    def mean_catch(self, kinds: Sequence[str]) -> Floats:
        """Return the mean catch rate at each stop, over those of `kinds` that the detector has scored."""
        shares = [self.catches[kind].share for kind in kinds if self.catches[kind].n.any()]
        return np.mean(shares, axis=0) if shares else np.zeros(len(self.thresholds))

    def fit(self, most_false_alarms: float, kinds: Sequence[str]) -> int:
        """Return the stop that catches most within a limit on false alarms. Of equal ones, the highest wins."""
        allowed = self.false_alarms.share <= most_false_alarms + 1e-9
        caught = np.where(allowed, self.mean_catch(kinds), -1)
        return len(caught) - 1 - int(caught[::-1].argmax())

    def fit_error(self, most_false_alarms: float, kinds: Sequence[str], kind: str) -> float:
        """Return the standard error in a kind's catch rate that comes from fitting on a sample of good answers."""
        error = (most_false_alarms * (1 - most_false_alarms) / max(self.false_alarms.effective_n.max(), 1)) ** 0.5
        fewer, more = (self.catches[kind].share[self.fit(most_false_alarms + step, kinds)] for step in (-error, error))
        return float(min(abs(more - fewer) / 2, STEEPEST * error))


def curves_of(run: RunTable) -> dict[str, Curve]:
    """Return the curve of each detector that has scores, for every kind and for the real errors together."""
    rows = run.kinds | ({REAL_ERRORS: run.real_errors} if run.real_errors else {})
    return {name: Curve.of(name, run.good, rows) for name in run.scored}


def main_errors(run: RunTable) -> list[str]:
    """Return what a curve is judged by: the real errors if there are any, or else every kind of error."""
    return [REAL_ERRORS] if run.real_errors else [kind.name for kind in run.manifest.kinds if kind.expect == "flag"]
