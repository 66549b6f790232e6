"""Everything that a report shows, derived from a run's files and from nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isfinite
from statistics import fmean

import numpy as np

from perturb.errors import BadInput, unknown
from perturb.records import KindInfo, VariedCase, Verdict
from perturb.scoring.claims import scored_claims
from perturb.scoring.info import DetectorInfo
from perturb.scoring.plan import not_checked
from perturb.stats import thresholds
from perturb.stats.causes import causes
from perturb.stats.combining import Combination, unique_catches
from perturb.stats.correlations import correlations
from perturb.stats.factors import at_levels, rows
from perturb.stats.findings import findings
from perturb.stats.intervals import auroc
from perturb.stats.levels import levels
from perturb.stats.notices import incomplete, notices
from perturb.stats.ranking import ranking
from perturb.stats.results import by_size, result
from perturb.stats.schema import Cause, DetectorSummary, EarlyStop, KindSummary, Notice, Rate, Summary
from perturb.stats.scores import FALSE_ALARMS, ByKind, Outcome, Scores, joint_sources, scores_by_detector
from perturb.stats.selection import BANDS, kept_by_kind, pools
from perturb.stats.stopping import early_notices
from perturb.store.folder import Contents


def with_thresholds(contents: Contents, chosen: Mapping[str, float]) -> Contents:
    manifest = contents.manifest
    for name, threshold in chosen.items():
        info = manifest.detector(name)
        if info is None:
            raise unknown("detector in --threshold:", name, (d.name for d in manifest.detectors))
        if not isfinite(threshold):
            raise BadInput(f"The threshold of {name} must be a finite number.")
        manifest = manifest.with_detector(info.model_copy(update={"threshold": threshold}))
    return replace(contents, manifest=manifest)


def summarise(contents: Contents) -> Summary:
    manifest, kept, scored = contents.manifest, kept_by_kind(contents), scores_by_detector(contents)
    pairs = [(d, contents.verdicts[d.name], k, kept[k.name]) for d in manifest.detectors for k in manifest.kinds]
    errors = [kind.name for kind in manifest.kinds if kind.expect == "flag"]
    of_errors = {name: {kind: row[kind] for kind in errors if kind in row} for name, row in scored.items()}
    ranks = ranking(manifest.kinds, scored)
    on_the_curve = ranks[0].kinds if ranks else errors
    detectors = [_detector(contents, d, scored.get(d.name, {}), on_the_curve) for d in manifest.detectors]
    results = [result(*pair, per_answer=manifest.per_answer) for pair in pairs]
    pooled = [
        result(d, contents.verdicts[d.name], KindInfo(name=name), [case for k in kinds for case in kept[k.name]])
        for d in manifest.detectors
        for name, kinds in pools(manifest.kinds).items()
        if len(kinds) > 1
    ]
    at = at_levels(contents, levels(contents))
    order = [name for name, _ in BANDS]
    summary = Summary(
        **{
            name: getattr(manifest, name)
            for name in ("format", "command", "seed", "n", "per_answer", "data", "writer", "libraries")
        },
        false_alarm_name="flagged, unverified" if manifest.data.unlabelled else FALSE_ALARMS,
        notice_records=[
            *early_notices(manifest.stopped_early),
            *notices(contents, detectors, results),
            *_failed_when_varied(detectors),
        ],
        incomplete=incomplete(contents, detectors),
        detectors=detectors,
        kinds=[
            KindSummary(
                **kind.model_dump(),
                rejected=kind.cases - len(kept[kind.name]),
                validity=_validity(contents, kind.name),
            )
            for kind in manifest.kinds
        ],
        ranking=ranks,
        results=results,
        pooled=pooled,
        by_size=sorted((row for pair in pairs for row in by_size(*pair)), key=lambda row: order.index(row.band or "")),
        factors=list(manifest.factors),
        by=list(manifest.by),
        by_factor=[row for own in at.values() for one in own for row in rows(one)],
        matched=[
            thresholds.matched(scored[name][FALSE_ALARMS], of_errors[name], target)
            for target in thresholds.TARGETS
            for name in scored
        ],
        combinations=[spec for spec in manifest.combinations if manifest.detector(Combination.read(spec).name)],
        unique_catches=unique_catches(scored),
        stopped_early=manifest.stopped_early and EarlyStop(**manifest.stopped_early.model_dump()),
        rejected=len(contents.cases) - sum(map(len, kept.values())),
        validity=_validity(contents, None),
    )
    reasons = [finding for own in at.values() for finding in (*causes(own), *correlations(own))]
    return summary.model_copy(update={"finding_records": [*findings(summary), *reasons]})


def _failed_when_varied(detectors: Sequence[DetectorSummary]) -> list[Notice]:
    """A detector may well refuse a long source. That bears on no other figure, so the audit is still complete."""
    text = "{} of {} checks of varied cases failed, and count in no level. See `perturb show RUN --errors`."
    return [
        Notice(cause=Cause.VARIED, detector=d.name, text=text.format(d.varied_errors, d.varied_checks))
        for d in detectors
        if d.varied_errors
    ]


def _validity(contents: Contents, kind: str | None) -> Rate | None:
    drawn = {case_id: r.label for (case_id, side), r in contents.reviews.items() if r.sampled and side == "edited"}
    cases = [case for case in contents.cases if case.id in drawn and kind in (None, case.kind)] if drawn else []
    valid = np.array([drawn[case.id] == "valid" for case in cases], dtype=bool)
    return Rate.of(valid, np.array([case.id for case in cases], dtype=str)) if cases else None


def _checks(detector: DetectorInfo, contents: Contents, *, varied: bool = False) -> list[Verdict | None]:
    """One for each text, though an original stands in many cases."""
    verdicts, found = contents.verdicts[detector.name], dict[str, Verdict | None]()
    for case in contents.asked_of(detector):
        for side in case.sides_with_twin if isinstance(case, VariedCase) == varied else ():
            verdict, name = verdicts.get((case.id, side)), case.input(side).key if varied else case.input_id(side)
            if not (verdict and not_checked(case, side, verdict)):
                found[name] = verdict or found.get(name)
    return [*found.values()]


def _calls(detector: DetectorInfo, contents: Contents, checks: Sequence[Verdict]) -> dict[str, float | None]:
    if detector.per != "claim":
        return {}
    each = [len(scored_claims([verdict])) for verdict in checks if verdict.error is None]
    made = scored_claims(contents.verdicts[detector.name].values())
    return {"calls": len(made), "calls_per_check": fmean(each) if each else None}


def _detector(contents: Contents, detector: DetectorInfo, scores: ByKind, kinds: Sequence[str]) -> DetectorSummary:
    asked, varied = _checks(detector, contents), _checks(detector, contents, varied=True)
    checks = [verdict for verdict in asked if verdict]
    seconds, tokens = (
        [value for v in checks if (value := getattr(v, name)) is not None] for name in ("seconds", "tokens")
    )
    votes = [v.raw["votes"] for v in checks if isinstance(v.raw, dict) and isinstance(v.raw.get("votes"), list)]
    untouched = scores.get(FALSE_ALARMS) or Scores(detector, {}, [])
    errors = {kind: row for kind, row in scores.items() if row.must_flag and row.cases}
    curve, curve_at = thresholds.curve(untouched, {kind: row for kind, row in errors.items() if kind in kinds})
    return DetectorSummary(
        **detector.model_dump() | _calls(detector, contents, checks),
        false_alarms=Rate.of(untouched.flagged, untouched.sources),
        checks=len(checks),
        errors=sum(verdict.error is not None for verdict in checks),
        unscored=sum(verdict is None for verdict in (*asked, *varied)),
        varied_checks=sum(verdict is not None for verdict in varied),
        varied_errors=sum(verdict.error is not None for verdict in varied if verdict),
        untouched_not_checked=untouched.troubles.count(Outcome.NOT_CHECKED),
        truncated=sum(verdict.truncated for verdict in checks),
        seconds_per_check=fmean(seconds) if seconds else None,
        tokens_per_check=fmean(tokens) if tokens else None,
        disagreement=fmean(any(vote != own[0] for vote in own) for own in votes) if votes else None,
        likely_inverted=_inverted([*errors.values()], untouched),
        curve=curve,
        curve_at=curve_at,
    )


def _inverted(errors: Sequence[Scores], untouched: Scores) -> bool:
    """Whether its AUROC over all errors is clearly under a half."""
    if not errors:
        return False
    good = [row if row.cases[0].paired else untouched for row in errors]
    if not any(row.cases for row in good):
        return False
    sources = joint_sources([*errors, *good])
    _, (_, high) = auroc(
        np.concatenate([row.last for row in errors]),
        np.concatenate(sources[: len(errors)]),
        np.concatenate([row.original for row in good]),
        np.concatenate(sources[len(errors) :]),
    )
    return high < 0.5
