"""Where new sentences go in an answer."""

import math
import re

from perturb.edits.lexicon.words import BUILDS_ON_IT, POINTERS, SUMS_UP
from perturb.facts.citations import without_citations
from perturb.facts.reading import BARE, SUPPORTED, Reading
from perturb.facts.statements import Statement
from perturb.facts.words import share, stems
from perturb.records import Edit


def _is_ended(sentence: str) -> bool:
    """Whether it has its full stop, before or after any citation."""
    return bool(re.search(r"[.!][\"”')*]{0,2}(?:\s*[\[(][^\[(]{1,30}[\])])*\s*$|\)$", without_citations(sentence)))


def after_claim(claim: Statement, text: str) -> Edit:
    """Straight after a claim, or under the table that it is in."""
    sentence = claim.sentence
    if not claim.is_prose:
        return _after_the_line(claim, text)
    return Edit(start=sentence.end, end=sentence.end, old="", new=(" " if _is_ended(sentence.text) else ". ") + text)


def _at_the_end(reading: Reading, text: str) -> Edit:
    """After the last claim, or the list or table that it ends: before any summary, sign-off or remark."""
    last = reading.all_claims[-1]
    if SUMS_UP.match(last.sentence.text) and (previous := last.neighbour(-1)) and not previous.not_a_claim:
        last = previous
    in_a_paragraph = last.sentence.role == "prose" and _is_ended(last.sentence.text)
    return after_claim(last, text) if in_a_paragraph else _after_the_line(last, text)


def in_its_place(reading: Reading, text: str, origin: Statement | None = None) -> Edit:
    """After the claim that repeats what came before it in the source, or that is closest to it; or else at the end."""
    previous = origin and origin.neighbour(-1)
    own = stems(text) - stems(reading.question)

    def fit(claim: Statement) -> float:
        continues = previous is not None and len(claim.stems) > BARE and share(claim.stems, previous.stems) >= SUPPORTED
        return math.inf if continues else len(claim.stems & own)

    host = max((claim for claim in reversed(reading.claims) if _can_be_followed(claim)), key=fit, default=None)
    return after_claim(host, text) if host and fit(host) > 1 else _at_the_end(reading, text)


def _after_the_line(claim: Statement, text: str) -> Edit:
    rest = re.match(r"[^\r\n]*(?:\r?\n[^\r\n|]*\|[^\r\n]*)*", claim.original[claim.sentence.end :])
    end = claim.sentence.end + len(rest[0].rstrip() if rest else "")
    return Edit(start=end, end=end, old="", new=f"\n\n{text}")


def _can_be_followed(claim: Statement) -> bool:
    """Whether a sentence can stand between a claim and the next, which then does not lose what it points to."""
    following = claim.neighbour(1)
    if not claim.is_prose or not _is_ended(claim.sentence.text) or len(claim.stems) <= BARE:
        return False
    if following is None or following.sentence.line != claim.sentence.line:
        return following is None or following.sentence.role != "item" or claim.sentence.role == "item"
    opening = " ".join(following.sentence.text.split()[:4])
    return not (POINTERS.search(opening) or BUILDS_ON_IT.match(opening))
