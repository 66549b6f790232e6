"""When the source no longer supports a claim, once some of its sentences are deleted."""

from typing import NamedTuple

from perturb.edits.candidate import Candidate
from perturb.edits.checks import Checks, check
from perturb.edits.lexicon.words import HEDGES, PERSONAL
from perturb.edits.removals import MOST_REMOVED, details, support_of
from perturb.facts.reading import Reading
from perturb.facts.statements import Statement
from perturb.facts.words import share, stems

LONG_SOURCE = 40  # sentences
# How many of a claim's own words the source must lose, and what share of them: fewer with a name or a number.
LEAST_LOST, LEAST_LOST_WITH_A_DETAIL = 4, 3
LEAST_LOST_SHARE, LEAST_LOST_SHARE_WITH_A_DETAIL = 0.75, 0.4


class Loss(NamedTuple):
    """A claim, and the sentences that are deleted for it."""

    reading: Reading
    claim: Statement

    @property
    def removed(self) -> tuple[Statement, ...]:
        return support_of(self.reading, self.claim)

    @property
    def kept_terms(self) -> frozenset[str]:
        return frozenset().union(*(one.terms for one in self.reading.source if one not in self.removed))

    @property
    def loses_a_detail(self) -> bool:
        gone = frozenset().union(*(one.terms for one in self.removed)) - self.kept_terms
        return bool(details(self.reading, self.claim) & gone)


def losses(candidate: Candidate) -> list[Loss]:
    return [Loss(candidate.reading, claim) for claim in (candidate.claim, *candidate.further_claims) if claim]


@check("removal.supported-in-too-many-places")
def supported_in_too_many_places(loss: Loss) -> bool:
    """Too much of the source would have to go."""
    return len(loss.removed) > MOST_REMOVED / (1 if len(loss.reading.source) >= LONG_SOURCE else 2)


@check("removal.leaves-a-gap")
def leaves_a_gap(loss: Loss) -> bool:
    """Only a sentence or a row can go unseen: not a field, a heading, or half of a quotation."""
    text = " ".join(one.sentence.text for one in loss.removed)
    is_half = text.count('"') % 2 or text.count("“") != text.count("”") or text.count("(") != text.count(")")
    return bool(is_half) or any(one.sentence.role in ("field", "heading", "code") for one in loss.removed)


@check("removal.the-rest-may-still-support-it")
def the_rest_may_still_support_it(loss: Loss) -> bool:
    """The source keeps many of the claim's words. Fewer need be lost where a name or a number is among them."""
    own = loss.reading.own_stems(loss.claim)
    lost = own & loss.reading.only_in(loss.removed)
    left = share(own, loss.kept_terms)
    if loss.loses_a_detail:
        return (
            len(lost) + bool(loss.claim.quantities) < LEAST_LOST_WITH_A_DETAIL
            or left > 1 - LEAST_LOST_SHARE_WITH_A_DETAIL
        )
    return len(lost) < LEAST_LOST or left > 1 - LEAST_LOST_SHARE


@check("removal.a-generality")
def a_generality(loss: Loss) -> bool:
    """It is an opinion, or on the question itself, so the rest of the source tends to imply it in other words."""
    is_voiced = any(one.in_a_review or PERSONAL.search(one.text) or HEDGES.search(one.text) for one in loss.removed)
    is_asked = share(loss.claim.stems, stems(loss.reading.question)) > 0.25
    return (is_voiced or is_asked) and not loss.loses_a_detail


REMOVAL_CHECKS = Checks(
    losses, (supported_in_too_many_places, leaves_a_gap, the_rest_may_still_support_it, a_generality)
)
