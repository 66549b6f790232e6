"""What OpenAI, Gemini, OpenRouter, Azure and Ollama are reported to do, played by a loopback server."""

import json
import re
from os.path import commonprefix

import pytest

import perturb
from perturb.errors import Unavailable
from tests.helpers import loaded, text, verdict
from tests.server import GOOD, Reply, audit, chat, pairs_file, prompt_of


def google(code, message, *details):
    return Reply([{"error": {"code": code, "message": message, "details": details}}], code)


def counted(tokens):
    return chat('{"reason": "fine", "supported": true}', usage={"prompt_tokens": tokens, "completion_tokens": 9})


@pytest.fixture
def judge(server):
    return f"judge url={server.url} model=m"


@pytest.mark.parametrize("concurrency", [1, 8])
@pytest.mark.parametrize(
    "refusal",
    [
        Reply({"error": {"message": "You are not allowed to request logprobs from this model"}}, 403),
        google(400, "Logprobs is not enabled for models/m"),
    ],
)
def test_refused_logprobs_are_left_out_and_recorded_once(server, judge, cli, refusal, concurrency):
    server.script = [lambda request: refusal if "logprobs" in request or "top_logprobs" in request else GOOD]
    cli(*audit(f"{judge} concurrency={concurrency}", 8))
    assert len(server.requests) <= 16 + concurrency
    assert perturb.load_run("run").manifest["detectors"][0]["adaptations"] == [
        "the server refused logprobs: left it out"
    ]


@pytest.mark.parametrize(
    ("reply", "cause", "calls"),
    [
        (google(400, "API key not valid. Please pass a valid API key.", {"reason": "API_KEY_INVALID"}), "API key", 1),
        (google(400, "API key expired. Please renew the API key."), "expired", 1),
        (Reply({"error": "Incorrect API key provided"}, 400), "Incorrect API key", 1),
        (google(400, "User location is not supported for the API use."), "location", 10),
        (Reply("Forbidden", 403), "HTTP 403: Forbidden", 10),
        (chat("", finish_reason="length"), "raise max_tokens= (now 16384)", 40),
        (Reply({"error": {"message": "No endpoints found"}}), "No endpoints found", 10),
        (Reply({"error": {"code": 402, "message": "Insufficient credits"}}), "Insufficient credits", 1),
        (chat("It depends."), "verdict", 10),
        (Reply({"error": {"message": "max_tokens is too large: 512."}}, 400), "max_tokens is too large", 10),
        (Reply({"error": {"message": "`max_tokens` must be less than or equal to `256`"}}, 400), "less than", 10),
    ],
)
def test_what_fails_every_input_stops_the_run_with_its_cause(server, judge, cli, reply, cause, calls):
    server.script = [reply]
    assert cause in cli(*audit(judge, 15), status=3).stderr
    assert len(server.requests) == calls


def test_a_service_that_forbids_everything_stops_the_run(server, cli):
    server.script = [Reply("Forbidden", 403)]
    assert "HTTP 403" in cli(*audit(f"http url={server.url} high=supported", 15), status=3).stderr
    assert len(server.requests) <= 10


@pytest.mark.parametrize(("words", "calls"), [("Your credit balance is too low", 2), ("Please top up", 11)])
def test_a_balance_that_is_spent_after_one_success_stops_the_run(server, judge, cli, words, calls):
    server.script = [GOOD, Reply({"error": {"message": words}}, 400)]
    assert words in cli(*audit(judge, 30), status=3).stderr
    assert len(server.requests) == calls


@pytest.mark.parametrize(
    "failure",
    [
        Reply({"error": {"code": 429, "message": "Rate limited upstream"}}),
        chat('{"supported": fal', "error", error={"code": 502, "message": "Provider disconnected"}),
    ],
)
def test_an_error_inside_a_200_is_retried(server, judge, monkeypatch, failure):
    monkeypatch.setattr("tenacity.nap.time.sleep", lambda _: None)
    server.script = [failure, GOOD]
    assert (verdict(judge).score, len(server.requests)) == (0, 2)


def groq(generation):
    error = {"message": "Failed to generate JSON.", "code": "json_validate_failed", "failed_generation": generation}
    return Reply({"error": error}, 400)


@pytest.mark.parametrize(
    "cut",
    [chat("", "length"), chat("<think>Yes, or", "length"), groq("max completion tokens reached before a document")],
)
def test_a_thinking_model_gets_more_room_and_keeps_it(server, judge, cli, cut):
    server.script = [lambda request: GOOD if request["max_tokens"] > 3000 else cut]
    cli(*audit(judge, 2))
    assert [request["max_tokens"] for request in server.requests] == [512, 2048, 8192, 8192, 8192, 8192]
    assert "max_tokens to 8192" in perturb.load_run("run").manifest["detectors"][0]["adaptations"][0]


@pytest.mark.parametrize("settings", ["max_tokens=512", """extra='{"max_tokens": 512}'"""])
def test_the_users_own_max_tokens_is_not_raised(server, judge, settings):
    server.script = [chat("", "length")]
    assert "(now 512)" in verdict(f"{judge} {settings}").error
    assert len(server.requests) == 1


@pytest.mark.parametrize("proxied", [False, True])
def test_the_models_text_in_an_error_is_not_taken_for_the_servers(server, judge, proxied):
    reply = groq("The oven temperature is wrong, says the content filter.")
    wrapped = Reply({"error": {"message": "Provider error", "metadata": {"raw": json.dumps(reply.body)}}}, 400)
    server.script = [wrapped if proxied else reply, GOOD]
    failed, scored = loaded(judge).score([text("One."), text("Two.")])
    assert (failed.error[:8], scored.score, server.requests[1]["temperature"]) == ("HTTP 400", 0, 0)


