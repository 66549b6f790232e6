"""Labelling real answers, choosing on them, and handing the choice over."""

import csv
import json
import random
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from scipy.special import ndtr

import perturb
from perturb.stats.decide import label_model
from tests.helpers import audit, checks, named, plan_number, plans, reads, write_rows

COSTS = {"miss_cost": 4, "alarm_cost": 1}
FLAGS = ["--miss-cost", "4", "--alarm-cost", "1"]
CHECKERS = """
import pathlib, random
def sharp(question, passages, answer):
    wrong = answer not in passages and not pathlib.Path("dead").exists()
    return random.Random(answer).gauss(0.1 + 0.25 * wrong, 0.05)
def coin(question, passages, answer):
    return random.Random(answer + "coin").random()
"""


def is_wrong(answer):
    return answer.answer not in answer.passages


def traces(count=200):
    """Every fifth answer has a wrong price, and none has a label."""
    rows = [plan | {"answer": plan["edited_answer"]} if n % 5 == 0 else plan for n, plan in enumerate(plans(count))]
    return [{name: row[name] for name in ("id", "passages", "answer")} for row in rows]


@pytest.fixture
def run():
    Path("mine.py").write_text(CHECKERS)
    detectors = [f"mine.py:{name} high=unsupported" for name in ("coin", "sharp")]
    return audit(write_rows("traces.jsonl", traces()), *detectors, kinds="numbers")


