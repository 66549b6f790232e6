"""A negation in a claim that stands alone."""

import random
from collections.abc import Iterator

from perturb.edits.candidate import Proposal
from perturb.edits.checks.context import NEGATION_CHECKS
from perturb.edits.excerpts import excerpts
from perturb.edits.flips import flipped
from perturb.edits.kind import Context, RuleKind
from perturb.edits.kinds.negation import supported_parts
from perturb.records import Family


class NegationIsolated(RuleKind):
    """The answer is cut down to one self-contained claim, which is then flipped."""

    name = "negation-isolated"
    family = Family.POLARITY
    wording = "flipped negations in a lone claim"
    takes_twins = True
    checks = NEGATION_CHECKS

    def propose(self, context: Context, rng: random.Random) -> Iterator[Proposal]:
        reading = context.reading
        for part in supported_parts(reading, rng):
            for framed, own in [(reading, part), *excerpts(reading, part)]:
                if len(framed.answer) == 1:
                    yield flipped(framed, own)
