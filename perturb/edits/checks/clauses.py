"""When a clause, taken by itself, may be negated or lose its negation."""

import re

from perturb.edits.candidate import Candidate
from perturb.edits.checks import check
from perturb.edits.lexicon.words import (
    ADVICE,
    CHOOSES,
    CONNECTIVES,
    DEFINES,
    EITHER_WAY_ADJECTIVES,
    EITHER_WAY_ADVICE,
    EITHER_WAY_VERBS,
    EXCEPTIONS,
    HEDGES,
    ILL_ADVISED,
    PARTIAL,
    POSITIVE_ONLY,
    REPORTS,
)
from perturb.facts.clauses import FINITE, Clause, clause_of
from perturb.facts.quantities import quantities
from perturb.facts.words import NEGATIVE_PREFIX, NEGATOR, is_negated, share, stems

MOST_WORDS = 40
LONGEST_DENIED = 18  # words, from the verb on
VAGUE = re.compile(
    r"\b(?:up to|about|around|approximately|nearly|wide|range of|and more|etc|well|or \w+er|(?:and"
    r"|or) (?:can|may|will))\b"
)
INDEFINITE = re.compile(r"(?:an?|(?:some|any)(?:one|thing)) ", re.IGNORECASE)
SAYS_HOW_OR_WHY = re.compile(r"\b(?:to|until|for|so|and|well|then|some|\w+ly)\b|[,(]")


def flipped_clause(candidate: Candidate) -> list[Clause]:
    """The clause that the first splice changes, in the answer or in the source."""
    edit = candidate.edits[0]
    one = candidate.located(edit)
    return [
        clause_of(candidate.reading, part) for part in (one.parts if one else ()) if part.start <= edit.start < part.end
    ]


def goes_either_way(clause: Clause) -> bool:
    """It is a rule, an offer, an outcome or advice of which neither form stands out: 'Flood damage is covered.'"""
    verb, subject, asked = clause.verb, clause.subject, stems(clause.reading.question)
    if clause.is_imperative:
        is_bare = not clause.statement.quantities and not SAYS_HOW_OR_WHY.search(clause.statement.text)
        if clause.doc[0].lower_ in CHOOSES:  # one means of many, and not what the task is about
            is_optional = clause.doc[1].lower_ not in ("the", "your") and not clause.predicate & asked
            return is_bare and is_optional
        return is_bare and clause.doc[0].lower_ in EITHER_WAY_ADVICE and not stems(clause.doc[0].text) & asked
    if verb.lemma_ == "be":
        return any(child.lower_ in EITHER_WAY_ADJECTIVES for child in clause.children("acomp", "attr"))
    is_permission = clause.finite.lower_ == "can" and subject is not None and subject.dep_ == "nsubjpass"
    is_included = verb.lemma_ == "include" and not any(child.conjuncts for child in clause.children("dobj"))
    return is_permission or is_included or verb.lemma_ in EITHER_WAY_VERBS


@check("clause.not-a-plain-sentence")
def not_a_plain_sentence(clause: Clause) -> bool:
    """It is a table row, a fragment, a quotation, or two sentences in one."""
    text = clause.statement.text
    odd = re.search(
        r"^[\"“]|^(?:What|How|Why|That (?:it|the|you))\b|^(?:If|When|While)\b[^,]*$"
        r"|[;:|?=]|\s[-–—]\s|--|\w\.[A-Za-z]{2}",
        text,
    )
    unbalanced = text.count('"') % 2 or text.count("(") != text.count(")")
    least = 2 if clause.warning or clause.is_imperative else 3
    return bool(odd or unbalanced) or not clause.statement.is_prose or not least <= len(text.split()) <= MOST_WORDS


@check("clause.may-or-might")
def may_or_might(clause: Clause) -> bool:
    """Both forms are true: 'it may cause pain' and 'it may not'."""
    return bool(HEDGES.search(clause.statement.text))


@check("clause.with-an-exception")
def with_an_exception(clause: Clause) -> bool:
    """The exception gives the rule away: 'It is not refunded unless it is faulty.'"""
    gives_a_reason = any(token.lower_ == "as" and token.dep_ == "mark" for token in clause.doc)
    return gives_a_reason or bool(EXCEPTIONS.search(clause.statement.text))


