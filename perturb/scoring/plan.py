"""Which distinct inputs a detector has still to score, and in what order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from perturb.records import Case, Input, Side
from perturb.scoring.spec import DetectorInfo

# A detector that never sees passage labels cannot be asked whether a citation is right.
NEEDS_PASSAGE_LABELS = frozenset({"citation"})


def applies(detector: DetectorInfo, kind: str) -> bool:
    return detector.sees_passage_labels or kind not in NEEDS_PASSAGE_LABELS


@dataclass(slots=True)
class Job:
    """One distinct input, and every side of a case that it stands for."""

    input: Input
    key: str
    slots: list[tuple[Case, Side]] = field(default_factory=list)


def jobs(cases: Iterable[Case], known_by_id: Callable[[str], bool] = lambda _: False) -> list[Job]:
    """Equal texts make one job, under the first one's id, except for ids that the detector knows apart."""
    found: dict[tuple[str, str | None], Job] = {}
    for case in cases:
        for side in case.sides:
            one = case.input(side)
            key = one.key
            job = found.setdefault((key, one.id if known_by_id(one.id) else None), Job(one, key))
            job.slots.append((case, side))
    known = {key: job for (key, own_id), job in reversed(found.items()) if own_id}
    for key in known:
        if unknown := found.pop((key, None), None):
            known[key].slots += unknown.slots
    return list(found.values())


def in_prefix_order(pending: Iterable[Job]) -> list[Job]:
    """Neighbours share the longest prefixes, source first, which is what key-value caches can reuse."""

    def texts(job: Job) -> tuple[object, ...]:
        case, one = job.slots[0][0], job.input
        return case.source_id, one.passages != case.passages, one.passages, one.question or "", one.answer

    return sorted(pending, key=texts)


def batches(pending: Sequence[Job], size: int) -> Iterator[Sequence[Job]]:
    return (pending[start : start + size] for start in range(0, len(pending), size))


def by_source(pending: Sequence[Job]) -> Iterator[Sequence[Job]]:
    """Jobs in prefix order, grouped so that an item's cases stay together."""
    return (list(group) for _, group in groupby(pending, key=lambda job: job.slots[0][0].source_id))
