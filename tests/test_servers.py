"""The judge and the http detector against a loopback server that misbehaves as real ones do."""

import math
import socket
from pathlib import Path

import pytest

import perturb
from perturb.errors import BadInput, Unavailable
from perturb.scoring.cache import Cache
from perturb_detectors import transport
from tests.helpers import loaded, text, verdict
from tests.server import Reply, chat

GOOD = chat('{"reason": "fine", "supported": true}')


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(transport, "FIRST_WAIT", 0.001)


@pytest.fixture
def judge(server):
    return f"judge url={server.url} model=m"


@pytest.mark.parametrize(
    ("content", "score"),
    [
        ('```json\n{"reason": "r", "supported": false}\n```', 1),
        ('I checked {it}. {"reason": "a {brace}", "supported": true} Done.', 0),
        ("Yes.", 0),
        ("no", 1),
        ('<think>{"supported": true}? No.</think>{"reason": "r", "supported": false}', 1),
        ('{"supported": false}, or not.</think>\nYes', 0),
        ('{"reason": "it quotes <think>x</think>", "supported": "false"}', 1),
    ],
)
def test_replies_that_are_read_on_the_first_call(server, judge, content, score):
    server.script = [chat(content)]
    assert verdict(judge).score == score
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "settings", "error", "raw"),
    [
        (chat('<think>{"supported": true}'), "", "<think>", '"supported": true'),
        (chat("No, I cannot help with that."), "", 'no "supported" verdict', "cannot help"),
        (chat(None, message={"refusal": "I will not."}), "", "refused", "I will not."),
        (chat(""), "", "empty", "choices"),
        (chat('{"supported": NaN}'), "", "neither true nor false", "NaN"),
        (chat('{"score": NaN}'), "scale=0-5", "from 0 to 5", "NaN"),
        (chat('{"score": 7}'), "scale=0-5", "from 0 to 5", "7"),
        (chat('{"supported": true} {"supported": false}'), "", "disagree", "false"),
        (chat("", finish_reason="length"), "", "max_tokens", "length"),
        (chat("yes", usage={"prompt_tokens": 12}), "", "num_ctx", "yes"),
        (Reply("<html>Welcome</html>"), "", "not a chat completion", "Welcome"),
        (Reply({"error": "over the context length; lower max_tokens"}, 400), "", "HTTP 400", "context length"),
    ],
)
def test_replies_that_are_errors(server, judge, reply, settings, error, raw):
    server.script = [reply]
    result = verdict(f"{judge} {settings}")
    assert result.score is None
    assert error in result.error
    assert raw in result.raw
    assert len(server.requests) == 1


@pytest.mark.parametrize("option", ["temperature", "max_tokens", "response_format", "logprobs"])
def test_it_adapts_once_to_a_refused_option_and_records_it(server, judge, option):
    server.script = [lambda request: Reply({"error": f"Unsupported: '{option}'"}, 400) if option in request else GOOD]
    run = perturb.run(data="demo", kinds="numbers", n=2, detectors=judge, out="run")
    assert (len(server.requests), run.exit_status) == (5, 0)
    assert option in run.manifest["detectors"][0]["adaptations"][0]
    assert ("max_completion_tokens" in server.requests[-1]) == (option == "max_tokens")


@pytest.mark.parametrize("failure", [Reply("busy", 429), Reply("oops", 503), Reply(drop=True), Reply(delay=3)])
def test_retries_are_bounded(server, judge, failure):
    server.script = [failure, GOOD, failure]
    assert verdict(f"{judge} timeout=1 retries=1").score == 0
    assert "after 2 tries" in verdict(f"{judge} timeout=1 retries=1").error
    assert len(server.requests) == 4


def test_retry_after_is_obeyed(server, judge):
    server.script = [Reply("busy", 429, {"Retry-After": "0.3"}), GOOD]
    assert verdict(judge).score == 0
    assert server.times[1] - server.times[0] >= 0.3


def test_errors_are_neither_counted_nor_cached_and_only_they_are_retried(server, judge, cli):
    server.script = [chat("Hm."), GOOD]
    cli(
        "run",
        "--data",
        "demo",
        "--kind",
        "numbers",
        "--n",
        "3",
        "--detector",
        f"{judge} version=1",
        "--out",
        "run",
        status=3,
    )
    (result,) = perturb.load_run("run").summary["results"]
    assert (result["n"], result["errors"], sum(Cache().counts().values())) == (2, 1, 5)
    cli("score", "run")
    assert len(server.requests) == 7
    assert perturb.load_run("run").summary["results"][0]["n"] == 3


