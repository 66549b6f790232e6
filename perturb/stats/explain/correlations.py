"""Findings from slices. They say where a detector does worse, and never why."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from perturb.stats.explain.levels import Level
from perturb.stats.findings import Finding, Gap, Shows
from perturb.stats.outcomes import classify
from perturb.stats.table import joint_sources
from perturb.stats.uncertainty import Flags, Integers, clustered_variance, source_totals

ALPHA = 0.02  # for one detector, shared among all its tests
LEAST_GAP = 0.1
FEWEST_EXPECTED = 2  # in each cell of the two-by-two table, for the normal approximation


class SliceTest(NamedTuple):
    """How much worse a detector does at one level of a slice than at the others."""

    level: Level
    gap: Gap
    harm: float
    p: float


def _mantel_haenszel(inside: Flags, wrong: Flags, strata: Integers, sources: Integers) -> float:
    """Return the one-sided p-value within strata. It takes the variance between sources where that is larger."""
    sizes = np.bincount(strata)
    share_inside, share_wrong = (np.bincount(strata, flags) / sizes for flags in (inside, wrong))
    terms = (inside - share_inside[strata]) * (wrong - share_wrong[strata])
    spread = share_inside * (1 - share_inside) * share_wrong * (1 - share_wrong)
    totals = source_totals(terms, sources)
    variance = max((sizes**2 / np.maximum(sizes - 1, 1) * spread).sum(), float(clustered_variance(totals, len(totals))))
    return float(ndtr((0.5 - terms.sum()) / np.sqrt(variance))) if variance else 1.0


def _tests(detector: str, levels: Sequence[Level], *, of_errors: bool) -> Iterator[SliceTest]:
    tables = [level.errors if of_errors else level.good for level in levels]
    outcomes = [classify(table, detector) for table in tables]
    counted = np.concatenate([flags.eligible for flags in outcomes])
    if not counted.any():
        return
    flagged = np.concatenate([flags.caught for flags in outcomes])[counted]
    strata = np.unique(np.concatenate([table.kinds for table in tables])[counted], return_inverse=True)[1]
    sources = np.concatenate(joint_sources(*tables))[counted]
    positions = np.repeat(np.arange(len(tables)), [len(table) for table in tables])[counted]
    wrong = ~flagged if of_errors else flagged
    for position, level in enumerate(levels):
        inside = positions == position
        if min(inside.sum(), (~inside).sum()) * min(wrong.mean(), 1 - wrong.mean()) >= FEWEST_EXPECTED:
            here, elsewhere = ((flagged[rows].sum(), rows.sum()) for rows in (inside, ~inside))
            harm = float(wrong[inside].mean() - wrong[~inside].mean())
            gap = Gap(of_errors=of_errors, flagged=here, flagged_otherwise=elsewhere)
            yield SliceTest(level, gap, harm, _mantel_haenszel(inside, wrong, strata, sources))


def correlations(detector: str, every_level: Sequence[Level]) -> list[Finding]:
    """Return, for each slice, the level with the clearest excess of misses, and that of false alarms."""
    tests: list[SliceTest] = []
    for _, group in groupby((level for level in every_level if not level.controlled), key=lambda level: level.factor):
        levels = list(group)
        tests += [*_tests(detector, levels, of_errors=False), *_tests(detector, levels, of_errors=True)]
    findings: dict[tuple[str, bool], Finding] = {}
    for level, gap, harm, p in sorted(tests, key=lambda test: test.p):
        if p <= ALPHA / len(tests) and harm >= LEAST_GAP:
            finding = Finding(
                detector=detector, shows=Shows.CORRELATION, factor=level.factor, level=level.name, gaps=(gap,)
            )
            findings.setdefault((level.factor, gap.of_errors), finding)
    return list(findings.values())
