"""A key reaches its server, and nothing else: no file, no cache, no message."""

import html
import json
import logging
import shlex
from base64 import b64encode
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote, urlsplit

import pytest

from perturb.errors import BadInput, Unavailable
from perturb.records import Item
from perturb.scoring.spec import prepare
from perturb.writers.base import Request
from perturb.writers.spec import prepare_writer
from tests.helpers import loaded, text, verdict
from tests.server import MockServer, Reply, audit, chat

MARK = "Zq7Wm4Xv9"  # letters and digits, which the usual escapes leave alone
KEY = f"ab/{MARK}+c&d="
FIELDS = {"text": "{{answer}}", "source": "{{context}}"}


def setting(name, value):
    return f"{name}={shlex.quote(json.dumps(value))}"


def written(but=()):
    """Every file under the test's folder, which holds the run, its reports and the cache."""
    files = [path for path in Path().rglob("*") if path.is_file() and path.name not in but]
    return "".join(path.read_bytes().decode(errors="replace") for path in files)


def spec_with(place, key, server):
    http, judge = "http high=supported reason=why version=1", "judge model=m version=1"
    return {
        "body": f"{http} url={server.url} " + setting("body", FIELDS | {"auth": {"apiKey": key}}),
        "headers": f"{http} url={server.url} " + setting("headers", {"X-Key": key}),
        "query": f"{http} url={server.url}?key={key}",
        "user": f"{http} url=" + server.url.replace("//", f"//{key}@"),
        "extra": f"{judge} url={server.url} " + setting("extra", {"api_key": key}),
        "judge's headers": f"{judge} url={server.url} " + setting("headers", {"api-key": key}),
        "judge's password": f"{judge} url=" + server.url.replace("//", f"//me:{key}@"),
    }[place]


PLACES = ["body", "headers", "query", "user", "extra", "judge's headers", "judge's password"]


def echoing(server, status):
    """Says all that it was sent, as a score's reason or as an error."""

    def reply(request):
        echo = f"{request} {server.paths[-1]} {dict(server.sent_headers[-1])}"
        choices = chat(json.dumps({"reason": echo, "supported": True})).body
        return Reply(
            {"score": 1, "why": echo, **choices} if status == 200 else {"error": echo[::-1][:380][::-1]}, status
        )

    return reply


@pytest.mark.parametrize("place", PLACES)
def test_a_variable_reaches_the_server_and_no_file(server, cli, monkeypatch, caplog, place):
    monkeypatch.setenv("SOME_SECRET", KEY)
    caplog.set_level(logging.INFO, logger="httpx")
    server.script = [echoing(server, status) for status in (200, 418, 200, 401)]
    printed = cli(*audit(spec_with(place, "${SOME_SECRET}", server)), status=3).output
    server.script = [echoing(server, 200)]
    printed += cli("score", "run").output + cli("show", "run").output
    basic = b64encode(f"me:{KEY}".encode() if "password" in place else f"{KEY}:".encode()).decode()
    sent = f"{server.requests[0]} {parse_qs(urlsplit(server.paths[0]).query)} {server.sent_headers[0]}"
    assert KEY in sent or basic in sent
    kept = written() + printed + caplog.text
    assert "[redacted]" in kept
    assert MARK not in kept
    assert basic[4:-4] not in kept


@pytest.mark.parametrize("place", ["body", "query", "user", "extra", "judge's password"])
def test_a_key_written_out_is_sent_and_reaches_no_file_and_no_message(server, cli, place):
    spec = spec_with(place, MARK, server)
    server.script = [echoing(server, status) for status in (200, 401, 200)]
    printed = cli(*audit(spec), status=3).output + cli("score", "run", status=2).output
    assert "again with --detector" in printed
    printed += cli("score", "run", "--detector", spec).output
    assert "[redacted]" in written()
    assert MARK not in written() + printed


@pytest.mark.parametrize("place", ["headers", "judge's headers"])
def test_a_key_written_out_in_a_header_is_refused(server, cli, place):
    printed = cli(*audit(spec_with(place, MARK, server)), status=2).output
    assert "${NAME}" in printed
    assert MARK not in written() + printed


