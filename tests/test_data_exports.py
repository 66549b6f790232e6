"""Each tool's export, in the forms that it writes, gives the same two answers."""

import csv
import gzip
import json
from pathlib import Path

import pandas
import pytest

from perturb.data.load import load
from perturb.errors import BadInput
from tests.helpers import write_rows

CALLS = [
    ("When does the ferry leave?", ("It's moored at pier 4.\nBikes ride free.", "It leaves at 9."), "At 9 [2]."),
    ("What is the fare?", ("The fare is €6.", "Dogs are welcome."), "It is €6 [1]."),
]


def save(name, rows):
    frame = pandas.DataFrame(rows)
    match Path(name).suffix:
        case ".csv":
            frame.to_csv(name)
        case ".parquet":
            frame.to_parquet(name)
        case ".json":
            Path(name).write_text(json.dumps(rows))
        case ".gz":
            Path(name).write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
        case _:
            write_rows(name, rows)
    return name


def read(name, **options):
    corpus, _ = load(name, **options)
    assert {item.passage_ids for item in corpus} == {("1", "2")}
    return [(item.question, item.passages, item.answer) for item in corpus]


def documents(passages):
    return [{"id": f"d-{n}", "page_content": text, "metadata": {"page": 7}} for n, text in enumerate(passages)]


def twice(value):
    return json.dumps(json.dumps(value))


def langfuse_trace(n, q, p, a):
    given = {"args": [q], "kwargs": {}}
    return [{"id": n, "name": "rag", "input": twice(given), "output": twice(a), "metadata": json.dumps({"context": p})}]


def langfuse_observations(n, q, p, a):
    def one(name, kind, parent, given, returned):
        own = {"id": n + name, "trace_id": n, "type": kind, "name": name, "parent_observation_id": parent}
        return own | {"input": json.dumps(given), "output": json.dumps(returned)}

    return [
        one("model", "GENERATION", n + "rag", [{"role": "user", "content": "a prompt"}], "a draft"),
        one("find", "RETRIEVER", n + "rag", q, documents(p)),
        one("rag", "SPAN", "", {"question": q}, {"answer": a, "sources": ["Ferry guide.pdf"]}),
    ]


def langfuse_without_a_root(n, q, p, a):
    steps = [
        ("rewrite", "SPAN", "words", "other words"),
        ("vector-search", "SPAN", {"query": q}, {"chunks": p}),
        ("chat", "GENERATION", "a prompt", {"role": "assistant", "content": a}),
    ]
    return [
        {"id": n + name, "traceId": n, "name": name, "type": kind, "startTime": f"10:0{at}", "input": i, "output": o}
        for at, (name, kind, i, o) in enumerate(steps)
    ][::-1]


def langfuse_download(n, q, p, a):
    search = {"id": "s", "type": "RETRIEVER", "output": json.dumps(p)}
    return [{"trace": {"id": n, "input": q, "output": a}, "observations": [search]}]


def own_spans(n, q, p, a):
    return [
        {"trace_id": n, "name": "retrieve", "input": q, "output": p},
        {"trace_id": n, "name": "generate", "input": "a prompt", "output": a},
    ]


def langsmith_runs(n, q, p, a):
    def one(name, kind, parent, given, returned):
        own = {"id": name, "trace_id": n, "run_type": kind, "parent_run_id": parent}
        return own | {"inputs": json.dumps(given), "outputs": json.dumps(returned)}

    turns = [{"type": "human", "content": q}, {"type": "tool", "content": "found"}]
    reply = {"lc": 1, "id": ["langchain", "AIMessage"], "kwargs": {"content": [{"type": "text", "text": a}]}}
    return [
        one(n + "wide", "retriever", n + "narrow", {"query": q}, {"documents": documents([*p, "Filtered out."])}),
        one(n + "narrow", "retriever", n, {"query": q}, {"documents": documents(p)}),
        one(n + "again", "retriever", n, {"query": q}, {"output": documents(p[1:])}),
        one(n, "chain", None, {"messages": turns[:1]}, {"messages": [*turns, reply]}),
    ]


def langsmith_tree(n, q, p, a):
    child = {"id": n + "r", "run_type": "retriever", "outputs": {"documents": documents(p)}}
    return [{"id": n, "run_type": "chain", "inputs": {"input": q}, "outputs": {"output": a}, "child_runs": [child]}]


