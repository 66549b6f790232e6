"""One negation is added or removed."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from perturb.edits.candidate import Candidate, Proposal
from perturb.edits.checks import Checks
from perturb.edits.checks.clauses import goes_either_way
from perturb.edits.checks.context import NEGATION_CHECKS
from perturb.edits.excerpts import excerpts
from perturb.edits.flips import flipped
from perturb.edits.kind import Context, RuleKind, shuffled
from perturb.edits.kinds.yes_no import checks_of_a_reply, flipped_replies
from perturb.facts.clauses import Clause, clause_of
from perturb.facts.parsing import parse_together
from perturb.facts.reading import Reading
from perturb.facts.statements import Statement
from perturb.facts.words import is_negated
from perturb.records import Family


def supported_parts(reading: Reading, rng: random.Random) -> list[Statement]:
    """The parts of the answer's claims that have evidence, those with a negation first."""
    parts = (part for claim in reading.claims if claim.is_prose for part in claim.parts)
    supported = shuffled((part for part in parts if reading.evidence(part, 0.3)), rng)
    parse_together(part.text for part in supported)
    return sorted(supported, key=lambda part: not is_negated(part.text))


class Negation(RuleKind):
    """A negation is removed or added, in the whole answer or, where that would give it away, in an excerpt."""

    name = "negation"
    caveat = "Most stand in a lone claim, where they are easier to catch."
    family = Family.POLARITY
    wording = "flipped negations"
    takes_twins = True

    def checks_for(self, candidate: Candidate) -> Sequence[Checks[Any]]:
        return checks_of_a_reply(candidate) if "opener" in candidate.factors else NEGATION_CHECKS

    def propose(self, context: Context, rng: random.Random) -> Iterator[Proposal]:
        """The likeliest slips come first, and the whole answer before an excerpt of it."""
        reading, less_likely = context.reading, list[Clause]()
        for reply in flipped_replies(reading):
            yield replace(reply, variant=None) if isinstance(reply, Candidate) else reply
        for part in supported_parts(reading, rng):
            for framed, own in [(reading, part), *excerpts(reading, part)]:
                clause = clause_of(framed, own)
                if clause.is_negated or (goes_either_way(clause) and not clause.is_imperative):
                    yield flipped(framed, own)
                elif framed.cut_from or len(framed.answer) == 1 or clause.is_imperative:
                    less_likely.append(clause)
        less_likely.sort(key=lambda clause: (clause.is_imperative, len(clause.statement.text)))
        yield from (flipped(clause.reading, clause.statement) for clause in less_likely)
