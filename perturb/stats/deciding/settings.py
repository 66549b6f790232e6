"""The `perturb.toml` that holds a choice to a gate."""

import json
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from perturb.scoring.info import DetectorInfo
from perturb.stats import bars
from perturb.stats.combining import Combination, with_combinations
from perturb.stats.deciding.record import Option, Rule
from perturb.stats.gate import Gate
from perturb.stats.schema import CheckResult
from perturb.stats.scores import FALSE_ALARMS, ByKind, scores_by_detector
from perturb.stats.summary import with_thresholds
from perturb.store.folder import Contents

Value = str | int | float | bool | list[str] | dict[str, float]
UNGATED = ("vary", "vary-n")  # they cost calls that no bar counts
FROM_PYTHON = "items"  # what stands for such data in a run's command
CATCH_BARS = [percent / 100 for percent in range(95, 0, -5)]
ALARM_BARS = [percent / 100 for percent in range(1, 100)]


def gate_settings(contents: Contents, choice: Option, kinds: Sequence[str], limit: float | None) -> str | None:
    """It repeats the run with the choice alone, under bars that the choice clears today."""
    if not choice.thresholds:
        return None
    chosen = with_thresholds(contents, choice.thresholds)
    members = [info for info in chosen.manifest.detectors if info.name in choice.thresholds]
    chosen = replace(chosen, manifest=chosen.manifest.model_copy(update={"detectors": tuple(members)}))
    flags = {flag: value for flag, value in _flags(contents.manifest.command).items() if flag not in UNGATED}
    settings = flags | {"detector": [_spec(info) for info in members]}
    if choice.rule is not Rule.SINGLE:
        pair = Combination.model_validate({"rule": choice.rule.value, "members": [info.name for info in members]})
        chosen = with_combinations(chosen, [pair])
        settings |= {"combine": [pair.spec], "gate-only": [pair.name]}
    gate = _cleared_by(scores_by_detector(chosen)[choice.name], kinds, limit)
    if gate.max_false_alarms is not None:
        settings["max-false-alarms"] = gate.max_false_alarms
    if gate.min_catch:
        settings["min-catch"] = dict(gate.min_catch)
    lines = [*_remarks(members, gate, kinds, limit), *(f"{key} = {_toml(value)}" for key, value in settings.items())]
    if settings.get("data") == FROM_PYTHON:
        lines.insert(0, "# The data was passed from Python: save it to a file, and name that as data.")
    return "\n".join(lines) + "\n"


def _cleared_by(scores: ByKind, kinds: Sequence[str], limit: float | None) -> Gate:
    """The strictest round bars that these scores pass, or the user's own limit on false alarms if they pass that."""
    good, supply, min_catch = scores[FALSE_ALARMS], bars.Supply(0, None), {}
    for kind in (kind for kind in kinds if kind in scores):
        rulings = ((bar, bars.catches(scores[kind], good, bars.Bar(bar, True, supply))) for bar in CATCH_BARS)
        if bar := next((bar for bar, ruling in rulings if ruling.result is CheckResult.PASS), None):
            min_catch[kind] = bar
    tried = ALARM_BARS if limit is None else [limit, *ALARM_BARS]
    rulings = ((bar, bars.false_alarms(good, bars.Bar(bar, False, supply))) for bar in tried)
    return Gate(min_catch, next((bar for bar, ruling in rulings if ruling.result is CheckResult.PASS), None))


def _remarks(members: Sequence[DetectorInfo], gate: Gate, kinds: Sequence[str], limit: float | None) -> Iterator[str]:
    if not all(info.spec for info in members):
        yield "# A detector was passed from Python: put its file and function in place of FILE.py:FUNCTION."
    if not gate:
        yield "# This run has too few sources for any bar. Raise n, and decide again."
    elif unheld := [kind for kind in kinds if kind not in gate.min_catch]:
        yield f"# No bar, for too few sources or catches: {_toml(unheld)}"
    if limit is not None and (gate.max_false_alarms or 0) > limit:
        yield f"# This run has too few good answers to show false alarms under {limit:g}."


def _flags(command: str) -> dict[str, Value]:
    """The flags of a recorded `perturb run`. One with no value is a switch."""
    given: dict[str, list[str]] = {}
    for word, following in pairwise([*shlex.split(command), "--"]):
        if word.startswith("--"):
            given.setdefault(word.removeprefix("--"), []).extend([] if following.startswith("--") else [following])
    found: dict[str, Value] = {}
    for flag, values in given.items():
        if len(values) == 1:
            found[flag] = int(values[0]) if flag in ("n", "seed", "per-answer") and values != ["all"] else values[0]
        else:
            found[flag] = values or True
    return found


def _spec(info: DetectorInfo) -> str:
    spec = info.spec or shlex.join(["FILE.py:FUNCTION", f"name={info.name}", f"high={info.high}"])
    words = [word for word in shlex.split(spec) if not word.startswith("threshold=")]
    return shlex.join([*words, f"threshold={info.threshold!r}"])


def _toml(value: Value) -> str:
    """JSON's strings, numbers and lists are TOML's too."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_toml(key)} = {entry}' for key, entry in value.items())} }}"
    return json.dumps(value, ensure_ascii=False)
