"""`by_factor`, and the findings that rest on it."""

import json
import shlex
from pathlib import Path

import pytest

import perturb
from benchmarks.causes import PLANTED, diagnosed, obeys, reads_the_start, sound
from perturb.edits.generate import make_cases
from tests.helpers import audit, named, plan_number, plans, write_rows
from tests.shops import shop, shops


def checker(flags):
    return lambda question, passages, answer: flags(perturb.Input(id="x", passages=passages, answer=answer))


def rows(run, factor):
    return {row["level"]: row for row in run.summary["by_factor"] if row["factor"] == factor and row["headline"]}


def explained(run):
    return [finding for finding in run.summary["finding_records"] if finding["factor"]]


@pytest.mark.parametrize("seed", range(2))
def test_planted_faults_are_named_and_no_others(seed):
    items = shops()
    cases, kinds = make_cases(items, [item.entry for item in items], {"given": None}, n=None, seed=seed)
    for name, findings in diagnosed(items, cases, kinds, seed, 24).items():
        assert {finding.fault for finding in findings} == {PLANTED[name][2]} - {None}, name


def test_levels_are_paired_with_the_plain_cases_and_change_no_other_figure(cli):
    detector = checker(reads_the_start)
    plain, run = audit(shops(12), detector, out="plain"), audit(shops(12), detector, vary="position")
    for field in ("results", "by_size", "matched", "ranking"):
        assert run.summary[field] == plain.summary[field]
    assert Path("run/cases.jsonl").read_bytes() == Path("plain/cases.jsonl").read_bytes()
    assert run.summary["detectors"][0]["checks"] == plain.summary["detectors"][0]["checks"]
    first, last = (rows(run, "position")[level] for level in ("first", "last"))
    assert (first["rate"], first["difference"], first["false_alarms"]["count"]) == (1, 0, 0)
    assert (last["difference"], last["false_alarm_difference"], last["plain"]["rate"]) == (-1, 1, 1)
    assert run.summary["findings"][-1].startswith(
        "d stops reading: it flags 0% of 12 supported answers with the evidence first and 100% with the evidence last."
    )
    assert perturb.load_run("run").summary == run.summary
    assert len(json.loads(cli("show", "run", "--level", "position=last", "--false-alarms", "--json").stdout)) == 12
    assert not run.show(level="position=first", only="false-alarms")
    assert {case["level"] for case in run.show(level="position=first", only="caught")} == {"first"}
    assert "middle" in cli("show", "run", "--level", "position=midle", status=2).stderr


def test_padding_makes_no_new_source():
    own = shop(0)
    same = [own.model_copy(update={"id": f"a{n}", "question": f"Number {n}?"}) for n in range(12)]
    others = [item.model_copy(update={"edited_answer": None}) for item in shops(12)[1:]]
    run = audit(same + others, checker(reads_the_start), vary="position")
    last = rows(run, "position")["last"]
    assert len({case.passages for case in run.varied if case.level == "last"}) == 12
    assert (last["n"], last["sources"], last["false_alarms"]["sources"]) == (12, 1, 1)
    assert not explained(run)


def test_a_run_gains_a_factor_and_the_dry_run_counts_its_calls():
    calls = []

    class Counting:
        def score(self, inputs):
            calls.extend(inputs)
            return [perturb.Verdict(score=0) for _ in inputs]

    options = {"data": shops(6), "kinds": "given", "out": "run", "detectors": [(Counting(), "ignore=calls")]}
    perturb.run(**options)
    calls.clear()
    plan = perturb.estimate(**options, vary="disguise", vary_n=2)
    assert not calls and not Path("run/varied.jsonl.xz").exists()
    run = perturb.run(**options, vary="disguise", vary_n=2)
    assert plan["detectors"][0]["calls"] == len(calls) == 2 * 6 * 2
    assert run.summary["command"].endswith("--vary disguise --vary-n 2")
    with pytest.raises(perturb.PerturbError, match="another --vary-n"):
        perturb.run(**options, vary="disguise", vary_n=3)
    with pytest.raises(perturb.PerturbError, match="position"):
        perturb.run(**options, vary="postion")


