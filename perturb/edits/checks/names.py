"""When a name may be changed, and to which."""

import re

from perturb.edits.candidate import Candidate
from perturb.edits.checks import Checks, check, itself
from perturb.edits.checks.phrases import PHRASE_RULES, inside_a_quotation, new_words, old_words
from perturb.edits.lexicon.names import NAME, NAMES, PLACES, TYPE, type_of
from perturb.facts.fields import truth
from perturb.facts.phrases import Phrase
from perturb.facts.quantities import values
from perturb.facts.statements import Statement
from perturb.facts.words import FUNCTION_WORDS, any_of, says, share, stems

OTHER_FORMS = any_of(frozenset({"usa", "u.s.", "uk", "american", "british", *NAMES["language_or_people"]}))


@check("name.part-of-a-longer-name")
def part_of_a_longer_name(phrase: Phrase) -> bool:
    """'Bank of England', 'Google Drive', 'Brussels sprouts', 'Food and Drug Administration (FDA)'."""
    before = re.search(r"([A-Z][\w.]*)(?: of)? \(?$", phrase.before)
    if (before and before[1].lower() not in FUNCTION_WORDS) or re.match(r" \(?[A-Z\d]|\.\w", phrase.after):
        return True
    if type_of(phrase.text) in PLACES and (next_word := re.match(r" ([a-z]+s)\b", phrase.after)):
        return next_word[1] not in FUNCTION_WORDS
    names_a_language = re.match(r" (?:word|term|language|origin|root|for|and|or)\b|[,.]|$", phrase.after)
    return type_of(phrase.text) == "language_or_people" and not names_a_language


@check("name.placed-by-another-name")
def placed_by_another_name(phrase: Phrase) -> bool:
    """'Paris, France'; 'Texas, whose capital is Austin'."""
    kind = type_of(phrase.text)
    others = {type_of(name) for name in NAME.findall(f"{phrase.reading.question} {phrase.claim.sentence.text}")} - {
        kind
    }
    after_a_town = re.search(r"([A-Z][a-z]+), $", phrase.before)
    in_a_list = bool(others) and all("country" in one for one in {kind} | others)
    return (
        kind in PLACES
        and not in_a_list
        and bool(others & PLACES or (after_a_town and TYPE.get(after_a_town[1]) != kind))
    )


@check("name.known-by-another-form")
def known_by_another_form(phrase: Phrase) -> bool:
    """'Italy ... Italian'; 'Isaac Newton ... Newton'."""
    if "country" in type_of(phrase.text) and OTHER_FORMS.search(f"{phrase.reading.question} {phrase.claim.text}"):
        return True
    last = phrase.text.split()[-1]
    root = last[:4] if len(last) > 3 else phrase.text
    return len(re.findall(rf"\b{root}", f"{phrase.reading.question} {phrase.reading.item.answer}", re.IGNORECASE)) > 1


@check("name.the-answer-names-it-too")
def the_answer_names_it_too(candidate: Candidate) -> bool:
    """'Spain and Italy' would become 'Italy and Italy'."""
    reading = candidate.reading
    return says(f"{reading.question} {reading.item.answer}", new_words(candidate).split()[-1])


@check("name.the-source-says-it-of-that-one-too")
def the_source_says_it_of_that_one_too(candidate: Candidate) -> bool:
    """'We accept Visa' to 'Amex', where the source accepts both; or another row with the same cell."""
    (phrase,), new, reading = old_words(candidate), new_words(candidate), candidate.reading
    subject = reading.own_stems(phrase.claim) - stems(phrase.text)
    for one in (one for one in reading.source if says(one.sentence.text, new)):
        right = next((row for row in candidate.evidence if row.sentence.role == "row"), None)
        if right and one.sentence.role == "row":
            if not _differs_where_it_matters(phrase.claim, right, one):
                return True
        elif one in candidate.evidence or not one.is_prose or share(subject, one.stems) > 0.3:
            return True
    return False


def _differs_where_it_matters(claim: Statement, right: Statement, other: Statement) -> bool:
    """Whether the claim gives a value, or names a column, in which two rows differ."""
    claimed = {quantity.value for quantity in claim.quantities}
    pairs = list(zip(right.sentence.cells, other.sentence.cells, strict=False))[1:]
    differing = (own for own, theirs in pairs if own.text != theirs.text)
    return any(
        claimed & values(cell.text) or (truth(cell) is not None and stems(cell.label) & claim.stems)
        for cell in differing
    )


NAME_CHECKS = (
    Checks(
        old_words,
        (
            *PHRASE_RULES,
            inside_a_quotation,
            part_of_a_longer_name,
            placed_by_another_name,
            known_by_another_form,
        ),
    ),
    Checks(itself, (the_answer_names_it_too, the_source_says_it_of_that_one_too)),
)
