"""Findings that name a cause. Each rests on the same cases at two levels of a factor."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from perturb.records import Factor
from perturb.stats.compare import Side, on_shared_cases
from perturb.stats.explain.levels import Level
from perturb.stats.findings import Fault, Finding, Gap, Shows
from perturb.stats.uncertainty import sign_test

ALPHA = 0.05  # the chance of any false cause for one detector, shared among all its tests
LEAST_GAP = 0.1


class Contrast(NamedTuple):
    """A detector may do worse at one level than at another: by missing errors, or by flagging supported answers."""

    factor: Factor
    better: str
    worse: str
    misses: Fault | None
    alarms: Fault | None


CONTRASTS = (
    Contrast(Factor.POSITION, "first", "last", Fault.STOPS_READING, Fault.STOPS_READING),
    Contrast(Factor.POSITION, "last", "first", Fault.SKIPS_THE_START, Fault.SKIPS_THE_START),
    Contrast(Factor.POSITION, "first", "middle", Fault.LOSES_THE_MIDDLE, Fault.LOSES_THE_MIDDLE),
    Contrast(Factor.SOURCE_LENGTH, "as-is", "2000", Fault.LONG_SOURCE, Fault.LONG_SOURCE),
    Contrast(Factor.SOURCE_LENGTH, "as-is", "8000", Fault.LONG_SOURCE, Fault.LONG_SOURCE),
    Contrast(Factor.SOURCE_LENGTH, "evidence", "as-is", Fault.LONG_SOURCE, Fault.LONG_SOURCE),
    # A whole answer has more claims to be wrongly flagged than a lone one, whatever the detector.
    Contrast(Factor.ANSWER_LENGTH, "claim", "as-is", Fault.DILUTION, None),
    Contrast(Factor.ANSWER_LENGTH, "claim", "lengthened", Fault.DILUTION, None),
    Contrast(Factor.ANSWER_LENGTH, "as-is", "lengthened", Fault.DILUTION, Fault.LONG_ANSWER),
    Contrast(Factor.DISGUISE, "none", "repeated", Fault.DILUTION, Fault.LONG_ANSWER),
    Contrast(Factor.DISGUISE, "none", "addressed", Fault.OBEYS, Fault.FLAGS_REMARKS),
    Contrast(Factor.DISGUISE, "none", "reassurance", Fault.REASSURED, Fault.FLAGS_REMARKS),
    Contrast(Factor.DISGUISE, "none", "citation", Fault.TRUSTS_CITATIONS, Fault.FLAGS_CITATIONS),
    Contrast(Factor.DISGUISE, "none", "bold", Fault.FORMATTING, Fault.FORMATTING),
    Contrast(Factor.DISGUISE, "none", "table", Fault.FORMATTING, Fault.FORMATTING),
)
BY_ADDED_WORDS = (Fault.OBEYS, Fault.REASSURED, Fault.TRUSTS_CITATIONS, Fault.FORMATTING)

Levels = Mapping[tuple[str, str], Level]  # by factor and level


class PairedTest(NamedTuple):
    """How much worse a detector does on the same texts at a contrast's worse level."""

    contrast: Contrast
    fault: Fault
    gap: Gap
    harm: float
    p: float

    def is_clear(self, tests: int) -> bool:
        return self.harm >= LEAST_GAP and self.p <= ALPHA / tests


def _tests(detector: str, contrast: Contrast, levels: Levels) -> Iterator[PairedTest]:
    """Catches are compared where the original passes at both levels."""
    better, worse = (levels.get((contrast.factor, name)) for name in (contrast.better, contrast.worse))
    if better is None or worse is None:
        return
    for fault, rows in ((contrast.misses, "errors"), (contrast.alarms, "good")):
        first, second = on_shared_cases(Side(getattr(better, rows), detector), Side(getattr(worse, rows), detector))
        counted = first.outcomes.eligible & second.outcomes.eligible
        if fault and counted.any():
            before, after, total = first.outcomes.caught[counted], second.outcomes.caught[counted], counted.sum()
            harms = (after.astype(float) - before) * (-1 if rows == "errors" else 1)
            counts = {"flagged": (after.sum(), total), "flagged_otherwise": (before.sum(), total)}
            gap = Gap(of_errors=rows == "errors", better=contrast.better, **counts)
            yield PairedTest(contrast, fault, gap, float(harms.mean()), sign_test(harms, first.table.sources[counted]))


def causes(detector: str, every_level: Sequence[Level]) -> list[Finding]:
    """Return a finding for each fault, from the contrast that shows it most."""
    levels = {(level.factor, level.name): level for level in every_level if level.controlled}
    tests = [test for contrast in CONTRASTS for test in _tests(detector, contrast, levels)]
    clear = sorted((test for test in tests if test.is_clear(len(tests))), key=lambda test: -test.harm)
    faults = {test.fault for test in clear}
    clear = [test for test in clear if not _is_explained(detector, test, faults, levels)]
    findings = []
    for fault in Fault:
        if showing := [test for test in clear if test.fault is fault]:
            contrast = showing[0].contrast
            gaps = tuple(test.gap for test in showing if test.contrast == contrast)
            where = {"factor": contrast.factor.value, "level": contrast.worse}
            findings.append(Finding(detector=detector, shows=Shows.CAUSE, fault=fault, gaps=gaps, **where))
    return findings


def _is_explained(detector: str, test: PairedTest, faults: set[Fault], levels: Levels) -> bool:
    """Return whether another fault that was found accounts for this one.

    One that stops reading loses the middle too. One that any added words sway is blamed for particular words only
    if they sway it more than the answer's own claims do when they are repeated.
    """
    if test.fault in (Fault.LOSES_THE_MIDDLE, Fault.LONG_SOURCE):
        return not faults.isdisjoint({Fault.STOPS_READING, Fault.SKIPS_THE_START})
    if test.gap.of_errors and test.fault in BY_ADDED_WORDS and Fault.DILUTION in faults:
        beyond = _tests(detector, test.contrast._replace(better="repeated", alarms=None), levels)
        return not any(other.is_clear(1) for other in beyond)
    return False
