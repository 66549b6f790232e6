"""What a gate says of one condition, and why."""

from enum import StrEnum
from typing import Any, NamedTuple

from pydantic import computed_field

from perturb.records import Record


class CheckResult(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    CANNOT_TELL = "cannot tell"
    TOO_FEW = "too few"  # It is no worse than the baseline, on too few sources to say so. The gate stays open.


class Reason(StrEnum):
    RATE = "rate"
    COUNT = "count"
    NO_LABELS = "no labels"
    FEW_SOURCES = "few sources"
    UNSCORED = "unscored"
    UNSCORED_COULD_TIP = "unscored cases could tip it"
    STATUS = "nothing to count"
    FLAGS_ORIGINALS = "flags every original"
    FLAGS_MOST = "flags most good answers"
    AT_RANDOM = "at random"
    IGNORES_SOURCE = "ignores the source"
    CHANGE = "change"
    CHANGE_ON_FEW = "change on few sources"
    FEW_SHARED = "few shared sources"
    MISSING_DETECTOR = "missing detector"
    STOPPED_EARLY = "stopped early"


class Ruling(NamedTuple):
    result: CheckResult
    reason: Reason
    figures: dict[str, Any]


def cannot_tell(reason: Reason, **figures: Any) -> Ruling:
    return Ruling(CheckResult.CANNOT_TELL, reason, figures)


class Check(Record):
    detector: str
    name: str
    result: CheckResult
    reason: Reason
    figures: dict[str, Any]
    message: str = ""

    @classmethod
    def of(cls, detector: str, name: str, ruling: Ruling) -> "Check":
        return cls(detector=detector, name=name, **ruling._asdict())

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        """Whether it leaves the gate open."""
        return self.result in (CheckResult.PASS, CheckResult.TOO_FEW)
