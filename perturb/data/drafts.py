"""Items that wait until every row is read, since only a whole column shows whether it labels, groups or slices."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from perturb.data.corpus import Corpus, Spool
from perturb.data.labels import labels_in, resembles_labels
from perturb.data.metadata import OtherColumns, asked_group, found_group
from perturb.data.notices import LeftOut, Reading
from perturb.errors import BadInput
from perturb.records import Item


class Draft(NamedTuple):
    item: Item
    columns: dict[str, str]
    one_of_several: bool  # its row holds other answers too


class Drafts:
    def __init__(self, keep: Collection[str], reading: Reading) -> None:
        self.drafts, self.others, self.reading = Spool[Draft](), OtherColumns(keep), reading
        self.unlabelled = 0

    def add(self, item: Item, columns: Mapping[str, object], *, one_of_several: bool) -> None:
        self.drafts.append(Draft(item, self.others.add(columns), one_of_several))
        self.unlabelled += item.hallucinated is None

    def finish(self, chosen: Mapping[str, str]) -> tuple[Corpus, dict[str, str]]:
        """Return the corpus, and the columns that gave it labels or groups although the user had not `chosen` them."""
        labels = {} if chosen.keys() & {"hallucinated", "supported"} else self._labels()
        label_column = next(iter(labels), "")
        group_column = "" if "group" in chosen else self.others.group_column() or ""
        corpus, seen = Corpus(), Counter[str]()
        kept = [column for column in self.others.kept() if column not in labels or column in self.others.named]
        for item, columns, one_of_several in self.drafts:
            hallucinated = item.hallucinated
            if hallucinated is None and labels:
                hallucinated = self._label(columns, labels)
            if hallucinated and one_of_several:
                self.reading.left_out[LeftOut.SHARED_LABEL] += 1
                continue
            metadata = {name: columns[name] for name in kept if name in columns}
            changes = {"id": _unique(item.id, seen), "hallucinated": hallucinated, "metadata": metadata}
            group = item.group and asked_group(chosen.get("group", ""), item.group)
            corpus.add(item.model_copy(update=changes), group=group or found_group(columns.get(group_column)))
            self.reading.add(item)
        self.reading.repeated_ids = seen.total() - len(corpus)
        unasked = {"hallucinated": label_column, "group": group_column}
        return corpus, {field: column for field, column in unasked.items() if column}

    def _labels(self) -> dict[str, dict[str, bool | None]]:
        """Return what each value means, for each column that plainly holds labels."""
        columns = self.others.counts if self.unlabelled else {}
        try:
            labels = {column: meanings for column in columns if (meanings := labels_in(column, columns[column]))}
        except ValueError as error:
            raise BadInput(f"{self.reading.name}: {error}. Correct or empty those cells.") from None
        if not labels and self.unlabelled == len(self.drafts):
            self.reading.unused_labels = [column for column in columns if resembles_labels(column, columns[column])]
        return labels

    def _label(self, columns: Mapping[str, str], labels: Mapping[str, Mapping[str, bool | None]]) -> bool | None:
        said = {meanings[columns[column]] for column, meanings in labels.items() if column in columns} - {None}
        if len(said) > 1:
            raise BadInput(
                f"{self.reading.name}: the labels in {' and '.join(labels)} disagree. "
                "Choose one with --column hallucinated=NAME or --column supported=NAME."
            )
        return said.pop() if said else None


def _unique(name: str, seen: Counter[str]) -> str:
    """Rows that share an id stay apart: the second `a` becomes `a~2`."""
    unique = name
    while seen[unique]:
        seen[name] += 1
        unique = f"{name}~{seen[name]}"
    seen[unique] += 1
    return unique
