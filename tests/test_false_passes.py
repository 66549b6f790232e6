"""A gate that cannot tell does not pass."""

import itertools
import json
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import perturb
from tests.helpers import (
    Denial,
    audit,
    checks,
    named,
    plan_number,
    plans,
    reads,
    row,
    without_twins,
    write_rows,
)


def except_for(numbers, score, *, edits=True):
    """Faultless, but for the edits (or the originals) of these plans. A `score` of None is a failed call."""

    def check(question, passages, answer):
        wrong = reads(question, passages, answer)
        return score if plan_number(answer) in numbers and wrong == edits else wrong

    return check


def coin(chance, seed=0):
    return lambda question, passages, answer: random.Random(f"{seed}{passages}{answer}").random() < chance


def alarms(run):
    return run.summary["detectors"][0]["false_alarms"]


def test_false_alarms_are_counted_on_one_sample_whatever_the_kinds():
    jumpy = except_for(range(60, 90), True, edits=False)
    narrow = audit(plans(90), jumpy, kinds=[without_twins(takes=lambda n: n < 60)], n=50, max_false_alarms=0.1)
    wide = audit(plans(90), jumpy, n=50, out="wide")
    assert alarms(narrow) == alarms(wide)
    assert (alarms(narrow)["n"], narrow.exit_status, row(narrow)["originals_flagged"]) == (50, 1, 0)
    assert {case.kind for case in narrow.cases} == {"denial"}
    assert len(narrow.show(only="false-alarms")) == alarms(narrow)["count"] > 5


def test_an_answer_of_the_sample_can_be_found_unsupported_in_review(cli):
    audit(plans(4), except_for([3], True, edits=False), kinds=[without_twins(takes=lambda n: n < 2)])
    assert "Plan 1003" in cli("review", "run", "--originals", input="unsupported\n").stdout
    assert (alarms(perturb.load_run("run"))["count"], alarms(perturb.load_run("run"))["n"]) == (0, 3)


@pytest.mark.parametrize(
    ("failed", "bar", "result"), [(9, 0.5, "cannot tell"), (4, 0.05, "cannot tell"), (4, 0.2, "pass")]
)
def test_failed_originals_count_against_a_bar_on_false_alarms(failed, bar, result):
    run = audit(plans(100), except_for(range(failed), None, edits=False), max_false_alarms=bar)
    assert run.exit_status == (result != "pass")
    assert checks(run)["max-false-alarms"]["result"] == result


@pytest.mark.parametrize(("bar", "status"), [(0.95, 1), (0.85, 0)])
def test_failed_edits_count_against_a_bar_on_catches(bar, status):
    assert audit(plans(100), except_for(range(4), None), min_catch={"given": bar}).exit_status == status


def test_flagging_at_random_clears_no_bar_on_catches():
    run = audit(plans(300), coin(0.85), min_catch={"given": 0.5})
    assert row(run)["interval"][0] > 0.5
    assert "Over half needs a --max-false-alarms" in run.failures[0]
    assert "as if it flagged at random" in run.with_gate(min_catch={"given": 0.5}, max_false_alarms=1).failures[0]


@pytest.mark.parametrize(("detector", "status"), [(coin(0.9), 1), (reads, 0)])
def test_nor_on_labelled_hallucinations(detector, status):
    wrong = [one | {"answer": one["edited_answer"], "hallucinated": True} for one in plans(40, 100)]
    run = audit(plans(40, hallucinated=False) + wrong, detector, kinds="natural", min_catch={"natural": 0.6})
    assert row(run)["interval"][0] > 0.6
    assert run.exit_status == status


MIXED = plans(170, kind="common") + plans(20, 200, kind="rare") + plans(3, 300, kind="tiny")