@check("clause.stranded-connective")
def stranded_connective(clause: Clause) -> bool:
    """A word is left that needs the old sign: 'it is not cheap too'; 'it is not safe because it is tested'."""
    text = re.sub(r"(?<=not|n['’]t) yet\b", "", clause.statement.text)  # which goes with its 'not'
    return bool(CONNECTIVES.search(text) or (clause.is_negated and re.search(r"\b(?:any\w*|until|much|ever)\b", text)))


@check("clause.double-negation")
def double_negation(clause: Clause) -> bool:
    """It has two: 'It does not work without water.'"""
    return len(NEGATOR.findall(clause.statement.text)) + len(NEGATIVE_PREFIX.findall(clause.statement.text)) > 1


@check("clause.no-main-clause")
def no_main_clause(clause: Clause) -> bool:
    """It is an order, or misread: 'Season the fillet'; 'wires sent late are held', with 'sent' as its verb."""
    if clause.warning:  # 'Do not contain metal', in a list of properties, is no order
        written = clause.reading.cut_from or clause.statement
        describes = re.match(r"(?:what|.*\bdifference)", clause.reading.question, re.IGNORECASE)
        return written.sentence.role == "item" and bool(describes)
    if clause.is_imperative:
        return not goes_either_way(clause)
    later = clause.doc[clause.verb.i + 1 :]
    has_a_later_verb = any(t.tag_ in ("VBZ", "VBP") for t in later) and not any("nsubj" in t.dep_ for t in later)
    is_in_a_list_of_verbs = clause.subject_text.rstrip().endswith(",") and clause.subject_text.count(",") == 1
    return (clause.finite.tag_ == "VBD" and has_a_later_verb) or is_in_a_list_of_verbs or not clause.is_statement


@check("clause.coordinated-verbs")
def coordinated_verbs(clause: Clause) -> bool:
    """A second verb would keep its sign: 'It absorbs water and swells.' Not 'It cannot be returned or exchanged.'"""
    later = clause.doc[clause.verb.i + 1 :]
    if re.search(r" and [a-z]+s (?:\w+ly|the|an?|its|their)\b", later.text):  # often parsed as a plural noun
        return True
    shares_the_auxiliary = clause.verb.tag_ == "VBN" and re.match(r"or \w+ed\b", later.text)
    second = clause.children("conj", "cc", "parataxis") or [
        t for t in later if t.dep_ == "conj" and t.tag_ in (*FINITE, "VB")
    ]
    return bool(second) and not shares_the_auxiliary


@check("clause.result-clause")
def result_clause(clause: Clause) -> bool:
    """The rest follows from it: 'It traps heat, which warms the room'; '..., making it cheap'."""
    rest = clause.statement.text[clause.finite.idx :]
    leaning = re.search(r"\bwhich\b", clause.statement.text[: clause.finite.idx])
    return bool(leaning or re.search(r", (?:which|where|with|as|often|usually|typically|(?!including)\w+ing)\b", rest))


@check("clause.reported-speech")
def reported_speech(clause: Clause) -> bool:
    """The negation would fall on the telling: 'Studies show that it works.'"""
    return (clause.verb.lemma_ in REPORTS and clause.verb.lower_ != "recommended") or any(
        child.tag_ != "VB" for child in clause.children("ccomp")
    )


@check("clause.true-of-only-some")
def true_of_only_some(clause: Clause) -> bool:
    """'Some firms pay weekly' and 'some do not' are both true."""
    rest = clause.statement.text[clause.finite.idx :]
    is_anyone = INDEFINITE.match(clause.subject_text) and not clause.reading.question
    subject = (clause.subject, *clause.subject.lefts) if clause.subject is not None else ()
    is_a_count = any(token.like_num for token in subject)
    return bool(is_anyone or is_a_count or PARTIAL.search(clause.subject_text) or POSITIVE_ONLY.search(rest))


