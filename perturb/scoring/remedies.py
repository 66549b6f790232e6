"""What a detector may offer for a weakness that an audit finds."""

from enum import StrEnum

from pydantic import Field

from perturb.records import Record


class Weakness(StrEnum):
    """The weaknesses that a change of settings can mend."""

    WINDOW = "window"  # It does not read all of a long source.
    CITATIONS = "citations"  # It flags good answers that cite a passage.
    WHOLE_ANSWER = "whole answer"  # The rest of an answer hides the error from it.


class Remedy(Record):
    """Advice such as "Try a larger window", and the settings that follow it."""

    advice: str
    settings: dict[str, str] = Field(default_factory=dict)


PER_CLAIM = Remedy(advice="Try scoring each claim alone", settings={"per": "claim"})
LARGER_WINDOW = 12_288  # tokens, which hold the longest source that `--vary` makes


def larger_window(max_length: int | None) -> dict[Weakness, Remedy]:
    """Return the remedy of a detector whose `max_length` setting can still be raised."""
    if (max_length or 0) >= LARGER_WINDOW:
        return {}
    return {Weakness.WINDOW: Remedy(advice="Try a larger window", settings={"max_length": str(LARGER_WINDOW)})}
