"""Each preset against a loopback mock of what its maker documents. No real service or model is called."""

import json
import re

import pytest

from perturb.errors import BadInput, Unavailable
from perturb.scoring.spec import prepare
from tests.helpers import audit, plans, text, verdict
from tests.server import Reply, chat

KEY = "made-up-key-0123"
BAD_REQUEST = Reply({"error": {"message": "Bad request"}}, 400)


def is_grounded(answer, *sources):
    return set(re.findall(r"\d+", answer)) <= set(re.findall(r"\d+", " ".join(sources)))


def guardian(role, good, bad):
    """Like Ollama's templates, it passes over a message whose role it does not know."""

    def reply(request):
        texts = {message["role"]: message["content"] for message in request["messages"]}
        is_asked = texts["system"] == "groundedness"
        return chat(bad if is_asked and not is_grounded(texts["assistant"], texts.get(role, "")) else good)

    return reply


def bespoke(request):
    document, claim = re.fullmatch(r"Document: (.*)\nClaim: (.*)", request["messages"][-1]["content"], re.S).groups()
    return chat("Yes" if is_grounded(claim, document) else "No")


def lynx(request):
    (message,) = request["messages"]
    document, answer = re.search(
        r"\n--\nDOCUMENT:\n(.*)\n\n--\nANSWER:\n(.*)\n\n--\n", message["content"], re.S
    ).groups()
    score = "PASS" if is_grounded(answer, document) else "FAIL"
    return chat(f"""{{"REASONING": ['The DOCUMENT gives a "figure".'], "SCORE": {score}}}""")


def azure(request):
    if request["task"] != "Summarization" and not (request["task"] == "QnA" and request["qna"]["query"]):
        return BAD_REQUEST
    ungrounded = not is_grounded(request["text"], *request["groundingSources"])
    details = [{"text": request["text"]}] * ungrounded
    return Reply(
        {"ungroundedDetected": ungrounded, "ungroundedPercentage": 0.1 * ungrounded, "ungroundedDetails": details}
    )


def bedrock(request):
    texts = {block["text"]["qualifiers"][0]: block["text"]["text"] for block in request["content"]}
    if request["source"] != "OUTPUT" or not all(map(texts.get, ("grounding_source", "query", "guard_content"))):
        return BAD_REQUEST
    score = 0.9 if is_grounded(texts["guard_content"], texts["grounding_source"]) else 0.6
    filters = [{"type": "RELEVANCE", "score": 1.0}, {"type": "GROUNDING", "threshold": 0.7, "score": score}]
    return Reply({"action": "NONE", "assessments": [{"contextualGroundingPolicy": {"filters": filters}}]})


def vertex(request):
    facts = [fact["factText"] for fact in request["facts"]]
    return Reply({"supportScore": 0.98 if is_grounded(request["answerCandidate"], *facts) else 0.02, "claims": []})


CHAT = "/v1/chat/completions", ("Authorization", None)
BEARER = ("Authorization", f"Bearer {KEY}")
SERVICES = {
    "granite-guardian": (
        guardian("documents", "<think>\n</think>\n<score> no </score>", "<score> yes </score>"),
        *CHAT,
    ),
    "granite-guardian-3.0": (guardian("context", "No", "Yes"), *CHAT),
    "bespoke-minicheck": (bespoke, *CHAT),
    "lynx": (lynx, *CHAT),
    "azure": (
        azure,
        "/contentsafety/text:detectGroundedness?api-version=2024-09-15-preview",
        ("Ocp-Apim-Subscription-Key", KEY),
    ),
    "bedrock": (bedrock, "/guardrail/g1/version/2/apply", BEARER),
    "vertex": (vertex, "/v1/projects/p1/locations/global/groundingConfigs/default_grounding_config:check", BEARER),
}


@pytest.fixture
def preset(server, monkeypatch):
    """Serve a preset's mock, and return its spec. It always has `url=`, so that nothing goes to a default address."""
    keys = dict.fromkeys(["CONTENT_SAFETY_KEY", "AWS_BEARER_TOKEN_BEDROCK", "GOOGLE_ACCESS_TOKEN"], KEY)
    places = {"BEDROCK_GUARDRAIL_ID": "g1", "BEDROCK_GUARDRAIL_VERSION": "2", "GOOGLE_CLOUD_PROJECT": "p1"}
    for name, value in (keys | places | {"OPENAI_API_KEY": "not-for-presets"}).items():
        monkeypatch.setenv(name, value)

    def serve(name):
        server.script = [SERVICES[name][0]]
        return f"{name} url={server.url if SERVICES[name][1] == CHAT[0] else server.url.removesuffix('v1')}"

    return serve