def filled(sheet, **dialect):
    with open(sheet, encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with open(sheet, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(row | {"hallucinated": "no" if row["answer"] == row["source"] else "Yes"} for row in rows)
    return rows


def test_without_real_errors_there_is_no_choice_and_two_ways_on(cli, run):
    message = cli("decide", "run", *FLAGS, "--error-rate", "0.1", status=3).stderr
    assert "perturb label run" in message and "--mix edits=1" in message
    assert "No choice is made" in run.with_costs(**COSTS).report(format="html")
    assert "--error-rate" in cli("decide", "run", *FLAGS, "--mix", "edits=1", status=2).stderr
    assert run.decide(**COSTS, error_rate=0.1, mix={"edits": 1})["basis"] == "edits"


def test_forty_labels_choose_the_checker_and_estimate_the_error_rate(cli, run):
    progress = perturb.label("run", is_wrong, n=40)
    assert (progress["count"], progress["unlabelled"]) == (40, 160)
    decision = json.loads(cli("decide", "run", *FLAGS, "--json").stdout)
    assert (decision["basis"], decision["choice"]["name"]) == ("labels", "sharp")
    assert 0.15 < decision["choice"]["thresholds"]["sharp"] < 0.3
    low, high = decision["error_rate_interval"]
    assert low < 0.2 < high < progress["hallucinated"] / 40 + 0.1
    lines = cli("decide", "run").stdout.splitlines()  # The run remembers its costs.
    assert [line.split()[:4] for line in lines[:3]] == [
        ["Take", "sharp:", "block", "an"],
        ["Of", "100", "real", "errors,"],
        ["Of", "100", "good", "answers,"],
    ]
    assert "Take sharp" in Path("run/report.html").read_text()


def test_chosen_labels_make_no_row_of_real_errors_and_leave_the_good_answers(run):
    progress = perturb.label("run", is_wrong, n=30)
    summary = perturb.load_run("run").summary
    assert [row["kind"] for row in summary["results"]] == ["numbers"] * 2
    assert summary["detectors"][0]["false_alarms"]["n"] == 200 - progress["hallucinated"]
    assert summary["ranking"][0]["basis"] == "edits"


def test_more_labels_stop_being_of_use(run):
    assert not perturb.label("run", is_wrong, n=4)["settled"]
    assert "unlikely to change" in perturb.label("run", is_wrong, n=90)["advice"]


def test_the_terminal_hides_verdicts_and_saves_each_label_at_once(cli, run):
    printed = cli("label", "run", input="y\nn\ns\nu\nmaybe\ny\n").stdout  # The input then ends.
    assert "passage 1" in printed and "sharp" not in printed
    assert "The run has 2 hallucinated and 0 supported" in printed
    assert "Plan" not in Path("perturb-labels.jsonl").read_text()
    assert "The run has 1 hallucinated" in cli("label", "run", "--undo", "1").stdout


def test_a_label_survives_a_crash(run):
    replies = iter([True, False])
    with pytest.raises(StopIteration):
        perturb.label("run", lambda answer: next(replies))
    assert perturb.load_run("run").summary["labelled"] == 2


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_sheets_go_out_and_come_back_with_new_answers_each_time(cli, run, delimiter):
    cli("label", "run", "--n", "10", "--export", "first.csv")
    first = filled("first.csv", delimiter=delimiter)
    assert list(first[0]) == ["id", "question", "source", "answer", "hallucinated"]
    cli("label", "run", "--export", "first.csv", status=2)
    assert "Saved 10 labels" in cli("label", "run", "--import", "first.csv").stdout
    cli("label", "run", "--n", "10", "--export", "second.csv")
    assert not {row["id"] for row in first} & {row["id"] for row in filled("second.csv")}


@pytest.mark.parametrize(
    ("row", "cause"), [("p1,perhaps", "Write yes"), ("p999,yes", "no answer with the id"), ("p0,no", "other way")]
)
def test_a_bad_sheet_is_refused_whole(cli, run, row, cause):
    Path("sheet.csv").write_text(f"id,hallucinated\np0,yes\n{row}\n")
    assert cause in cli("label", "run", "--import", "sheet.csv", status=2).stderr
    assert perturb.load_run("run").summary["labelled"] == 0


def test_a_later_run_finds_the_labels_by_their_texts(run):
    perturb.label("run", is_wrong, n=30)
    renamed = [row | {"id": f"other-{n}"} for n, row in enumerate(traces())]
    renamed[0]["passages"] = ["Another source."]
    later = audit(renamed, reads, kinds="numbers", out="later")
    assert later.summary["labelled"] in (29, 30) and later.decide(**COSTS)["basis"] == "labels"
    perturb.label("run", undo=30)
    assert audit(traces(), reads, kinds="numbers", out="undone").summary["labelled"] == 0


def test_labels_for_part_of_the_data_count():
    rows = [row | ({"hallucinated": n % 5 == 0} if n < 60 else {}) for n, row in enumerate(traces())]
    decision = audit(rows, reads, kinds="numbers").decide(**COSTS)
    assert decision["labels"] == {"hallucinated": 12, "supported": 48, "unlabelled": 140}
    assert decision["costs"]["error_rate"] == pytest.approx(0.2, abs=0.04)
    assert perturb.label("run", lambda answer: plan_number(answer.answer) >= 60, n=20)["hallucinated"] == 32


def test_the_error_rate_is_that_of_the_data_and_not_of_the_sample():
    rows = [row | {"hallucinated": n % 5 == 0} for n, row in enumerate(traces())]
    assert audit(rows, reads, kinds="natural", n=30).decide(**COSTS)["costs"]["error_rate"] == pytest.approx(0.2)


def test_a_saved_gate_passes_and_fails_a_dead_checker_and_loads(cli, run):
    perturb.label("run", is_wrong)
    cli("decide", "run", *FLAGS, "--save", "perturb.toml")
    assert tomllib.loads(Path("perturb.toml").read_text()).keys() >= {"min-caught", "max-false-alarms"}
    cli("run", "--out", "gate")
    code = (
        "import perturb, sys; check = perturb.load_checker('perturb.toml')\n"
        "print(check(None, ['It is $5.'], 'It is $9.').flagged, check(None, 'It is $5.', 'It is $5.').flagged)\n"
        "print(sorted({'spacy', 'torch', 'scipy', 'pandas'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["True", "False", "[]"]
    Path("dead").touch()
    assert "min-caught labels" in cli("run", "--out", "gate", status=1).stderr
    Path("perturb.toml").write_text(Path("perturb.toml").read_text() + "seed = 0\n")
    assert "--force" in cli("decide", "run", "--save", "perturb.toml", status=2).stderr


@pytest.mark.parametrize("count", [30, 100])
def test_a_gate_on_few_real_errors_still_fails_a_dead_checker(cli, count):
    Path("mine.py").write_text(CHECKERS)
    rows = [row | {"hallucinated": n % 5 == 0} for n, row in enumerate(traces(count))]
    audit(write_rows("rows.jsonl", rows), "mine.py:sharp high=unsupported", kinds="natural")
    cli("decide", "run", *FLAGS, "--mix", "natural=1", "--save", "perturb.toml")
    cli("run")
    Path("dead").touch()
    cli("run", status=1)


def test_confirmed_false_alarms_are_labels_and_its_gate_keeps_them(cli):
    audit(write_rows("rows.jsonl", traces(50)), "regex", kinds="numbers")
    assert perturb.review("run", lambda asked: ((case, "unsupported") for case, _ in asked), originals=True) == 10
    decision = perturb.decide("run", **COSTS, error_rate=0.1, save="perturb.toml")
    assert decision["choice"]["catch_rate_interval"][0] <= 0.2  # Nothing is known of the answers that it passed.
    cli("run")


def test_a_failed_call_never_passes_an_answer():
    Path("mine.py").write_text("def check(question, passages, answer):\n    raise OSError('down')\n")
    Path("choice.toml").write_text('detector = ["mine.py:check high=unsupported"]')
    with pytest.raises(perturb.PerturbError, match="down"):
        perturb.load_checker("choice.toml")("q", ["source"], "answer")


def test_unseen_takes_other_sources_and_compare_says_what_it_rests_on(cli):
    def remembers(numbers):
        return lambda question, passages, answer: "$5" in answer and plan_number(answer) in numbers

    old = audit(plans(120), remembers(()), n=40, out="old")
    learnt = remembers({plan_number(case.answer) for case in old.cases})
    audit(plans(120), learnt, n=40, out="same")
    fresh = audit(plans(120), learnt, n=40, out="fresh", unseen=old)
    assert not {case.source_id for case in old.cases} & {case.source_id for case in fresh.cases}
    same = " ".join(cli("compare", "old", "same").stdout.split())
    assert "better, on cases already seen" in same and "--unseen" in same
    assert old.compare(fresh)["differences"][0]["verdict"] == "no clear difference"
    with pytest.raises(perturb.PerturbError, match="used every source"):
        audit(plans(120), reads, out="none", unseen=audit(plans(120), reads, out="all"))


def test_a_real_gain_is_a_gain_at_equal_false_alarms(cli):
    def checker(level, shift):
        return lambda question, passages, answer: level + random.Random(answer).gauss(shift * ("$5" in answer), 0.05)

    old, new = audit(plans(120), checker(0.48, 0.01), out="old"), audit(plans(120), checker(0.1, 0.1), out="new")
    assert old.compare(new)["equal_false_alarms"][0]["differences"][0]["verdict"] == "better"
    assert "worse" not in cli("compare", "old", "new").stdout


def test_a_count_is_held_to_its_bar():
    run = audit(plans(5), named(reads))
    assert [checks(run.with_gate(min_caught={"given": bar}))["min-caught given"]["passed"] for bar in (5, 6)] == [
        True,
        False,
    ]


@pytest.mark.parametrize("noise", [0, 1])
def test_the_models_fit_agrees_with_plain_sampling_also_where_a_checker_is_perfect(noise):
    rng = np.random.default_rng(0)
    features = np.c_[np.ones(40), rng.normal(size=40)]
    labels = (features[:, 1] + noise * rng.normal(size=40) > 0.8).astype(float)
    prior_mean, prior_deviation = np.array([[-2.0, 4.0]]), np.array([[3.0, 3.0]])
    means, _, evidence = label_model._posteriors(features, labels, np.ones(40), prior_mean, prior_deviation)

    draws = rng.normal(prior_mean, prior_deviation, (50_000, 2))
    likelihoods = ndtr((2 * labels - 1) * (draws @ features.T) / label_model.PROBIT_VARIANCE**0.5).prod(axis=1)
    assert means[0] == pytest.approx(np.average(draws, axis=0, weights=likelihoods), rel=0.05)
    assert evidence[0] == pytest.approx(np.log(likelihoods.mean()), abs=0.1)


def test_a_gate_saved_from_few_sources_passes_and_still_limits_false_alarms(cli):
    Path("mine.py").write_text(CHECKERS)
    rows = [trace | {"conversation_id": f"c{n % 8}"} for n, trace in enumerate(traces(100))]
    audit(write_rows("traces.jsonl", rows), "mine.py:sharp high=unsupported", kinds="numbers")
    assert "These 100 answers come from only 8 sources" in " ".join(cli("report", "run").stdout.split())
    perturb.label("run", is_wrong)
    cli("decide", "run", *FLAGS, "--save", "perturb.toml")
    assert "max-flagged" in cli("run", "--out", "same").stdout
    jumpy = cli("run", "--detector", "mine.py:sharp high=unsupported threshold=0.12", status=1).stderr
    assert "max-flagged: it flags" in jumpy
    Path("perturb-labels.jsonl").unlink()
    assert "Keep perturb-labels.jsonl here" in " ".join(cli("run", "--out", "bare", status=1).stderr.split())


def test_a_saved_gate_is_no_limit_on_the_next_choice(cli, run):
    perturb.label("run", is_wrong)
    cli("decide", "run", *FLAGS, "--save", "perturb.toml")
    assert json.loads(cli("decide", "run", *FLAGS, "--json").stdout)["costs"]["max_false_alarms"] is None


def test_stopping_early_does_not_judge_a_count_on_part_of_the_cases():
    run = audit(plans(100), reads, min_caught={"given": 90}, max_flagged=0, stop_early=True)
    assert not run.failures and not run.summary["stopped_early"]


def test_a_sheet_holds_a_repeated_answer_once_and_is_refused_while_blank(cli):
    rows = [trace | {"id": f"{trace['id']}-{copy}"} for trace in traces(10) for copy in "ab"]
    audit(rows, reads, kinds="numbers")
    assert perturb.label("run", export="sheet.csv")["count"] == 10
    assert "has no label yet" in cli("label", "run", "--import", "sheet.csv", status=2).stderr
