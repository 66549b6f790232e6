"""Splices at offsets."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import accumulate
from os.path import commonprefix
from typing import Self

from pydantic import Field

from perturb.records.base import NumerousRecord

TOKEN = re.compile(r"(?:\d+|[^\W\d]+|\S)\s*|\s+")  # with its space, so that spaces alone match nothing


class Edit(NumerousRecord):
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


def edits_between(old: str, new: str, passage: int | None = None) -> list[Edit]:
    """A splice for each part that changed, so that two changes far apart leave out what lies between them."""
    whole = Edit.between(old, new)
    before, after = TOKEN.findall(whole.old), TOKEN.findall(whole.new)
    starts = list(accumulate(map(len, before), initial=whole.start))
    found = []
    for change, first, last, new_first, new_last in SequenceMatcher(None, before, after).get_opcodes():
        if change != "equal":
            part = Edit.between("".join(before[first:last]), "".join(after[new_first:new_last]))
            start, end = starts[first] + part.start, starts[first] + part.end
            found.append(Edit(passage=passage, start=start, end=end, old=part.old, new=part.new))
    if sum(edit.size for edit in found) > whole.size:
        return [whole.model_copy(update={"passage": passage})]
    return found


def splice(text: str, edits: Iterable[Edit], passage: int | None = None) -> str:
    """`text` with those of the edits that belong to it."""
    pieces, position = [], 0
    for edit in sorted((e for e in edits if e.passage == passage), key=lambda e: (e.start, e.end)):
        if edit.start < position or edit.end > len(text) or text[edit.start : edit.end] != edit.old:
            raise ValueError(f"the edit at {edit.start}-{edit.end} overlaps another or does not match {edit.old!r}")
        pieces += [text[position : edit.start], edit.new]
        position = edit.end
    return "".join([*pieces, text[position:]])
