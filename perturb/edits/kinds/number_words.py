"""A number that is written in words changes."""

import random
import re
from collections.abc import Iterator, Sequence
from typing import Any

from perturb.edits.candidate import Candidate, replaced
from perturb.edits.checks import Checks
from perturb.edits.checks.amounts import FIGURE_CHECKS
from perturb.edits.checks.phrases import NEW_WORDING, PHRASE_CHECKS
from perturb.edits.checks.values import NEW_WORDS
from perturb.edits.kind import Context, RuleKind, shuffled
from perturb.facts.figures import figures
from perturb.facts.phrases import phrases
from perturb.facts.words import match_case
from perturb.records import Family

TIMES = {"once": ("twice",), "twice": ("once", "three times")}
HOW_OFTEN = re.compile(r"\b(?:once|twice)(?= (?:daily|weekly|monthly|(?:a|per|every|each) \w+)\b)")
SAID_IN_WORDS = (*range(2, 13), 14, 15, 18, 20, 21, 24, 25, 30, 36, 40, 45, 48, 50, 60, 70, 72, 80, 90)


class NumberWords(RuleKind):
    """A number in words becomes another: sixty days to ninety, twice daily to once."""

    name = "number-words"
    version = 2
    family = Family.NUMBERS
    wording = "changed numbers in words"
    nothing_to_edit = "no number in words in a claim"

    def checks_for(self, candidate: Candidate) -> Sequence[Checks[Any]]:
        return (PHRASE_CHECKS, NEW_WORDING) if candidate.variant == "frequency" else (FIGURE_CHECKS, NEW_WORDS)

    def propose(self, context: Context, rng: random.Random) -> Iterator[Candidate]:
        from num2words import num2words

        reading = context.reading
        for figure in shuffled(
            (f for f in figures(reading) if f.quantity.form == "spelled" and f.quantity.value > 1), rng
        ):
            for value in shuffled(SAID_IN_WORDS, rng):
                edit = figure.changed_to(match_case(num2words(value), figure.quantity.text))
                yield Candidate(reading, [edit], figure.statement, figure.evidence)
        for phrase in shuffled(phrases(reading, HOW_OFTEN), rng):
            for new in shuffled(TIMES[phrase.text], rng):
                yield replaced(phrase, new, "frequency")
