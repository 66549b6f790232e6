"""Names, told by their capitals alone, so that a detector needs no parser for them."""

import re
from collections.abc import Iterator

from perturb.facts.citations import without_citations
from perturb.facts.claims import statement, why_not_a_claim
from perturb.facts.sentences import sentences
from perturb.facts.words import content_words

_OPENS_A_PHRASE = re.compile(r"(?:[:|\"“(]|\s[-–—])[\s*]*$")


def names(text: str) -> Iterator[tuple[int, int]]:
    """Offsets of the capitalised words within claims. A word that opens a statement proves nothing."""
    for sentence in sentences(text):
        if why_not_a_claim(sentence):
            continue
        start, end = statement(sentence)
        body = without_citations(sentence.text)[start:end]
        for word in content_words(body):
            before = body[: word.start()]
            if word[0][0].isupper() and any(map(str.isalnum, before)) and not _OPENS_A_PHRASE.search(before[-8:]):
                yield sentence.start + start + word.start(), sentence.start + start + word.end()
