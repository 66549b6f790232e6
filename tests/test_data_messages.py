"""Chats, replies, searches and OpenTelemetry's traces, in each provider's layout."""

import json
from pathlib import Path

import pandas
import pytest

from perturb.data.load import load
from perturb.errors import BadInput
from tests.helpers import write_rows

Q, P, A = "What is the fare?", ("The fare is €6.", "Dogs are welcome."), "It is €6."
HITS = [{"id": f"d{n}", "score": 0.5, "content": text} for n, text in enumerate(P)]
STREAMED = [{"type": "thinking", "thinking": "Hm.", "index": 0}, {"type": "text", "text": A, "index": 1}]
TEXTS = [{"type": "text", "text": text} for text in P]


def read(data, **options):
    return [(item.question, item.passages, item.answer) for item in load(data, **options)[0]]


def said(role, content, key="content", **others):
    return {"role": role, key: content} | others


CHATS = {
    "openai": [
        said("system", "You sell tickets."),
        said("user", Q),
        said("assistant", "Let me look.", tool_calls=[{"id": "c", "function": {"name": "find"}}]),
        said("tool", json.dumps({"results": HITS})),
        said("assistant", A, reasoning_content="Maybe €9."),
    ],
    "responses": [
        said("user", [{"type": "input_text", "text": Q}]),
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Maybe €9."}]},
        {"type": "function_call", "name": "find", "arguments": "{}"},
        {"type": "function_call_output", "output": P[0]},
        {"type": "file_search_call", "results": [{"file_id": "f", "score": 0.4, "text": P[1]}]},
        said("assistant", [{"type": "output_text", "text": A, "annotations": []}], type="message"),
    ],
    "anthropic": [
        said("user", Q),
        said("assistant", [{"type": "text", "text": "Let me look."}, {"type": "tool_use", "input": {"q": "fare"}}]),
        said("user", [{"type": "tool_result", "tool_use_id": "c", "content": TEXTS}]),
        said("assistant", [{"type": "thinking", "thinking": "Maybe €9."}, {"type": "text", "text": A}]),
    ],
    "bedrock": [
        said("user", [{"text": Q}]),
        said("assistant", [{"toolUse": {"name": "find"}}]),
        said("user", [{"toolResult": {"toolUseId": "c", "content": [{"json": HITS[0]}, {"text": P[1]}]}}]),
        said("assistant", [{"reasoningContent": {}}, {"citationsContent": {"content": [{"text": A}]}}]),
    ],
    "gemini": [
        said("user", [{"text": Q}], "parts"),
        said("model", [{"functionCall": {"name": "find"}}], "parts"),
        said("user", [{"functionResponse": {"name": "find", "response": {"result": list(P)}}}], "parts"),
        said("model", [{"text": "Maybe €9.", "thought": True}, {"text": A, "thoughtSignature": "x"}], "parts"),
    ],
    "opentelemetry": [
        said("user", [{"type": "text", "content": Q}], "parts"),
        said("assistant", [{"type": "tool_call", "name": "find"}], "parts"),
        said("tool", [{"type": "tool_call_response", "id": "c", "response": HITS}], "parts"),
        said("assistant", [{"type": "reasoning", "content": "Maybe €9."}, {"type": "text", "content": A}], "parts"),
    ],
    "azure agent": [
        said("user", [{"type": "text", "text": Q}]),
        said("tool", [{"type": "tool_result", "tool_result": HITS}]),
        said("assistant", [{"type": "text", "text": A}]),
    ],
    "azure context": [said("user", Q), said("assistant", A, context=json.dumps({"citations": HITS}))],
    "langchain": [
        {"type": kind, "data": {"content": content, "type": kind}}
        for kind, content in [("human", Q), ("tool", P[0]), ("tool", P[1]), ("ai", STREAMED)]
    ],
}


@pytest.mark.parametrize("provider", CHATS)
def test_a_chat_with_a_tool(provider):
    messages = CHATS[provider]
    pandas.DataFrame([{"messages": json.dumps(messages)}]).to_csv("a.csv")
    Path("a.json").write_text(json.dumps({"messages": messages}, indent=1))
    azure = [{"inputs.conversation": {"messages": messages}, "outputs.groundedness.groundedness": 5}]
    asked = 2 if provider == "openai" else 1
    apart = [{"query": messages[:asked], "response": messages[asked:]}]
    for data in ("a.csv", "a.json", [{"conversation": {"messages": messages}}], azure, apart):
        assert read(data) == [(Q, P, A)]


