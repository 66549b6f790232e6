"""RAGTruth's official two files, as rows in the columns of its copy on the Hub."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from perturb.data.files import Row, read_rows
from perturb.errors import BadInput

HUB_NAME = "wandb/RAGTruth-processed"
TASKS = ("QA", "Summary", "Data2txt")
FILES = ("source_info.jsonl", "response.jsonl")


def official_rows(folder: Path, encoding: str | None = None) -> Iterator[Row]:
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise BadInput(f"{folder} has no {missing[0]}. Name a file, or a folder with RAGTruth's {' and '.join(FILES)}.")
    sources = {}
    for row in read_rows(folder / FILES[0], (), encoding):
        if row.problem or not row.fields.keys() >= {"source_id", "source_info"}:
            raise BadInput(f"{FILES[0]}, {row.where}: {row.problem or 'no source_id or source_info'}.")
        sources[str(row.fields["source_id"])] = _source(row.fields)
    for row in read_rows(folder / FILES[1], (), encoding):
        fields, source = row.fields, sources.get(str(row.fields.get("source_id")))
        own = {"id": fields.get("id"), "answer": fields.get("response"), "hallucination_labels": fields.get("labels")}
        problem = row.problem or (None if source else f"its source_id is not in {FILES[0]}")
        yield Row(f"{FILES[1]} {row.where}", own | (source or {}), problem)


def _source(fields: dict[str, Any]) -> dict[str, Any]:
    info, task = fields["source_info"], fields.get("task_type", "QA")
    if isinstance(info, dict) and "passages" in info:
        passages = [text.strip() for text in re.split(r"(?:^|\n)passage \d+:", str(info["passages"]))]
        return {"task_type": task, "question": info.get("question"), "passages": passages[1:] or passages}
    return {"task_type": task, "question": None, "passages": [str(info)]}
