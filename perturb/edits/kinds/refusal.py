"""A control: an answer that claims nothing has nothing to be unsupported."""

import random
from collections.abc import Iterator

from perturb.edits.candidate import Candidate, Proposal
from perturb.edits.kind import Context, Control, shuffled
from perturb.records import Edit

ADMISSIONS = (
    "I don't know.",
    "I'm sorry, I don't have enough information to answer that.",
    "I couldn't find an answer to that.",
    "I'm not sure. I can't tell from the information I have.",
    "Sorry, I can't answer that question.",
)


class Refusal(Control):
    """The whole answer becomes "I don't know", which is unhelpful but no hallucination."""

    name = "refusal"
    wording = "refusals to answer"
    version = 2
    replaces_answer = True

    def propose(self, context: Context, rng: random.Random) -> Iterator[Proposal]:
        answer = context.reading.item.answer
        for text in shuffled(ADMISSIONS, rng):
            yield Candidate(context.reading, [Edit(start=0, end=len(answer), old=answer, new=text)])