def test_each_turn_is_an_answer_with_all_that_the_model_had_seen():
    rules = "Children under 5 ride free."
    messages = [
        *(said("system", rules), said("user", "Hello"), said("assistant", "Hello!")),
        *(said("user", Q), said("tool", P[0]), said("assistant", A)),
        *(said("user", "And dogs?"), said("tool", P[1]), said("assistant", "They may come.")),
        *(said("user", "When?"), said("assistant", "Let me look.", tool_calls=[{"id": "c"}])),
    ]
    corpus, info = load([{"id": "c", "messages": messages}])
    assert [(item.id, item.passages) for item in corpus] == [("c-2", (P[0], rules)), ("c-3", (P[1], P[0], rules))]
    assert corpus[0].group == corpus[1].group is not None
    assert info.left_out == {"no retrieval": 1, "no answer": 1}


def test_azures_context_belongs_to_its_turn():
    messages = [message for text in P for message in (said("user", Q), said("assistant", A, context=text))]
    data = [{"conversation": {"messages": messages, "context": "It is a ferry."}}]
    assert [passages for _, passages, _ in read(data)] == [(text, "It is a ferry.") for text in P]


def test_a_row_with_two_answers():
    row = {"id": "t", "input": Q, "passages": P, "output": [{"answer": A}, {"answer": "Six euros."}]}
    corpus, info = load([row | {"label": "supported"}, row | {"id": "u", "label": "hallucinated"}])
    assert [(item.id, item.answer, item.hallucinated) for item in corpus] == [
        ("t-1", A, False),
        ("t-2", "Six euros.", False),
    ]
    assert info.left_out == {"shared label": 2}


def test_azures_evaluate_takes_the_targets_answer_before_the_datas():
    row = {"inputs.query": Q, "inputs.context": P, "inputs.response": A, "outputs.relevance.relevance_reason": "Fine."}
    assert read([row]) == [(Q, P, A)]
    assert read([row | {"outputs.response": "Six."}, row | {"outputs.response": None}]) == [(Q, P, "Six.")]


GROUNDING = {"groundingChunks": [{"retrievedContext": {"text": text, "uri": "gs://b/1"}} for text in P]}
REFERENCES = [{"content": {"text": text}, "location": {"type": "S3", "s3Location": {"uri": "s3://b/1"}}} for text in P]


@pytest.mark.parametrize(
    "reply",
    [
        {"candidates": [{"content": said("model", [{"text": A}], "parts"), "groundingMetadata": GROUNDING}]},
        {"output": {"text": A}, "citations": [{"retrievedReferences": REFERENCES[:n]} for n in (1, 2)]},
        {"output": CHATS["responses"][1:], "text": {"format": {"type": "text"}}},
        {"choices": [{"index": 0, "message": said("assistant", A, context={"citations": HITS, "intent": "[]"})}]},
    ],
)
def test_a_reply_that_holds_its_own_retrieval(reply):
    span = {"id": "s", "trace_id": "t", "type": "GENERATION", "input": Q, "output": json.dumps(reply)}
    for row in ({"question": Q} | reply, {"question": Q, "response": reply}, span):
        assert read([row]) == [(Q, P, A)]


def trace(found, name="t", **others):
    steps = [("SPAN", None, Q, A), ("RETRIEVER", name + "0", Q, json.dumps(found))]
    return [
        {"id": f"{name}{n}", "traceId": name, "type": kind, "parentObservationId": parent, "input": i, "output": o}
        | others
        for n, (kind, parent, i, o) in enumerate(steps)
    ]


@pytest.mark.parametrize(
    "found",
    [
        {"retrievalResults": [hit | {"score": 0.7} for hit in REFERENCES], "ResponseMetadata": {"RequestId": "r"}},
        {"object": "page", "data": [{"file_id": "f", "score": 0.7, "content": [text]} for text in TEXTS]},
        {"took": 3, "hits": {"total": 2, "hits": [{"_id": "a", "_score": 9, "_source": {"text": text}} for text in P]}},
        {"value": [{"@search.score": 3, "chunk": text} for text in P]},
        {"ids": [["a", "b"]], "documents": [P], "metadatas": [[None, {"page": 2}]]},
    ],
)
def test_a_search_services_reply(found):
    assert read(trace(found)) == read([{"question": Q, "context": json.dumps(found), "answer": A}]) == [(Q, P, A)]


