"""A run's detectors against each other, and one run against another."""

from statistics import fmean
from typing import Literal

import numpy as np

from perturb.records import KindInfo, Record
from perturb.scoring.combination import COMBINATION
from perturb.stats import compare
from perturb.stats.compare import FALSE_ALARMS, Change, Difference, EqualFalseAlarms, Side
from perturb.stats.curve import REAL_ERRORS, Curve
from perturb.stats.decide.evidence import equal_families
from perturb.stats.findings import Finding, Shows
from perturb.stats.outcomes import Outcomes, classify
from perturb.stats.rates import Rate
from perturb.stats.table import RunTable, State, joint_sources, oriented
from perturb.stats.uncertainty import Interval, Mean, sum_of_means


class Rank(Record):
    """One detector on the real errors at equal false alarms, and on the edits at its own threshold."""

    detector: str
    basis: Literal["real errors", "edits"]  # what the rows are in order of
    target: float | None = None  # the share of false alarms that each threshold is fitted to
    threshold: float | None = None
    real_errors: Rate | None = None
    against_leader: Difference | None = None
    false_alarms: Rate
    n: int
    kinds: list[str]
    by_construction: list[str]
    families: dict[str, float]  # the catch rate in each family of edits
    net: float | None  # edits caught less flags lost, of all cases, with the families weighing the same
    interval: Interval | None
    control_net: float | None


class Unique(Record):
    """What one detector catches and no other does, of the errors that all of them scored."""

    detector: str
    n: int
    caught: int
    only: int
    by_kind: dict[str, int]
    cases: list[str]


class Comparison(Record):
    ranking: list[Rank] = []
    differences: list[Difference]  # at the detectors' own thresholds
    equal_false_alarms: list[EqualFalseAlarms]
    same_cases: bool | None = None  # Between runs: whether the figures rest on cases that the first run has shown.
    not_compared: dict[str, list[str]] = {}  # the first run's kinds that the second lacks, by detector
    notices: list[str] = []


def ranking(run: RunTable, curves: dict[str, Curve]) -> list[Rank]:
    """Order the detectors by real errors at equal false alarms. Edits order them only where there are none."""
    ranks = [_on_edits(run, name, curve) for name, curve in curves.items()]
    real = run.real_errors
    ranked = [rank for rank in ranks if real and curves[rank.detector].catches[REAL_ERRORS].n.any()]
    if real is None or not ranked or not len(run.good):
        return sorted(
            (rank for rank in ranks if rank.n), key=lambda rank: (-(rank.net or 0), rank.false_alarms.rate or 0)
        )
    target = compare.equal_target([curves[rank.detector] for rank in ranked], [REAL_ERRORS])
    sides, fitted = {}, []
    for rank in ranked:
        curve = curves[rank.detector]
        stop = curve.fit(target, [REAL_ERRORS])
        sides[rank.detector] = compare.fitted_side(Side(real, rank.detector), curve, target, [REAL_ERRORS], REAL_ERRORS)
        threshold = oriented(real.detector(rank.detector), float(curve.thresholds[stop]))
        figures = {"real_errors": curve.catches[REAL_ERRORS].at(stop), "false_alarms": curve.false_alarms.at(stop)}
        fitted.append(
            rank.model_copy(update=figures | {"basis": REAL_ERRORS, "target": target, "threshold": threshold})
        )
    leader, *rest = sorted(fitted, key=lambda rank: _order(rank, target))
    behind = []
    for rank in rest:
        first, second = compare.on_shared_cases(sides[leader.detector], sides[rank.detector])
        gap = compare.difference(REAL_ERRORS, first, second, comparisons=len(rest)) if len(first.table) else None
        behind.append(rank.model_copy(update={"against_leader": gap and gap.model_copy(update={"changed": []})}))
    return [leader, *behind]


def _order(rank: Rank, target: float) -> tuple[bool, float, float]:
    """A combination has no threshold to move, and comes last if it is over the target."""
    false_alarms = rank.false_alarms.rate or 0
    return false_alarms > target + 1e-9, -((rank.real_errors and rank.real_errors.rate) or 0), false_alarms


