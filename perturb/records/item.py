"""An answer with its source: as the data has it, and as a detector sees it."""

from typing import NamedTuple, Self

from pydantic import Field, model_validator

from perturb.records.base import Expect, NumerousRecord, Span, digest


class Sourced(NumerousRecord):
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
    """One row of data. `hallucinated` is None where it has no label; `edited_answer` makes a `given` pair."""

    hallucinated: bool | None = None
    spans: tuple[Span, ...] = ()
    edited_answer: str | None = None
    kind: str | None = None
    expect: Expect = "flag"
    group: str | None = None  # a conversation or a document, whose answers tend to fare alike
    metadata: dict[str, str] = Field(default_factory=dict)  # the data's columns that slice the results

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
