"""What the last release stored opens whole, and can be worked on."""

import json
import shutil
from pathlib import Path

import pytest

import perturb
from perturb.facts import READING_EDITION
from tests.conftest import ROOT
from tests.helpers import (
    checks,
    named,
    reads,
    row,
)

AS_IT_WAS_MADE = {"data": "demo", "kinds": "numbers,negation-isolated,source-number,natural,whitespace", "n": 2}


@pytest.fixture
def old():
    return Path(shutil.copytree(ROOT / "tests" / "fixtures" / "format-1", "old"))


def rewrite(old, before, after):
    for name in ("manifest.json", "cases.jsonl", "verdicts.jsonl", "reviews.jsonl"):
        (old / name).write_text((old / name).read_text(encoding="utf-8").replace(before, after), encoding="utf-8")


def test_its_kinds_get_their_traits_and_its_files_stay(old):
    before = {path.name: path.read_bytes() for path in old.iterdir()}
    run = perturb.load_run(old)
    traits = {kind["name"]: (kind["family"], kind["wording"], kind["paired"]) for kind in run.summary["kinds"]}
    assert traits["numbers"] == ("numbers", "changed digits", True)
    assert traits["natural"] == (None, "real hallucinations", False)
    assert list(run.summary["ranking"][0]["families"]) == ["numbers", "polarity"]
    assert {path.name: path.read_bytes() for path in old.iterdir()} == before


def test_its_false_alarms_are_as_they_were_and_it_says_what_they_cover(old):
    summary, saved = perturb.load_run(old).summary, json.loads((old / "summary.json").read_text())
    assert [d["false_alarms"] for d in summary["detectors"]] == [d["false_alarms"] for d in saved["detectors"]]
    assert "false alarms cover only the 3 answers that its kinds made cases of, out of 36" in summary["notices"][0]


def test_citations_still_need_passage_labels_and_given_pairs_are_pooled(old):
    rewrite(old, "source-number", "citation")
    rewrite(old, '"name": "negation-isolated"', '"name": "given:a"')
    rewrite(old, '"kind":"negation-isolated"', '"kind":"given:a"')
    run = perturb.load_run(old)
    assert [row(run, "citation", name)["status"] for name in ("regex", "tutorial")] == ["scored", "not applicable"]
    assert "min-catch given: cannot tell: only" in run.with_gate(min_catch={"given": 0.1}).failures[0]


@pytest.mark.parametrize("resume", [True, False])
def test_scoring_it_keeps_it_whole(old, resume):
    before = perturb.load_run(old)
    kept = {name: (old / name).read_bytes() for name in ("cases.jsonl", "verdicts.jsonl", "reviews.jsonl")}
    if resume:
        perturb.run(**AS_IT_WAS_MADE, detectors=[named(reads)], out=old)
    else:
        perturb.score(old, detectors=[named(reads)])
    after = perturb.load_run(old)
    assert all((old / name).read_bytes().startswith(text) for name, text in kept.items())
    assert (after.cases, after.manifest["kinds"], after.manifest["format"]) == (
        before.cases,
        before.manifest["kinds"],
        3,
    )
    assert [r for r in after.summary["results"] if r["detector"] != "d"] == before.summary["results"]
    assert row(after, "numbers", "d")["n"] == row(before, "numbers", "regex")["n"]


@pytest.mark.parametrize(
    ("asked", "now"), [("all", "all"), ("numbers,negation,insertion,natural,number-swap,rewording", None)]
)
def test_it_resumes_though_its_groups_now_hold_other_kinds_of_other_versions(old, asked, now):
    rewrite(old, AS_IT_WAS_MADE["kinds"], asked)
    rewrite(old, '"version": 1', '"version": 0')
    options = AS_IT_WAS_MADE | {"detectors": [named(reads)], "out": old}
    assert len(perturb.run(**options | {"kinds": now}).cases) == 12
    with pytest.raises(perturb.PerturbError, match="differs in kinds"):
        perturb.run(**options | {"kinds": "numbers"})


def test_a_page_made_without_text_stays_so(old):
    perturb.load_run(old).report(format="html", out=old / "report.html", no_text=True)
    run = perturb.score(old, detectors=[named(reads)])
    assert run.cases[0].item_id not in (old / "report.html").read_text(encoding="utf-8")


