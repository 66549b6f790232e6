"""The shape of `summary.json`. docs/run-format.md says what each field means."""

from enum import StrEnum

from pydantic import Field, computed_field

from perturb.records import DataInfo, Expect, FactorInfo, KindInfo, Record, WriterInfo
from perturb.scoring.info import DetectorInfo
from perturb.stats.deciding.record import Decision
from perturb.stats.intervals import Flags, Interval, Sources, rate_interval

ALL_EDITS = "all edits"  # the `kind` of a row of `by_factor` that pools several


class Status(StrEnum):
    SCORED = "scored"
    NOT_RUN = "not run"
    NOT_APPLICABLE = "not applicable"
    NO_LABELS = "no labels"
    NO_CASES = "no cases"


class Change(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "no clear difference"


class CheckResult(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    CANNOT_TELL = "cannot tell"
    TOO_FEW = "too few"  # no worse than the baseline, on too few sources to say so; it does not shut the gate


class Cause(StrEnum):
    FALLBACK = "fallback"
    SKIPPED_ROWS = "skipped rows"
    DATA = "data"
    NO_SAMPLE = "no sample"
    NOT_RUN = "not run"
    STOPPED = "stopped"
    SCALE = "scale"
    ADAPTATION = "adaptation"
    WARNING = "warning"
    NOT_CHECKED = "not checked"
    STOPPED_EARLY = "stopped early"
    VARIED = "varied"
    WRITER = "writer"
    CAVEAT = "caveat"
    NOT_ENGLISH = "not English"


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


class Notice(Record):
    cause: Cause
    detector: str | None = None
    text: str
    quote: str | None = None  # another program's words, which may echo the data

    @property
    def sentence(self) -> str:
        return ": ".join(filter(None, [self.detector, self.text, self.quote]))


class Finding(Record):
    detector: str
    text: str  # what follows the detector's name
    of_ranking: bool = False
    factor: str | None = None  # with `level`, the row of `by_factor` where it does worse
    level: str | None = None
    fault: Fault | None = None  # set where a controlled condition shows a cause, and never for a slice
    remedy: str | None = None  # a command that tries one; `text` ends with it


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
    status: Status = Status.SCORED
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
    twin_n: int | None = None
    twins_flagged: int | None = None
    twin_net: float | None = None
    twin_net_interval: Interval | None = None
    twin_rise: float | None = None  # twins flagged less originals flagged: what the wording alone does
    twin_rise_interval: Interval | None = None
    twin_errors: int | None = None
    twins_not_checked: int | None = None
    answers_with_every_size: int | None = None


class FactorResult(Result):
    """One detector at one level of a factor or a slice. Differences are from the same cases as they are."""

    factor: str
    level: str
    controlled: bool  # set by `--vary`; otherwise a slice, whose differences are correlations
    column: bool = False  # a slice of `--by`
    headline: bool = True  # the one row that stands for this detector and level
    false_alarms: Rate  # of the whole level, whatever the kind
    plain: Rate | None = None  # the catch rate of the plain cases
    difference: float | None = None  # in `net`
    difference_interval: Interval | None = None
    plain_false_alarms: Rate | None = None
    false_alarm_difference: float | None = None
    false_alarm_difference_interval: Interval | None = None


class Matched(Record):
    """A detector with its threshold moved to give a chosen false-alarm rate."""

    detector: str
    target: float
    threshold: float | None = None
    achieved: Rate | None = None
    catch: dict[str, Rate] = Field(default_factory=dict)
    note: str | None = None


class DetectorSummary(DetectorInfo):
    false_alarms: Rate
    checks: int  # with the figures of cost below, of the texts that `--vary` did not make
    calls: int | None = None  # with `per=claim`: the distinct claims scored, varied ones too
    calls_per_check: float | None = None  # with `per=claim`: an answer's claims, none reused
    varied_checks: int = 0
    varied_errors: int = 0
    errors: int
    unscored: int
    untouched_not_checked: int
    truncated: int
    seconds_per_check: float | None
    tokens_per_check: float | None
    disagreement: float | None  # the share of checks whose sampled votes differed
    likely_inverted: bool
    curve: list[tuple[float, float]]  # false alarms and mean catch rate, as the threshold moves
    curve_at: int | None  # the point of its own threshold

    @property
    def gave_way(self) -> bool:
        """Whether it is a default that could not be loaded."""
        return bool(self.not_run and self.default and not self.checks)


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
    verdict: Change  # of `second`
    changed: list[str] = Field(default_factory=list)


class Rank(Record):
    detector: str
    n: int
    kinds: list[str]
    families: dict[str, float]  # the net in each
    by_construction: list[str]  # those of `kinds` that are defined by just what it tests
    net: float
    interval: Interval
    false_alarms: Rate
    control_net: float | None
    against_leader: Difference | None


class Unique(Record):
    """What one detector catches and no other does, of the errors that all of them scored."""

    detector: str
    n: int
    caught: int
    only: int
    by_kind: dict[str, int]  # of `only`, the largest first
    cases: list[str]


class EarlyStop(Record):
    """Every figure is of these `sources`, out `of` the run's."""

    sources: int
    of: int


class Check(Record):
    """One condition of a gate."""

    detector: str
    name: str
    result: CheckResult
    passed: bool  # it leaves the gate open
    message: str

    @classmethod
    def of(cls, detector: str, name: str, result: CheckResult, message: str) -> "Check":
        passed = result in (CheckResult.PASS, CheckResult.TOO_FEW)
        return cls(detector=detector, name=name, result=result, passed=passed, message=message)


class Summary(Record):
    format: int
    command: str
    seed: int
    n: int | None
    per_answer: int
    data: DataInfo
    writer: WriterInfo | None = None
    libraries: dict[str, str]
    false_alarm_name: str
    notice_records: list[Notice]
    incomplete: list[str]
    finding_records: list[Finding] = Field(default_factory=list)
    detectors: list[DetectorSummary]
    kinds: list[KindSummary]
    ranking: list[Rank]
    results: list[Result]
    pooled: list[Result]
    by_size: list[Result]
    factors: list[FactorInfo] = Field(default_factory=list)
    by: list[str] = Field(default_factory=list)
    by_factor: list[FactorResult] = Field(default_factory=list)
    matched: list[Matched]
    rejected: int
    validity: Rate | None
    combinations: list[str] = Field(default_factory=list)
    unique_catches: list[Unique] = Field(default_factory=list)
    stopped_early: EarlyStop | None = None
    gate: list[Check] | None = None
    decision: Decision | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def notices(self) -> list[str]:
        return [notice.sentence for notice in self.notice_records]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def findings(self) -> list[str]:
        return [f"{finding.detector} {finding.text}" for finding in self.finding_records]

    def kind(self, name: str) -> KindSummary:
        return next(kind for kind in self.kinds if kind.name == name)

    def result(self, detector: str, kind: str) -> Result | None:
        return next((row for row in self.results if (row.detector, row.kind) == (detector, kind)), None)