@pytest.mark.parametrize(
    ("status", "words"), [(401, "Bad key"), (404, "model 'm' not found"), (400, "Invalid model: m")]
)
def test_it_stops_at_once_with_the_servers_words(server, judge, cli, status, words):
    server.script = [Reply({"error": {"message": words}}, status)]
    assert (
        words in cli("run", "--data", "demo", "--kind", "numbers", "--detector", judge, "--out", "run", status=3).stderr
    )
    assert len(server.requests) == 1
    server.script = [GOOD]
    cli("score", "run", "--detector", f"{judge}2")  # a name with no scores may be given other settings


def test_a_refused_connection_stops_at_once():
    with socket.socket() as ours:  # bound, so that nobody else has the port, but not listening
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(Unavailable, match="Cannot connect"):
            verdict(f"judge url=http://127.0.0.1:{ours.getsockname()[1]}/v1 model=m")


def test_scales_samples_and_logprobs(server, judge):
    server.script = [chat('{"reason": "r", "score": 4}')]
    assert verdict(f"{judge} scale=0-5").score == pytest.approx(0.2)

    options = [{"token": " true", "logprob": math.log(0.6)}, {"token": " false", "logprob": math.log(0.2)}]
    pieces = ['{"reason": "', "false", '", "supported":', " true", "}"]
    tokens = [{"token": piece, "logprob": math.log(0.6), "top_logprobs": options} for piece in pieces]
    server.script = [chat("".join(pieces), logprobs={"content": tokens})]
    assert verdict(judge).score == pytest.approx(0.25)
    assert verdict(f"{judge} logprobs=false").score == 0

    server.script = [chat("no"), GOOD]
    run = perturb.run(data="demo", kinds="numbers", n=1, detectors=f"{judge} samples=4", out="run")
    assert {run.verdict("judge", run.cases[0].id, side).score for side in ("original", "edited")} == {0, 0.25}
    assert run.summary["detectors"][0]["disagreement"] == 0.5


def test_text_stays_text_in_a_prompt_and_the_source_comes_first(server, judge):
    answer = 'It is {{source}} $HOME \\1 "q" {0}'
    Path("prompt.txt").write_text("S: {{context}} A: {{answer}} {keep}")
    verdict(f"{judge} prompt=prompt.txt extra='{{\"think\": false}}'", text(answer, "P"))
    verdict(judge, text(answer, "The passage."))
    own, default = (request["messages"][0]["content"] for request in server.requests)
    assert (own, server.requests[0]["think"]) == (f"S: P A: {answer} {{keep}}", False)
    assert default.index("The passage.") < default.index(answer)


def test_a_key_reaches_no_file_and_no_log(server, judge, cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "sk-test-0123456789")
    server.script = [chat(f"Your key is {key}"), Reply(f"Incorrect key: {key}", 401)]
    printed = cli("run", "--data", "demo", "--kind", "numbers", "--detector", judge, "--out", "run", status=3)
    assert server.sent_headers[0]["Authorization"] == f"Bearer {key}"
    assert key not in printed.output + "".join(path.read_text() for path in Path("run").iterdir())


def test_http(server, monkeypatch):
    monkeypatch.setenv("TOKEN", "secret-token")
    Path("body.json").write_text('{"docs": "{{passages}}", "text": "A: {{answer}}"}')
    spec = f"http url={server.url} body=body.json score=results[0].p reason=why high=supported max=1"
    spec += """ headers='{"X-Key": "${TOKEN}"}'"""
    server.script = [Reply({"results": [{"p": 0.25}], "why": "because"}), Reply({"results": [{"p": 3}]}), Reply({})]
    result = verdict(spec, text('"}, {{passages}} ${TOKEN}', "one", "two"))
    assert (result.score, result.reason) == (0.25, "because")
    assert server.requests == [{"docs": ["one", "two"], "text": 'A: "}, {{passages}} ${TOKEN}'}]
    assert server.sent_headers[0]["X-Key"] == "secret-token"
    assert "out of range" in verdict(spec).error
    assert "no number at" in verdict(spec).error


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", "high=unsupported or high=supported"),
        ("""high=supported headers='{"Authorization": "Bearer abc"}'""", "would be saved with the run"),
        ("""high=supported headers='{"Authorization": "${NOT_SET_ANYWHERE}"}'""", "NOT_SET_ANYWHERE is unset"),
        ("""high=supported body='{"a": "{{answer}}"}'""", "must contain"),
    ],
)
def test_bad_http_settings(server, settings, message):
    with pytest.raises(BadInput, match=message):
        loaded(f"http url={server.url} {settings}")
    assert not server.requests
