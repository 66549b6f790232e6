"""The cases that the page holds, as data for its scripts. `assets/case-data.js` names each field."""

from collections.abc import Hashable, Iterable
from itertools import product
from typing import Any

import numpy as np

from perturb.portable.redaction import redact_message
from perturb.records import Case, Edit, VariedCase, Verdict
from perturb.report.cases import size_bands
from perturb.report.wording.names import GOOD_ANSWERS, good_answers, kind_name
from perturb.stats.explain.levels import levels_of
from perturb.stats.outcomes import WITHOUT_SCORE, Outcomes, classify
from perturb.stats.summary import Summary
from perturb.stats.table import RunTable, State, Table


def outcome_names() -> list[str]:
    """Return the outcome for each value of five bits: must flag, paired, and the flags on original, edit and twin.

    The scripts look a case up here, so that they hold no second definition of a catch.
    """
    must_flag, paired, *flags = np.array(list(product([False, True], repeat=5))).T
    scored = np.full(len(paired), State.SCORED, dtype=np.int8)
    return list(Outcomes(scored, scored, *flags).names(must_flag, paired).tolist())


class TextNumbers:
    """Numbers each distinct value. A tuple is stored as its members' numbers, and a text as those of its paragraphs."""

    def __init__(self) -> None:
        self.entries: list[Any] = []
        self._numbers: dict[Hashable, int] = {}

    def __call__(self, value: Hashable) -> int:
        if value not in self._numbers:
            entry: Any = value
            if isinstance(value, tuple):
                entry = [self(member) for member in value]
            elif isinstance(value, str) and "\n\n" in value:
                entry = {"p": [self(paragraph) for paragraph in value.split("\n\n")]}
            self._numbers[value] = len(self.entries)
            self.entries.append(entry)
        return self._numbers[value]


class CaseWriter:
    """Stores each distinct text, list and case once, and refers to it by its number."""

    def __init__(self, run: RunTable) -> None:
        self.run, self.bands, self.number = run, size_bands(run), TextNumbers()
        self.records: list[list[Any]] = []
        self._positions: dict[tuple[str, bool], int] = {}

    def add(self, table: Table, *, are_good: bool = False) -> list[int]:
        """Return the numbers of a table's cases. Good answers are originals without their edits."""
        states = np.array([classify(table, info.name).state for info in table.detectors]).T.tolist()
        for row, case in enumerate(table.cases):
            if (case.id, are_good) not in self._positions:
                self._positions[case.id, are_good] = len(self.records)
                verdicts = [
                    [WITHOUT_SCORE.get(state, 0), *map(self._verdict, sides[: 3 if case.twin_passages else 2])]
                    for state, sides in zip(states[row], table.verdicts[:, row], strict=True)
                ]
                self.records.append([*self._case(case, are_good), verdicts])
        return [self._positions[case.id, are_good] for case in table.cases]

    def _verdict(self, verdict: Verdict | None) -> Any:
        if verdict is None:
            return 0
        spans = tuple((span.start, span.end) for span in verdict.spans or ())
        remark = redact_message(verdict.error) if verdict.error else verdict.reason
        return [verdict.score, self.number((remark, spans, int(bool(verdict.truncated))))]

    def _splices(self, edits: Iterable[Edit]) -> tuple[Any, ...]:
        return tuple((e.passage, e.start, e.end, e.new) for e in sorted(edits, key=lambda edit: (edit.start, edit.end)))

    def _case(self, case: Case, is_good: bool) -> list[Any]:
        varied = isinstance(case, VariedCase)
        name = (f"{case.id}#original" if varied else case.item_id) if is_good else case.id
        factors = case.factors | ({case.factor: case.level} if isinstance(case, VariedCase) else {})
        sort = (GOOD_ANSWERS if is_good else case.kind, case.expect, int(case.paired), self.bands.get(case.id))
        shared = (
            sort,
            case.question,
            case.answer,
            case.passages,
            case.passage_ids,
            self._splices(case.edits),
            self._splices(case.twin_edits()) if case.twin_passages else None,
            tuple((quote.passage, quote.start, quote.end) for quote in case.evidence),
            tuple(sorted((span.start, span.end) for span in case.spans)),
            tuple(factors.items()),
        )
        return [name, *map(self.number, shared)]


def case_data(summary: Summary, run: RunTable) -> dict[str, Any]:
    writer = CaseWriter(run)
    main = run.cases.take(run.cases.paired | run.cases.must_flag)
    lists: list[list[Any]] = [[None, None, writer.add(main), writer.add(run.good, are_good=True)]]
    for level in (level for level in levels_of(run) if level.groups):
        lists.append([level.factor, level.name, writer.add(level.groups[0][1]), writer.add(level.good, are_good=True)])
    return {
        "detectors": run.manifest.detector_names,
        "kinds": [
            [GOOD_ANSWERS, good_answers(summary)],
            *([kind.name, kind_name(summary, kind.name)] for kind in summary.kinds),
        ],
        "outcomes": outcome_names(),
        "cases": writer.records,
        "lists": lists,
        "values": writer.number.entries,
    }
