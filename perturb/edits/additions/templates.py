"""Invented text, for a short answer that has used up its source."""

import random
import re

from perturb.edits.checks.borrowing import SHORT_ANSWER
from perturb.edits.kind import shuffled
from perturb.edits.lexicon import table
from perturb.facts.quantities import values
from perturb.facts.reading import Reading
from perturb.facts.words import share, stems

MOST_CLAIMS = 4
MOST_UNUSED = 12  # content words of the passages that an answer draws on


def invented(reading: Reading, rng: random.Random) -> list[str]:
    """Sentences for the answer's subject whose own words and numbers are not in the source."""
    used = frozenset().union(*(one.stems for one in reading.source if one.passage in reading.passages_used))
    if len(reading.said) > SHORT_ANSWER or len(reading.claims) > MOST_CLAIMS or len(used - reading.said) > MOST_UNUSED:
        return []
    sentences = []
    for text in shuffled(table("insertions")[_subject(reading, used)]["sentences"], rng):
        new = stems(text) - reading.said
        is_known = new & reading.source_stems or values(text) & values(reading.source_text)
        if not is_known and share(new, stems(text)) > 0.6:
            sentences.append(text)
    return sentences


def _subject(reading: Reading, used: frozenset[str]) -> str:
    """The one with the most cues in the question, the answer and its passages."""
    said = reading.said | used | (stems("price") if re.search(r"[$€£]\d", reading.item.answer) else set())
    cues = {name: len(stems(lists.get("cues", "")) & said) for name, lists in table("insertions").items()}
    return max(cues, key=lambda name: cues[name])
