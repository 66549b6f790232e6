"""The first screen: one table, what each checker misses, what was not tested, and what to do next."""

import shlex
from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from perturb.records import GIVEN, Family
from perturb.report.blocks import Command, Grid, Paragraph, Section
from perturb.report.wording import findings, notices
from perturb.report.wording.names import GOOD_ANSWERS, good_answers, kind_name
from perturb.report.wording.numbers import DASH, count_of, fraction, listed, percent
from perturb.stats.checkers import DetectorSummary
from perturb.stats.decide.pool import FEWEST_LABELS
from perturb.stats.findings import Finding, Shows
from perturb.stats.gate.bars import LEAST_SOURCES
from perturb.stats.metrics import Result, Status
from perturb.stats.rates import Rate
from perturb.stats.summary import Cause, Summary

ROUGH = 0.2  # A rate is marked if an end of its interval lies further from it than this.
FAMILY_NAMES = {
    Family.NUMBERS: "wrong numbers",
    Family.POLARITY: "flipped negations",
    Family.ADDED: "inserted text",
    Family.NAMES: "wrong names",
    Family.OVERSTATEMENT: "overstatements",
    Family.RELATIONS: "wrong causes",
    Family.CITATIONS: "wrong citations",
    Family.SUPPORT: "missing evidence",
}
URGENT = (
    Cause.STOPPED_EARLY,
    Cause.NOT_RUN,
    Cause.STOPPED,
    Cause.FAILED,
    Cause.TRUNCATED,
    Cause.NOT_CHECKED,
    Cause.WRITER,
    Cause.NOT_ENGLISH,
    Cause.CAVEAT,
)
OF_LEADER = (Shows.LEADS, Shows.NO_LEADER)
COUNTING = (
    "Caught: the wrong answer is flagged, and its right versions pass. Answers flagged before the edit are left out."
)


class Row(NamedTuple):
    kind: str
    name: str
    size: int | None
    is_error: bool
    cells: dict[str, Rate | str]  # by checker: its rate, or why it has none


def title(summary: Summary) -> str:
    data = summary.data
    name = {"ragtruth": "RAGTruth"}.get(data.name, data.name) + (f" ({data.note})" if data.note else "")
    return f"{name}{', in place of RAGTruth' if data.fallback else ''}: errors caught"


def columns(summary: Summary) -> list[DetectorSummary]:
    return [detector for detector in summary.detectors if detector.checks]


def _cell(row: Result) -> Rate | str:
    if row.status is not Status.SCORED:
        return "n/a" if row.status is Status.NOT_APPLICABLE else row.status
    return row.catches if row.n else "failed" if row.errors else "not scored"


def rows_of(summary: Summary) -> list[Row]:
    """Real errors come first, then the edits from the largest to the smallest, and last what should pass."""
    rows = []
    for kind in sorted(summary.kinds, key=lambda kind: (kind.expect == "pass", kind.paired, -(kind.median_size or 0))):
        if kind.cases > kind.rejected:
            name = kind_name(summary, kind.name) + (" (experimental)" if kind.experimental else "")
            cells = {row.detector: _cell(row) for row in summary.results if row.kind == kind.name}
            is_error = kind.expect == "flag"
            rows.append(Row(kind.name, name if is_error else f"{name} flagged", kind.median_size, is_error, cells))
    cells = {d.name: d.false_alarms if d.false_alarms.n else DASH for d in summary.detectors}
    return [*rows, Row(GOOD_ANSWERS, f"{good_answers(summary)} flagged", None, False, cells)]


def _reach(rate: Rate) -> float:
    return max((abs(end - (rate.rate or 0)) for end in rate.interval or ()), default=0)


def table(heading: str, rows: Sequence[Row], detectors: Sequence[DetectorSummary]) -> Grid:
    def text(row: Row, detector: DetectorSummary) -> str:
        rate = row.cells.get(detector.name, DASH)
        if isinstance(rate, str) or not rate.n:
            return f"{rate if isinstance(rate, str) else DASH} "
        mark = "*" if row.kind in detector.by_construction else "?" if _reach(rate) > ROUGH else " "
        return f"{fraction(rate)} {percent(rate.rate):>4}{mark}"

    cells: list[Sequence[str]] = [[row.name, str(row.size or ""), *(text(row, d) for d in detectors)] for row in rows]
    return Grid(heading, ["error", "characters", *(f"{d.name} " for d in detectors)], cells, repeated=2)


def by_construction(rows: Sequence[Row], detectors: Sequence[DetectorSummary]) -> list[str]:
    names = [detector.name for detector in detectors if any(row.kind in detector.by_construction for row in rows)]
    return [f"* The edit is just what {listed(names)} test{'s' if len(names) == 1 else ''}."] if names else []


