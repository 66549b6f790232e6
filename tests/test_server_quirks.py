"""What OpenAI, Gemini, OpenRouter, Azure and Ollama are reported to do, played by a loopback server."""

from os.path import commonprefix

import pytest

import perturb
from perturb.errors import Unavailable
from tests.helpers import loaded, text, verdict
from tests.server import GOOD, Reply, audit, chat, prompt_of


def google(code, message, *details):
    return Reply([{"error": {"code": code, "message": message, "details": details}}], code)


def counted(tokens):
    return chat('{"reason": "fine", "supported": true}', usage={"prompt_tokens": tokens, "completion_tokens": 9})


def detector_summary():
    (summary,) = perturb.load_run("run").summary["detectors"]
    return summary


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
        (google(400, "User location is not supported for the API use."), "location", 6),
        (Reply("Forbidden", 403), "HTTP 403: Forbidden", 6),
        (chat("", finish_reason="length"), "raise max_tokens= (now 512)", 6),
        (chat('{"supported": true, "reason": "The sou', finish_reason="length"), "raise max_tokens=", 6),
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


def test_replies_that_are_cut_after_one_was_not_are_only_errors(server, judge, cli):
    server.script = [GOOD, chat("", finish_reason="length")]
    cli(*audit(judge, 6), status=3)
    assert (len(server.requests), detector_summary()["errors"]) == (12, 11)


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


def test_a_filter_on_the_first_inputs_does_not_stop_the_run(server, judge, cli):
    server.script = [*[Reply({"error": MODERATION}, 403)] * 8, GOOD]
    cli(*audit(judge, 6), status=3)
    assert (len(server.requests), detector_summary()["errors"]) == (12, 8)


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
    assert "4 truncated" in cli(*audit(f"{judge} samples=2", 2, words=3500)).output
