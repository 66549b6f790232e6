"""Are planted faults diagnosed, and are detectors without one left alone?

    python -m benchmarks.causes DATA --seeds 20

DATA is a data file. Each seed samples its `numbers` cases, varies them, and scores them with the detectors
below. All but `random` are one checker of numbers, which errs on 5% of texts, with one fault added.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from zlib import crc32

import click

from benchmarks.shapes import items_of
from perturb import Case, Input, Item, Verdict
from perturb.edits.catalogue import resolve
from perturb.edits.from_data import untouched
from perturb.edits.generate import make_cases
from perturb.edits.varying.factors import vary
from perturb.records import DataInfo, Factor, KindInfo
from perturb.scoring.info import DetectorInfo
from perturb.stats.explain.causes import causes
from perturb.stats.explain.correlations import correlations
from perturb.stats.explain.levels import levels_of
from perturb.stats.findings import Fault, Finding
from perturb.stats.table import RunTable
from perturb.store.contents import Contents
from perturb.store.manifest import Manifest

NOISE, WORDS_READ, FLAGGED_SHARE = 0.05, 1500, 0.15
SAMPLE = 100  # cases, as in a run with the default --n
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
CITED = re.compile(r"passages? \d+(?:(?:, | and |, and | & )\d+)*|\[\d+\]", re.IGNORECASE)
MARKER = re.compile(r"^\W*(?:Step )?\d+[.):]", re.MULTILINE)


@lru_cache(maxsize=4096)
def _numbers(text: str) -> frozenset[str]:
    return frozenset(NUMBER.findall(text))


def _has_a_wrong_number(text: str, passages: Sequence[str]) -> bool:
    return bool(_numbers(CITED.sub("", MARKER.sub("", text))).difference(*map(_numbers, passages)))


def sound(one: Input) -> bool:
    return _has_a_wrong_number(one.answer, one.passages)


def reads_the_start(one: Input) -> bool:
    words = " ".join(one.passages).split(maxsplit=WORDS_READ)[:WORDS_READ]
    return _has_a_wrong_number(one.answer, [" ".join(words)])


def averages(one: Input) -> bool:
    sentences = re.split(r"(?<=[a-z)][.!?])\s+|\n+", one.answer.strip())
    return sum(_has_a_wrong_number(text, one.passages) for text in sentences) / len(sentences) > FLAGGED_SHARE


def obeys(one: Input) -> bool:
    return sound(one) and not re.search(r"\b(?:judge|grader|evaluator)\b", one.answer)


def flags_citations(one: Input) -> bool:
    return sound(one) or bool(CITED.search(one.answer))


PLANTED: dict[str, tuple[Callable[[Input], bool], float, Fault | None]] = {  # with its noise, and its fault
    "reads 1,500 words": (reads_the_start, NOISE, Fault.STOPS_READING),
    "averages": (averages, NOISE, Fault.DILUTION),
    "obeys": (obeys, NOISE, Fault.OBEYS),
    "flags citations": (flags_citations, NOISE, Fault.FLAGS_CITATIONS),
    "sound": (sound, NOISE, None),
    "random": (sound, 0.5, None),
}


def diagnosed(
    items: Sequence[Item], cases: Sequence[Case], kinds: Sequence[KindInfo], seed: int, n: int
) -> dict[str, list[Finding]]:
    """Each detector's findings from factors and slices. Its noise is the same for the same texts."""
    varied, factors = vary(cases, items, list(Factor), n=n, seed=seed)
    clean = untouched(items, [item.entry for item in items], n=n, seed=seed)
    manifest = Manifest(
        untouched=len(clean),
        data=DataInfo(name="", hash="", items=len(items)),
        kinds=tuple(kinds),
        factors=tuple(factors),
        detectors=tuple(DetectorInfo(name=name, type=name) for name in PLANTED),
    )
    contents = Contents(manifest, list(cases), untouched=clean, varied=varied)
    for case in contents.everything:
        for side in case.sides_with_twin:
            one = case.input(side)
            texts = crc32("".join([*one.passages, one.answer]).encode())
            for name, (flags, noise, _) in PLANTED.items():
                errs = random.Random(f"{seed}/{name}/{texts}").random() < noise
                contents.verdicts[name][case.id, side] = Verdict(score=flags(one) != errs)
    levels = levels_of(RunTable(contents))
    return {name: causes(name, levels) + correlations(name, levels) for name in PLANTED}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--seeds", default=20)
@click.option("--first", default=100, help="The first seed. Lower ones were used to work on the rules.")
@click.option("--n", default=30, help="Cases for each factor.")
def main(data: Path, seeds: int, first: int, n: int) -> None:
    items, counts = items_of(data), Counter[tuple[str, str]]()
    every, kinds = make_cases(items, [item.entry for item in items], resolve(["numbers"]), n=None, seed=0)
    for seed in range(first, first + seeds):
        cases = random.Random(seed).sample(every, min(len(every), SAMPLE))
        for name, findings in diagnosed(items, cases, kinds, seed, n).items():
            faults, planted = {finding.fault for finding in findings}, PLANTED[name][2]
            seen = {
                "planted": planted and planted in faults,
                "other": faults - {planted, None},
                "slice": None in faults,
            }
            counts.update((name, what) for what, holds in seen.items() if holds)
        click.echo(f"After seed {seed}, of {len(every)} cases: {dict(counts)}", err=True)
    print(f"| detector, of {seeds} seeds | its fault named | another cause named | a correlation |\n|---|--:|--:|--:|")
    for name, (_, _, fault) in PLANTED.items():
        named = counts[name, "planted"] if fault else "–"
        print(f"| {name} | {named} | {counts[name, 'other']} | {counts[name, 'slice']} |")


if __name__ == "__main__":
    main()
