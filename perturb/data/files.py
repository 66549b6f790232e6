"""Rows from JSONL, JSON, CSV, TSV, XLSX and Parquet files, gzipped or not, streamed, and with no text retyped."""

import csv
import io
import json
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from perturb.data.documents import Pages, rows_in
from perturb.data.encoding import open_bytes, open_text
from perturb.data.sheets import cell_text, with_plain_breaks
from perturb.data.values import DECODER, column_key
from perturb.errors import BadInput, brief

HEADER_WITHIN = 25  # rows
DELIMITERS = ",;\t|"
LONGEST_CELL = 1 << 28


class Row(NamedTuple):
    where: str  # "line 7"
    fields: dict[str, Any]
    problem: str | None = None
    found: Mapping[str, Any] = {}  # what an export's reader made of the fields, under our names


def read_rows(
    path: Path, expected: Collection[str], encoding: str | None = None, pages: Pages | None = None
) -> Iterator[Row]:
    """The rows of a file. In a table, the header is the first row with the most `expected` names, in lower case."""
    if not path.is_file():
        raise BadInput(f"No such file: {path}.")
    reader = READERS.get(_suffix(path))
    if reader is None:
        raise BadInput(f"Cannot read {path.name}: its name must end in one of {', '.join(READERS)}, or that and .gz.")
    try:
        yield from out_of_pages(reader(path, expected, encoding), pages or Pages())
    except UnicodeError as error:
        raise BadInput(f"Cannot read {path.name} as text ({brief(error)}). Repair it, or pass --encoding.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"Cannot read {path}: {brief(error)}") from error


def out_of_pages(rows: Iterable[Row], pages: Pages) -> Iterator[Row]:
    """Yield the rows, with each page of an API replaced by those that it holds."""
    for row in rows:
        if (records := pages.rows(row.fields)) is None:
            yield row
        else:
            yield from (_object(f"{row.where}, record {number}", record) for number, record in enumerate(records, 1))


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _object(where: str, value: Any) -> Row:
    if isinstance(value, dict):
        return Row(where, {name.strip(): cell for name, cell in value.items()})
    return Row(where, {}, "not a JSON object")


def _json(path: Path, expected: Collection[str], encoding: str | None) -> Iterator[Row]:
    """One object a line, or one document. The first line decides, whatever the file is called."""
    with open_text(path, encoding) as file:
        texts = (line.lstrip("\ufeff") for line in file)
        lines = ((number, line) for number, line in enumerate(texts, 1) if line.strip())
        head = list(islice(lines, 2))
        one_a_line = len(head) == 2 and head[0][1].lstrip().startswith("{") and head[1][1].startswith("{")
        if not one_a_line and (
            _suffix(path) == ".json" or not head or head[0][1].strip() in ("{", "[") or head[0][1].startswith("[")
        ):
            file.seek(0)
            yield from _json_document(path, re.sub(r"\r\n?", "\n", file.read().lstrip("\ufeff")), expected)
            return
        for number, line in chain(head, lines):
            try:
                yield _object(f"line {number}", DECODER.decode(line))
            except (ValueError, RecursionError) as error:
                yield Row(f"line {number}", {}, f"not JSON ({getattr(error, 'msg', 'nested too deeply')})")


def _json_document(path: Path, text: str, expected: Collection[str]) -> Iterator[Row]:
    """A list of objects; an object that holds rows; or objects in a row."""
    between, position, line = re.compile(r"[\s,]*"), 0, 1
    if listed := re.fullmatch(r"\s*\[(.*)\]\s*", text, re.DOTALL):
        line, text = 1 + text.count("\n", 0, listed.start(1)), listed[1]
    while (gap := between.match(text, position)) and gap.end() < len(text):
        line += gap[0].count("\n")
        try:
            value, position = DECODER.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            line += text.count("\n", gap.end(), error.pos)
            raise BadInput(f"{path.name}, line {line}: not JSON ({error.msg}). Is the file complete?") from error
        except RecursionError:
            raise BadInput(f"{path.name}, line {line}: the JSON is nested too deeply.") from None
        alone = not listed and isinstance(value, dict) and not text[position:].strip()
        try:
            rows = rows_in(value, expected) if alone else None
        except ValueError as error:
            raise BadInput(f"{path.name}: {error}.") from None
        if rows:
            yield from (_object(f"record {number}", row) for number, row in enumerate(rows, 1))
        else:
            yield _object(f"line {line}", value)
        line += text.count("\n", gap.end(), position)


def _header_score(cells: Sequence[str], expected: Collection[str]) -> tuple[int, int]:
    """Known names first; failing those, the number of short cells."""
    names = [column_key(cell) for cell in cells if cell.strip()]
    return sum(name in expected for name in names), sum(len(name) < 60 for name in names)


def _table(
    path: Path, rows: Iterable[tuple[str, list[str]]], expected: Collection[str], *, ragged: bool
) -> Iterator[Row]:
    filled = ((where, cells) for where, cells in rows if any(cell.strip() for cell in cells))
    head = list(islice(filled, HEADER_WITHIN))
    if not head:
        return
    scores = [_header_score(cells, expected) for _, cells in head]
    known = max(score[0] for score in scores)
    widths = [sum(bool(cell.strip()) for cell in cells) for _, cells in head]
    at = scores.index(max(scores)) if known else next((n for n, width in enumerate(widths) if width > 1), 0)
    header = [cell.strip() for cell in head[at][1]]
    named = [column_key(name) for name in header if name]
    if twice := [name for name in named if named.count(name) > 1 and name in expected]:
        raise BadInput(f"{path.name}, {head[at][0]}: the column {twice[0]!r} appears twice. Rename one.")
    names = [f"{name} #{n}" if name and name in header[n:] else name for n, name in enumerate(header, 1)]
    last = max(n for n, name in enumerate(header) if name) + 1
    for where, cells in chain(head[at + 1 :], filled):
        if [cell.strip("\ufeff").strip() for cell in cells] == header:
            continue  # files joined end to end repeat it
        fields = {name: cell for name, cell in zip(names, chain(cells, [""] * last), strict=False) if name}
        spills = not ragged and any(cell.strip() for cell in cells[len(header) :])
        yield Row(where, fields, f"{len(cells)} cells under {len(header)} headings; quote the text" if spills else None)


def _delimited(path: Path, expected: Collection[str], encoding: str | None) -> Iterator[Row]:
    csv.field_size_limit(LONGEST_CELL)
    with open_text(path, encoding) as file:

        def lines() -> Iterator[str]:
            file.seek(0)
            return chain([file.readline().lstrip("\ufeff")], file)

        sample = [line[:10_000] for line in islice(lines(), HEADER_WITHIN) if not re.fullmatch(r"sep=.\s*", line)]

        def fit(delimiter: str) -> tuple[int, int]:
            rows = [next(csv.reader([line], delimiter=delimiter), []) for line in sample if line.strip()]
            return max((_header_score(cells, expected)[0] for cells in rows), default=0), len(rows[0]) if rows else 0

        delimiter = max("\t" + DELIMITERS if _suffix(path) == ".tsv" else DELIMITERS, key=fit)
        # A quote left open would swallow the rows after it, so it is an error; in TSV a quote may be plain text.
        quoting: Any = csv.QUOTE_MINIMAL
        if delimiter == "\t":
            try:
                for _ in csv.reader(lines(), delimiter="\t", strict=True):
                    pass
            except csv.Error:
                quoting = csv.QUOTE_NONE
        reader = csv.reader(lines(), delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=True)

        def numbered() -> Iterator[tuple[str, list[str]]]:
            line = 1
            try:
                for cells in reader:
                    yield f"line {line}", [with_plain_breaks(cell) for cell in cells]
                    line = reader.line_num + 1
            except csv.Error as error:
                raise BadInput(
                    f"{path.name}, line {line}: broken quoting ({error}). Close or double the quote."
                ) from error

        yield from _table(path, numbered(), expected, ragged=False)


def _workbook(path: Path, expected: Collection[str], encoding: str | None) -> Iterator[Row]:
    import openpyxl

    try:
        with open_bytes(path) as file:
            book = openpyxl.load_workbook(io.BytesIO(file.read()), read_only=True, data_only=True)
    except Exception as error:
        raise BadInput(f"{path.name} is not a readable XLSX workbook ({brief(error)}).") from error

    def numbered(sheet: Any) -> Iterator[tuple[str, list[str]]]:
        sheet.reset_dimensions()  # some writers state a size that is too small
        return ((f"row {n}", [cell_text(cell) for cell in row]) for n, row in enumerate(sheet.iter_rows(), 1))

    def fit(sheet: Any) -> int:
        return max(
            (_header_score(cells, expected)[0] for _, cells in islice(numbered(sheet), HEADER_WITHIN)), default=-1
        )

    try:
        fitting = [sheet for sheet in book.worksheets if fit(sheet) > 1]
        if len(fitting) > 1:
            raise BadInput(f"{path.name} has data in several sheets ({', '.join(s.title for s in fitting)}). Keep one.")
        yield from _table(path, numbered(max(book.worksheets, key=fit)), expected, ragged=True)
    finally:
        book.close()


def _parquet(path: Path, expected: Collection[str], encoding: str | None) -> Iterator[Row]:
    import pyarrow
    from pyarrow import parquet

    try:
        with open_bytes(path) as raw, parquet.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False) as file:
            records = (record for batch in file.iter_batches(batch_size=256) for record in batch.to_pylist())
            yield from (_object(f"row {number}", record) for number, record in enumerate(records, 1))
    except pyarrow.ArrowException as error:
        raise BadInput(f"{path.name} is not a readable Parquet file ({brief(error)}).") from error


READERS: dict[str, Callable[[Path, Collection[str], str | None], Iterator[Row]]] = {
    ".jsonl": _json,
    ".ndjson": _json,
    ".json": _json,
    ".csv": _delimited,
    ".tsv": _delimited,
    ".xlsx": _workbook,
    ".parquet": _parquet,
}
