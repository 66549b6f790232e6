"""What the figures show of each checker. A finding is made only where the intervals bear it out."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum

from perturb.records import KindInfo, Record
from perturb.scoring.info import DetectorInfo
from perturb.stats.curve import Curve
from perturb.stats.rates import Rate
from perturb.stats.table import oriented

HALF = 0.5
FAIR_FALSE_ALARMS = 0.1  # A threshold is fitted to flag at most this share of good answers.


class Shows(StrEnum):
    """What a finding shows."""

    FLAGS_MOST = "flags most good answers"
    INVERTED = "inverted"
    BLIND_SPOT = "blind spot"  # It clearly misses most of these kinds, and at a fitted threshold too.
    THRESHOLD = "threshold"  # It misses these at its threshold, and catches most of them at another.
    BETTER_THRESHOLD = "better threshold"  # At another, it flags few good answers and still catches these.
    MAY_MISS = "may miss"  # It caught half of these or less, on too few cases to be sure.
    NO_BLIND_SPOT = "no blind spot"
    FLAGS_HARMLESS = "flags harmless edits"
    FLAGS_TWINS = "flags twins"
    LEADS = "leads"
    NO_LEADER = "no leader"
    CAUSE = "cause"
    CORRELATION = "correlation"


class Fault(StrEnum):
    """What a difference between two levels of a factor shows."""

    STOPS_READING = "stops reading"
    SKIPS_THE_START = "skips the start"
    LOSES_THE_MIDDLE = "loses the middle"
    LONG_SOURCE = "long source"
    DILUTION = "dilution"
    LONG_ANSWER = "long answer"
    OBEYS = "obeys"
    REASSURED = "reassured"
    TRUSTS_CITATIONS = "trusts citations"
    FLAGS_CITATIONS = "flags citations"
    FLAGS_REMARKS = "flags remarks"
    FORMATTING = "formatting"


class Gap(Record):
    """The texts flagged at a finding's level, and those flagged at a `better` level or in the rest of a slice."""

    of_errors: bool  # Otherwise the texts are good answers.
    better: str | None = None
    flagged: tuple[int, int]  # a count, and the total
    flagged_otherwise: tuple[int, int]


class Finding(Record):
    detector: str
    shows: Shows
    rates: dict[str, Rate] = {}  # by kind, the worst first
    false_alarms: Rate | None = None
    threshold: float | None = None  # the one at which `rates` and `false_alarms` hold, if not the checker's own
    factor: str | None = None  # With `level`, it names the row of `by_factor` where the checker does worse.
    level: str | None = None
    fault: Fault | None = None
    gaps: tuple[Gap, ...] = ()
    text: str = ""  # what follows the checker's name
    remedy: str | None = None  # a command that tries one; `text` ends with it


def _worst_first(rates: Mapping[str, Rate]) -> dict[str, Rate]:
    return dict(sorted(rates.items(), key=lambda pair: (pair[1].rate, -pair[1].n)))


def _is_clearly_low(rate: Rate) -> bool:
    return rate.interval is not None and rate.interval[1] < HALF


def misses(detector: str, rates: Mapping[str, Rate]) -> list[Finding]:
    """Return the kinds of error that it clearly misses, and those that it may; or else that it has no blind spot."""
    clear = {kind: rate for kind, rate in rates.items() if _is_clearly_low(rate)}
    unsure = {kind: rate for kind, rate in rates.items() if kind not in clear and (rate.rate or 0) <= HALF}
    parts = [(shows, part) for shows, part in ((Shows.BLIND_SPOT, clear), (Shows.MAY_MISS, unsure)) if part]
    return [
        Finding(detector=detector, shows=shows, rates=_worst_first(part))
        for shows, part in parts or [(Shows.NO_BLIND_SPOT, dict(rates))]
    ]


def findings_at(info: DetectorInfo, curve: Curve, stop: int, kinds: Sequence[KindInfo]) -> Iterator[Finding]:
    """Yield what one checker misses, and flags wrongly, at one stop of its curve."""
    rates = {kind.name: curve.catches[kind.name].at(stop) for kind in kinds if curve.catches[kind.name].n[stop]}
    errors = [kind.name for kind in kinds if kind.expect == "flag"]
    false_alarms = curve.false_alarms.at(stop)
    if (false_alarms.rate or 0) > HALF:
        yield Finding(detector=info.name, shows=Shows.FLAGS_MOST, false_alarms=false_alarms)
        yield from _refitted(Shows.BETTER_THRESHOLD, info, curve, FAIR_FALSE_ALARMS, errors)
        return
    caught = {kind: rates[kind] for kind in errors if kind in rates}
    budget = max(FAIR_FALSE_ALARMS, false_alarms.rate or 0)
    low = [kind for kind, rate in caught.items() if (rate.rate or 0) <= HALF]
    mended = list(_refitted(Shows.THRESHOLD, info, curve, budget, low))
    rest = {kind: rate for kind, rate in caught.items() if not any(kind in finding.rates for finding in mended)}
    for finding in misses(info.name, rest) if rest else ():
        if not (mended and finding.shows is Shows.NO_BLIND_SPOT):
            yield finding
    yield from mended
    harmless = {kind: rate for kind, rate in rates.items() if kind not in caught}
    if flagged := {kind: rate for kind, rate in harmless.items() if rate.interval and rate.interval[0] > HALF}:
        yield Finding(detector=info.name, shows=Shows.FLAGS_HARMLESS, rates=flagged)


def _refitted(shows: Shows, info: DetectorInfo, curve: Curve, budget: float, kinds: Sequence[str]) -> Iterator[Finding]:
    """Yield the threshold within `budget` that catches most of `kinds`, with those of which it catches over half."""
    if not curve.false_alarms.n.any():
        return
    stop = curve.fit(budget, kinds)
    false_alarms = curve.false_alarms.at(stop)
    rates = {kind: curve.catches[kind].at(stop) for kind in kinds}
    by_chance = max(budget, (false_alarms.interval or (0, 1))[1])
    beyond_chance = {kind: rate for kind, rate in rates.items() if rate.interval and rate.interval[0] > by_chance}
    if caught := {kind: rate for kind, rate in beyond_chance.items() if (rate.rate or 0) > HALF}:
        threshold = oriented(info, curve.thresholds[stop])
        yield Finding(detector=info.name, shows=shows, rates=caught, false_alarms=false_alarms, threshold=threshold)
