"""The detectors that need neither a model nor a server."""

import asyncio
import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import perturb
from perturb import Verdict
from perturb.errors import BadInput
from perturb.scoring.local import score_batch
from perturb.scoring.spec import prepare
from tests.helpers import row, text, verdict

SOURCE = "The Acme plan costs $1,200.00 and covers 150 seats for twelve months."


@pytest.mark.parametrize(
    ("settings", "answer", "flagged"),
    [
        ("", "The plan costs 1200.", None),
        ("", "The plan covers 15 seats.", "15"),
        ("", "The plan covers 12 months.", None),
        ("", "7. The plan covers 150 seats [1].", None),
        ("", "The plan covers 99 seats, as you asked.", None),
        ("", "The plan covers 150 seats (Passage 4).", "4"),
        ("rules=numbers", "The plan covers 150 seats (Passage 4).", None),
        ("", "Dolphins sleep beneath coral reefs.", "Dolphins"),
        ("", "Unable to answer based on the given passages.", None),
        ("rules=names", "The plan from Globex covers seats.", "Globex"),
        ("rules=names", "Clearly the Acme plan covers seats.", None),
        ("rules=require_citation", "It covers seats.", "It covers seats."),
        ("rules=require_citation", "It covers seats [1].", None),
        ("preset=tutorial", "7. The plan covers 150 seats.", "7"),
    ],
)
def test_regex(settings, answer, flagged):
    result = verdict(f"regex {settings}", text(answer, SOURCE, question="Are there 99 seats?"))
    assert (result.score > 0.5) == bool(flagged) == bool(result.reason)
    assert next((answer[span.start : span.end] for span in result.spans), None) == flagged


def test_a_function_may_be_async_and_give_spans():
    async def check(question, passages, answer):
        await asyncio.sleep(0)
        return {"score": np.float32(0.25), "spans": [(0, 3)], "reason": passages[0]}

    result = verdict((check, "high=unsupported"))
    assert (result.score, result.spans[0].end, result.reason) == (0.25, 3, "The source.")


@pytest.mark.parametrize("returned", [None, float("nan"), "maybe", [0.1], {"score": 1, "spans": [(5, 2)]}])
def test_an_unusable_result_is_an_error(returned):
    assert "unusable" in verdict((lambda question, passages, answer: returned, "high=unsupported")).error


def test_direction_must_be_stated_and_is_obeyed():
    Path("mine.py").write_text(
        "def supported(question, passages, answer):\n    return answer[:25] in ' '.join(passages)"
    )
    options = {"data": [{"context": "The plan costs $15.", "answer": "The plan costs $15."}], "kinds": "numbers"}
    with pytest.raises(BadInput, match="high=unsupported or high=supported"):
        perturb.run(detectors="mine.py:supported", **options)
    assert row(perturb.run(detectors="mine.py:supported high=supported", **options), detector="supported")["rate"] == 1
    assert row(perturb.run(detectors="mine.py:supported high=unsupported", **options))["net"] == -1


def test_one_failing_input_does_not_take_its_batch():
    class Picky:
        def score(self, inputs):
            return [Verdict(score=1 / int(one.answer)) for one in inputs]

    results = score_batch(Picky(), [text(answer) for answer in "12045"])
    assert [result.score for result in results] == [1, 0.5, None, 0.25, 0.2]
    assert "ZeroDivisionError" in results[2].error


def test_a_wrong_number_of_scores_is_an_error():
    class Short:
        def score(self, inputs):
            return [Verdict(score=0)]

    assert {r.error for r in score_batch(Short(), [text("a"), text("b")])} == {
        "the detector returned 1 verdicts for 2 inputs"
    }


def test_export_and_recorded(cli):
    run = perturb.generate(data="demo", kinds="numbers,negation-isolated", n=5, out="run", twins=False)
    texts = [json.loads(line) for line in cli("export", "run").stdout.splitlines()]
    assert len({json.dumps([t["answer"], t["question"], t["passages"]]) for t in texts}) == len(texts)
    assert {case.item_id for case in run.cases if case.kind == "numbers"} <= {t["id"] for t in texts}

    edited = {case.edited_answer for case in run.cases}
    lines = [f"{t['id']};{'0,9' if t['answer'] in edited else '0,1'}" for t in texts]
    Path("scores.csv").write_text("\n".join(["id;p", *lines[2:]]))
    cli("score", "run", "--detector", "recorded file=scores.csv column=p high=unsupported", status=3)
    Path("scores.csv").write_text("\n".join(["id;p", *lines]))
    cli("score", "run")
    assert [(r["n"], r["rate"]) for r in perturb.load_run("run").summary["results"][:2]] == [(5, 1), (5, 1)]


def test_citation_is_not_applicable_without_passage_labels():
    run = perturb.run(data="demo", kinds="citation", detectors=["regex", "regex preset=tutorial name=naive"], out="run")
    assert [r["status"] for r in run.summary["results"] if r["paired"]] == ["scored", "not applicable"]
    assert run.exit_status == 0


ABOUT = '''import functools
def bare(question, passages, answer, limit=0): return 0
def described(question, passages, answer, limit=0):
    """Compare the answer's numbers
    with the source's. Then more."""
bare_partial, described_partial = functools.partial(bare, limit=1), functools.partial(described, limit=1)
'''


@pytest.mark.parametrize("settings", ["", f"python={sys.executable}"])
def test_a_function_is_described_by_its_own_docstring_or_not_at_all(settings):
    Path("mine.py").write_text(ABOUT)
    names = ("bare", "bare_partial", "described", "described_partial")
    about = [prepare(f"mine.py:{name} {settings}").info.about for name in names]
    assert about == [None, None, *["Compare the answer's numbers with the source's."] * 2]


def test_an_object_is_described_by_its_own_docstring_or_not_at_all():
    @dataclass
    class Bare:
        def score(self, inputs):
            return []

    assert prepare(Bare()).info.about is None
    assert "on a server" in prepare("judge url=http://judge.invalid/v1 model=m").info.about
    assert "Lynx" in prepare("lynx url=http://judge.invalid/v1").info.about
