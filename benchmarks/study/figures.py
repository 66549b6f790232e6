"""The study's table. Intervals come from resampling sources, with the thresholds fitted afresh."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from benchmarks.sheets import markdown, read_table
from benchmarks.study.design import SETS
from benchmarks.study.rates import Rates, Sample, mean
from perturb.records import Family

SCORES = Path(__file__).with_name("scores.csv")
RESAMPLES = 1000
FAMILIES = (Family.NUMBERS, Family.NAMES, Family.POLARITY, Family.ADDED)
MAKERS = ("rules", "written")


@cache
def samples() -> dict[str, Sample]:
    rows = read_table(SCORES)
    return {name: Sample([row for row in rows if row["data"] == name]) for name in SETS}


@cache
def draws() -> list[dict[str, Rates]]:
    """The data as it is, and then its resamples."""
    rng = np.random.default_rng(0)
    return [{name: one.rates(own) for name, one in samples().items()} for own in [None, *[rng] * RESAMPLES]]


class Side(NamedTuple):
    """Some errors, and the weight of each data set that they come from."""

    maker: str
    family: str | None
    weights: Mapping[str, float]

    @property
    def count(self) -> int:
        return sum(samples()[name].count(self.maker, self.family) for name in self.weights)

    def rates(self, draw: Mapping[str, Rates]) -> np.ndarray:
        return mean([draw[name][self.maker, self.family] for name in self.weights], [*self.weights.values()])


def of_family(maker: str, family: str) -> tuple[Side, Side]:
    """Both sides weigh the data sets alike, by how many errors each has on both."""
    counts = {name: (one.count(maker, family), one.count("real", family)) for name, one in samples().items()}
    weights = {name: ours * real / (ours + real) for name, (ours, real) in counts.items() if ours and real}
    return Side(maker, family, weights), Side("real", family, weights)


def overall(maker: str) -> tuple[Side, Side]:
    weights = dict.fromkeys(SETS, 1)
    return Side(maker, None, weights), Side("real", None, weights)


def correlation(ours: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Return Spearman's correlation for each row of rates."""
    first, second = (ranks - ranks.mean(axis=1, keepdims=True) for ranks in rankdata([ours, real], axis=2))
    with np.errstate(invalid="ignore"):
        return (first * second).sum(axis=1) / np.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1))


def _cell(ours: Side, real: Side) -> str:
    measured, *resampled = correlation(*(np.array([side.rates(draw) for draw in draws()]) for side in (ours, real)))
    low, high = np.nanquantile(resampled, [0.025, 0.975])
    return f"{measured:.2f} ({low:.2f} to {high:.2f}), on {ours.count}"


def table() -> str:
    rows = [[family, *(_cell(*of_family(maker, family)) for maker in MAKERS)] for family in FAMILIES]
    rows += [["all together", *(_cell(*overall(maker)) for maker in MAKERS)]]
    return markdown(["rank correlation", "the rules' edits", "a writer's edits"], rows)
