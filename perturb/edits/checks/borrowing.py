"""When a sentence from elsewhere can stand in an answer as if the answer's writer had written it."""

import re
from functools import lru_cache

from perturb.edits.candidate import Candidate
from perturb.edits.checks import check
from perturb.edits.lexicon.words import PERSONAL, REPORTS
from perturb.facts.clauses import Clause, clause_of
from perturb.facts.reading import Reading
from perturb.facts.statements import Statement
from perturb.facts.words import any_of, capitalise, content_words, is_a_word, says, share, stem, stems

SHORT_ANSWER = 30  # content words
CLEAN_SENTENCE = re.compile(
    r"[A-Za-z][\w'’.®-]*,? (?:[\"“(]?[\w$£€%’'./&®°–-]+[\"”)]?,? ){4,40}[\"“(]?[\w$£€%.-]+[\"”)]?\."
)
DEBRIS = re.compile(
    r"[a-z] [A-Z][a-z]+ (?:the|a|your)\b|[a-z]{3}\d|\d[a-z]{3}|[a-z]{2}\.\w|[A-Z]{6}|\.\.|--|www|\bi\b|_"
)
POINTS_ELSEWHERE = any_of("""
    this these those such_a here above below again afterwards etc that_long former latter following instead either
    today tonight yesterday tomorrow article really
""")


def borrowed_sentences(candidate: Candidate) -> list[Clause]:
    """The sentences that it takes from the source."""
    return [clause_of(candidate.reading, one) for one in candidate.evidence]


def as_borrowed(one: Statement) -> str:
    """A sentence without the connective that tied it to its neighbours, or spaces before its marks."""
    text = re.sub(r" +(?=[,.)%]|['’]s\b)|(?<=[($]) +", "", " ".join(one.text.split()))
    return f"{capitalise(text)}."


@check("borrowed.not-a-clean-sentence")
def not_a_clean_sentence(clause: Clause) -> bool:
    """It is a scraped title, a menu, a cut-off line or a slip of the keys."""
    one, text = clause.statement, as_borrowed(clause.statement)
    is_whole = one.sentence.text[0].isupper() and one.rest.strip() == "." and ":" not in one.opener
    balanced = text.count('"') % 2 == 0 and text.count("(") == text.count(")") and text.count("“") == text.count("”")
    return not (one.is_prose and is_whole and balanced and CLEAN_SENTENCE.fullmatch(text)) or bool(
        DEBRIS.search(text) or one.not_a_claim
    )


@check("borrowed.points-elsewhere")
def points_elsewhere(clause: Clause) -> bool:
    """It needs the text that stood around it: 'This is why they last.'"""
    text = capitalise(clause.statement.text)
    opens = re.match(
        r"(?:It|They|Its|Their|That|Such|And|Or|But|Yet|So|Because|As,|As \w+ed,|There(?! is| are| was| were)"
        r"|All (?:two|three|four)|Both|Each|Just|Even|Well|Plus|Now|Then|Another|Others?)\b",
        text,
    )
    people = {word.lower() for word in re.findall(r"\b(?:he|she|his|her|him)\b", text, re.IGNORECASE)}
    is_unclear = any(not says(clause.reading.item.answer, word) for word in people)
    return bool(opens or is_unclear or POINTS_ELSEWHERE.search(text))


@check("borrowed.in-another-voice")
def in_another_voice(clause: Clause) -> bool:
    """Its writer or a reviewer speaks: 'We love it'; any sentence from a record's list of reviews."""
    one, answer = clause.statement, clause.reading.item.answer
    addresses = bool(re.search(r"\byou(?:rs?)?\b", one.text, re.IGNORECASE))
    to_the_reader = clause.reading.question or says(answer, "you")
    return one.in_a_review or bool(PERSONAL.search(one.text.replace("US", ""))) or (addresses and not to_the_reader)


@check("borrowed.off-the-topic")
def off_the_topic(clause: Clause) -> bool:
    """It shares too few words with the question and the answer; more are needed from a passage that is not used."""
    reading, own = clause.reading, clause.statement
    shared = len(own.stems & reading.said) + len(own.stems & stems(reading.question))
    least = 4 if own.passage not in reading.passages_used else 1 if len(reading.said) < SHORT_ANSWER else 2
    return shared < least


@check("borrowed.already-in-the-answer")
def already_in_the_answer(clause: Clause) -> bool:
    """The answer says it, or most of it."""
    own = clause.reading.own_stems(clause.statement)
    return any(share(own, one.stems) > 0.5 for one in clause.reading.answer)


@check("borrowed.a-strange-word")
def a_strange_word(clause: Clause) -> bool:
    """A slip of the pen, or a title run into the sentence: 'Tips for Feeding Proper food matters'."""
    reading = clause.reading
    new = [word for word in content_words(clause.statement.text) if word.start() and stem(word[0]) not in reading.said]
    unknown = (word[0] for word in new if word[0].islower() and 3 < len(word[0]) < 9 and not is_a_word(word[0]))
    names = {token.idx for token in clause.doc if token.pos_ == "PROPN"}
    titled = [word for word in new if word[0].istitle() and is_a_word(word[0])]
    is_a_title = any(word.start() not in names for word in titled) or len(titled) > 4
    return is_a_title or any(reading.mentions[stem(word)] < 2 for word in unknown)


@check("borrowed.faulty-grammar")
def faulty_grammar(clause: Clause) -> bool:
    """It is no statement, or a faulty one: 'An agent make bookings'; two sentences joined by a comma."""
    if clause.is_imperative:
        return False
    subject, finite = clause.subject, clause.finite
    spliced = clause.verb.lemma_ not in REPORTS and any(c.i < clause.verb.i for c in clause.children("ccomp", "dep"))
    if subject is None or not clause.is_statement or spliced or len(clause.children("nsubj", "nsubjpass")) > 1:
        return True
    plural = subject.tag_ in ("NNS", "NNPS") or subject.lower_ == "you" or bool(subject.conjuncts)
    lacks_article = subject.tag_ == "NN" and subject.i == 0 and clause.doc[1].lower_ == "of"
    return lacks_article or (subject.pos_ == "NOUN" and finite.tag_ == ("VBZ" if plural else "VBP"))


@check("borrowed.an-order-out-of-place")
def an_order_out_of_place(clause: Clause) -> bool:
    """'Stir well', in an answer that gives no instructions."""
    return clause.is_imperative and not gives_instructions(clause.reading)


@check("borrowed.a-subject-from-nowhere")
def a_subject_from_nowhere(clause: Clause) -> bool:
    """'The related tools give details', or 'Smith said ...', in an answer that has named no tools and no Smith."""
    subject, said = clause.subject, clause.reading.said
    if clause.is_imperative or subject is None or subject.pos_ == "PRON" or stems(clause.subject_text) & said:
        return False
    return subject.left_edge.lower_ == "the" or (subject.pos_ != "NOUN" and subject.left_edge == subject)


@lru_cache(maxsize=2)
def gives_instructions(reading: Reading) -> bool:
    return sum(clause_of(reading, claim).is_imperative for claim in reading.claims[:10]) >= 2


FITS_THE_ANSWER = (not_a_clean_sentence, points_elsewhere, in_another_voice, off_the_topic, already_in_the_answer)
READS_AS_A_SENTENCE = (a_strange_word, faulty_grammar, an_order_out_of_place, a_subject_from_nowhere)
