"""All the checks of a gate."""

from collections.abc import Iterator, Sequence

import numpy as np

from perturb.options import Gate
from perturb.stats.checkers import DetectorSummary
from perturb.stats.decide.pool import Pool
from perturb.stats.findings import HALF
from perturb.stats.gate.bars import LEAST_POOLED_SOURCES, LEAST_SOURCES, Bar, catch_bar
from perturb.stats.gate.baseline import against
from perturb.stats.gate.ruling import Check, CheckResult, Reason, Ruling, cannot_tell
from perturb.stats.metrics import Status, flag_rate
from perturb.stats.outcomes import classify
from perturb.stats.table import RunTable, State, Table, pools

LABELS = "labels"  # for `--min-caught`: the answers that are labelled as hallucinated


def checks(gate: Gate, run: RunTable, detectors: Sequence[DetectorSummary], baseline: RunTable | None) -> list[Check]:
    """With no `baseline`, though the gate names one, the gate cannot tell."""
    held = [detector for detector in detectors if not gate.gate_only or detector.name in gate.gate_only]
    made = [Check.of(detector.name, *check) for detector in held for check in _bars(gate, run, detector)]
    if gate.baseline is not None and run.manifest.stopped_early:  # Fewer sources would hide a regression.
        made.append(Check.of("-", "baseline", cannot_tell(Reason.STOPPED_EARLY)))
    elif gate.baseline is not None:
        compared = [
            c
            for c in (against(baseline, run) if baseline else ())
            if not gate.gate_only or c.detector in gate.gate_only
        ]
        made += compared or [
            Check.of("-", "baseline", cannot_tell(Reason.STATUS, status="no baseline to compare with"))
        ]
    return made or [Check.of("-", "scored", cannot_tell(Reason.STATUS, status="no scores"))]


def _bars(gate: Gate, run: RunTable, detector: DetectorSummary) -> Iterator[tuple[str, Ruling]]:
    """A checker that flags most good answers clears no bar on catches, unless the gate allows that many."""
    false_alarms = detector.false_alarms
    allowed = max(HALF, gate.max_false_alarms or 0, (gate.max_flagged or 0) / max(false_alarms.n, 1))
    flags_most = (false_alarms.rate or 0) > allowed
    for name, ruling in _rulings(gate, run, detector.name):
        if flags_most and name.startswith("min-"):
            is_sure = ruling.result is CheckResult.FAIL or not run.manifest.stopped_early
            figures = {"count": false_alarms.count, "of": false_alarms.n}
            ruling = Ruling(CheckResult.FAIL if is_sure else CheckResult.CANNOT_TELL, Reason.FLAGS_MOST, figures)
        elif ruling.result is CheckResult.PASS and detector.is_incomplete:
            lacking = detector.errors + detector.unscored
            ruling = cannot_tell(Reason.UNSCORED, count=lacking, of=detector.checks + detector.unscored, what="texts")
        yield name, ruling


def _rulings(gate: Gate, run: RunTable, detector: str) -> Iterator[tuple[str, Ruling]]:
    members = pools(run.manifest.kinds)
    for name, bar in gate.min_catch.items():
        kinds = members.get(name, [name])
        yield f"min-catch {name}", min_catch(run, detector, kinds, bar)
        # A pool must not hide the kind that bears its name, where that one is large enough to be judged.
        if name in kinds and len(kinds) > 1 and len(np.unique(run.kinds[name].sources)) >= LEAST_SOURCES:
            yield f"min-catch {name}, unpooled", min_catch(run, detector, [name], bar)
    for name, least in gate.min_caught.items():
        yield f"min-caught {name}", _min_caught(run, detector, name, least)
    if gate.max_false_alarms is not None:
        yield "max-false-alarms", max_false_alarms(run, detector, gate.max_false_alarms)
    if gate.max_flagged is not None:
        yield "max-flagged", _max_flagged(run, detector, gate.max_flagged)


def _min_caught(run: RunTable, detector: str, name: str, least: int) -> Ruling:
    errors = counted_errors(run, name)
    caught = flag_rate(errors, detector)
    figures = {"verb": "catches", "count": caught.count, "of": caught.n, "bar": least}
    if caught.count >= least:
        return Ruling(CheckResult.PASS, Reason.COUNT, figures)
    if run.manifest.stopped_early:
        return cannot_tell(Reason.COUNT, **figures, early=True)
    if name == LABELS and not len(errors):
        return cannot_tell(Reason.NO_LABELS)
    return Ruling(CheckResult.FAIL, Reason.COUNT, figures)


def _max_flagged(run: RunTable, detector: str, most: int) -> Ruling:
    """A good answer with no score counts against the checker."""
    flagged = flag_rate(run.good, detector)
    figures = {"verb": "flags", "count": flagged.count, "of": flagged.n, "bar": most}
    unscored = len(run.good) - flagged.n
    if flagged.count > most:
        return Ruling(CheckResult.FAIL, Reason.COUNT, figures)
    if run.manifest.stopped_early:
        return cannot_tell(Reason.COUNT, **figures, early=True)
    if flagged.count + unscored > most or not flagged.n:
        return cannot_tell(Reason.UNSCORED, count=unscored, of=len(run.good), what="good answers")
    return Ruling(CheckResult.PASS, Reason.COUNT, figures)


def counted_errors(run: RunTable, name: str) -> Table:
    """Return the rows that `--min-caught NAME` counts."""
    return run.answers.take(Pool.of(run).labels == 1) if name == LABELS else (run.kinds | run.pools)[name]


def _risk(run: RunTable) -> float | None:
    return run.manifest.stopped_early.risk if run.manifest.stopped_early else None


def min_catch(run: RunTable, detector: str, kinds: Sequence[str], value: float) -> Ruling:
    errors = run.cases.take(np.isin(run.cases.kinds, kinds) & run.cases.must_flag)
    if not len(errors):
        return cannot_tell(Reason.STATUS, status=Status.NO_CASES)
    if (classify(errors, detector).state == State.NOT_APPLICABLE).all():
        return cannot_tell(Reason.STATUS, status=Status.NOT_APPLICABLE)
    n = run.manifest.sampling.n
    stopped_at_n = n if n and len({case.item_id for case in errors.cases}) >= n else None
    read = sum(kind.tried if kind.paired else len(errors) for kind in run.manifest.kinds if kind.name in kinds)
    least = LEAST_SOURCES if len(kinds) == 1 else LEAST_POOLED_SOURCES
    return catch_bar(errors, run.good, detector, Bar(value, True, read, stopped_at_n, least, _risk(run)))


def max_false_alarms(run: RunTable, detector: str, value: float) -> Ruling:
    manifest = run.manifest
    has_more = manifest.data.items - manifest.data.hallucinated > manifest.untouched
    bar = Bar(value, False, len(run.good), manifest.sampling.n if has_more else None, risk=_risk(run))
    return bar.hold(classify(run.good, detector), run.good.sources)
