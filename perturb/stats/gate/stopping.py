"""Looking at a gate before all is scored, without making it easier to pass.

Every look is another chance for luck. So the early looks share a small risk between them, and the last one is the
ordinary gate. Together they pass a detector that is under its bar less than 5% of the time.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, takewhile
from typing import TypeVar

from perturb.records import Case, digest
from perturb.stats.gate.ruling import Check, CheckResult
from perturb.stats.table import Table
from perturb.store.contents import Contents
from perturb.store.manifest import Look

FIRST_ROUND = 24  # sources; each round doubles them
LATEST_LOOK = 2 / 3  # of the sources. A later look would save too little for its risk.
EARLY_RISK = 0.015
AnyCase = TypeVar("AnyCase", bound=Case)


def looks(contents: Contents) -> list[Look]:
    """Plan the looks. They depend on the cases and the seed alone, so a resumed run takes the same ones."""
    cases = [*contents.cases, *contents.untouched]
    sources = Table.of(contents, cases).source_names()
    order = sorted(set(sources), key=lambda source: (digest(contents.manifest.sampling.seed, source), source))
    sizes = list(takewhile(lambda size: size <= LATEST_LOOK * len(order), (FIRST_ROUND * 2**n for n in count())))
    planned = []
    for size in sizes:
        drawn = set(order[:size])
        items = {case.item_id for case, source in zip(cases, sources, strict=True) if source in drawn}
        planned.append(Look(sources=size, of=len(order), risk=EARLY_RISK / len(sizes), items=tuple(sorted(items))))
    return planned


def so_far(contents: Contents, look: Look) -> Contents:
    """Return the run as if it had only that look's answers. It shares the run's verdicts."""
    items = set(look.items)

    def within(cases: Sequence[AnyCase]) -> list[AnyCase]:
        return [case for case in cases if case.item_id in items]

    cases, untouched = within(contents.cases), within(contents.untouched)
    counts = Counter(case.kind for case in cases)
    kinds = tuple(kind.model_copy(update={"cases": counts[kind.name]}) for kind in contents.manifest.kinds)
    return replace(
        contents.changed(kinds=kinds, untouched=len(untouched), stopped_early=look),
        cases=cases,
        untouched=untouched,
        borrowed=within(contents.borrowed),
        varied=within(contents.varied),
    )


def settled(checks: Sequence[Check]) -> bool:
    """At an early look a check fails only if it clearly does, and otherwise cannot tell."""
    results = {check.result for check in checks}
    return CheckResult.FAIL in results or results == {CheckResult.PASS}