@pytest.mark.parametrize(
    "found",
    [
        ["doc_17", "doc_18"],
        [17, 18],
        ["https://example.com/fares", "Ferry guide.pdf"],
        [{"id": "a", "score": 12.5}],
        [{"document.id": "a", "document.score": 0.5, "document.metadata": '{"source": "a.pdf", "team": "HR"}'}],
        {"matches": [{"id": "a", "score": 0.9, "values": [0.1, 0.2]}]},
        [{"name": "Fares", "url": "https://example.com/fares"}],
    ],
)
def test_ids_are_never_passages(found):
    assert load([*trace(found), *trace(HITS, "u")])[1].left_out == {"no text": 1}
    with pytest.raises(BadInput, match="the retriever logged no text"):
        load([{"context": found, "answer": A}])


def test_what_another_tool_returned_is_a_passage_too():
    order = {"id": "o", "traceId": "t", "type": "TOOL", "parentObservationId": "t0", "output": {"seats": 2}}
    assert read([*trace(HITS), order]) == [(Q, (*P, '{"seats": 2}'), A)]


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ({"meta": {"cursor": "x"}}, {"meta": {}}),
        ({"meta": {"page": 1, "totalPages": 3}}, {"meta": {"page": 3, "totalPages": 3}}),
        ({"cursors": {"next": "x"}}, {"cursors": {"next": None}}),
        ({"has_more": True}, {"has_more": False}),
    ],
)
def test_pages_are_joined(first, last):
    spans = [*trace(HITS), *trace(HITS, "u")]
    pages = [
        {"data": spans[:3]} | first,
        {"data": [], "meta": {"page": 2, "totalPages": 3}},
        {"data": spans[3:]} | last,
    ]
    pages[1] = pages[1] if "page" in str(first) else {"data": []} | first
    Path("a.json").write_text(json.dumps(pages, indent=1))
    for data in (write_rows("a.jsonl", pages), "a.json", pages):
        assert read(data) == [(Q, P, A)] * 2
        assert load(data)[1].notices == ()
    Path("a.json").write_text(json.dumps(pages[0], indent=1))
    assert "more pages follow" in load("a.json")[1].notices[0]


def any_value(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": [any_value(entry) for entry in value]}}
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": key, "value": any_value(field)} for key, field in value.items()]}}
    return {"stringValue" if isinstance(value, str) else "doubleValue": value}


def otlp(trace_id, spans):
    """A request for each span, as a collector's file has them, under a server's span that says nothing."""
    for n, attributes in enumerate([{"session.id": trace_id[0]}, *spans]):
        span = {"traceId": trace_id, "spanId": f"s{n}", "parentSpanId": "s0" if n else "", "startTimeUnixNano": f"1{n}"}
        span["attributes"] = any_value(attributes)["kvlistValue"]["values"]
        yield {"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": [span]}]}]}


OPERATION, MESSAGES = "gen_ai.operation.name", CHATS["opentelemetry"]
CHAT = {OPERATION: "chat", "gen_ai.input.messages": MESSAGES[:1], "gen_ai.output.messages": MESSAGES[-1:]}
SEARCH = {OPERATION: "retrieval", "gen_ai.retrieval.query.text": Q, "gen_ai.retrieval.documents": json.dumps(HITS)}
OPENINFERENCE = {
    "openinference.span.kind": "LLM",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.content": Q,
    "llm.input_messages.1.message.role": "tool",
    "llm.input_messages.1.message.content": json.dumps(HITS),
    "llm.output_messages.0.message.role": "assistant",
    "llm.output_messages.0.message.contents.0.message_content.type": "text",
    "llm.output_messages.0.message.contents.0.message_content.text": A,
}


