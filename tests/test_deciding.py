"""Combinations, and the decision."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pytest

import perturb
from benchmarks.simulated import simulated
from tests.helpers import Denial, audit, named, plan_number, plans, reads, row, write_rows

COSTS = {"error_rate": 0.05, "miss_cost": 20, "alarm_cost": 1, "mix": {"edits": 1}}
FLAGS = ["--error-rate", "0.05", "--miss-cost", "20", "--alarm-cost", "1"]
CHECKERS = """
def number(answer):
    return int(answer.split()[1])

def even(question, passages, answer):
    return 0.4 if answer not in passages and number(answer) % 2 == 0 else 0.1

def odd(question, passages, answer):
    return 20 if answer not in passages and number(answer) % 2 else 90
"""


def held(**scores):
    return perturb.Run(Path(), simulated(scores))


def flags(*numbers, of=40):
    return [float(n in numbers) for n in range(of)]


def halves():
    """Each detector catches one kind. `a` also flags four originals."""
    none, every = flags(), flags(*range(40))
    return held(a={"original": flags(0, 1, 2, 3), "x": every, "y": none}, b={"original": none, "x": none, "y": every})


def test_a_combination_is_a_detector_in_tables_gates_and_comparisons():
    run = halves().combine(["any a b", "all a b"]).with_gate(min_catch={"y": 0.8}, gate_only="any(a,b)")
    assert [(r["newly_flagged"], r["eligible"]) for r in run.summary["results"][4:]] == [(36, 36)] * 2 + [(0, 40)] * 2
    assert [(c["detector"], c["result"]) for c in run.summary["gate"]] == [("any(a,b)", "pass")]
    assert run.compare()["ranking"][0]["detector"] == "any(a,b)"
    assert [(u["detector"], u["by_kind"]) for u in run.summary["unique_catches"]] == [
        ("a", {"x": 36}),
        ("b", {"y": 40}),
    ]
    assert row(run.with_thresholds({"a": 2}), "x", "any(a,b)")["newly_flagged"] == 0


def test_a_combination_runs_its_quicker_member_first_and_fails_with_either():
    contents = simulated({name: {"original": flags(of=3), "x": flags(0, of=3)} for name in ("slow", "quick")})
    for name, seconds in (("slow", 10), ("quick", 1)):
        contents.verdicts[name] = {
            k: v.model_copy(update={"seconds": seconds}) for k, v in contents.verdicts[name].items()
        }
    contents.verdicts["slow"][contents.cases[2].id, "edited"] = perturb.Verdict(error="down")
    run = perturb.Run(Path(), contents).combine(["any slow quick", "all slow quick"])
    for name, seconds in (("any(slow,quick)", [1, 11, None]), ("all(slow,quick)", [11, 1, None])):
        assert [run.verdict(name, case.id, "edited").seconds for case in run.cases] == seconds
        assert run.errors(name) == ["slow: down"]


@pytest.mark.parametrize("spec", ["any a", "some a b", "any a a", "any a c", "", "any 'a"])
def test_a_bad_combination_is_refused(spec):
    with pytest.raises(perturb.PerturbError, match="--combine"):
        halves().combine(spec)


def test_the_figures_are_those_worked_out_by_hand():
    decision = halves().decide(**COSTS, prices={"a": 0.02, "b": 0.01})
    choice, by_name = decision["choice"], {option["name"]: option for option in decision["options"]}
    assert (choice["rule"], choice["thresholds"]) == ("any", {"b": 0.5, "a": 0.5})
    assert (choice["errors_through"], choice["good_blocked"]) == pytest.approx((0, 95))
    assert choice["cost"] == pytest.approx(95 + 10 + 20 * 0.975)
    assert choice["precision"] == pytest.approx(50 / 145)
    assert [by_name[name]["cost"] for name in ("no checker", "review everything", "b")] == pytest.approx(
        [1000, 950, 510]
    )
    assert "50% x and 50% y" in " ".join(decision["assumptions"])


def test_the_mix_and_the_limit_on_false_alarms_move_the_choice():
    assert halves().decide(**COSTS | {"mix": {"y": 1}})["choice"]["name"] == "b"
    assert halves().decide(**COSTS, max_false_alarms=0.05)["choice"]["name"] == "b"


def test_the_choice_holds_within_its_ranges_and_changes_past_them():
    run = halves()
    (moved,) = (one for one in run.decide(**COSTS)["ranges"] if one["name"] == "miss_cost")
    names = [run.decide(**COSTS | {"miss_cost": moved["low"] * by})["choice"]["name"] for by in (1, 0.7)]
    assert names == ["any(a,b)", moved["below"]] == ["any(a,b)", "b"]


def test_of_options_that_cannot_be_told_apart_the_simplest_wins():
    scores = {"a": flags(*range(36)), "b": flags(*range(1, 37))}
    decision = held(**{name: {"original": flags(), "x": own} for name, own in scores.items()}).decide(**COSTS)
    assert decision["choice"]["rule"] == "single"
    assert "any(a,b)" in decision["tied"]


def test_flagging_twins_earns_nothing_and_real_errors_can_disagree():
    detectors = named(lambda question, passages, answer: "never" in answer, "wording")
    run = audit(plans(30), detectors, kinds=[Denial()])
    assert run.decide(**COSTS)["choice"]["thresholds"] == {}

    def denials(question, passages, answer):
        return reads(question, passages, answer) and ("never" in answer or plan_number(answer) < 3)

    decision = audit(plans(30), denials, kinds=[Denial(), "given"], out="both").decide(**COSTS)
    assert [(r["kind"], r["catch_rate"], r["disagrees"]) for r in decision["real_errors"]] == [("given", 0.1, True)]
    assert any("disagree with the mix" in warning for warning in decision["warnings"])


def test_the_saved_settings_pass_and_fail_a_worse_checker(cli):
    Path("mine.py").write_text(CHECKERS)
    both = [
        "--detector",
        "mine.py:even high=unsupported name=even",
        "--detector",
        "mine.py:odd high=supported name=odd",
    ]
    cli("run", "--data", write_rows("my data.jsonl", plans(40)), "--kind", "given", *both, "--out", "run")
    assert "errors like your pairs" in cli("decide", "run", *FLAGS, "--save", "perturb.toml").stdout
    assert tomllib.loads(Path("perturb.toml").read_text())["min-catch"] == {"given": 0.85}
    gate = json.loads(cli("run", "--out", "again", "--json").stdout)["gate"]
    assert [(check["detector"], check["result"]) for check in gate] == [("any(even,odd)", "pass")] * 2
    assert json.loads(cli("report", "again", *FLAGS, "--format", "json").stdout)["decision"]["choice"]["cost"] == 0
    check = perturb.load_checker("perturb.toml")
    for plan, decider in zip(plans(2), ("even", "odd"), strict=True):
        assert not check(None, plan["passages"], plan["answer"]).flagged
        judged = check(None, plan["passages"], plan["edited_answer"])
        assert judged.flagged and decider in judged.scores
    Path("mine.py").write_text(CHECKERS.replace("return 20", "return 89"))
    cli("run", "--out", "worse", status=1)


@pytest.mark.parametrize(
    ("costs", "cause"),
    [
        ({"error_rate": 5}, "--error-rate"),
        ({"miss_cost": float("nan")}, "--miss-cost"),
        ({"alarm_cost": None}, "two costs"),
        ({"prices": {"c": 1}}, "--price"),
        ({"mix": {"z": 1}}, "--mix"),
        ({"mix": {"x": 0}}, "--mix"),
    ],
)
def test_bad_costs_are_refused(costs, cause):
    with pytest.raises(perturb.PerturbError, match=cause):
        halves().decide(**COSTS | costs)


def test_a_run_is_a_frame_and_displays_itself():
    run = held(**{"<b>": {"original": flags(0, of=3), "x": flags(0, 1, of=3)}})
    assert run.frame()[["outcome", "edited_score"]].values.tolist() == [
        ["flagged before", 1],
        ["caught", 1],
        ["missed", 0],
    ]
    assert run.frame(untouched=True)["original_flagged"].sum() == 1
    assert "<table>" in run._repr_html_()
    assert "<b>" not in run._repr_html_()


@pytest.mark.parametrize("seed", range(5))
def test_among_noise_only_a_checker_that_works_is_taken(seed):
    rng = np.random.default_rng(seed)
    noise = {f"noise{n}": {side: rng.normal(0, 1, 200) for side in ("original", "x")} for n in range(6)}
    sound = {"original": rng.normal(0, 1, 200), "x": rng.normal(2, 1, 200)}
    assert held(**noise).decide(**COSTS)["choice"]["thresholds"] == {}
    assert held(**noise, sound=sound).decide(**COSTS)["choice"]["name"] == "sound"


@pytest.mark.parametrize("seed", range(10))
def test_it_never_advises_what_it_prices_above_having_no_checker(seed):
    rng = np.random.default_rng(seed)
    run = held(**{name: {"original": rng.normal(0, 1, 60), "x": rng.normal(0.7, 1, 60)} for name in "ab"})
    decision = run.decide(**COSTS | {"miss_cost": rng.uniform(2, 40)}, prices={"a": rng.uniform(0, 0.2)})
    without = [option["cost"] for option in decision["options"] if not option["thresholds"]]
    assert decision["choice"]["cost"] <= min(without)