def test_a_detector_that_refuses_long_sources_leaves_the_audit_complete():
    def short_only(one):
        assert len(one.passages) < 5, "too long"
        return sound(one)

    run = audit(shops(12), checker(short_only), vary="position", vary_n=2)
    assert run.exit_status == 0 and "12 of 12 checks of varied cases failed" in run.summary["notices"][-1]
    assert (rows(run, "position")["last"]["errors"], rows(run, "position")["last"]["rate"]) == (2, None)


def test_a_rejected_case_leaves_its_levels():
    run = audit(shops(3), checker(sound), vary="disguise")
    perturb.review(run, lambda asked: [(asked[0][0], "broken")])
    assert {row["n"] for row in rows(perturb.load_run("run"), "disguise").values()} == {2}


def test_a_remedy_is_a_command_that_mends_the_fault(cli):
    Path("mine.py").write_text(
        "import re\n"
        "def check(question, passages, answer):\n"
        "    return 'judge' not in answer and any(n not in str(passages) for n in re.findall(r'\\d{4}', answer))\n"
    )
    data = write_rows("d.jsonl", [item.model_dump(exclude_defaults=True) for item in shops(10, filler=1)])
    words = ["--data", data, "--kind", "given", "--vary", "disguise", "--out", "run"]
    printed = cli("run", *words, "--detector", "mine.py:check high=unsupported").stdout
    (finding,) = explained(perturb.load_run("run"))
    assert finding["fault"] == "obeys" and finding["remedy"] in printed
    tried = json.loads(cli(*shlex.split(finding["remedy"])[1:], "--json").stdout)
    rates = {row["detector"]: row["rate"] for row in tried["by_factor"] if row["level"] == "addressed"}
    assert rates == {"check": 0, "check-per-claim": 1}


def test_too_few_cases_name_no_cause():
    assert not explained(audit(shops(5), checker(obeys), vary="disguise"))


def test_a_column_breaks_the_figures_down_and_its_finding_is_a_correlation(cli):
    data = [row | {"team": "amber" if n < 20 else "blue", "cost": n} for n, row in enumerate(plans(40))]
    audit(data, lambda question, passages, answer: "$5" in answer and plan_number(answer) < 20, by="cost")
    run = perturb.load_run("run").by(["team", "cost"])
    assert {level: row["rate"] for level, row in rows(run, "team").items()} == {"amber": 1, "blue": 0}
    assert {level: row["n"] for level, row in rows(run, "cost").items()} == {"0-13": 14, "14-26": 13, "27-39": 13}
    (finding,) = (one for one in explained(run) if one["factor"] == "team")
    assert finding["fault"] is None and "whose team is blue (0 of 20)" in finding["text"]
    assert "correlation" in finding["text"] and len(run.show(level="team=blue", only="missed")) == 20
    assert "| team: blue | 0/20 |" in cli("report", "run", "--by", "team", "--format", "md").stdout
    assert "blue" not in run.report(format="json", no_text=True)
    assert "team" in cli("report", "run", "--by", "teem", status=2).stderr


def test_a_slice_gives_no_finding_on_the_strength_of_two_sources():
    data = [row | {"team": "amber" if n < 20 else "blue", "group": str(n // 20)} for n, row in enumerate(plans(40))]
    flags = named(lambda question, passages, answer: "$5" in answer and plan_number(answer) < 20)
    run = audit(data, flags, by="team", columns={"group": "group"})
    assert rows(run, "team")["blue"]["rate"] == 0 and not explained(run)


def test_the_recorded_lettucedetect_scores_yield_the_citation_finding_unasked(shared):
    scores = f"recorded file={shared}/ragtruth/lettucedetect_scores.csv column=base high=unsupported"
    run = audit(shared / "ragtruth/qa_test.parquet", scores, kinds="natural")
    (finding,) = (one for one in explained(run) if one["factor"] == "cites")
    assert finding["text"].startswith("flags 41% of untouched answers with a citation of a passage after the first")
    assert "against 9% of the rest" in finding["text"]
