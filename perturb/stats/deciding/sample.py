"""The cases that a decision rests on, as arrays: a row for each, and the same rows for every detector."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from perturb.errors import BadInput
from perturb.records import Case, KindInfo, Side
from perturb.scoring.info import DetectorInfo
from perturb.stats.clusters import sources_of
from perturb.stats.combining import COMBINATION, NEVER_ASKED, Member
from perturb.stats.deciding import mix
from perturb.stats.intervals import SEED, Flags, Floats
from perturb.stats.scores import FALSE_ALARMS, MOST_ERRORS, ByKind, Outcome, scores_by_detector, turned
from perturb.stats.selection import kept_by_kind, untouched_answers
from perturb.store.folder import Contents

Whole = NDArray[np.int64]
FOLDS = 5
GOOD = 0  # the group of the untouched answers; each kind of error is one of the next


@dataclass(frozen=True, eq=False)
class Column:
    """One detector's scores, turned so that higher is worse. A side that a row lacks scores minus infinity."""

    info: DetectorInfo
    before: Floats
    last: Floats
    twin: Floats
    has_twin: Flags
    seconds: Floats  # of the last side; NaN where the run did not record it

    @cached_property
    def pace(self) -> float:
        known = self.seconds[~np.isnan(self.seconds)]
        return float(known.mean()) if len(known) else 0.0


@dataclass(frozen=True)
class Sample:
    kinds: Sequence[KindInfo]
    weights: Floats  # of each of `kinds` in the mix
    group: Whole
    source: Whole
    fold: Whole
    columns: Sequence[Column]
    warnings: Sequence[str]

    @cached_property
    def sizes(self) -> Floats:
        """Each group's rows. An empty one counts 1, so that it can be divided by."""
        return np.maximum(np.bincount(self.group, minlength=len(self.kinds) + 1), 1.0)

    @cached_property
    def sources(self) -> Floats:
        """How many each group has."""
        return np.maximum([len(np.unique(self.source[self.group == group])) for group in range(len(self.sizes))], 1.0)

    @cached_property
    def in_mix(self) -> Flags:
        return np.append(False, self.weights > 0)[self.group]

    @cached_property
    def sources_weighed(self) -> int:
        return len(np.unique(self.source[self.in_mix | (self.group == GOOD)]))

    def of_folds(self, folds: Collection[int]) -> "Sample":
        """Those rows alone, without their scores."""
        rows = np.isin(self.fold, list(folds))
        return replace(self, group=self.group[rows], source=self.source[rows], fold=self.fold[rows], columns=())


def sample_of(contents: Contents, asked: Mapping[str, float]) -> Sample:
    by_kind = kept_by_kind(contents)
    errors = {
        kind.name: [case for case in by_kind[kind.name] if case.expect == "flag"] for kind in contents.manifest.kinds
    }
    kinds = [kind for kind in contents.manifest.kinds if errors[kind.name]]
    if not kinds:
        raise BadInput("A decision needs errors, and this run has none. Make one with `perturb run --kind all`.")
    shares = mix.weights(kinds, asked)
    members, warnings = _usable(contents, [*shares])
    good = _scored(untouched_answers(contents), members)
    rows = {k.name: _scored(errors[k.name], members) for k in kinds if k.name in shares or mix.came_with_the_data(k)}
    if lacking := [name for name in shares if not rows[name]]:
        raise BadInput(f"No case of {lacking[0]} has a score from every detector. Leave it out with --mix.")
    kinds = [kind for kind in kinds if rows.get(kind.name)]
    groups = [good, *(rows[kind.name] for kind in kinds)]
    cases = [case for own in groups for case in own]
    group = np.repeat(np.arange(len(groups)), [len(own) for own in groups])
    source = np.unique(sources_of(cases), return_inverse=True)[1]
    weights = np.array([shares.get(kind.name, 0) for kind in kinds], dtype=float)
    columns = [_column(member, cases) for member in members]
    sample = Sample(kinds, weights, group, source, dealt(source, group), columns, warnings)
    least = min(len(set(source[group == GOOD])), len(set(source[sample.in_mix])))
    if least < FOLDS:
        raise BadInput(
            f"A decision needs good answers and errors from at least {FOLDS} sources each, and this run has "
            f"{least}. Make one with more data, or a larger --n."
        )
    return sample


def _usable(contents: Contents, kinds: Sequence[str]) -> tuple[list[Member], list[str]]:
    """The detectors that scored nearly everything; and for each of the others, why it is left out."""
    scored, members, warnings = scores_by_detector(contents), [], []
    for info in (info for info in contents.manifest.detectors if info.type != COMBINATION):
        if trouble := _trouble(scored.get(info.name), kinds):
            warnings.append(f"{info.name} is left out: {trouble}.")
        else:
            members.append(Member(contents, info))
    if not members:
        raise BadInput(" ".join(["No detector has the scores for a decision.", *warnings, "Try `perturb score RUN`."]))
    return members, warnings


def _trouble(scores: ByKind | None, kinds: Sequence[str]) -> str | None:
    if scores is None:
        return "it has no scores"
    if not scores[FALSE_ALARMS].cases:
        return "it has scored no untouched answer"
    for name, own in ((name, scores[name]) for name in (FALSE_ALARMS, *kinds) if name in scores):
        lacking = len(own.left_out) - own.troubles.count(Outcome.NOT_CHECKED)
        if lacking > max(MOST_ERRORS * len(own.asked), 1):
            return f"{lacking} of the {len(own.asked)} cases for {name} failed or are unscored"
        if own.twin_trouble:
            return f"in {name}, {own.twin_trouble}"
    return None


def _score(member: Member, case: Case, side: Side) -> float | None:
    verdict = member.verdict(case, side)
    if verdict is NEVER_ASKED:
        return -np.inf
    return None if verdict is None or verdict.score is None else turned(member.info, verdict.score)


def _scored(cases: Sequence[Case], members: Sequence[Member]) -> list[Case]:
    return [case for case in cases if all(_score(m, case, side) is not None for m in members for side in case.sides)]


def _column(member: Member, cases: Sequence[Case]) -> Column:
    before = [_score(member, case, "original") if case.paired else -np.inf for case in cases]
    last = [_score(member, case, case.sides[-1]) for case in cases]
    twin = np.array([_score(member, case, "twin") if case.twin_passages else None for case in cases], dtype=float)
    verdicts = (member.verdict(case, case.sides[-1]) for case in cases)
    return Column(
        info=member.info,
        before=np.array(before, dtype=float),
        last=np.array(last, dtype=float),
        twin=np.where(np.isnan(twin), -np.inf, twin),
        has_twin=~np.isnan(twin),
        seconds=np.array([v.seconds if v and v is not NEVER_ASKED else None for v in verdicts], dtype=float),
    )


def dealt(source: Whole, group: Whole) -> Whole:
    """Sources are dealt out in turn, those of the smallest groups first, so that every fold gets some of each."""
    rarest = np.full(source.max() + 1, len(group))
    np.minimum.at(rarest, source, np.bincount(group)[group])
    order = np.lexsort((np.random.default_rng(SEED).random(len(rarest)), rarest))
    return np.asarray(np.argsort(order)[source] % FOLDS, dtype=np.int64)
