"""LangSmith's runs: a bulk export, `list_runs`, or a trace with its `child_runs`."""

from typing import Any

from perturb.data.exports.base import OWN_FIELDS, Export, has
from perturb.data.exports.traces import Step, joined
from perturb.data.values import keyed, objects, unflattened


def _steps(fields: dict[str, Any], parent: Step | None = None) -> list[Step]:
    run = keyed(unflattened(fields))
    name = run.get("id", run.get("run_id"))
    step = Step(
        trace=parent.trace if parent else run.get("trace_id", run.get("parent_run_id", name)),
        id=name,
        parent=parent.id if parent else run.get("parent_run_id"),
        kind=str(run.get("run_type", "")).lower(),
        start=run.get("start_time"),
        input=run.get("inputs"),
        output=run.get("outputs"),
        metadata=keyed(run.get("extra")).get("metadata", run.get("metadata")),
    )
    return [step, *(inner for child in objects(run.get("child_runs")) for inner in _steps(child, step))]


# A run's `session_id` is its project. Its conversation is in its metadata.
RUNS = Export(
    "LangSmith runs", has("run_type"), OWN_FIELDS | {"project": "session_id"}, rows=joined(_steps), traces=True
)
