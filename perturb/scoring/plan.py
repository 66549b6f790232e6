"""Which distinct inputs a detector has still to score, and in what order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from perturb.records import Case, Input, KindInfo, Side, VariedCase, Verdict
from perturb.records.kind import UNTOUCHED
from perturb.scoring.info import DetectorInfo

NO_RECORD = {"recorded": False}  # the `raw` of an error which says only that a look-up found nothing


def applies(detector: DetectorInfo, kind: KindInfo | None) -> bool:
    """Every detector is asked about the untouched answers, which have no kind."""
    return detector.sees_passage_labels or kind is None or not kind.needs_passage_labels


def is_absent(verdict: Verdict) -> bool:
    return verdict.error is not None and verdict.raw == NO_RECORD


def not_checked(case: Case, side: Side, verdict: Verdict) -> bool:
    """Recorded scores need not cover the twins or the sample of untouched answers: their lack is no error."""
    return is_absent(verdict) and (side == "twin" or case.kind == UNTOUCHED)


def blind_id(one: Input) -> str:
    """An id that tells nothing but the texts. Its letter keeps a spreadsheet from taking it for a number."""
    return f"t{one.key[:20]}"


@dataclass(slots=True)
class Job:
    """One distinct input, and every side of a case that it stands for."""

    input: Input
    key: str
    slots: list[tuple[Case, Side]] = field(default_factory=list)
    control: Input | None = None  # an input that the same detector has scored before


def jobs(cases: Iterable[Case], known_by_id: Callable[[str], bool] = lambda _: False) -> list[Job]:
    """Equal texts make one job, under the first one's id, except for ids that the detector knows apart."""
    found: dict[tuple[str, str | None], Job] = {}
    for case in cases:
        for side in case.sides_with_twin:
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
    """Neighbours share the longest prefixes, source first, which is what key-value caches can reuse.

    Varied cases come last, so that a run that is cut short has its main table.
    """

    def texts(job: Job) -> tuple[object, ...]:
        case, one = job.slots[0][0], job.input
        varied = isinstance(case, VariedCase)
        return varied, case.source_id, one.passages != case.passages, one.passages, one.question or "", one.answer

    return sorted(pending, key=texts)


def batches(pending: Sequence[Job], size: int) -> Iterator[Sequence[Job]]:
    return (pending[start : start + size] for start in range(0, len(pending), size))


def by_source(pending: Sequence[Job]) -> Iterator[Sequence[Job]]:
    """Jobs in prefix order, grouped so that an item's cases stay together."""
    return (list(group) for _, group in groupby(pending, key=lambda job: job.slots and job.slots[0][0].source_id))
