"""When text that moves from the source into the answer is unsupported there, and nothing else is."""

import re

from perturb.edits.candidate import Candidate
from perturb.edits.checks import Checks, check, itself
from perturb.edits.checks.borrowing import FITS_THE_ANSWER, READS_AS_A_SENTENCE, borrowed_sentences
from perturb.facts.clauses import Clause
from perturb.facts.quantities import values
from perturb.facts.reading import Reading
from perturb.facts.statements import Statement
from perturb.facts.words import content_words, is_negated, share, stem, stems
from perturb.records import splice

LEAST_NEW_WORDS = 3  # that the rest of the source and the answer lack
# Of the words of a sentence with no number or name of its own: those that are new, and that another sentence holds.
LEAST_NEW_SHARE, MOST_ECHOED = 0.6, 0.35
MOST_ELSEWHERE = 0.5  # the share of a sentence's own words that another sentence of the source may hold


@check("withheld.the-answer-rests-on-it")
def the_answer_rests_on_it(clause: Clause) -> bool:
    """A claim has words or numbers from this sentence alone, and would lose its support too."""
    reading, one = clause.reading, clause.statement
    lost = reading.only_in(reading.copies(one))
    numbers = {quantity.value for quantity in one.quantities}
    return any(
        (len(claim.stems & lost) > 1 or (claim.stems & lost and share(claim.stems, one.stems) >= 0.5))
        or (len(claim.stems & one.stems) > 1 and any(q.value in numbers for q in claim.quantities))
        for claim in reading.all_claims
    )


@check("withheld.the-source-says-it-elsewhere")
def the_source_says_it_elsewhere(clause: Clause) -> bool:
    """Without this sentence the source keeps nearly all of its words, or another sentence has most of them."""
    reading, one = clause.reading, clause.statement
    own, new = reading.own_stems(one), reading.only_in(reading.copies(one)) - reading.said
    if len(new) < min(LEAST_NEW_WORDS, max(len(own) - 1, 2)) or len(new) < len(own) / 3:
        return True
    return any(
        other not in reading.copies(one) and share(own, other.stems) > MOST_ELSEWHERE for other in reading.source
    )


def has_its_own_detail(reading: Reading, one: Statement) -> bool:
    """A number or a name that the rest of the source and the answer lack. No other words can imply that."""
    new = reading.only_in(reading.copies(one)) - reading.said
    named = any(word.start() and word[0][0].isupper() and stem(word[0]) in new for word in content_words(one.text))
    known = (
        {
            q.value
            for other in [*reading.source, *reading.answer]
            if other not in reading.copies(one)
            for q in other.quantities
        }
        if one.quantities
        else ()
    )
    return named or any(q.value not in known and q.value > 2 for q in one.quantities)


@check("withheld.a-generality")
def a_generality(clause: Clause) -> bool:
    """It has no detail of its own, so the rest of the source is likely to imply it: 'Long use needs care.'"""
    reading, one = clause.reading, clause.statement
    new, own = reading.only_in(reading.copies(one)) - reading.said, reading.own_stems(one)
    echoed = any(other not in reading.copies(one) and share(own, other.stems) > MOST_ECHOED for other in reading.source)
    return (echoed or share(own, new) < LEAST_NEW_SHARE or len(new) <= LEAST_NEW_WORDS) and not has_its_own_detail(
        reading, one
    )


@check("withheld.nothing-new-in-the-phrase")
def nothing_new_in_the_phrase(candidate: Candidate) -> bool:
    """The answer has its words already, or the source has them somewhere else too."""
    text, reading = candidate.edits[0].new, candidate.reading
    left = "\n".join(splice(passage, candidate.edits, n) for n, passage in enumerate(reading.item.passages))
    new_words = stems(text) - reading.said - stems(left)
    new_numbers = values(text) - values(left) - values(reading.item.answer)
    return (
        not (new_words or new_numbers)
        or new_numbers != values(text)
        or len(stems(text) - new_words) > len(new_words) + len(new_numbers)
    )


@check("withheld.a-vague-phrase")
def a_vague_phrase(candidate: Candidate) -> bool:
    """With no name or number, what is left tends to imply it: 'with matching bonuses'; an item of an open list."""
    text, (evidence,) = candidate.edits[0].new, candidate.evidence
    is_item = re.fullmatch(r", [\w-]+", text) and not re.search(
        r"\b(?:such as|like|including|etc|other)\b", evidence.text
    )
    is_a_reference = re.search(r"\b(?:see|pic|fig|figure|table)\b|\.$", text, re.IGNORECASE)
    return bool(is_a_reference) or not (is_item or re.search(r"\d|\b[A-Z][a-z]", text))


@check("withheld.under-a-negation")
def under_a_negation(candidate: Candidate) -> bool:
    """A detail makes a denial weaker: 'no refunds' covers 'no refunds on Sundays'."""
    return candidate.claim is not None and is_negated(candidate.claim.text)


SPARE_SENTENCE = (
    *FITS_THE_ANSWER,
    the_answer_rests_on_it,
    the_source_says_it_elsewhere,
    a_generality,
    *READS_AS_A_SENTENCE,
)
WITHHELD_SENTENCES = Checks(borrowed_sentences, SPARE_SENTENCE)
WITHHELD_PHRASE = Checks(itself, (under_a_negation, a_vague_phrase, nothing_new_in_the_phrase))
