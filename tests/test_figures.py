"""Figures say what they seem to say."""

import random
import re

import numpy as np
import pytest

import perturb
from perturb import Case, Edit
from tests.helpers import (
    audit,
    named,
    plan_number,
    plans,
    reads,
    row,
    scored_pairs,
    without_twins,
)


def spots(*words):
    return lambda question, passages, answer: any(word in answer for word in words)


def test_families_weigh_the_same_in_the_ranking():
    families = {"one": "digits", "two": "digits", "three": "digits", "never": None, "hardly": "hedges"}
    kinds = [without_twins(name=word, word=word, family=family) for word, family in families.items()]
    narrow, broad = named(spots("one", "two", "three"), "narrow"), named(spots("never", "hardly", "1000"), "broad")
    run = audit(plans(20), narrow, broad, kinds=kinds)
    first, second = run.summary["ranking"]
    assert (first["detector"], second["net"]) == ("broad", pytest.approx(1 / 3))
    assert (first["basis"], second["against_leader"]) == ("edits", None)  # Edits name no leader.
    assert second["families"] == {"digits": 1, "never": 0, "hedges": 0}
    assert re.search(r"digits +0% +100%", run.report(full=True))


def test_of_equal_nets_fewer_false_alarms_rank_first():
    kinds = [without_twins(takes=lambda n: n < 5)]
    run = audit(plans(9), named(spots("never", "1008"), "jumpy"), named(reads, "calm"), kinds=kinds)
    assert [rank["detector"] for rank in run.summary["ranking"]] == ["calm", "jumpy"]


class Refusal:
    name, expect = "shrug", "pass"

    def cases(self, item, context):
        edit = Edit(start=0, end=len(item.answer), old=item.answer, new="I don't know.")
        return [Case.of(item, self.name, [edit], expect="pass")]


def test_a_control_that_replaces_the_answer_gets_no_credit_for_false_alarms():
    run = audit(plans(4), spots("1000", "never"), kinds=[without_twins(), Refusal()])
    assert run.summary["ranking"][0]["control_net"] == row(run, "shrug")["net"] == -0.25
    manifest = run.path / "manifest.json"
    head, _, tail = manifest.read_text().rpartition('"replaces_answer": false')
    manifest.write_text(f'{head}"replaces_answer": true{tail}')
    assert perturb.load_run("run").summary["ranking"][0]["control_net"] == 0


def test_no_fitted_threshold_is_beaten_at_the_same_false_alarms():
    run = scored_pairs({"d": [(1, 2)] * 5 + [(0, 1)] * 95})
    fitted = run.summary["matched"][0]
    assert (fitted["achieved"]["rate"], fitted["catch"]["given:k"]["rate"]) == (0.05, 1)
    assert fitted["threshold"] == 0.5
    assert "| (threshold) | 0.5 |" in run.report(format="md")


@pytest.mark.parametrize(("high", "sign"), [("unsupported", 1), ("supported", -1)])
def test_the_fitted_value_gives_its_row_and_the_best_one(high, sign):
    def noisy(question, passages, answer):
        return sign * random.Random(answer).gauss("never" in answer, 0.5)

    run = audit(plans(150), named(noisy, high=high), kinds=[without_twins(takes=lambda n: n % 2)], n=40)
    scores = [[sign * noisy("", [], case.input(side).answer) for side in case.sides] for case in run.cases]
    before, after = np.transpose(scores)
    clean = np.array([sign * one["verdicts"]["d"]["original"]["score"] for one in every_untouched(run, sign)])
    for fitted in run.summary["matched"]:
        again = run.with_thresholds({"d": fitted["threshold"]})
        assert again.summary["detectors"][0]["false_alarms"] == fitted["achieved"]
        assert fitted["achieved"]["rate"] <= fitted["target"]
        assert row(again)["rate"] == fitted["catch"]["denial"]["rate"]
        rivals = [t for t in [*before, *after, *clean] if (clean > t).mean() <= fitted["target"]]
        assert max((after > t)[before <= t].mean() for t in rivals if (before <= t).any()) == pytest.approx(
            row(again)["rate"], abs=0.03
        )
        assert len(str(fitted["threshold"])) < 8


