"""Detectors, or two runs, set side by side on the cases that all of them scored."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from perturb.errors import BadInput
from perturb.records import NATURAL, Record
from perturb.scoring.plan import applies
from perturb.scoring.spec import DetectorInfo
from perturb.stats.figures import Difference, Rank
from perturb.stats.intervals import mean_with_interval
from perturb.stats.scores import Scores, kept_by_kind, untouched_answers, untouched_scores
from perturb.store.folder import Contents

FALSE_ALARMS = "false alarms"
ByKind = dict[str, Scores]


class Comparison(Record):
    ranking: list[Rank]
    differences: list[Difference]
    notices: list[str]


def scores_by_detector(contents: Contents) -> dict[str, ByKind]:
    """For each detector that scored anything: each kind that applies to it, and its untouched answers."""
    kept = kept_by_kind(contents)
    untouched = untouched_answers([case for cases in kept.values() for case in cases])
    own = {
        kind.name: [case for case in kept[kind.name] if case.expect == kind.expect] for kind in contents.manifest.kinds
    }

    def scores(detector: DetectorInfo) -> ByKind:
        verdicts = contents.verdicts[detector.name]
        found = {kind: Scores(detector, verdicts, cases) for kind, cases in own.items() if applies(detector, kind)}
        return found | {FALSE_ALARMS: untouched_scores(detector, verdicts, untouched)}

    ran = (d for d in contents.manifest.detectors if contents.has_scores(d.name))
    return {detector.name: scores(detector) for detector in ran}


def in_common(rows: Sequence[ByKind]) -> list[ByKind]:
    """The same kinds and cases, in the same order, for every row."""
    shared: list[ByKind] = [{} for _ in rows]
    for kind in (kind for kind in (rows[0] if rows else ()) if all(kind in row for row in rows)):
        # A case's id holds a hash of its texts; an untouched answer is known by its own.
        keyed = [
            {(c.item_id, c.source_id, c.answer) if kind == FALSE_ALARMS else c.id: c for c in row[kind].cases}
            for row in rows
        ]
        if keys := [key for key in keyed[0] if all(key in other for other in keyed)]:
            for row, cases, found in zip(rows, keyed, shared, strict=True):
                found[kind] = replace(row[kind], asked=[cases[key] for key in keys])
    return shared


def difference(
    names: tuple[str, str], kind: str, pairs: Sequence[tuple[Scores, Scores]], comparisons: int
) -> Difference:
    """In `net`, averaged over the pairs. For a control or for false alarms, less is better."""
    groups = [(second.changes - first.changes, first.sources) for first, second in pairs]
    estimate, (low, high) = mean_with_interval(groups, comparisons=comparisons, limit=2)
    more_is_better = kind != FALSE_ALARMS and pairs[0][0].cases[0].expect == "flag"
    changed = [
        case.id
        for first, second in pairs
        for case, differs in zip(
            second.cases, (first.flagged != second.flagged) | (first.changes != second.changes), strict=True
        )
        if differs
    ]
    return Difference(
        first=names[0],
        second=names[1],
        kind=kind,
        n=sum(len(first.cases) for first, _ in pairs),
        sources=len({source for first, _ in pairs for source in first.sources}),
        difference=estimate,
        interval=(low, high),
        verdict="no clear difference"
        if low <= 0 <= high
        else "better"
        if (estimate > 0) == more_is_better
        else "worse",
        changed=changed,
    )


def differences(names: tuple[str, str], first: ByKind, second: ByKind, others: int = 1) -> list[Difference]:
    first, second = in_common([first, second])
    return [difference(names, kind, [(first[kind], second[kind])], len(first) * others) for kind in first]


def ranking(contents: Contents, scored: Mapping[str, ByKind]) -> list[Rank]:
    """By mean `net` over the edit kinds that must be flagged. Each kind weighs the same, whatever its size."""
    shared = dict(zip(scored, in_common([*scored.values()]), strict=True))
    present = [
        k for k in contents.manifest.kinds if k.name != NATURAL and shared and k.name in next(iter(shared.values()))
    ]
    proven = [kind for kind in present if not kind.experimental] or present
    errors, controls = ([kind.name for kind in proven if kind.expect == expect] for expect in ("flag", "pass"))
    if not errors:
        return []
    nets = {
        name: mean_with_interval([(row[k].changes, row[k].sources) for k in errors]) for name, row in shared.items()
    }
    leader, *rest = sorted(nets, key=lambda name: -nets[name][0])

    def against_leader(name: str) -> Difference:
        pairs = [(shared[leader][kind], shared[name][kind]) for kind in errors]
        return difference((leader, name), "all kinds", pairs, len(rest)).model_copy(update={"changed": []})

    return [
        Rank(
            detector=name,
            n=sum(len(shared[name][kind].cases) for kind in errors),
            kinds=errors,
            by_construction=[kind for kind in errors if kind in shared[name][kind].detector.by_construction],
            net=nets[name][0],
            interval=nets[name][1],
            control_net=sum(shared[name][k].changes.mean() for k in controls) / len(controls) if controls else None,
            against_leader=None if name == leader else against_leader(name),
        )
        for name in (leader, *rest)
    ]


def within(contents: Contents) -> Comparison:
    """A run's detectors ranked, and each set against the leader kind by kind."""
    scored = scores_by_detector(contents)
    if not scored:
        raise BadInput("No detector has scored this run. Add one with `perturb score RUN --detector regex`.")
    ranks = ranking(contents, scored)
    leader, *rest = [rank.detector for rank in ranks] or scored
    found = [row for name in rest for row in differences((leader, name), scored[leader], scored[name], len(rest))]
    return Comparison(
        ranking=ranks, differences=found, notices=[] if rest else ["There is only one detector to compare."]
    )


def paired_names(old: Collection[str], new: Collection[str]) -> list[tuple[str, str]]:
    """Two runs' detectors are paired by name; where each run has just one, those two."""
    pairs = [(name, name) for name in new if name in old] or (
        [(min(old), min(new))] if len(old) == len(new) == 1 else []
    )
    if not pairs:
        raise BadInput(
            f"The runs share no detector's name ({', '.join(old)}; {', '.join(new)}). Match them with name=."
        )
    return pairs


def between(first: Contents, second: Contents) -> Comparison:
    old, new = scores_by_detector(first), scores_by_detector(second)
    found, notices = [], []
    for before, after in paired_names(old, new):
        rows = differences((before, after), old[before], new[after])
        found += rows
        apart = [k for k, scores in old[before].items() if scores.cases and k not in {row.kind for row in rows}]
        notices += [f"{after}: the runs share no scored case of {', '.join(apart)}."] if apart else []
    if not found:
        raise BadInput("The runs share no scored case. Make both with the same data, --seed and kinds.")
    return Comparison(ranking=[], differences=found, notices=notices)
