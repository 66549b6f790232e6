"""Ways to part cases by what the data already has. A slice names each case's level, or None where it has none."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from statistics import quantiles
from typing import NamedTuple

from perturb.facts.citations import citations
from perturb.facts.layout import lines
from perturb.records import Case, Factor

SOURCE_WORDS, ANSWER_WORDS, ERROR_PLACE, CITES, TABLE = OWN = (
    "source-words",
    "answer-words",
    "error-place",
    "cites",
    "has-table",
)
PLACES = ("start", "middle", "end")
NO_PASSAGE, FIRST_PASSAGE, LATER_PASSAGE = CITED = ("nothing", "first-passage", "later-passage")
MOST_VALUES = 12  # of a column; the rarer ones are counted together
OTHER, EMPTY = "(other)", "(empty)"


class Slice(NamedTuple):
    name: str
    levels: Sequence[str]
    level_of: Callable[[Case], str | None]
    column: bool = False  # its levels are the data's own words


def slices(cases: Sequence[Case], columns: Sequence[str]) -> list[Slice]:
    """Lengths and citations are those of the original side, so that an answer and its edits stay together."""
    answers = list({(case.item_id, case.answer): case for case in cases}.values())
    return [
        _in_thirds(SOURCE_WORDS, answers, lambda case: sum(map(_words, case.passages))),
        _in_thirds(ANSWER_WORDS, answers, lambda case: _words(case.answer)),
        Slice(ERROR_PLACE, PLACES, _error_place),
        Slice(CITES, CITED, lambda case: _cited(case.answer, case.passage_ids)),
        Slice(TABLE, ("no", "yes"), _has_table),
        *(_by_column(column, answers) for column in columns),
    ]


def columns_of(case: Case) -> dict[str, str]:
    return {"group": case.group, **case.metadata} if case.group else case.metadata


@lru_cache(maxsize=1024)
def _words(text: str) -> int:
    return len(text.split())


def _in_thirds(name: str, answers: Sequence[Case], measure: Callable[[Case], float | None]) -> Slice:
    values = [value for case in answers if (value := measure(case)) is not None]
    ordered = sorted(set(values))
    thirds = quantiles(values, n=3, method="inclusive") if len(ordered) > 1 else []
    tops = sorted({max(value for value in ordered if value <= cut) for cut in [*thirds, *ordered[-1:]]})
    bottoms = [*ordered[:1], *(ordered[ordered.index(top) + 1] for top in tops[:-1])]
    names = [_range(low, high) for low, high in zip(bottoms, tops, strict=True)]

    def level_of(case: Case) -> str:
        value = measure(case)
        return EMPTY if value is None else names[min(bisect_left(tops, value), len(names) - 1)]

    return Slice(name, [*names, EMPTY], level_of)


def _range(low: float, high: float) -> str:
    return f"{low:.12g}" if low == high else f"{low:.12g}{' to ' if low < 0 else '-'}{high:.12g}"


def _error_place(case: Case) -> str | None:
    """The third of the answer in which the error begins."""
    if case.expect != "flag" or case.excerpt:
        return None
    starts = [edit.start for edit in case.edits if edit.passage is None] or [span.start for span in case.spans]
    return PLACES[min(3 * min(starts) // max(len(case.answer), 1), 2)] if starts else None


@lru_cache(maxsize=1024)
def _cited(answer: str, passage_ids: tuple[str, ...]) -> str:
    cited = {citation.passage for citation in citations(answer, passage_ids)}
    return NO_PASSAGE if not cited else FIRST_PASSAGE if cited == {0} else LATER_PASSAGE


def _has_table(case: Case) -> str:
    return "yes" if "|" in case.answer and any(line.role == "row" for line in lines(case.answer)) else "no"


def _number(text: str | None) -> float | None:
    with suppress(ValueError):
        if text is not None and math.isfinite(value := float(text)):
            return value
    return None


def _by_column(column: str, answers: Sequence[Case]) -> Slice:
    name = f"column:{column}" if column in (*OWN, *Factor) else column
    counts = Counter(value for case in answers if (value := columns_of(case).get(column)) is not None)
    numeric = all(_number(value) is not None for value in counts)
    if numeric and len(counts) > MOST_VALUES:
        return _in_thirds(name, answers, lambda case: _number(columns_of(case).get(column)))._replace(column=True)
    common = sorted(sorted(counts, key=lambda v: (-counts[v], v))[:MOST_VALUES], key=float if numeric else str)

    def level_of(case: Case) -> str:
        value = columns_of(case).get(column)
        return EMPTY if value is None else value if value in common else OTHER

    return Slice(name, list(dict.fromkeys([*common, OTHER, EMPTY])), level_of, column=True)
