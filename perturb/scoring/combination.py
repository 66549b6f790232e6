"""Several detectors used as one."""

import re
import shlex
from contextlib import suppress
from typing import Literal, NamedTuple, Self

from perturb.errors import BadInput
from perturb.records import Verdict
from perturb.scoring.info import DetectorInfo

COMBINATION = "combination"  # the `type` of a derived detector


class Combination(NamedTuple):
    """It flags what any of its members flags, or what all of them do."""

    rule: Literal["any", "all"]
    members: tuple[str, ...]

    @classmethod
    def read(cls, text: str) -> Self:
        """Read `any regex nli`, or its name, `any(regex,nli)`."""
        named = re.fullmatch(r"\s*(any|all)\((.*)\)\s*", text)
        with suppress(ValueError):
            rule, *members = [named[1], *map(str.strip, named[2].split(","))] if named else shlex.split(text)
            if rule in ("any", "all") and len(set(members)) == len(members) > 1:
                return cls("any" if rule == "any" else "all", tuple(members))
        raise BadInput(f'--combine takes any or all, then two or more detectors, as in "any regex nli"; got {text!r}.')

    @property
    def name(self) -> str:
        return f"{self.rule}({','.join(self.members)})"

    @property
    def spec(self) -> str:
        return shlex.join([self.rule, *self.members])


def is_flagged(detector: DetectorInfo, verdict: Verdict) -> bool:
    """Return whether one score is beyond the detector's threshold. A score at the threshold passes."""
    if verdict.score is None:
        return False
    return verdict.score > detector.threshold if detector.high == "unsupported" else verdict.score < detector.threshold
