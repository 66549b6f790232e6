"""Published figures, reproduced from the reference data."""

import json

import pytest

import perturb
from benchmarks import recorded
from perturb.data.load import load
from tests.conftest import ROOT
from tests.helpers import row, write_rows


@pytest.fixture(scope="module")
def qa(shared):
    return shared / "ragtruth" / "qa_test.parquet"


@pytest.mark.parametrize(("n", "counts"), [(100, (75, 100, 13, 100)), ("all", (122, 160, 112, 740))])
def test_natural_with_lettucedetects_recorded_scores(shared, qa, n, counts):
    spec = f"recorded file={shared}/ragtruth/lettucedetect_scores.csv column=base high=unsupported"
    run = perturb.run(data=qa, kinds="natural", n=n, detectors=spec, out="run")
    assert tuple(row(run)[name] for name in ("edits_flagged", "n", "originals_flagged", "n_originals")) == counts
    assert [case.item_id for case in run.cases[:3]] == ["15008", "12449", "14297"]


def test_the_published_table_of_lettucedetect_is_that_of_its_recorded_scores(shared):
    table = recorded.table(shared)
    assert "| with only added content | 111/134" in table and "| with only a conflict | 7/22" in table
    assert table in (ROOT / "docs" / "evidence.md").read_text(encoding="utf-8")


def test_regex_flags_few_clean_answers(qa):
    run = perturb.run(
        data=qa, kinds="natural", n="all", detectors=["regex", "regex preset=tutorial name=naive"], out="run"
    )
    assert row(run, detector="regex")["originals_flagged"] <= 0.08 * 740
    assert row(run, detector="naive")["originals_flagged"] >= 0.35 * 740


def test_the_official_files(shared):
    corpus, _ = load(shared / "ragtruth" / "official", task="all")
    assert len(corpus) == 48
    assert {len(item.passages) for item in corpus if item.question} == {3}


def test_the_baseline_edits_run_as_given_pairs(shared):
    run = perturb.run(data=shared / "ragtruth" / "baseline_edits.jsonl", kinds="given", detectors="regex", out="run")
    assert [(r["kind"], r["n"]) for r in run.summary["results"]] == [("given:negation", 100), ("given:numbers", 100)]


def test_bump(shared):
    path = shared / "bump" / "task1.json"
    columns = {"passages": "article", "answer": "reference_summary", "edited_answer": "edited_summary"}
    run = perturb.generate(data=path, columns=columns, kinds="given", n="all", out="run")
    scores = {str(pair["id"]): pair["scores"] for pair in json.loads(path.read_text(encoding="utf-8"))}
    metrics = ("BARTScore", "FactCC")
    rows = [
        {"id": name} | {metric: scores[case.item_id][f"{metric}_{side}"] for metric in metrics}
        for case in run.cases
        for name, side in ((case.item_id, "reference"), (case.id, "edited"))
    ]
    write_rows("scores.jsonl", rows)
    run = perturb.score(
        run, detectors=[f"recorded file=scores.jsonl column={m} name={m} high=supported" for m in metrics]
    )
    bart, factcc = run.summary["results"]
    assert (bart["n"], bart["wins"], round(bart["auroc"], 3)) == (693, 637, 0.601)
    assert (factcc["wins"], factcc["ties"], round(factcc["auroc"], 3)) == (412, 2, 0.572)
