"""Finding the evidence that a run offers, and choosing on it."""

from typing import NamedTuple

import numpy as np

from perturb.options import Costs
from perturb.records import KindInfo
from perturb.stats.decide import candidates, evidence
from perturb.stats.decide.candidates import Rule, Stakes
from perturb.stats.decide.contest import Contest, Setting
from perturb.stats.decide.evidence import DRAWS, SEED, Evidence, Weights
from perturb.stats.decide.pool import FEWEST_LABELS, Pool
from perturb.stats.decide.record import LabelCounts, NoDecision
from perturb.stats.outcomes import MOST_FAILURES, classify
from perturb.stats.table import EDITED, RunTable, State, Table
from perturb.stats.uncertainty import Floats, Interval, interval_from_draws

# More labels are of little use once they would save less than this share of the choice's cost, or of the cost of
# doing without a checker.
SETTLED, SETTLED_WITHOUT = 0.04, 0.02


class Choice(NamedTuple):
    """The winner of a contest, and what it was chosen on."""

    contest: Contest
    winner: Setting
    stakes: Stakes
    error_rate_interval: Interval | None
    on_labels: bool


def label_counts(pool: Pool) -> LabelCounts:
    return LabelCounts(hallucinated=pool.errors, supported=pool.supported, unlabelled=pool.unlabelled)


def error_kinds(run: RunTable) -> list[KindInfo]:
    return [kind for kind in run.manifest.kinds if kind.expect == "flag" and len(run.kinds[kind.name])]


def choose(run: RunTable, pool: Pool, costs: Costs) -> Choice | NoDecision:
    """Choose on the user's mix if there is one; otherwise on the labels, or else on the user's own pairs."""
    counts = label_counts(pool)
    if not (pool.detectors and len(run.good)):
        return NoDecision(lacks="good answers" if pool.detectors else "scores", labels=counts)
    of_labels = evidence.from_labels(pool) if pool.errors >= FEWEST_LABELS else None
    given = {name: 1.0 for name, rows in run.pools.items() if len(rows) >= FEWEST_LABELS}
    if costs.mix:
        grounds = evidence.from_cases(run, evidence.shares_of(costs.mix, error_kinds(run)))
    elif of_labels or given:
        grounds = of_labels or evidence.from_cases(run, dict([given.popitem()]))
    else:
        return NoDecision(lacks="real errors", labels=counts)
    error_rate, rate_interval = costs.error_rate, None
    if error_rate is None:
        if not of_labels or pool.supported < FEWEST_LABELS:
            return NoDecision(lacks="error rate", labels=counts)
        error_rate, rate_interval = estimate_error_rate(of_labels)
    detectors = [name for name in pool.detectors if _has_enough_scores(grounds, name)]
    if not detectors:
        return NoDecision(lacks="scores", labels=counts)

    stakes = Stakes(error_rate, costs.miss_cost or 0, costs.alarm_cost or 0, costs.prices, costs.max_false_alarms)
    contest = _contest_of(grounds, detectors, stakes)
    return Choice(contest, contest.winner(stakes), stakes, rate_interval, grounds is of_labels)


def estimate_error_rate(of_labels: Evidence) -> tuple[float, Interval]:
    def share(weights: Weights) -> Floats:
        return np.asarray(weights.error.sum(axis=-1) / (weights.error + weights.good).sum(axis=-1))

    rate = float(share(of_labels.expected))
    return rate, interval_from_draws(rate, share(of_labels.draws), len(of_labels.table))


def _has_enough_scores(grounds: Evidence, detector: str) -> bool:
    lacking = ~np.isin(classify(grounds.table, detector).state, (State.SCORED, State.NOT_APPLICABLE))
    parts = [~grounds.table.must_flag, *(group.rows for group in grounds.groups)]
    return all(lacking[rows].mean() <= MOST_FAILURES for rows in parts)


def seconds_of(table: Table, detector: str) -> Floats:
    verdicts = table.verdicts[table.position(detector), :, EDITED]
    return np.array([verdict and verdict.seconds for verdict in verdicts], dtype=float)


def _contest_of(grounds: Evidence, detectors: list[str], stakes: Stakes) -> Contest:
    singles = [candidates.single(grounds, name) for name in detectors]
    seconds = {name: float(np.nansum(seconds_of(grounds.table, name))) for name in detectors}
    pairs = candidates.pairs(grounds, singles, stakes, seconds)
    return Contest(grounds, [*candidates.without_checkers(), *singles, *pairs])


def is_settled(pool: Pool, choice: Choice) -> bool:
    """Return whether knowing the model's true coefficients would be expected to save next to nothing."""
    if not pool.unlabelled or pool.supported < FEWEST_LABELS:
        return not pool.unlabelled
    contest, winner, stakes, *_ = choice
    grounds, shares = contest.evidence, pool.weights / pool.weights.sum()
    chances = pool.model.draw_chances(DRAWS, np.random.default_rng(SEED))
    pool_rate = float(chances.mean(axis=0) @ shares)
    # What flagging each answer saves, in each draw, with the pool's errors scaled to the user's error rate.
    worth = shares * (stakes.all_missed * chances / pool_rate - stakes.all_blocked * (1 - chances) / (1 - pool_rate))
    savings = [np.zeros(DRAWS), worth.sum(axis=1)]
    for candidate in (candidate for candidate in contest.candidates if candidate.rule is Rule.SINGLE):
        flags = candidate.outcomes(grounds.table, [candidate.thresholds[:, 0]]).caught
        savings.append((flags @ worth.T - candidate.checks_cost(stakes)[:, None]).max(axis=0))
    flagged = winner.outcomes.caught if winner.candidate.detectors else np.full(len(grounds.table), winner.rates[0])
    regret = np.mean(np.max(savings, axis=0) - (worth @ flagged - winner.candidate.checks_cost(stakes)[winner.stop]))
    without = min(stakes.all_missed, stakes.all_blocked)
    return bool(regret <= max(SETTLED * winner.cost(stakes), SETTLED_WITHOUT * without))
