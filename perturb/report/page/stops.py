"""What the page says of a checker at each stop of its slider. The scripts only swap these in, and count nothing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from perturb.report.escape import printable
from perturb.report.wording import findings, screen
from perturb.report.wording.names import GOOD_ANSWERS, description
from perturb.report.wording.numbers import fraction, percent, span
from perturb.scoring.combination import COMBINATION
from perturb.stats.checkers import DetectorSummary
from perturb.stats.curve import Curve, main_errors
from perturb.stats.rates import Rate
from perturb.stats.summary import Summary, checker_findings
from perturb.stats.table import RunTable, oriented


class Cell(NamedTuple):
    """A cell with no rate has only its `counts`, which say why."""

    counts: str
    percent: str = ""
    likely: str = ""
    share: float | None = None

    @classmethod
    def of(cls, rate: Rate | str) -> "Cell":
        if isinstance(rate, str) or rate.rate is None:
            return cls(rate if isinstance(rate, str) else "all flagged before the edit")
        return cls(fraction(rate), percent(rate.rate), f"likely {span(rate.interval)}", round(rate.rate, 3))


class Stop(NamedTuple):
    threshold: float  # on the checker's own scale
    cells: list[int]  # for each row of the table, a position in the column's `cells`
    finding: int  # a position in the column's `findings`
    point: tuple[float, float] | None  # false alarms and errors caught, for the chart


def column_of(
    summary: Summary, run: RunTable, detector: DetectorSummary, curve: Curve | None, rows: Sequence[screen.Row]
) -> dict[str, Any]:
    """Each distinct cell and sentence is stored once. The stops rise on the checker's own scale."""
    cells: dict[Cell, int] = {}
    sentences: dict[str, int] = {}
    caught = curve.mean_catch(main_errors(run)) if curve else None

    def cell(row: screen.Row, at: int) -> int:
        rate = row.cells[detector.name]
        if curve and isinstance(rate, Rate):
            rate = (curve.false_alarms if row.kind == GOOD_ANSWERS else curve.catches[row.kind]).at(at)
        return cells.setdefault(Cell.of(rate), len(cells))

    def stop(at: int) -> Stop:
        said = checker_findings(run, detector, curve, at) if curve else []
        sentence = printable(findings.paragraph(summary, said)) if said else ""
        threshold, point = detector.threshold, None
        if curve and caught is not None:
            threshold = oriented(detector, float(curve.thresholds[at]))
            point = (round(curve.false_alarms.share[at], 4), round(caught[at], 4))
        return Stop(threshold, [cell(row, at) for row in rows], sentences.setdefault(sentence, len(sentences)), point)

    stops = sorted(stop(at) for at in range(len(curve.thresholds) if curve else 1))
    return {
        "name": detector.name,
        "about": description(detector),
        "high": detector.high,
        "members": list(detector.settings["thresholds"]) if detector.type == COMBINATION else [],
        "start": [at.threshold for at in stops].index(detector.threshold),
        "stops": stops,
        "cells": list(cells),
        "findings": list(sentences),
    }
