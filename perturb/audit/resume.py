"""What becomes of the scores that a run already holds for a detector: keep them, score again, or refuse."""

import shlex
from collections.abc import Collection, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from perturb.scoring.info import DetectorInfo, changed_code, changed_settings


class Action(Enum):
    GO_ON = auto()  # Keep its scores, and score what is left.
    KEEP = auto()  # Keep its scores, and add none to them.
    SCORE_AGAIN = auto()
    REFUSE = auto()


class Plan(NamedTuple):
    action: Action
    message: str | None = None  # why it refuses, or a warning for the report


class Situation(NamedTuple):
    finished: bool  # Every text has been asked.
    failed: bool  # Some of the calls failed.
    gated: bool
    named: bool  # The user named the detector in this command.


def plan_resume(
    old: DetectorInfo, new: DetectorInfo, run: Situation, defaults: Mapping[str, Any], ignored: Collection[str] = ()
) -> Plan:
    """`old` is the detector as the run recorded it, `defaults` its default settings, and `ignored` its `ignore=`."""
    name, complete = old.name, run.finished and not run.failed
    if changed := changed_settings(old, new, defaults):
        return Plan(
            Action.REFUSE,
            f"The run has a detector called {name} with other settings or another revision ({', '.join(changed)}); "
            f"give this one another name=, or replace the old one with --drop {name}.",
        )
    if old.threshold != new.threshold:
        advice = "use `perturb report --threshold`"
        return Plan(Action.REFUSE, f"The run has a detector called {name} with other settings (threshold); {advice}.")
    if run.gated and run.finished and not new.version:
        return Plan(Action.SCORE_AGAIN)  # Nothing vouches that it still scores as it did.
    if changed := changed_code(old, new, ignored):
        if run.named or run.gated or not complete:
            return Plan(Action.REFUSE, _code_has_changed(new, changed))
        what = ", ".join(changed)
        return Plan(
            Action.KEEP,
            f"its code has changed since it scored this run ({what}), so its figures are those of the earlier code.",
        )
    if old.version != new.version:
        if run.gated or not complete:
            return Plan(Action.SCORE_AGAIN)
        return Plan(Action.KEEP, f"an earlier release of it scored this run. --drop {name} scores it afresh.")
    if not (new.version or new.revision):
        return Plan(
            Action.GO_ON,
            f"this run was resumed, and {name} keeps its earlier scores. If something that perturb cannot see has "
            f"changed since, such as a server or a file that it reads, add --drop {name}.",
        )
    return Plan(Action.GO_ON)


def _code_has_changed(info: DetectorInfo, changed: list[str]) -> str:
    again = f'--drop {shlex.quote(info.name)} --detector "{info.spec}"' if info.spec else f"drop={info.name!r}"
    message = (
        f"The code of {info.name} has changed since it scored this run ({', '.join(changed)}), and two versions' "
        f"scores are never mixed. Score it afresh with {again}, or give it another name=."
    )
    if all(part.isidentifier() for part in changed):
        message += f" If that cannot change a score, add ignore={','.join(changed)} to the detector."
    return message
