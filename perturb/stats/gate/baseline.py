"""A run held to an earlier one, case by case. Each kind is judged by its own failures and sources."""

from collections.abc import Iterator

import numpy as np

from perturb.records import Case, KindInfo
from perturb.stats import compare
from perturb.stats.compare import FALSE_ALARMS, Side
from perturb.stats.gate.bars import LEAST_SOURCES, failed_twins
from perturb.stats.gate.ruling import Check, CheckResult, Reason, Ruling, cannot_tell
from perturb.stats.outcomes import MOST_FAILURES, classify
from perturb.stats.rates import catch_rates
from perturb.stats.table import RunTable, State, Table, joint_sources
from perturb.stats.uncertainty import sign_test
from perturb.store.contents import Contents

RISK = 0.05  # that a kind which is no worse fails by luck


def cases_to_borrow(baseline: RunTable, contents: Contents) -> list[Case]:
    """Return the baseline's cases that the run lacks only because perturb has changed."""
    old, new = baseline.manifest, contents.manifest
    draws = [(m.sampling.seed, m.sampling.n, m.sampling.per_answer) for m in (old, new)]
    same_sample = old.data.is_same(new.data) and draws[0] == draws[1]
    versions = {kind.name: kind.version for kind in new.kinds}

    def is_wanted(kind: KindInfo) -> bool:
        if kind.name in versions:
            return same_sample or versions[kind.name] != kind.version
        return same_sample and set(old.sampling.kinds) == set(new.sampling.kinds)  # It has left a group such as `all`.

    kinds, held = {kind.name for kind in old.kinds if is_wanted(kind)}, {case.id for case in contents.everything}
    return [case for case in baseline.cases.cases if case.kind in kinds and case.id not in held]


def against(baseline: RunTable, run: RunTable) -> Iterator[Check]:
    """A detector that is new in this run cannot have regressed, and gets no check."""
    old, new = compare.comparable_rows(baseline), compare.comparable_rows(run)
    names = dict(compare.paired_names(baseline.scored, run.manifest.detector_names))
    for name in baseline.scored:
        if name in names:
            yield from (Check.of(names[name], *check) for check in _checks(old, new, (name, names[name])))
        else:
            yield Check.of(name, "baseline", Ruling(CheckResult.FAIL, Reason.MISSING_DETECTOR, {}))


def _checks(old: dict[str, Table], new: dict[str, Table], names: tuple[str, str]) -> Iterator[tuple[str, Ruling]]:
    sides = compare.sides_by_kind(old, new, names)
    edited = [second.table for kind, (_, second) in sides.items() if kind != FALSE_ALARMS]
    shared = len(np.unique(np.concatenate(joint_sources(*edited)))) if edited else 0
    if shared < LEAST_SOURCES:
        yield "baseline", cannot_tell(Reason.FEW_SOURCES, sources=shared, needed=LEAST_SOURCES)
    for kind, rows in old.items():
        before = classify(rows, names[0])
        if (before.state == State.NOT_APPLICABLE).all():
            continue
        had = len(np.unique(rows.sources[before.scored]))
        has = len(np.unique(sides[kind][0].table.sources)) if kind in sides else 0
        doubt = _doubt(new[kind], names[1], had_twins=bool(before.twin_scored.any())) if kind in new else None
        if not doubt and (not has or has < LEAST_SOURCES <= had):
            doubt = cannot_tell(Reason.FEW_SHARED, sources=has, of=had)
        yield f"baseline {kind}", doubt or _change(*sides[kind], has)


def _doubt(rows: Table, detector: str, *, had_twins: bool) -> Ruling | None:
    outcomes = classify(rows, detector)
    if (failed := compare.failures(outcomes)) > MOST_FAILURES * len(rows):
        return cannot_tell(Reason.UNSCORED, count=failed, of=len(rows), what="cases")
    return failed_twins(outcomes) if had_twins else None


def _change(old: Side, new: Side, sources: int) -> Ruling:
    """Only the cases on which the runs differ tell them apart. On few sources, any loss fails."""
    losses = compare.successes(old, new) - compare.successes(new, old)
    was, now = (float(catch_rates(side.outcomes, side.table.sources).share[0]) for side in (old, new))
    figures = {"was": was, "now": now, "worse": int((losses > 0).sum()), "better": int((losses < 0).sum())}
    if sources >= LEAST_SOURCES:
        is_worse = sign_test(losses, old.table.sources) <= RISK
        return Ruling(CheckResult.FAIL if is_worse else CheckResult.PASS, Reason.CHANGE, figures)
    same_twins = old.outcomes.twin_scored.any() == new.outcomes.twin_scored.any()
    is_worse = bool(losses.sum() > 0 or (same_twins and old.table.must_flag.all() and now < was))
    return Ruling(
        CheckResult.FAIL if is_worse else CheckResult.TOO_FEW, Reason.CHANGE_ON_FEW, figures | {"sources": sources}
    )
