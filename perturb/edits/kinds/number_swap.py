"""A number becomes another of the source: the wrong cell of a table, field of a record, or figure of a text."""

import random
from collections.abc import Iterator
from functools import partial

from perturb.edits.candidate import Candidate, Obstacle, Place, Proposal
from perturb.edits.checks import Checks
from perturb.edits.checks.amounts import FIGURE_CHECKS, claimed_figure
from perturb.edits.checks.values import SWAPPED_VALUE, a_timing_or_an_age, an_end_of_a_range
from perturb.edits.kind import Context, RuleKind, shuffled
from perturb.edits.kinds.numbers import NO_FIGURE, numerals
from perturb.facts.figures import Figure
from perturb.records import Family

MOST_RIVALS = 20


def _distance(right: Figure, other: Figure) -> int:
    """0 for the next cell in the same row or column; more for cells further off, and most for anything else."""
    same_text = right.statement.passage == other.statement.passage
    if not (right.cell and other.cell and same_text):
        return len(right.statement.row)
    in_line = right.statement is other.statement or right.cell.label == other.cell.label
    return abs(right.statement.index - other.statement.index) if in_line else len(right.statement.row) - 1


def _is_alike(figure: Figure, other: Figure) -> bool:
    """The same measure: by unit and period or, for bare numbers of a record, by a word of their keys."""
    q, theirs, right = figure.quantity, other.quantity, figure.support[0]
    if theirs.form != "plain" or theirs.value in (q.value, 0) or theirs.per != right.quantity.per:
        return False
    if theirs.unit is None:
        return bool(right.cell and other.cell and right.quantity.unit is None)
    return theirs.same_unit(right.quantity)


class NumberSwap(RuleKind):
    """Another value that the source gives for something else: the wrong cell, field or figure."""

    name = "number-swap"
    family = Family.NUMBERS
    wording = "swapped numbers"
    nothing_to_edit = NO_FIGURE
    checks = (FIGURE_CHECKS, Checks(claimed_figure, (a_timing_or_an_age, an_end_of_a_range)), SWAPPED_VALUE)

    def propose(self, context: Context, rng: random.Random) -> Iterator[Proposal]:
        for figure in numerals(context.reading, rng):
            place = Place(figure.statement, figure.quantity.start, figure.quantity.end)
            if not figure.support:
                yield Obstacle("no evidence", place)
                continue
            right = figure.support[0]
            rescaled = figure.quantity.value / right.quantity.value  # a table may count in thousands
            rivals = shuffled((other for other in figure.in_source if _is_alike(figure, other)), rng)
            for other in sorted(rivals, key=partial(_distance, right))[:MOST_RIVALS]:
                edit = figure.changed_to(figure.numeral(other.quantity.value * rescaled))
                origin = {"row": "table", "field": "record"}.get(other.statement.sentence.role, "prose")
                evidence = list(dict.fromkeys([*figure.evidence, other.statement]))
                yield Candidate(context.reading, [edit], figure.statement, evidence, factors={"origin": origin})
            yield Obstacle("the source has no other value of that unit", place)
