"""What a proposer hands to the checks: splices, and what they rest on."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from perturb.facts.phrases import Phrase
from perturb.facts.reading import Reading
from perturb.facts.statements import Statement, statements
from perturb.records import Edit, Item

CONTEXT_WORDS = 4  # shown on each side of the words that were considered


class Place(NamedTuple):
    """The words of a statement that a kind considered, by offsets into its answer or passage."""

    statement: Statement
    start: int
    end: int

    @classmethod
    def of(cls, statement: Statement) -> "Place":
        return cls(statement, statement.start, statement.end)

    def widened(self) -> tuple[int, int]:
        """With a few words of its sentence on each side."""
        sentence, text = self.statement.sentence, self.statement.original
        before = re.findall(r"\S+\s*", text[sentence.start : self.start])[-CONTEXT_WORDS:]
        after = re.findall(r"\s*\S+", text[self.end : sentence.end])[:CONTEXT_WORDS]
        return self.start - len("".join(before)), self.end + len("".join(after))


class Obstacle(NamedTuple):
    """Why a proposer has nothing to offer at a place."""

    reason: str
    place: Place | None = None


@dataclass(frozen=True, eq=False)
class Candidate:
    """An edit that may become a case. Checks work from the splices, so they need not know who proposed it."""

    reading: Reading  # of an excerpt, where the answer is cut down
    edits: Sequence[Edit]
    claim: Statement | None = None
    evidence: Sequence[Statement] = ()
    variant: str | None = None
    size: int | None = None
    twin: Sequence[Edit] | None = None  # of the untouched source, to make it support the edited answer
    factors: Mapping[str, str] = field(default_factory=dict)
    further_claims: Sequence[Statement] = ()  # that are at stake beside `claim`

    def located(self, edit: Edit) -> Statement | None:
        """The statement that a splice changes."""
        row = (
            self.reading.answer
            if edit.passage is None
            else statements(self.reading.item.passages[edit.passage], edit.passage)
        )
        at = bisect_left(row, max(edit.end, edit.start + 1), key=lambda one: one.sentence.start) - 1
        return row[at] if at >= 0 and edit.start <= row[at].sentence.end else None

    @cached_property
    def place(self) -> Place | None:
        """The first words that it replaces; or else the claim that it adds to, or the sentence that it adds."""
        for edit in self.edits:
            if edit.old and (statement := self.located(edit)):
                return Place(statement, max(edit.start, statement.sentence.start), edit.end)
        return next(map(Place.of, [self.claim] if self.claim else self.evidence), None)

    def edited(self, one: Statement) -> str:
        """What a statement says once the edits inside it are made."""
        inside = (e for e in self.edits if e.passage == one.passage and one.start <= e.start and e.end <= one.end)
        text = one.text
        for edit in sorted(inside, key=lambda edit: -edit.start):
            text = text[: edit.start - one.start] + edit.new + text[edit.end - one.start :]
        return text


Proposal = Candidate | Obstacle


def replaced(
    phrase: Phrase, new: str, variant: str | None = None, evidence: Sequence[Statement] | None = None
) -> Candidate:
    """The candidate that puts other words in a phrase's place."""
    found = phrase.evidence if evidence is None else evidence
    return Candidate(phrase.reading, [phrase.reworded(new)], phrase.claim, found, variant)


def other_passages(item: Item, texts: Iterable[str]) -> list[Edit]:
    """The edits that put `texts` in the places of an item's passages."""
    pairs = enumerate(zip(item.passages, texts, strict=False))
    return [Edit(passage=n, start=0, end=len(old), old=old, new=new) for n, (old, new) in pairs if old != new]
