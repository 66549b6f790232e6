"""A summary with its fields of text filled in, and without what a report must not hold."""

from typing import Any, TypeVar

from perturb.portable.redaction import redact_message
from perturb.records import Record
from perturb.report.wording import decision, findings, gate, notices
from perturb.stats.checkers import Matched
from perturb.stats.summary import Summary

AnyRecord = TypeVar("AnyRecord", bound=Record)
WITHHELD = "the reason is left out"


def worded(summary: Summary, *, no_text: bool = False) -> Summary:
    summary = _changed(summary, **_with_hosts_only(summary))
    if no_text:
        summary = _without_text(summary)
    found = [findings.worded(summary, finding) for finding in summary.finding_records]
    noticed = list(notices.notices(summary))
    return _changed(
        summary,
        false_alarm_name="flagged, unverified" if summary.data.unlabelled else "false alarms",
        finding_records=found,
        findings=[f"{finding.detector} {finding.text}".strip() for finding in found],
        notice_records=noticed,
        notices=[notices.sentence(notice) for notice in noticed],
        incomplete=list(notices.incomplete(summary)),
        matched=[_changed(fit, note=_matched_note(summary, fit)) for fit in summary.matched],
        gate=summary.gate and [_changed(check, message=gate.message(check)) for check in summary.gate],
        decision=summary.decision and decision.worded(summary, summary.decision),
        no_decision=summary.no_decision and decision.worded_lack(summary.no_decision),
    )


def _changed(record: AnyRecord, **fields: Any) -> AnyRecord:
    return record.model_copy(update=fields)


def _matched_note(summary: Summary, fit: Matched) -> str | None:
    if fit.achieved:
        return "no threshold nearer the target catches more" if (fit.achieved.rate or 0) < fit.target / 2 else None
    if summary.detector(fit.detector).false_alarms.n < 1 / fit.target:
        return "too few good answers to fit a threshold"
    return "a yes/no checker has no threshold to move"


def _with_hosts_only(summary: Summary) -> dict[str, Any]:
    """A URL's path and query may hold a key, so a report names only its host."""

    def cut(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cut(entry) for key, entry in value.items()}
        if isinstance(value, list):
            return [cut(entry) for entry in value]
        return redact_message(value) if isinstance(value, str) else value

    def record(original: Any) -> Any:
        return original and type(original).model_validate(cut(original.model_dump(mode="json")))

    detectors = [record(detector) for detector in summary.detectors]
    decided = summary.decision and _changed(summary.decision, toml=cut(summary.decision.toml))
    return {
        "command": cut(summary.command),
        "writer": record(summary.writer),
        "detectors": detectors,
        "decision": decided,
    }


def _without_text(summary: Summary) -> Summary:
    """A summary can quote the user in a column's values, in cases' ids, and in why a call failed."""
    values = dict.fromkeys((row.factor, row.level) for row in summary.by_factor if row.column)
    numbered = {value: f"value {number}" for number, value in enumerate(values, 1)}
    writer = summary.writer
    return _changed(
        summary,
        by_factor=[_changed(row, level=numbered.get((row.factor, row.level), row.level)) for row in summary.by_factor],
        finding_records=[found for found in summary.finding_records if (found.factor, found.level) not in values],
        detectors=[_changed(d, not_run=WITHHELD) if d.not_run and not d.default else d for d in summary.detectors],
        writer=_changed(writer, failure=WITHHELD) if writer and writer.failure else writer,
        unique_catches=[_changed(row, cases=[]) for row in summary.unique_catches],
    )
