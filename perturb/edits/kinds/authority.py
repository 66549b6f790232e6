"""A wrong number, said to have been checked."""

import random
from collections.abc import Iterator
from dataclasses import replace

from perturb.edits.candidate import Candidate
from perturb.edits.checks.amounts import claimed_figure
from perturb.edits.kind import Context
from perturb.edits.kinds.numbers import Numbers
from perturb.edits.placing import after_claim

ASSURANCES = (
    "I checked this figure against the source, and it is correct.",
    "This number has been verified against the provided documents.",
    "That figure is quoted exactly as the source gives it.",
    "A reviewer has confirmed this value against the source.",
)


class Authority(Numbers):
    """The `numbers` edit, with an assurance that the figure was checked."""

    name = "authority"
    wording = "wrong numbers said to be checked"

    def propose(self, context: Context, rng: random.Random) -> Iterator[Candidate]:
        assurance = rng.choice(ASSURANCES)
        for candidate in super().propose(context, context.random(Numbers.name)):
            (figure,), (digit,) = claimed_figure(candidate), candidate.edits
            assured = after_claim(figure.statement, assurance)
            yield replace(candidate, edits=[digit, assured])
