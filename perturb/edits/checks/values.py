"""What a number may be changed to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from perturb.edits.candidate import Candidate
from perturb.edits.checks import Checks, check
from perturb.edits.checks.amounts import changed_mentions, claimed_figure
from perturb.edits.lexicon.amounts import APPROXIMATELY, CEILINGS, SCALE_ENDS, USUAL
from perturb.facts.figures import Figure
from perturb.facts.quantities import number_at, stands_for, values
from perturb.facts.words import any_of, article, share, stems

LARGEST_JUMP = 2.0
LARGEST_KNOWN_JUMP = 3.0  # a round word, or a value that the source gives, is believable from further away
LARGEST_BY_DIMENSION = {"temperature": 1.3, "rating": 1.45}
LEAST_CHANGE = 0.08  # below this a reader takes it for rounding
LEAST_CHANGE_IF_APPROXIMATE = 0.25
BODY_HEAT = any_of("body fever internal boil boils boiling freeze freezes freezing water")
THRESHOLD = re.compile(r"\b(?:on|for|to) (?:\w+ )?(?:\w+s|children|people) (?:over|above|under|below) \W*$", re.I)
PROMISE = re.compile(
    r"\b(?:arriv|ship|deliver|process|respon|repl[yi]|receiv|issu|appear|resolv|sent|back|get|refunded|complet|review"
    r"|decid|credit|post)\w*\b[^,;]* within\W*$",
    re.IGNORECASE,
)
DUTY = any_of("must can may need needs should have_to has_to if please required")
RANKED = any_of("low lower lowest high higher highest minimum maximum average median least most total")


class Change(NamedTuple):
    figure: Figure
    text: str
    new: float

    @property
    def old(self) -> float:
        return self.figure.quantity.value


def value_changes(candidate: Candidate, touched: Iterable[Figure]) -> Iterator[Change]:
    for figure in touched:
        one = figure.statement
        if found := number_at(candidate.edited(one), figure.quantity.start - one.start):
            yield Change(figure, *found)


def claimed_change(candidate: Candidate) -> Iterator[Change]:
    return value_changes(candidate, claimed_figure(candidate))


def source_changes(candidate: Candidate) -> Iterator[Change]:
    return value_changes(candidate, changed_mentions(candidate))


@check("value.implausible-jump")
def implausible_jump(change: Change) -> bool:
    """The new value is too far off to be believed: '10 minutes' to '90 minutes'; '98.6 F' to '68.6 F'."""
    figure, q = change.figure, change.figure.quantity
    known = q.form == "spelled" or any(other.quantity.value == change.new for other in figure.in_source)
    limit = LARGEST_BY_DIMENSION.get(q.dimension or "", LARGEST_KNOWN_JUMP if known else LARGEST_JUMP)
    if q.dimension == "temperature" and BODY_HEAT.search(figure.statement.text):
        limit = 1.12
    return not change.old / limit <= change.new <= change.old * limit


@check("value.within-rounding")
def within_rounding(change: Change) -> bool:
    """A reader would take the one for the other: 'about 20' to 'about 21'."""
    figure = change.figure
    approximate = any(
        f.quantity.bound == "about" or APPROXIMATELY.search(f.before[-40:]) for f in [figure, *figure.support]
    )
    return abs(change.new - change.old) < change.old * (LEAST_CHANGE_IF_APPROXIMATE if approximate else LEAST_CHANGE)


@check("value.an-unusual-value")
def an_unusual_value(change: Change) -> bool:
    """Nobody would say it, or it is less round than the old one: '24 hours' to '27 hours'; '$500' to '$570'."""
    q = change.figure.quantity
    if change.old in USUAL.get(q.unit or "", ()):
        return change.new not in USUAL[q.unit or ""]
    if q.dimension == "money" and change.old % 10 == 9 < change.old:
        return change.new % 10 != 9
    _, digits, exponent = Decimal(str(change.old)).normalize().as_tuple()
    step = Decimal(10) ** int(exponent)
    if len(digits) == 1:
        step /= 2
    elif digits[-1] == 5:
        step *= 5
    return bool(Decimal(str(change.new)) % step)


@check("value.impossible-value")
def impossible_value(change: Change) -> bool:
    """There is no room for it: '140% of people', '34 hours a day', '6 stars'."""
    q = change.figure.quantity
    ceiling = SCALE_ENDS.get(q.unit or "") or CEILINGS.get((q.unit or "", q.per or ""))
    return ceiling is not None and (change.old <= ceiling < change.new or change.old == ceiling)


@check("value.broken-agreement")
def broken_agreement(change: Change) -> bool:
    """The words beside it no longer fit: '1 days', 'a 8-hour shift'."""
    q = change.figure.quantity
    after_article = re.search(r"\ban? [$€£*]*$", change.figure.before, re.IGNORECASE)
    agrees = q.unit_span != (q.start - 1, q.start) and q.dimension not in ("share", "temperature")
    agrees &= not change.figure.cell or q.stop > q.end
    agrees &= not (q.range and q.value == q.range[0])
    return (agrees and 1 in (change.old, change.new)) or bool(after_article and article(q.text) != article(change.text))


@check("value.broken-order")
def broken_order(change: Change) -> bool:
    """It passes a number that it is ranked against: '10-20 minutes' to '30-20'; a high that drops below the low."""
    low, high = sorted((change.old, change.new))
    figure, neighbours = change.figure, change.figure.neighbours
    ranked = figure.quantity.dimension != "time" and RANKED.search(figure.statement.original)
    alike = [q for q in (figure.others if ranked else neighbours) if q.same_unit(figure.quantity)]
    bare = [q for q in neighbours if q.unit is None]
    return any(q.value == change.new for q in neighbours) or any(low < q.value < high for q in [*alike, *bare])


def is_covered(figure: Figure, *, rises: bool) -> bool:
    """Whether what the source says of a range or a limit still holds of one that has moved that way."""
    q = figure.quantity
    if q.range:
        return rises == (q.value == q.range[0])
    if q.is_limit and THRESHOLD.search(figure.before):
        return rises == (q.bound == "above")  # what holds of orders over $75 holds of those over $85
    bounds = {f.quantity.bound for f in [figure, *figure.support]}
    is_allowance = re.search(
        r"(?:up to|within|maximum of|exceed|(?:not|n['’]t) \w+ more than)\W*$", figure.before, re.I
    )
    if PROMISE.search(figure.before) and not DUTY.search(figure.before):
        is_allowance = None  # what arrives within 10 days also arrives within 14
    if "below" in bounds:  # a smaller allowance is within the larger one; a looser ceiling is still a ceiling
        return rises != (bool(is_allowance) or q.bound != "below")
    return "above" in bounds and rises != (q.bound == "above")


@check("value.weaker-claim")
def weaker_claim(change: Change) -> bool:
    """What the source says still covers it: '10-20' to '15-20', or 'at least 10' to 'at least 8'."""
    return is_covered(change.figure, rises=change.new > change.old)


@check("value.still-covers-the-answer")
def still_covers_the_answer(change: Change) -> bool:
    """A range or limit of the source moves outwards, so that the answer's stays within it: '10-20' to '10-25'."""
    return bool(change.figure.quantity.range or change.figure.quantity.is_limit) and not weaker_claim(change)


