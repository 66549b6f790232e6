"""Labels, groups and slices: what the other columns are used for, and what never reaches a run."""

import json

import pandas
import pytest

from perturb.data.labels import read_label
from perturb.data.load import load
from perturb.errors import BadInput
from perturb.records import Item
from tests.helpers import write_rows


def rows(count=12, **columns):
    """Each column repeats its values in turn."""
    return [
        {"context": f"Fare {n} is $6.", "answer": f"Fare {n} costs $6."}
        | {name: values[n % len(values)] for name, values in columns.items()}
        for n in range(count)
    ]


def labels(data, **options):
    return [item.hallucinated for item in load(data, **options)[0]]


@pytest.mark.parametrize(
    "values",
    [
        ["north", "south"],
        [True, False],
        [1, 2, 3],
        ["gpt-4o-mini-2024-07-18", "meta-llama/Llama-3.1-8B-Instruct", "claude-3-5-sonnet-20241022"],
        ["2026-03-01", "2026-03-02"],
    ],
)
def test_a_column_that_slices_is_kept_outside_the_hash(values):
    corpus, info = load(rows(team=values, metadata=[{"tier": "free"}, {"tier": "paid"}]))
    assert corpus[1].metadata == {"tier": "paid", "team": json.dumps(values[1]).strip('"')}
    assert info.hash == load(rows())[1].hash


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("note", ["always"]),
        ("note", [f"n{n}" for n in range(13)]),
        ("note", ["usual"] * 38 + ["once"]),
        ("note", ["a" * 9 + " b" * 50, "short"]),
        ("owner", ["ann@example.com", "bo@example.com"]),
        ("host", ["10.0.0.1", "10.0.0.2"]),
        ("page", ["https://example.com/a", "https://example.com/b"]),
        ("contact", ["+1 (555) 010-0001", "+1 (555) 010-0002"]),
        ("ship_to", ["12 Mill Road", "9 Pier Lane"]),
        ("header", ["sid=one; path=/", "sid=two; path=/"]),
        ("extra", ["sk-one", "sk-two"]),
        ("extra", ["q7Zp2LmX9aB4cD8eF1", "r8Yq3KnW0bC5dE9fG2"]),
        ("userPassword", ["hunter", "sesame"]),
        ("Cookies", ["one", "two"]),
        ("session_id", ["one", "two"]),
        ("reference", ["Six.", "Seven."]),
    ],
)
def test_any_other_column_stays_out_unless_it_is_asked_for(name, values):
    data = rows(39, **{name: values})
    corpus, info = load(data)
    stored = "".join(item.model_dump_json() for item in corpus) + info.model_dump_json()
    assert not any(item.metadata for item in corpus)
    assert not any(f'"{value}"' in stored for value in values)
    assert load(data, keep=[name.upper()])[0][0].metadata == {name: values[0]}


def test_a_column_that_holds_a_field_can_be_asked_for():
    assert load(rows(hallucinated=["no"]), keep=["hallucinated"])[0][0].metadata == {"hallucinated": "no"}


def test_a_wide_table_keeps_twenty_columns():
    assert len(load(rows(**{f"c{n}": [0, 1] for n in range(50)}))[0][0].metadata) == 20


IDS = ["ann@example.com", "eyJ" + "x9" * 60, "c3"]


@pytest.mark.parametrize(
    "columns",
    [
        {"conversation_id": IDS},
        {"Thread ID": IDS},
        {"sessionId": IDS},
        {"doc_id": IDS},
        {"conversation": IDS},
        {"metadata": [{"chat_id": name} for name in IDS]},
        {"thread_id": [str(n) for n in range(6)], "document_id": IDS},
    ],
)
def test_an_evident_id_groups_unasked_and_is_hidden(columns):
    corpus, info = load(write_rows("a.jsonl", rows(**columns)))
    groups = [item.group for item in corpus]
    assert len(set(groups)) == 3 and groups[:3] == groups[3:6]
    assert not any(name in item.model_dump_json() for item in corpus for name in IDS[:2])
    assert info.hash == load(rows())[1].hash
    assert load("a.jsonl", columns={"group": ""})[0][0].group is None