@pytest.mark.parametrize(
    "settings",
    [
        setting("body", FIELDS | {"token": f"{MARK}"}),
        setting("body", FIELDS | {"key": f"{MARK}"}),
        setting("body", FIELDS | {"options": [{"client_secret": f"a${MARK}"}]}),
        setting("body", FIELDS | {"x": f"sk-proj-{MARK}"}),
        setting("body", FIELDS | {"x": f"Bearer {MARK}{MARK}"}),
        setting("body", FIELDS | {"base": f"https://me:{MARK}@example.com"}),
        setting("body", FIELDS | {"tenant": f"from-shell-{MARK}"}),
        setting("headers", {"X-Tenant": f"from-shell-{MARK}"}),
        f"headers='Authorization: Bearer {MARK}'",
        f'headers={{"Authorization": "Bearer {MARK}"}}',
        f"""body='{{"api_key": "{MARK}",}}'""",
    ],
)
def test_other_ways_to_write_a_key_out(server, monkeypatch, settings):
    monkeypatch.setenv("ACME_TOKEN", f"from-shell-{MARK}")
    try:
        recorded = prepare(f"http url={server.url} high=supported {settings}").info.model_dump_json()
    except BadInput as refusal:
        recorded = str(refusal)
    assert MARK not in recorded


def test_a_password_that_breaks_the_url_is_not_quoted(server):
    with pytest.raises(BadInput, match="whole address") as raised:
        prepare("http high=supported url=" + server.url.replace("//", f"//me:{MARK}/x@"))
    assert MARK not in str(raised.value)


def test_a_key_in_a_file_is_sent_and_its_echo_is_redacted(server, cli):
    Path("body.json").write_text(json.dumps(FIELDS | {"api_key": KEY}))
    server.script = [echoing(server, 200)]
    printed = cli(*audit(f"http url={server.url} body=body.json high=supported reason=why version=1")).output
    assert server.requests[0]["api_key"] == KEY
    assert MARK not in written(but=["body.json"]) + printed


@pytest.mark.parametrize(
    "escaped",
    [
        KEY,
        quote(KEY),
        quote(KEY, safe="").lower(),
        quote(quote(KEY, safe=""), safe=""),
        KEY.replace("/", "\\/"),
        KEY.replace("/", "\\\\\\/"),
        KEY.replace("+", "\\u002B").replace("&", "\\u0026").replace("=", "\\\\u003d"),
        "".join(f"\\u{ord(character):04x}" for character in KEY),
        KEY.replace("+", " "),
        html.escape(KEY).replace("/", "&#x2F;").replace("+", "&#43;"),
        b64encode(KEY.encode()).decode().rstrip("="),
    ],
)
def test_an_echo_is_redacted_however_it_is_escaped(server, monkeypatch, escaped):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script = [Reply(f"<{escaped}>", 418), chat(f"<{escaped}>")]
    failed, unreadable = loaded(f"judge url={server.url} model=m").score([text("One."), text("Two.")])
    assert (failed.error, failed.raw, unreadable.raw) == ("HTTP 418: <[redacted]>", "<[redacted]>", "<[redacted]>")


def test_options_that_are_no_keys_are_sent(server):
    extra = {
        "max_tokens": 99,
        "stop_token_ids": [2],
        "eos_token": "<|end_of_text_1|>",
        "prompt_cache_key": "audit-2026-12",
        "metadata": {"key": "groundedness", "author": "Team 12345678", "keywords": "k8s-2026"},
        "guided_json": {"properties": {"token": {"type": "string"}}},
    }
    assert verdict(f"judge url={server.url} model=m {setting('extra', extra)}").score == 0
    assert extra.items() <= server.requests[0].items()


def test_dollars_in_a_body_and_in_the_texts_stay_text(server, monkeypatch):
    monkeypatch.setenv("PLAN", 'the "gold" plan')
    kept = {"$schema": "$.a[0]", "price": "$5, $$, $PLAN and ${1}"}
    body = kept | {"text": "${{answer}}", "source": "{{context}}", "plan": "${PLAN}, not $${PLAN}"}
    spec = f"http url={server.url} high=supported {setting('body', body)}"
    verdict(spec, text("${PLAN}", "$PLAN ${PLAN}"))
    filled = {"text": "$${PLAN}", "source": "$PLAN ${PLAN}", "plan": 'the "gold" plan, not ${PLAN}'}
    assert server.requests == [kept | filled]


