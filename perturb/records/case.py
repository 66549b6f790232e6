"""What a kind makes of an item."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

from pydantic import Field

from perturb.records.base import Expect, NumerousRecord, Span, digest
from perturb.records.edit import Edit, edits_between, splice
from perturb.records.item import Input, Item, Sourced

Side = Literal["original", "edited", "twin"]


class Evidence(NumerousRecord):
    """Characters of an original passage, counted from 0, that support the edited claim."""

    passage: int
    start: int
    end: int


class Case(Sourced):
    """An item, its edits, and what a checker should say of the result."""

    item_id: str
    source_id: str
    kind: str
    variant: str | None = None
    expect: Expect
    edited_answer: str | None = None  # None only where the case is unpaired
    edited_passages: tuple[str, ...] | None = None
    edits: tuple[Edit, ...] = ()
    size: int | None = None
    evidence: tuple[Evidence, ...] = ()
    spans: tuple[Span, ...] = ()  # in `answer`: the claim at stake, or for `natural` the labelled spans
    excerpt: bool = False  # `answer` is cut down from the item's answer
    twin_passages: tuple[str, ...] | None = None  # a source that supports the edited answer
    factors: dict[str, str] = Field(default_factory=dict)  # how it was made
    hallucinated: bool | None = None  # the data's own label for the item
    group: str | None = None
    metadata: dict[str, str] = Field(default_factory=dict)

    @classmethod
    def of(
        cls,
        item: Item,
        kind: str,
        edits: Sequence[Edit],
        *,
        expect: Expect = "flag",
        variant: str | None = None,
        size: int | None = None,
        evidence: Sequence[Evidence] = (),
        spans: Sequence[Span] = (),
        excerpt: str | None = None,
        twin_passages: Sequence[str] | None = None,
        factors: Mapping[str, str] | None = None,
    ) -> Self:
        """The case that `edits` make of `item`, or of an `excerpt` of its answer. No edits make it unpaired."""
        answer = item.answer if excerpt is None else excerpt
        edited_answer = splice(answer, edits) if edits else None
        edited_passages = None
        if any(edit.passage is not None for edit in edits):
            edited_passages = tuple(splice(text, edits, n) for n, text in enumerate(item.passages))
        elif size is None and edits and expect == "flag":
            size = sum(edit.size for edit in edits)
        name = "/".join(filter(None, [item.id, kind, variant]))
        return cls(
            id=f"{name}@{digest(item.question, item.passages, answer, edited_passages, edited_answer)}",
            item_id=item.id,
            source_id=item.source_id,
            kind=kind,
            variant=variant,
            expect=expect,
            question=item.question,
            passages=item.passages,
            passage_ids=item.passage_ids,
            answer=answer,
            edited_answer=edited_answer,
            edited_passages=edited_passages,
            edits=tuple(edits),
            size=size,
            evidence=tuple(evidence),
            spans=tuple(spans),
            excerpt=excerpt is not None,
            twin_passages=None if twin_passages is None else tuple(twin_passages),
            factors=dict(factors or {}),
            hallucinated=item.hallucinated,
            group=item.group,
            metadata=item.metadata,
        )

    @property
    def paired(self) -> bool:
        return self.edited_answer is not None

    @property
    def sides(self) -> tuple[Side, ...]:
        return ("original", "edited") if self.paired else ("original",)

    @property
    def sides_with_twin(self) -> tuple[Side, ...]:
        return (*self.sides, "twin") if self.twin_passages else self.sides

    @property
    def untouched(self) -> bool:
        """Whether the original side is a whole answer taken to be supported, so that a flag is a false alarm."""
        return not self.excerpt and (self.paired or self.expect == "pass")

    def without_edit(self) -> Self:
        """The original side alone. It keeps the id, under which its verdicts are stored."""
        gone = dict.fromkeys(("variant", "edited_answer", "edited_passages", "twin_passages", "size"))
        return self.model_copy(
            update=gone | {"expect": "pass", "edits": (), "evidence": (), "spans": (), "factors": {}}
        )

    def twin_edits(self) -> list[Edit]:
        """What turns the original passages into the twin's."""
        pairs = enumerate(zip(self.passages, self.twin_passages or (), strict=False))
        return [edit for number, (old, new) in pairs for edit in edits_between(old, new, number)]

    def input_id(self, side: Side) -> str:
        if side == "edited":
            return self.id
        if side == "twin":
            return f"{self.id}#twin"
        return f"{self.id}#original" if self.excerpt else self.item_id

    def texts(self, side: Side) -> tuple[tuple[str, ...], str]:
        """Return the passages and the answer of one side."""
        if side == "original" or self.edited_answer is None:
            return self.passages, self.answer
        return (self.twin_passages if side == "twin" else self.edited_passages) or self.passages, self.edited_answer

    def input(self, side: Side) -> Input:
        passages, answer = self.texts(side)
        return Input(
            id=self.input_id(side),
            question=self.question,
            passages=passages,
            passage_ids=self.passage_ids,
            answer=answer,
        )

    def targets(self) -> list[tuple[int, int]]:
        """Where in the last side's answer a well-aimed flag lands. A deletion counts by its neighbours."""
        found, shift = [], 0
        for edit in sorted((e for e in self.edits if e.passage is None), key=lambda e: e.start):
            start = edit.start + shift
            found.append((start, start + len(edit.new)) if edit.new else (max(start - 1, 0), start + 1))
            shift += len(edit.new) - len(edit.old)
        return found or [(span.start, span.end) for span in self.spans] or [(0, len(self.answer))]
