"""`perturb.views`: what the API returns, laid out for `rich` as the command line prints it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.console import Group, RenderableType

from perturb.records import WRITTEN, Case, Input
from perturb.records.kind import NOT_ENGLISH
from perturb.report.blocks import Grid, apart, naming
from perturb.report.escape import printable
from perturb.report.text.case import answer_view, case_view
from perturb.report.text.terminal import Document, plain
from perturb.report.wording import comparison as comparison_wording
from perturb.report.wording import decision as decision_wording
from perturb.report.wording import documents, tables
from perturb.stats.decide.record import Decision
from perturb.stats.ranking import Comparison
from perturb.stats.summary import Summary

__all__ = ["case", "comparison", "decision", "declines", "estimate", "listing", "printable", "summary"]

Json = Mapping[str, Any]


def summary(figures: Json, *, full: bool = False, run: str = "RUN", page: Path | None = None) -> RenderableType:
    """Lay out `Run.summary`. The commands that follow it name the folder `run`, and the report `page`."""
    return Document(documents.report(Summary.model_validate(figures), full=full, run=run, page=page))


def case(record: Json | Case | Input, *, whole_source: bool = False) -> RenderableType:
    """Lay out one record from `Run.show`; or a `Case` or an answer to label, which have no verdicts."""
    if isinstance(record, Input):
        return answer_view(record)
    if isinstance(record, Case):
        return case_view(record, None, whole_source=whole_source)
    return case_view(Case.model_validate(record), record["verdicts"], whole_source=whole_source)


def comparison(compared: Json, figures: Json | None = None) -> RenderableType:
    """Lay out `Run.compare`. With the summary of one run, it shows the matched thresholds too."""
    matched = tables.matched_grids(Summary.model_validate(figures)) if figures else ()
    *grids, notes = comparison_wording.sections(Comparison.model_validate(compared))
    return Document([*grids, *apart(matched), notes])


def decision(decided: Json, *, run: str = "RUN") -> RenderableType:
    """Lay out `Run.decide`."""
    record = Decision.model_validate(decided)
    return Document(naming(run, [decision_wording.lead(record), [decision_wording.options_grid(record)]]))


def estimate(plan: Json) -> RenderableType:
    """Lay out `perturb.estimate`."""
    return Document([[documents.estimate(plan)]])


def listing(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> RenderableType:
    """Lay out a table of words."""
    return Document([[Grid(title, header, [*rows], [] if rows else ["None yet."], labels=len(header))]])


def declines(records: Iterable[Json]) -> RenderableType:
    """Lay out `Run.declined`: each answer, and under it each kind's reasons with the words considered."""
    by_item: dict[str, list[Json]] = {}
    for record in records:
        by_item.setdefault(record["item_id"], []).append(record)
    lines = []
    for item, reasons in by_item.items():
        lines.append(plain(item, "bold"))
        for record in _alike_together(reasons):
            line = plain(f"  {record['kind']}: {record['reason']}")
            if record["text"]:
                where = " (in the source)" if record["start"] is None else ""
                line.append(printable(f"  “{' '.join(record['text'].split())}”{where}"), "cyan")
            if record.get("proposal"):
                line.append(printable(f"  “{' '.join(record['proposal'].split())}” (the writer's words)"), "cyan")
            if record["reason"] == NOT_ENGLISH:
                line.append("; --writer edits any language")
            lines.append(line)
    return Group(*lines)


def _alike_together(records: Sequence[Json]) -> list[Json]:
    """One line serves the kinds that a writer's one reply failed in the same way."""
    merged: dict[object, Json] = {}
    for number, record in enumerate(records):
        key = (record["reason"], record.get("proposal")) if record["kind"].startswith(f"{WRITTEN}:") else number
        merged[key] = {**record, "kind": f"{merged[key]['kind']}, {record['kind']}"} if key in merged else record
    return [*merged.values()]
