"""Which column holds what: recognised by name, or mapped by the user."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from perturb.data.files import Row
from perturb.data.metadata import other_columns
from perturb.data.paths import value_at
from perturb.data.values import column_key
from perturb.errors import BadInput, unknown

# Ours first; then RAGTruth's, Ragas's, DeepEval's and LLM-AggreFact's.
NAMES = {
    "id": ("id",),
    "question": ("question", "query", "user_input", "input"),
    "passages": ("passages", "context", "retrieved_contexts", "contexts", "retrieval_context", "doc"),
    "passage_ids": ("passage_ids", "retrieved_context_ids"),
    "answer": ("answer", "output", "response", "actual_output", "claim"),
    "spans": ("spans", "hallucination_labels"),
    "hallucinated": ("hallucinated",),
    "supported": ("supported", "label"),
    "edited_answer": ("edited_answer",),
    "kind": ("kind",),
    "expect": ("expect",),
    "task": ("task_type",),
    "group": (),  # see metadata.py
}
ALIASES = {"context": "passages", "contexts": "passages", "label": "supported"}
REQUIRED = ("answer", "passages")
KNOWN = frozenset(name for names in NAMES.values() for name in names)


def chosen_columns(columns: Mapping[str, str]) -> dict[str, str]:
    """The user's mapping, under our names for the fields."""
    chosen = {ALIASES.get(field.lower(), field.lower()): path for field, path in columns.items()}
    if strange := sorted(chosen.keys() - NAMES.keys()):
        raise unknown("--column field", strange[0], NAMES)
    return chosen


def listed(sample: Sequence[Row]) -> str:
    return f"The columns are: {', '.join(dict.fromkeys(name for row in sample for name in row.fields))[:400]}."


class Columns:
    """Finds each field in a row. The rows of a JSON file need not all have the same keys.

    The user's choice comes first, then what an export's reader found or `preset`, then the usual names.
    """

    def __init__(
        self, chosen: Mapping[str, str], preset: Mapping[str, str], sample: Sequence[Row], keep: Collection[str]
    ) -> None:
        self.own, self.sample = chosen, sample
        self.keep = {column_key(name) for name in keep}
        self.chosen = {**preset, **chosen}
        self.used: dict[str, str] = {}
        self.layouts: dict[tuple[str, ...], dict[str, str]] = {}
        self.filled = {
            field for field, path in chosen.items() for row in sample if path and value_at(path, row.fields) is not None
        }
        self.check(REQUIRED)
        found = {field for row in sample for field in [*self._layout(tuple(row.fields)), *row.found]}
        if missing := [field for field in REQUIRED if field not in found and not self.chosen.get(field)]:
            field = missing[0]
            raise BadInput(f"No column holds the {field}. Name it with --column {field}=NAME. {listed(sample)}")

    def check(self, fields: Collection[str] = NAMES) -> None:
        """Stop if a mapping has found nothing so far. Labels, say, may begin far down the file."""
        for field, path in self.own.items():
            if path and field in fields and field not in self.filled:
                raise BadInput(f"--column {field}={path} finds nothing. {listed(self.sample)}")

    def _layout(self, present: tuple[str, ...]) -> dict[str, str]:
        if present not in self.layouts:
            taken = {column_key(path) for field, path in self.chosen.items() if field != "group"}
            layout: dict[str, str] = {}
            keys = {column_key(name) for name in present}
            if {"actual_output", "retrieval_context"} <= keys:
                taken.add("context")  # DeepEval's `context` is the ideal one, not what was retrieved
            if not {"doc", "claim"} <= keys:
                taken.add("label")  # elsewhere, 1 means hallucinated just as often
            if "edited_answer" not in keys and "edited_answer" not in self.chosen:
                taken |= {"kind", "expect"}
            for field in (field for field in NAMES if field not in self.chosen):
                matches = [name for name in present if column_key(name) in set(NAMES[field]) - taken]
                if len(matches) > 1:
                    options = " or ".join(f"--column {field}={name}" for name in matches)
                    raise BadInput(f"More than one column could hold the {field}. Choose: {options}.")
                if matches:
                    layout[field] = matches[0]
            self.layouts[present] = layout
            self.used |= layout | {field: path for field, path in self.chosen.items() if path}
        return self.layouts[present]

    def read(self, row: Row) -> dict[str, Any]:
        """The row's fields. One that the row lacks is absent."""
        layout = self._layout(tuple(row.fields))
        fields = {field: row.fields[name] for field, name in layout.items()}
        fields |= {field: value for field, value in row.found.items() if field not in self.own}
        fields |= {field: value_at(path, row.fields) for field, path in self.chosen.items() if path}
        spent = {column_key(path) for field, path in (layout | self.chosen).items() if field not in ("task", "group")}
        self.filled |= {field for field, value in fields.items() if value is not None}
        return fields | {"metadata": other_columns(row.fields, spent - self.keep, row.found.get("metadata"))}