def test_the_schema_of_a_scale_has_no_enum_of_integers(server, judge):
    refusal, good = google(400, "Invalid value at 'enum[0]' (TYPE_STRING), 0"), chat('{"score": 5}')
    server.script = [lambda request: refusal if "enum" in str(request["response_format"]) else good]
    assert verdict(f"{judge} scale=0-5").score == 0


def test_the_responses_api_gets_a_clear_message(server, cli):
    assert "Remove /responses" in cli(*audit(f"judge url={server.url}/responses/ model=m"), status=2).stderr
    assert not server.requests


def test_a_retry_delay_in_the_body_is_waited_for(server, judge, monkeypatch):
    waits = []
    monkeypatch.setattr("tenacity.nap.time.sleep", waits.append)
    retry_info = {"@type": "type.googleapis.com/google.rpc.RetryInfo"}
    server.script = [google(429, "You exceeded your current quota", retry_info | {"retryDelay": "71.5s"}), GOOD]
    assert verdict(judge).score == 0
    assert max(waits) == 71.5

    server.script = [google(429, "You exceeded your current quota", retry_info | {"retryDelay": "7200s"})]
    with pytest.raises(Unavailable, match="a wait of 7200 seconds"):
        verdict(judge)


MODERATION = {
    "message": "m requires moderation",
    "metadata": {"reasons": ["harassment"], "flagged_input": "temperature"},
}
AZURE = {
    "message": "The response was filtered. " * 20,
    "code": "content_filter",
    "innererror": {"content_filter_result": {"hate": {"filtered": False}, "violence": {"filtered": True}}},
}


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (Reply({"error": MODERATION}, 403), "content filter (harassment)"),
        (Reply({"error": AZURE}, 400), "content filter (violence)"),
        (
            chat(None, "content_filter", content_filter_results={"self_harm": {"filtered": True}}),
            "content filter (self_harm)",
        ),
        (Reply({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}), "PROHIBITED_CONTENT"),
        (Reply("<title>Stopped by the Acme firewall</title>", 403), "Acme firewall"),
        (Reply({"detail": [{"msg": "bad text", "input": "An invalid API key; temperature"}]}, 422), "bad text"),
    ],
)
def test_one_blocked_input_is_one_error_and_the_rest_is_scored(server, judge, cli, reply, named):
    server.script = [reply, GOOD]
    cli(*audit(judge, 3), status=3)
    run = perturb.load_run("run")
    verdicts = [run.verdict("judge", case.id, side) for case in run.cases for side in ("original", "edited")]
    (error,) = {one.error for one in verdicts if one and one.error}
    assert named in error
    assert (len(server.requests), run.manifest["detectors"][0]["adaptations"]) == (6, [])


def test_a_filter_on_most_inputs_does_not_stop_the_run(server, judge):
    blocked = Reply({"error": MODERATION}, 403)
    server.script = [lambda request: GOOD if re.search(r"Shop [147] ", prompt_of(request)) else blocked]
    run = perturb.run(data=pairs_file(10), kinds="given", n="all", detectors=judge, out="run")
    verdicts = [run.verdict("judge", case.id, side) for case in run.cases for side in ("original", "edited")]
    assert sum(one.score is not None for one in verdicts if one) == 6


def test_a_count_of_uncached_tokens_alone_is_scored(server, judge):
    seen = [""]

    def only_the_uncached(request):
        prompt = prompt_of(request)
        cached = max(len(commonprefix([prompt, earlier])) for earlier in seen)
        seen.append(prompt)
        return counted(max(1, int(1.3 * len(prompt[cached:].split()))))

    server.script = [only_the_uncached]
    half = "word " * 600
    inputs = [text("Ten.", half + half), text("Nine.", half + half), text("Nine.", f"{half}nine {half}")]
    for _ in ("a cold cache", "one that an earlier run filled"):
        assert [(one.score, one.truncated) for one in loaded(judge).score(inputs)] == [(0, False)] * 3


@pytest.mark.parametrize(
    ("words", "read", "truncated", "scored"),
    [
        (3500, 4096, True, True),
        (3500, 4095, True, True),
        (2000, 2050, True, True),
        (9000, 4096, True, False),
        (9000, 2051, True, False),
        (900, 512, True, False),
        (9000, 3333, True, False),
        (3000, 4131, False, True),
        (330, 512, False, True),
    ],
)
def test_a_prompt_cut_to_a_window_is_marked(server, judge, words, read, truncated, scored):
    server.script = [counted(read)]
    inputs = [text(answer, "word " * words) for answer in ("Ten.", "Nine.")]
    for result in loaded(judge).score(inputs):
        assert (result.truncated, result.score is not None) == (truncated, scored)
        assert scored or "num_ctx" in result.error


@pytest.mark.parametrize("settings", ["", "samples=2", "per=claim"])
def test_with_no_count_of_tokens_truncation_is_unknown(server, judge, cli, settings):
    cli(*audit(f"{judge} {settings}", 1))
    run = perturb.load_run("run")
    assert run.verdict("judge", run.cases[0].id, "edited").truncated is None


def test_truncation_is_counted_beside_the_detector_also_with_samples(server, judge, cli):
    server.script = [counted(4096)]
    assert "4 truncated" in cli(*audit(f"{judge} samples=2", 2, words=3500), "--full").output
