"""The cases that the page holds, as data for its scripts."""

from collections.abc import Iterable
from typing import Any

from perturb.records import Case, Edit, Side, VariedCase
from perturb.report.cards import plain_name
from perturb.report.cases import in_size_table
from perturb.scoring.info import DetectorInfo
from perturb.scoring.plan import not_checked
from perturb.stats.factors import headline_kinds
from perturb.stats.levels import Level, levels
from perturb.stats.schema import Summary
from perturb.stats.scores import outcome, twin_outcome
from perturb.stats.selection import band, kept, untouched_answers
from perturb.store.folder import Contents


def case_data(summary: Summary, contents: Contents) -> dict[str, Any]:
    """Each distinct text or case is stored once, and referred to by its number."""
    texts: dict[str, int] = {}
    detectors, sized = contents.manifest.detectors, in_size_table(contents)

    def text(value: str | None) -> int | None:
        return None if value is None else texts.setdefault(value, len(texts))

    def side(detector: DetectorInfo, case: Case, name: Side) -> list[Any] | None:
        verdict = contents.verdicts[detector.name].get((case.id, name))
        if verdict is None or not_checked(case, name, verdict):
            return None
        spans = [[span.start, span.end] for span in verdict.spans or ()]
        return [verdict.score, text(verdict.error or verdict.reason), spans, int(verdict.truncated)]

    def splices(edits: Iterable[Edit]) -> list[list[int | None]]:
        ordered = sorted(edits, key=lambda edit: (edit.start, edit.end))
        return [[edit.passage, edit.start, edit.end, text(edit.new)] for edit in ordered]

    def twin(case: Case) -> dict[str, Any]:
        verdicts = [[twin_outcome(d, contents.verdicts[d.name], case), side(d, case, "twin")] for d in detectors]
        return {"edits": splices(case.twin_edits()), "verdicts": verdicts}

    def record(case: Case, name: str, kind: str) -> dict[str, Any]:
        return {
            "id": name,
            "kind": kind,
            "expect": case.expect,
            "size": band(case.size) if case.id in sized and case.kind == kind else None,
            "question": text(case.question),
            "answer": text(case.answer),
            "passages": [[name, text(passage)] for name, passage in zip(case.passage_ids, case.passages, strict=True)],
            "edits": splices(case.edits),
            "evidence": [[found.passage, found.start, found.end] for found in case.evidence],
            "spans": sorted([span.start, span.end] for span in case.spans),
            "factors": case.factors | ({case.factor: case.level} if isinstance(case, VariedCase) else {}),
            "twin": twin(case) if case.twin_passages else None,
            "verdicts": [[outcome(contents, d, case), *(side(d, case, s) for s in case.sides)] for d in detectors],
        }

    records: list[dict[str, Any]] = []
    numbers: dict[tuple[str, bool], int] = {}

    def number(case: Case, *, clean: bool = False, name: str | None = None) -> int:
        """A `clean` case is an original alone, on which false alarms are counted."""
        if (case.id, clean) not in numbers:
            numbers[case.id, clean] = len(records)
            own = name or (f"{case.id}#original" if clean else case.id)
            records.append(record(case, own, "unchanged" if clean else case.kind))
        return numbers[case.id, clean]

    plain = [number(case) for case in kept(contents, contents.cases)]
    untouched = [number(case, clean=True, name=case.item_id) for case in untouched_answers(contents)]
    plotted = {(kind.name, kind.expect) for kind in headline_kinds(contents.manifest.kinds)}

    def behind(level: Level) -> dict[str, Any]:
        cases = [number(case) for case in level.cases if (case.kind, case.expect) in plotted]
        clean = [number(case, clean=True) for case in level.clean]
        return {"factor": level.factor, "level": level.name, "cases": cases, "untouched": clean}

    lists = [{"factor": None, "level": None, "cases": plain, "untouched": untouched}, *map(behind, levels(contents))]
    return {
        "detectors": [detector.model_dump(include={"name", "threshold", "high"}) for detector in detectors],
        "kinds": [[kind.name, plain_name(summary, kind.name)] for kind in summary.kinds],
        "cases": records,
        "lists": lists,
        "texts": list(texts),
    }
