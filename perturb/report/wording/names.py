"""What kinds, checkers and runs are called, and the commands that repeat them."""

import shlex
from collections.abc import Mapping

from perturb.records import GIVEN
from perturb.report.wording.numbers import listed
from perturb.scoring.combination import COMBINATION
from perturb.scoring.info import DetectorInfo
from perturb.stats.curve import REAL_ERRORS
from perturb.stats.summary import Summary

GOOD_ANSWERS = "unchanged"  # stands for their kind in the page's addresses


def kind_name(summary: Summary, name: str) -> str:
    """Name a kind's cases in plain words."""
    if name == REAL_ERRORS:
        name = next((kind.name for kind in summary.kinds if not kind.paired and kind.cases), GIVEN)
    wording = next((kind.wording for kind in summary.kinds if kind.name == name), None)
    pool, _, part = name.partition(":")
    if not wording and pool == GIVEN:
        return f"your {part} pairs" if part else "your pairs"
    return wording or f"{name} edits"


def kind_names(summary: Summary, names: Mapping[str, object]) -> str:
    return listed([kind_name(summary, name) for name in names], rest="more kinds")


def good_answers(summary: Summary) -> str:
    return "unedited answers" if summary.data.unlabelled else "good answers"


def flags_when(detector: DetectorInfo, threshold: float | None = None) -> str:
    value = detector.threshold if threshold is None else threshold
    return f"{'above' if detector.high == 'unsupported' else 'below'} {value:.12g}"


def description(detector: DetectorInfo) -> str:
    """Describe a checker in one line."""
    if detector.type == COMBINATION:
        members = [f"{name} (at {value:.12g})" for name, value in detector.settings["thresholds"].items()]
        return f"Flags what {'any' if detector.settings['rule'] == 'any' else 'each'} of {listed(members)} flags."
    details = filter(None, [detector.model, detector.note, "claim by claim" if detector.per == "claim" else None])
    about = (detector.about or f"The checker {detector.type}").removesuffix(".")
    return f"{about} ({joined})." if (joined := ", ".join(details)) else f"{about}."


def spec_with(detector: DetectorInfo, settings: Mapping[str, str]) -> str:
    """Return a checker's spec with these settings, and with its threshold as it is now."""
    threshold = {} if detector.threshold == 0.5 else {"threshold": repr(detector.threshold)}
    words = [
        word for word in shlex.split(detector.spec or "") if word.partition("=")[0] not in ("threshold", *settings)
    ]
    return shlex.join([*words, *(f"{key}={value}" for key, value in {**threshold, **settings}.items())])


def repeating_command(summary: Summary) -> str:
    words = [word for column in summary.by for word in ("--by", column)]
    words += [
        word for detector in summary.detectors if detector.spec for word in ("--detector", spec_with(detector, {}))
    ]
    words += [word for spec in summary.combinations for word in ("--combine", spec)]
    return f"{summary.command} {shlex.join(words)}".rstrip()
