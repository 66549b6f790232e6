"""What every record is built from."""

import hashlib
import json
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, model_validator

Expect = Literal["flag", "pass"]


def digest(*parts: object, length: int = 8) -> str:
    """A stable hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:length]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore")


class NumerousRecord(Record):
    """A record of which a run may hold a million.

    Pydantic keeps a set of the fields that were given with each, which is half of its size. Here all count as given.
    """

    if not TYPE_CHECKING:
        __pydantic_fields_set__ = property(lambda self: set(vars(self)), lambda self, fields: None)


class Span(NumerousRecord):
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
