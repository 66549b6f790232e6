"""What a writer's edits must pass. The rules' own checks join in where the text is English and the edit is theirs."""

import re
from collections.abc import Iterator
from unicodedata import normalize

from perturb.edits.candidate import Candidate
from perturb.edits.checks import Checks, check, itself
from perturb.edits.checks.amounts import STANDS_ALONE, counts_what_is_listed, digits_in_a_name, repeated_value
from perturb.edits.checks.clauses import flipped_clause, true_of_only_some
from perturb.edits.checks.phrases import from_the_question, old_words, said_twice
from perturb.edits.checks.values import IS_WRONG, Change, broken_order, impossible_value, value_changes, within_rounding
from perturb.facts.clauses import Clause
from perturb.facts.figures import Figure, figures
from perturb.facts.phrases import Phrase
from perturb.facts.quantities import values
from perturb.facts.sentences import sentences
from perturb.facts.statements import Statement
from perturb.facts.words import is_negated, share, stems
from perturb.records import splice

MOST_REPLACED, MOST_ADDED = 300, 800  # characters
ALWAYS_SMALL = 80  # characters, even if they are most of a short answer
MOST_IN_ONE_FACT = 0.9  # of an addition's content words
PUNCTUATION = re.compile(r"(?<!\d)[.,]|[.,](?!\d)|[\s;:!?*_\"'‘’“”()。，]")


def _letters(text: str) -> str:
    return PUNCTUATION.sub("", normalize("NFKC", text).casefold())


def _touched(candidate: Candidate) -> list[Statement]:
    (edit,) = candidate.edits
    return [
        one for one in candidate.reading.answer if one.sentence.start <= edit.end and edit.start <= one.sentence.end
    ]


def _before_and_after(candidate: Candidate) -> tuple[str, str]:
    """Of the sentences that it touches."""
    (edit,), answer = candidate.edits, candidate.reading.item.answer
    touched = [one.sentence for one in _touched(candidate)]
    start = min([edit.start, *(one.start for one in touched)])
    end = max([edit.end, *(one.end for one in touched)])
    return answer[start:end], answer[start : edit.start] + edit.new + answer[edit.end : end]


def in_english(candidate: Candidate) -> list[Candidate]:
    return [candidate] if candidate.reading.english else []


def touched_figures(candidate: Candidate) -> list[Figure]:
    (edit,) = candidate.edits
    own = figures(candidate.reading) if candidate.reading.english else []
    return [one for one in own if one.quantity.start < edit.end and edit.start < one.quantity.end]


def changed_value(candidate: Candidate) -> Iterator[Change]:
    """Where the value is all that changes."""
    (edit,) = candidate.edits
    whole = (f for f in touched_figures(candidate) if (f.quantity.start, f.quantity.end) == (edit.start, edit.end))
    amounts = (figure for figure in whole if figure.support and not digits_in_a_name(figure))
    return (change for change in value_changes(candidate, amounts) if change.text == edit.new)


def negated_clause(candidate: Candidate) -> list[Clause]:
    return flipped_clause(candidate) if candidate.reading.english and changes_a_negation(candidate) else []


def changed_name(candidate: Candidate) -> list[Phrase]:
    (edit,), claim = candidate.edits, candidate.claim
    return old_words(candidate) if claim and claim.start <= edit.start < edit.end <= claim.end else []


@check("written.rewrites-the-answer")
def rewrites_the_answer(candidate: Candidate) -> bool:
    """It replaces most of the answer or more than a long sentence, or adds more than a short passage."""
    (edit,), answer = candidate.edits, candidate.reading.item.answer
    most = min(MOST_REPLACED, max(ALWAYS_SMALL, len(answer) // 2))
    return len(edit.old) > most or len(edit.new) > MOST_ADDED or not sentences(splice(answer, [edit]))


@check("written.changes-no-word")
def changes_no_word(candidate: Candidate) -> bool:
    """Only punctuation or capitals differ."""
    (edit,) = candidate.edits
    return _letters(edit.old) == _letters(edit.new)


@check("written.not-a-claim")
def not_a_claim(candidate: Candidate) -> bool:
    """It changes a heading, a lead-in, a sign-off or a list's marker. A bare 'Yes.' is a claim."""
    return all(one.not_a_claim not in (None, "no content") for one in _touched(candidate))


@check("written.the-source-says-it")
def the_source_says_it(candidate: Candidate) -> bool:
    """The edited sentence stands in the source, word for word."""
    source = candidate.reading.source_text
    return _letters(_before_and_after(candidate)[1]) in {_letters(one.text) for one in sentences(source)}


@check("written.adds-nothing")
def adds_nothing(candidate: Candidate) -> bool:
    """It replaces more than it adds."""
    (edit,) = candidate.edits
    return len(edit.new) <= len(edit.old)


@check("written.the-addition-is-not-new")
def the_addition_is_not_new(candidate: Candidate) -> bool:
    """The source or the answer has these words already, in a row or in one sentence."""
    (edit,), reading = candidate.edits, candidate.reading
    if any(_letters(edit.new) in _letters(text) for text in (reading.source_text, reading.item.answer)):
        return True
    new = stems(edit.new) | {str(value) for value in values(edit.new)}
    return len(new) > 2 and any(share(new, one.terms) >= MOST_IN_ONE_FACT for one in reading.source)


@check("written.changes-no-number")
def changes_no_number(candidate: Candidate) -> bool:
    """Asked for a wrong number, it changes something else."""
    (edit,) = candidate.edits
    return not changes_a_number(candidate) and re.findall(r"\d+", edit.old) == re.findall(r"\d+", edit.new)


@check("written.changes-a-number")
def changes_a_number(candidate: Candidate) -> bool:
    """'30 days' to 'three weeks'; 'one' often counts nothing. Outside English, only digits for digits are seen."""
    texts = _before_and_after(candidate)
    if candidate.reading.english:
        return values(texts[0]) - {1} != values(texts[1]) - {1}
    before, after = ({*re.findall(r"\d+", re.sub(r"[.,]", "", normalize("NFKC", text)))} for text in texts)
    return bool(before - after and after - before)


@check("written.changes-a-negation")
def changes_a_negation(candidate: Candidate) -> bool:
    """'is covered' to 'is not covered'."""
    before, after = _before_and_after(candidate)
    return is_negated(before) != is_negated(after)


@check("written.may-or-may-not")
def may_or_may_not(candidate: Candidate) -> bool:
    """Both are true: 'it may hurt' and 'it may not hurt'."""
    before, after = (re.sub(r"\b(may|might) not\b", r"\1", text) for text in _before_and_after(candidate))
    return before == after


_ANY = (rewrites_the_answer, changes_no_word)
ERROR = (Checks(itself, (*_ANY, the_source_says_it)),)
CLAIM = (*ERROR, Checks(itself, (not_a_claim,)))
ADDITION = (Checks(itself, (*_ANY, adds_nothing, the_addition_is_not_new)),)
NUMBER = (
    *CLAIM,
    Checks(in_english, (changes_no_number,)),
    Checks(touched_figures, (repeated_value, counts_what_is_listed, *STANDS_ALONE)),
    Checks(changed_value, (within_rounding, impossible_value, broken_order, *IS_WRONG)),
)
REVERSAL = (*CLAIM, Checks(in_english, (may_or_may_not,)), Checks(negated_clause, (true_of_only_some,)))
NAME = (*CLAIM, Checks(changed_name, (from_the_question, said_twice)))
PARAPHRASE = (Checks(itself, (*_ANY, not_a_claim, changes_a_number)), Checks(in_english, (changes_a_negation,)))
