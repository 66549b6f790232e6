"""What a detector says of one input."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from pydantic import FiniteFloat, model_validator
from pydantic_core import to_json

from perturb.records.base import NumerousRecord, Span

High = Literal["unsupported", "supported"]

LONGEST_RAW, LONGEST_TEXT, LONGEST_LABEL = 4000, 1000, 100  # characters
MOST_VOTES = 1000


class Verdict(NumerousRecord):
    """A finite score as the detector gave it, or an error. `spans` is None for a detector that gives none."""

    score: FiniteFloat | None = None
    error: str | None = None
    spans: tuple[Span, ...] | None = None
    reason: str | None = None
    raw: Any = None
    seconds: float | None = None
    tokens: int | None = None
    truncated: bool | None = False  # whether it read only part of the text; None where that is unknown

    @model_validator(mode="after")
    def _score_or_error(self) -> Self:
        if (self.score is None) == (self.error is None):
            raise ValueError("a verdict has either a score or an error")
        return self

    def storable(self) -> Self:
        """The same with every text cut to a fair length, and nothing that JSON cannot hold."""
        fields: dict[str, Any] = {"raw": _small(self.raw)}
        fields |= {name: _cut(text, LONGEST_TEXT) for name in ("reason", "error") if (text := getattr(self, name))}
        if self.spans:
            fields["spans"] = tuple(
                span.model_copy(update={"label": _cut(span.label, LONGEST_LABEL)}) if span.label else span
                for span in self.spans
            )
        return self.model_copy(update=fields)


def any_truncated(verdicts: Iterable[Verdict]) -> bool | None:
    """Return True if any of them was truncated, and otherwise None if that is unknown for any."""
    states = {verdict.truncated for verdict in verdicts}
    return True if True in states else None if None in states else False


def _cut(text: str, length: int) -> str:
    """Its start and its end, where a verdict often stands. Half of a surrogate pair is spelled out."""
    text = text.encode(errors="backslashreplace").decode()
    if len(text) <= length:
        return text
    gap = f" [cut from {len(text):,} characters] "
    half = (length - len(gap)) // 2
    return text[:half] + gap + text[-half:]


def _small(raw: Any) -> Any:
    """A structure that is too long becomes text, but for its `votes`, from which a figure is computed."""
    if isinstance(raw, str):
        return _cut(raw, LONGEST_RAW)
    try:
        if len(text := to_json(raw).decode()) <= LONGEST_RAW:
            return raw
    except ValueError:
        text = ascii(raw)
    votes = raw.get("votes") if isinstance(raw, dict) else None
    if isinstance(votes, list) and all(isinstance(vote, int | float) for vote in votes):
        return {"votes": votes[:MOST_VOTES], "cut": _cut(text, LONGEST_RAW // 2)}
    return _cut(text, LONGEST_RAW)
