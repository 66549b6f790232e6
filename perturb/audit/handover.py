"""A choice as the `perturb.toml` that holds it to a gate, and that `load_checker` reads."""

import shlex
from dataclasses import replace

from perturb.config import as_toml
from perturb.options import LABELS_FILE
from perturb.paths import sealed
from perturb.report.wording.names import spec_with
from perturb.scoring.combination import Combination
from perturb.scoring.info import DetectorInfo
from perturb.stats.combining import combined
from perturb.stats.decide.record import Decision, Option
from perturb.stats.gate.suggestion import suggested_gate
from perturb.stats.table import RunTable
from perturb.store.contents import Contents

DATA_FROM_PYTHON = "items"  # what a manifest calls such data


def with_choice(contents: Contents, choice: Option) -> Contents:
    """Return the run at the chosen thresholds and, if a pair was chosen, with that pair as a combination."""
    manifest = contents.manifest.with_thresholds(choice.thresholds)
    pair = [Combination.read(choice.name).spec] if len(choice.thresholds) > 1 else []
    return contents.changed(
        detectors=manifest.detectors, combinations=tuple(dict.fromkeys([*manifest.combinations, *pair]))
    )


def gate_settings(contents: Contents, decision: Decision, labels_file: str = LABELS_FILE) -> str | None:
    """Return settings that repeat the run with the choice alone, under bars that it clears today with some slack."""
    choice = decision.choice
    if not choice.thresholds:
        return None
    chosen = with_choice(contents.changed(combinations=(), stopped_early=None), choice)
    members = [info for info in map(chosen.manifest.detector, choice.thresholds) if info]
    run = RunTable(combined(chosen.changed(detectors=tuple(members))))
    gate = suggested_gate(run, choice.name, decision.costs.max_false_alarms)
    if len(members) > 1:
        gate = replace(gate, gate_only=(choice.name,))
    sampling = replace(chosen.manifest.sampling, vary=(), vary_n=30)  # Varied cases cost calls that no bar counts.
    settings = {**dict(sampling.settings()), "detector": [_spec(info) for info in members]}
    if len(members) > 1:
        settings["combine"] = chosen.manifest.combinations
    if run.labelled and labels_file != LABELS_FILE:
        settings["labels"] = labels_file
    remarks = ["`perturb run` holds this choice to a gate, and perturb.load_checker applies it."]
    if run.labelled:
        remarks.append(f"The gate needs your labels, so keep {labels_file} with this file.")
    if sampling.data == DATA_FROM_PYTHON:
        remarks.append("The data was passed from Python: save it to a file, and name that as data.")
    if not all(info.spec for info in members):
        remarks.append("A checker was passed from Python: put its file and function in place of FILE.py:FUNCTION.")
    comments = "".join(f"# {remark}\n" for remark in remarks)
    return sealed(comments + as_toml(settings | dict(gate.settings())), "# {}")


def _spec(info: DetectorInfo) -> str:
    stand_in = shlex.join(["FILE.py:FUNCTION", f"name={info.name}", f"high={info.high}"])
    return spec_with(info.model_copy(update={"spec": info.spec or stand_in}), {"threshold": repr(info.threshold)})
