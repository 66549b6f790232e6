"""The shape of `summary.json`. docs/run-format.md says what each field means."""

from typing import Literal

from pydantic import Field

from perturb.records import DataInfo, Expect, KindInfo, Record
from perturb.scoring.spec import DetectorInfo
from perturb.stats.intervals import Flags, Interval, Sources, rate_interval


class Rate(Record):
    n: int
    count: int
    sources: int
    rate: float | None
    interval: Interval | None

    @classmethod
    def of(cls, outcomes: Flags, sources: Sources) -> "Rate":
        n, count = len(outcomes), int(outcomes.sum())
        interval = rate_interval(outcomes, sources)
        return cls(n=n, count=count, sources=len(set(sources)), rate=count / n if n else None, interval=interval)


class Result(Record):
    """One detector on one kind, or on one size band of it."""

    detector: str
    kind: str
    band: str | None = None
    expect: Expect
    paired: bool
    status: Literal["scored", "not run", "not applicable", "no labels", "no cases"] = "scored"
    by_construction: bool = False
    n: int = 0
    sources: int = 0
    errors: int = 0
    unscored: int = 0
    n_originals: int = 0
    originals_flagged: int = 0
    edits_flagged: int = 0
    eligible: int | None = None
    eligible_sources: int = 0
    newly_flagged: int | None = None
    rate: float | None = None
    interval: Interval | None = None
    lost: int | None = None
    both_flagged: int | None = None
    neither_flagged: int | None = None
    net: float | None = None
    net_interval: Interval | None = None
    mcnemar_p: float | None = None
    wins: int | None = None
    ties: int | None = None
    auroc: float | None = None
    auroc_interval: Interval | None = None
    located: int | None = None
    slipped: Rate | None = None


class Matched(Record):
    """A detector with its threshold moved to give a chosen false-alarm rate."""

    detector: str
    target: float
    achieved: Rate | None = None
    catch: dict[str, Rate] = Field(default_factory=dict)
    note: str | None = None


class DetectorSummary(DetectorInfo):
    false_alarms: Rate
    checks: int
    errors: int
    unscored: int
    truncated: int
    seconds_per_check: float | None
    tokens_per_check: float | None
    disagreement: float | None  # the share of checks whose sampled votes differed
    likely_inverted: bool
    curve: list[tuple[float, float]]  # false alarms and mean share of edits flagged, as the threshold moves
    curve_at: int | None  # the point of its own threshold


class KindSummary(KindInfo):
    rejected: int
    validity: Rate | None


class Difference(Record):
    """`second` less `first`, on the cases that both scored."""

    first: str
    second: str
    kind: str
    n: int
    sources: int
    difference: float
    interval: Interval
    verdict: Literal["better", "worse", "no clear difference"]  # of `second`
    changed: list[str] = Field(default_factory=list)


class Rank(Record):
    detector: str
    n: int
    kinds: list[str]
    by_construction: list[str]  # those of `kinds` that are defined by just what it tests
    net: float
    interval: Interval
    control_net: float | None
    against_leader: Difference | None


class Check(Record):
    """One condition of a gate."""

    detector: str
    name: str
    passed: bool
    message: str


class Summary(Record):
    format: int
    command: str
    seed: int
    n: int | None
    per_answer: int
    data: DataInfo
    libraries: dict[str, str]
    false_alarm_name: str
    notices: list[str]
    incomplete: list[str]
    findings: list[str] = Field(default_factory=list)
    detectors: list[DetectorSummary]
    kinds: list[KindSummary]
    ranking: list[Rank]
    results: list[Result]
    by_size: list[Result]
    matched: list[Matched]
    rejected: int
    validity: Rate | None
    gate: list[Check] | None = None

    def result(self, detector: str, kind: str) -> Result | None:
        return next((row for row in self.results if (row.detector, row.kind) == (detector, kind)), None)