def every_untouched(run, sign):
    return run.with_thresholds({"d": -99 * sign}).show(only="false-alarms")


def test_a_false_alarm_is_shown_untouched_with_its_own_reason(cli):
    def check(question, passages, answer):
        return {"score": plan_number(answer) == 1, "reason": "the edit's" if "$5" in answer else "the original's"}

    run = audit(plans(3), check)
    for flags in ([], ["--kind", "given"]):
        shown = " ".join(cli("show", "run", "--false-alarms", *flags).stdout.split())
        assert shown.startswith("p1 (untouched) answer Plan 1001 costs $2001 a month.")
        assert shown.endswith("d false alarm 1 the original's")
    assert [(one["item_id"], one["edits"]) for one in run.show(only="false-alarms")] == [("p1", [])]


@pytest.mark.parametrize(
    ("old", "new", "size"),
    [
        ("It costs $15. {} It lasts 30 days.", "It costs $25. {} It lasts 60 days.", 2),
        ("It costs $15. {}", "It never costs $16. {}", 7),
        ("It is red and round. {}", "It is very blue today. {}", 15),
        ("费用是15元。{}期限是30天。", "费用是25元。{}期限是60天。", 2),
    ],
)
def test_the_size_of_a_given_pair_is_the_sum_of_its_changed_parts(old, new, size):
    old, new = (text.format("The terms are the same for all. " * 7) for text in (old, new))
    (case,) = perturb.generate(
        data=[{"context": old, "answer": old, "edited_answer": new}], kinds="given", out="r"
    ).cases
    assert (case.size, case.edited_answer) == (size, new)


def test_a_difference_stays_within_what_is_possible():
    run = scored_pairs({"a": [(0, 1)], "b": [(0, 0)]})
    assert [one["interval"] for one in run.compare()["differences"]] == [[-1, 1], [-1, 1]]
    opposed = scored_pairs({"a": [(0, 1)] * 9, "b": [(1, 0)] * 9}, out="opposed").compare()["differences"]
    assert (opposed[0]["difference"], opposed[0]["interval"][0], opposed[1]["interval"][1]) == (-1, -1, 1)


class Padding:
    """Adds a short text to every answer, and a long one to those that `long` chooses."""

    name = "padding"

    def __init__(self, long, short=lambda n: True):
        self.variants = {"short": (short, " Tax is extra."), "long": (long, " Tax is extra." * 5)}

    def cases(self, item, context):
        at = len(item.answer)
        return [
            Case.of(item, self.name, [Edit(start=at, end=at, old="", new=text)], variant=variant)
            for variant, (takes, text) in self.variants.items()
            if takes(plan_number(item.answer))
        ]


def test_sizes_are_compared_on_the_answers_that_have_each():
    def easy_answers(question, passages, answer):
        return "Tax" in answer and plan_number(answer) < 4

    run = audit(plans(10), easy_answers, kinds=[Padding(long=lambda n: n < 4)])
    assert [(r["band"], r["n"], r["rate"]) for r in run.summary["by_size"]] == [("9-40", 4, 1), ("41-160", 4, 1)]
    assert (row(run)["n"], len(run.show(size="9-40"))) == (14, 4)
    assert "padding: its sizes are compared on the 4 answers with every size." in run.report(full=True)


def test_variants_that_exclude_each_other_all_count():
    run = audit(plans(10), reads, kinds=[Padding(long=lambda n: n < 4, short=lambda n: n >= 4)])
    assert [(r["n"], r["answers_with_every_size"]) for r in run.summary["by_size"]] == [(6, None), (4, None)]
