"""When a state or a boolean may be reversed."""

import re

from perturb.edits.candidate import Candidate
from perturb.edits.checks import Checks, check, itself
from perturb.edits.checks.clauses import SENTENCE_RULES, flipped_clause, result_clause
from perturb.edits.checks.context import (
    answers_a_yes_or_no,
    built_on_by_the_next,
    opening_definition,
    repeated_elsewhere,
    tied_to_its_sentence,
)
from perturb.edits.checks.phrases import inside_a_quotation, new_words, old_words
from perturb.edits.lexicon.words import EXCEPTIONS
from perturb.facts.clauses import Clause
from perturb.facts.phrases import Phrase
from perturb.facts.switches import Switch, switches
from perturb.facts.words import FUNCTION_WORDS, any_of, says, stem, stems

SHOWS_THE_OUTCOME = any_of("good_news congratulations unfortunately sorry because so therefore since only not no never")
SUPPOSES = any_of("""
    if when once until after before that which who what how why where whether ensure sure may might some sometimes
    often many several various
""")


@check("state.unsupported-state")
def unsupported_state(candidate: Candidate) -> bool:
    """Neither a field nor a sentence of the source gives that state."""
    return not candidate.evidence


@check("state.the-outcome-shows")
def the_outcome_shows(phrase: Phrase) -> bool:
    """Other words give it: 'Good news, it was denied'; 'it was denied, and you will receive $50'."""
    answer, claim = phrase.reading.item.answer, phrase.claim
    paid_out = phrase.text in ("approved", "accepted", "granted") and re.search(r"\b(?:receive|payout|paid)\b", answer)
    still_owed = phrase.text in ("overdue", "pending") and re.search(r"\b(?:owe|will|due)\b", answer)
    advised = re.search(r"\b(?:should|must)\b", phrase.after)
    return bool(
        SHOWS_THE_OUTCOME.search(claim.sentence.text)
        or EXCEPTIONS.search(claim.text)
        or paid_out
        or still_owed
        or advised
    )


@check("state.only-a-possibility")
def only_a_possibility(phrase: Phrase) -> bool:
    """It is a condition, a class or a question, and nobody's state: 'if it is approved'; 'ask what is covered'."""
    return bool(SUPPOSES.search(phrase.before))


@check("state.opposite-is-there-too")
def opposite_is_there_too(candidate: Candidate) -> bool:
    """The answer or the source has it both ways: 'claims are approved or denied'."""
    (phrase,), other = old_words(candidate), new_words(candidate)
    answer, about_it = candidate.reading.item.answer, (one.sentence.text for one in phrase.about_it)
    in_the_source = any(says(text, other) for text in about_it if not says(text, phrase.text))
    return other not in FUNCTION_WORDS and (says(answer, other) or stem(other) in stems(answer) or in_the_source)


def _named(candidate: Candidate) -> list[Switch]:
    return [switch for switch in switches(candidate.reading) if switch.statement in candidate.evidence]


@check("state.named-again-in-the-answer")
def named_again_in_the_answer(candidate: Candidate) -> bool:
    """'It has no outdoor seating. ... Guests love the outdoor seating.'"""
    others = [
        one.sentence.text for one in candidate.reading.answer if candidate.claim and one is not candidate.claim.entire
    ]
    return any(switch.named_in(text) for switch in _named(candidate) for text in others)


@check("state.claims-more-than-the-booleans")
def claims_more_than_the_booleans(candidate: Candidate) -> bool:
    """'It offers takeout and a full bar': the source says nothing that would deny the bar."""
    (clause,) = flipped_clause(candidate)
    text = clause.statement.text[clause.verb.idx + len(clause.verb) :]
    for switch in _named(candidate):
        text = text.replace(match[0], "") if (match := switch.named_in(text)) else text
    return bool(stems(text) - stems("available option service customers") or re.search(r"\band\b|,", text))


@check("state.the-answer-goes-on-about-it")
def the_answer_goes_on_about_it(candidate: Candidate) -> bool:
    """A sentence beside the table picks up the row: '... If you need SSO, choose Business.'"""
    label = stems(candidate.claim.sentence.cells[0].text) if candidate.claim else frozenset()
    return any(one.is_prose and label & one.stems for one in candidate.reading.answer)


def _stated_in_prose(candidate: Candidate) -> list[Clause]:
    return flipped_clause(candidate) if candidate.twin is None else []


STATE_CHECKS = (
    Checks(itself, (unsupported_state,)),
    Checks(old_words, (inside_a_quotation, only_a_possibility, the_outcome_shows)),
    Checks(itself, (opposite_is_there_too,)),
    Checks(flipped_clause, (answers_a_yes_or_no,)),
    Checks(
        _stated_in_prose,
        (tied_to_its_sentence, result_clause, opening_definition, repeated_elsewhere, built_on_by_the_next),
    ),
)
SWITCH_CHECKS = Checks(itself, (named_again_in_the_answer,))
NEGATED_SWITCH_CHECKS = (
    Checks(flipped_clause, (*SENTENCE_RULES, tied_to_its_sentence, answers_a_yes_or_no)),
    Checks(itself, (claims_more_than_the_booleans,)),
    SWITCH_CHECKS,
)
