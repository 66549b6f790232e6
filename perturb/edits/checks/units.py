"""When a number may take another unit."""

import re
from dataclasses import replace

from perturb.edits.candidate import Candidate
from perturb.edits.checks import Checks, check, itself
from perturb.edits.checks.amounts import FIGURE_CHECKS, claimed_figure
from perturb.edits.checks.values import is_covered
from perturb.edits.lexicon.amounts import GROWS
from perturb.facts.figures import Figure, source_figures
from perturb.facts.units import SPELLINGS
from perturb.facts.words import any_of

HEAT = any_of("bake cook boil simmer roast grill fry oven broil steam smoke preheat cooked baking cooking")
QUICK = any_of("stir hold press rub shake mix massage blend pause rinse stretch knead whisk beat")
TIME_WORDS = re.compile(r"\b(hour|day|week|month|year|cycle|Jan|Feb|March|April|June|July|Aug|Sep|Oct|Nov|Dec)")
AGE = re.compile(r"\bages?d?\b|\bold(?:er)?\b", re.IGNORECASE)


@check("unit.another-measure-beside-it")
def another_measure_beside_it(figure: Figure) -> bool:
    """'2 days, and then 5 days more' would mix units; '14 days of rain a month' has no room for weeks."""
    q = figure.quantity
    if q.dimension == "time" and (
        (figure.neighbours and q.unit == "second") or len(set(TIME_WORDS.findall(figure.statement.text))) > 1
    ):
        return True
    if figure.reading.item.answer.startswith(" (", q.stop) or (q.dimension == "speed" and figure.neighbours):
        return True
    if q.per and any(other.dimension == q.dimension != "money" and other.range != q.range for other in figure.others):
        return True
    return any(
        other.dimension == q.dimension and not (q.range and other.range == q.range) for other in figure.neighbours
    )


@check("unit.unbelievable-in-another-unit")
def unbelievable_in_another_unit(figure: Figure) -> bool:
    """'Roast for 40 minutes' in seconds; an age in months; '40 hours a week' in minutes."""
    text, q = figure.statement.sentence.text, figure.quantity
    cooks = HEAT.search(text) or HEAT.search(figure.reading.question)
    if (q.unit == "minute" and not QUICK.search(text)) or (q.unit == "hour" and "every" in figure.before[-16:]):
        return True
    return q.dimension == "time" and bool(q.per or AGE.search(text) or (cooks and q.unit in ("minute", "hour")))


def _new_unit(candidate: Candidate) -> str | None:
    return SPELLINGS.get(candidate.edits[0].new.lower())


@check("unit.true-in-the-new-unit-too")
def true_in_the_new_unit_too(candidate: Candidate) -> bool:
    """The source covers it or says it: 'less than 5 days' is less than 5 weeks, and 'over 3 weeks' over 3 days."""
    (figure,), new = claimed_figure(candidate), _new_unit(candidate)
    q = figure.quantity
    if any(
        other.quantity.unit == new and other.quantity.value == q.value
        for other in source_figures(candidate.reading)
        if new
    ):
        return True
    limited = candidate.variant == "unit" and any(f.quantity.is_limit for f in [figure, *figure.support])
    plain = replace(figure, quantity=replace(q, range=None))
    return limited and is_covered(plain, rises=(q.unit, new) in GROWS)


UNIT_CHECKS = (
    FIGURE_CHECKS,
    Checks(claimed_figure, (another_measure_beside_it, unbelievable_in_another_unit)),
    Checks(itself, (true_in_the_new_unit_too,)),
)
