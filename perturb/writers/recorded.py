"""Replies made elsewhere to the prompts that `perturb prompts` wrote."""

import json
from pathlib import Path

from perturb.data.files import read_rows
from perturb.edits.written.drafts import Drafts, drafts
from perturb.errors import BadInput, unknown
from perturb.portable.redaction import redact
from perturb.records import Item, WriterInfo, digest
from perturb.scoring.detector import Settings
from perturb.writers.base import StoredWriter


class RecordedSettings(Settings):
    file: str
    model: str | None = None
    column: str = "reply"
    id_column: str = "id"


class RecordedWriter(StoredWriter):
    def __init__(self, settings: RecordedSettings) -> None:
        path, names = Path(settings.file).expanduser(), (settings.id_column.lower(), settings.column.lower())
        self.replies: dict[str, str] = {}
        for row in read_rows(path, expected=names):
            if row.problem:
                raise BadInput(f"{path.name}, {row.where}: {row.problem}.")
            fields = {name.lower(): value for name, value in row.fields.items()}
            if not self.replies and (lacking := [name for name in names if name not in fields]):
                raise unknown(f"column in {path.name}:", lacking[0], row.fields)
            name, cell = str(fields.get(names[0])).strip(), fields.get(names[1])
            reply = json.dumps(cell, default=str) if isinstance(cell, dict | list) else str(cell or "").strip()
            if reply and self.replies.setdefault(name, reply) != reply:
                raise BadInput(f"{path.name}, {row.where}: the id {name!r} has two different replies. Keep one.")
        self.ids, self.covers = self.replies.keys(), f"the ids in {path.name}"
        self.info = WriterInfo(type="recorded", model=settings.model, fingerprint=digest(self.replies, length=32))

    def drafts(self, item: Item) -> Drafts:
        return drafts(redact(self.replies[item.id]), item)
