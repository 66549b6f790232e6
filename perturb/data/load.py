"""`--data`, whatever it names, as a corpus of items and a record of how it was read."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from perturb.data import exports, ragtruth
from perturb.data.cells import as_shown, item_of
from perturb.data.columns import KNOWN, NAMES, Columns, chosen_columns, listed
from perturb.data.corpus import Corpus
from perturb.data.documents import Pages
from perturb.data.drafts import Drafts
from perturb.data.exports.base import Export
from perturb.data.files import Row, out_of_pages, read_rows
from perturb.data.notices import LeftOut, Reading
from perturb.data.passages import NoText
from perturb.data.values import column_key
from perturb.errors import BadInput, Unavailable, brief, unknown
from perturb.hub import latest_commit
from perturb.records import DataInfo, Item

Data = str | os.PathLike[str] | Iterable[Item | Mapping[str, Any]]
DEMO = Path(__file__).with_name("demo.jsonl")
SAMPLE_ROWS = 50


def load(
    data: Data,
    *,
    columns: Mapping[str, str] | None = None,
    task: str | None = None,
    skip_bad_rows: bool = False,
    encoding: str | None = None,
    keep: Collection[str] = (),
) -> tuple[Corpus, DataInfo]:
    """Read the data. The columns in `keep` become the items' metadata, and so does any other that can slice them."""
    chosen, pages = chosen_columns(columns or {}), Pages()
    name, rows = _rows(data, KNOWN | exports.MARKS | {column_key(path) for path in chosen.values()}, encoding, pages)
    sample, rows = _sampled(name, rows)
    export = exports.recognise(sample, chosen)
    sample, rows = _sampled(name, export.rows(rows))
    try:
        mapping = Columns(chosen, export.columns, sample, keep)
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from None
    reading, tasks = Reading(name, export.name), _Tasks(task)
    drafts = Drafts(keep, reading)
    for number, row in enumerate(rows, 1):
        try:
            if row.problem:
                raise ValueError(row.problem)
            fields = mapping.read(row)
            item = tasks.leaves_out(row, fields) or _item(row, fields, f"row-{number}", export, reading)
        except ValueError as error:
            if not skip_bad_rows:
                raise BadInput(f"{name}, {row.where}: {error}. Fix the row, or pass --skip-bad-rows.") from None
            reading.skipped.append(f"{row.where}: {error}")
            continue
        if isinstance(item, LeftOut):
            reading.left_out[item] += 1
        else:
            drafts.add(item, fields["metadata"], one_of_several="one_of_several" in row.found)
    tasks.check()
    mapping.check()
    corpus, unasked = drafts.finish(chosen)
    used = {field: mapping.used[field] for field in NAMES if field in mapping.used} | unasked
    reading.more_pages = pages.more_follow
    if not corpus:
        raise BadInput(f"{name} has no usable rows. {reading.why_empty()} {listed(sample)}")
    built_in = isinstance(data, str) and data in ("demo", "ragtruth")
    notices = [] if built_in else reading.notices(used)
    reading.tell(used, notices, first=None if built_in else corpus[0])
    counts = Counter(entry.hallucinated for entry in corpus.entries)
    info = DataInfo(
        name=name,
        hash=corpus.hash,
        items=len(corpus),
        hallucinated=counts[True],
        unlabelled=counts[None],
        columns=used,
        numeric_ids=_has_numeric_ids(corpus, data),
        export=export.name,
        skipped_rows=len(reading.skipped),
        left_out={reason.value: count for reason, count in reading.left_out.items()},
        with_reasoning=reading.with_reasoning,
        note="model-written" if name == "demo" else None,
        notices=tuple(notices),
    )
    return corpus, info


def _item(row: Row, fields: dict[str, Any], fallback_id: str, export: Export, reading: Reading) -> Item | LeftOut:
    if reason := export.leaves_out(fields):
        return reason
    fields["passages"] = export.passages(fields.get("passages"))
    # RAGTruth on the Hub joins a question's passages with blank lines, and its answers cite them by number.
    split = _task(fields) == "qa" or (not _task(fields) and _is_ragtruth(row))
    try:
        logged = item_of(fields, fallback_id, split=split)
    except NoText:
        if export.traces:
            return LeftOut.NO_TEXT
        raise
    item = as_shown(logged)
    if not item.answer.strip():
        return LeftOut.ONLY_REASONING
    reading.with_reasoning += item != logged
    return item


def _has_numeric_ids(corpus: Corpus, data: Data) -> bool:
    """A frame that holds its ids as text keeps them so, though they look like numbers."""
    ids = data.get("id") if _is_frame(data) else None  # type: ignore[union-attr]
    are_text = ids is not None and ids.dtype.kind not in "iu"
    return not are_text and all(re.fullmatch(r"(0|[1-9]\d{0,17})(~\d+)?", entry.id) for entry in corpus.entries)


def _is_frame(data: object) -> bool:
    return hasattr(data, "to_dict") and hasattr(data, "iloc")


def _frame_records(frame: Any) -> list[dict[str, Any]]:
    """A frame that has no column of ids, and an index of its own, takes its ids from that."""
    has_ids = any(column_key(str(name)) in NAMES["id"] for name in frame.columns)
    is_plain = frame.index.nlevels > 1 or list(frame.index) == list(range(len(frame)))
    return list((frame if has_ids or is_plain else frame.assign(id=frame.index)).to_dict("records"))


