"""Whatever a checker or a writer returns, raises or prints holds no key by the time that it is shown or stored."""

import sys
import traceback
from pathlib import Path

import pytest

import perturb
from perturb import Verdict
from perturb.chat.saving import without_keys
from perturb.errors import PerturbError, Unavailable
from perturb.portable.redaction import redact, redact_message
from perturb.scoring import cluster
from perturb.scoring.spec import prepare
from tests.helpers import plans, text, verdict
from tests.pairs import audit, command, returning, write
from tests.test_keys import written

SECRET = "plum-Rk29-orchard-Vt71"
HALVES = ("plum-Rk29", "orchard-Vt71")


@pytest.fixture(autouse=True)
def exported(monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", SECRET)


def assert_no_secret(shown):
    assert "[redacted]" in shown
    assert not any(half in shown for half in HALVES)


@pytest.mark.parametrize("name", ["GEMINI_KEY_2", "PGPASSWORD", "AWS_BEARER_TOKEN_BEDROCK", "GITHUB_PAT", "my_secret"])
def test_a_variable_is_known_by_its_name(monkeypatch, name):
    monkeypatch.setenv(name, "quince-and-medlar")
    assert redact("with quince-and-medlar.") == "with [redacted]."


@pytest.mark.parametrize(
    "template",
    [
        "sk-proj-{}",
        "hf_{}",
        "sk_live_{}",
        "Authorization: Bearer {}",
        "'x-api-key': '{}'",
        '{{\\"client_secret\\": \\"{}\\"}}',
        "AccountKey={};",
        "/v1/go?alt=json&key={}",
        "postgres://me:{}@db/app",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END",
    ],
)
def test_a_key_that_is_not_exported_is_known_by_its_form(template):
    assert "Zq7" not in redact(template.format("Zq7Wm4Xv9Zq7Wm4Xv9"))


def test_plain_text_is_left(monkeypatch):
    for name, value in {"PWD": "/home/someone", "MAX_TOKENS": "100000", "KEY_FILE": "keys/prod.json"}.items():
        monkeypatch.setenv(name, value)
    plain = "The password: unchanged. A risk-2027-assessment, 100000 in /home/someone/keys/prod.json, https://a.example/b?c=1"
    assert redact(plain) == plain


@pytest.mark.parametrize("name", ["hf_scores_2027_v2.csv", "xai-grok-2-latest-1212", "ASIA-PACIFIC-2027-Q1"])
def test_a_name_that_only_begins_like_a_key_is_left(name):
    assert (redact(name), without_keys("model", name)) == (name, name)


def test_a_message_names_a_url_by_its_host():
    message = f"No reply from https://me@a.example:8443/hooks/x1?y=2, nor (http://b.example/go?key={SECRET})."
    assert redact_message(message) == "No reply from a.example:8443, nor (b.example/[redacted])."


LEAKY = """import logging, os, sys, warnings
{load}
KEY = os.environ["{variable}"]
logging.getLogger("leaky").addHandler(logging.StreamHandler())
print("on import", KEY)
def check(question, passages, answer):
    print(KEY[:9], KEY[9:], sep="", file=sys.stderr)
    logging.getLogger("leaky").error("logged %s", KEY)
    {more}
    if answer == "wrong 0":
        raise RuntimeError("x" * 390 + KEY)
    if answer == "wrong 1":
        return ["x" * 68 + KEY]
    spans = [dict(start=0, end=1, label=KEY)]
    return dict(score=0, reason="x" * 475 + KEY + "x" * 2000, raw={{KEY: [ValueError(KEY), KEY.encode()]}}, spans=spans)
"""


@pytest.mark.parametrize(
    ("settings", "variable", "load", "more"),
    [
        ("", "ACME_API_KEY", "", ""),
        ("concurrency=3", "ACME_API_KEY", "", ""),
        (f"python={sys.executable}", "ACME_API_KEY", "", "os.system('echo $ACME_API_KEY')"),
        (f"python={sys.executable}", "LATE_TOKEN", f"os.environ['LATE_TOKEN'] = {SECRET!r}", ""),
    ],
    ids=["here", "threads", "elsewhere", "loaded elsewhere"],
)
def test_a_function_that_leaks_in_every_way(cli, monkeypatch, capfd, settings, variable, load, more):
    if load:
        monkeypatch.delenv("ACME_API_KEY")
    write("leaky.py", LEAKY.format(variable=variable, load=load, more=more))
    printed = cli(*command(f"leaky.py:check high=unsupported version=1 {settings}"), status=3).output
    assert "on import [redacted]" in printed
    assert_no_secret(printed + "".join(capfd.readouterr()))
    assert_no_secret(written(but=["leaky.py"]))


@pytest.mark.parametrize("stage", ["__init__", "load", "score", "close"])
@pytest.mark.parametrize("error", [RuntimeError, Unavailable])
def test_an_object_that_raises_at_any_stage(stage, error):
    def fail(*_):
        raise error("refused") from ValueError(SECRET)

    def fail_with_it(*_):
        raise error(f"refused {SECRET}")

    for method in (fail, fail_with_it):
        checker = type("Checker", (), {"score": lambda _, inputs: [Verdict(score=0)] * len(inputs), stage: method})
        try:
            shown = audit(checker, out=method.__name__).errors("Checker")[0]
        except (PerturbError, RuntimeError) as raised:
            shown = "".join(traceback.format_exception(raised))
        assert "refused" in shown
        assert SECRET not in shown + written()


def test_what_an_object_says_of_itself():
    class Checker:
        model, note = f"https://models.example/{SECRET}", "see https://wiki.example/private/page"
        warnings, adaptations = (f"warned of {SECRET}",), (f"switched to {SECRET}",)

        def __init__(self, api_key):
            pass

        def score(self, inputs):
            return [Verdict(score=0)] * len(inputs)

    (info,) = audit((Checker, "api_key=written-out-here")).manifest["detectors"]
    assert (info["model"], info["note"]) == ("models.example/[redacted]", "see wiki.example")
    assert_no_secret(written())
    assert "written-out-here" not in written()


def test_a_failure_on_import(cli):
    write("check.py", "import os\nraise OSError(os.environ['ACME_API_KEY'])")
    assert_no_secret(cli(*command("check.py:check"), status=2).output)


def test_a_worker_redacts_before_it_replies(capsys):
    write("check.py", returning("print(KEY) or {}[KEY]", "import os\nKEY = os.environ['ACME_API_KEY']"))
    prepared = prepare("check.py:check high=unsupported")
    (failed,), _ = cluster._task("token", prepared.recipe, prepared.info, [text("a")])
    cluster._unload("token")
    assert_no_secret(failed.error)
    assert_no_secret(capsys.readouterr().out)


def test_a_writer(capsys):
    def write_edits(prompt):
        print(SECRET)
        if "Plan 1000" in prompt:
            return f"Sorry, {SECRET} is not allowed."
        raise OSError(f"no quota for {SECRET}")

    with pytest.raises(Unavailable) as raised:
        perturb.generate(data=plans(3), kinds="written:number", writer=write_edits, out="run")
    assert_no_secret(str(raised.value))
    assert_no_secret(capsys.readouterr().out)
    assert_no_secret(Path("run/replies.jsonl").read_text())


def test_the_streams_are_put_back():
    before = sys.stdout, sys.stderr
    verdict(lambda question, passages, answer: 1 / 0)
    assert (sys.stdout, sys.stderr) == before
