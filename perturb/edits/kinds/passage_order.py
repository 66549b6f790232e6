"""A control: the same passages in another order."""

import random
import re
from collections.abc import Iterator

from perturb.edits.candidate import Candidate, Obstacle, Proposal, other_passages
from perturb.edits.kind import Context, Control, shuffled
from perturb.facts.citations import citations

BY_POSITION = re.compile(
    r"\b(?:first|second|third|last|final|next|previous) (?:\w+ )?(?:passage|source|document)|【\d", re.I
)


class PassageOrder(Control):
    """The passages change places."""

    name = "passage-order"
    wording = "harmless reorderings of the passages"
    nothing_to_edit = "only one distinct passage"

    def propose(self, context: Context, rng: random.Random) -> Iterator[Proposal]:
        item = context.reading.item
        if citations(item.answer, item.passage_ids) or BY_POSITION.search(item.answer):
            yield Obstacle("cites its passages")
            return
        for shift in shuffled(range(1, len(item.passages)), rng):
            if edits := other_passages(item, item.passages[shift:] + item.passages[:shift]):
                yield Candidate(context.reading, edits)
