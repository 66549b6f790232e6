"""Catch rates at matched false alarms, on a data set as it is or on a resample of its sources."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from benchmarks.study.design import FALSE_ALARMS, PANEL

FEWEST = 5  # edits of a family, for it to count among a data set's equal families

Rates = dict[tuple[str, str | None], np.ndarray]  # by maker and family, or None for all; one for each detector


def threshold_for(clean: np.ndarray, target: float) -> float:
    """Return the lowest threshold that flags at most `target` of the clean scores."""
    return float(np.sort(clean)[len(clean) - 1 - int(target * len(clean) + 1e-9)])


class Sample:
    """One data set's rows of scores.csv."""

    def __init__(self, rows: Sequence[dict[str, str]]) -> None:
        self.scores = np.array([[float(row[name]) for name in PANEL] for row in rows])
        by_text = {row["text"]: own for row, own in zip(rows, self.scores, strict=True)}
        unpaired = np.full(len(PANEL), -np.inf)
        self.originals = np.array([by_text[row["original"]] if row["original"] else unpaired for row in rows])
        self.weights = np.array([float(row["weight"]) for row in rows])
        self.sources = np.unique([row["source"] for row in rows], return_inverse=True)[1]
        self.makers, self.families = (np.array([row[name] for row in rows]) for name in ("maker", "family"))
        self.counts = Counter((row["maker"], row["family"]) for row in rows if row["family"])

    def thresholds(self, times: np.ndarray) -> np.ndarray:
        clean = np.repeat(self.scores, times * (self.makers == "clean"), axis=0)
        return np.array([threshold_for(own, FALSE_ALARMS) for own in clean.T])

    def rates(self, rng: np.random.Generator | None = None) -> Rates:
        """Of the errors whose original passes. Ours are over equal families; real ones are in their own mix."""
        size = self.sources.max() + 1
        times = rng.multinomial(size, np.full(size, 1 / size))[self.sources] if rng else np.ones_like(self.sources)
        thresholds = self.thresholds(times)
        counted = (self.originals <= thresholds) * (times * self.weights)[:, None]
        caught = counted * (self.scores > thresholds)

        def rate(rows: np.ndarray) -> np.ndarray:
            with np.errstate(invalid="ignore"):
                return caught[rows].sum(axis=0) / counted[rows].sum(axis=0)

        found: Rates = {key: rate((self.makers == key[0]) & (self.families == key[1])) for key in self.counts}
        for maker in ("rules", "written"):
            found[maker, None] = mean([found[key] for key, n in self.counts.items() if key[0] == maker and n >= FEWEST])
        return found | {("real", None): rate(self.makers == "real")}

    def count(self, maker: str, family: str | None) -> int:
        counted = (key for key, n in self.counts.items() if family or maker == "real" or n >= FEWEST)
        return sum(self.counts[key] for key in counted if key[0] == maker and family in (None, key[1]))


def mean(rates: Sequence[np.ndarray], weights: Sequence[float] | None = None) -> np.ndarray:
    """A rate that a resample leaves with no case is passed over."""
    return np.ma.average(np.ma.masked_invalid(rates), axis=0, weights=weights).filled(np.nan)
