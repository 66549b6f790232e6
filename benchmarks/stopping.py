"""The figures of docs/evidence.md on `--stop-early`: how often a detector passes, and how many calls that takes.

python -m benchmarks.stopping [--trials 1000]

Each trial takes the looks and the rulings of a real run. Its detector catches each edit with a known chance.
"""

from typing import NamedTuple

import click
import numpy as np

from benchmarks.simulated import simulated
from perturb.stats import outcomes
from perturb.stats.gate.bars import Bar
from perturb.stats.gate.ruling import CheckResult
from perturb.stats.gate.stopping import looks
from perturb.stats.table import Table

SOURCES = 400
TRUTHS = (
    (0.699, 0.7, 1),
    (0.699, 0.7, 3),
    (0.899, 0.9, 1),
    (0.949, 0.95, 1),
    (0.2, 0.7, 1),
    (0.99, 0.7, 1),
    (0.8, 0.7, 1),
)


class Outcomes(NamedTuple):
    passed: float  # the share of trials
    passed_whole: float  # without --stop-early
    calls: float  # the mean share of all calls
    most_calls: float


def trials(truth: float, bar: float, count: int, per_source: int = 1) -> Outcomes:
    """A source's cases fare alike half of the time."""
    zeros = [0] * SOURCES * per_source
    contents = simulated({"d": {"original": zeros, "k": zeros}}, per_source=per_source)
    sources, items = Table.of(contents, contents.cases).sources, [case.item_id for case in contents.cases]
    rounds = [(np.isin(items, look.items), look.risk) for look in looks(contents)]
    rng, found = np.random.default_rng(0), []

    def ruling(caught: np.ndarray, rows: np.ndarray, risk: float | None) -> CheckResult:
        scored, passed = np.zeros(rows.sum(), dtype=np.int8), np.zeros(rows.sum(), dtype=bool)
        flags = outcomes.Outcomes(scored, scored, passed, caught[rows], passed)
        return Bar(bar, True, risk=risk).hold(flags, sources[rows]).result

    for _ in range(count):
        alike, shared = (np.repeat(rng.random(SOURCES) < chance, per_source) for chance in (0.5, truth))
        caught = np.where(alike, shared, rng.random(len(zeros)) < truth)
        whole = ruling(caught, np.ones(len(zeros), dtype=bool), None)
        early = ((ruling(caught, rows, risk), rows.mean()) for rows, risk in rounds)
        result, calls = next((pair for pair in early if pair[0] is not CheckResult.CANNOT_TELL), (whole, 1))
        found.append((result is CheckResult.PASS, whole is CheckResult.PASS, calls))
    return Outcomes(*np.mean(found, axis=0), max(calls for _, _, calls in found))


@click.command()
@click.option("--trials", "count", default=1000)
def main(count: int) -> None:
    print("| true rate | bar | cases a source | passes | without the flag | mean calls | most calls |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    for truth, bar, per_source in TRUTHS:
        shares = " | ".join(f"{share:.1%}" for share in trials(truth, bar, count, per_source))
        print(f"| {truth:.1%} | {bar:.0%} | {per_source} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
