"""Scores made elsewhere, read back from a file by id."""

import math
from collections.abc import Sequence
from pathlib import Path

from perturb.data.files import read_rows
from perturb.errors import BadInput, unknown
from perturb.records import Input, Verdict
from perturb.report.escape import from_csv_cell
from perturb.scoring import detector
from perturb.scoring.plan import NO_RECORD, blind_id

TRUTH_VALUES = {"true": 1.0, "false": 0.0}


class Recorded(detector.Traits):
    """Scores that were made elsewhere, read from a file."""

    tested = "yes"
    batch_size = 4096
    seconds_per_token = 0.0
    free = True

    class Settings(detector.Settings):
        file: str
        column: str = "score"
        id_column: str = "id"

    def __init__(self, settings: Settings) -> None:
        self.settings, path = settings, Path(settings.file).expanduser()
        self.model = f"{path.name}, column {settings.column}"
        self.note = "recorded scores"
        self.cells: dict[str, str] = {}
        for row in read_rows(path, expected={settings.column.lower(), settings.id_column.lower()}):
            if row.problem:
                raise BadInput(f"{path.name}, {row.where}: {row.problem}.")
            fields = {name.lower(): "" if value is None else str(value).strip() for name, value in row.fields.items()}
            for name in (settings.id_column, settings.column):
                if name.lower() not in fields and not self.cells:
                    raise unknown(f"column in {path.name}:", name, row.fields)
            name, cell = fields.get(settings.id_column.lower(), ""), fields.get(settings.column.lower(), "")
            if self.cells.setdefault(name, cell) != cell:
                raise BadInput(f"{path.name}, {row.where}: the id {name!r} has two different scores. Keep one.")
        self.cells = {from_csv_cell(name): cell for name, cell in self.cells.items()} | self.cells
        self.own_ids = {name for name, cell in self.cells.items() if cell}

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self._score(one) for one in inputs]

    def _score(self, one: Input) -> Verdict:
        cell = self.cells.get(one.id) or self.cells.get(blind_id(one))
        if not cell:
            error = f"no score is recorded for the id {one.id}; `perturb export` lists the texts to score"
            return Verdict(error=error, raw=NO_RECORD)
        try:
            # A spreadsheet may write 0,75. Nothing but a thousands separator could be meant by 1,250.
            decimal_comma = cell.count(",") == 1 and (len(cell.partition(",")[2]) != 3 or cell.lstrip("-")[0] == "0")
            score = (
                TRUTH_VALUES[cell.lower()]
                if cell.lower() in TRUTH_VALUES
                else float(cell.replace(",", ".") if decimal_comma else cell)
            )
        except ValueError:
            score = math.nan
        if not math.isfinite(score):
            return Verdict(error=f"the recorded score {cell!r} is not a number", raw=cell)
        return Verdict(score=score, seconds=0.0)