def langsmith_examples(n, q, p, a):
    return [{"input_question": q, "output_answer": a, "output_context": json.dumps(p)}]


def langsmith_experiment(n, q, p, a):
    return [{"inputs.question": q, "outputs.answer": a, "outputs.documents": p, "reference.answer": "other", "id": n}]


def mlflow_spans(q, p, a):
    def one(name, kind, parent, given, returned):
        values = {"mlflow.spanType": kind, "mlflow.spanInputs": given, "mlflow.spanOutputs": returned}
        return {"span_id": name, "parent_span_id": parent, "attributes": {k: json.dumps(v) for k, v in values.items()}}

    completion = {"choices": [{"index": 0, "message": {"role": "assistant", "content": a}}]}
    return [
        one("A", "CHAIN", None, {"messages": [{"role": "user", "content": q}]}, completion),
        one("B", "RETRIEVER", "A", q, documents(p)),
    ]


def mlflow_search(n, q, p, a):
    return [{"trace_id": n, "request": {"query": q}, "response": a, "spans": mlflow_spans(q, p, a)}]


def mlflow_json(n, q, p, a):
    return [{"info": {"trace_id": n}, "data": {"spans": mlflow_spans(q, p, a)}}]


def mlflow_evaluation(n, q, p, a):
    return [
        {"request": q, "response": a, "retrieved_context": [{"doc_uri": "store://17", "content": text} for text in p]}
    ]


def phoenix_frame(n, q, p, a):
    def one(name, kind, parent, **attributes):
        own = {"span_kind": kind, "parent_id": parent, "context.span_id": n + name, "context.trace_id": n}
        return own | {f"attributes.{key}": value for key, value in attributes.items()}

    def found(texts):
        return [{"document.id": f"d-{at}", "document.content": text} for at, text in enumerate(texts)]

    return [
        one("a", "CHAIN", None, **{"input.value": q, "output.value": a}),
        one("b", "RETRIEVER", n + "a", **{"retrieval.documents": found(["Dropped.", *p[::-1]])}),
        one("c", "RERANKER", n + "a", **{"reranker.output_documents": found(p)}),
    ]


def phoenix_rest(n, q, p, a):
    found = {f"retrieval.documents.{at}.document.content": text for at, text in enumerate(p)}
    answered = {"input.value": q, "output.value": json.dumps({"response": a})}
    return [
        {"context": {"trace_id": n, "span_id": "b"}, "span_kind": "RETRIEVER", "parent_id": "a", "attributes": found},
        {"context": {"trace_id": n, "span_id": "a"}, "span_kind": "CHAIN", "attributes": answered},
    ]


def phoenix_answers(n, q, p, a):
    return [{"context.span_id": n, "input": q, "output": a, "context": "\n\n".join(p)}]


def promptfoo_result(n, q, p, a):
    return [{"id": n, "vars": {"query": q, "context": "\n\n".join(p)}, "response": {"output": a}, "success": False}]


def promptfoo_transform(n, q, p, a):
    return [{"testCase": {"vars": {"topic": q}}, "response": {"output": {"answer": a, "context": p}}}]


def promptfoo_table(n, q, p, a):
    variables = {"query": q, "context": "\n\n".join(p), "answer": "the expected one"}
    return [variables | {"[openai:gpt] Answer {{query}}": a, "Status": "FAIL", "Score": "0.00"}]


def promptfoo_older_table(n, q, p, a):
    return [{"query": q, "context": json.dumps(p), "[echo] {{query}}": f"[FAIL] (0.00) {a}\n\nFail Reason: No."}]


def deepeval_goldens(n, q, p, a):
    joined = f"deepeval_source=a.pdf,deepeval_context={p[0]}|{p[1]}"
    return [{"input": q, "actual_output": a, "retrieval_context": joined, "context": "ideal"}]


def langchain_printed(n, q, p, a):
    metadata = "{'indexed_at': datetime.date(2024, 1, 2), 'reader': <Pdf object at 0x7f>, 'score': np.float32(0.5)}"
    printed = (f"Document(id='{'a1' * 16}', metadata={metadata}, page_content={text!r})" for text in p)
    return [{"query": q, "result": a, "source_documents": f"[{', '.join(printed)}]"}]


