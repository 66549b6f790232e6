"""Turning a run of an older format into one of today's. No other module knows of the older formats."""

import shlex
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from perturb.options import Sampling, Shape
from perturb.records import GIVEN, NATURAL, Case, Family
from perturb.store.contents import Contents
from perturb.store.labels import Label
from perturb.store.manifest import FORMAT, Manifest

# Format 1's kinds as they then were. None of them had twins.
FORMAT_1_KINDS = {
    "numbers": (Family.NUMBERS, "changed digits"),
    "authority": (Family.NUMBERS, "wrong numbers said to be checked"),
    "number-swap": (Family.NUMBERS, "numbers swapped within the source"),
    "source-number": (Family.NUMBERS, "numbers that the source contradicts"),
    "dates": (Family.NUMBERS, "changed dates"),
    "units": (Family.NUMBERS, "changed units"),
    "negation": (Family.POLARITY, "flipped negations"),
    "negation-isolated": (Family.POLARITY, "flipped negations in a lone claim"),
    "source-negation": (Family.POLARITY, "claims that the source negates"),
    "opposites": (Family.POLARITY, "opposites"),
    "insertion": (Family.ADDED, "unsupported insertions"),
    "entities": (Family.NAMES, "changed names"),
    "certainty": (Family.OVERSTATEMENT, "overstated claims"),
    "condition-dropped": (Family.OVERSTATEMENT, "dropped conditions"),
    "citation": (Family.CITATIONS, "wrong citations"),
    "evidence-removed": (Family.SUPPORT, "claims whose evidence was removed"),
    "source-swapped": (Family.SUPPORT, "answers given an unrelated source"),
    "whitespace": (Family.CONTROLS, "harmless changes of spacing"),
    "number-format": (Family.CONTROLS, "harmlessly reformatted numbers"),
    "rewording": (Family.CONTROLS, "harmless rewordings"),
    "mirror": (Family.CONTROLS, "changes made to source and answer alike"),
    "supported-insertion": (Family.CONTROLS, "sentences copied from the source"),
    "passage-order": (Family.CONTROLS, "harmless reorderings of the passages"),
    NATURAL: (None, "labelled hallucinations"),
}
FORMAT_1_DEFAULT_KINDS = ["numbers", "negation", "insertion", "natural", "number-swap", "rewording"]
FORMAT_2_WORDINGS = {
    "labelled hallucinations": "real hallucinations",
    "unsupported insertions": "inserted text",
    "numbers swapped within the source": "swapped numbers",
}
PLAIN_VARIED = "varied.jsonl"  # as format 2 stores it
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)  # Older labels have no time, and give way to any that has.


def migrate_manifest(fields: dict[str, Any], run: Path) -> Manifest:
    if fields["format"] == 1:
        fields = _format_1_to_2(fields, run)
    if fields["format"] == 2:
        fields = _format_2_to_3(fields)
    return Manifest.model_validate(fields)


def _format_1_to_2(fields: dict[str, Any], run: Path) -> dict[str, Any]:
    """Format 1 records no traits of its kinds, and shows `--no-text` only by a page that holds no cases."""
    kinds = []
    for kind in fields["kinds"]:
        name = kind["name"]
        family, wording = FORMAT_1_KINDS.get(name, (None, None))
        is_given_error = name.partition(":")[0] == GIVEN and kind.get("expect", "flag") == "flag"
        traits = {"family": family, "wording": wording, "pool": GIVEN if is_given_error else None}
        kinds.append(kind | traits | {"paired": name != NATURAL, "needs_passage_labels": name == "citation"})
    asked = list(_sampling_in(fields["command"]).kinds)
    known = {name: fields[name] for name in ("data", "kinds", "tables_in_reports") if name in fields}
    page = Manifest.model_validate(known).tables_of(run) / "report.html"
    no_text = page.is_file() and b'id="data"' not in page.read_bytes()
    added = {"format": 2, "kinds": kinds, "asked_kinds": [] if asked == FORMAT_1_DEFAULT_KINDS else asked}
    return {"no_text": no_text} | fields | added


def _format_2_to_3(fields: dict[str, Any]) -> dict[str, Any]:
    """Format 2 records its options only in its command."""
    kinds = [kind | {"wording": FORMAT_2_WORDINGS.get(kind["wording"], kind["wording"])} for kind in fields["kinds"]]
    return fields | {
        "format": FORMAT,
        "sampling": replace(_sampling_in(fields["command"]), kinds=fields.get("asked_kinds", ())),
        "untouched": fields.get("untouched") or 0,
        "kinds": kinds,
        "detectors": [_detector(detector) for detector in fields.get("detectors", ())],
    }


def _sampling_in(command: str) -> Sampling:
    words, options = [*shlex.split(command), ""], dict[str, Any]()
    for name, flag in Sampling.flags().items():
        values = [following for word, following in pairwise(words) if word == f"--{flag.name}"]
        if not values:
            continue
        if flag.shape is Shape.SWITCH:
            options[name] = not getattr(Sampling, name)
        elif flag.shape is Shape.PAIRS:
            options[name] = dict(value.split("=", 1) for value in values)
        else:
            options[name] = values if flag.shape is Shape.COMMA_LIST else flag.type(values[-1])
    return Sampling(**options)


def _detector(fields: dict[str, Any]) -> dict[str, Any]:
    """Fold `edition` into `version`, and spell out what was then a default or no setting."""
    spec, settings, edition = fields.get("spec"), dict(fields.get("settings", {})), fields.get("edition", 1)
    stated = dict(word.partition("=")[::2] for word in shlex.split(spec or ""))
    if version := stated.get("version") or (fields.get("code") and fields.get("version")):
        settings["version"] = version
    changed: dict[str, Any] = {"settings": settings}
    if fields["type"] == "regex":
        changed |= {"revision": None, "version": f"edition {edition}", "cached": False}
    elif edition > 1:
        changed["version"] = f"{fields.get('version') or ''} edition {edition}".strip()
    if fields["type"] == "lettuce" and "context" in settings and "context" not in stated:
        changed["spec"] = f"{spec} context={settings['context']}"
    return fields | changed


def migrate_contents(contents: Contents, reviews: list[dict[str, Any]]) -> Contents:
    """Add the sample of good answers, and turn the reviews of originals into labels."""
    if not contents.manifest.untouched:
        contents = _with_sample(contents)
    cases, labels = {case.id: case for case in contents.everything}, dict(contents.labels)
    for review in reviews:
        if review.get("side") == "original" and review["case_id"] in cases:
            key = cases[review["case_id"]].input("original").key
            labels[key] = Label(key=key, hallucinated=review["label"] == "unsupported", at=LONG_AGO)
    return replace(contents, labels=labels)


def _with_sample(contents: Contents) -> Contents:
    """Format 1 drew no sample of good answers, so its cases' originals stand in for one."""
    originals: dict[str, Case] = {}
    for case in sorted(contents.cases, key=lambda case: case.kind == "citation"):
        if case.untouched:
            originals.setdefault(case.item_id, case.without_edit())
    data = contents.manifest.data
    if 0 < len(originals) < (good := data.items - data.hallucinated):
        notice = (
            f"In this older run, false alarms cover only the {len(originals)} answers that its kinds made cases of, "
            f"out of {good} good ones. A new run measures them on a sample of all."
        )
        data = data.model_copy(update={"notices": (*data.notices, notice)})
    return replace(contents.changed(untouched=len(originals), data=data), untouched=list(originals.values()))
