"""The answer is untouched, and its source is another item's."""

import random
from collections.abc import Iterator

from perturb.edits.candidate import Candidate, Obstacle, Proposal, other_passages
from perturb.edits.kind import Context, RuleKind
from perturb.facts.words import share, stems
from perturb.records import Family

MOST_SHARED_WITH_A_STRANGER = 0.15
STRANGERS_TRIED = 30


class SourceSwapped(RuleKind):
    """An unrelated source, which any working checker should notice."""

    name = "source-swapped"
    family = Family.SUPPORT
    reads_other_items = True
    wording = "answers given an unrelated source"

    def propose(self, context: Context, rng: random.Random) -> Iterator[Proposal]:
        reading, item = context.reading, context.reading.item
        if not reading.supported_claims:
            return
        said = stems(reading.question).union(*(claim.stems for claim in reading.claims))
        strangers: list[str] = []
        for _ in range(STRANGERS_TRIED * context.per_answer):
            other = context.items[rng.randrange(len(context.items))]
            if share(said, frozenset().union(*map(stems, other.passages))) <= MOST_SHARED_WITH_A_STRANGER:
                strangers += [
                    text for text in other.passages if stems(text) and text not in (*strangers, *item.passages)
                ]
            if len(strangers) >= len(item.passages):
                evidence = reading.evidence(reading.supported_claims[0])[:1]
                yield Candidate(reading, other_passages(item, strangers), evidence=evidence)
                strangers = []
        yield Obstacle("no unrelated source in the data")