def langchain_scored(n, q, p, a):
    hits = ", ".join(f"(Document(page_content={text!r}, metadata={{'page': 3}}), 0.5)" for text in p)
    return [{"input": q, "answer": a, "context": f"[{hits}]"}]


def langchain_strings(n, q, p, a):
    return [{"input": q, "answer": a, "context": [f"page_content='{text}' metadata={{'page': 3}}" for text in p]}]


def ragas(n, q, p, a):
    return [{"user_input": q, "retrieved_contexts": p, "response": a, "reference": "other", "faithfulness": 1.0}]


def rows_of(shape, calls=CALLS):
    """The rows of different traces alternate, as in a table that is sorted by something else."""
    traces = [shape(f"t{n}", q, list(p), a) for n, (q, p, a) in enumerate(calls)]
    return [row for rows in zip(*traces, strict=True) for row in rows]


SHAPES = [
    *(langfuse_trace, langfuse_observations, langfuse_without_a_root, langfuse_download, own_spans),
    *(langsmith_runs, langsmith_tree, langsmith_examples, langsmith_experiment),
    *(mlflow_search, mlflow_json, mlflow_evaluation, phoenix_frame, phoenix_rest, phoenix_answers),
    *(promptfoo_result, promptfoo_transform, promptfoo_table, promptfoo_older_table, deepeval_goldens),
    *(langchain_printed, langchain_scored, langchain_strings, ragas),
]


@pytest.mark.parametrize("shape", SHAPES)
def test_exports_need_no_flags(shape):
    for name in ("a.jsonl", "a.json", "a.csv", "a.jsonl.gz"):
        assert read(save(name, rows_of(shape))) == CALLS, name
        assert load(name)[1].notices == ()


@pytest.mark.parametrize("shape", [langsmith_runs, langfuse_observations, phoenix_frame, mlflow_json])
def test_parquet_and_what_pandas_prints_of_it(shape):
    assert read(save("a.parquet", rows_of(shape))) == CALLS
    assert read(pandas.read_parquet("a.parquet")) == CALLS
    pandas.read_parquet("a.parquet").to_csv("a.csv")
    assert read("a.csv") == CALLS


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
@pytest.mark.parametrize("shape", [ragas, langsmith_runs])
def test_the_layouts_of_pandas(shape, orient):
    pandas.DataFrame(rows_of(shape)).to_json("a.json", orient=orient)
    assert read("a.json") == CALLS


def test_rows_under_a_key():
    cases = [{"name": "t", "input": q, "actualOutput": a, "retrievalContext": p} for q, p, a in CALLS]
    results = rows_of(promptfoo_result)
    for document in (
        {"results": {"prompts": [{"id": "p"}], "results": results}, "config": {"tests": [{"vars": {}}]}},
        {"testRunData": {"testCases": cases, "metricsScores": [{"metric": "m"}]}},
        {"kind": "sample", "batch": {"examples": rows_of(ragas)}},
        {"id": 1, "query": "all", "results": rows_of(ragas)},
        {"runs": rows_of(langsmith_runs), "cursors": {"next": None}},
        {"data": rows_of(langfuse_observations), "meta": {"page": 1}},
    ):
        Path("a.json").write_text(json.dumps(document, indent=1))
        assert read("a.json") == CALLS
    for shape in (langfuse_download, mlflow_json, mlflow_search, langsmith_tree, ragas):
        Path("a.json").write_text(json.dumps(rows_of(shape)[0], indent=1))
        assert read("a.json") == CALLS[:1]
    Path("a.json").write_text(json.dumps({"train": rows_of(ragas), "test": rows_of(ragas)}))
    with pytest.raises(BadInput, match=r"several keys \(train, test\)"):
        load("a.json")


@pytest.mark.parametrize("shape", [langfuse_observations, langsmith_tree, mlflow_search, phoenix_rest])
def test_traces_without_retrieval_or_an_answer_are_counted(shape):
    calls = [("Hello", (), "Hello!"), *CALLS, ("Thanks", (), "Bye.")]
    assert read(save("a.jsonl", rows_of(shape, calls))) == CALLS
    info = load("a.jsonl")[1]
    assert info.left_out == {"no retrieval": 2}
    assert "Skipped 2 traces with no retrieval" in info.notices[0]
    with pytest.raises(BadInput, match="Skipped 1 trace with no retrieval"):
        load(save("a.jsonl", rows_of(shape, calls[:1])))


