"""A run as arrays: a row for each case, with its kind, its source and each detector's three scores."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from perturb.records import Case, KindInfo, Side, VariedCase, Verdict
from perturb.scoring.info import DetectorInfo
from perturb.scoring.plan import applies, not_checked
from perturb.stats.sources import Links, links_of, number_sources
from perturb.stats.uncertainty import Flags, Floats, Integers
from perturb.store.contents import Contents

Objects = NDArray[np.object_]

# The columns of a row's scores. A case with no edit has its only score under EDITED, and an original that passes.
ORIGINAL, EDITED, TWIN = range(3)
BY_DETECTOR = ("verdicts", "scores", "states")


class State(IntEnum):
    """Whether a text has a score. Of the states of a case's original and edit, the higher one stands for the case."""

    NO_TEXT = -1
    SCORED = 0
    WAITING = 1
    FAILED = 2
    NOT_CHECKED = 3  # Recorded scores need not cover it.
    NOT_APPLICABLE = 4


def oriented(detector: DetectorInfo, score: Any) -> Any:
    """Turn a score or a threshold so that higher is worse. Turning it twice gives it back."""
    return score if detector.high == "unsupported" else 0 - score


def sides_by_column(case: Case) -> tuple[Side | None, Side, Side | None]:
    if not case.paired:
        return None, "original", None
    return "original", "edited", "twin" if case.twin_passages else None


def _objects(values: Sequence[Any]) -> Objects:
    return np.fromiter(values, dtype=object, count=len(values))


@dataclass(frozen=True, eq=False)
class Table:
    """Any rows of a run. The last three arrays are indexed by detector, row and column."""

    detectors: tuple[DetectorInfo, ...]
    cases: Objects
    keys: Objects  # They match a row with its like in another run, or at another level of a factor.
    original_keys: Objects
    kinds: NDArray[np.str_]
    must_flag: Flags
    paired: Flags
    links: Integers
    verdicts: Objects
    scores: Floats  # oriented, and NaN where there is none
    states: NDArray[np.int8]

    @classmethod
    def of(cls, contents: Contents, cases: Sequence[Case]) -> Self:
        """A varied case takes its key and its source from its plain case, so that padding makes no new source."""
        by_id = {case.id: case for case in contents.cases}
        plain = [by_id[case.base_id] if isinstance(case, VariedCase) else case for case in cases]
        items = {case.item_id: case for case in sorted(plain, key=lambda case: not case.excerpt)}
        links = {item_id: links_of(case) for item_id, case in items.items()}
        detectors, kinds = contents.manifest.detectors, np.array([case.kind for case in cases], dtype=str)
        texts = [(case, side) for case in cases for side in sides_by_column(case)]
        shape = (len(detectors), len(cases), 3)
        verdicts, scores, states = np.empty(shape, object), np.empty(shape), np.empty(shape, np.int8)
        for at, detector in enumerate(detectors):
            stored = contents.verdicts[detector.name]
            given = [stored.get((case.id, side)) if side else None for case, side in texts]
            verdicts[at] = _objects(given).reshape(-1, 3)
            raw = np.array([verdict and verdict.score for verdict in given], dtype=float)
            scores[at] = oriented(detector, raw).reshape(-1, 3)
            states[at] = np.reshape(
                [_state(*text, verdict) for text, verdict in zip(texts, given, strict=True)], (-1, 3)
            )
            unseen = [kind for kind in np.unique(kinds) if not applies(detector, contents.manifest.kind(kind))]
            states[at, np.isin(kinds, unseen), EDITED] = State.NOT_APPLICABLE
        return cls(
            detectors=detectors,
            cases=_objects(cases),
            keys=_objects([case.id for case in plain]),
            original_keys=_objects([(case.item_id, case.source_id, case.answer) for case in plain]),
            kinds=kinds,
            must_flag=np.array([case.expect == "flag" for case in cases], dtype=bool),
            paired=np.array([case.paired for case in cases], dtype=bool),
            links=np.array([links[case.item_id] for case in plain], dtype=np.int64).reshape(-1, len(Links._fields)),
            verdicts=verdicts,
            scores=scores,
            states=states,
        )

    def __len__(self) -> int:
        return len(self.cases)

    def take(self, rows: Any) -> Self:
        """Return the rows that a mask, a list of positions or a slice selects."""
        arrays = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        return replace(self, **{name: a[:, rows] if name in BY_DETECTOR else a[rows] for name, a in arrays.items()})

    def position(self, detector: str) -> int:
        return [info.name for info in self.detectors].index(detector)

    def detector(self, name: str) -> DetectorInfo:
        return self.detectors[self.position(name)]

    @cached_property
    def sources(self) -> Integers:
        return number_sources(self.links)

    def source_names(self) -> list[str]:
        """Name each row's source by the least `source_id` in it."""
        pairs = sorted(zip(self.sources.tolist(), (case.source_id for case in self.cases), strict=True), reverse=True)
        least = dict(pairs)
        return [least[source] for source in self.sources.tolist()]

    def originals(self) -> Self:
        """Return each distinct original once, as a case with no edit that should pass."""
        is_unseen = (self.states[:, :, EDITED] == State.NOT_APPLICABLE).any(axis=0)
        first: dict[object, int] = {}
        for row in np.argsort(is_unseen, kind="stable").tolist():
            first.setdefault(self.original_keys[row], row)
        table = self.take(sorted(first.values()))
        moved = table.paired & (table.states[:, :, EDITED] != State.NOT_APPLICABLE)
        blanks: list[tuple[Any, Any]] = [(table.verdicts, None), (table.scores, np.nan), (table.states, State.NO_TEXT)]
        for array, nothing in blanks:
            array[:, :, EDITED] = np.where(moved, array[:, :, ORIGINAL], array[:, :, EDITED])
            array[:, :, [ORIGINAL, TWIN]] = nothing
        cases = _objects([case.without_edit() if case.paired else case for case in table.cases])
        never = np.zeros(len(table), dtype=bool)
        return replace(table, cases=cases, keys=table.original_keys, must_flag=never, paired=never)


