"""The published labels and tables are those of today's rules."""

import pytest

from benchmarks.shapes import SHAPES, items_of, path_of
from benchmarks.validity import name_of, read_labels, tables
from perturb.edits.catalogue import catalogue
from perturb.edits.walk import Editor
from perturb.stats.uncertainty import wilson
from tests.conftest import ROOT
from tests.test_properties import check

LABELS = read_labels()
EVERY = 3  # one labelled case in this many is made again, to keep the test short


def test_the_tables_are_those_of_the_labels():
    docs = (ROOT / "docs" / "evidence.md").read_text(encoding="utf-8")
    for table in tables(LABELS):
        assert table in docs


@pytest.mark.parametrize("name", catalogue())
def test_every_kind_is_labelled_and_not_shown_to_be_under_85_percent_valid(name):
    valid = [label.label == "valid" for label in LABELS if (label.question, label.kind) == ("valid", name)]
    assert valid, "Label it with `python -m benchmarks.validity draw`, and then `collect`."
    assert wilson(sum(valid) / len(valid), len(valid))[1] >= 0.85


@pytest.mark.parametrize("shape", SHAPES)
def test_the_labelled_cases_are_still_made(shared, shape):
    items, kinds = items_of(path_of(shared, shape)), catalogue()
    editor = Editor.of(items, [item.entry for item in items], seed=0, per_answer=1)
    positions = {item.id: at for at, item in enumerate(items)}
    for label in [label for label in LABELS if label.shape == shape and label.question != "natural"][::EVERY]:
        at = positions[label.case.partition(f"/{label.kind}")[0]]
        cases = editor.outcomes(at, [kinds[label.kind]])[label.kind].made
        assert not isinstance(cases, str), label
        assert label.case in {name_of(case, label.question) for case in cases}
        for case in cases:
            check(case)
