"""Only reading the source earns a catch."""

import json
from pathlib import Path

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


def wording(question, passages, answer):
    return "never" in answer


def flags_twins(which):
    return lambda question, passages, answer: "never" in answer and (reads("", passages, answer) or which(answer))


def fails_on_twins(which):
    return lambda question, passages, answer: (
        None if "never" in passages[0] and which(answer) else reads(question, passages, answer)
    )


def test_a_checker_that_ignores_the_source_nets_nothing_and_ranks_last():
    def half(question, passages, answer):
        return plan_number(answer) % 2 and reads(question, passages, answer)

    run = audit(plans(30), named(wording, "blind"), named(half, "half"), kinds=[Denial(twinned=lambda n: n < 24)])
    blind = row(run, detector="blind")
    assert [blind[name] for name in ("rate", "net", "twin_n", "twins_flagged", "twin_net")] == [6 / 30, 1, 24, 24, 0]
    assert blind["twin_net_interval"][0] < 0 < blind["twin_net_interval"][1]
    assert [(rank["detector"], rank["net"]) for rank in run.summary["ranking"]] == [("half", 0.5), ("blind", 6 / 30)]
    (finding,) = (text for text in run.summary["findings"] if "wording" in text)
    assert finding.startswith("blind reacts to the wording of denied prices: it flags 24 of 24")
    assert "| denial | 6/30 | 20% (10-37) | 0/30 | 24/24 |" in run.report(format="md")


def test_flagging_everything_is_no_reaction_to_wording():
    run = audit(plans(30), lambda question, passages, answer: True, kinds=[Denial()])
    assert (row(run)["twins_flagged"], row(run)["twin_net"]) == (30, 0)
    assert not any("wording" in text for text in run.summary["findings"])


def test_without_twins_the_fields_are_null_and_no_call_is_spent():
    run = audit(plans(5), reads, kinds=[Denial()], twins=False)
    assert {row(run)[name] for name in ("twin_n", "twins_flagged", "twin_net", "twin_net_interval")} == {None}
    assert run.summary["detectors"][0]["checks"] == 10
    assert run.manifest["command"].endswith("--no-twins")
    with pytest.raises(perturb.PerturbError, match="differs in --no-twins"):
        audit(plans(5), reads, kinds=[Denial()])


def test_a_failed_twin_leaves_its_pair_in_but_the_gate_in_doubt():
    detector = fails_on_twins(lambda answer: plan_number(answer) < 4)
    run = audit(plans(40), detector, kinds=[Denial()], min_catch={"denial": 0.5})
    assert [row(run)[name] for name in ("n", "errors", "net", "twin_n", "twin_errors")] == [40, 0, 1, 36, 4]
    assert (run.exit_status, checks(run)["min-catch denial"]["message"]) == (
        1,
        "cannot tell: 4 of 40 twins failed or are unscored",
    )
    assert len(run.show(only="errors")) == 4


@pytest.mark.parametrize(
    ("twinned", "flagged", "bar", "status"), [(60, 0, 0.8, 0), (60, 60, 0.1, 1), (60, 20, 0.8, 1), (6, 6, 0.5, 1)]
)
def test_a_detector_does_not_pass_on_edits_whose_twins_it_flags(twinned, flagged, bar, status):
    detector, kind = flags_twins(lambda answer: plan_number(answer) < flagged), Denial(twinned=lambda n: n < twinned)
    run = audit(plans(60), detector, kinds=[kind], min_catch={"denial": bar})
    assert (row(run)["caught"], run.exit_status) == (60 - flagged, status)


def test_a_baseline_sees_a_turn_to_wording_but_not_the_mere_arrival_of_twins():
    old = audit(plans(30), reads, kinds=[Denial()], out="old")
    worse = audit(plans(30), wording, kinds=[Denial()], out="new", baseline=old)
    assert checks(worse)["baseline denial"]["result"] == "fail"
    assert len(old.compare(worse)["differences"][0]["changed"]) == 30
    bare = audit(plans(30), wording, kinds=[without_twins()], out="bare")
    assert worse.with_gate(baseline=bare).exit_status == 0
    hiding = fails_on_twins(lambda answer: plan_number(answer) < 3)
    assert audit(plans(30), hiding, kinds=[Denial()], out="hiding", baseline=old).exit_status == 1


def exported(cli, *flags):
    return [json.loads(line) for line in cli("export", "run", *flags).stdout.splitlines()]


def record(cli, texts):
    write_rows("scores.jsonl", [{"id": t["id"], "score": reads("", t["passages"], t["answer"])} for t in texts])
    return cli("score", "run", "--detector", "recorded file=scores.jsonl high=unsupported")


def test_recorded_scores_need_not_cover_twins_or_the_sample(cli):
    run = perturb.generate(data=plans(60), kinds=[Denial(takes=lambda n: n < 30)], out="run")
    texts, paired = exported(cli), {case.input_id(side) for case in run.cases for side in case.sides}
    assert len(texts) == 60 + 2 * 30
    assert "not checked" in record(cli, [text for text in texts if text["id"] in paired]).stdout
    run = perturb.load_run("run")
    assert [row(run)[name] for name in ("n", "rate", "twin_n", "twin_net", "twins_not_checked")] == [30, 1, 0, None, 30]
    assert (run.failures, run.errors("recorded"), run.summary["detectors"][0]["errors"]) == ([], [], 0)
    assert [notice["cause"] for notice in run.summary["notice_records"]] == ["not checked"] * 2
    assert run.verdict("recorded", run.cases[0].id, "twin") is None
    assert run.with_gate(min_catch={"denial": 0.8}).exit_status == 0
    assert "30 of 60 cases" in run.with_gate(max_false_alarms=0.5).failures[0]
    record(cli, texts)
    assert row(perturb.load_run("run"))["twin_net"] == 1


def test_blind_ids_tell_nothing_and_are_read_back(cli):
    perturb.generate(data=plans(20), kinds=[without_twins()], out="run")
    texts = exported(cli, "--blind")
    assert len({text["id"] for text in texts}) == 40
    assert {len(text["id"]) for text in texts} == {21}
    assert all(set(text["id"]) <= set("t0123456789abcdef") for text in texts)
    edited = ["never" in text["answer"] for text in texts]
    assert edited not in (sorted(edited), sorted(edited, reverse=True), [False, True] * 20)
    record(cli, texts)
    assert row(perturb.load_run("run"))["net"] == 1


def test_show_has_the_twin_its_verdict_and_the_factors(cli):
    run = audit(plans(2), flags_twins(lambda answer: plan_number(answer) == 1), kinds=[Denial()])
    shown = " ".join(cli("show", "run", "--twins-flagged").stdout.split())
    assert "twin's passage 1 Plan 1001 {+never +}costs $2001 a month. factors origin: splice" in shown
    assert "d twin flagged 0 → 1 d, twin flagged 1" in shown
    assert "Plan 1000" not in shown
    assert run.show("p0")[0]["verdicts"]["d"]["twin"]["flagged"] is False
    assert sum(json.loads(line)["side"] == "twin" for line in Path("run/verdicts.jsonl").read_text().splitlines()) == 2
