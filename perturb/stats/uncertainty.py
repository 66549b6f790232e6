"""Intervals and tests. Cases that share a source tend to fare alike, so every variance is taken between sources."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr, betaincinv, stdtrit

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]
Interval = tuple[float, float]

Z = 1.959964
PRIOR_SOURCES = 3  # the weight of the assumption that the cases of one source all fare alike


def source_totals(values: NDArray[Any], sources: Integers) -> Floats:
    """Sum the last axis of `values` within each source."""
    if not len(sources):
        return np.zeros(values.shape)
    order = np.argsort(sources, kind="stable")
    _, starts = np.unique(sources[order], return_index=True)
    return np.add.reduceat(values[..., order], starts, axis=-1, dtype=float)


def clustered_variance(influence: Floats, source_count: ArrayLike) -> Floats:
    """Return the variance of an estimate from each source's total influence on it, along the last axis."""
    count = np.asarray(source_count)
    return np.asarray((influence**2).sum(axis=-1) * count / np.maximum(count - 1, 1))


def wilson(rate: ArrayLike, n: ArrayLike) -> tuple[Floats, Floats]:
    """Return Wilson's 95% interval. Within 3 events of an end it is too short, so that side is the exact bound."""
    rate, n = np.asarray(rate, dtype=float), np.maximum(n, 1e-9)
    centre = rate + Z**2 / (2 * n)
    spread = Z * np.sqrt(rate * (1 - rate) / n + Z**2 / (4 * n**2))
    low, high = (centre - spread) / (1 + Z**2 / n), (centre + spread) / (1 + Z**2 / n)
    exact_low, exact_high = clopper_pearson(rate, n, 0.05)
    low = np.where(rate * n <= 3, np.minimum(low, exact_low), low)
    high = np.where((1 - rate) * n <= 3, np.maximum(high, exact_high), high)
    return np.clip(low, 0, rate), np.clip(high, rate, 1)


def clopper_pearson(rate: ArrayLike, n: ArrayLike, risk: float) -> tuple[Floats, Floats]:
    """Return the exact interval. The truth lies beyond each of its ends with a chance of at most `risk`."""
    events = np.multiply(rate, n)
    others = np.subtract(n, events)
    low = np.where(events > 0, betaincinv(events, others + 1, risk), 0)
    return low, np.where(others > 0, betaincinv(events + 1, others, 1 - risk), 1)


def effective_n(events: Floats, sizes: Floats) -> Floats:
    """Return the number of cases over the design effect, given each source's events and cases on the last axis.

    With few events to estimate the design effect from, it moves towards its worst value, where a source is one case.
    """
    n = np.maximum(sizes.sum(axis=-1), 1)
    rate = events.sum(axis=-1) / n
    worst = np.maximum((sizes**2).sum(axis=-1) / n, 1)
    informative = np.minimum((events > 0).sum(axis=-1), (events < sizes).sum(axis=-1))
    influence = (events - rate[..., None] * sizes) / n[..., None]
    source_count = (sizes > 0).sum(axis=-1)
    measured = clustered_variance(influence, source_count) / np.maximum(rate * (1 - rate) / n, 1e-12)
    blended = (informative * np.maximum(measured, 1) + PRIOR_SOURCES * worst) / (informative + PRIOR_SOURCES)
    return np.asarray(n / np.where(source_count > 1, np.minimum(worst, blended), worst))


class Mean(NamedTuple):
    """One term of a weighted sum of means. All the terms of a sum must number their sources alike."""

    values: NDArray[Any]
    sources: Integers
    weight: float = 1


def sum_of_means(terms: Sequence[Mean], *, comparisons: float = 1, other_variance: float = 0) -> tuple[float, Interval]:
    """Return a weighted sum of means, such as a difference of two rates, with its 95% interval.

    `comparisons` widens the interval by Bonferroni's rule. Values that all agree show no variance, so each term also
    gets the variance of two sources that disagree.
    """
    estimate = float(sum(term.weight * term.values.mean() for term in terms))
    influence = [term.weight * (term.values - term.values.mean()) / len(term.values) for term in terms]
    totals = source_totals(np.concatenate(influence), np.concatenate([term.sources for term in terms]))
    if len(totals) < 2:
        return estimate, (-1.0, 1.0)
    unseen = sum(2 * (term.weight / (len(np.unique(term.sources)) + 1)) ** 2 for term in terms)
    error = np.sqrt(clustered_variance(totals, len(totals)) + unseen + other_variance)
    spread = float(stdtrit(len(totals) - 1, 1 - 0.025 / comparisons) * error)
    return estimate, (max(estimate - spread, -1.0), min(estimate + spread, 1.0))


def auroc(bad: Floats, bad_sources: Integers, good: Floats, good_sources: Integers) -> tuple[float, Interval]:
    """Return the chance that a bad text scores above a good one, with ties counting half, and its interval.

    DeLong's variance gives an effective n for Wilson's interval, which stays inside 0 to 1.
    """
    beaten, beaten_by = share_below(bad, good), 1 - share_below(good, bad)
    area = float(beaten.mean())
    count = min(len(np.unique(bad_sources)), len(np.unique(good_sources)))
    n = float(count)
    if count > 1 and 0 < area < 1:
        influence = np.concatenate([(beaten - area) / len(bad), (beaten_by - area) / len(good)])
        totals = source_totals(influence, np.concatenate([bad_sources, good_sources]))
        variance = (clustered_variance(totals, count) + 0.5 / (count + 1) ** 2) * (stdtrit(count - 1, 0.975) / Z) ** 2
        n = max(area * (1 - area) / variance, count / 2)
    low, high = wilson(area, n)
    return area, (float(low), float(high))


def share_below(values: Floats, among: Floats) -> Floats:
    """Return the share of `among` that lies below each value. A tie counts half."""
    ordered = np.sort(among)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / (2 * len(ordered))


def sign_test(changes: Floats, sources: Integers) -> float:
    """Return the one-sided p-value for changes above 0. Each source votes once, as in McNemar's exact test."""
    totals = source_totals(changes, sources)
    rose, fell = int((totals > 0).sum()), int((totals < 0).sum())
    return float(bdtr(fell, rose + fell, 0.5)) if rose else 1.0


def resampled_weights(sources: Integers, draws: int, rng: np.random.Generator) -> Floats:
    """Return a weight for each draw and case, by the Bayesian bootstrap. The cases of a source share their weight."""
    return rng.exponential(size=(draws, sources.max() + 1))[:, sources]


def interval_from_draws(rate: float, draws: Floats, most_cases: float) -> Interval:
    """Return Wilson's interval for a rate with the variance of `draws`, and no narrower than `most_cases` allow.

    Skewed draws widen it to their own 95% range.
    """
    variance = float(draws.var())
    n = min(most_cases, max(rate * (1 - rate) / variance, 1)) if variance > 1e-12 and 0 < rate < 1 else most_cases
    (low, high), (low_draw, high_draw) = wilson(rate, n), np.quantile(draws, [0.025, 0.975])
    return float(min(low, low_draw)), float(min(max(high, high_draw), 1))