def _state(case: Case, side: Side | None, verdict: Verdict | None) -> State:
    if side is None:
        return State.NO_TEXT
    if verdict is None:
        return State.WAITING
    if verdict.error is None:
        return State.SCORED
    return State.NOT_CHECKED if not_checked(case, side, verdict) else State.FAILED


def matched_rows(first: Table, second: Table) -> tuple[Table, Table]:
    """Return the rows that both tables have, in the same order."""
    positions = {key: row for row, key in enumerate(second.keys)}
    rows = [row for row, key in enumerate(first.keys) if key in positions]
    return first.take(rows), second.take([positions[key] for key in first.keys[rows]])


def joint_sources(*tables: Table) -> list[Integers]:
    """Number the sources of several tables alike, for a figure that rests on them all."""
    sources = number_sources(np.concatenate([table.links for table in tables]))
    return np.split(sources, np.cumsum([len(table) for table in tables])[:-1])


def pools(kinds: Sequence[KindInfo]) -> dict[str, list[str]]:
    """Return the names of the kinds that are also counted together, by the name of their pool."""
    names = dict.fromkeys(kind.pool for kind in kinds if kind.pool)
    return {name: [kind.name for kind in kinds if kind.pool == name] for name in names}


class RunTable:
    """A run's table, and the rows behind each sort of figure. Cases that the user rejected stand behind none."""

    def __init__(self, contents: Contents) -> None:
        self.contents, self.manifest = contents, contents.manifest
        self.everything = Table.of(contents, contents.everything)
        self.labelled = contents.labelled_items()
        self.is_kept = np.array([not self._is_rejected(case) for case in self.everything.cases], dtype=bool)
        parts = {name: len(getattr(contents, name)) for name in ("cases", "untouched", "borrowed", "varied")}
        self.parts = np.repeat(list(parts), list(parts.values()))
        self.cases, self.good, self.varied = self.kept("cases"), self.kept("untouched").originals(), self.kept("varied")
        self.scored = [name for name in self.manifest.detector_names if contents.has_scores(name)]
        self.kinds = {kind.name: rows_of_kind(self.cases, kind) for kind in self.manifest.kinds}
        self.pools = {
            name: self.cases.take(np.isin(self.cases.kinds, kinds))
            for name, kinds in pools(self.manifest.kinds).items()
        }

    def _is_rejected(self, case: Case) -> bool:
        """The user found its edit unfair, or labelled its answer otherwise than the case takes it to be."""
        plain_id = case.base_id if isinstance(case, VariedCase) else case.id
        review = self.contents.reviews.get(plain_id) if case.paired else None
        is_real_error = case.expect == "flag" and not case.paired
        is_mislabelled = self.labelled.get(case.item_id) is (not is_real_error)
        return is_mislabelled or (review is not None and review.label != "valid")

    def kept(self, *parts: str) -> Table:
        return self.everything.take(self.is_kept & np.isin(self.parts, parts))

    @cached_property
    def answers(self) -> Table:
        """Every whole answer that the run has scored, right or wrong. Those of the sample come first."""
        is_whole = np.array([not case.excerpt for case in self.everything.cases], dtype=bool)
        rows = [np.flatnonzero(is_whole & (self.parts == part)) for part in ("untouched", "cases")]
        return self.everything.take(np.concatenate(rows)).originals()

    @cached_property
    def real_errors(self) -> Table | None:
        """The errors that came with the data: its labelled hallucinations, or else the user's own pairs."""
        unpaired = [self.kinds[kind.name] for kind in self.manifest.kinds if not kind.paired]
        return next((rows for rows in (*unpaired, *self.pools.values()) if len(rows)), None)


def rows_of_kind(table: Table, kind: KindInfo) -> Table:
    """The good answers that `natural` holds beside its hallucinations are left out."""
    return table.take((table.kinds == kind.name) & (table.must_flag == (kind.expect == "flag")))
