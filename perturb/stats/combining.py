"""Detectors derived from the stored scores of others, and what each detector alone catches."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import Literal

from perturb.errors import BadInput, unknown
from perturb.records import Case, Record, Side, Verdict
from perturb.scoring.info import DetectorInfo
from perturb.scoring.plan import applies, is_absent
from perturb.stats.schema import Unique
from perturb.stats.scores import ByKind, is_flagged
from perturb.store.folder import Contents, Verdicts

COMBINATION = "combination"  # the `type` of a derived detector
NEVER_ASKED = Verdict(score=0, seconds=0, tokens=0)


class Combination(Record):
    """It flags what any of its members flags, or what all of them do."""

    rule: Literal["any", "all"]
    members: tuple[str, ...]

    @classmethod
    def read(cls, text: str) -> "Combination":
        """From `any regex nli`, or from its name, `any(regex,nli)`."""
        try:
            named = re.fullmatch(r"\s*(any|all)\((.*)\)\s*", text)
            rule, *members = [named[1], *map(str.strip, named[2].split(","))] if named else shlex.split(text)
            if len(set(members)) == len(members) > 1:
                return cls.model_validate({"rule": rule, "members": members})
        except ValueError:
            pass
        raise BadInput(f'--combine takes any or all, then two or more detectors, as in "any regex nli"; got {text!r}.')

    @property
    def name(self) -> str:
        return f"{self.rule}({','.join(self.members)})"

    @property
    def spec(self) -> str:
        return shlex.join([self.rule, *self.members])

    def check(self, detectors: Collection[str]) -> None:
        if strangers := [name for name in self.members if name not in detectors]:
            raise unknown("detector in --combine:", strangers[0], detectors)
        if self.name in detectors:
            raise BadInput(f"The run has a detector called {self.name} already.")


class Member:
    """A detector's verdicts on every kind, also on one that it is not asked about."""

    def __init__(self, contents: Contents, info: DetectorInfo) -> None:
        self.contents, self.info, self.verdicts = contents, info, contents.verdicts[info.name]

    @cached_property
    def seconds(self) -> float:
        return fmean([v.seconds for v in self.verdicts.values() if v.seconds is not None] or [0])

    @cached_property
    def _originals(self) -> dict[str, Verdict]:
        found = ((case, self.verdicts.get((case.id, "original"))) for case in self.contents.asked_of(self.info))
        return {case.input_id("original"): verdict for case, verdict in found if verdict and verdict.error is None}

    def verdict(self, case: Case, side: Side) -> Verdict | None:
        """An edit that it cannot see gets what the original got or, if that was never asked, `NEVER_ASKED`."""
        if applies(self.info, self.contents.manifest.kind(case.kind)):
            return self.verdicts.get((case.id, side))
        return self._originals.get(case.input_id("original"), NEVER_ASKED)

    def flags(self, verdict: Verdict) -> bool:
        return verdict is not NEVER_ASKED and bool(is_flagged(self.info, verdict))


def with_combinations(contents: Contents, combinations: Sequence[Combination]) -> Contents:
    """The same run with a yes/no detector for each combination, at its members' thresholds."""
    manifest, verdicts = contents.manifest, defaultdict(dict, contents.verdicts)
    own = {info.name: Member(contents, info) for info in manifest.detectors}
    for combination in combinations:
        combination.check(own)
        members = sorted((own[name] for name in combination.members), key=lambda member: member.seconds)
        info = _info(combination, [member.info for member in members])
        manifest = manifest.with_detector(info)
        verdicts[info.name] = _verdicts(combination, members, contents.asked_of(info))
    return replace(contents, manifest=manifest, verdicts=verdicts)


def combined(contents: Contents) -> Contents:
    """With the run's own combinations, but for those that have lost a member."""
    manifest = contents.manifest
    own = [one for one in map(Combination.read, manifest.combinations) if all(map(manifest.detector, one.members))]
    return with_combinations(contents, own) if own else contents


