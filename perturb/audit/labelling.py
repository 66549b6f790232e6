"""A person's labels for whole answers: asked for one by one, or sent out and read back as a spreadsheet.

A run keeps its own copy of its labels. They also go to a file that every run in the folder shares, so that a later
run, or a gate, on the same data finds them.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from perturb.audit.outputs import PathLike, write_output
from perturb.audit.run import Run, folder_of, save_reports
from perturb.data.files import read_rows
from perturb.data.labels import read_label
from perturb.errors import BadInput
from perturb.options import LABELS_FILE, Costs
from perturb.records import Input
from perturb.report.blocks import with_folder
from perturb.report.escape import csv_text, from_csv_cell
from perturb.report.wording.decision import more_labels
from perturb.stats.decide import evidence
from perturb.stats.decide.choosing import Choice, choose, estimate_error_rate, is_settled
from perturb.stats.decide.pool import FEWEST_LABELS, Pool
from perturb.store.contents import Contents
from perturb.store.folder import SUMMARY, Folder
from perturb.store.labels import Label, append_labels, newer, read_labels

Labeller = Callable[[Input], bool | str | None]
UNDO, QUIT = "undo", "quit"
SHEET_COLUMNS = ("id", "question", "source", "answer", "hallucinated")


def labels_newer_than(contents: Contents, shared: PathLike | None) -> list[Label]:
    """Return the labels in the shared file that fit a run's answers, and that the run does not have yet."""
    labels = newer(read_labels(Path(shared or LABELS_FILE)).values(), contents.labels)
    keys = set(contents.label_keys().values()) if labels else set()
    return [label for label in labels if label.key in keys]


def take_shared_labels(folder: Folder, contents: Contents, shared: PathLike | None) -> None:
    folder.add_labels(contents, labels_newer_than(contents, shared))


def share_labels(contents: Contents, shared: PathLike | None) -> None:
    path = Path(shared or LABELS_FILE)
    try:
        append_labels(path, newer(contents.labels.values(), read_labels(path)))
    except OSError as error:
        raise BadInput(
            f"Cannot keep the labels in {path} ({error.strerror}). Name another file with --labels."
        ) from error


class Labelling:
    """A run that is held while a person labels it."""

    def __init__(self, folder: Folder, shared: PathLike | None) -> None:
        self.folder, self.shared, self.contents = folder, shared, folder.read()
        folder.upgrade(self.contents)
        take_shared_labels(folder, self.contents, shared)
        self.run = Run(folder.path, self.contents)

    def save(self, labels: Mapping[str, bool | None]) -> None:
        """Save labels by key. None takes one back."""
        self.folder.add_labels(self.contents, [Label(key=key, hallucinated=label) for key, label in labels.items()])
        share_labels(self.contents, self.shared)


@contextmanager
def labelling(run: Run | PathLike, shared: PathLike | None) -> Iterator[Labelling]:
    """Hold a run, and afterwards bring its reports up to date, if it has any."""
    folder = folder_of(run)
    folder.check_has_cases()
    with folder.writing():
        held = Labelling(folder, shared)
        yield held
        held.run = Run(folder.path, held.contents)
        if (folder.path / SUMMARY).exists():
            save_reports(held.run)


