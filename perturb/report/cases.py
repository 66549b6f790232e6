"""Choosing the cases behind a figure, and each as a JSON record."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from perturb.errors import BadInput, unknown
from perturb.records import Decline, Verdict
from perturb.stats.explain.levels import Level, levels_of
from perturb.stats.outcomes import WITHOUT_SCORE, Outcome, classify
from perturb.stats.sizes import BANDS, by_band
from perturb.stats.table import RunTable, State, Table, sides_by_column
from perturb.stats.uncertainty import Flags
from perturb.store.contents import Contents

MISSED, CAUGHT, ERRORS, FALSE_ALARMS, TWINS_FLAGGED = ONLY = (
    "missed",
    "caught",
    "errors",
    "false-alarms",
    "twins-flagged",
)


def _check_known(what: str, name: str | None, known: Iterable[str]) -> None:
    if name is not None and name not in (names := list(known)):
        raise unknown(what, name, names)


def size_bands(run: RunTable) -> dict[str, str]:
    """Return the band of each case that the size table counts, by case id."""
    bands = (pair for table in run.kinds.values() for pair in by_band(table)[0].items())
    return {case.id: band for band, table in bands for case in table.cases}


@dataclass(frozen=True)
class CaseFilter:
    case_id: str | None = None
    kind: str | None = None
    detector: str | None = None
    size: str | None = None
    only: str | None = None
    level: str | None = None  # FACTOR=LEVEL, or a factor alone for all its levels

    def apply(self, run: RunTable) -> Iterator[Table]:
        _check_known("kind in this run:", self.kind, run.kinds)
        _check_known("detector in this run:", self.detector, run.manifest.detector_names)
        _check_known("size", self.size, BANDS)
        _check_known("filter", self.only, ONLY)
        bands = size_bands(run) if self.size else {}
        for table in self._candidates(run):
            table = table.take(
                [self.kind in (None, c.kind) and self.size in (None, bands.get(c.id)) for c in table.cases]
            )
            if self.only == FALSE_ALARMS and not self.level:
                table = table.take([case.untouched for case in table.cases]).originals()
            if self.only:
                names = [self.detector] if self.detector else run.manifest.detector_names
                table = table.take(
                    np.any([np.zeros(len(table), bool), *(self._matches(table, n) for n in names)], axis=0)
                )
            yield table

    def _candidates(self, run: RunTable) -> list[Table]:
        """Rejected cases stand behind no figure, so they show only when asked for by id."""
        if self.level:
            tables = [level.good if self.only == FALSE_ALARMS else level.cases for level in _levels(run, self.level)]
            return [self._named(table) for table in tables] if self.case_id else tables
        if self.case_id is not None:
            for table in (run.everything.take(run.parts == "cases"), run.everything):
                if len(named := self._named(table)):
                    return [named]
            raise BadInput(f"The run has no case or item {self.case_id!r}. `perturb show RUN` lists the cases.")
        if self.only == FALSE_ALARMS and not (self.kind or self.size):
            return [run.good]
        if self.only == ERRORS:
            edited = {case.item_id for case in run.contents.cases if case.untouched}
            others = run.good.take([case.item_id not in edited for case in run.good.cases])
            return [run.cases, others, run.kept("borrowed", "varied")]
        return [run.cases]

    def _named(self, table: Table) -> Table:
        return table.take([self.case_id in (case.id, case.id.rpartition("@")[0], case.item_id) for case in table.cases])

    def _matches(self, table: Table, detector: str) -> Flags:
        outcomes = classify(table, detector)
        names = outcomes.names(table.must_flag, table.paired)
        if self.only == ERRORS:
            return np.asarray((names == Outcome.ERROR) | (outcomes.twin_state == State.FAILED))
        if self.only == TWINS_FLAGGED:
            return outcomes.twin_flagged
        wanted = {MISSED: [Outcome.MISSED, Outcome.TWIN_FLAGGED], CAUGHT: [Outcome.CAUGHT, Outcome.FLIPPED]}
        return np.isin(names, wanted.get(self.only or "", [Outcome.FALSE_ALARM]))


def _levels(run: RunTable, asked: str) -> list[Level]:
    factor, equals, name = (part.strip() for part in asked.partition("="))
    every = levels_of(run)
    _check_known("factor or slice in this run:", factor, dict.fromkeys(level.factor for level in every))
    levels = [level for level in every if level.factor == factor]
    _check_known(f"level of {factor}:", name if equals else None, (level.name for level in levels))
    return [level for level in levels if not equals or level.name == name]


def verdict_records(table: Table, detector: str) -> Iterator[dict[str, Any]]:
    """Yield, for each row, what became of it and the verdict on each of its sides."""
    at, outcomes = table.position(detector), classify(table, detector)
    flags = np.stack([outcomes.original_flagged, outcomes.flagged, outcomes.twin_flagged], axis=1).tolist()
    for row, name in enumerate(outcomes.names(table.must_flag, table.paired).tolist()):
        record: dict[str, Any] = {"outcome": name}
        if (twin_state := outcomes.twin_state[row]) != State.NO_TEXT:
            scored = "flagged" if flags[row][2] else Outcome.PASSED.value
            record["twin_outcome"] = str(WITHOUT_SCORE.get(twin_state, scored))
        sides = zip(
            sides_by_column(table.cases[row]), table.verdicts[at, row], table.states[at, row], flags[row], strict=True
        )
        for side, verdict, state, flagged in sides:
            if side and verdict and state != State.NOT_CHECKED:
                fields = verdict.model_dump(mode="json", include=set(Verdict.model_fields))
                record[side] = fields | {"flagged": flagged if outcomes.scored[row] else None}
        yield record


def case_records(run: RunTable, table: Table) -> Iterator[dict[str, Any]]:
    verdicts = {name: verdict_records(table, name) for name in run.manifest.detector_names}
    for case in table.cases:
        reviews = {}
        if case.item_id in run.labelled:
            reviews["original"] = "unsupported" if run.labelled[case.item_id] else "supported"
        if case.paired and (review := run.contents.reviews.get(case.id)):
            reviews["edited"] = review.label
        of_case = {name: next(records) for name, records in verdicts.items()}
        yield case.model_dump(mode="json") | {"verdicts": of_case, "reviews": reviews}


def chosen_declines(
    contents: Contents, declines: list[Decline], item_id: str | None, kind: str | None
) -> list[Decline]:
    _check_known("kind in this run:", kind, (info.name for info in contents.manifest.kinds))
    met = {decline.item_id for decline in declines} | {case.item_id for case in contents.everything}
    if item_id is not None and item_id not in met:
        raise BadInput(f"No kind tried the item {item_id!r}. Check its id; with --n all, every clean answer is tried.")
    return [decline for decline in declines if item_id in (None, decline.item_id) and kind in (None, decline.kind)]