def adding(known: Sequence[str], specs: Sequence[str], detectors: Collection[str]) -> tuple[str, ...]:
    """A manifest's combinations with more, each once. One that has lost a member goes."""
    new = [Combination.read(spec) for spec in specs]
    for combination in new:
        combination.check(detectors)
    kept = [one for one in map(Combination.read, known) if set(one.members) <= set(detectors)]
    return tuple(dict.fromkeys(one.spec for one in (*kept, *new)))


def flags_when(info: DetectorInfo, threshold: float) -> str:
    return f"{info.name} {'above' if info.high == 'unsupported' else 'below'} {threshold:.12g}"


def _info(combination: Combination, members: Sequence[DetectorInfo]) -> DetectorInfo:
    either = combination.rule == "any"
    built = Counter(kind for info in members for kind in info.by_construction)
    absent = [info for info in members if info.not_run]
    return DetectorInfo(
        name=combination.name,
        type=COMBINATION,
        settings={"rule": combination.rule, "thresholds": {info.name: info.threshold for info in members}},
        note=(" or " if either else " and ").join(flags_when(info, info.threshold) for info in members),
        sees_passage_labels=(any if either else all)(info.sees_passage_labels for info in members),
        by_construction=tuple(kind for kind, count in built.items() if either or count == len(members)),
        default=any(info.default for info in absent),
        not_run=f"it needs {absent[0].name}" if absent else None,
    )


def _verdicts(combination: Combination, members: Sequence[Member], cases: Sequence[Case]) -> Verdicts:
    """A text needs every member's score: to keep only those that one member settles would favour its verdict."""
    found: Verdicts = {}
    for case in cases:
        for side in case.sides_with_twin:
            own = [(member, verdict) for member in members if (verdict := member.verdict(case, side))]
            if len(own) == len(members):
                found[case.id, side] = _joint(own, settling=combination.rule == "any")
    return found


def _joint(own: Sequence[tuple[Member, Verdict]], *, settling: bool) -> Verdict:
    """The members run in turn, until one's flag is `settling`. Time and tokens are those of the ones that ran."""
    if failed := [(member, verdict) for member, verdict in own if verdict.error is not None]:
        member, verdict = min(failed, key=lambda pair: is_absent(pair[1]))
        return Verdict(error=f"{member.info.name}: {verdict.error}", raw=verdict.raw)
    flags = [member.flags(verdict) for member, verdict in own]
    ran = [verdict for _, verdict in (own[: flags.index(settling) + 1] if settling in flags else own)]
    seconds = [verdict.seconds for verdict in ran if verdict.seconds is not None]
    tokens = [verdict.tokens or 0 for verdict in ran]
    flagging = [member.info.name for (member, _), flag in zip(own, flags, strict=True) if flag]
    return Verdict(
        score=any(flags) if settling else all(flags),
        reason=f"flagged by {' and '.join(flagging) or 'none of them'}",
        seconds=sum(seconds) if seconds else None,
        tokens=sum(tokens) if any(verdict.tokens for _, verdict in own) else None,
        truncated=any(verdict.truncated for verdict in ran),
    )


def unique_catches(scored: dict[str, ByKind]) -> list[Unique]:
    """An edit whose original or twin is flagged too is no catch. A detector misses what it is not asked about."""
    rows = {
        name: [scores for scores in by_kind.values() if scores.must_flag]
        for name, by_kind in scored.items()
        if all(scores.detector.type != COMBINATION for scores in by_kind.values())
    }
    if len(rows) < 2:
        return []
    unscored = {case.id for own in rows.values() for scores in own for case in scores.left_out}
    errors = {case.id for own in rows.values() for scores in own for case in scores.cases} - unscored
    caught = {
        name: [
            case
            for scores in own
            for case, hit in zip(
                scores.cases, scores.flagged & ~scores.flagged_before & ~scores.twin_flagged, strict=True
            )
            if hit and case.id in errors
        ]
        for name, own in rows.items()
    }
    catchers = Counter(case.id for own in caught.values() for case in own)
    found = []
    for name, cases in caught.items():
        only = [case for case in cases if catchers[case.id] == 1]
        by_kind = dict(Counter(case.kind for case in only).most_common())
        ids = [case.id for case in only]
        found.append(Unique(detector=name, n=len(errors), caught=len(cases), only=len(ids), by_kind=by_kind, cases=ids))
    return found
