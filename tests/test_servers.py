"""The judge and the http detector against a loopback server that misbehaves as real ones do."""

import math
import socket
from pathlib import Path

import pytest

import perturb
from perturb.chat import transport
from perturb.errors import BadInput, Unavailable
from perturb.scoring.cache import Cache
from perturb.scoring.spec import prepare
from tests.helpers import loaded, text, verdict
from tests.server import GOOD, Reply, audit, chat, pairs_file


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
        ('{"reason": "The source says "ten", not "nine".", "supported": false}', 1),
        ('```json\n{\n "supported": true,\n "reason": "A 5" pipe, as stated"\n}\n```', 0),
        ('{"reason": "it claims "supported": true of itself", "supported": false}', 1),
        ('{"reason": "it costs \\$5", "supported": true}', 0),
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
        (chat("", finish_reason="length"), "max_tokens=99", "max_tokens", "length"),
        (chat('{"reason": "it has {"supported": true} in it", "supported": false}'), "", "disagree", "in it"),
        (chat('{"reason": "it has {"supported": true} in', finish_reason="length"), "max_tokens=99", "raise", "it has"),
        (chat('{"reason": "it says "ten"", "supported": maybe}'), "", "neither true nor false", "maybe"),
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
    run = perturb.run(data=pairs_file(2), kinds="given", detectors=judge, out="run")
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
    cli(*audit(f"{judge} version=1", 3), status=3)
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
    assert words in cli(*audit(judge), status=3).stderr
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
    run = perturb.run(data=pairs_file(1), kinds="given", detectors=f"{judge} samples=4", out="run")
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


def test_a_reason_with_unescaped_quotes_is_kept(server, judge):
    server.script = [chat('{"reason": "It says "ten", not "nine".", "score": 1}')]
    result = verdict(f"{judge} scale=0-5")
    assert (result.score, result.reason) == (0.8, 'It says "ten", not "nine".')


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


CHECKS = {
    "checks": [
        {"type": "RELEVANCE", "id": "1", "p": 0.9, "on": False},
        {"type": "GROUNDING", "id": "2", "p": 0.25, "on": True, "label": "not-grounded"},
    ],
    "wanted": {"x-score": 0.25},
    "pairs": [{"a": 1, "b": 2, "p": 0.9}, {"a": 2, "b": 2, "p": 0.25}],
}


@pytest.mark.parametrize(
    "path",
    [
        "checks[?type=='GROUNDING'].p|[0]",
        "checks[?type!='RELEVANCE'].p|[0]",
        "checks[?type=='GROUNDING'].p",
        "checks[?label=='not-grounded'].p",
        "checks[?on==true].p",
        """"checks[?type == 'GROUNDING'].p | [0]\"""",
        "pairs[?a==b].p|[0]",
        "path.jmespath",
    ],
)
def test_a_path_with_quotes_is_read_as_it_is_typed(server, path):
    Path("path.jmespath").write_text("checks[?id == '2'].p | [0]\n")
    server.script = [Reply(CHECKS)]
    assert verdict(f"http url={server.url} high=supported score={path}").score == 0.25


@pytest.mark.parametrize(
    "path", ['wanted."x-score"', "checks[?id=='2'].p", "checks[?p<0.5].p", "checks[?contains(type,'GROUND')].p"]
)
def test_lost_quotes_get_a_spelling_that_works(server, path):
    server.script = [Reply(CHECKS)]
    spec = f"http url={server.url} high=supported"
    try:
        message = verdict(f"{spec} score={path}").error
    except BadInput as error:
        message = str(error)
    spelling = message.partition("were lost, write ")[2].partition(" in the spec")[0]
    assert verdict(f"{spec} {spelling}").score == 0.25


def test_a_changed_path_file_is_another_detector(server):
    def fingerprint(path):
        Path("path.jmespath").write_text(path)
        return prepare(f"http url={server.url} high=supported score=path.jmespath").info.fingerprint

    assert fingerprint("a") != fingerprint("b")
