"""The figures of one detector on one kind."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from perturb.records import NATURAL, Case, KindInfo
from perturb.scoring.plan import applies
from perturb.scoring.spec import DetectorInfo
from perturb.stats.figures import Rate, Result
from perturb.stats.intervals import auroc, mcnemar, mean_with_interval
from perturb.stats.scores import BANDS, Scores, band
from perturb.store.folder import Verdicts


def result(
    detector: DetectorInfo, verdicts: Verdicts, kind: KindInfo, cases: Sequence[Case], *, per_answer: int = 1
) -> Result:
    row: dict[str, Any] = {
        "detector": detector.name,
        "kind": kind.name,
        "expect": kind.expect,
        "paired": kind.name != NATURAL,
        "by_construction": kind.name in detector.by_construction,
    }
    if not applies(detector, kind.name):
        return Result(**row, status="not applicable")
    if not cases:
        return Result(**row, status="no labels" if "no labels" in kind.declines else "no cases")
    if detector.not_run and not verdicts:
        return Result(**row, status="not run")
    scores = Scores(detector, verdicts, [case for case in cases if case.expect == kind.expect])
    clean = Scores(detector, verdicts, [case for case in cases if case.expect != kind.expect])
    eligible, flagged = ~scores.flagged_before, scores.flagged
    rate = Rate.of(flagged[eligible], scores.sources[eligible])
    errors = scores.errors + clean.errors
    row |= {
        "n": len(scores.cases),
        "sources": len(set(scores.sources)),
        "errors": errors,
        "unscored": len(cases) - len(scores.cases) - len(clean.cases) - errors,
        "edits_flagged": int(flagged.sum()),
        "rate": rate.rate,
        "interval": rate.interval,
        "eligible_sources": rate.sources,
        "located": _located(scores),
    }
    good = scores if row["paired"] else clean
    row |= {"n_originals": len(good.cases), "originals_flagged": int((good.original > good.threshold).sum())}
    if scores.cases and good.cases:
        row["auroc"], row["auroc_interval"] = auroc(scores.last, scores.sources, good.original, good.sources)
    if row["paired"]:
        row |= {"eligible": rate.n, "newly_flagged": rate.count} | _paired(scores)
        if per_answer > 1 and kind.expect == "flag":
            row["slipped"] = _slipped(scores)
    return Result(**row)


def by_size(detector: DetectorInfo, verdicts: Verdicts, kind: KindInfo, cases: Sequence[Case]) -> list[Result]:
    clean = [case for case in cases if case.expect != kind.expect]
    bands = {name: [case for case in cases if band(case.size) == name] for name, _ in BANDS}
    return [
        result(detector, verdicts, kind, own + clean).model_copy(update={"band": name})
        for name, own in bands.items()
        if own
    ]


def _paired(scores: Scores) -> dict[str, Any]:
    before, after = scores.flagged_before, scores.flagged
    net, interval = mean_with_interval([(scores.changes, scores.sources)]) if scores.cases else (None, None)
    return {
        "lost": int((before & ~after).sum()),
        "both_flagged": int((before & after).sum()),
        "neither_flagged": int((~before & ~after).sum()),
        "net": net,
        "net_interval": interval,
        "mcnemar_p": mcnemar(scores.changes, scores.sources),
        "wins": int((scores.last > scores.original).sum()),
        "ties": int((scores.last == scores.original).sum()),
    }


def _located(scores: Scores) -> int | None:
    spans = [scores.verdicts[case.id, case.sides[-1]].spans for case in scores.cases]
    if all(own is None for own in spans):
        return None
    return sum(
        any(span.start < end and start < span.end for start, end in case.targets() for span in own or ())
        for case, own, caught in zip(scores.cases, spans, scores.flagged & ~scores.flagged_before, strict=True)
        if caught
    )


def _slipped(scores: Scores) -> Rate:
    """The adversary's view: of the answers that passed untouched, those in which some edit passed too."""
    slipped: dict[tuple[str, str], bool] = {}
    for case, before, after in zip(scores.cases, scores.flagged_before, scores.flagged, strict=True):
        if not before:
            slipped[case.item_id, case.source_id] = slipped.get((case.item_id, case.source_id), False) or not after
    return Rate.of(np.array([*slipped.values()], dtype=bool), np.array([source for _, source in slipped], dtype=str))
