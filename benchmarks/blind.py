"""What a checker gains from our style alone: it learns from our edits of RAGTruth's train split, and reads no source.

    python -m benchmarks.blind DATA

Word 1- to 3-grams and logistic regression over sentences; an answer scores as its worst sentence. On each shape its
threshold flags 5% of the held-out supported answers. It gives a twin the score of its edit, so it can catch only edits
that have no twin.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import click
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.shapes import DEVELOPMENT, SHAPES, cases_of, held_out_cases, part_of
from benchmarks.sheets import markdown
from perturb import Case
from perturb.facts.sentences import sentences

KINDS = ("numbers", "negation", "insertion")
FALSE_ALARMS = 0.05


def texts(answer: str) -> list[str]:
    return [sentence.text for sentence in sentences(answer)] or [answer]


def trained(cases: Sequence[Case]) -> Callable[[str], float]:
    untouched = {text for case in cases for text in texts(case.answer)}
    edited = sorted({text for case in cases for text in texts(case.edited_answer or "")} - untouched)
    model = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 3), token_pattern=r"[\w'’]+"), LogisticRegression(class_weight="balanced", C=10)
    )
    model.fit([*edited, *sorted(untouched)], [True] * len(edited) + [False] * len(untouched))
    return lambda answer: float(model.predict_proba(texts(answer))[:, 1].max())


def counts(cases: Sequence[Case], flags: Callable[[str], bool]) -> tuple[int, int, int]:
    """The cases whose original passes, those of them whose edit is flagged, and those of these with no twin."""
    eligible = [case for case in cases if not flags(case.answer)]
    flagged = [case for case in eligible if flags(case.edited_answer or "")]
    return len(eligible), len(flagged), sum(not case.twin_passages for case in flagged)


@click.command()
@click.argument("data", type=click.Path(path_type=Path))
def main(data: Path) -> None:
    score = cache(trained(cases_of(data / DEVELOPMENT, KINDS)))
    rows, caught = {kind: [f"`{kind}`"] for kind in KINDS}, Counter[str]()
    for shape in SHAPES:
        clean = [score(item.answer) for item in part_of(data, shape, held_out=True) if not item.hallucinated]
        threshold = float(np.quantile(clean, 1 - FALSE_ALARMS, method="higher"))
        cases = held_out_cases(data, shape, KINDS)
        for kind in KINDS:
            own = [case for case in cases if case.kind == kind]
            eligible, flagged, without_a_twin = counts(own, lambda answer, least=threshold: score(answer) > least)
            rows[kind].append(f"{flagged}/{eligible}")
            caught[kind] += without_a_twin
    print(markdown(["edits flagged", *SHAPES, "caught"], [[*rows[kind], caught[kind]] for kind in KINDS]))


if __name__ == "__main__":
    main()
