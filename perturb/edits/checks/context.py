"""When the text around a clause would give its flip away."""

import re

from perturb.edits.checks import Checks, check
from perturb.edits.checks.clauses import (
    COULD_BE_A_MISTAKE,
    IS_SUPPORTED,
    SENTENCE_RULES,
    flipped_clause,
    goes_either_way,
)
from perturb.edits.lexicon.words import BUILDS_ON_IT, DEFINES, POINTERS
from perturb.facts.clauses import SHORT_ANSWER_CLAIMS, Clause
from perturb.facts.statements import Statement
from perturb.facts.words import any_of, says, share, stem, stems

FRAMES = any_of("""
    overall summary conclusion therefore thus so however contrast other_hand alternatively similarly example instance
    specifically additionally furthermore moreover also addition first second next then finally lastly unfortunately
    sadly sorry afraid news
""")


def _others(clause: Clause) -> list[Statement]:
    own = clause.statement
    row = clause.reading.answer if own.passage is None else clause.reading.source
    return [one for one in [*row, *own.entire.parts] if one is not own and one is not own.entire]


@check("context.tied-to-its-sentence")
def tied_to_its_sentence(clause: Clause) -> bool:
    """Another part of the sentence contrasts with it or follows from it: 'It is sealed, so it keeps for years.'"""
    own, entire = clause.statement, clause.statement.entire
    before, after = entire.text[: own.start - entire.start], entire.text[own.end - entire.start :]
    return bool(
        re.search(r"(?:, (?!and )\w+|[—–]) ?$|, but ", before)
        or re.match(r"(?!, and )(?!;).", after)
        or POINTERS.search(after)
        or says(after, "that")
    )


@check("context.opening-definition")
def opening_definition(clause: Clause) -> bool:
    """It opens the answer on the question's own topic, and the rest goes on from it: 'A caldera is a crater. ...'"""
    claims = clause.reading.claims
    if len(claims) == 1 or clause.statement.entire is not claims[0]:
        return False
    stands_alone = len(claims) <= SHORT_ANSWER_CLAIMS and (clause.is_negated or goes_either_way(clause))
    on_topic = share(stems(clause.reading.question), clause.statement.stems) >= 0.5 and not clause.statement.quantities
    return not stands_alone and (clause.verb.lemma_ in DEFINES or on_topic)


@check("context.answers-a-yes-or-no")
def answers_a_yes_or_no(clause: Clause) -> bool:
    """The answer's 'Yes' or 'No' would gainsay it."""
    reading = clause.reading
    on_the_question = (
        clause.statement.entire is reading.claims[0] or share(stems(reading.question), clause.statement.stems) >= 0.5
    )
    return on_the_question and bool(
        re.match(r"\W*(?:(?:yes|no)\W*[,.!—–-]|(?:unfortunately )?not\b)", reading.item.answer, re.I)
    )


@check("context.repeated-elsewhere")
def repeated_elsewhere(clause: Clause) -> bool:
    """'The pump moves water. ... As it moves the water, ...'"""
    own = clause.predicate - stems(clause.reading.question) or clause.predicate
    verb = stem(clause.verb.text)
    return any(
        share(own, one.stems) > 0.5
        or (verb in one.stems and len(own & one.stems) > 1 and not clause.statement.quantities)
        for one in _others(clause)
    )


@check("context.built-on-by-the-next")
def built_on_by_the_next(clause: Clause) -> bool:
    """'It traps heat. This warms the room.'"""
    following = clause.statement.neighbour(1)
    if following is None or (
        following.sentence.line != clause.statement.sentence.line and following.sentence.role == "item"
    ):
        return False
    takes_it_up = len((clause.predicate - stems(clause.reading.question)) & following.stems) > 1
    return takes_it_up or bool(
        BUILDS_ON_IT.match(following.sentence.text) or re.search(r"\b(?:also|another|too)\b", following.text, re.I)
    )


@check("context.framed-by-the-answer")
def framed_by_the_answer(clause: Clause) -> bool:
    """Its place shows its sign: it sums up, contrasts, stands under a label, or is one of a list that has no denial."""
    own, reading = clause.statement.entire, clause.reading
    if clause.is_imperative and not clause.is_negated:
        return not reading.cut_from or bool(own.opener)  # later steps build on it
    is_listed = own.sentence.role == "item" and not clause.is_negated
    is_a_conclusion = own is reading.claims[-1] and len(reading.claims) > SHORT_ANSWER_CLAIMS
    is_labelled = ":" in own.opener and not clause.warning
    is_joined = len(own.parts) > 1 and bool(clause.warning)
    return is_listed or is_a_conclusion or is_labelled or is_joined or bool(FRAMES.search(own.opener))


@check("context.taken-up-elsewhere")
def taken_up_elsewhere(clause: Clause) -> bool:
    """Another sentence of the answer has a word of what it says, and may take it for granted."""
    said = clause.predicate - stems(clause.reading.question) or clause.predicate
    if clause.is_imperative and not clause.is_negated:
        said = stems(clause.doc[0].text)
    return any(said & one.stems for one in _others(clause))


@check("context.echoed-in-the-source")
def echoed_in_the_source(clause: Clause) -> bool:
    """A source that says 'the mouse does not move the pointer', and later 'the pointer follows the mouse'."""
    if (following := clause.statement.neighbour(1)) and POINTERS.match(following.text):
        return True
    return any(len(one.stems & clause.predicate) >= min(2, len(clause.predicate)) for one in _others(clause))


IN_CONTEXT_RULES = (
    answers_a_yes_or_no,
    tied_to_its_sentence,
    framed_by_the_answer,
    opening_definition,
    built_on_by_the_next,
    taken_up_elsewhere,
)
NEGATION_CHECKS = (Checks(flipped_clause, (*SENTENCE_RULES, *COULD_BE_A_MISTAKE, *IS_SUPPORTED, *IN_CONTEXT_RULES)),)
