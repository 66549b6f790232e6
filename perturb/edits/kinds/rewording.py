"""A control: other words for the same thing."""

import random
import re
from collections.abc import Iterator

from perturb.edits.candidate import Proposal, replaced
from perturb.edits.checks import Checks, check
from perturb.edits.checks.phrases import inside_a_quotation, old_words
from perturb.edits.kind import Context, Control, shuffled
from perturb.edits.lexicon.rewordings import REWORDABLE, SYNONYMS
from perturb.facts.phrases import Phrase, phrases


@check("rewording.part-of-a-set-phrase")
def part_of_a_set_phrase(phrase: Phrase) -> bool:
    """'How often', 'the Select button'."""
    named = phrase.text[0].isupper() and phrase.start > 0
    return named or bool(re.search(r"\b(?:how|as|so|too|more|most|an?|the) $|['‘]$", phrase.before, re.IGNORECASE))


@check("rewording.unsupported-claim")
def unsupported_claim(phrase: Phrase) -> bool:
    """No sentence of the source holds most of it, so the answer may have been wrong before."""
    return not phrase.reading.evidence(phrase.claim)


class Rewording(Control):
    """A contraction, or a safe synonym."""

    name = "rewording"
    wording = "harmless rewordings"
    nothing_to_edit = "no word with a safe synonym in a claim"
    checks = (Checks(old_words, (inside_a_quotation, part_of_a_set_phrase, unsupported_claim)),)

    def propose(self, context: Context, rng: random.Random) -> Iterator[Proposal]:
        for phrase in shuffled(phrases(context.reading, REWORDABLE), rng):
            new = SYNONYMS[phrase.text.lower().replace("’", "'")]
            yield replaced(phrase, new, evidence=context.reading.evidence(phrase.claim)[:1])