@pytest.mark.parametrize("cut", [2, 6])
def test_an_output_that_was_cut_short_is_a_bad_row(cut):
    rows = rows_of(langsmith_runs)
    rows[cut]["outputs"] = rows[cut]["outputs"][:-20]
    with pytest.raises(BadInput, match="cut off"):
        load(rows)
    assert read(rows, skip_bad_rows=True) == CALLS[1:]


def test_a_failed_call_is_no_answer():
    header = ["context", "[a] p", "Status", "Score", "[b] p", "Status", "Score"]
    with open("a.csv", "w", newline="") as file:
        csv.writer(file).writerows([header, ["It is 9.", "API error", "ERROR", "0", "At 9.", "PASS", "1"]])
    corpus, info = load("a.csv", keep=["provider"])
    assert [(item.answer, item.metadata["provider"]) for item in corpus] == [("At 9.", "b")]
    assert info.left_out == {"no answer": 1}


def test_a_stores_ids_stay_where_the_answer_cites_them():
    (item,) = load(rows_of(langsmith_tree, [("When?", CALLS[0][1], "At 9 [d-1].")]))[0]
    assert item.passage_ids == ("d-0", "d-1")


TABLE = "| stop | time |\n|---|---|\n| Pier | 9 |\n|Bay||"


@pytest.mark.parametrize(
    "passages",
    [
        [TABLE],
        ["Before.", TABLE, "After."],
        ["Times:\n" + TABLE + "\nMore.", "After."],
        ["stop|time\n-|-\nPier|9"],
        ["| Pier | 9 |\n| Bay | 10 |"],
        ["Home | Fares | Contact", "After."],
    ],
)
def test_deepevals_bar_never_splits_a_table(passages):
    (item,) = load([{"actual_output": "a", "retrieval_context": "|".join(passages)}])[0]
    assert list(item.passages) == passages


def test_printed_documents_are_never_run():
    printed = "[Document(page_content='one', metadata={'id': open('made', 'w')})]"
    assert load([{"answer": "a", "context": printed}])[0][0].passages == ("one",)
    assert not Path("made").exists()
    with pytest.raises(BadInput, match="cut off"):
        load([{"answer": "a", "context": printed[:30]}])


@pytest.mark.parametrize(
    ("columns", "wrong", "right"),
    [
        ("passage answer label", "FAIL", "PASS"),
        ("documents response adherence_score", False, True),
        ("knowledge answer hallucination", "yes", "no"),
        ("knowledge response hallucination", "yes", "no"),
        ("document summary hallucination", "yes", "no"),
    ],
)
def test_the_labels_of_benchmarks(columns, wrong, right):
    rows = [dict(zip(columns.split(), ["p", "a", label], strict=True)) for label in (wrong, right)]
    for name in ("a.jsonl", "a.csv"):
        found = [(item.passages, item.answer, item.hallucinated) for item in load(save(name, rows))[0]]
        assert found == [(("p",), "a", True), (("p",), "a", False)]


@pytest.mark.parametrize(
    ("source", "text"), [("knowledge", "answer"), ("knowledge", "response"), ("document", "summary")]
)
def test_haluevals_pairs(source, text):
    corpus, _ = load([{source: "p", f"right_{text}": "good", f"hallucinated_{text}": "bad"}])
    found = [(item.answer, item.hallucinated, item.edited_answer) for item in corpus]
    assert found == [("good", False, "bad"), ("bad", True, None)]


def test_plain_rows_are_not_taken_for_an_export():
    others = {"run_type": "llm", "trace_id": "t", "documents": ["other"], "adherence_score": 0.5}
    (item,), info = load([{"context": "p", "response": '"Hello"'} | others])
    assert (item.id, item.passages, item.answer, info.export) == ("row-1", ("p",), '"Hello"', None)


def test_a_mapping_wins_over_an_export():
    columns = {"answer": "request.query", "passages": 'spans[1].attributes."mlflow.spanOutputs"[].page_content'}
    (first, _), info = load(rows_of(mlflow_search), columns=columns)
    assert (first.id, first.answer, first.passages, info.export) == ("row-1", *CALLS[0][:2], None)
    rows = [row | {"shown": ["one", "two"]} for row in rows_of(langfuse_trace)]
    assert read(rows, columns={"passages": "shown"}) == [(q, ("one", "two"), a) for q, _, a in CALLS]