@pytest.mark.parametrize("question", [None, "What does it cost?"])
@pytest.mark.parametrize("name", SERVICES)
def test_every_edit_is_flagged_and_no_original(server, preset, name, question):
    run = audit(plans(3, question=question), preset(name))
    (result,) = run.summary["results"]
    assert (result["n"], result["newly_flagged"], result["errors"]) == (3, 3, 0)
    _, path, (header, value) = SERVICES[name]
    assert (set(server.paths), {headers[header] for headers in server.sent_headers}) == ({path}, {value})
    assert len(server.requests) == 8 + 6
    assert run.manifest["detectors"][0]["spec"] == prepare(preset(name)).info.spec


@pytest.mark.parametrize(
    ("mock", "message"),
    [
        (guardian("documents", "yes", "no"), "the wrong way round"),
        (guardian("context", "no", "yes"), "without telling them apart"),
        (chat("Hello!"), "failed on plain pairs"),
    ],
)
def test_a_preset_stops_before_the_audit_if_the_plain_pairs_go_wrong(server, preset, mock, message):
    spec, server.script = preset("granite-guardian"), [mock]
    with pytest.raises(Unavailable, match=message):
        audit(plans(3), spec)
    assert "Plan 100" not in json.dumps(server.requests)
    audit(plans(3), f"{spec} try_first=false")
    assert len(server.requests) == 8 + 6


@pytest.mark.parametrize(
    ("name", "fits", "too_large"),
    [
        ("azure", text("a" * 7500), text("a" * 7501)),
        ("azure", text("a", "b" * 55_000), text("a", "b" * 30_000, "c" * 30_000)),
        ("bedrock", text("a", question="q" * 1000), text("a", question="q" * 1001)),
        ("vertex", text("a", *["b"] * 200), text("a", *["b"] * 201)),
        ("vertex", text("a", "b" * 10_000), text("a", "b", "c" * 10_001)),
        ("lynx", text("a", "b " * 5000), text("a", "b " * 8000)),
    ],
)
def test_a_text_beyond_a_limit_is_an_error_and_is_not_sent(server, preset, name, fits, too_large):
    assert verdict(preset(name), fits).error is None
    assert "too large" in verdict(preset(name), too_large).error
    assert len(server.requests) == 1


def test_a_prompt_that_the_server_counts_beyond_the_models_window_is_an_error(server, preset):
    spec, server.script = preset("lynx"), [chat("PASS", usage={"prompt_tokens": 8100})]
    assert "prompt_tokens is 8,100" in verdict(spec).error


def test_bespoke_minicheck_scores_an_answer_as_its_worst_claim(server, preset):
    answer = "The lamp costs $40. It weighs 3 kg."
    run = audit(
        [{"context": answer, "answer": answer, "edited_answer": answer.replace("3", "8")}], preset("bespoke-minicheck")
    )
    claims = {request["messages"][-1]["content"].partition("Claim: ")[2] for request in server.requests[8:]}
    assert claims == {"The lamp costs $40.", "It weighs 3 kg.", "It weighs 8 kg."}
    assert run.verdict("bespoke-minicheck", run.cases[0].id, "edited").score == 1


def test_a_body_can_hold_one_object_for_each_passage(server):
    body = {"a": "{{answer}}", "docs": ["first", {"id": "{{passage_id}}", "parts": [1], "text": "{{passage}}"}]}
    spec = f"http url={server.url} high=supported body="
    verdict(f"{spec}'{json.dumps(body)}'", text("A", "one", "{{answer}}", passage_ids=["x", "y"]))
    each = [{"id": "x", "parts": [1], "text": "one"}, {"id": "y", "parts": [1], "text": "{{answer}}"}]
    assert server.requests == [{"a": "A", "docs": ["first", *each]}]
    with pytest.raises(BadInput, match="inside a list"):
        prepare(spec + """'{"a": "{{answer}}", "b": "{{passage}}"}'""")


def test_another_guardrail_is_another_checker(preset, monkeypatch):
    first = prepare(preset("bedrock")).info.fingerprint
    monkeypatch.setenv("BEDROCK_GUARDRAIL_ID", "g2")
    assert prepare(preset("bedrock")).info.fingerprint != first
