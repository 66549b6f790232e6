"""The layouts that other tools and public data sets write, recognised from their first rows."""

from collections.abc import Mapping, Sequence

from perturb.data.columns import NAMES
from perturb.data.exports import benchmarks, deepeval, langfuse, langsmith, mlflow, nested, otel, promptfoo
from perturb.data.exports.base import Export, has
from perturb.data.files import Row
from perturb.data.values import column_key, opened, structure

RAGAS = Export("Ragas samples", has("user_input", "retrieved_contexts", "response"))
LANGCHAIN = (
    Export(
        "LangChain results", has("result", "source_documents"), {"answer": "result", "passages": "source_documents"}
    ),
    Export("LangChain results", has("answer", "source_documents"), {"passages": "source_documents"}),
)
# Known by their columns, even where the usual names would do.
TABLES = (*deepeval.TABLES, *otel.TABLES, *promptfoo.TABLES, *benchmarks.PAIRED, RAGAS)
# Tried in order, and only where the usual names do not give an answer in plain text and its passages.
OTHERS = (
    *benchmarks.LABELLED,
    promptfoo.RESULTS,
    langsmith.RUNS,
    mlflow.TRACES,
    *otel.SPANS,
    *langfuse.TRACES,
    *LANGCHAIN,
    nested.MESSAGES,
    nested.CALLS,
)
# Names that help to find an export's header in a sheet, or its rows in a JSON document.
MARKS = frozenset(
    {"info", "trace", "trace_id", "traceid", "run_type", "span_kind", "attributes", "inputs", "outputs", "vars"}
    | {"actualoutput", "retrievalcontext", "passage", "knowledge", "adherence_score", "messages"}
    | {name for pair in benchmarks.PAIRS for name in pair}
)


def recognise(sample: Sequence[Row], chosen: Mapping[str, str]) -> Export:
    """The export that the rows come from. Whoever maps both the answer and the passages gets the rows as they are."""
    as_they_are = Export(columns={"spans": ""} if mlflow.TRACES.fits(sample) else {})
    if chosen.get("answer") and chosen.get("passages"):
        return as_they_are
    candidates = TABLES if _plain(sample, chosen) else (*TABLES, *OTHERS)
    # A reader that makes several rows of one has chosen their answers.
    choosing = (*promptfoo.TABLES, *benchmarks.PAIRED, nested.MESSAGES) if "answer" in chosen else ()
    return next((export for export in candidates if export not in choosing and export.fits(sample)), as_they_are)


def _plain(sample: Sequence[Row], chosen: Mapping[str, str]) -> bool:
    def named(field: str) -> list[object]:
        return [cell for row in sample for name, cell in row.fields.items() if column_key(name) in NAMES[field]]

    # OpenTelemetry keeps a span's ids under `context`.
    sources = [cell for cell in named("passages") if not (isinstance(cell, dict) and "span_id" in cell)]
    answers = [cell for cell in named("answer") if cell and cell == cell]
    decoded = structure if sources else opened  # beside a column of passages, "Hello" is a quotation, not JSON
    in_json = sum(isinstance(cell, dict | list) or decoded(cell) != cell for cell in answers)
    return ("answer" in chosen or in_json < len(answers) / 2) and ("passages" in chosen or bool(sources))
