"""The errors and the good answers that a decision rests on, as weights on the rows of one table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from perturb.records import KindInfo
from perturb.stats.decide.pool import FEWEST_LABELS, Pool
from perturb.stats.outcomes import Outcomes
from perturb.stats.table import RunTable, State, Table, pools
from perturb.stats.uncertainty import Flags, Floats, resampled_weights

Basis = Literal["labels", "given", "edits"]
DRAWS = 300
SEED = 0
EDITS = "edits"  # in `--mix`: the families of edits, weighing the same
MODEL_SHARE = 0.5  # of a labelled answer's weight as a threshold is fitted, so that it does not follow single labels


class Group(NamedTuple):
    """One sort of error, and its share of all errors."""

    name: str
    share: float
    rows: Flags


class Weights(NamedTuple):
    """How far each row counts as an error, and as a good answer. Draws, if any, are on the first axis."""

    error: Floats
    good: Floats


@dataclass(frozen=True)
class Evidence:
    basis: Basis
    table: Table
    groups: list[Group]
    is_known: Flags  # Its label is no model's guess.
    expected: Weights  # for the figures
    smoothed: Weights  # for fitting thresholds
    draws: Weights  # for the ranges: plausible labels, on resampled sources

    def catch_rate(self, outcomes: Outcomes, weights: Weights) -> Floats:
        """Weigh the groups' catch rates. Either `outcomes` or `weights` may have a first axis."""
        counted = _counted(outcomes)
        rates = [
            group.share
            * _ratio(outcomes.caught[..., group.rows], counted[..., group.rows], weights.error[..., group.rows])
            for group in self.groups
        ]
        return np.asarray(sum(rates))

    def false_alarm_rate(self, outcomes: Outcomes, weights: Weights) -> Floats:
        rows = ~self.table.must_flag
        return _ratio(outcomes.caught[..., rows], outcomes.eligible[..., rows], weights.good[..., rows])

    def error_cases(self, outcomes: Outcomes) -> float:
        """Return the number of known errors that a catch rate rests on, less what unequal shares lose."""
        counted = self.is_known & (self.expected.error > 0) & _counted(outcomes)
        counts = [int((counted & group.rows).sum()) for group in self.groups]
        return 1 / sum(group.share**2 / max(count, 1) for group, count in zip(self.groups, counts, strict=True))


def _counted(outcomes: Outcomes) -> Flags:
    """An error that a checker cannot see gets through, so it counts."""
    return np.asarray(outcomes.eligible | (outcomes.state == State.NOT_APPLICABLE))


def _ratio(events: Flags, counted: Flags, weights: Floats) -> Floats:
    return np.asarray((events @ weights.T) / np.maximum(counted @ weights.T, 1e-12))


def from_labels(pool: Pool) -> Evidence:
    """Count over the whole pool, with the model's chance in place of each missing label.

    With next to no supported answer labelled there is nothing to fit, and the unlabelled ones count as good.
    """
    rng, is_known = np.random.default_rng(SEED), ~np.isnan(pool.labels)
    expected = smoothed = np.nan_to_num(pool.labels)
    drawn = np.tile(expected, (DRAWS, 1))
    if pool.supported >= FEWEST_LABELS:
        chances = pool.model.chances
        expected = np.where(is_known, pool.labels, chances)
        smoothed = MODEL_SHARE * chances + (1 - MODEL_SHARE) * expected
        drawn = np.where(is_known, drawn, rng.random(drawn.shape) < pool.model.draw_chances(DRAWS, rng))

    def weighed(errors: Floats, weights: Floats = pool.weights) -> Weights:
        return Weights(errors * weights, (1 - errors) * weights)

    draws = weighed(drawn, pool.weights * resampled_weights(pool.answers.sources, DRAWS, rng))
    everyone = Group("labels", 1, np.ones(len(is_known), dtype=bool))
    return Evidence("labels", pool.answers, [everyone], is_known, weighed(expected), weighed(smoothed), draws)


def from_cases(run: RunTable, shares: Mapping[str, float]) -> Evidence:
    """Count the cases of some kinds or pools, by their `shares`, against the sample of good answers."""
    everything, members = run.everything, pools(run.manifest.kinds)
    is_error = run.is_kept & (run.parts == "cases") & everything.must_flag
    masks = {name: is_error & np.isin(everything.kinds, members.get(name, [name])) for name in shares}
    rows = np.logical_or.reduce([run.is_kept & (run.parts == "untouched"), *masks.values()])
    table = everything.take(rows)
    groups = [Group(name, shares[name], mask[rows]) for name, mask in masks.items()]
    weights = Weights(table.must_flag.astype(float), (~table.must_flag).astype(float))
    resampled = resampled_weights(table.sources, DRAWS, np.random.default_rng(SEED))
    basis: Basis = "given" if shares.keys() <= set(members).union(*members.values()) else "edits"
    if not table.paired.any():
        basis = "labels"
    return Evidence(
        basis, table, groups, np.ones(len(table), dtype=bool), weights, weights, Weights(resampled, resampled)
    )


def equal_families(kinds: list[KindInfo]) -> dict[str, float]:
    """Return each kind's share where the families weigh the same, and so do the kinds within one."""
    families = [kind.family or kind.name for kind in kinds]
    return {
        kind.name: 1 / families.count(family) / len(set(families)) for kind, family in zip(kinds, families, strict=True)
    }


def mix_names(errors: list[KindInfo]) -> dict[str, dict[str, float]]:
    """Return what each name that `--mix` takes stands for, as shares of kinds or pools that sum to 1."""
    edits = [kind for kind in errors if kind.paired and not kind.pool]
    proven = [kind for kind in edits if not kind.experimental] or edits or errors
    names = {EDITS: equal_families(proven)} if proven else {}
    for family in dict.fromkeys(kind.family for kind in errors if kind.family):
        names[family] = equal_families([kind for kind in errors if kind.family == family])
    return names | {name: {name: 1.0} for name in (*(kind.name for kind in errors), *pools(errors))}


def shares_of(mix: Mapping[str, float], errors: list[KindInfo]) -> dict[str, float]:
    names, shares = mix_names(errors), dict[str, float]()
    for name, weight in mix.items():
        for kind, share in names[name].items() if weight else ():
            shares[kind] = shares.get(kind, 0) + share * weight / sum(mix.values())
    return shares