def _key(rows: Sequence[Row], detectors: Sequence[DetectorSummary]) -> list[str]:
    rates = [rate for row in rows for rate in row.cells.values() if isinstance(rate, Rate) and rate.interval]
    close = [reach for reach in map(_reach, rates) if reach <= ROUGH]
    marks = [f"? Few cases: it may be over {100 * ROUGH:.0f} points off."] if len(close) < len(rates) else []
    accuracy = f" Rates are good to {5 * ceil(max(close) * 20 - 0.2)} points." if close else ""
    marks += by_construction(rows, detectors)
    return [COUNTING + accuracy, *([" ".join(marks)] if marks else [])]


def misses(summary: Summary, detector: str) -> list[Finding]:
    hidden = (*OF_LEADER, Shows.FLAGS_TWINS, Shows.CAUSE, Shows.CORRELATION)
    return [f for f in summary.finding_records if f.detector == detector and f.shows not in hidden]


def leader(summary: Summary) -> list[str]:
    return [findings.paragraph(summary, [finding]) for finding in summary.finding_records if finding.shows in OF_LEADER]


def not_tested(summary: Summary) -> list[str]:
    made = [kind for kind in summary.kinds if kind.cases > kind.rejected and kind.expect == "flag"]
    empty = [kind_name(summary, kind.name) for kind in summary.kinds if kind.paired and not kind.cases]
    untested = (name for family, name in FAMILY_NAMES.items() if family not in {kind.family for kind in made})
    names = [name for name in untested if name not in empty[:3]]
    if not any(not kind.paired or kind.pool == GIVEN for kind in made):
        names.insert(0, "real hallucinations")
    lines = [f"Not tested: {', '.join(names)}."] if names else []
    if empty:
        lines.append(f"No answer could be edited to test {listed(empty, 3, rest='more kinds')}.")
    return [" ".join(lines)] if lines else []


def cautions(summary: Summary) -> Iterator[Paragraph]:
    """Yield the notices that cannot wait for the full report."""
    for notice in (notice for notice in summary.notice_records if notice.cause in URGENT):
        text = notices.sentence(notice)
        yield Paragraph(shorten(text, 150, placeholder=" ...") if notice.cause is Cause.NOT_RUN else text, "warning")
    answers, sources = max(((d.false_alarms.n, d.false_alarms.sources) for d in summary.detectors), default=(0, 0))
    if sources < LEAST_SOURCES <= answers / 2:
        yield Paragraph(
            f"These {answers} answers come from only {count_of(sources, 'source')} (documents or conversations), so "
            f"the rates are rough. A gate on a rate needs {LEAST_SOURCES}.",
            "warning",
        )
    yield from (Paragraph(f"Incomplete: {problem}.", "warning") for problem in summary.incomplete)


def next_commands(summary: Summary, run: str = "RUN", page: Path | None = None) -> Section:
    folder, made = shlex.quote(run), any(kind.cases for kind in summary.kinds)
    commands: Section = [Command("Cases", f"perturb show {folder} {'--missed' if made else '--declined'}")]
    real = sum(
        row.n for row in summary.results if row.expect == "flag" and (not row.paired or row.kind.startswith(GIVEN))
    )
    is_open = made and not summary.decision and summary.gate is None
    if is_open and (summary.labelled or real >= FEWEST_LABELS * len(columns(summary))):
        has_rate = summary.labelled or summary.data.hallucinated
        rate = "" if has_rate else " --error-rate 0.05"
        commands.append(Command("Choose", f"perturb decide {folder}{rate} --miss-cost 20 --alarm-cost 1"))
    elif is_open and summary.data.unlabelled:
        commands.append(Command("Choose", f"perturb label {folder}  # a choice needs real errors"))
    return [*commands, Command("Report", str(page))] if page else commands


def first_screen(summary: Summary) -> list[Section]:
    rows, detectors = rows_of(summary), columns(summary)
    if not detectors:
        return [
            [Paragraph(title(summary), "heading"), *cautions(summary), Paragraph("No checker has scored this run.")]
        ]
    grid = table(title(summary), rows, detectors)
    grid.notes += _key(rows, detectors)
    paragraphs = [findings.paragraph(summary, said) for d in detectors if (said := misses(summary, d.name))]
    lines: Section = [*map(Paragraph, [*paragraphs, *leader(summary), *not_tested(summary)]), *cautions(summary)]
    return [[grid], lines]


def further_notes(summary: Summary) -> list[Paragraph]:
    """Say that `--full` has more to tell, where it has."""
    causes = sum(finding.factor is not None for finding in summary.finding_records)
    notes = sum(notice.cause not in (*URGENT, Cause.FALLBACK) for notice in summary.notice_records)
    parts = [count_of(count, thing) for count, thing in ((causes, "more finding"), (notes, "caution")) if count]
    return [Paragraph(f"The report, or --full, has {' and '.join(parts)}.", "note")] if parts else []
