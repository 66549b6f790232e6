"""Sheets for blind labelling. Whoever labels `valid-01.txt` writes `valid-01.labels`: a number and a label a line."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from perturb.stats.uncertainty import wilson

SHEET_CHARACTERS = 90_000


def write_sheets(folder: Path, texts: Iterable[tuple[str, str]], key: Sequence[Sequence[str]]) -> None:
    """Each text goes on a sheet of its question. The key says what each number stands for, and is kept outside."""
    sheets: defaultdict[str, list[str]] = defaultdict(lambda: [""])
    for question, text in texts:
        own = sheets[question]
        if own[-1] and len(own[-1]) + len(text) >= SHEET_CHARACTERS:
            own.append("")
        own[-1] += f"{text}\n\n"
    folder.mkdir(parents=True)
    for question, own in sheets.items():
        for number, text in enumerate(own, 1):
            (folder / f"{question}-{number:02}.txt").write_text(text, encoding="utf-8")
    folder.with_suffix(".key.json").write_text(json.dumps(key), encoding="utf-8")


def labelled(folder: Path) -> list[list[str]]:
    """The key's rows, each with its label at the end."""
    key = json.loads(folder.with_suffix(".key.json").read_text(encoding="utf-8"))
    lines = (line.split() for path in folder.glob("*.labels") for line in path.read_text(encoding="utf-8").splitlines())
    given = {int(words[0]): words[1] for words in lines if words}
    if missing := set(range(len(key))) - given.keys():
        raise click.ClickException(f"{len(missing)} cases have no label, such as number {min(missing)}.")
    return [[*row, given[number]] for number, row in enumerate(key)]


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def read_table(path: Path) -> list[dict[str, str]]:
    if not path.exists():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def share(count: int, total: int) -> str:
    low, high = wilson(count / total, total)
    return f"{count}/{total}, {count / total:.0%} ({low * 100:.0f}-{high * 100:.0f})"


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1) -> str:
    """A table whose first `labels` columns hold words."""
    rule = "|" + "---|" * labels + "--:|" * (len(header) - labels)
    head, *body = (f"| {' | '.join(map(str, row))} |" for row in [header, *rows])
    return "\n".join([head, rule, *body])
