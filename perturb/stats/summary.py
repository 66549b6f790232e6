"""All the figures of a run, derived from its files and from nothing else. This is the shape of `summary.json`."""

from enum import StrEnum

import numpy as np

from perturb.records import DataInfo, FactorInfo, KindInfo, Record, WriterInfo
from perturb.stats.checkers import MATCHED_TARGETS, DetectorSummary, Matched, detector_summaries, matched
from perturb.stats.curve import Curve
from perturb.stats.decide.record import Decision, NoDecision
from perturb.stats.explain.causes import causes
from perturb.stats.explain.correlations import correlations
from perturb.stats.explain.levels import FactorResult, factor_results, levels_of
from perturb.stats.findings import Finding, Shows, findings_at
from perturb.stats.gate.ruling import Check
from perturb.stats.metrics import Result, result, slipped
from perturb.stats.ranking import Rank, Unique, leader_finding, ranking, unique_catches
from perturb.stats.rates import Rate, Rates
from perturb.stats.sizes import BANDS, by_band, median_size
from perturb.stats.table import RunTable, Table, pools


class Cause(StrEnum):
    """What a notice is about."""

    FALLBACK = "fallback"
    SKIPPED_ROWS = "skipped rows"
    DATA = "data"
    NOT_RUN = "not run"
    STOPPED = "stopped"
    FAILED = "failed"
    TRUNCATED = "truncated"
    SCALE = "scale"
    ADAPTATION = "adaptation"
    WARNING = "warning"
    NOT_CHECKED = "not checked"
    STOPPED_EARLY = "stopped early"
    VARIED = "varied"
    WRITER = "writer"
    CAVEAT = "caveat"
    NOT_ENGLISH = "not English"


class Notice(Record):
    cause: Cause
    detector: str | None = None
    text: str
    quote: str | None = None  # another program's words, which may echo the data


class KindSummary(KindInfo):
    median_size: int | None
    rejected: int
    validity: Rate | None


class EarlyStop(Record):
    sources: int
    of: int


class Summary(Record):
    format: int
    command: str
    seed: int
    n: int | None
    per_answer: int
    data: DataInfo
    writer: WriterInfo | None
    libraries: dict[str, str]
    detectors: list[DetectorSummary]
    kinds: list[KindSummary]
    results: list[Result]
    pooled: list[Result]
    by_size: list[Result]
    factors: list[FactorInfo]
    by: list[str]
    by_factor: list[FactorResult]
    ranking: list[Rank]
    matched: list[Matched]
    combinations: list[str]
    unique_catches: list[Unique]
    rejected: int
    validity: Rate | None
    labelled: int  # answers that the user has labelled
    stopped_early: EarlyStop | None
    finding_records: list[Finding]
    gate: list[Check] | None = None
    decision: Decision | None = None
    no_decision: NoDecision | None = None
    # `perturb.report.wording` fills in the rest.
    false_alarm_name: str = ""
    findings: list[str] = []
    notice_records: list[Notice] = []
    notices: list[str] = []
    incomplete: list[str] = []

    def kind(self, name: str) -> KindSummary:
        return next(kind for kind in self.kinds if kind.name == name)

    def detector(self, name: str) -> DetectorSummary:
        return next(detector for detector in self.detectors if detector.name == name)


def _results(run: RunTable) -> list[Result]:
    """Return a row for each detector and kind."""
    rows = []
    for detector in run.manifest.detector_names:
        for kind in run.manifest.kinds:
            table = run.kinds[kind.name]
            fields = result(table, detector, kind, _own_good(run, kind))
            if run.manifest.sampling.per_answer > 1 and kind.paired and kind.expect == "flag" and fields.get("n"):
                fields["slipped"] = slipped(table, detector)
            rows.append(Result(**fields))
    return rows


def _own_good(run: RunTable, kind: KindInfo) -> Table:
    """Return the good answers that a kind with no edits holds beside its errors."""
    return run.good if kind.paired else run.cases.take((run.cases.kinds == kind.name) & ~run.cases.must_flag)


