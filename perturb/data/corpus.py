"""Items held in a temporary file, so that a large data set costs little memory."""

import hashlib
import pickle
import tempfile
import weakref
from collections.abc import Sequence
from typing import TypeVar, overload

from perturb.records import Entry, Item

IN_MEMORY = 64 << 20
Value = TypeVar("Value")


class Spool(Sequence[Value]):
    """A list that moves to a private temporary file as it grows."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._ends = [0]

    def append(self, value: Value) -> None:
        self._file.seek(self._ends[-1])
        self._ends.append(self._ends[-1] + self._file.write(pickle.dumps(value)))

    def __len__(self) -> int:
        return len(self._ends) - 1

    @overload
    def __getitem__(self, position: int) -> Value: ...
    @overload
    def __getitem__(self, position: slice) -> list[Value]: ...
    def __getitem__(self, position: int | slice) -> Value | list[Value]:
        at = range(len(self))[position]
        if isinstance(at, range):
            return [self[n] for n in at]
        self._file.seek(self._ends[at])
        value: Value = pickle.loads(self._file.read(self._ends[at + 1] - self._ends[at]))
        return value


class Corpus(Spool[Item]):
    def __init__(self) -> None:
        super().__init__()
        self._hash = hashlib.sha256()
        self.entries: list[Entry] = []

    def add(self, item: Item, *, group: str | None = None) -> None:
        """Add an item. A `group` takes the place of its own, but is no part of the hash."""
        self._hash.update(item.model_dump_json(exclude_defaults=True, exclude={"metadata"}).encode())
        self.append(item.model_copy(update={"group": group}) if group else item)
        self.entries.append(item.entry)

    @property
    def hash(self) -> str:
        """Of the items, not of the file: the same data hashes alike in any format."""
        return self._hash.hexdigest()[:16]
