"""A control: the same change in the answer and in its source, so that the answer stays supported."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from perturb.edits.candidate import Candidate, Obstacle, Place, Proposal
from perturb.edits.checks import Checks
from perturb.edits.checks.amounts import FIGURE_CHECKS, MENTION_CHECKS
from perturb.edits.checks.clauses import SENTENCE_RULES, flipped_clause
from perturb.edits.checks.context import NEGATION_CHECKS, echoed_in_the_source
from perturb.edits.checks.values import NEW_IN_THE_SOURCE, READS_WELL, claimed_change
from perturb.edits.flips import flip
from perturb.edits.kind import Context, Control, shuffled
from perturb.edits.kinds.negation import supported_parts
from perturb.edits.kinds.source_number import in_the_source
from perturb.facts.clauses import Clause, clause_of
from perturb.facts.reading import Reading
from perturb.facts.words import share


def _mirrored(candidate: Candidate) -> list[Clause]:
    return flipped_clause(replace(candidate, edits=candidate.edits[1:]))


class Mirror(Control):
    """The same number or negation changes in both the source and the answer."""

    name = "mirror"
    wording = "changes made to source and answer alike"

    def checks_for(self, candidate: Candidate) -> Sequence[Checks[Any]]:
        if candidate.variant == "number":
            return (FIGURE_CHECKS, *MENTION_CHECKS, Checks(claimed_change, READS_WELL), NEW_IN_THE_SOURCE)
        return (*NEGATION_CHECKS, Checks(_mirrored, (*SENTENCE_RULES, echoed_in_the_source)))

    def propose(self, context: Context, rng: random.Random) -> Iterator[Proposal]:
        for proposals in shuffled([_numbers, _negations], rng):
            yield from proposals(context.reading, rng)


def _numbers(reading: Reading, rng: random.Random) -> Iterator[Proposal]:
    for found in in_the_source(reading, rng):
        if isinstance(found, Obstacle):
            yield found
            continue
        figure, new, edits = found
        if edits[0].old == figure.quantity.text:
            yield Candidate(reading, [figure.changed_to(new), *edits], figure.statement, figure.evidence, "number")


def _negations(reading: Reading, rng: random.Random) -> Iterator[Proposal]:
    for part in supported_parts(reading, rng):
        ours = clause_of(reading, part)
        for evidence in ours.agreeing if ours.is_statement or ours.warning else ():
            theirs = clause_of(reading, evidence)
            same_verb = theirs.verb.lemma_ == ours.verb.lemma_ and theirs.finite.lemma_ == ours.finite.lemma_
            same_words = min(share(theirs.predicate, ours.predicate), share(ours.predicate, theirs.predicate)) >= 0.75
            if (
                same_verb
                and same_words
                and len(evidence.parts) == 1
                and (own := flip(ours))
                and (other := flip(theirs))
            ):
                yield Candidate(reading, [own, other], part, [evidence], "negation")
            else:
                yield Obstacle("the source words it differently", Place.of(part))
