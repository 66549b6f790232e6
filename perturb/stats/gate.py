"""Bars that a detector must clear. A bar is held against the unfavourable end of the interval."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from perturb.errors import BadInput, unknown
from perturb.records import Case, KindInfo
from perturb.stats.compare import between, paired_names
from perturb.stats.figures import Check, DetectorSummary, Summary
from perturb.stats.intervals import Interval
from perturb.stats.summary import MOST_ERRORS
from perturb.store.folder import Contents

LEAST_SOURCES = 20


@dataclass(frozen=True)
class Gate:
    min_catch: Mapping[str, float] = field(default_factory=dict)
    max_false_alarms: float | None = None
    baseline: Contents | None = None

    def __post_init__(self) -> None:
        for bar in [*self.min_catch.values(), self.max_false_alarms or 0]:
            if not 0 <= bar <= 1:
                raise BadInput(f"A gate's bar is a share from 0 to 1, such as 0.8; got {bar}.")

    def __bool__(self) -> bool:
        return bool(self.min_catch) or self.max_false_alarms is not None or self.baseline is not None

    def check_kinds(self, kinds: Sequence[KindInfo]) -> None:
        errors = [kind.name for kind in kinds if kind.expect == "flag"]
        for name in self.min_catch.keys() - errors:
            raise unknown("kind for --min-catch (it must be in the run, and no control):", name, errors)

    def check_baseline(self, cases: Sequence[Case], detectors: Sequence[str]) -> None:
        """Before any call is spent on a run that could not be compared."""
        if self.baseline:
            paired_names([info.name for info in self.baseline.manifest.detectors], list(dict.fromkeys(detectors)))
            if not {(c.source_id, c.answer) for c in cases} & {(c.source_id, c.answer) for c in self.baseline.cases}:
                raise BadInput("The baseline shares no case with this run. Make both with the same data and --seed.")

    def checks(self, contents: Contents, summary: Summary) -> list[Check]:
        self.check_kinds(contents.manifest.kinds)
        if not summary.detectors:
            return [Check(detector="-", name="scored", passed=False, message="no detector has scored this run")]
        found = [check for detector in summary.detectors for check in self._bars(summary, detector)]
        return found + (list(_against(self.baseline, contents, summary)) if self.baseline else [])

    def _bars(self, summary: Summary, detector: DetectorSummary) -> Iterator[Check]:
        for kind, bar in self.min_catch.items():
            if row := summary.result(detector.name, kind):
                left_out = row.errors + row.unscored
                doubt: str | None = None if row.status == "scored" else row.status
                if left_out > MOST_ERRORS * (row.n + left_out):
                    doubt = f"{left_out} cases failed or are unscored"
                yield _bar(
                    detector,
                    f"min-catch {kind}",
                    bar,
                    row.rate,
                    row.interval,
                    doubt or _doubt(detector, row.eligible_sources),
                )
        if self.max_false_alarms is not None:
            alarms = detector.false_alarms
            yield _bar(
                detector,
                "max-false-alarms",
                self.max_false_alarms,
                alarms.rate,
                alarms.interval,
                _doubt(detector, alarms.sources),
            )


def _doubt(detector: DetectorSummary, sources: int) -> str | None:
    if detector.unscored or detector.errors > MOST_ERRORS * detector.checks:
        return f"{detector.errors} checks failed and {detector.unscored} are unscored"
    return f"only {sources} sources, and a gate needs {LEAST_SOURCES}" if sources < LEAST_SOURCES else None


def _bar(
    detector: DetectorSummary, name: str, bar: float, rate: float | None, interval: Interval | None, doubt: str | None
) -> Check:
    if doubt or rate is None or interval is None:
        return Check(detector=detector.name, name=name, passed=False, message=f"cannot tell: {doubt}")
    is_floor = name.startswith("min")
    end = interval[0] if is_floor else interval[1]
    message = (
        f"the rate is {rate:.1%} and could be as {'low' if is_floor else 'high'} as {end:.1%}; the bar is {bar:.1%}"
    )
    passed, rate_clears = (value >= bar if is_floor else value <= bar for value in (end, rate))
    message += ". More sources would narrow the interval" * (rate_clears and not passed)
    return Check(detector=detector.name, name=name, passed=passed, message=message)


def _against(baseline: Contents, contents: Contents, summary: Summary) -> Iterator[Check]:
    comparison = between(baseline, contents)
    for detector in summary.detectors:
        rows = [row for row in comparison.differences if row.second == detector.name]
        if not rows and not baseline.manifest.detector(detector.name):
            continue  # new in this run, so it cannot have regressed
        doubt = _doubt(detector, max((row.sources for row in rows), default=0))
        doubts = [*filter(None, [doubt]), *(n[:-1] for n in comparison.notices if n.startswith(f"{detector.name}:"))]
        if doubts:
            yield Check(
                detector=detector.name, name="baseline", passed=False, message=f"cannot tell: {'; '.join(doubts)}"
            )
            continue
        for row in rows:
            message = f"{row.verdict}: {row.difference:+.1%} ({row.interval[0]:+.1%} to {row.interval[1]:+.1%})"
            yield Check(
                detector=detector.name, name=f"baseline {row.kind}", passed=row.verdict != "worse", message=message
            )