def _on_edits(run: RunTable, detector: str, curve: Curve) -> Rank:
    outcomes = {kind.name: classify(run.kinds[kind.name], detector) for kind in run.manifest.kinds if kind.paired}
    present = [kind for kind in run.manifest.kinds if kind.paired and outcomes[kind.name].scored.any()]
    proven = [kind for kind in present if not kind.experimental] or present
    errors = [kind for kind in proven if kind.expect == "flag"]
    shares, terms, families = equal_families(errors), [], dict[str, list[float]]()
    for kind, sources in zip(
        errors, joint_sources(*(run.kinds[k.name] for k in errors)) if errors else (), strict=True
    ):
        flags = outcomes[kind.name]
        values = flags.caught.astype(float) - (flags.original_flagged & ~flags.flagged)
        terms.append(Mean(values[flags.scored], sources[flags.scored], shares[kind.name]))
        families.setdefault(kind.family or kind.name, []).append(curve.catches[kind.name].share[curve.own])
    net, interval = sum_of_means(terms) if terms else (None, None)
    controls = [_net_on_control(kind, outcomes[kind.name]) for kind in proven if kind.expect == "pass"]
    return Rank(
        detector=detector,
        basis="edits",
        false_alarms=curve.false_alarms.at(curve.own),
        n=sum(len(term.values) for term in terms),
        kinds=list(shares),
        by_construction=[kind for kind in shares if kind in run.good.detector(detector).by_construction],
        families={family: fmean(rates) for family, rates in families.items()},
        net=net,
        interval=interval,
        control_net=fmean(controls) if controls else None,
    )


def _net_on_control(kind: KindInfo, outcomes: Outcomes) -> float:
    """The original's flag says nothing of a wholly new answer."""
    return float((outcomes.flagged if kind.replaces_answer else outcomes.net)[outcomes.scored].mean())


def leader_finding(ranks: list[Rank]) -> list[Finding]:
    """A leader is named only on real errors, and only if it is clearly ahead of every other."""
    if len(ranks) < 2 or ranks[0].real_errors is None:
        return []
    leads = all(rank.against_leader and rank.against_leader.verdict is Change.WORSE for rank in ranks[1:])
    first = ranks[0]
    figures = {"rates": {REAL_ERRORS: first.real_errors}, "false_alarms": first.false_alarms}
    if not leads:
        return [Finding(detector="", shows=Shows.NO_LEADER)]
    return [Finding(detector=first.detector, shows=Shows.LEADS, threshold=first.threshold, **figures)]


def unique_catches(run: RunTable) -> list[Unique]:
    """A detector misses what it is not asked about."""
    names = [name for name in run.scored if run.cases.detector(name).type != COMBINATION]
    if len(names) < 2:
        return []
    errors = run.cases.take(run.cases.must_flag)
    outcomes = [classify(errors, name) for name in names]
    counted = np.all([np.isin(flags.state, (State.SCORED, State.NOT_APPLICABLE)) for flags in outcomes], axis=0)
    caught = np.array([flags.caught & counted for flags in outcomes])
    rows = []
    for name, catches in zip(names, caught, strict=True):
        only = catches & (caught.sum(axis=0) == 1)
        kinds, counts = np.unique(errors.kinds[only], return_counts=True)
        by_kind = dict(sorted(zip(kinds.tolist(), counts.tolist(), strict=True), key=lambda pair: -pair[1]))
        ids = [case.id for case in errors.cases[only]]
        rows.append(
            Unique(detector=name, n=counted.sum(), caught=catches.sum(), only=len(ids), by_kind=by_kind, cases=ids)
        )
    return rows


def within(run: RunTable, ranks: list[Rank]) -> Comparison:
    """Set each of a run's detectors against the first of the ranking, kind by kind."""
    first, *rest = [rank.detector for rank in ranks] or run.scored
    rows = run.kinds | {FALSE_ALARMS: run.good}
    pairs = [compare.sides_by_kind(rows, rows, (first, name)) for name in rest]
    equal = (compare.at_equal_false_alarms(sides, rivals=len(rest)) for sides in pairs)
    own = [row for sides in pairs for row in compare.differences(sides, rivals=len(rest))]
    return Comparison(ranking=ranks, differences=own, equal_false_alarms=[row for row in equal if row])


def between(first: RunTable, second: RunTable) -> Comparison:
    """Compare two runs on the cases that they share or, if they share none, each on its own cases."""
    old, new = compare.comparable_rows(first), compare.comparable_rows(second)
    paired = bool(set(first.cases.keys) & set(second.everything.keys))
    own, equal, lacking = list[Difference](), list[EqualFalseAlarms](), {}
    for names in compare.paired_names(first.scored, second.scored):
        sides = compare.sides_by_kind(old, new, names, paired=paired)
        own += compare.differences(sides, paired=paired)
        equal += filter(None, [compare.at_equal_false_alarms(sides, paired=paired)])
        if kinds := [kind for kind, rows in old.items() if kind not in sides and classify(rows, names[0]).scored.any()]:
            lacking[names[1]] = kinds
    return Comparison(differences=own, equal_false_alarms=equal, same_cases=paired, not_compared=lacking)
