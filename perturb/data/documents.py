"""Where the rows are in a JSON document: in a page of an API, under a key, or in a layout of pandas' `to_json`."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from perturb.data.messages import CHATS, role_of
from perturb.data.values import column_key, keyed, objects, snake_case

WRAPPER_KEYS = {"data", "rows", "items", "records", "samples", "results"}
_PAGE_KEYS = WRAPPER_KEYS | {"runs", "traces", "spans", "observations"}
_PAGING = re.compile(
    r"meta|pagination|cursors?|has_more|(?:next|prev|total)\w*|count|limit|offset|page|object|(?:first|last)_id|parsed_query"
)


class Pages:
    """The pages of an API's replies, and whether they say that more follow."""

    def __init__(self) -> None:
        self._numbers: set[str] = set()
        self._total = 0
        self._continues: list[bool] = []

    def rows(self, document: dict[str, Any]) -> list[Any] | None:
        """Return the rows of a page, or None if the document is no page."""
        if (rows := _page_rows(document)) is None:
            return None
        paging = keyed(document)
        paging |= keyed(paging.get("meta")) | keyed(paging.get("pagination")) | keyed(paging.get("cursors"))
        cursors = [value for key, value in paging.items() if key.startswith("next") or key in ("cursor", "has_more")]
        self._continues.append(any(cursors))
        if isinstance(paging.get("total_pages"), int):
            self._numbers.add(str(paging.get("page")))
            self._total = paging["total_pages"]
        return rows

    @property
    def more_follow(self) -> bool:
        return len(self._numbers) < self._total or (bool(self._continues) and all(self._continues))


def _page_rows(document: dict[str, Any]) -> list[Any] | None:
    others = [name for name in document if not _PAGING.fullmatch(snake_case(name))]
    rows = document[others[0]] if len(others) == 1 and others[0] in _PAGE_KEYS else None
    return rows if isinstance(rows, list) and all(isinstance(row, dict) for row in rows) else None


def rows_in(document: dict[str, Any], expected: Collection[str]) -> list[Any] | None:
    """The rows that a document holds, or None if it is a row itself. Raises ValueError if several lists fit."""

    def known(names: Collection[str]) -> int:
        return sum(column_key(name) in expected for name in names)

    if _page_rows(document) is not None or _is_a_chat(document):
        return None
    lists = {name: value for name, value in document.items() if isinstance(value, list)}
    if {"columns", "data"} <= lists.keys() <= {"columns", "index", "data"} and _all(list, lists["data"]):
        return [dict(zip(map(str, lists["columns"]), row, strict=False)) for row in lists["data"]]
    holders = [rows for rows in lists.values() if rows and isinstance(rows[0], dict)]
    are_columns = known(lists) or not any(known(rows[0]) > 1 for rows in holders)
    if are_columns and len(lists) == len(document) > 1 and len({len(value) for value in lists.values()}) == 1:
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    wraps = lists.keys() & WRAPPER_KEYS and (known(document) < 2 or any(known(rows[0]) > 1 for rows in holders))
    if len(holders) == 1 and (len(document) == 1 or wraps):
        return holders[0]
    if _all(dict, document.values()):
        first = next(iter(document.values()))
        if known(first) > max(known(document), 1) or all(name.isdigit() for name in document):
            return list(document.values())
        if first and all(column.keys() == first.keys() for column in document.values()) and len(document) > 1:
            return [{name: column[index] for name, column in document.items()} for index in first]
    if known(document.keys() - {"id", "kind", "label", "task_type"}):
        return None
    nested = dict(_lists_of_objects(document))
    best = max((known(rows[0]) for rows in nested.values()), default=0)
    fitting = [path for path, rows in nested.items() if known(rows[0]) == best > 1]
    if len(fitting) > 1:
        raise ValueError(f"it has rows under several keys ({', '.join(fitting)}). Keep one")
    return nested[fitting[0]] if fitting else None


def _is_a_chat(document: dict[str, Any]) -> bool:
    return any(role_of(message) for name in CHATS for message in objects(document.get(name)))


def _all(kind: type, values: Collection[Any]) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _lists_of_objects(document: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for name, value in document.items():
        if isinstance(value, dict):
            yield from _lists_of_objects(value, f"{prefix}{name}.")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield prefix + name, value
