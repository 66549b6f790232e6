from pathlib import Path
from xml.etree import ElementTree

import pytest

import perturb
from tests.helpers import scored_pairs, write_rows
from tests.test_stats import BOTH, CAUGHT, MISSED


@pytest.mark.parametrize(
    ("pairs", "flags", "status", "words"),
    [
        ([CAUGHT] * 40, "--min-catch given:k=0.8", 0, "passed"),
        ([CAUGHT] * 34 + [MISSED] * 6, "--min-catch given:k=0.8", 1, "85.0% and could be as low as 70.9%"),
        ([CAUGHT] * 19, "--min-catch given:k=0.1", 1, "only 19 sources"),
        ([CAUGHT] * 15 + [BOTH] * 10, "--min-catch given:k=0.1", 1, "only 15 sources"),
        ([CAUGHT] * 40 + [(0.1, None)] * 3, "--min-catch given:k=0.1", 1, "3 of 43 cases failed"),
        ([CAUGHT] * 40 + [(None, None)] * 9, "--min-catch given:k=0.1", 3, "failed on 18 of 98"),
        ([CAUGHT] * 40, "--max-false-alarms 0.1", 0, "passed"),
        ([CAUGHT] * 38 + [BOTH] * 2, "--max-false-alarms 0.1", 1, "could be as high as"),
        ([CAUGHT] * 40, "--min-catch negation=0.8", 2, "Choose from: given, given:k"),
        ([CAUGHT] * 40, "--min-catch given:k=80", 2, "from 0 to 1"),
    ],
)
def test_bars(cli, pairs, flags, status, words):
    scored_pairs({"d": pairs})
    assert words in cli("report", "pairs", *flags.split(), status=status).output


@pytest.mark.parametrize(("count", "missed", "status"), [(40, 1, 0), (40, 20, 1), (10, 0, 1)])
def test_baseline(count, missed, status):
    old = scored_pairs({"d": [CAUGHT] * count}, out="old")
    assert scored_pairs({"d": [MISSED] * missed + [CAUGHT] * (count - missed)}, baseline=old).exit_status == status


def test_a_baseline_that_shares_no_detector_passes_nothing(cli):
    scored_pairs({"a": [CAUGHT] * 30, "b": [CAUGHT] * 30}, out="old")
    scored_pairs({"c": [CAUGHT] * 30}, out="new")
    assert "share no detector" in cli("report", "new", "--baseline", "old", status=2).stderr


def test_junit(cli):
    scored_pairs({"good": [CAUGHT] * 40, "bad": [MISSED] * 40})
    cli("report", "pairs", "--min-catch", "given:k=0.8", "--junit", "gate.xml", status=1)
    cases = ElementTree.parse("gate.xml").iter("testcase")
    assert {c.get("classname"): c.find("failure") is not None for c in cases} == {
        "perturb.good": False,
        "perturb.bad": True,
    }


@pytest.mark.parametrize(("name", "header"), [("perturb.toml", ""), ("pyproject.toml", "[tool.perturb]\n")])
def test_settings_in_a_file_and_flags_win(cli, name, header):
    Path(name).write_text(
        header + 'data = "demo"\nkind = "numbers"\ndetector = ["regex"]\nn = 3\nmin-catch = { numbers = 0.9 }'
    )
    assert "a gate needs 20" in cli("run", "--n", "5", "--out", "run", status=1).stderr
    assert perturb.load_run("run").summary["results"][0]["n"] == 5
    Path(name).write_text(header + "min-cach = 1")
    assert "Did you mean 'min-catch'" in cli("run", status=2).stderr


def test_a_baseline_that_cannot_be_compared_costs_no_call():
    old = scored_pairs({"a": [CAUGHT] * 30, "b": [CAUGHT] * 30}, out="old")
    with pytest.raises(perturb.PerturbError, match="share no detector"):
        scored_pairs({"c": [CAUGHT] * 30}, out="new", baseline=old)
    with pytest.raises(perturb.PerturbError, match="shares no case"):
        perturb.run(data="demo", kinds="numbers", detectors="regex name=a", out="new", baseline=old)
    assert not Path("new").exists()


def test_a_gate_does_not_pass_on_the_scores_of_code_that_has_changed(cli):
    write_rows("pairs.jsonl", [{"context": f"s{n}", "answer": "right", "edited_answer": "wrong"} for n in range(30)])
    command = ["run", "--data", "pairs.jsonl", "--kind", "given", "--min-catch", "given=0.5", "--out", "run"]
    command += ["--detector", "mine.py:check high=unsupported"]
    Path("mine.py").write_text("def check(question, passages, answer): return answer == 'wrong'")
    cli(*command)
    Path("mine.py").write_text("def check(question, passages, answer): return False")
    assert "the rate is 0.0%" in cli(*command, status=1).stderr