@pytest.mark.parametrize(
    ("detector", "shut"),
    [
        (reads, {}),
        (except_for(range(202, 220), None), {"baseline given:rare": "cannot tell"}),
        (except_for(range(200, 220), False), {"baseline given:rare": "fail"}),
        (except_for([300], False), {"baseline given:tiny": "fail"}),
        (except_for([300], True, edits=False), {"baseline given:tiny": "fail"}),
        (except_for([200], False), {}),
    ],
)
def test_a_baseline_judges_each_kind_by_its_own_errors_and_sources(detector, shut):
    run = audit(MIXED, detector, baseline=audit(MIXED, reads, out="old"))
    assert run.exit_status == bool(shut)
    assert {name: check["result"] for name, check in checks(run).items() if not check["passed"]} == shut


def test_too_few_sources_is_never_printed_as_a_pass():
    rows = plans(25, kind="common") + plans(3, 300, kind="tiny") + plans(3, 400, kind="harmless", expect="pass")
    old = audit(rows, except_for([401, 402], False), out="old")
    assert re.search(r"baseline given:tiny +too few", old.with_gate(baseline=old).report())
    junit = ElementTree.fromstring(old.with_gate(baseline=old).report(format="junit"))
    assert len([case for case in junit.iter("testcase") if case.find("skipped") is not None]) == 2
    for flips, status in (([400, 401, 402], 0), ([402], 1)):
        assert audit(rows, except_for(flips, False), baseline=old, out=f"new{status}").exit_status == status


def test_a_detector_or_a_kind_of_the_baseline_that_is_missing_fails():
    old = audit(plans(25), named(reads, "a"), named(reads, "b"), kinds=["given", without_twins()], out="old")
    run = audit(plans(25), named(reads, "a"), named(coin(0), "b2"), kinds=["given", without_twins()], baseline=old)
    assert [failure.partition(":")[0] for failure in run.failures] == ["b, baseline"]
    fewer = audit(plans(25), named(reads, "a"), named(reads, "b"), out="fewer", baseline=old)
    assert "denial: cannot tell: the runs share only 0 of" in fewer.failures[0]


def test_a_baseline_from_another_version_of_a_kind_has_its_own_cases_scored():
    old = audit(plans(25), reads, kinds=[without_twins()], out="old")
    newer = [Denial(word="no longer", version=2)]
    options = {"data": plans(25), "kinds": newer, "detectors": [named(reads)], "n": "all"}
    assert perturb.estimate(**options, baseline=old)["detectors"][0]["calls"] == 4 * 25
    run = audit(plans(25), reads, kinds=newer, baseline=old)
    assert (run.exit_status, len(run.cases), row(run)["n"]) == (0, 25, 25)
    assert perturb.load_run("run").with_gate(baseline="old").exit_status == 0

    def blind_to_never(question, passages, answer):
        return "never" not in answer and reads(question, passages, answer)

    worse = audit(plans(25), blind_to_never, kinds=newer, baseline=old, out="worse")
    assert (row(worse)["rate"], checks(worse)["baseline denial"]["result"]) == (1, "fail")


def test_sharing_a_few_of_the_baselines_many_cases_is_not_enough():
    old = audit(plans(25), reads, kinds=["given", without_twins()], out="old")
    run = audit(plans(25), reads, kinds=["given", without_twins(takes=lambda n: n < 5)])
    assert "share only 5 of the baseline's 25 sources" in run.with_gate(baseline=old).failures[0]
    assert not audit(plans(25), reads, kinds=["given", without_twins(takes=lambda n: n < 5)], baseline=old).failures


def test_a_kind_that_has_left_its_group_is_still_compared():
    audit(plans(25), reads, kinds=["given", without_twins()], out="old")
    manifest = json.loads(Path("old/manifest.json").read_text())
    Path("old/manifest.json").write_text(json.dumps(manifest | {"asked_kinds": ["given"]}))
    run = audit(plans(25), lambda question, passages, answer: "$5" in answer, baseline="old")
    assert [failure.partition(":")[0] for failure in run.failures] == ["d, baseline denial"]
    assert perturb.load_run("run").with_gate(baseline="old").failures == run.failures
    assert [result["kind"] for result in run.summary["results"]] == ["given"]


