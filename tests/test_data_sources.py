"""What counts as a passage: a chunk's text, or a whole record."""

import json

import pytest

from perturb.data.load import load
from tests.helpers import audit, row, write_rows

RECORDS = [
    {"from": "Ann", "total": 30.5, "paid": True, "body": "Please ship by Friday."},
    {"order_id": "A-17", "text": "Left at the door."},
    {"id": 4, "name": "Kettle", "content": "1.7 litres"},
    {"student": "Bo", "score": 91, "text": "Well argued.", "metadata": {"term": 2}},
    {"name": "Café Nord", "city": "Reno"},
    {"title": "Minutes", "content": [{"item": "Budget", "votes": 7}]},
]


def passages(context):
    (item,) = load(write_rows("a.jsonl", [{"context": context, "answer": "a"}]))[0]
    return item.passages


@pytest.mark.parametrize("record", RECORDS)
def test_a_record_is_kept_whole(record):
    for form in (record, [record], json.dumps(record), json.dumps([record]), [json.dumps(record)], repr([record])):
        assert [json.loads(text) for text in passages(form)] == [record]


NODE = {"id_": "n", "text": "one", "start_char_idx": 0, "relationships": {"1": {}}, "text_template": "{content}"}
UNREAD = {"metadata": {"file_name": "a.pdf", "year": 2020}, "excluded_llm_metadata_keys": ["file_name"]}


@pytest.mark.parametrize(
    ("chunk", "passage"),
    [
        ({"id": "S4", "text": "one", "score": 0.8, "embedding": [0.1], "metadata": {"page": 3, "api_key": "k"}}, "one"),
        ({"title": "Fares 2026", "text": "one"}, "Fares 2026\none"),
        ({"title": "Fares", "text": "# Fares\none", "metadata": {"title": "Fares"}}, "# Fares\none"),
        (
            {"content": "one", "title": "A", "source": "a.pdf", "url": "https://a.example"},
            "a.pdf\nA\none\nurl: https://a.example",
        ),
        ({"page_content": "one", "type": "Document", "metadata": {"start": "9:00", "end": 40}}, "one\nstart: 9:00"),
        ({"text": "one", "score": 0.83, "price": 12, "pages": 320}, '{"price": 12, "pages": 320, "text": "one"}'),
        ({"text": "one " * 70, "score": 0.83, "year": 2020}, "one " * 70 + "\nyear: 2020"),
        ({"text": "one", "chunk_id": 9, "department": "HR"}, "one\ndepartment: HR"),
        ({"text": "It is one. It is two.", "sentences": ["It is one.", "It is two."]}, "It is one. It is two."),
        ({"node": NODE | UNREAD, "score": 0.8}, "one\nyear: 2020"),
        ({"id": 1, "version": 2, "score": 0.8, "payload": {"text": "one", "source": "a.pdf"}}, "a.pdf\none"),
        ({"content": {"type": "ROW", "row": [{"columnName": "fare", "columnValue": "6"}]}, "score": 0.5}, "fare: 6"),
        ({"name": "Kettle", "price": 30, "_score": 7, "embedding": [0.1]}, '{"name": "Kettle", "price": 30}'),
    ],
)
def test_a_chunk_loses_only_its_bookkeeping(chunk, passage):
    for form in (chunk, [chunk], json.dumps(chunk), json.dumps([chunk])):
        assert passages(form) == (passage,)


def test_a_printed_document_keeps_its_title():
    assert passages(["page_content='one' metadata={'title': 'Fares', 'page': 2}"]) == ("Fares\none",)


def test_passages_by_id():
    assert passages({"S1": "one", "S2": "two"}) == ("one", "two")
    assert passages({"returns": "It takes 30 days.", "fees": "It is free."}) == ("It takes 30 days.", "It is free.")


def test_a_scored_records_price_can_be_edited_and_is_no_false_alarm():
    rows = [
        {
            "context": [{"title": f"Kettle {name}", "price": 30 + n, "text": "It is made of steel.", "score": 0.7}],
            "answer": f"Kettle {name} is made of steel. Its price is ${30 + n}.",
            "hallucinated": False,
        }
        for n, name in enumerate(["Ash", "Elm", "Oak"])
    ]
    result = row(audit(rows, "regex", kinds="numbers"))
    assert (result["n"], result["originals_flagged"], result["edits_flagged"]) == (3, 0, 3)