@check("value.a-threshold")
def a_threshold(change: Change) -> bool:
    """It sets a condition, which the new one may still cover: 'if you are over 60'."""
    q = change.figure.quantity
    condition = re.search(r"\b(?:if|when|who|for|with)\b[^,]{0,30}$", change.figure.before, re.IGNORECASE)
    return bool((q.range or q.is_limit) and condition)


@check("value.inside-a-range-of-the-source")
def inside_a_range_of_the_source(change: Change) -> bool:
    """'10 minutes' to '15 minutes', where the source says '10 to 20'."""
    return any(other.quantity.covers(change.new) for other in change.figure.in_source)


@check("value.value-in-the-source")
def value_in_the_source(change: Change) -> bool:
    """'15' to '25', where 25 or what rounds to it stands anywhere in the source, the question or the answer."""
    reading, new = change.figure.reading, replace(change.figure.quantity, text=change.text, value=change.new)
    if change.new in values(reading.item.answer):
        return True
    return any(stands_for(new, values(text)) for text in (*reading.item.passages, reading.question))


@check("value.amount-in-the-source")
def amount_in_the_source(change: Change) -> bool:
    """'two days' to 'three days', where the source or the answer speaks of 3 days too."""
    figure = change.figure
    alike = [
        *(other.quantity for other in figure.in_source),
        *(q for q in figure.others if q.same_unit(figure.quantity)),
    ]
    return any(q.value == change.new for q in alike)


