"""Ending an audit in a choice."""

import logging
import os
from dataclasses import replace
from typing import Any

from perturb.audit.handover import gate_settings
from perturb.audit.keywords import takes
from perturb.audit.labelling import labels_newer_than, share_labels
from perturb.audit.outputs import PathLike, write_output
from perturb.audit.run import Run, as_run, save_reports
from perturb.errors import PerturbError
from perturb.options import LABELS_FILE, Costs
from perturb.stats.decide.record import Decision
from perturb.store.folder import Folder
from perturb.store.labels import latest

log = logging.getLogger(__name__)


@takes(Costs)
def decide(
    run: Run | PathLike,
    *,
    save: PathLike | None = None,
    labels: PathLike | None = None,
    force: bool = False,
    **costs: Any,
) -> dict[str, Any]:
    """Choose a checker and its threshold, and put the decision into the run's reports.

    `save` names a file for the `perturb.toml` that holds the choice to a gate.
    """
    opened = as_run(run)
    contents = opened._contents
    known = latest([*contents.labels.values(), *labels_newer_than(contents, labels)])
    decided = replace(opened, _contents=replace(contents, labels=known)).with_costs(**costs)
    decision = decided.decide()
    if save is not None and isinstance(decided._decision, Decision) and decision["toml"]:
        decision["toml"] = gate_settings(decided._contents, decided._decision, os.fspath(labels or LABELS_FILE))
        write_output(save, "toml", decision["toml"], force=force)
        share_labels(decided._contents, labels)
    try:
        _remember(decided, is_as_stored=not isinstance(run, Run), labels=labels)
    except PerturbError as error:
        log.warning("The decision is not saved in the run's report. %s", error)
    return decision


def _remember(decided: Run, *, is_as_stored: bool, labels: PathLike | None) -> None:
    """Store the costs, so that the decision stays in the reports whenever they are written again."""
    folder = Folder(decided.path)
    with folder.writing():
        contents = folder.read()
        folder.upgrade(contents)
        folder.add_labels(contents, labels_newer_than(contents, labels))
        contents = contents.changed(costs=decided._contents.manifest.costs)
        folder.write_manifest(contents.manifest)
        is_same = is_as_stored and contents.manifest == decided._contents.manifest
        save_reports(decided if is_same else Run(decided.path, contents))
