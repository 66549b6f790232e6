"""When a number may be changed at all."""

import re
from itertools import combinations

from perturb.edits.candidate import Candidate
from perturb.edits.checks import Checks, check
from perturb.edits.lexicon.amounts import LABEL_WORDS
from perturb.facts.citations import without_citations
from perturb.facts.dates import date_parts
from perturb.facts.figures import Figure, figures, source_figures
from perturb.facts.quantities import values
from perturb.facts.words import FUNCTION_WORDS, any_of

ARITHMETIC = re.compile(
    r"=|\d\s*[x×*+÷]\s*[$\d]|\b(?:multipl\w+|divid\w+|equals?|equivalent|total of|adds? up)\b", re.I
)
WORKED_OUT = re.compile(r"\d\s*=|=\s*\$?\d|[Mm]ultiply")
SHARE_OF_WHOLE = any_of("remaining other rest half")
EXCHANGE = re.compile(r"[\s)*]*(?:\(|/|,?\s*or\b|,)\s*(?:about|around|approximately|roughly|or)?\s*[$€£¥]?", re.I)


def claimed_figure(candidate: Candidate) -> list[Figure]:
    """The number of the answer that the first splice touches or, from the source, takes away."""
    edit = candidate.edits[0]
    own = [figure for figure in figures(candidate.reading) if figure.statement is candidate.claim]
    if edit.passage is not None:
        return [f for f in own if any(mention.quantity.start == edit.start for mention in f.mentions)][:1]
    return sorted(own, key=lambda f: max(f.quantity.start - edit.end, edit.start - f.quantity.stop, 0))[:1]


def changed_mentions(candidate: Candidate) -> list[Figure]:
    """The numbers of the source that its splices touch."""
    changed = {(edit.passage, edit.start) for edit in candidate.edits}
    mentions = (mention for figure in claimed_figure(candidate) for mention in figure.mentions)
    return [mention for mention in mentions if (mention.statement.passage, mention.quantity.start) in changed]


@check("amount.digits-in-a-name")
def digits_in_a_name(figure: Figure) -> bool:
    """It names something, or is part of a fraction, a time or a date: 'Q10', 'Windows 10', 'step 4'."""
    q, words = figure.quantity, figure.before.split()
    if q.form not in ("plain", "spelled") or (q.text.startswith("0") and "." not in q.text):
        return True
    last = words[-1].lstrip("(*") if words else ""
    named = len(words) > 1 and last.isalpha() and last[0].isupper() and last.lower() not in FUNCTION_WORDS
    return q.dimension is None and (named or bool(LABEL_WORDS.fullmatch(last)))


@check("amount.not-an-amount")
def not_an_amount(figure: Figure) -> bool:
    """Nothing says what it counts, and the source does not have it in the same words: 'press 5'."""
    q = figure.quantity
    anchored = q.form == "plain" and q.value >= 10 and any(m.cell or figure.beside & m.beside for m in figure.mentions)
    return q.unit is None and not figure.cell and not anchored


@check("amount.from-the-question")
def from_the_question(figure: Figure) -> bool:
    """Asked about 30 days, the answer repeats '30 days'."""
    return figure.quantity.value in values(figure.reading.question)


@check("amount.no-evidence")
def no_evidence(figure: Figure) -> bool:
    """The answer says '15 minutes', and no sentence of the source on that subject does."""
    return not figure.evidence


@check("amount.frames-other-claims")
def frames_other_claims(figure: Figure) -> bool:
    """It sets the scene: 'over the next 14 days', 'In the first 2 weeks, ...', '12-year-olds'."""
    scene = re.search(r"\b(?:next|last|past) \**$|^(?:\S+ ){0,3}first \**$", figure.before)
    return bool(scene) or figure.after.startswith("-olds")


@check("amount.repeated-value")
def repeated_value(figure: Figure) -> bool:
    """The answer says it again: 'Stand for 17 minutes. After 17 minutes, serve.'"""
    q = figure.quantity
    others = figure.neighbours if figure.cell else figure.others
    return any(other.value == q.value and (None in (other.unit, q.unit) or other.same_unit(q)) for other in others)


@check("amount.counts-what-is-listed")
def counts_what_is_listed(figure: Figure) -> bool:
    """The answer shows how many there are: 'two types: fixed and metered'; 'the two men'."""
    if figure.quantity.dimension or figure.quantity.value > 12 or figure.quantity.unit == "time" or figure.cell:
        return False
    following = figure.statement.neighbour(1)
    listed = re.search(r"[:(]|\b(?:and|or|one|both|other)\b", figure.after) or (
        following and following.sentence.role == "item"
    )
    one_by_one = re.search(
        r"\b(?:both|pair|couple|the (?:first|second|other)|another)\b", figure.statement.original, re.I
    )
    return bool(listed or one_by_one or re.search(r"\b(?:the|these|all) $", figure.before, re.IGNORECASE))