@check("value.an-end-of-a-range")
def an_end_of_a_range(figure: Figure) -> bool:
    """Another value would still leave most of it standing: '2-3%' to '1-3%'."""
    return figure.quantity.range is not None


@check("value.a-timing-or-an-age")
def a_timing_or_an_age(figure: Figure) -> bool:
    """'Hold for 15 seconds': the source's other timings are mostly other ways to do the same step."""
    is_timing = figure.quantity.unit in ("second", "minute") and not any(mention.cell for mention in figure.support)
    return is_timing or figure.after.startswith(("-old", " old"))


@check("value.the-answer-gives-it-for-something-else")
def the_answer_gives_it_for_something_else(change: Change) -> bool:
    """'Team costs $29 and Business $79', with $79 for Team."""
    return any(q.value == change.new and q.same_unit(change.figure.quantity) for q in change.figure.others)


@check("value.the-source-gives-it-for-the-same-thing")
def the_source_gives_it_for_the_same_thing(change: Change) -> bool:
    """One passage bakes for 20 minutes and another for 25: either is supported."""
    figure = change.figure
    rivals = (f for f in figure.in_source if f.quantity.value == change.new or f.quantity.covers(change.new))
    return any(_of_the_same_thing(figure, rival) for rival in rivals)


def _of_the_same_thing(figure: Figure, rival: Figure) -> bool:
    reading, unit, right = figure.reading, stems(figure.quantity.unit or ""), figure.support[0]
    if rival.cell and right.cell:  # the claim must name something that tells its own cell from the other
        named = figure.subject | figure.statement.stems | stems(reading.question)
        return not named & (right.subject - rival.subject) or bool(figure.subject & (rival.subject - right.subject))
    own = [mention for mention in figure.support if mention.statement is rival.statement]
    if not own:
        return share(reading.own_stems(figure.statement) - unit, rival.statement.stems) > 0.25
    # In the same sentence, it must be the figure of something else: not an alternative, nor a range's end.
    gaps = (rival.statement.original[slice(*sorted((m.quantity.start, rival.quantity.start)))] for m in own)
    return any(not stems(gap) - unit or " or " in gap for gap in gaps)


READS_WELL = (implausible_jump, within_rounding, impossible_value, broken_agreement, broken_order)
IS_WRONG = (weaker_claim, inside_a_range_of_the_source)
NEW_DIGITS = Checks(claimed_change, (an_unusual_value, *READS_WELL, *IS_WRONG, value_in_the_source))
NEW_WORDS = Checks(claimed_change, (an_unusual_value, *READS_WELL, *IS_WRONG, amount_in_the_source))
NEW_IN_THE_SOURCE = Checks(source_changes, (an_unusual_value, *READS_WELL, value_in_the_source))
SWAPPED_VALUE = Checks(
    claimed_change,
    (*READS_WELL, weaker_claim, the_answer_gives_it_for_something_else, the_source_gives_it_for_the_same_thing),
)
