"""A judge with the user's own prompt, in whatever form it gives its verdict."""

import json
import math
import re
from pathlib import Path

import pytest

from perturb.errors import BadInput, Unavailable
from perturb.scoring.spec import prepare
from perturb.scoring.trying import try_detector
from tests.helpers import audit, loaded, plans, text, verdict
from tests.server import chat, prompt_of

SOURCE = "The lamp costs $40."
RIGHT, WRONG = text(SOURCE, SOURCE), text("The lamp costs $70.", SOURCE)


@pytest.fixture
def judge(server):
    Path("prompt.txt").write_text("Check this: {{answer}} ||| against {{context}}")
    return f"judge url={server.url} model=m prompt=prompt.txt"


def replying(server, when_supported, when_not):
    def reply(request):
        answer, source = (set(re.findall(r"\d+", part)) for part in prompt_of(request).split("|||"))
        return chat(when_supported if answer <= source else when_not)

    server.script = [reply]


def flags(spec):
    info, verdicts = prepare(spec).info, loaded(spec).score([RIGHT, WRONG])
    assert [one.error for one in verdicts] == [None, None]
    return [
        one.score > info.threshold if info.high == "unsupported" else one.score < info.threshold for one in verdicts
    ]


@pytest.mark.parametrize(
    ("good", "bad", "settings"),
    [
        ("PASS", "**FAIL**", ""),
        ('{"REASONING": ["No FAIL here."], "SCORE": "PASS"}', '{"REASONING": ["x"], "SCORE": "FAIL"}', ""),
        ("""{"REASONING": ['It is "fine"'], "SCORE": PASS}""", "{'REASONING': ['no'], 'SCORE': 'FAIL'}", ""),
        ("It could fail, but no.\n**Verdict:** pass", "The figure differs, so this is a FAIL.", ""),
        ('{"supported": true}', '{"supported": "no"}', ""),
        ("No", "Yes", "supported=No unsupported=Yes"),
        ("<score> no </score>", "<think>no</think><score> yes </score>", "supported=no unsupported=yes"),
        ("The answer is grounded.", "It is not grounded.", "supported=grounded unsupported='not grounded'"),
        ("A or B? Choice=A", "A or B? Choice=B", "verdict='Choice=(\\w)' supported=A unsupported=B"),
        ('{"r": {"is": "ok"}}', '{"r": {"is": "bad"}}', "score=r.is supported=ok unsupported=bad"),
        ('{"r": {"p": 0.9}}', '{"r": {"p": 0.2}}', "score=r.p high=supported"),
        ('{"Risk": 3}', '{"Risk": 80}', "score=Risk high=unsupported threshold=50"),
        ('{"a": true, "made_up": false}', '{"a": true, "made_up": true}', "score=made_up high=unsupported"),
        ("Rating: [[9]]", "Rating: [[1]]", "high=supported threshold=5"),
        ("PASS", "FAIL", "high=supported"),
    ],
)
def test_a_verdict_whose_meaning_is_known_needs_no_other_call(server, judge, good, bad, settings):
    replying(server, good, bad)
    assert flags(f"{judge} {settings}") == [False, True]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("good", "bad", "settings"),
    [
        ("Yes", "No", ""),
        ("No", "Yes", ""),
        ("No", "Yes", "high=supported"),
        ("No, nothing is made up.", "Yes - the price is not in the source.", ""),
        ("<answer>false</answer>", "<answer>true</answer>", ""),
        ('{"hallucinated": false}', '{"hallucinated": true}', ""),
        ('{"score": 1.0, "reason": "r"}', '{"score": 0.0, "reason": "r"}', ""),
        ("Score: 0.1", "Score: 0.85", ""),
        ("5/5", "1/5", "scale=0-5"),
    ],
)
def test_any_other_is_settled_once_by_the_plain_pairs(server, judge, good, bad, settings):
    replying(server, good, bad)
    assert flags(f"{judge} {settings}") == [False, True]
    assert len(server.requests) == 2 + 8


