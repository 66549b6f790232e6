"""When some words of a claim may be replaced."""

import re

from perturb.edits.candidate import Candidate
from perturb.edits.checks import Checks, check, itself
from perturb.facts.phrases import Phrase
from perturb.facts.words import NEGATOR, says, whole
from perturb.records import Edit


def old_words(candidate: Candidate) -> list[Phrase]:
    """The words of the claim that the first splice replaces, less an article that only follows suit."""
    edit, claim = candidate.edits[0], candidate.claim
    if claim is None:
        return []
    return [
        Phrase(
            candidate.reading, claim, edit.end - claim.start - len(_after_the_article(edit)[0]), edit.end - claim.start
        )
    ]


def new_words(candidate: Candidate) -> str:
    return _after_the_article(candidate.edits[0])[1]


def _after_the_article(edit: Edit) -> tuple[str, str]:
    old, new = (re.sub(r"^[Aa]n? \**", "", text) for text in (edit.old, edit.new))
    return (old, new) if old != edit.old and new != edit.new else (edit.old, edit.new)


@check("phrase.from-the-question")
def from_the_question(phrase: Phrase) -> bool:
    """Asked about Texas, the answer says 'Texas'."""
    return says(phrase.reading.question, phrase.text)


@check("phrase.no-evidence")
def no_evidence(phrase: Phrase) -> bool:
    """No sentence of the source on that subject says 'March'."""
    return not phrase.evidence


@check("phrase.said-twice")
def said_twice(phrase: Phrase) -> bool:
    """'It opened in 1997. Since 1997 it has grown.'"""
    return len(whole(phrase.text).findall(phrase.reading.item.answer)) > 1


@check("phrase.inside-a-quotation")
def inside_a_quotation(phrase: Phrase) -> bool:
    """'Click "Show more".'"""
    return phrase.before.count('"') % 2 == 1 or phrase.before.count("“") > phrase.before.count("”")


@check("phrase.negated-sentence")
def negated_sentence(phrase: Phrase) -> bool:
    """'It is not usually needed': under a negation, stronger and weaker change places."""
    return bool(NEGATOR.search(phrase.claim.text))


@check("phrase.new-words-are-there-too")
def new_words_are_there_too(candidate: Candidate) -> bool:
    """The answer, or the source on that subject, says them as well: 'once daily, then twice daily'."""
    (phrase,), new = old_words(candidate), new_words(candidate)
    return says(candidate.reading.item.answer, new) or any(says(one.sentence.text, new) for one in phrase.about_it)


PHRASE_RULES = (from_the_question, no_evidence, said_twice)
PHRASE_CHECKS = Checks(old_words, PHRASE_RULES)
NEW_WORDING = Checks(itself, (new_words_are_there_too,))
