"""MLflow's traces: the rows of `search_traces`, or `Trace.to_json`."""

from collections.abc import Sequence
from typing import Any

from perturb.data.exports.base import OWN_FIELDS, Export
from perturb.data.exports.traces import Step, joined
from perturb.data.files import Row
from perturb.data.values import keyed, objects, opened


def _spans(row: dict[str, Any]) -> list[dict[str, Any]]:
    whole = keyed(row.get("trace")) or row
    return objects(row.get("spans")) or objects(keyed(whole.get("data")).get("spans"))


def _span(fields: dict[str, Any], trace: Any) -> Step:
    span = keyed(fields)
    attributes = keyed(span.get("attributes"))
    return Step(
        trace=trace,
        id=span.get("span_id", keyed(span.get("context")).get("span_id")),
        parent=span.get("parent_span_id", span.get("parent_id", trace)),
        kind=str(opened(attributes.get("mlflow.span_type", span.get("span_type", "")))).lower(),
        start=span.get("start_time_unix_nano", span.get("start_time")),
        input=attributes.get("mlflow.span_inputs", span.get("inputs")),
        output=attributes.get("mlflow.span_outputs", span.get("outputs")),
    )


def _steps(fields: dict[str, Any]) -> list[Step]:
    row = keyed(fields)
    info = keyed((keyed(row.get("trace")) or row).get("info")) | row
    trace = info.get("trace_id", info.get("request_id"))
    spans = [_span(span, trace) for span in _spans(row)]
    top = next((span for span in spans if span.parent == trace and span.kind != "retriever"), Step())
    tags = {name: tag for name, tag in keyed(info.get("tags")).items() if not name.startswith("mlflow.")}
    tags["session_id"] = keyed(info.get("trace_metadata", info.get("request_metadata"))).get("mlflow.trace.session")
    return [
        Step(trace, trace, None, "", "0", row.get("request", top.input), row.get("response", top.output), tags),
        *spans,
    ]


def _fits(sample: Sequence[Row]) -> bool:
    """A column of labelled spans has offsets, and these have names and attributes."""
    spans = (span for row in sample for span in _spans(keyed(row.fields)))
    return any("start" not in span and span.keys() & {"attributes", "span_type", "span_id"} for span in spans)


TRACES = Export("MLflow traces", _fits, OWN_FIELDS, rows=joined(_steps), traces=True)
