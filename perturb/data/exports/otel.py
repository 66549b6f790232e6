"""OpenTelemetry's spans, with OpenInference's attributes or `gen_ai.*`: as OTLP JSON, or as Phoenix exports them."""

import re
from base64 import b64decode
from collections.abc import Iterator, Sequence
from typing import Any

from perturb.data.exports.base import OWN_FIELDS, Export, each, has
from perturb.data.exports.traces import Step, joined
from perturb.data.files import Row
from perturb.data.paths import paragraphs
from perturb.data.values import keyed, objects, opened, unflattened

# `gen_ai.operation.name`, in OpenInference's words.
_KINDS = dict.fromkeys(("chat", "text_completion", "generate_content"), "llm") | {
    "retrieval": "retriever",
    "execute_tool": "tool",
    "embeddings": "embedding",
}
# Where an attribute may be, the surest first. `gen_ai.prompt` and `gen_ai.completion` are the older conventions'.
_INPUT = ("input.value", "gen_ai.retrieval.query.text", "gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt")
_OUTPUT = (
    "output.value",
    "gen_ai.tool.call.result",
    "gen_ai.output.messages",
    "llm.output_messages",
    "gen_ai.completion",
)
_DOCUMENTS = ("reranker.output_documents", "retrieval.documents", "gen_ai.retrieval.documents")
_CONVERSATIONS = ("session.id", "gen_ai.conversation.id")


def _first(attributes: dict[str, Any], *paths: str) -> Any:
    for path in paths:
        value: Any = attributes
        for name in path.split("."):
            value = keyed(value).get(name)
        if value:
            return value
    return None


def _steps(fields: dict[str, Any]) -> list[Step]:
    span = keyed(unflattened(keyed(fields)))
    attributes = unflattened(keyed(span.get("attributes"))) or span
    ids = span | keyed(span.get("context"))
    kind = span.get("span_kind") or _first(attributes, "openinference.span.kind")
    operation = _first(attributes, "gen_ai.operation.name", "llm.request.type")
    metadata = opened(attributes.get("metadata"))
    conversations = {path: _first(attributes, path) for path in _CONVERSATIONS}
    step = Step(
        trace=ids.get("trace_id", ids.get("span_id")),
        id=ids.get("span_id"),
        parent=span.get("parent_id"),
        kind=str(kind or _KINDS.get(str(operation), "")).lower(),
        start=span.get("start_time"),
        input=_first(attributes, *_INPUT),
        output=_first(attributes, *_OUTPUT),
        metadata=conversations | (metadata if isinstance(metadata, dict) else {}),
        documents=opened(_first(attributes, *_DOCUMENTS)),
    )
    return [step]


def _otlp_spans(value: Any) -> Iterator[dict[str, Any]]:
    """Yield the spans under a request, a resource or a scope."""
    fields = keyed(value)
    yield from map(keyed, objects(fields.get("spans")))
    for level in ("resource_spans", "batches", "scope_spans"):
        for inner in objects(fields.get(level)):
            yield from _otlp_spans(inner)


def _any_value(value: Any) -> Any:
    """Return what an `AnyValue` holds, such as the text of `{"stringValue": "a"}`."""
    kind, held = next(iter(keyed(value).items()), ("", None))
    if kind == "array_value":
        return [_any_value(entry) for entry in objects(keyed(held).get("values"))]
    return _attributes(keyed(held).get("values")) if kind == "kvlist_value" else held


def _attributes(pairs: Any) -> dict[str, Any]:
    return {str(pair.get("key")): _any_value(pair.get("value")) for pair in objects(pairs)}


def _span_rows(row: Row) -> Iterator[Row]:
    for span in _otlp_spans(row.fields):
        # Messages may be recorded on an event of the span.
        pairs = [pair for holder in (*objects(span.get("events")), span) for pair in objects(holder.get("attributes"))]
        trace = str(span.get("trace_id", ""))
        fields = {
            # OTLP prescribes hexadecimal ids, and protobuf's own printer writes base64.
            "trace_id": b64decode(trace).hex() if re.fullmatch("[A-Za-z0-9+/]{22}==", trace) else trace,
            "span_id": span.get("span_id"),
            "parent_id": span.get("parent_span_id"),
            "start_time": span.get("start_time_unix_nano"),
            "attributes": _attributes(pairs),
        }
        yield Row(f"{row.where}, span {span.get('span_id')}", fields)


def _is_otlp(sample: Sequence[Row]) -> bool:
    return any(keyed(row.fields).keys() & {"resource_spans", "batches", "scope_spans"} for row in sample)


def _has_spans(sample: Sequence[Row]) -> bool:
    steps = (step for row in sample for step in _steps(row.fields))
    return any(step.documents or (step.output and (step.id or step.kind)) for step in steps)


def _joined_context(sample: Sequence[Row]) -> bool:
    return any(has(name, "input", "output", "context")(sample) for name in ("context.span_id", "context.trace_id"))


_TRACES = joined(_steps)
SPANS = (
    Export("OTLP traces", _is_otlp, OWN_FIELDS, rows=lambda rows: _TRACES(each(_span_rows)(rows)), traces=True),
    Export("Phoenix spans", _has_spans, OWN_FIELDS, rows=_TRACES, traces=True),
)
# Phoenix's `get_input_output_context`, and `get_qa_with_reference` before it, join the documents with blank lines.
_JOINED_REFERENCE = has("context.span_id", "input", "output", "reference")
TABLES = (
    Export("Phoenix questions and answers", _joined_context, {"passages": "context"}, paragraphs, traces=True),
    Export("Phoenix questions and answers", _JOINED_REFERENCE, {"passages": "reference"}, paragraphs, traces=True),
)
