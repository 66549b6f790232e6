"""`--writer ragtruth` gives everyone the same edits, and they are those that were labelled valid."""

import pytest

import perturb
from benchmarks.shapes import items_of, path_of
from benchmarks.sheets import read_table
from benchmarks.written import figures
from perturb.errors import BadInput
from perturb.records import digest
from perturb.writers import fixed
from tests.conftest import ROOT
from tests.helpers import row

ANSWERS = fixed.read(fixed.RAGTRUTH)


def test_it_holds_the_edits_and_twins_that_were_labelled_valid_and_no_other():
    labels = [one for one in read_table(figures.LABELS) if (one["shape"], one["label"]) == ("QA", "valid")]
    valid, sound = ({(x["item"], x["type"]) for x in labels if x["question"] == asked} for asked in ("valid", "twin"))
    assert {(answer.id, edit.type) for answer in ANSWERS for edit in answer.edits} == valid
    assert {(answer.id, edit.type) for answer in ANSWERS for edit in answer.edits if edit.twin} == valid & sound


def test_the_tables_are_those_of_the_labels():
    docs = (ROOT / "docs" / "evidence.md").read_text(encoding="utf-8")
    for table in figures.tables():
        assert table in docs


def test_its_cases_never_change(shared):
    run = perturb.generate(data=path_of(shared, "QA"), kinds="written", writer="ragtruth", n="all", out="run")
    cases = [case for case in run.cases if case.paired]
    assert (len(cases), len({case.source_id for case in cases})) == (899, 150)
    assert digest([(case.id, case.twin_passages) for case in cases]) == "17a6b96a"


def test_it_takes_n_answers_of_each_kind_and_says_who_wrote_them(shared):
    run = perturb.run(
        data=path_of(shared, "QA"), kinds="written", writer="ragtruth", n=20, detectors="regex", out="run"
    )
    assert (row(run, "written:number")["n"], row(run, "written:condition")["n"]) == (20, 18)
    assert any("model-written" in notice and "model-labelled" in notice for notice in run.summary["notices"])


def test_an_answer_with_its_id_and_another_text_gets_no_edit(shared):
    first, second = (item for item in items_of(path_of(shared, "QA")) if item.id in (ANSWERS[0].id, ANSWERS[1].id))
    changed = first.model_copy(update={"answer": f"Well. {first.answer}"})
    run = perturb.generate(data=[changed, second], kinds="written", writer="ragtruth", out="run")
    assert {case.item_id for case in run.cases} == {second.id}
    with pytest.raises(BadInput, match="none for this data"):
        perturb.generate(data=[changed], writer="ragtruth", out="other")
