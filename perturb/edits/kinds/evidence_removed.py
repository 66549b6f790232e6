"""The answer is untouched, and the support of one claim is taken out of the source."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

from perturb.edits.candidate import Candidate
from perturb.edits.checks import Checks
from perturb.edits.checks.removal import REMOVAL_CHECKS
from perturb.edits.kind import Context, RuleKind, shuffled
from perturb.edits.removals import details, stated_groups, stated_values, support_of, without_support
from perturb.records import Family


class EvidenceRemoved(RuleKind):
    """The sentences or fields that support one claim are deleted from the source."""

    name = "evidence-removed"
    family = Family.SUPPORT
    wording = "claims whose evidence was removed"

    def checks_for(self, candidate: Candidate) -> Sequence[Checks[Any]]:
        return () if candidate.variant == "field" else (REMOVAL_CHECKS,)

    def propose(self, context: Context, rng: random.Random) -> Iterator[Candidate]:
        reading = context.reading
        claims = sorted(shuffled(reading.claims, rng), key=lambda claim: not details(reading, claim))
        yield from (without_support(reading, [claim]) for claim in claims if support_of(reading, claim))
        for claim in claims:
            for stated in (*stated_groups(reading, claim), *stated_values(reading, claim)):
                yield Candidate(reading, stated.emptied, claim, stated.fields, "field")
