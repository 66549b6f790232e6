"""Langfuse's observations, and its traces with or without them. Its files hold inputs and outputs as JSON strings."""

import re
from collections.abc import Sequence
from typing import Any

from perturb.data.exports.base import OWN_FIELDS, Export, has
from perturb.data.exports.traces import Step, joined
from perturb.data.files import Row
from perturb.data.messages import answer_in
from perturb.data.passages import documents, passages_in
from perturb.data.values import keyed, objects, opened

_SEARCH = re.compile(r"retriev|search", re.IGNORECASE)


def _observation(fields: dict[str, Any], trace: Any = None) -> Step:
    seen = keyed(fields)
    kind, output = str(seen.get("type", "span")).lower(), opened(seen.get("output"))
    parent = seen.get("parent_observation_id", trace)
    # Before there was a type for it, a retriever was a span with a telling name.
    wraps_passages = passages_in(output) or documents(output) not in ([], [output])
    lists_passages = isinstance(output, list) or (wraps_passages and not answer_in(output))
    if kind in ("span", "tool", "event") and _SEARCH.search(str(seen.get("name"))) and lists_passages:
        kind = "retriever"
    return Step(
        trace=trace or seen.get("trace_id"),
        id=seen.get("id"),
        parent=None if str(seen.get("is_root_observation")).lower() == "true" else parent,
        kind=kind,
        start=seen.get("start_time"),
        input=seen.get("input"),
        output=output,
        metadata=seen.get("metadata"),
    )


def _steps(fields: dict[str, Any]) -> list[Step]:
    row = keyed(fields)
    if "trace_id" in row and "observations" not in row:
        return [_observation(fields)]
    trace = keyed(row.get("trace")) or row
    name, start = trace.get("id"), trace.get("timestamp", "0")
    metadata = opened(trace.get("metadata"))
    metadata = {"session_id": trace.get("session_id")} | (metadata if isinstance(metadata, dict) else {})
    root = Step(name, name, None, "", start, trace.get("input"), trace.get("output"), metadata)
    listed = objects(row.get("observations")) or objects(trace.get("observations"))
    return [root, *(_observation(observation, name) for observation in listed)]


def _observations(sample: Sequence[Row]) -> bool:
    return has("trace_id", "type", "output")(sample) or has("traceid", "type", "output")(sample)


def _traces(sample: Sequence[Row]) -> bool:
    return has("observations")(sample) or has("id", "name", "input", "output", "metadata")(sample)


TRACES = (
    Export("Langfuse observations", _observations, OWN_FIELDS, rows=joined(_steps), traces=True),
    Export("spans", has("trace_id", "name", "input", "output"), OWN_FIELDS, rows=joined(_steps), traces=True),
    Export("Langfuse traces", _traces, OWN_FIELDS, rows=joined(_steps), traces=True),
)