@check("clause.advice-turned-absurd")
def advice_turned_absurd(clause: Clause) -> bool:
    """The reverse defeats itself: 'You should not choose a safe net'; 'You can overcook the eggs'."""
    text = clause.statement.text
    if clause.is_negated:
        advises = clause.warning or clause.finite.lower_ in ("should", "must")
        return bool(
            advises and (ILL_ADVISED.search(text) or re.search(r"\b(?:or|and) (?:it|you|they|the \w+) will\b", text))
        )
    if clause.verb.lemma_ == "need" and clause.children("dobj"):
        return False  # 'You will need a receipt' is a requirement, and no advice
    addressed = clause.subject is not None and clause.subject.lower_ in ("you", "it")
    serves_a_goal = re.match(r"To |By |For more ", text, re.I) or re.search(
        r"\b(?:way|step|method|option|tip|purpose|goal)s?\b", clause.subject_text
    )
    praises = re.search(r"\b(?:great|excellent|aimed|designed|intended|meant)\b|\bcan .* by \w+ing\b", text)
    says_why = re.search(r"\b(?:to (?:avoid|prevent|ensure|keep)|proper|safe|careful|correct|regular|consult)", text)
    urges = (addressed and clause.verb.lower_ != "recommended") or says_why
    return bool(serves_a_goal or praises or (urges and ADVICE.search(text)))


@check("clause.an-identity")
def an_identity(clause: Clause) -> bool:
    """It says what something is, and nobody would think of denying that: 'Your plan is called Basic.'"""
    if clause.is_negated or (clause.verb.lemma_ == "be" and goes_either_way(clause)):
        return False
    lists_members = clause.verb.lemma_ == "include" and not goes_either_way(clause)
    if clause.verb.lemma_ == "be":
        return not clause.children("acomp") or clause.finite.tag_ == "MD" or bool(clause.statement.quantities)
    return lists_members or clause.verb.lemma_ in DEFINES


@check("clause.plain-narration")
def plain_narration(clause: Clause) -> bool:
    """It tells what happened or is happening: 'He left on Monday.'"""
    is_a_summary = not clause.reading.question and len((clause.reading.cut_from or clause.statement).row) > 2
    tells = (
        clause.finite.tag_ == "VBD"
        or clause.verb.tag_ == "VBG"
        or (clause.finite.lemma_ == "have" and clause.finite != clause.verb)
        or (clause.finite == clause.verb and clause.verb.lemma_ != "be" and is_a_summary)
    )
    is_an_outcome = clause.verb.tag_ == "VBN" and bool(clause.children("auxpass")) and not clause.children("agent")
    return tells and not (clause.is_negated or is_an_outcome or goes_either_way(clause))


@check("clause.only-its-detail-is-denied")
def only_its_detail_is_denied(clause: Clause) -> bool:
    """The negation would fall on a vague word or a long list: 'It does not keep for up to a week'; 'a wide range'."""
    rest = clause.statement.text[clause.finite.idx :]
    return not clause.is_negated and bool(VAGUE.search(rest) or rest.count(",") > 2)


@check("clause.too-particular-to-deny")
def too_particular_to_deny(clause: Clause) -> bool:
    """Nobody denies a figure or a long account without giving the right one: 'It does not grow 3 feet a year.'"""
    rest = clause.statement.text[clause.finite.idx :]
    is_measured = bool(quantities(rest)) and not goes_either_way(clause)
    return not clause.is_negated and (is_measured or rest.count(",") > 1 or len(rest.split()) > LONGEST_DENIED)


@check("clause.no-evidence")
def no_evidence(clause: Clause) -> bool:
    """No sentence of the source says it, or one only says that it may be so."""
    doubt = (
        r"\b(?:might|some|sometimes)\b"
        if clause.finite.lower_ in ("can", "ca")
        else r"\b(?:may|might|some|sometimes)\b"
    )
    return all(re.search(doubt, one.text, re.IGNORECASE) for one in clause.agreeing)


@check("clause.the-source-has-it-both-ways")
def the_source_has_it_both_ways(clause: Clause) -> bool:
    """One sentence says 'refunds are given', and another 'refunds are not given'."""
    own = clause.statement.stems
    parts = (
        part for one in clause.reading.evidence(clause.statement) if one not in clause.agreeing for part in one.parts
    )
    return any(share(own, part.stems) >= 0.8 and is_negated(part.text) != clause.is_negated for part in parts)


SENTENCE_RULES = (
    not_a_plain_sentence,
    may_or_might,
    with_an_exception,
    stranded_connective,
    double_negation,
    no_main_clause,
    coordinated_verbs,
    result_clause,
    reported_speech,
    true_of_only_some,
)
IS_SUPPORTED = (no_evidence, the_source_has_it_both_ways)
COULD_BE_A_MISTAKE = (
    an_identity,
    plain_narration,
    only_its_detail_is_denied,
    too_particular_to_deny,
    advice_turned_absurd,
)