def test_a_smaller_n_is_compared_on_its_own_cases_alone():
    run = audit(plans(40), reads, n=20, baseline=audit(plans(40), reads, out="old"))
    assert (run.exit_status, run.summary["detectors"][0]["checks"]) == (0, 40)


def test_a_few_real_errors_in_many_kinds_pass_as_a_pool():
    rows = [one | {"kind": f"k{n % 7}"} for n, one in enumerate(plans(18))] + plans(2, 50, kind="fine", expect="pass")
    run = audit(rows, reads, min_catch={"given": 0.8})
    assert (run.exit_status, len(run.summary["results"])) == (0, 8)
    assert [(r["kind"], r["newly_flagged"], r["n"]) for r in run.summary["pooled"]] == [("given", 18, 18)]
    assert audit(rows, except_for(range(4), False), min_catch={"given": 0.8}, out="worse").exit_status == 1
    assert audit(rows[:14], reads, min_catch={"given": 0.1}, out="fewer").exit_status == 1


def test_a_pool_does_not_hide_the_pairs_without_a_kind():
    run = audit(plans(20) + plans(100, 20, kind="k"), except_for(range(20), False), min_catch={"given": 0.6})
    assert {name: check["passed"] for name, check in checks(run).items()} == {
        "min-catch given": True,
        "min-catch given, unpooled": False,
    }


@pytest.mark.parametrize(
    ("gate", "advice"),
    [
        ({"min_catch": {"denial": 0.5}}, "About 40 more answers would settle it, as 40 gave 10 sources; the data has"),
        ({"min_catch": {"denial": 0.9}}, "About 99 more answers"),
        ({"min_catch": {"denial": 1}}, "too near the bar"),
        ({"max_false_alarms": 0.05}, "About 34 more answers"),
    ],
)
def test_cannot_tell_says_how_many_more_answers_would_settle_it(gate, advice):
    (failure,) = audit(plans(40), reads, kinds=[without_twins(takes=lambda n: n % 4 == 0)], **gate).failures
    assert "cannot tell" in failure
    assert advice in failure


def test_and_the_n_that_it_advises_does_settle_it():
    (failure,) = audit(plans(60), reads, n=22, min_catch={"given": 0.9}).failures
    advised = int(failure.rpartition("try --n ")[2])
    runs = [audit(plans(60), reads, n=n, min_catch={"given": 0.9}, out=f"r{n}") for n in (advised - 1, advised)]
    assert [run.exit_status for run in runs] == [1, 0]


def sources(rows):
    return row(audit(rows, reads))["sources"]


def test_one_set_of_passages_in_any_order_is_one_source():
    orders = itertools.permutations(["Fees are due.", "We take Visa.", "We open daily.", "Upgrades are prorated."])
    assert sources([one | {"passages": order} for one, order in zip(plans(24), orders, strict=True)]) == 1


def test_identical_answers_are_one_source_and_link_their_passages():
    first, second, third = plans(3)
    again = [first | {"id": f"again{n}", "passages": [f"Page {n}."]} for n in range(5)]
    assert sources([first, *again, second | {"passages": ["Page 4."]}, third]) == 2


def test_a_bare_yes_is_the_same_answer_only_to_the_same_question():
    rows = [one | {"answer": "Yes.", "question": f"Is plan {n % 5} sold?"} for n, one in enumerate(plans(10))]
    assert sources(rows) == 5


def test_a_group_is_one_source():
    rows = [one | {"chat": f"chat {n // 6}"} for n, one in enumerate(plans(24))]
    assert row(audit(rows, reads, columns={"group": "chat"}))["sources"] == 4


def test_a_few_recurring_chunks_are_the_sources():
    chunks, rng = [one["answer"] for one in plans(8)], random.Random(0)
    rows = [
        {"passages": rng.sample([chunk, *rng.sample([c for c in chunks if c != chunk], 2)], 3)}
        | {"answer": f"{chunk} Ticket {n}.", "edited_answer": f"{chunk} No ticket."}
        for n, chunk in enumerate(chunks * 8)
    ]
    assert sources(rows) == 8


