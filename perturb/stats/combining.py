"""Detectors that are derived from the stored scores of others."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from perturb.records import Verdict
from perturb.scoring.combination import COMBINATION, Combination, is_flagged
from perturb.scoring.info import DetectorInfo
from perturb.scoring.plan import applies, is_absent
from perturb.store.contents import Contents, Verdicts


def combined(contents: Contents) -> Contents:
    """Return the run with a yes/no detector for each of its combinations that still has all its members."""
    manifest, verdicts = contents.manifest, defaultdict(dict, contents.verdicts)
    for combination in map(Combination.read, manifest.combinations):
        members = [info for info in map(manifest.detector, combination.members) if info]
        if len(members) == len(combination.members):
            members.sort(key=lambda info: fmean([v.seconds or 0 for v in verdicts[info.name].values()] or [0]))
            info = _info(combination, members)
            manifest = manifest.with_detectors(info)
            verdicts[info.name] = _verdicts(contents, info, members)
    return replace(contents, manifest=manifest, verdicts=verdicts)


def _info(combination: Combination, members: Sequence[DetectorInfo]) -> DetectorInfo:
    built = Counter(kind for info in members for kind in info.by_construction)
    absent = [info for info in members if info.not_run]
    return DetectorInfo(
        name=combination.name,
        type=COMBINATION,
        settings={"rule": combination.rule, "thresholds": {info.name: info.threshold for info in members}},
        sees_passage_labels=any(info.sees_passage_labels for info in members),
        by_construction=tuple(
            kind for kind, count in built.items() if combination.rule == "any" or count == len(members)
        ),
        default=any(info.default for info in absent),
        not_run=absent[0].not_run if absent else None,
    )


def _verdicts(contents: Contents, info: DetectorInfo, members: Sequence[DetectorInfo]) -> Verdicts:
    """A text needs the score of every member that can see it. To keep those that one settles would favour that one."""
    joint: Verdicts = {}
    for case in contents.asked_of(info):
        kind = contents.manifest.kind(case.kind)
        seeing = [member for member in members if applies(member, kind)]
        for side in case.sides_with_twin:
            given = [(m, verdict) for m in seeing if (verdict := contents.verdicts[m.name].get((case.id, side)))]
            if len(given) == len(seeing):
                joint[case.id, side] = _joint(given, len(members), needs_all=info.settings["rule"] == "all")
    return joint


def _joint(given: Sequence[tuple[DetectorInfo, Verdict]], members: int, *, needs_all: bool) -> Verdict:
    """The members run in turn until one settles the verdict. Time and tokens are those of the ones that ran."""
    if failed := [(member, verdict) for member, verdict in given if verdict.error is not None]:
        member, verdict = min(failed, key=lambda pair: is_absent(pair[1]))
        return Verdict(error=f"{member.name}: {verdict.error}", raw=verdict.raw)
    flags = [is_flagged(member, verdict) for member, verdict in given]
    last = next((turn for turn, flag in enumerate(flags) if flag != needs_all), len(flags))
    ran = [verdict for _, verdict in given[: last + 1]]
    return Verdict(
        score=sum(flags) >= (members if needs_all else 1),
        seconds=sum(verdict.seconds or 0 for verdict in ran),
        tokens=sum(verdict.tokens or 0 for verdict in ran) if any(verdict.tokens for _, verdict in given) else None,
        truncated=any(verdict.truncated for verdict in ran),
    )
