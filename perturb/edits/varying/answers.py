"""A case with a shorter answer, or a longer one."""

import re
from collections.abc import Iterator

from perturb.edits.checks.borrowing import as_borrowed, in_another_voice, not_a_clean_sentence, points_elsewhere
from perturb.edits.excerpts import NARROWS
from perturb.edits.lexicon.words import BUILDS_ON_IT, POINTERS
from perturb.edits.varying.sides import Unsound, answers, at_stake, focus, followed_by, inputs, part
from perturb.facts.citations import CITATION
from perturb.facts.clauses import clause_of
from perturb.facts.reading import BARE, Reading
from perturb.facts.statements import Statement, statements
from perturb.facts.words import NEGATOR, share, stems
from perturb.records import Case, Item

FEWEST_ADDED, MOST_ADDED = 2, 12  # sentences
RELATED = 0.3  # the share of a claim's words that makes a sentence one about the same thing
OPENING_WORDS = 4


def reading(case: Case) -> Reading:
    return Reading(Item(id=case.item_id, question=case.question, passages=case.passages, answer=case.answer))


def stands_alone(claim: Statement) -> bool:
    """It does not lean on the sentence before it, nor on a heading that narrows it, as 'If you rent:' does."""
    opening = " ".join(claim.text.split()[:OPENING_WORDS])
    if len(claim.stems) <= BARE or POINTERS.search(opening) or BUILDS_ON_IT.match(claim.sentence.text):
        return False
    above = [one for one in claim.row[: claim.index] if one.announces]
    return len(above) < 2 and not any(NEGATOR.search(one.text) or NARROWS.match(one.text) for one in above)


def claim_alone(case: Case) -> Case:
    start, end, (claim,) = focus(case)
    if not (case.answer[:start] + case.answer[end:]).strip():
        raise Unsound("the answer is one claim already")
    if claim.not_a_claim or not stands_alone(claim):
        raise Unsound("the claim does not stand alone")
    if case.paired and not reading(case).evidence(claim):
        raise Unsound("the claim's evidence is not found")
    return part(case, start, end).model_copy(update={"excerpt": True})


def lengthened(case: Case) -> Case:
    added = list(dict.fromkeys(_borrowed(case)))[:MOST_ADDED]
    if len(added) < FEWEST_ADDED:
        raise Unsound("the source has too few sentences to add")
    return followed_by(case, " ".join(added))


def _borrowed(case: Case) -> Iterator[str]:
    """Sentences that every side's source has, and that say nothing about the claim at stake."""
    read, sides, disputed = reading(case), inputs(case), _disputed(case)
    said = [one.stems for text in answers(case) for one in statements(text, None)]
    for one in (one for one in read.source if one.is_prose):
        everywhere = all(any(one.sentence.text in text for text in side.passages) for side in sides)
        new = all(share(one.stems, own) < 2 * RELATED for own in said)
        if everywhere and new and not _bears_on(one, disputed) and one.as_evidence not in case.evidence:
            clause = clause_of(read, one)
            if not (not_a_clean_sentence(clause) or points_elsewhere(clause) or in_another_voice(clause)):
                yield as_borrowed(one)


def _disputed(case: Case) -> list[Statement]:
    """The sentences at stake, as they were and as the edit leaves them."""
    before = {one.sentence.text for one in statements(case.answer, None)}
    return [*at_stake(case), *(s for s in statements(case.edited_answer or "", None) if s.sentence.text not in before)]


def _bears_on(one: Statement, disputed: list[Statement]) -> bool:
    numbers = {quantity.value for quantity in one.quantities}
    return any(
        share(stems(claim.text), one.stems) >= RELATED or any(q.value in numbers for q in claim.quantities)
        for claim in disputed
    )


def repeated(case: Case) -> Case:
    """The answer's other claims, said again at its end."""
    disputed = _disputed(case)
    if case.expect == "flag" and not disputed:
        raise Unsound("no one claim is at stake")
    others = (one for one in statements(case.answer, None) if one.is_prose and not one.not_a_claim)
    again = [one.sentence.text for one in others if stands_alone(one) and one not in disputed]
    again = [
        text if re.search(rf"[.!]\W*$|\.\W*(?:{CITATION.pattern})\W*$", text, re.I) else f"{text}." for text in again
    ]
    if not again:
        raise Unsound("no other claim stands alone")
    return followed_by(case, " ".join(again))
