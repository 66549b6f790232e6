"""Counts of outcomes as rates, with their intervals."""

from typing import NamedTuple

import numpy as np

from perturb.records import Record
from perturb.stats.outcomes import Outcomes
from perturb.stats.uncertainty import Flags, Floats, Integers, Interval, effective_n, source_totals, wilson


class Rate(Record):
    n: int = 0
    count: int = 0
    sources: int = 0
    rate: float | None = None
    interval: Interval | None = None


class Rates(NamedTuple):
    """One rate at each of many thresholds."""

    events: Integers
    n: Integers
    sources: Integers
    effective_n: Floats
    share: Floats  # 0 where `n` is 0
    low: Floats
    high: Floats

    @classmethod
    def of(cls, events: Flags, counted: Flags, sources: Integers) -> "Rates":
        """Count the `events` among the `counted` cases. Both have a case on their last axis."""
        event_totals, sizes = (source_totals(np.atleast_2d(flags), sources) for flags in (events & counted, counted))
        count, n = event_totals.sum(axis=-1).astype(int), sizes.sum(axis=-1).astype(int)
        share, effective = count / np.maximum(n, 1), effective_n(event_totals, sizes)
        low, high = wilson(share, effective)
        return cls(count, n, (sizes > 0).sum(axis=-1), effective, share, low, np.where(n > 0, high, 1))

    def at(self, stop: int = 0) -> Rate:
        if not self.n[stop]:
            return Rate()
        return Rate(
            n=self.n[stop],
            count=self.events[stop],
            sources=self.sources[stop],
            rate=self.share[stop],
            interval=(self.low[stop], self.high[stop]),
        )


def catch_rates(outcomes: Outcomes, sources: Integers) -> Rates:
    """Return the catch rate. On good answers it is the rate of false alarms."""
    return Rates.of(outcomes.caught, outcomes.eligible, sources)