def _kinds(run: RunTable) -> list[KindSummary]:
    return [
        KindSummary(
            **dict(kind),
            median_size=median_size(run.kinds[kind.name]),
            rejected=kind.cases - (run.cases.kinds == kind.name).sum(),
            validity=_validity(run, kind.name),
        )
        for kind in run.manifest.kinds
    ]


def summarise(run: RunTable, curves: dict[str, Curve]) -> Summary:
    manifest, names, levels = run.manifest, run.manifest.detector_names, levels_of(run)
    detectors, results, ranks = detector_summaries(run, curves), _results(run), ranking(run, curves)
    findings = []
    for detector in (detector for detector in detectors if detector.name in curves):
        findings += checker_findings(run, detector, curves[detector.name], curves[detector.name].own)
        findings += _twin_findings(detector.name, results)
    findings += leader_finding(ranks)
    findings += [finding for name in run.scored for finding in (*causes(name, levels), *correlations(name, levels))]
    return Summary(
        **{
            name: getattr(manifest, name)
            for name in ("format", "command", "data", "writer", "libraries", "factors", "by")
        },
        **{name: getattr(manifest.sampling, name) for name in ("seed", "n", "per_answer")},
        detectors=detectors,
        kinds=_kinds(run),
        results=results,
        pooled=[
            Result(**result(run.pools[pool], name, KindInfo(name=pool), run.good))
            for name in names
            for pool, kinds in pools(manifest.kinds).items()
            if len(kinds) > 1
        ],
        by_size=_by_size(run),
        by_factor=[row for name in run.scored for level in levels for row in factor_results(name, level)],
        ranking=ranks,
        matched=[matched(run, name, curve, target) for target in MATCHED_TARGETS for name, curve in curves.items()],
        combinations=list(manifest.combinations),
        unique_catches=unique_catches(run),
        rejected=len(run.contents.cases) - len(run.cases),
        validity=_validity(run, None),
        labelled=len(run.labelled),
        stopped_early=manifest.stopped_early and EarlyStop(**dict(manifest.stopped_early)),
        finding_records=findings,
    )


def checker_findings(run: RunTable, detector: DetectorSummary, curve: Curve, stop: int) -> list[Finding]:
    """Return what the first screen says of a checker at one stop of its curve."""
    findings = list(findings_at(detector, curve, stop, run.manifest.kinds))
    if not detector.likely_inverted:
        return findings
    flags_most = [finding for finding in findings if finding.shows is Shows.FLAGS_MOST]
    return [*flags_most, Finding(detector=detector.name, shows=Shows.INVERTED)]


def _twin_findings(detector: str, results: list[Result]) -> list[Finding]:
    """Twins are as well supported as their originals, so clearly more flags on them come from the edit's words."""
    rates = {
        row.kind: Rate(n=row.twin_n, count=row.twins_flagged, rate=(row.twins_flagged or 0) / row.twin_n)
        for row in results
        if row.detector == detector and row.twin_n and row.twin_rise_interval and row.twin_rise_interval[0] > 0
    }
    return [Finding(detector=detector, shows=Shows.FLAGS_TWINS, rates=rates)] if rates else []


def _by_size(run: RunTable) -> list[Result]:
    rows = []
    for kind in run.manifest.kinds:
        (bands, answers), good = by_band(run.kinds[kind.name]), _own_good(run, kind)
        for band, table in bands.items():
            of_band = (result(table, name, kind, good) for name in run.manifest.detector_names)
            rows += [Result(**fields, band=band, answers_with_every_size=answers) for fields in of_band]
    return sorted(rows, key=lambda row: list(BANDS).index(row.band or ""))


def _validity(run: RunTable, kind: str | None) -> Rate | None:
    """Return the share of valid edits among those that were drawn at random for review."""
    reviews = run.contents.reviews
    cases = [case for case in run.contents.cases if case.id in reviews and kind in (None, case.kind)] if reviews else []
    valid = np.array([reviews[case.id].label == "valid" for case in cases if reviews[case.id].sampled], dtype=bool)
    return Rates.of(valid, np.ones_like(valid), np.arange(len(valid))).at() if len(valid) else None
