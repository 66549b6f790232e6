"""Scores the study's texts, and prints its table.

    python -m benchmarks.study score DATA [--only NAME]    # resumable, through the cache; writes scores.csv
    python -m benchmarks.study count                       # from scores.csv alone

DATA is the folder of reference data. With --only, some of the panel is scored into the cache, as on another core.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

import perturb
from benchmarks.sheets import write_table
from benchmarks.study import figures
from benchmarks.study.design import PANEL, Text, texts

KEY_LENGTH = 12


@click.group(help=__doc__)
def main() -> None:
    pass


def _scores(every: Sequence[Text], name: str) -> dict[str, float]:
    """By the texts' keys. Each is passed as a labelled answer, so that perturb makes no edit of its own."""
    items = {
        text.input.key: perturb.Item(**dict(text.input) | {"id": text.input.key}, hallucinated=text.maker != "clean")
        for text in every
    }
    with tempfile.TemporaryDirectory() as folder:
        spec = f"{PANEL[name]} name={name}"
        run = perturb.run(data=[*items.values()], kinds="natural", n="all", detectors=spec, out=folder, progress=True)
    if errors := run.errors(name):
        raise click.ClickException(f"{name} failed: {errors[0]}")
    return {case.item_id: run.verdict(name, case.id, "original").score for case in run.cases}


@main.command()
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--only", multiple=True, type=click.Choice([*PANEL]))
def score(data: Path, only: Sequence[str]) -> None:
    scores = [_scores(texts(data), name) for name in only or PANEL]
    rows = (
        [
            *text[:5],
            round(text.weight, 4),
            *(one.key[:KEY_LENGTH] if one else "" for one in (text.input, text.original)),
            *(round(own[text.input.key], 5) for own in scores),
        ]
        for text in texts(data)
    )
    if not only:
        write_table(figures.SCORES, [*Text._fields[:5], "weight", "text", "original", *PANEL], rows)


@main.command()
def count() -> None:
    print(figures.table())


if __name__ == "__main__":
    main()
