"""A run as pandas frames."""

import re
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from perturb.records import DataInfo
from perturb.report.cases import verdict_records
from perturb.report.wording import screen
from perturb.stats.rates import Rate
from perturb.stats.summary import Summary
from perturb.stats.table import Table

SIDES = ("original", "edited", "twin")
OF_A_CASE = (
    "item_id",
    "kind",
    "variant",
    "expect",
    "size",
    "question",
    "answer",
    "edited_answer",
    "factors",
    "metadata",
)
TYPES = {f"{side}_{what}": dtype for side in SIDES for what, dtype in (("score", "float"), ("flagged", "boolean"))}
COLUMNS = ("case_id", "detector", "outcome", "threshold", *TYPES, "seconds", "error", "source", *OF_A_CASE, "id")


def case_frame(table: Table, data: DataInfo) -> Any:
    records = {info.name: list(verdict_records(table, info.name)) for info in table.detectors}
    rows = []
    ids = _data_ids([case.item_id for case in table.cases], data)
    for row, (case, source) in enumerate(zip(table.cases, table.source_names(), strict=True)):
        of_case = {"case_id": case.id, "source": source, "id": ids[row]} | {
            name: getattr(case, name) for name in OF_A_CASE
        }
        for info in table.detectors:
            record = records[info.name][row]
            sides = {side: record[side] for side in SIDES if side in record}
            cells = {
                f"{side}_{what}": verdict[what] for side, verdict in sides.items() for what in ("score", "flagged")
            }
            cells["seconds"] = sides.get(case.sides[-1], {}).get("seconds")
            cells["error"] = next((verdict["error"] for verdict in sides.values() if verdict["error"]), None)
            rows.append(
                of_case | cells | {"detector": info.name, "outcome": record["outcome"], "threshold": info.threshold}
            )
    return import_module("pandas").DataFrame(rows, columns=COLUMNS).astype(TYPES)


def _data_ids(item_ids: Sequence[str], data: DataInfo) -> Sequence[str | int]:
    """Return the ids as the user's own frame has them. Where the data has none, a row's position from 0 stands in."""
    if "id" not in data.columns and all(re.fullmatch(r"row-\d+", item_id) for item_id in item_ids):
        return [int(item_id.removeprefix("row-")) - 1 for item_id in item_ids]
    ids = [re.sub(r"~\d+$", "", item_id) for item_id in item_ids]  # Rows that share an id were told apart by this.
    return [int(item_id) for item_id in ids] if data.numeric_ids else ids


def summary_frame(summary: Summary, *, counts: bool) -> Any:
    """Return the first screen's table: a rate for each checker or, with `counts`, its `caught`, `of` and `rate`."""
    rows = {}
    for row in screen.rows_of(summary):
        cells: dict[Any, Any] = {("characters", "") if counts else "characters": row.size}
        for detector in screen.columns(summary):
            rate = cell if isinstance(cell := row.cells[detector.name], Rate) else Rate()
            figures = {"caught": rate.count, "of": rate.n, "rate": rate.rate}
            cells |= (
                {(detector.name, key): value for key, value in figures.items()}
                if counts
                else {detector.name: rate.rate}
            )
        rows[row.name] = cells
    return import_module("pandas").DataFrame.from_dict(rows, orient="index").rename_axis("error")
