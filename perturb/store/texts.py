"""Storing each long text once. Padded sources repeat the same passages in thousands of varied cases."""

from collections.abc import Hashable, Iterable
from typing import Any

SHARED_FIELDS = ("passages", "edited_passages", "twin_passages", "passage_ids")


class TextNumbers:
    """Numbers each distinct text or other plain value. A tuple is stored as the numbers of its members."""

    def __init__(self) -> None:
        self.entries: list[Any] = []
        self._numbers: dict[Hashable, int] = {}

    def __call__(self, value: Hashable) -> int:
        if value not in self._numbers:
            entry = [self(member) for member in value] if isinstance(value, tuple) else value
            self._numbers[value] = len(self.entries)
            self.entries.append(entry)
        return self._numbers[value]


def extend_texts(texts: list[Any], entries: Iterable[Any]) -> None:
    """Turn further entries of a `TextNumbers` back into texts and tuples, and add them to `texts`."""
    for entry in entries:
        texts.append(tuple(texts[number] for number in entry) if isinstance(entry, list) else entry)
