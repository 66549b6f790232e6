"""The columns that hold no field of an item. A few slice the results or name a group; the rest stay out of the run."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from perturb.data.values import SECRET_NAME, as_json, column_key, is_missing, snake_case, structure
from perturb.records import digest

LONGEST_VALUE = 80
MOST_COLUMNS = 20
MOST_VALUES = 12
FEWEST_ANSWERS = 3  # that share each value

_HOLDERS = ("metadata", "meta", "additional_metadata", "additionalmetadata", "extra_metadata")
_CONVERSATION = re.compile(
    r"(?:.*[._])?(?:conversation|conv|session|thread|chat|dialog|dialogue)[._]?(?:id|uuid|key|token)"
    r"|(?:.*\.)?(?:conversation|conv|session|thread|chat|dialog|dialogue)"
)
_DOCUMENT = re.compile(r"(?:.*[._])?(?:doc|document|article|source)[._]?(?:id|uuid)")
_TEXT_NAME = re.compile(
    r"(?:.*[._])?(?:input|output|request|response|answer|question|query|prompt|context|passage|reference|ground_truth)"
    r"s?(?:\.value|\.content|\.text)?|expectedoutput|input_str|id|unnamed:_0"
)
_PERSONAL_NAME = re.compile(
    r"(?:.*[._])?(?:e_?mail|phone|mobile|address|ip|user|user_?name|(?:user|customer|first|last|full)_?(?:id|name))"
)
_KEY_OR_ADDRESS = re.compile(
    r"\S@\S|://|\bwww\.|\w=\S|\b\d{1,3}(?:\.\d{1,3}){3}\b|(?:[0-9a-f]{0,4}:){3}"  # mail, links, cookies, hosts
    r"|^\+?(?:\d[ ().-]{0,2}){9,}$|^\d+\w? .+ (?:street|st|road|rd|avenue|ave|lane|drive|way)\b"  # phones, streets
    r"|^(?:bearer |eyJ|(?:sk|pk|rk|hf|gh[pousr]|gsk|xox\w|glpat)[-_])|[0-9a-f]{8}-[0-9a-f]{4}-"  # keys by their start
    r"|(?=[a-z]*\d)[a-z0-9]{16}|[a-z]{28}",  # random text
    re.IGNORECASE,
)


def other_columns(fields: Mapping[str, Any], spent: Collection[str], extra: Any) -> dict[str, Any]:
    """Return `extra`, the fields of a `metadata` object, and the columns that are not `spent`."""
    columns = {str(name): value for name, value in extra.items()} if isinstance(extra, dict) else {}
    for name, value in fields.items():
        if column_key(name) in _HOLDERS and isinstance(nested := structure(value), dict):
            columns |= {str(key): field for key, field in nested.items()}
    return columns | {name: value for name, value in fields.items() if column_key(name) not in spent}


@lru_cache(maxsize=1024)
def names_a_group(column: str) -> bool:
    return bool(_CONVERSATION.fullmatch(snake_case(column)) or _DOCUMENT.fullmatch(snake_case(column)))


class OtherColumns:
    """A tally of the columns' values over all answers, which settles what each column is good for."""

    def __init__(self, keep: Collection[str]) -> None:
        self.keep = {column_key(name) for name in keep}
        self.answers = 0
        self.counts = defaultdict[str, Counter[str]](Counter)  # of the columns with a few short values
        self.ids = defaultdict[str, Counter[str]](Counter)  # of the columns that may name a group
        self.unfit: set[str] = set()
        self.named: dict[str, None] = {}

    def add(self, columns: Mapping[str, Any]) -> dict[str, str]:
        """Count one answer's columns, and return as text those that may still be needed."""
        self.answers += 1
        texts = {}
        for name, value in columns.items():
            is_named = column_key(name) in self.keep
            if (name in self.unfit and not is_named and not names_a_group(name)) or not (text := _text(value)):
                continue
            texts[name] = text
            if is_named:
                self.named[name] = None
            if names_a_group(name) and _is_an_id(text):
                self.ids[name][text] += 1
            if name not in self.unfit:
                self.counts[name][text] += 1
                if len(self.counts[name]) > MOST_VALUES or not (_is_short(text) and _is_short(name)):
                    self.unfit.add(name)
                    del self.counts[name]
        return texts

    def kept(self) -> list[str]:
        """Return the columns that were asked for, and those that can slice the data and give nothing away."""
        slices = [
            name
            for name, counts in self.counts.items()
            if len(counts) > 1 and min(counts.values()) >= FEWEST_ANSWERS
            if not _TEXT_NAME.fullmatch(column_key(name)) and not any(_is_private(name, value) for value in counts)
        ]
        return list(dict.fromkeys([*self.named, *slices[:MOST_COLUMNS]]))

    def group_column(self) -> str | None:
        """Return the conversation or document id that leaves the fewest groups, if any joins two answers.

        One session for all of the data is the job that produced it, and no conversation.
        """
        groups = {
            name: len(counts) + self.answers - counts.total()
            for name, counts in self.ids.items()
            if len(counts) > 1 or "session" not in name.lower()
        }
        return min((name for name in groups if groups[name] < self.answers), key=groups.__getitem__, default=None)


def found_group(value: str | None) -> str | None:
    """Return the name of a group that nobody asked for. It is a hash, as an id may be a token or an address."""
    return digest(value, length=16) if value and _is_an_id(value) else None


def asked_group(column: str, value: str) -> str:
    """Return the name of a group that the user asked for: the value itself, unless that is private."""
    return digest(value, length=16) if _is_private(column, value) else value


def _is_private(column: str, value: str) -> bool:
    name = snake_case(column)
    by_name = SECRET_NAME.fullmatch(name) or _PERSONAL_NAME.fullmatch(name) or _CONVERSATION.fullmatch(name)
    return bool(by_name or _KEY_OR_ADDRESS.search(value))


def _text(value: Any) -> str:
    if isinstance(value, dict | list | tuple | bool):
        return as_json(value)
    return "" if is_missing(value, words=False) else str(value).strip().encode(errors="replace").decode()


def _is_short(text: str) -> bool:
    return len(text) <= LONGEST_VALUE and text.isprintable() and not text.startswith(("{", "["))


def _is_an_id(text: str) -> bool:
    """A column named `chat` or `conversation` may hold a flag or the messages themselves."""
    is_flag = text.lower() in ("true", "false", "yes", "no")
    return not (is_flag or is_missing(text) or text.startswith(("{", "[")) or "\n" in text)