def label(
    run: Run | PathLike,
    labeller: Labeller | None = None,
    *,
    n: int = 50,
    export: PathLike | None = None,
    import_from: PathLike | None = None,
    undo: int = 0,
    labels: PathLike | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Have up to `n` more answers labelled: those that teach most about which checker to take.

    `labeller` gets each answer as an `Input`. It returns True if the answer is hallucinated, False if it is supported,
    None to skip it, "undo" to be asked about the last one again, or "quit". In its place, `export` writes a sheet to
    fill in, `import_from` reads such a sheet, and `undo` takes back so many of the latest labels.
    """
    if sum(map(bool, (labeller, export, import_from, undo))) != 1:
        raise BadInput("Choose one way to label: a function or the terminal, --export, --import or --undo.")
    if n < 1 or undo < 0:
        raise BadInput(f"--n and --undo are whole numbers above 0; got {min(n, undo or n)}.")
    with labelling(run, labels) as held:
        pool = Pool.of(held.run._table)
        if not pool.detectors:
            raise BadInput(
                "No checker has scored this run, so there is nothing to choose answers by. Run `perturb score`."
            )
        answers = [case.input("original").model_copy(update={"id": case.item_id}) for case in pool.answers.cases]
        if labeller:
            count = _ask(held, pool, answers, labeller, n)
        elif export:
            count = _export([answers[row] for row in pool.next_to_label(n, set())], export, force=force)
        else:
            standing = [key for key, label in held.contents.labels.items() if label.hallucinated is not None]
            changes = _read_sheet(Path(import_from), answers) if import_from else dict.fromkeys(standing[-undo:])
            held.save(changes)
            count = len(changes)
    return {"count": count, "file": str(labels or LABELS_FILE), **_progress(held.run)}


def _ask(held: Labelling, pool: Pool, answers: list[Input], labeller: Labeller, n: int) -> int:
    """The model is fitted again after each label, before the next answer is picked."""
    labelled, skipped, again = list[int](), set[str](), None
    while len(labelled) < n and (rows := pool.next_to_label(1, skipped) if again is None else [again]):
        row, again = rows[0], None
        reply = labeller(answers[row])
        if isinstance(reply, str) and reply == QUIT:
            break
        if isinstance(reply, str) and reply == UNDO:
            if not labelled:
                continue
            row, hallucinated = (again := labelled.pop()), None
        elif (hallucinated := _label_in(reply, f"The label of {answers[row].id}")) is None:
            skipped.add(answers[row].id)
            continue
        else:
            labelled.append(row)
        held.save({answers[row].key: hallucinated})
        same_texts = np.array(
            [answer.answer == answers[row].answer and answer.key == answers[row].key for answer in answers]
        )
        pool = replace(pool, labels=np.where(same_texts, np.nan if hallucinated is None else hallucinated, pool.labels))
    return len(labelled)


def _label_in(value: Any, where: str) -> bool | None:
    try:
        return read_label(value.item() if isinstance(value, np.generic) else value)
    except ValueError:
        raise BadInput(
            f"{where} is {value!r}. Write yes if the answer is hallucinated, and no if it is supported."
        ) from None


def _export(answers: list[Input], out: PathLike, *, force: bool) -> int:
    """The rows are in the order of their hashes, which tells nothing of the checkers' verdicts."""
    ordered = sorted(answers, key=lambda answer: answer.key)
    rows = [[answer.id, answer.question, "\n\n".join(answer.passages), answer.answer, ""] for answer in ordered]
    write_output(
        out, "csv", "\ufeff" + csv_text([SHEET_COLUMNS, *rows]), force=force
    )  # The mark says that it is UTF-8.
    return len(rows)


def _words(text: str) -> str:
    return " ".join(from_csv_cell(text).split())


def _read_sheet(path: Path, answers: list[Input]) -> dict[str, bool | None]:
    """Return all of a sheet's labels by key or, if one is wrong, none. Rows with no label are passed over.

    A spreadsheet may rewrite an id such as 007, so a row whose id does not fit is found by its answer.
    """
    by_id, by_answer, labels = (
        {answer.id: answer for answer in answers},
        dict[str, list[Input]](),
        dict[str, bool | None](),
    )
    for answer in answers:
        by_answer.setdefault(_words(answer.answer), []).append(answer)
    for row in read_rows(path, SHEET_COLUMNS):
        where, cells = f"{path.name}, {row.where}", {name.strip().lower(): cell for name, cell in row.fields.items()}
        if row.problem or not cells.keys() >= {"id", "hallucinated"}:
            raise BadInput(f"{where}: {row.problem or 'it needs the columns id and hallucinated'}.")
        cell = f"No label was imported. {where}, id {cells['id']}: hallucinated"
        if (hallucinated := _label_in(cells["hallucinated"], cell)) is None:
            continue
        name, alike = from_csv_cell(str(cells["id"]).strip()), by_answer.get(_words(str(cells.get("answer"))), [])
        match = by_id.get(name)
        if len(alike) == 1 or (alike and match not in alike):
            match = alike[0] if len(alike) == 1 else None
        if match is None:
            raise BadInput(f"{where}: the run has no answer with the id {name!r}. No label was imported.")
        if labels.setdefault(match.key, hallucinated) != hallucinated:
            raise BadInput(f"{where}: an earlier row labels the same answer the other way. No label was imported.")
    if not labels:
        raise BadInput(f"{path.name} has no label yet. Write yes or no in its column `hallucinated`, and save it.")
    return labels


def _progress(run: Run) -> dict[str, Any]:
    """Count the labels, and say whether more would help: at the run's costs, or else where both errors weigh alike."""
    pool, costs, settled = Pool.of(run._table), run._contents.manifest.costs, False
    if min(pool.errors, pool.supported) >= FEWEST_LABELS:
        rate, _ = estimate_error_rate(evidence.from_labels(pool))
        costs = replace(costs, mix={}) if costs else Costs(miss_cost=(1 - rate) / rate, alarm_cost=1)
        choice = choose(run._table, pool, costs)
        settled = isinstance(choice, Choice) and is_settled(pool, choice)
    advice = with_folder(more_labels(settled, pool.unlabelled), run.path)
    if pool.errors < FEWEST_LABELS:
        more = f"perturb label {run.path}" if pool.unlabelled else "make the run with a higher --n, or with more data"
        advice = f"A choice needs at least {FEWEST_LABELS} hallucinated answers: {more}"
    counts = {"hallucinated": pool.errors, "supported": pool.supported, "unlabelled": pool.unlabelled}
    return counts | {"settled": settled or not pool.unlabelled, "advice": advice}
