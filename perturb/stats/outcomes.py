"""What became of each case at a threshold. This is the one place that says what a catch is."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from perturb.stats.table import EDITED, ORIGINAL, TWIN, State, Table, oriented
from perturb.stats.uncertainty import Flags, Floats

MOST_FAILURES = 0.05  # of a detector's checks, or of the cases behind a figure


class Outcome(StrEnum):
    CAUGHT = "caught"
    MISSED = "missed"
    FLAGGED_BEFORE = "flagged before"
    TWIN_FLAGGED = "twin flagged"
    PASSED = "passed"
    FLIPPED = "flipped"  # a harmless edit that was flagged
    FALSE_ALARM = "false alarm"
    NOT_SCORED = "not scored"
    ERROR = "error"
    NOT_CHECKED = "not checked"
    NOT_APPLICABLE = "not applicable"


WITHOUT_SCORE = {
    State.WAITING: Outcome.NOT_SCORED,
    State.FAILED: Outcome.ERROR,
    State.NOT_CHECKED: Outcome.NOT_CHECKED,
    State.NOT_APPLICABLE: Outcome.NOT_APPLICABLE,
}


@dataclass(frozen=True)
class Outcomes:
    """One detector's flags, with a case on the last axis. At many thresholds, those are on the first axis.

    A good answer or a harmless edit is counted in the same way, and there `caught` is a false alarm.
    """

    state: NDArray[np.int8]  # of the original and the edit together
    twin_state: NDArray[np.int8]
    original_flagged: Flags
    flagged: Flags
    twin_flagged: Flags

    @property
    def scored(self) -> Flags:
        return np.asarray(self.state == State.SCORED)

    @property
    def twin_scored(self) -> Flags:
        return np.asarray(self.scored & (self.twin_state == State.SCORED))

    @property
    def eligible(self) -> Flags:
        """The cases that a rate counts: they have scores, and their original passed."""
        return self.scored & ~self.original_flagged

    @property
    def caught(self) -> Flags:
        """The original passed, the edit was flagged, and its twin, if scored, passed."""
        return self.eligible & self.flagged & ~self.twin_flagged

    @property
    def net(self) -> Floats:
        """1 where the edit gained a flag, and -1 where it lost one. Flagging at random nets 0."""
        return np.asarray(self.flagged.astype(float) - self.original_flagged)

    @property
    def twin_net(self) -> Floats:
        """The edit's flag less its twin's. A checker that ignores the source nets 0."""
        return np.asarray(self.flagged.astype(float) - self.twin_flagged)

    def names(self, must_flag: Flags, paired: Flags) -> NDArray[np.str_]:
        """Return each case's `Outcome`."""
        rules = [
            *((self.state == state, outcome) for state, outcome in WITHOUT_SCORE.items()),
            (~self.eligible, Outcome.FLAGGED_BEFORE),
            (self.caught & must_flag, Outcome.CAUGHT),
            (self.caught & paired, Outcome.FLIPPED),
            (self.caught, Outcome.FALSE_ALARM),
            (self.flagged & must_flag, Outcome.TWIN_FLAGGED),
            (must_flag, Outcome.MISSED),
        ]
        return np.select([holds for holds, _ in rules], [outcome.value for _, outcome in rules], Outcome.PASSED.value)


def classify(table: Table, detector: str, thresholds: Floats | float | None = None) -> Outcomes:
    """Flag a table's rows at the detector's own threshold, or at one or many oriented `thresholds`."""
    at = table.position(detector)
    info, scores, states = table.detectors[at], table.scores[at], table.states[at]
    limit = np.asarray(oriented(info, info.threshold) if thresholds is None else thresholds)[..., None]
    state = np.maximum(states[:, ORIGINAL], states[:, EDITED])
    original, edited, twin = ((scores[:, side] > limit) & (state == State.SCORED) for side in (ORIGINAL, EDITED, TWIN))
    return Outcomes(state, states[:, TWIN], original, edited, twin)


def together(rule: Literal["any", "all"], first: Outcomes, second: Outcomes) -> Outcomes:
    """Flag what either of two detectors flags, or what both do. One that cannot see a kind passes it."""
    join = np.logical_or if rule == "any" else np.logical_and
    unseen = [member.state == State.NOT_APPLICABLE for member in (first, second)]

    def worse(ours: NDArray[np.int8], theirs: NDArray[np.int8]) -> NDArray[np.int8]:
        return np.where(unseen[0], theirs, np.where(unseen[1], ours, np.maximum(ours, theirs)))

    state, twin_state = worse(first.state, second.state), worse(first.twin_state, second.twin_state)
    scored = state == State.SCORED
    return Outcomes(
        state,
        twin_state,
        join(first.original_flagged, second.original_flagged) & scored,
        join(first.flagged, second.flagged) & scored,
        join(first.twin_flagged, second.twin_flagged) & scored & (twin_state == State.SCORED),
    )
