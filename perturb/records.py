"""The records that every layer shares: frozen, and validated when made."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from os.path import commonprefix
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, model_validator

Expect = Literal["flag", "pass"]
Side = Literal["original", "edited"]
High = Literal["unsupported", "supported"]

NATURAL = "natural"
GIVEN = "given"


def digest(*parts: object, length: int = 8) -> str:
    """A stable hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:length]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore")


class Span(Record):
    """Characters of an answer: a labelled hallucination, a claim, or what a detector points at."""

    start: int = Field(ge=0)
    end: int = Field(ge=0)
    label: str | None = None
    score: FiniteFloat | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, value: Any) -> Any:
        is_pair = isinstance(value, tuple | list) and len(value) == 2
        return {"start": value[0], "end": value[1]} if is_pair else value

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"a span ends ({self.end}) before it starts ({self.start})")
        return self


class Evidence(Record):
    """Characters of an original passage, counted from 0, that support the edited claim."""

    passage: int
    start: int
    end: int


class Edit(Record):
    """One splice into a passage or, where `passage` is None, the answer. Offsets count the original text."""

    passage: int | None = None
    start: int = Field(ge=0)
    end: int = Field(ge=0)
    old: str
    new: str

    @classmethod
    def between(cls, old: str, new: str) -> Self:
        """The smallest single splice that turns one answer into another."""
        head = len(commonprefix([old, new]))
        tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))
        end = len(old) - tail
        return cls(start=head, end=end, old=old[head:end], new=new[head : len(new) - tail])

    @property
    def size(self) -> int:
        """The longer of `old` and `new`, less their common ends."""
        core = self.between(self.old, self.new)
        return max(len(core.old), len(core.new))


def splice(text: str, edits: Iterable[Edit], passage: int | None = None) -> str:
    """`text` with those of the edits that belong to it."""
    pieces, position = [], 0
    for edit in sorted((e for e in edits if e.passage == passage), key=lambda e: (e.start, e.end)):
        if edit.start < position or edit.end > len(text) or text[edit.start : edit.end] != edit.old:
            raise ValueError(f"the edit at {edit.start}-{edit.end} overlaps another or does not match {edit.old!r}")
        pieces += [text[position : edit.start], edit.new]
        position = edit.end
    return "".join([*pieces, text[position:]])


class Sourced(Record):
    """An answer with its question and passages. Passages are labelled 1, 2, 3 unless they bring ids."""

    id: str
    question: str | None = None
    passages: tuple[str, ...] = Field(min_length=1)
    passage_ids: tuple[str, ...] = ()
    answer: str

    @model_validator(mode="after")
    def _label_passages(self) -> Self:
        if not self.passage_ids:
            object.__setattr__(self, "passage_ids", tuple(str(n + 1) for n in range(len(self.passages))))
        if len(self.passage_ids) != len(self.passages):
            raise ValueError(f"{len(self.passage_ids)} passage ids for {len(self.passages)} passages")
        return self


class Input(Sourced):
    """What a detector sees. It carries no label."""

    @property
    def key(self) -> str:
        """The same for the same texts, whatever the id."""
        return digest(self.question, self.passages, self.passage_ids, self.answer, length=32)


class Entry(NamedTuple):
    """What sampling needs to know of an item without reading it."""

    id: str
    source_id: str
    hallucinated: bool | None


class Item(Sourced):
    """One row of data. `hallucinated` is None where it has no label; the last three fields make a `given` pair."""

    hallucinated: bool | None = None
    spans: tuple[Span, ...] = ()
    edited_answer: str | None = None
    kind: str | None = None
    expect: Expect = "flag"

    @model_validator(mode="after")
    def _spans_are_a_label(self) -> Self:
        if self.spans and self.hallucinated is None:
            object.__setattr__(self, "hallucinated", True)
        return self

    @property
    def source_id(self) -> str:
        return digest(self.passages)

    @property
    def entry(self) -> Entry:
        return Entry(self.id, self.source_id, self.hallucinated)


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
        )

    @property
    def paired(self) -> bool:
        return self.edited_answer is not None

    @property
    def sides(self) -> tuple[Side, ...]:
        return ("original", "edited") if self.paired else ("original",)

    @property
    def untouched(self) -> bool:
        """Whether the original side is a whole answer taken to be supported, so that a flag is a false alarm."""
        return not self.excerpt and (self.paired or self.expect == "pass")

    def input_id(self, side: Side) -> str:
        if side == "edited":
            return self.id
        return f"{self.id}#original" if self.excerpt else self.item_id

    def input(self, side: Side) -> Input:
        edited = side == "edited"
        return Input(
            id=self.input_id(side),
            question=self.question,
            passages=(edited and self.edited_passages) or self.passages,
            passage_ids=self.passage_ids,
            answer=self.edited_answer if edited and self.edited_answer is not None else self.answer,
        )

    def targets(self) -> list[tuple[int, int]]:
        """Where in the last side's answer a well-aimed flag lands. A deletion counts by its neighbours."""
        found, shift = [], 0
        for edit in sorted((e for e in self.edits if e.passage is None), key=lambda e: e.start):
            start = edit.start + shift
            found.append((start, start + len(edit.new)) if edit.new else (max(start - 1, 0), start + 1))
            shift += len(edit.new) - len(edit.old)
        return found or [(span.start, span.end) for span in self.spans] or [(0, len(self.answer))]


class Verdict(Record):
    """A finite score as the detector gave it, or an error. `spans` is None for a detector that gives none."""

    score: FiniteFloat | None = None
    error: str | None = None
    spans: tuple[Span, ...] | None = None
    reason: str | None = None
    raw: Any = None
    seconds: float | None = None
    tokens: int | None = None
    truncated: bool = False

    @model_validator(mode="after")
    def _score_or_error(self) -> Self:
        if (self.score is None) == (self.error is None):
            raise ValueError("a verdict has either a score or an error")
        return self


class DataInfo(Record):
    """The data of a run, and how it was read."""

    name: str
    hash: str
    items: int
    hallucinated: int = 0
    unlabelled: int = 0
    columns: dict[str, str] = Field(default_factory=dict)
    skipped_rows: int = 0
    note: str | None = None
    fallback: str | None = None  # why the default data gave way to this


class KindInfo(Record):
    """What a kind made of the answers that it tried."""

    name: str
    version: int = 1
    expect: Expect = "flag"
    experimental: bool = False
    tried: int = 0
    cases: int = 0
    declines: dict[str, int] = Field(default_factory=dict)