@check("amount.half-of-a-conversion")
def half_of_a_conversion(figure: Figure) -> bool:
    """'350 F (175 C)', '1 cup (240 ml)', '5 feet 6 inches'."""
    q, sentence = figure.quantity, figure.statement.sentence
    for other in figure.neighbours:
        first, second = sorted((q, other), key=lambda one: one.start)
        gap = sentence.text[first.stop - sentence.start : second.start - sentence.start]
        if q.dimension and other.dimension == q.dimension and other.unit != q.unit and len(gap) < 30:
            return True
        if not (q.range and q.range == other.range) and (EXCHANGE.fullmatch(gap) or ("(" in gap and len(gap) < 25)):
            return True
    return False


@check("amount.half-of-a-paired-rate")
def half_of_a_paired_rate(figure: Figure) -> bool:
    """'$32 an hour, or $66,300 a year'."""
    q = figure.quantity
    alike = [other for other in figure.neighbours if other.same_unit(q) and not (q.range and q.range == other.range)]
    if any(other.per != q.per for other in alike):
        return True
    hours_in_a_year = (1900, 2200)
    ratios = (
        max(q.value, o.value) / min(q.value, o.value) for o in figure.others if o.same_unit(q) and o.value and q.value
    )
    return q.dimension == "money" and any(hours_in_a_year[0] < ratio < hours_in_a_year[1] for ratio in ratios)


@check("amount.share-of-a-whole")
def share_of_a_whole(figure: Figure) -> bool:
    """'50% water and 50% vinegar'."""
    q = figure.quantity
    if q.unit != "percent":
        return False
    shares = [other.value for other in figure.others if other.unit == "percent"][:12]
    groups = [*(group for size in range(4) for group in combinations(shares, size)), shares]
    return bool(SHARE_OF_WHOLE.search(figure.statement.text)) or any(abs(q.value + sum(g) - 100) < 1 for g in groups)


@check("amount.part-of-a-sum")
def part_of_a_sum(figure: Figure) -> bool:
    """Other numbers give it: '$10 plus $5, or $15 in all'; '50 of 200, or 25%'; 'the 3 days from May 1 to May 4'."""
    claim, whole = map(without_citations, (figure.statement.text, figure.statement.original))
    if ARITHMETIC.search(claim) or (not figure.cell and WORKED_OUT.search(whole)):
        return True
    if figure.quantity.unit == "percent" and len(figure.neighbours) > 1 and re.search(r"\bor $", figure.before):
        return True
    if (
        figure.quantity.dimension == "time"
        and sum(part.unit == "day" for part in date_parts(figure.statement.text)) > 1
    ):
        return True
    trios = (sorted([figure.quantity.value, a.value, b.value]) for a, b in combinations(figure.neighbours[:12], 2))
    return any(a > 1 and c in (a + b, a * b) for a, b, c in trios)


@check("amount.also-in-another-form")
def also_in_another_form(figure: Figure) -> bool:
    """The source has the value elsewhere too, where the change would not reach it: '15 days', and later 'fifteen'."""
    same = [other for other in source_figures(figure.reading) if other.quantity.value == figure.quantity.value]
    unreached = [
        f for f in same if f not in figure.mentions and f.quantity.form != "compound" and f.subject & figure.subject
    ]
    return bool(unreached) or any(mention.quantity.form != figure.quantity.form for mention in figure.mentions)


@check("amount.covered-by-another-figure")
def covered_by_another_figure(figure: Figure) -> bool:
    """With '15 minutes' gone from the source, its '10 to 20 minutes' or '16 minutes' would still do."""
    q = figure.quantity
    rivals = (
        f
        for f in figure.in_source
        if f not in figure.mentions and f.quantity.same_unit(q) and not (q.range and f.quantity.range == q.range)
    )
    return any(
        (f.quantity.covers(q.value) or abs(f.quantity.value - q.value) < 0.15 * q.value) and not f.cell for f in rivals
    )


STANDS_ALONE = (half_of_a_conversion, half_of_a_paired_rate, share_of_a_whole, part_of_a_sum)
IS_A_CLAIM = (digits_in_a_name, not_an_amount, from_the_question, no_evidence)
CLAIMED_FIGURE = Checks(claimed_figure, IS_A_CLAIM)
FIGURE_CHECKS = Checks(
    claimed_figure, (*IS_A_CLAIM, frames_other_claims, repeated_value, counts_what_is_listed, *STANDS_ALONE)
)
MENTION_CHECKS = (
    Checks(claimed_figure, (also_in_another_form,)),
    Checks(changed_mentions, (digits_in_a_name, *STANDS_ALONE)),
)