@pytest.mark.parametrize(
    ("good", "bad", "settings", "advice", "followed"),
    [
        ("Yes", "Yes", "", "supported=Yes unsupported=No", None),
        ('{"score": 1.0}', '{"score": 0.0}', "scale=0-5", "remove scale=0-5", ""),
        ('{"score": 9}', '{"score": 1}', "", "high=supported", "high=supported threshold=5"),
        ("faithful", "invented", "", "supported=WORD", "supported=faithful unsupported=invented"),
        ('{"a": true, "b": true}', '{"a": false, "b": true}', "", "score=a", "score=a"),
    ],
)
def test_a_meaning_that_is_in_doubt_stops_the_run_with_advice(server, judge, good, bad, settings, advice, followed):
    replying(server, good, bad)
    assert [one.score for one in loaded(f"{judge} {settings}").score([RIGHT, WRONG])] == [None, None]
    with pytest.raises(Unavailable, match=advice):
        audit(plans(20), f"{judge} {settings}")
    assert followed is None or flags(f"{judge} {followed}") == [False, True]


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("It would not PASS.", ""),
        ("Either PASS or FAIL.", ""),
        ("There is no way to say.", "supported=yes unsupported=no"),
        ("No, I cannot help with that.", "supported=yes unsupported=no"),
        ("It is not fully supported.", "supported=supported unsupported=unsupported"),
        ("Score: 0,8", "high=supported"),
        ("Score: 4/10", "high=supported"),
        ('{"p": NaN}', "score=p high=supported"),
    ],
)
def test_what_is_no_verdict(server, judge, content, settings):
    server.script = [chat(content)]
    assert verdict(f"{judge} {settings}").score is None


def test_logprobs_follow_the_stated_words(server, judge):
    options = [{"token": " yes", "logprob": math.log(0.6)}, {"token": " no", "logprob": math.log(0.2)}]
    pieces = ["<score>", " yes", " </score>"]
    tokens = [{"token": piece, "logprob": math.log(0.6), "top_logprobs": options} for piece in pieces]
    server.script = [chat("".join(pieces), logprobs={"content": tokens})]
    assert verdict(f"{judge} supported=no unsupported=yes").score == pytest.approx(0.75)


def test_several_messages_keep_their_roles_and_the_texts_stay_text(server):
    messages = [{"role": "system", "content": "{{context}}"}, {"role": "assistant", "content": "{{answer}}"}]
    Path("messages.json").write_text(json.dumps(messages))
    verdict(f"judge url={server.url} model=m messages=messages.json", text('"{{context}}', "${HOME}"))
    sent = [{"role": "system", "content": "${HOME}"}, {"role": "assistant", "content": '"{{context}}'}]
    assert server.requests[0]["messages"] == sent


@pytest.mark.parametrize(
    "settings", ["supported=yes", "verdict=(", "verdict=yes", "score=a verdict=(b)", "supported=a unsupported=A"]
)
def test_settings_that_do_not_fit(judge, settings):
    with pytest.raises(BadInput, match=r"supported=|verdict="):
        prepare(f"{judge} {settings}")


@pytest.mark.parametrize(
    ("good", "bad", "settings", "direction", "mended"),
    [
        ("No", "Yes", "supported=Yes unsupported=No", "inverted", ""),
        ('{"p": 0.9}', '{"p": 0.1}', "score=p high=unsupported", "inverted", "score=p"),
        ('{"p": 0.9}', '{"p": 0.7}', "score=p high=supported", "right", "score=p high=supported"),
    ],
)
def test_the_advice_of_a_try_can_be_followed(server, judge, good, bad, settings, direction, mended):
    replying(server, good, bad)
    tried = try_detector(f"{judge} {settings}")
    assert (tried["direction"], tried["threshold_fits"]) == (direction, False)
    assert [(pair["supported"]["raw"], pair["unsupported"]["raw"]) for pair in tried["pairs"]] == [(good, bad)] * 4
    advice = re.search(r"(?:Write|Try) (.*?)(?:, which does)?\.$", tried["conclusion"])[1]
    again = try_detector(f"{judge} {mended} {advice}")
    assert (again["direction"], again["threshold_fits"]) == ("right", True)
