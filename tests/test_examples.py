"""The real Ragas and DeepEval, each from its own environment, against a loopback server with scripted replies.

`make test-examples` installs both and runs these. It sets RAGAS_PYTHON and DEEPEVAL_PYTHON to their interpreters.
"""

import json
import os
import re

import pytest

from tests.conftest import ROOT
from tests.helpers import text, verdict
from tests.pairs import ROWS, audit, verdicts
from tests.server import chat


def scripted(request):
    """It finds the claim that it was sent, and holds that the source says nothing of one that is "wrong"."""
    prompt = json.dumps(request["messages"])
    claim = next(iter(re.findall(r"(?:right|wrong) \d", prompt)), "a fact")
    supported = "wrong" not in claim
    for_ragas = {"statement": claim, "reason": "scripted", "verdict": int(supported)}
    reply = {
        "statements": [for_ragas if re.search(r"source \d", prompt) else claim],
        "truths": ["a fact"],
        "claims": [claim],
        "verdicts": [{"verdict": "yes" if supported else "borderline", "reason": "scripted"}],
        "reason": "scripted",
    }
    return chat(json.dumps(reply))


@pytest.fixture
def example(server, monkeypatch):
    monkeypatch.setenv("JUDGE_URL", server.url)
    monkeypatch.setenv("JUDGE_MODEL", "scripted")
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-this-server")
    server.script = [scripted]

    def spec_of(library):
        python = os.environ.get(f"{library.upper()}_PYTHON") or pytest.skip("run by `make test-examples`")
        return f"{ROOT}/examples/{library}_faithfulness.py:faithfulness python={python} high=supported threshold=1"

    return spec_of


def test_ragas_has_room_for_a_long_answer(example, server):
    assert verdict(example("ragas"), text("right 1", "source 1")).score == 1
    assert {request["max_tokens"] for request in server.requests} == {8192}


def test_deepeval_does_not_pass_an_answer_that_got_no_verdicts(example, server):
    server.script = [chat(json.dumps({"truths": ["a"], "claims": ["b"], "verdicts": [], "reason": "c"}))]
    assert verdict(example("deepeval")).error == "DeepEval gave 0 verdicts for 1 claims"


@pytest.mark.parametrize("library", ["ragas", "deepeval"])
def test_an_unsupported_claim_is_flagged(library, example, server):
    spec = example(library)
    audit(spec, max_calls=3, out="run")
    run = audit(f"{spec} concurrency=4", out="run")
    assert [(one.score, one.error) for one in verdicts(run, "original")] == [(1, None)] * len(ROWS)
    assert [one.score for one in verdicts(run, "edited")] == [0] * len(ROWS)
    assert not any("not-for-this-server" in str(headers) for headers in server.sent_headers)