def test_it_has_no_declines_to_show(cli, old):
    assert "older runs kept only the count" in cli("show", old, "--declined", status=2).stderr


def test_an_earlier_edition_of_a_detector_keeps_the_scores_of_a_run_that_it_finished(old):
    before = (old / "verdicts.jsonl").read_bytes()
    run = perturb.score(old, detectors="regex")
    assert (old / "verdicts.jsonl").read_bytes() == before
    assert any("an earlier release of it scored this run" in notice for notice in run.summary["notices"])


def test_a_run_that_an_earlier_edition_left_unfinished_is_scored_afresh(old):
    first, *_ = (json.loads(line) for line in (old / "verdicts.jsonl").read_text().splitlines())
    (old / "verdicts.jsonl").write_text(json.dumps(first | {"score": 0.123}) + "\n")
    run = perturb.score(old, detectors="regex")
    assert run.verdict("regex", first["case_id"], first["side"]).score == first["score"]
    assert run.manifest["detectors"][0]["version"] == str(READING_EDITION)


@pytest.fixture
def format_2():
    shutil.copy(ROOT / "tests" / "fixtures" / "shop.jsonl", ".")
    return Path(shutil.copytree(ROOT / "tests" / "fixtures" / "format-2", "old"))


def test_format_2_keeps_its_options_labels_and_varied_cases_through_an_upgrade(format_2):
    before = perturb.load_run(format_2)
    sampling = before.manifest["sampling"]
    assert (sampling["data"], sampling["n"], sampling["vary"], sampling["vary_n"]) == (
        "shop.jsonl",
        4,
        ["answer-length"],
        1,
    )
    assert (before.summary["labelled"], before.show("a5")[0]["reviews"]) == (1, {"original": "unsupported"})
    after = perturb.load_run(perturb.score(format_2).path)
    assert json.loads((format_2 / "manifest.json").read_text())["format"] == 3
    assert (after.cases, after.varied, after.summary["results"]) == (
        before.cases,
        before.varied,
        before.summary["results"],
    )
    assert (after.summary["labelled"], after.summary["rejected"]) == (1, before.summary["rejected"])


def test_format_2_resumes_and_gains_a_factor(format_2):
    (format_2 / "verdicts.jsonl").write_text("")
    kinds = [kind["name"] for kind in perturb.load_run(format_2).manifest["kinds"]]
    asked = [name for name in kinds if name in {kind["name"] for kind in perturb.list_kinds()}]
    rewrite_asked = json.loads((format_2 / "manifest.json").read_text()) | {"asked_kinds": asked}
    (format_2 / "manifest.json").write_text(json.dumps(rewrite_asked))
    run = perturb.run(data="shop.jsonl", kinds=asked, n=4, vary="disguise", vary_n=1, detectors="regex", out=format_2)
    assert [kind["name"] for kind in run.manifest["kinds"]] == kinds
    assert perturb.load_run(format_2).varied == run.varied
    assert {case.factor for case in run.varied} == {"answer-length", "disguise"}
    assert row(run, "numbers", "regex")["caught"] == 3


@pytest.mark.parametrize(
    ("name", "options"), [("format-1", AS_IT_WAS_MADE), ("format-2", {"data": "shop.jsonl", "n": 4})]
)
@pytest.mark.parametrize("dead", [False, True])
def test_each_format_serves_as_a_baseline(format_2, name, options, dead):
    baseline = ROOT / "tests" / "fixtures" / name
    detector = named(lambda question, passages, answer: False, "regex") if dead else "regex"
    run = perturb.run(**options | {"kinds": "numbers"}, detectors=[detector], baseline=baseline, gate_only="regex")
    assert checks(run)["baseline numbers"]["result"] == ("fail" if dead else "too few")


def test_format_3_opens_with_its_labels_gate_costs_and_varied_cases():
    folder = ROOT / "tests" / "fixtures" / "format-3"
    run, saved = perturb.load_run(folder), json.loads((folder / "summary.json").read_text())
    assert [(r["kind"], r["caught"], r["eligible"]) for r in run.summary["results"]] == [
        (r["kind"], r["caught"], r["eligible"]) for r in saved["results"]
    ]
    assert (run.summary["labelled"], run.manifest["costs"]["miss_cost"]) == (1, 5)
    assert [check["name"] for check in run.summary["gate"]] == ["min-caught numbers"]
    assert {case.factor for case in run.varied} == {"answer-length"}
