"""Everything that a report shows, derived from a run's files and from nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isfinite
from statistics import fmean

import numpy as np

from perturb.errors import BadInput, unknown
from perturb.records import Case, Verdict
from perturb.scoring.plan import applies
from perturb.scoring.spec import DetectorInfo
from perturb.stats import thresholds
from perturb.stats.compare import FALSE_ALARMS, ByKind, ranking, scores_by_detector
from perturb.stats.figures import DetectorSummary, KindSummary, Rate, Summary
from perturb.stats.findings import findings
from perturb.stats.intervals import auroc
from perturb.stats.results import by_size, result
from perturb.stats.scores import BANDS, Scores, kept_by_kind
from perturb.store.folder import Contents

MOST_ERRORS = 0.05  # of a detector's checks; beyond it the audit is incomplete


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
    ranks = ranking(contents, scored)
    on_the_curve = ranks[0].kinds if ranks else errors
    detectors = [_detector(contents, d, scored.get(d.name, {}), on_the_curve) for d in manifest.detectors]
    order = [name for name, _ in BANDS]
    summary = Summary(
        **{
            name: getattr(manifest, name)
            for name in ("format", "command", "seed", "n", "per_answer", "data", "libraries")
        },
        false_alarm_name="flagged, unverified" if manifest.data.unlabelled else FALSE_ALARMS,
        notices=_notices(contents),
        incomplete=[problem for detector in detectors if (problem := _incomplete(detector))],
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
        results=[result(*pair, per_answer=manifest.per_answer) for pair in pairs],
        by_size=sorted((row for pair in pairs for row in by_size(*pair)), key=lambda row: order.index(row.band or "")),
        matched=[
            thresholds.matched(scored[name][FALSE_ALARMS], of_errors[name], target)
            for target in thresholds.TARGETS
            for name in scored
        ],
        rejected=len(contents.cases) - sum(map(len, kept.values())),
        validity=_validity(contents, None),
    )
    return summary.model_copy(update={"findings": findings(summary)})


def _validity(contents: Contents, kind: str | None) -> Rate | None:
    drawn = {case_id: r.label for (case_id, side), r in contents.reviews.items() if r.sampled and side == "edited"}
    cases = [case for case in contents.cases if case.id in drawn and kind in (None, case.kind)] if drawn else []
    valid = np.array([drawn[case.id] == "valid" for case in cases], dtype=bool)
    return Rate.of(valid, np.array([case.id for case in cases], dtype=str)) if cases else None


def _checks(detector: DetectorInfo, contents: Contents) -> list[Verdict | None]:
    """One for each text, though an original stands in many cases."""
    verdicts, found = contents.verdicts[detector.name], dict[str, Verdict | None]()
    for case in (case for case in contents.cases if applies(detector, case.kind)):
        for side in case.sides:
            found[case.input_id(side)] = verdicts.get((case.id, side)) or found.get(case.input_id(side))
    return [*found.values()]


def _detector(contents: Contents, detector: DetectorInfo, scores: ByKind, kinds: Sequence[str]) -> DetectorSummary:
    asked = _checks(detector, contents)
    checks = [verdict for verdict in asked if verdict]
    seconds, tokens = (
        [value for v in checks if (value := getattr(v, name)) is not None] for name in ("seconds", "tokens")
    )
    votes = [v.raw["votes"] for v in checks if isinstance(v.raw, dict) and isinstance(v.raw.get("votes"), list)]
    untouched = scores.get(FALSE_ALARMS) or Scores(detector, {}, [])
    errors = {kind: row for kind, row in scores.items() if kind != FALSE_ALARMS and _must_flag(row.cases)}
    curve, curve_at = thresholds.curve(untouched, {kind: row for kind, row in errors.items() if kind in kinds})
    return DetectorSummary(
        **detector.model_dump(),
        false_alarms=Rate.of(untouched.flagged, untouched.sources),
        checks=len(checks),
        errors=sum(verdict.error is not None for verdict in checks),
        unscored=len(asked) - len(checks),
        truncated=sum(verdict.truncated for verdict in checks),
        seconds_per_check=fmean(seconds) if seconds else None,
        tokens_per_check=fmean(tokens) if tokens else None,
        disagreement=fmean(any(vote != own[0] for vote in own) for own in votes) if votes else None,
        likely_inverted=_inverted([*errors.values()], untouched),
        curve=curve,
        curve_at=curve_at,
    )


def _must_flag(cases: Sequence[Case]) -> bool:
    return bool(cases) and cases[0].expect == "flag"


def _inverted(errors: Sequence[Scores], untouched: Scores) -> bool:
    """Whether its AUROC over all errors is clearly under a half."""
    if not errors:
        return False
    good = [row if row.cases[0].paired else untouched for row in errors]
    if not any(row.cases for row in good):
        return False
    _, (_, high) = auroc(
        np.concatenate([row.last for row in errors]),
        np.concatenate([row.sources for row in errors]),
        np.concatenate([row.original for row in good]),
        np.concatenate([row.sources for row in good]),
    )
    return high < 0.5


def _incomplete(detector: DetectorSummary) -> str | None:
    if detector.not_run and detector.default and not detector.checks:
        return None  # a default gave way, and the notices say so
    if detector.unscored:
        return f"{detector.name} has {detector.unscored} texts left to score"
    if detector.errors > MOST_ERRORS * detector.checks:
        return f"{detector.name} failed on {detector.errors} of {detector.checks} texts"
    return None


def _notices(contents: Contents) -> list[str]:
    data, found = contents.manifest.data, []
    if data.fallback:
        found.append(f"The demo data stands in for RAGTruth: {data.fallback}")
    if data.skipped_rows:
        found.append(f"{data.skipped_rows} bad rows of the data were skipped.")
    for detector in contents.manifest.detectors:
        if detector.not_run:
            found.append(
                f"{detector.name}: {'stopped' if contents.verdicts[detector.name] else 'not run'}: {detector.not_run}"
            )
        scores = [v.score for v in contents.verdicts[detector.name].values() if v.score is not None]
        if scores and detector.threshold == 0.5 and not 0 <= min(scores) <= max(scores) <= 1:
            found.append(
                f"{detector.name}: its scores run from {min(scores):g} to {max(scores):g}, and its threshold is 0.5. "
                f"For another: perturb report RUN --threshold {detector.name}=VALUE."
            )
        found += [f"{detector.name}: {change}." for change in detector.adaptations]
    return found
