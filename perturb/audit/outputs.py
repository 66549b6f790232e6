"""Files that the user names. A command replaces only its own earlier output of the same sort, unless it is forced."""

import csv
import io
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from perturb.errors import BadInput
from perturb.paths import is_sealed, write_atomically
from perturb.portable.redaction import describe
from perturb.report.text.junit import stopped_junit
from perturb.report.wording.summary import WITHHELD
from perturb.store.folder import FILES, Folder

PathLike = str | os.PathLike[str]
LABEL_COLUMNS = {"label", "hallucinated"}


def _same_table(old: str, new: str) -> bool:
    """A table is ours if it has gained no column, and no label."""
    (header, *rows), ours = csv.reader(io.StringIO(old)), next(csv.reader(io.StringIO(new)))
    labels = (row[at] for at, name in enumerate(header) if name in LABEL_COLUMNS for row in rows if row)
    has_our_columns = header[:3] == ours[:3] and len(ours) - 2 <= len(header) and set(header) <= set(ours)
    return has_our_columns and not any(labels) and all(len(row) <= len(header) for row in rows)


def _same_records(old: str, new: str) -> bool:
    keys = list(json.loads(new.partition("\n")[0]))
    return all(list(json.loads(line)) == keys for line in old.split("\n") if line)


# For each sort of output: is the text in a file such an output, given the text that would replace it?
IS_OURS: dict[str, Callable[[str, str], bool]] = {
    "table": lambda old, new: old.partition("\n")[0].endswith(": errors caught") and not is_sealed(old),
    "md": lambda old, new: is_sealed(old) and old.endswith("-->\n"),
    "toml": lambda old, new: is_sealed(old) and not old.endswith("-->\n"),
    "html": lambda old, new: old.lstrip().startswith("<!doctype html>") and 'id="stops"' in old,
    "json": lambda old, new: {"format", "command", "results"} <= set(json.loads(old)),
    "junit": lambda old, new: old.count("<testsuite ") == old.count('<testsuite name="perturb"') == 1,
    "csv": _same_table,
    "jsonl": _same_records,
}


def check_replaceable(out: PathLike, sort: str, text: str = "", *, force: bool) -> None:
    path = Path(out)
    if path.is_dir() or (path.name in FILES and Folder(path.parent).holds_a_run):
        raise BadInput(f"{path} is a folder, or one of a run's own files. Name another file.")
    if force or not path.is_file() or not path.stat().st_size:
        return
    with suppress(ValueError, LookupError, TypeError, csv.Error):  # What cannot be read that way is not ours.
        if IS_OURS[sort](path.read_text(encoding="utf-8"), text):
            return
    raise BadInput(
        f"{path} exists, and is not just an earlier output of this command, so it may hold your work. "
        "Name another file, or replace it with --force."
    )


def write_output(out: PathLike, sort: str, text: str, *, force: bool) -> None:
    check_replaceable(out, sort, text, force=force)
    path = Path(out)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and (path.is_symlink() or not path.is_file()):
            path.write_text(text, encoding="utf-8")  # A link, a pipe or a device must not be replaced.
        else:
            write_atomically(path, text)
    except OSError as error:
        raise BadInput(f"Cannot write {path} ({error.strerror}).") from error


@contextmanager
def junit_if_stopped(
    out: PathLike | None, *, run: PathLike | None = None, no_text: bool | None = None, force: bool = False
) -> Iterator[None]:
    """Write whatever stops the block to `out` as a JUnit error, so that CI shows no earlier result.

    The message may quote the data, so it is left out with `no_text`, or if the `run` remembers that.
    """
    if out is not None:
        check_replaceable(out, "junit", force=force)
    try:
        yield
    except BaseException as error:
        if out is not None:
            with suppress(BadInput, OSError):
                no_text = Folder(run).manifest().no_text if run and no_text is None else no_text
            with suppress(BadInput, OSError):  # The error that stopped the run is the one to tell.
                write_output(out, "junit", stopped_junit(WITHHELD if no_text else describe(error)), force=force)
        raise