@pytest.mark.parametrize(
    "columns",
    [{"group": ["a", "b"]}, {"chat": [True, False]}, {"session_id": ["nightly"]}, {"thread_id": [None, "", "N/A"]}],
)
def test_what_is_no_id_makes_no_group(columns):
    assert {item.group for item in load(rows(**columns))[0]} == {None}


def test_a_group_that_is_asked_for_is_in_the_hash_and_hidden_only_if_private():
    assert load(rows(shelf=["a", "b"]), columns={"group": "shelf"})[0][0].group == "a"
    corpus, info = load(rows(1, owner=IDS), columns={"group": "owner"})
    assert corpus[0].group and "example" not in corpus[0].model_dump_json()
    item = Item(id="row-1", passages=("Fare 0 is $6.",), answer="Fare 0 costs $6.", group=IDS[0])
    assert info.hash == load([item])[1].hash == "01ebd78c813fa45a"  # as stored runs have it


@pytest.mark.parametrize(
    ("column", "bad", "good"),
    [
        ("label", "hallucinated", "faithful"),
        ("Label", "Not Supported", "Supported"),
        ("human_label", "FAIL", "PASS"),
        ("annotation", "partially supported", "no hallucination"),
        ("is_grounded", 0, 1),
        ("isHallucinated", "Y", "N"),
        ("hallucination", "yes", "no"),
        ("hallucinated", 1, 0),
    ],
)
def test_labels_for_a_few_rows_far_down_the_file(column, bad, good):
    data = rows(63)
    data[60][column], data[61][column] = bad, good
    pandas.DataFrame(data).to_csv("a.csv")
    for form in (data, pandas.DataFrame(data), "a.csv"):
        assert labels(form) == [None] * 60 + [True, False, None]


def test_a_mapped_label_or_a_span_may_be_missing():
    data = rows(61)
    data[60] |= {"ok": "no", "spans": [{"start": 0, "end": 4}]}
    assert labels(data, columns={"supported": "ok", "spans": ""}) == [None] * 60 + [True]
    assert labels(pandas.DataFrame(data)) == [None] * 60 + [True]
    with pytest.raises(BadInput, match="supported=okay finds nothing"):
        load(data, columns={"supported": "okay"})


@pytest.mark.parametrize(
    "columns",
    [
        {"label": [0, 1]},
        {"label": ["yes", "no"]},
        {"label": ["factual", "opinion", "how-to"]},
        {"predicted_label": ["hallucinated", "faithful"]},
        {"verdict": ["PASS", "FAIL"]},
        {"hallucination": [0, 1]},
    ],
)
def test_a_column_that_only_looks_like_labels_is_named_and_not_read(columns):
    _, info = load(rows(**columns))
    assert info.unlabelled == 12
    assert f"--column supported={next(iter(columns))}" in info.notices[0]


def test_labels_that_are_mistyped_or_disagree_stop_the_run():
    with pytest.raises(BadInput, match="'halucinated' in the column label"):
        load(rows(label=["faithful", "faithful", "halucinated"]))
    with pytest.raises(BadInput, match="label and is_grounded disagree"):
        load(rows(label=["faithful"], is_grounded=[0]))
    assert labels(rows(1, label=["faithful"], is_grounded=[0]), columns={"supported": "label"}) == [False]


def test_one_cell():
    cells = [" Yes", "n", True, 0.0, "Unfaithful", "grounded", "", None, float("nan"), "?"]
    assert [read_label(cell) for cell in cells] == [True, False, True, False, True, False, None, None, None, None]
    assert read_label("yes", yes_means_hallucinated=False) is False
    with pytest.raises(ValueError, match="'maybe so'"):
        read_label("maybe so")
