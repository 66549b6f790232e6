"""What a decision answers. Counts and costs are per 1,000 answers. `perturb.report` fills in the fields of text."""

from enum import StrEnum

from perturb.options import Costs
from perturb.records import Record
from perturb.stats.decide.candidates import Rule
from perturb.stats.decide.evidence import Basis
from perturb.stats.findings import Finding
from perturb.stats.uncertainty import Interval

ANSWERS = 1000


class Standing(StrEnum):
    CHOSEN = "chosen"
    TIED = "cannot be told apart"
    COSTLIER = "costs more"
    CHANCE = "may be chance"
    OVER_LIMIT = "too many false alarms"


class Latency(Record):
    """Seconds for one answer, as the run measured them."""

    median: float
    p95: float


class Option(Record):
    """One thing that could be run."""

    name: str  # "regex", "any(regex,nli)" or "no checker"
    label: str = ""  # the same with its thresholds
    rule: Rule
    thresholds: dict[str, float]  # on each detector's own scale, in the order in which they run
    standing: Standing
    catch_rate: float
    catch_rate_interval: Interval
    false_alarm_rate: float
    false_alarm_rate_interval: Interval
    errors_through: float
    errors_through_interval: Interval
    good_blocked: float
    good_blocked_interval: Interval
    precision: float | None  # the share of blocked answers that are wrong; None if it blocks nothing
    precision_interval: Interval | None
    checks_cost: float  # the part of `cost` that is the detectors' prices
    cost: float
    cost_interval: Interval
    latency: Latency | None


class KindCatch(Record):
    """The choice on one kind of error, counted as in the report's table."""

    kind: str
    wording: str
    weight: float  # its share of the errors that the decision rests on
    n: int
    catch_rate: float
    catch_rate_interval: Interval
    disagrees: bool  # Its interval and that of the decision's catch rate do not meet.


class Range(Record):
    """How far one of the user's figures can move, the others staying, before another option is chosen."""

    name: str  # "error_rate", "miss_cost" or "alarm_cost"
    value: float
    low: float
    high: float
    below: str | None  # what is chosen under `low`; None if the search ended there with no change
    above: str | None


class LabelCounts(Record):
    hallucinated: int
    supported: int
    unlabelled: int


class NoDecision(Record):
    """What a decision lacks: `scores`, `good answers`, `real errors` or an `error rate`."""

    lacks: str
    labels: LabelCounts
    text: str = ""


class Decision(Record):
    basis: Basis
    costs: Costs  # with the error rate that was used
    error_rate_interval: Interval | None  # set where the error rate is estimated from the labels
    labels: LabelCounts
    settled: bool | None  # More labels are unlikely to change the choice. None where it rests on none.
    choice: Option
    options: list[Option]  # the choice first, then by cost
    tied: list[str]
    left_out: list[str]  # detectors with too few scores to be weighed
    sources: int
    default_mix: bool
    by_kind: list[KindCatch]  # the edits and the user's pairs, the worst caught first
    real_errors: list[KindCatch]  # the errors that came with the data, where the decision rests on others
    blind_spots: list[Finding]
    ranges: list[Range]
    headline: str = ""
    outcome: str = ""
    blind_spot: str | None = None
    reasons: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    toml: str | None = None  # a perturb.toml that holds the choice to a gate
