"""Whole documents, as sections of blocks."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from perturb.records import FactorInfo
from perturb.report.blocks import Command, Grid, Paragraph, Section, apart, naming
from perturb.report.wording import comparison, decision, notices, screen, tables
from perturb.report.wording.gate import gate_grid
from perturb.report.wording.names import repeating_command
from perturb.stats.findings import Shows
from perturb.stats.summary import Summary


def report(summary: Summary, *, full: bool, run: str = "RUN", page: Path | None = None) -> list[Section]:
    """Return the first screen, then whatever was asked for, and with `full` all the rest."""
    return naming(run, _sections(summary, full, run, page))


def _sections(summary: Summary, full: bool, run: str, page: Path | None) -> list[Section]:
    sections = screen.first_screen(summary)
    if not screen.columns(summary):
        return [*sections, remarks(summary), [tables.cases_grid(summary, 2)], *gate(summary)]
    commands = screen.next_commands(summary, run, page)
    asked_for = [*choice(summary), *gate(summary)]
    if full:
        return [*sections, commands, *asked_for, remarks(summary), *details(summary)]
    grids = [*tables.factor_grids(summary), *tables.slice_grids(summary, only_columns=True)]
    explained: list[Section] = [*apart(grids), explanations(summary)] if grids else []
    sections[-1] += [] if explained else screen.further_notes(summary)
    return [*sections, *asked_for, *explained, commands]


def choice(summary: Summary) -> list[Section]:
    if summary.no_decision:
        return [[Paragraph(line, "warning") for line in summary.no_decision.text.splitlines()]]
    if not summary.decision:
        return []
    lead = decision.lead(summary.decision)
    chosen = summary.decision.choice.thresholds
    if any(summary.detector(name).threshold != threshold for name, threshold in chosen.items()):
        lead.append(Paragraph("The table above has each checker at its own threshold, and not at this one.", "note"))
    return [lead]


def gate(summary: Summary) -> list[Section]:
    return [] if summary.gate is None else [[gate_grid(summary)]]


def remarks(summary: Summary) -> Section:
    """Return the notices that the first screen leaves out."""
    rest = (notice for notice in summary.notice_records if notice.cause not in screen.URGENT)
    return [Paragraph(notices.sentence(notice), "warning") for notice in rest]


def explanations(summary: Summary) -> Section:
    """Return the findings that say why or where a checker does worse."""
    blocks: Section = []
    for finding in summary.finding_records:
        if finding.shows in (Shows.FLAGS_TWINS, Shows.CAUSE, Shows.CORRELATION):
            blocks.append(Paragraph(f"{finding.detector} {finding.text.removesuffix(finding.remedy or '')}".rstrip()))
            blocks += [Command("", finding.remedy)] if finding.remedy else []
    return blocks


def details(summary: Summary) -> list[Section]:
    def grids() -> Iterator[Grid]:
        yield from [decision.options_grid(summary.decision)] if summary.decision else ()
        yield from comparison.ranking_grids(summary.ranking)
        yield from (tables.catch_grid(summary, detector) for detector in screen.columns(summary))
        yield tables.size_grid(summary)
        yield from tables.matched_grids(summary)
        yield tables.unique_grid(summary)
        yield from tables.factor_grids(summary)
        yield from tables.slice_grids(summary)
        yield from (tables.pair_grid(summary, detector) for detector in screen.columns(summary))
        yield tables.cases_grid(summary, 4)
        yield Grid("Key", [], [], tables.KEY)

    return [explanations(summary), *apart(grids()), [Command("To repeat it", repeating_command(summary))]]


def estimate(plan: Mapping[str, Any]) -> Grid:
    def row(name: str, work: Mapping[str, Any]) -> Sequence[str]:
        guess = " (a guess)" if work["calls"] and not work["measured"] else ""
        counts = [f"{work['calls']:,}", f"{work['cached']:,}", f"~{work['tokens']:,}"]
        return [name, work["host"] or "no host", *counts, f"{timedelta(seconds=round(work['seconds']))}{guess}"]

    rows, notes = [row(work["detector"], work) for work in plan["detectors"]], []
    if writer := plan.get("writer"):
        rows.insert(0, row(f"{writer['name']} (writer)", writer))
        notes += [f"The writer: {warning}" for warning in writer["warnings"]]
        if writer["more_texts"]:
            notes.append(
                f"The edits still to be written will add up to {writer['more_texts']:,} texts for each checker."
            )
    notes += plan["notices"]
    notes += [f"The calls include {tables.describe_factor(FactorInfo(**factor))}" for factor in plan.get("factors", ())]
    notes += [f"{work['detector']}: {warning}" for work in plan["detectors"] for warning in work["warnings"]]
    notes += ["Hosts that a function of your own calls are not listed.", f"Cache: {plan['cache'] or 'off'}"]
    title = f"Dry run: {plan['cases']} cases{', and those still to be written' if writer and writer['calls'] else ''}"
    return Grid(title, ["checker", "text goes to", "calls", "known", "tokens", "time"], rows, notes, labels=2)
