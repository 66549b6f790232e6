"""Text that moves from the source into the answer. It reads as true, and the untouched source is its twin."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from perturb.edits.candidate import Candidate
from perturb.edits.checks.borrowing import POINTS_ELSEWHERE, as_borrowed
from perturb.edits.placing import in_its_place
from perturb.facts.parsing import parse
from perturb.facts.reading import BARE, Reading
from perturb.facts.statements import Statement, deletions
from perturb.facts.words import says, stem, word_set
from perturb.records import Edit

if TYPE_CHECKING:
    from spacy.tokens import Span as Tokens

WITHHELD = {"origin": "withheld"}
ADJUNCTS = word_set(
    "in on at for within during after before from near with since until across under including throughout"
)
NAMING_PHRASE = re.compile(rf" (?i:{'|'.join(sorted(ADJUNCTS))}) [^,;]{{0,36}}?(?:\d|\b[A-Z][a-z])")
ASIDE = re.compile(r"\b(?P<word>[A-Za-z]{4,})(?P<text> \([\w$% .-]{6,36}\))")
ITEM = r"[A-Za-z][\w-]*(?: [A-Za-z][\w-]*){0,2}"
# An item between two others, and its neighbours: in 'tea, coffee, and juice', the coffee.
INNER_ITEM = re.compile(
    rf"(?=\b(?P<left>[A-Za-z][\w-]+)(?P<text>, (?!and |or ){ITEM})(?:, (?:and |or )?| and | or )(?P<right>{ITEM}))"
)


def sentences_moved(reading: Reading, some: Sequence[Statement], variant: str) -> Candidate:
    """Each goes where it fits best, and those that fit in one place stand together."""
    by_place: dict[int, Edit] = {}
    for sentence in some:
        edit = in_its_place(reading, as_borrowed(sentence), sentence)
        if earlier := by_place.get(edit.start):
            edit = earlier.model_copy(update={"new": f"{earlier.new} {as_borrowed(sentence)}"})
        by_place[edit.start] = edit
    copies = [copy for sentence in some for copy in reading.copies(sentence)]
    size = len(" ".join(map(as_borrowed, some)))
    return Candidate(reading, [*by_place.values(), *deletions(copies)], None, some, variant, size, (), WITHHELD)


def phrases_moved(reading: Reading, claim: Statement) -> Iterator[Candidate]:
    """A list item or a trailing detail that a claim's evidence has, and the claim leaves out."""
    for evidence in (one for one in reading.evidence(claim, 0.34)[:3] if one.is_prose):
        for at, (start, end) in chain(_items(claim, evidence), _details(claim, evidence)):
            text = evidence.text[start:end]
            edits = [claim.edit(at, at, text), evidence.edit(start, end, "")]
            yield Candidate(reading, edits, claim, [evidence], "phrase", len(text), twin=(), factors=WITHHELD)


def _items(claim: Statement, evidence: Statement) -> Iterator[tuple[int, tuple[int, int]]]:
    """The claim lists both of the item's neighbours, or one of them and goes on with the list."""
    for match in INNER_ITEM.finditer(evidence.text):
        place = re.search(
            rf"\b{re.escape(match['left'])}(?=, {ITEM},? (?:and|or) |, (?:and|or) |, {ITEM}, )", claim.text
        )
        if place and re.search(r"\b(?:and|or)\b", evidence.text[match.end("text") :]):
            words = (t for t in parse(evidence.text) if match.start("text") + 1 < t.idx < match.end("text"))
            if all(word.pos_ in ("NOUN", "PROPN", "ADJ") for word in words):
                yield place.end(), match.span("text")


def _details(claim: Statement, evidence: Statement) -> Iterator[tuple[int, tuple[int, int]]]:
    """A bracket after a word that both have; or a phrase that hangs on a part's last word, or on a verb of it."""
    for aside in ASIDE.finditer(evidence.text):
        if place := re.search(rf"\b{re.escape(aside['word'])}\b(?![-'’]| ?\(| [A-Z])", claim.text):
            yield place.end(), aside.span("text")
    for part in (part for part in claim.parts if part.text[-1:].isalnum() and len(part.stems) > BARE):
        for phrase in _prepositional_phrases(evidence):
            head, start, end = phrase.root.head, phrase.start_char - 1, phrase.end_char
            follows_the_end = stem(evidence.text[:start].rstrip(",").rpartition(" ")[2]) == stem(part.text.split()[-1])
            same_verb = head.pos_ == "VERB" and stem(head.text) in part.stems
            if follows_the_end or (same_verb and not says(part.text, phrase.root.text)):
                yield part.end - claim.start, (start - (evidence.text[start - 1] == ","), end)


def _prepositional_phrases(evidence: Statement) -> Iterator["Tokens"]:
    """Those that the sentence is sound without: of time, place or manner, and with no clause inside."""
    if not NAMING_PHRASE.search(evidence.text):  # no other would pass its checks, so this saves a parse
        return
    doc = parse(evidence.text)
    for token in (
        token for token in doc if token.dep_ == "prep" and token.lower_ in ADJUNCTS and token.i > token.head.i
    ):
        phrase = doc[token.left_edge.i : token.right_edge.i + 1]
        if (
            len(phrase) > 1
            and not any(t.pos_ in ("VERB", "AUX", "PRON", "PUNCT") for t in phrase)
            and not POINTS_ELSEWHERE.search(phrase.text)
        ):
            yield phrase