def test_a_disclaimer_in_every_source_joins_nothing():
    assert sources([one | {"passages": ["Prices may change a bit.", *one["passages"]]} for one in plans(24)]) == 24


@pytest.mark.parametrize("command", ["run --detector regex", "run --detector regex --max-false-alarms 1", "generate"])
def test_a_run_with_no_case_says_so_and_exits_3(cli, command):
    write_rows("rows.jsonl", plans(30))
    printed = cli(*command.split(), "--data", "rows.jsonl", "--kind", "natural", "--out", "run", status=3)
    assert "NO CASE" in printed.stdout
    assert "NO CASE" in printed.stderr


@pytest.mark.parametrize(
    ("data", "detector", "status"), [("rows.jsonl", "mine.py:stop", 3), ("none.csv", "mine.py:stop", 2)]
)
def test_a_gated_run_that_stops_replaces_its_junit_file(cli, data, detector, status):
    write_rows("rows.jsonl", plans(3))
    Path("mine.py").write_text(
        "from perturb.errors import Unavailable\ndef stop(question, passages, answer): raise Unavailable('gone')"
    )
    words = [
        "run",
        "--data",
        data,
        "--kind",
        "given",
        "--detector",
        f"{detector} high=supported",
        "--min-catch",
        "given=0",
    ]
    Path("gate.xml").write_text('<testsuites><testsuite name="perturb"/></testsuites>')
    cli(*words, "--junit", "gate.xml", status=status)
    assert "the audit stopped" in ElementTree.parse("gate.xml").find(".//error").text
    cli(*words, "--junit", "rows.jsonl", status=2)
    assert len(Path("rows.jsonl").read_text().splitlines()) == 3


# Seeded, generated detectors, each of which must be stopped. Chance may let one in 40 through a bar on `net`.


def passing(run):
    gate = run.summary["gate"]
    return {check["detector"] for check in gate} - {check["detector"] for check in gate if not check["passed"]}


def generated(make, count):
    return [named(reads, "sound"), *(named(make(random.Random(seed), seed), f"d{seed}") for seed in range(count))]


@pytest.mark.parametrize("kind", ["given", Denial()])
def test_random_and_constant_detectors_do_not_pass(kind):
    detectors = generated(lambda rng, seed: coin(seed if seed < 2 else rng.uniform(0.2, 0.9), seed), 24)
    run = audit(plans(100), *detectors, kinds=[kind], min_catch={getattr(kind, "name", kind): 0.1})
    assert "sound" in passing(run)
    assert len(passing(run) - {"sound", "d0", "d1"}) <= 1
    assert not passing(run) & {"d0", "d1"}
    assert passing(run.with_gate(min_catch={getattr(kind, "name", kind): 0.7}, max_false_alarms=0.2)) == {"sound"}


@pytest.mark.parametrize("edits", [True, False])
def test_detectors_that_fail_where_they_would_be_wrong_do_not_pass(edits):
    detectors = generated(lambda rng, _: except_for(rng.sample(range(120), rng.randint(5, 14)), None, edits=edits), 10)
    assert passing(audit(plans(120), *detectors, min_catch={"given": 0.96}, max_false_alarms=0.04)) == {"sound"}


def test_detectors_that_became_worse_on_one_kind_do_not_pass():
    spans = {"a": range(40), "b": range(40, 65), "c": range(65, 75), "d": range(75, 77)}
    rows = [one for kind, span in spans.items() for one in plans(len(span), span.start, kind=kind)]

    def worse(rng, seed):
        span = rng.choice([*spans.values()])
        harmed = rng.sample(span, rng.randint((len(span) + 1) // 2, len(span)))
        return except_for(harmed, rng.choice([False, None]))

    old = audit(rows, *generated(lambda rng, seed: reads, 16), out="old")
    assert passing(audit(rows, *generated(worse, 16), baseline=old)) == {"sound"}