@pytest.mark.parametrize("field", ["api_key", "deployment"])
def test_an_unset_variable_is_an_error_before_any_call(server, field):
    with pytest.raises(BadInput, match="NOT_SET_ANYWHERE is unset"):
        loaded(f"judge url={server.url} model=m " + setting("extra", {field: "${NOT_SET_ANYWHERE}"}))


def test_a_variable_that_is_no_key_tells_detectors_apart_and_spoils_no_score(server, monkeypatch):
    body = setting("body", FIELDS | {"metric": "${METRIC}", "api_key": "${SOME_SECRET}"})
    spec = f"http url={server.url} high=supported score=groundedness {body}"

    def fingerprint(metric, key):
        monkeypatch.setenv("METRIC", metric)
        monkeypatch.setenv("SOME_SECRET", key)
        return prepare(spec).info.fingerprint

    assert fingerprint("relevance", KEY) != fingerprint("groundedness", KEY) == fingerprint("groundedness", MARK)
    server.script = [Reply({"groundedness": 0.5})]
    assert verdict(spec).score == 0.5


def test_a_whole_address_may_be_a_variable(server, monkeypatch):
    monkeypatch.setenv("JUDGE_URL", f"{server.url}?key={quote(KEY, safe='')}")
    server.script = [echoing(server, 200)]
    assert MARK not in verdict("judge url=${JUDGE_URL} model=m").reason
    assert unquote(server.paths[0]) == f"/v1/chat/completions?key={KEY}"


@pytest.mark.parametrize(
    ("settings", "base_url", "sent"),
    [
        ("", "", False),
        ("", "http://127.0.0.1:1/v1", False),
        ("", "{url}/other", True),
        ("key_env=OPENAI_API_KEY", "", True),
        ("key_env=none", "{url}", False),
        (setting("headers", {"api-key": "${OPENAI_API_KEY}"}), "{url}", False),
    ],
)
def test_where_the_default_key_goes(server, monkeypatch, settings, base_url, sent):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", base_url.format(url=server.url))
    verdict(f"judge url={server.url} model=m {settings}")
    writer = prepare_writer(f"chat url={server.url} model=m {settings}")
    writer.open()
    writer.ask(Request("key", Item(id="a", passages=["p"], answer="a"), "prompt", {}))
    assert [headers["Authorization"] for headers in server.sent_headers] == [f"Bearer {KEY}" if sent else None] * 2


@pytest.mark.parametrize(
    ("origin", "sent"),
    [
        ("https://api.openai.com", True),
        ("https://eu.api.openai.com", True),
        ("http://api.openai.com", False),
        ("https://api.openai.com.example.com", False),
        ("https://example.com/api.openai.com", False),
        ("https://api.openai.com@example.com", False),
    ],
)
def test_which_hosts_are_openais(monkeypatch, origin, sent):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    judge = loaded(f"judge url={origin}/v1 model=m")  # It scores nothing, so no connection is opened.
    assert ("Authorization" in judge.chat.target.headers) == sent


def test_a_401_says_how_to_send_a_key_and_names_only_the_host(server):
    server.script = [Reply("Unauthorized", 401)]
    with pytest.raises(Unavailable, match=r"^127.0.0.1:\d+ answered HTTP 401.*\n.*add key_env=NAME"):
        verdict(f"judge url={server.url}/private model=m")


def test_a_redirect_takes_the_key_nowhere(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    with MockServer() as other:
        server.script = [Reply("", 307, {"Location": other.url})]
        with pytest.raises(Unavailable, match="redirect is not followed"):
            verdict(f"judge url={server.url} model=m key_env=MY_KEY")
    assert not other.requests


def test_a_judges_headers_tell_it_apart_unless_they_are_keys(server):
    def fingerprint(provider, key):
        Path("headers.json").write_text(json.dumps({"X-Provider": provider, "api-key": key}))
        return prepare(f"judge url={server.url} model=m headers=headers.json").info.fingerprint

    assert fingerprint("one", KEY) != fingerprint("two", KEY) == fingerprint("two", MARK)