def _task(fields: Mapping[str, Any]) -> str:
    return str(fields.get("task") or "").strip().lower()


def _is_ragtruth(row: Row) -> bool:
    return "hallucination_labels" in row.fields


def _sampled(name: str, rows: Iterator[Row]) -> tuple[list[Row], Iterator[Row]]:
    """The sound rows among the first, and all of the rows again."""
    head = list(islice(rows, SAMPLE_ROWS))
    sample = [row for row in head if not row.problem]
    if not sample:
        raise BadInput(f"{name}, {head[0].where}: {head[0].problem}." if head else f"{name} has no rows.")
    return sample, chain(head, rows)


class _Tasks:
    """`--task`. Without it, only RAGTruth's tasks other than QA are left out."""

    def __init__(self, task: str | None) -> None:
        self.wanted = {name.strip().lower() for name in task.split(",")} if task else set()
        self.seen: set[str] = set()

    def leaves_out(self, row: Row, fields: Mapping[str, Any]) -> LeftOut | None:
        task = _task(fields)
        self.seen.add(task)
        by_default = task not in ("summary", "data2txt") or not _is_ragtruth(row)
        kept = self.wanted & {task, "all"} if self.wanted else by_default
        return None if kept else LeftOut.OTHER_TASK

    def check(self) -> None:
        known = self.seen - {""} | {"all"}
        known |= {name for name in ragtruth.TASKS if name.lower() not in known}
        if strange := sorted(self.wanted - {name.lower() for name in known}):
            raise unknown("task", strange[0], known)


def _rows(data: Data, expected: frozenset[str], encoding: str | None, pages: Pages) -> tuple[str, Iterator[Row]]:
    if not isinstance(data, str | os.PathLike):
        records = _frame_records(data) if _is_frame(data) else data
        return "items", out_of_pages((_python_row(number, record) for number, record in enumerate(records, 1)), pages)
    if data == "demo":
        return "demo", read_rows(DEMO, expected, "utf-8")
    if data == "ragtruth":
        return "ragtruth", _hub_rows(f"{ragtruth.HUB_NAME}?split=test")
    if isinstance(data, str) and data.startswith("hf://"):
        return data, _hub_rows(data.removeprefix("hf://").removeprefix("datasets/"))
    path = Path(data).expanduser()
    if not path.exists():
        raise BadInput(f"No such file or folder: {path}. --data takes a path, ragtruth, demo or hf://name.")
    rows = ragtruth.official_rows(path, encoding) if path.is_dir() else read_rows(path, expected, encoding, pages)
    return path.resolve().name, rows


def _python_row(number: int, record: object) -> Row:
    if isinstance(record, Item):
        fields = record.model_dump(mode="json", exclude={"group", "metadata"})
        fields["spans"] = fields["spans"] or None
        return Row(f"item {number}", fields, found={"group": record.group, "metadata": record.metadata})
    if not isinstance(record, Mapping):
        return Row(f"item {number}", {}, "neither an Item nor a dict")
    return Row(f"item {number}", {str(name): _without_arrays(value) for name, value in record.items()})


def _without_arrays(value: Any) -> Any:
    """A DataFrame holds NumPy arrays where its file had lists."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {name: _without_arrays(field) for name, field in value.items()}
    return [_without_arrays(entry) for entry in value] if isinstance(value, list) else value


def _hub_rows(address: str) -> Iterator[Row]:
    """`name?split=test&config=x&revision=y`. With no split: the only one, or else `test`."""
    name, _, query = address.partition("?")
    options = dict(parse_qsl(query))
    if strange := sorted(options.keys() - {"split", "config", "revision"}):
        raise unknown("hf:// option", strange[0], ["split", "config", "revision"])
    offline = None
    try:
        latest_commit(name, "README.md", kind="dataset", revision=options.get("revision"))
    except Unavailable as error:
        offline = Unavailable(f"{error}. Check the name, or download it and pass the file to --data.")
        if not _downloaded_before(name):
            raise offline from error
    import datasets

    # The library retries its downloads, but not every question that it asks first.
    retrying = Retrying(
        retry=retry_if_exception(_may_pass),
        stop=stop_after_attempt(3),
        wait=wait_exponential(multiplier=2),
        reraise=True,
    )
    try:
        splits = retrying(datasets.load_dataset, name, options.get("config"), revision=options.get("revision"))
    except Exception as error:
        raise offline or Unavailable(f"The data set {name} could not be loaded: {brief(error)}") from error
    split = options.get("split") or (next(iter(splits)) if len(splits) == 1 else "test")
    if split not in splits:
        raise unknown(f"split (hf://{name}?split=...)", split, splits)
    yield from (Row(f"row {number}", dict(record)) for number, record in enumerate(splits[split], 1))


def _may_pass(error: BaseException) -> bool:
    """A busy server or a slow reply."""
    status = getattr(getattr(error, "response", None), "status_code", 0)
    timed_out = any("Timeout" in type(cause).__name__ for cause in (error, error.__cause__))
    return status == 429 or status >= 500 or timed_out


def _downloaded_before(name: str) -> bool:
    from huggingface_hub import constants

    return (Path(constants.HF_HUB_CACHE) / f"datasets--{name.replace('/', '--')}" / "snapshots").is_dir()
