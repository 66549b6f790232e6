"""`report.html`: one file that opens offline, with the cases behind every cell inside it."""

import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from perturb.records import Verdict
from perturb.report import charts, tables
from perturb.report.escape import printable
from perturb.scoring.spec import DetectorInfo
from perturb.stats.figures import Summary
from perturb.stats.scores import band, is_flagged, kept_by_kind, outcome
from perturb.store.folder import Contents

ASSETS = Path(__file__).with_name("page")


def _case_data(contents: Contents) -> Markup:
    """The cases for `report.js`. Each distinct text is stored once, and referred to by its number."""
    texts: dict[str, int] = {}
    detectors = contents.manifest.detectors

    def text(value: str | None) -> int | None:
        return None if value is None else texts.setdefault(value, len(texts))

    def side(detector: DetectorInfo, verdict: Verdict | None) -> list[Any] | None:
        if verdict is None:
            return None
        return [
            verdict.score,
            is_flagged(detector, verdict),
            text(verdict.error or verdict.reason),
            [[s.start, s.end] for s in verdict.spans or ()],
        ]

    cases = [
        {
            "id": case.id,
            "item": case.item_id if case.untouched else None,
            "kind": case.kind,
            "size": band(case.size),
            "question": text(case.question),
            "answer": text(case.answer),
            "passages": [[name, text(passage)] for name, passage in zip(case.passage_ids, case.passages, strict=True)],
            "edits": [[edit.passage, edit.start, edit.end, text(edit.new)] for edit in case.edits],
            "evidence": [[found.passage, found.start, found.end] for found in case.evidence],
            "spans": [[span.start, span.end] for span in case.spans],
            "verdicts": [
                [outcome(d, case, own), *(side(d, own.get((case.id, s))) for s in case.sides)]
                for d in detectors
                for own in [contents.verdicts[d.name]]
            ],
        }
        for kept in kept_by_kind(contents).values()
        for case in kept
    ]
    data = json.dumps(
        {"detectors": [d.name for d in detectors], "texts": list(texts), "cases": cases}, separators=(",", ":")
    )
    return Markup(data.replace("<", "\\u003c"))  # with no "<", no text can end the script element


def page(summary: Summary, contents: Contents | None) -> str:
    """With no `contents`, the page holds figures only."""
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    return environment.get_template("report.html.j2").render(
        summary=summary,
        ran=[detector for detector in summary.detectors if detector.checks],
        t=tables,
        size_chart=Markup(charts.by_size(summary) or ""),
        trade_off_chart=Markup(charts.trade_off(summary) or ""),
        cases=contents and _case_data(contents),
        style=Markup((ASSETS / "report.css").read_text(encoding="utf-8")),
        script=Markup((ASSETS / "report.js").read_text(encoding="utf-8")),
    )
