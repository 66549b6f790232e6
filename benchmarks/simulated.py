"""Runs held in memory, whose detectors' scores follow known distributions."""

from collections.abc import Mapping, Sequence
from functools import cache

from perturb import Case, Edit, Item, Verdict
from perturb.options import Sampling
from perturb.records import DataInfo, KindInfo
from perturb.records.kind import UNTOUCHED
from perturb.scoring.info import DetectorInfo
from perturb.store.contents import Contents
from perturb.store.manifest import Manifest

Scores = Mapping[str, Sequence[float]]  # a score for each answer: under "original", and under each kind


@cache
def _cases(answers: int, per_source: int, kind: str) -> list[Case]:
    found = []
    for n in range(answers):
        item = Item(id=f"a{n}", passages=[f"Source {n // per_source}."], answer=f"Plan {n} costs $2.")
        edits = [] if kind == UNTOUCHED else [Edit.between(item.answer, item.answer.replace("$2", f"$5 ({kind})"))]
        found.append(Case.of(item, kind, edits, expect="flag" if edits else "pass"))
    return found


def simulated(scores: Mapping[str, Scores], *, per_source: int = 1, seed: int = 0) -> Contents:
    """Every answer is in the untouched sample, and has one case of each kind."""
    first = next(iter(scores.values()))
    answers, kinds = len(first["original"]), [kind for kind in first if kind != "original"]
    manifest = Manifest(
        sampling=Sampling(seed=seed, n=None),
        untouched=answers,
        data=DataInfo(name="simulated", hash="", items=answers, unlabelled=answers),
        kinds=tuple(KindInfo(name=kind, tried=answers, cases=answers) for kind in kinds),
        detectors=tuple(DetectorInfo(name=name, type=name, spec=name) for name in scores),
    )
    cases = {kind: _cases(answers, per_source, kind) for kind in (*kinds, UNTOUCHED)}
    contents = Contents(manifest, [case for kind in kinds for case in cases[kind]], untouched=cases[UNTOUCHED])
    for name, own in scores.items():
        verdicts = {side: [Verdict(score=float(score)) for score in values] for side, values in own.items()}
        for kind, listed in cases.items():
            for n, case in enumerate(listed):
                contents.verdicts[name][case.id, "original"] = verdicts["original"][n]
                if case.paired:
                    contents.verdicts[name][case.id, "edited"] = verdicts[kind][n]
    return contents
