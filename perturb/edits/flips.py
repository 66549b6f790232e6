"""How to add or remove one negation in correct English."""

import re

from perturb.edits.candidate import Candidate, Obstacle, Place, Proposal
from perturb.edits.checks.clauses import goes_either_way
from perturb.edits.lexicon.words import COUNTED_NOUNS, MASS_NOUNS
from perturb.facts.clauses import Clause, clause_of, verb_forms
from perturb.facts.reading import Reading
from perturb.facts.statements import Statement
from perturb.facts.words import NEGATIVE_PREFIX, article, match_case
from perturb.records import Edit

NEGATOR_SIZE = len("not")  # the "does" that grammar adds is no part of the error
DO = {"VBZ": "does", "VBP": "do", "VBD": "did"}
UNCONTRACTED = {"ca": "can", "wo": "will", "sha": "shall"}

_NO = re.compile(
    r"(?:^|(?<=['’]s )|(?<=\bis )|(?<=\bare )|(?<=\bhas )|(?<=\bhave )|(?<=\brequires )|(?<=\brequire )"
    r"|(?<=\bneeds )|(?<=\bpay )|(?<=\bwas )|(?<=\bwere )|(?<=\bhad )|(?<=\bfound )"
    r"|(?<=\bbe )|(?<=\bcontains ))\**(?P<no>no) (?!longer|more|less|one\b|matter|doubt|other|further|such)(?=[a-z])",
    re.IGNORECASE,
)
_FREE = re.compile(r"\b(?:at no (?:extra |additional )?(?:cost|charge)|free of charge)\b(?! to\b)")
_REQUIRED = re.compile(r" is (?:required|needed|necessary)\b")
_ABSTRACT = re.compile(r"(?:ing|ion|ment|ance|ence|ity|ware|work|edge)$")


def flip(clause: Clause) -> Edit | None:
    """The splice that removes the clause's negation or, where it has none, adds one."""
    one = clause.statement
    if not clause.is_negated:
        return _with_do_not(clause) if clause.is_imperative else _with_not(clause)
    if warning := clause.warning:
        return one.edit(0, warning.end() - 1, match_case("you can", one.text[0]))
    if match := NEGATIVE_PREFIX.search(one.text):
        return one.edit(*match.span("prefix"), "") if match.start() in (clause.verb.idx, clause.finite.idx) else None
    if match := re.search(r"(?<=\w )no longer(?= (?!than)[a-z])", one.text):
        return one.edit(*match.span(), "still")
    if match := _FREE.search(one.text):
        return one.edit(*match.span(), "for a fee")
    return _without_no(clause, match) if (match := _NO.search(one.text)) else _without_not(clause)


def _with_do_not(clause: Clause) -> Edit | None:
    """Only advice that could go either way is flipped: 'Rinse the rice', but not 'Enjoy the rice'."""
    verb = clause.doc[0].text
    return clause.statement.reworded(0, len(verb), f"do not {verb.lower()}") if goes_either_way(clause) else None


def _with_not(clause: Clause) -> Edit | None:
    one, finite, verb = clause.statement, clause.finite, clause.verb
    start, end = finite.idx, finite.idx + len(finite)
    word = one.text[start:end]
    if not word.islower():
        return None
    if existence := re.match(r"there(?:['’]s| is| are)(?: also)? (an? )?(?=\**[$\w])", one.text, re.IGNORECASE):
        plural = existence[0].rstrip().endswith("are") and clause.doc[2].pos_ in ("NOUN", "ADJ")
        return one.edit(end, existence.end(), " no ") if existence[1] or plural else None
    if word[1:] == "ll":
        return one.edit(start, end, " won't")
    # An "also" beside the verb would be stranded, so the negator takes its place.
    start -= len("also ") if one.text.endswith(" also ", 0, start) else 0
    end += len(" also") if one.text.startswith(" also ", end) else 0
    if finite != verb or verb.lemma_ == "be":
        is_auxiliary = finite.tag_ == "MD" or finite.lemma_ in ("be", "have", "do")
        return one.edit(start, end, "cannot" if word == "can" else f"{word} not") if is_auxiliary else None
    known = word in {form for forms in verb_forms(verb.lemma_).values() for form in forms}
    after_an_adverb = verb.i and clause.doc[verb.i - 1].pos_ == "ADV" and start == finite.idx
    return (
        one.edit(start, end, f"{DO[verb.tag_]} not {verb.lemma_}")
        if known and verb.tag_ in DO and not after_an_adverb
        else None
    )


def _without_not(clause: Clause) -> Edit | None:
    one, finite, verb, negator = clause.statement, clause.finite, clause.verb, clause.negator
    if negator is None:
        return None
    if negator.lower_ == "never":
        return one.edit(negator.idx - 1, negator.idx + len(negator), "") if negator.idx else None
    start, word = finite.idx, one.text[finite.idx : finite.idx + len(finite)]
    between = one.text[start + len(finite) : negator.idx]
    if between.strip("* ") or negator.lower_ not in ("not", "n't") or not word.islower():
        return None
    end = negator.idx + len("not")
    end += len("**") if "**" in between and one.text.startswith("**", end) else 0
    end += len(" yet") if one.text.startswith(" yet ", end) else 0
    if finite.lemma_ != "do":
        return one.edit(start, end, UNCONTRACTED.get(word, word))
    forms = verb_forms(verb.text).get("VB" if finite.tag_ == "VBP" else finite.tag_)
    adverb = re.fullmatch(r" ((?:[a-z]+ly )?)", one.text[end : verb.idx])
    return one.edit(start, verb.idx + len(verb), adverb[1] + forms[0]) if forms and adverb else None


def _without_no(clause: Clause, match: re.Match[str]) -> Edit | None:
    """'No receipt is needed' takes an article; 'no personal data' and 'no fees' take none."""
    one, start = clause.statement, match.start("no")
    noun = next(token.head for token in clause.doc if token.idx >= start)
    words = one.text[match.end() : noun.idx + len(noun)].lower()
    if not words or noun.conjuncts:
        return None
    if noun.tag_ == "NNS" or noun.lower_ in MASS_NOUNS:
        return one.edit(start, match.end() + 1, match_case(one.text[match.end()], match["no"][0]))
    is_a_requirement = _REQUIRED.match(one.text, noun.idx + len(noun)) and not _ABSTRACT.search(noun.text)
    if is_a_requirement or any(words.endswith(counted) for counted in COUNTED_NOUNS):
        return one.edit(start, match.end("no"), match_case(article(words), match["no"][0]))
    return None


def flipped(reading: Reading, part: Statement, variant: str | None = None) -> Proposal:
    """The candidate that flips a statement of the answer."""
    clause = clause_of(reading, part)
    edit = flip(clause) if clause.warning or clause.is_imperative or clause.is_statement else None
    if edit is None:
        return Obstacle("imperative" if clause.is_imperative else "no main clause that can be flipped", Place.of(part))
    factors = {
        "negation": "removed" if clause.is_negated else "added",
        "answer": "excerpt" if reading.cut_from else "whole",
    }
    return Candidate(reading, [edit], part, clause.agreeing, variant, NEGATOR_SIZE, factors=factors)