@pytest.mark.parametrize(
    "spans",
    [
        [SEARCH, CHAT],
        [{OPERATION: "execute_tool", "gen_ai.tool.call.result": HITS}, CHAT],
        [CHAT | {"gen_ai.input.messages": json.dumps(MESSAGES[:-1])}],
        [SEARCH, {OPERATION: "chat", "gen_ai.completion.0.role": "assistant", "gen_ai.completion.0.content": A}],
        [OPENINFERENCE],
        [
            {OPERATION: "execute_tool", "gen_ai.tool.call.result": P[0]},
            CHAT | {"gen_ai.input.messages": [said("user", "Dogs?"), said("tool", P[1]), said("user", Q)]},
        ],
    ],
)
def test_otlp(spans):
    requests = [request for name in ("a1", "a2", "b1", "b2") for request in otlp(name, spans)]
    whole = {"resourceSpans": [resource for request in requests for resource in request["resourceSpans"]]}
    Path("a.json").write_text(json.dumps(whole, indent=1))
    for name in ("a.json", write_rows("a.jsonl", requests)):
        assert read(name) == [(Q, P, A)] * 4
        first, second, third, _ = (item.group for item in load(name)[0])
        assert first == second != third


def langsmith(name, conversation):
    run = {"id": name, "run_type": "chain", "session_id": f"project {name < 'c'}", "inputs": {"question": Q}}
    return [run | {"outputs": {"answer": A, "context": P}, "extra": {"metadata": {"thread_id": conversation}}}]


def mlflow(name, conversation):
    search = {"span_id": "s", "span_type": "RETRIEVER", "outputs": HITS}
    return [
        {"trace_id": name, "response": A, "spans": [search], "trace_metadata": {"mlflow.trace.session": conversation}}
    ]


@pytest.mark.parametrize("tool", [langsmith, mlflow, lambda name, session: trace(HITS, name, sessionId=session)])
def test_a_tools_conversations_are_groups(tool):
    corpus, _ = load(
        [row for name, conversation in zip("abcd", "xyzx", strict=True) for row in tool(name, conversation)]
    )
    groups = [item.group for item in corpus]
    assert groups[0] == groups[3] and len(set(groups)) == 3


@pytest.mark.parametrize(
    "logged",
    [
        f"<think>\nMaybe €9.\n</think>\n\n{A}",
        f" <Thinking>Maybe €9.</Thinking><think></think>{A}",
        f"Maybe €9\n</think>\n{A}",
        f"[THINK]Maybe €9.[/THINK]{A}",
        f"<reasoning>Maybe €9.</reasoning>\n<answer>\n{A}\n</answer>",
        f"<|channel|>analysis<|message|>Maybe €9.<|end|><|start|>assistant<|channel|>final<|message|>{A}",
    ],
)
def test_reasoning_is_left_out_and_spans_and_edits_follow(logged):
    spans = [[logged.index(amount), logged.index(amount) + 2] for amount in ("€9", "€6")]
    row = {"context": P, "answer": logged}
    edits = [row | {"edited_answer": logged.replace(amount, "€7")} for amount in ("€6", "€9")]
    corpus, info = load([row | {"spans": spans}, row | {"spans": spans[:1]}, *edits])
    assert {item.answer for item in corpus} == {A} and info.with_reasoning == 4
    assert [A[span.start : span.end] for span in corpus[0].spans] == ["€6"]
    assert [item.hallucinated for item in corpus] == [True, False, None, None]
    assert [item.edited_answer for item in corpus[2:]] == ["It is €7.", None]


@pytest.mark.parametrize(
    "answer",
    ["It writes between <think> and </think> tags.", "Like this:\n```\n<think>Hm.</think>\n```", "Use `</think>`\n"],
)
def test_an_answer_about_the_tags_is_left_alone(answer):
    assert read([{"context": P, "answer": answer}]) == [(None, P, answer)]


def test_long_reasoning_is_no_long_answer_and_reasoning_alone_is_counted():
    corpus, info = load(
        [{"context": P, "answer": text} for text in (f"<think>{'Hm. ' * 20_000}</think>{A}", "<think>Hm")]
    )
    assert ([item.answer for item in corpus], info.left_out) == ([A], {"only reasoning": 1})


def test_an_answer_that_was_logged_as_an_object():
    row = {"question": json.dumps({"query": Q, "top_k": 3}), "context": P}
    assert read([row | {"answer": json.dumps({"answer": A, "confidence": 0.9})}]) == [(Q, P, A)]
    reasoned = json.dumps({"answer": "Yes", "fare": 6})
    assert read([row | {"answer": reasoned}]) == [(Q, P, reasoned)]
