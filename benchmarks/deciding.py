"""The figures of docs/deciding.md: how good the choice is, and whether its interval holds the true cost.

python -m benchmarks.deciding [--trials 100] [--sources 200]

Each detector scores a good answer from N(0, 1), and an error from N(shift, 1). Two have shifts; eight are noise.
"""

from collections.abc import Mapping
from itertools import combinations
from math import prod
from typing import NamedTuple

import click
import numpy as np
from scipy.special import ndtr

from perturb.records import KindInfo
from perturb.scoring.info import DetectorInfo
from perturb.stats.deciding.candidates import candidates
from perturb.stats.deciding.choosing import Contest
from perturb.stats.deciding.decision import choose
from perturb.stats.deciding.figures import stakes
from perturb.stats.deciding.record import Costs, Rule
from perturb.stats.deciding.sample import Column, Sample, dealt

COSTS = Costs(error_rate=0.05, miss_cost=20, alarm_cost=1)
DETECTORS = 10
WORLDS = {  # the two detectors' shifts, on each of two kinds
    "each sees one kind": ((2.5, 0), (0, 2.5)),
    "one is better": ((2, 2), (1, 1)),
    "both are weak": ((1, 1), (0.7, 0.7)),
    "both are alike": ((2, 2), (2, 2)),
    "one is very good": ((3, 3), (1.5, 1.5)),
    "all are noise": ((0, 0), (0, 0)),
}


class Trial(NamedTuple):
    regret: float  # the choice's true cost, over the best there is
    covered: bool
    flattery: float  # its true cost, over the promised one
    took_noise: bool


def shifts(world: str) -> dict[str, np.ndarray]:
    return {f"d{n}": np.array(WORLDS[world][n] if n < 2 else (0, 0)) for n in range(DETECTORS)}


def true_cost(world: str, rule: Rule, thresholds: Mapping[str, float | np.ndarray]) -> np.ndarray:
    misses, alarms = stakes(COSTS)
    if not thresholds:
        return np.array(misses if rule is Rule.NO_CHECKER else alarms)

    def flagged(kind: int | None) -> np.ndarray:
        own = [ndtr((0 if kind is None else shifts(world)[name][kind]) - at) for name, at in thresholds.items()]
        return prod(own) if rule is Rule.ALL else 1 - prod(1 - rate for rate in own)

    return misses * (1 - (flagged(0) + flagged(1)) / 2) + alarms * flagged(None)


def best_cost(world: str) -> float:
    """The grid's ends switch a detector off, so the pairs include every simpler option."""
    grid = np.meshgrid(*[np.linspace(-8, 10, 721)] * 2, sparse=True)
    pairs = (dict(zip(pair, grid, strict=True)) for pair in combinations(["d0", "d1", "d2"], 2))
    return min(float(true_cost(world, rule, pair).min()) for pair in pairs for rule in (Rule.ANY, Rule.ALL))


def drawn(world: str, sources: int, rng: np.random.Generator) -> Sample:
    """Each source has one good answer, and an edit of it of each kind."""
    group, source = np.repeat([0, 1, 2], sources), np.tile(np.arange(sources), 3)
    never, columns = np.full(len(group), -np.inf), []
    for name, own in shifts(world).items():
        last = rng.normal(np.append(0, own)[group])
        before = np.where(group > 0, last[source], never)
        columns.append(Column(DetectorInfo(name=name, type=name), before, last, never, never > 0, never * np.nan))
    kinds = [KindInfo(name="a"), KindInfo(name="b")]
    return Sample(kinds, np.array([0.5, 0.5]), group, source, dealt(source, group), columns, [])


def trials(world: str, count: int, sources: int = 200) -> list[Trial]:
    found, best = [], best_cost(world)
    for seed in range(count):
        rng = np.random.default_rng([seed, list(WORLDS).index(world)])
        sample = drawn(world, sources, rng)
        choice, _, _ = choose(Contest(sample, list(candidates(sample, {}))), COSTS)
        truth, (low, high) = float(true_cost(world, choice.rule, choice.thresholds)), choice.cost_interval
        noise = any(not shifts(world)[name].any() for name in choice.thresholds)
        found.append(Trial(truth / best, low - 1e-6 <= truth <= high + 1e-6, truth / choice.cost, noise))
    return found


@click.command()
@click.option("--trials", "count", default=100)
@click.option("--sources", default=200)
@click.option("--world", "worlds", multiple=True, type=click.Choice(list(WORLDS)))
def main(count: int, sources: int, worlds: tuple[str, ...]) -> None:
    print("| detectors | within 10% of the best | mean excess | interval covers | true over promised | took noise |")
    print("|---|--:|--:|--:|--:|--:|")
    for world in worlds or WORLDS:
        regret, covered, flattery, noise = np.transpose(trials(world, count, sources))
        cells = f"{(regret <= 1.1).mean():.1%} | {regret.mean() - 1:.1%} | {covered.mean():.1%} | {flattery.mean():.2f}"
        print(f"| {world} | {cells} | {noise.mean():.1%} |", flush=True)


if __name__ == "__main__":
    main()
