"""The figures of one detector on one kind."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from perturb.records import Case, KindInfo
from perturb.records.kind import NO_LABELS
from perturb.scoring.info import DetectorInfo
from perturb.scoring.plan import applies
from perturb.stats.intervals import auroc, mcnemar, mean_with_interval
from perturb.stats.schema import Rate, Result, Status
from perturb.stats.scores import Outcome, Scores, joint_sources
from perturb.stats.selection import BANDS, band, for_sizes
from perturb.store.folder import Verdicts


def result(
    detector: DetectorInfo,
    verdicts: Verdicts,
    kind: KindInfo,
    cases: Sequence[Case],
    *,
    per_answer: int = 1,
    brief: bool = False,
) -> Result:
    """A `brief` one has no AUROC and no `located`."""
    row: dict[str, Any] = {
        "detector": detector.name,
        "kind": kind.name,
        "expect": kind.expect,
        "paired": kind.paired,
        "by_construction": kind.name in detector.by_construction,
    }
    if not applies(detector, kind):
        return Result(**row, status=Status.NOT_APPLICABLE)
    if not cases:
        return Result(**row, status=Status.NO_LABELS if NO_LABELS in kind.declines else Status.NO_CASES)
    if detector.not_run and not verdicts:
        return Result(**row, status=Status.NOT_RUN)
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
        "located": None if brief else _located(scores),
    }
    good = scores if kind.paired else clean
    row |= {"n_originals": len(good.cases), "originals_flagged": int((good.original > good.threshold).sum())}
    if scores.cases and good.cases and not brief:
        bad_sources, good_sources = [scores.sources] * 2 if kind.paired else joint_sources([scores, good])
        row["auroc"], row["auroc_interval"] = auroc(scores.last, bad_sources, good.original, good_sources)
    if kind.paired:
        row |= {"eligible": rate.n, "newly_flagged": rate.count} | _paired(scores) | _twins(scores)
        if per_answer > 1 and kind.expect == "flag":
            row["slipped"] = _slipped(scores)
    return Result(**row)


def by_size(detector: DetectorInfo, verdicts: Verdicts, kind: KindInfo, cases: Sequence[Case]) -> list[Result]:
    clean = [case for case in cases if case.expect != kind.expect]
    sized = for_sizes(cases)
    bands = {name: [case for case in sized.cases if band(case.size) == name] for name, _ in BANDS}
    return [
        result(detector, verdicts, kind, own + clean).model_copy(
            update={"band": name, "answers_with_every_size": sized.answers}
        )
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


def _twins(scores: Scores) -> dict[str, Any]:
    if not any(case.twin_passages for case in scores.asked):
        return {}
    scored = scores.twin_scored
    row: dict[str, Any] = {
        "twin_n": int(scored.sum()),
        "twins_flagged": int(scores.twin_flagged.sum()),
        "twin_errors": scores.twins.count(Outcome.ERROR),
        "twins_not_checked": scores.twins.count(Outcome.NOT_CHECKED),
    }
    if scored.any():
        sources, rises = scores.sources[scored], (scores.twin_flagged.astype(float) - scores.flagged_before)[scored]
        row["twin_net"], row["twin_net_interval"] = mean_with_interval([(scores.twin_changes, sources)])
        row["twin_rise"], row["twin_rise_interval"] = mean_with_interval([(rises, sources)])
    return row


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
    for case, source, before, after in zip(
        scores.cases, scores.sources, scores.flagged_before, scores.flagged, strict=True
    ):
        if not before:
            slipped[case.item_id, source] = slipped.get((case.item_id, source), False) or not after
    return Rate.of(np.array([*slipped.values()], dtype=bool), np.array([source for _, source in slipped], dtype=str))
