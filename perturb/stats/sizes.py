"""Errors by their size in characters."""

from collections import defaultdict
from statistics import median_low

import numpy as np

from perturb.stats.table import Table

BANDS = {"1": 1, "2-8": 8, "9-40": 40, "41-160": 160, "161+": float("inf")}
ENOUGH_ANSWERS = 10


def band(size: int | None) -> str | None:
    return next(name for name, top in BANDS.items() if size <= top) if size else None


def median_size(table: Table) -> int | None:
    sizes = [case.size for case in table.cases if case.size]
    return median_low(sizes) if sizes else None


def by_band(table: Table) -> tuple[dict[str, Table], int | None]:
    """Split one kind's rows by size. Also return how many answers have every size, if the kind makes several.

    Where a kind makes variants of different sizes in one answer, only answers that have every variant count, so that
    the bands differ in size alone. If no answer has them all, all count.
    """
    variants, complete = _comparable(table)
    counted = [not complete or (case.item_id in complete and case.variant in variants) for case in table.cases]
    bands = np.array([band(case.size) if counts else None for case, counts in zip(table.cases, counted, strict=True)])
    tables = {name: table.take(bands == name) for name in BANDS if name in bands.tolist()}
    return tables, len(complete) if variants else None


def _comparable(table: Table) -> tuple[list[str], set[str]]:
    """Return the variants to compare, and the answers that have them all. A much rarer third variant is left out."""
    sizes, answers = defaultdict(list), defaultdict(set)
    for case in table.cases:
        if case.variant and case.size:
            sizes[case.variant].append(case.size)
            answers[case.variant].add(case.item_id)
    share_answers = sum(map(len, answers.values())) > len(set().union(*answers.values()))
    if len({band(median_low(of_variant)) for of_variant in sizes.values()}) < 2 or not share_answers:
        return [], set()
    variants = sorted(answers, key=lambda variant: -len(answers[variant]))

    def having(some: list[str]) -> set[str]:
        return set.intersection(*(answers[variant] for variant in some))

    while len(variants) > 2 and len(having(variants)) < min(ENOUGH_ANSWERS, len(having(variants[:-1])) / 2):
        variants.pop()
    return variants, having(variants)
