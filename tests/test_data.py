import csv
import io
import json
from pathlib import Path

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from perturb.data import load as loading
from perturb.data.load import load
from perturb.errors import BadInput
from tests.helpers import row, write_rows

ROWS = [
    {
        "id": "007",
        "question": "Café hours; or “not”?",
        "passages": '["Open at 9,\\nclosed at 5.", "NA"]',
        "answer": "1.50",
    },
    {"id": "NA", "question": "Price?", "passages": "It costs €5.", "answer": 'It is "€5",\nnet.'},
]
EXPECTED = [
    ("007", "Café hours; or “not”?", ("Open at 9,\nclosed at 5.", "NA"), "1.50"),
    ("NA", "Price?", ("It costs €5.",), 'It is "€5",\nnet.'),
]
TABLE = [list(ROWS[0]), *(list(one.values()) for one in ROWS)]


def read(data, **options):
    return [(item.id, item.question, item.passages, item.answer) for item in load(data, **options)[0]]


def delimited(table=TABLE, delimiter=",", ending="\n"):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerows(table)
    return buffer.getvalue().replace("\n", ending)


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.csv", delimited(), "utf-8"),
        ("a.csv", delimited(), "utf-8-sig"),
        ("a.csv", delimited(), "utf-16"),
        ("a.csv", delimited(), "utf-16-le"),
        ("a.csv", delimited(), "cp1252"),
        ("a.CSV", delimited(ending="\r\n"), "utf-8"),
        ("a.csv", delimited(delimiter=";"), "utf-8"),
        ("a.csv", "sep=;\n" + delimited(delimiter=";"), "utf-8"),
        ("a.tsv", delimited(delimiter="\t"), "utf-8"),
        ("a.csv", delimited([["Answers, March"], [], *TABLE]), "utf-8"),
        ("a.csv", delimited([TABLE[0], [""] * 4, TABLE[1], [], TABLE[2], []]), "utf-8"),
        ("a.csv", delimited([[f" {name.title()} " for name in TABLE[0]], *TABLE[1:]]), "utf-8"),
        ("a.jsonl", "\r\n\r\n".join(json.dumps(one, ensure_ascii=False) for one in ROWS), "utf-16"),
        ("a.jsonl", "\n".join(map(json.dumps, ROWS)).replace('"1.50"', "1.50"), "utf-8"),
        ("a.json", json.dumps(ROWS, indent=1), "utf-8-sig"),
        ("a.json", "\n".join(map(json.dumps, ROWS)), "utf-8"),
        ("a.json", json.dumps({"name": "export", "data": ROWS}), "utf-8"),
        ("a.json", json.dumps({name: [one[name] for one in ROWS] for name in ROWS[0]}), "utf-8"),
    ],
)
def test_files_as_people_save_them(name, content, encoding):
    Path(name).write_bytes(content.encode(encoding))
    assert read(name) == EXPECTED


def test_xlsx_and_parquet():
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes"
    sheet = book.create_sheet("answers")
    for cells in [["Answers"], [], *TABLE]:
        sheet.append(cells)
    sheet["A4"], sheet["A4"].number_format, sheet["D4"], sheet["D4"].number_format = 7, "000", 1.5, "0.00"
    book.save("a.xlsx")
    parquet.write_table(pyarrow.Table.from_pylist(ROWS), "a.parquet")
    assert read("a.xlsx") == read("a.parquet") == EXPECTED
    assert load("a.xlsx")[1].hash == load("a.parquet")[1].hash


@pytest.mark.parametrize(
    "names",
    [
        "query context output",
        "user_input retrieved_contexts response",
        "Question CONTEXTS Answer",
        "input retrieval_context actual_output context",
    ],
)
def test_usual_column_names(names):
    assert read([dict(zip(names.split(), ["q", ["p"], "a", ["ideal"]], strict=False))]) == [("row-1", "q", ("p",), "a")]


def test_label_is_read_only_where_its_meaning_is_known(caplog):
    aggrefact = [{"doc": "d", "claim": "c", "label": 1}, {"doc": "d", "claim": "e", "label": 0}]
    assert [item.hallucinated for item in load(aggrefact)[0]] == [False, True]
    other = [{"context": "d", "answer": "c", "label": 1}]
    assert load(other)[0][0].hallucinated is None
    assert "--column supported=label" in caplog.text
    assert load(other, columns={"hallucinated": "label"})[0][0].hallucinated is True


@pytest.mark.parametrize(
    ("context", "passages", "ids"),
    [
        ("one\n\ntwo", ("one\n\ntwo",), ("1",)),
        ("[1] A source.", ("[1] A source.",), ("1",)),
        ("['one', \"it's\"]", ("one", "it's"), ("1", "2")),
        ("['one'\n 'two']", ("one", "two"), ("1", "2")),
        ([{"id": "S4", "text": "one"}, {"id": "S9", "page_content": "two"}], ("one", "two"), ("S4", "S9")),
        ("[{'id': 7, 'text': 'one'}]", ("one",), ("7",)),
    ],
)
def test_forms_of_context(context, passages, ids):
    (item,) = load([{"context": context, "answer": "a"}])[0]
    assert (item.passages, item.passage_ids) == (passages, ids)


def test_paths_into_traces():
    trace = {
        "outputs": {"documents": [{"page_content": "p"}, {"page_content": "r"}]},
        "messages": [{"content": "q"}, {"content": "a"}],
    }
    columns = {"passages": "outputs.documents[].page_content", "answer": "messages[-1].content"}
    as_cells = {name: json.dumps(value) for name, value in trace.items()}
    assert read([trace], columns=columns) == read([as_cells], columns=columns) == [("row-1", None, ("p", "r"), "a")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "context,reply\np,a", "--column answer=NAME. The columns are: context, reply"),
        ("a.csv", "context,answer,response\np,a,b", "--column answer=answer or --column answer=response"),
        ("a.csv", "context,answer,Answer\np,a,b", "appears twice"),
        ("a.csv", 'context,answer\n"p\nq",a\np,\n', "line 4: the answer is empty"),
        ("a.csv", "context,answer\np,a, and more\n", "line 2: 3 cells under 2 headings"),
        ("a.csv", 'context,answer\np,"a\np,b\n', "line 2: broken quoting"),
        ("a.csv", "context,answer\n\"['one', 'tw\",a", "line 2: the passages look like a list"),
        ("a.jsonl", '{"context": "p", "answer": "a"}\n\n{"context": ', "line 3: not JSON"),
        (
            "a.json",
            '[\n{"context": "p", "answer": "a"},\n{"context": [], "answer": "a"}]',
            "line 3: there are no passages",
        ),
        ("a.jsonl", json.dumps({"context": "p", "answer": "a" * 50_001}), "limit is 50,000"),
        ("a.jsonl", json.dumps({"context": "p" * 1_000_001, "answer": "a"}), "limit is 1,000,000"),
        ("a.jsonl", "", "has no rows"),
        ("a.parquet", "text", "not a readable Parquet file"),
        ("a.xlsx", "text", "not a readable XLSX"),
        ("a.pdf", "text", "must end in"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_are_named(name, content, message):
    Path(name).write_text(content)
    with pytest.raises(BadInput, match=message):
        load(name)


def test_bad_rows_are_counted_and_duplicate_ids_kept_apart():
    rows = [
        {"id": name, "context": "p", "answer": answer}
        for name, answer in [("a", "x"), ("a", "y"), ("b", ""), ("a~2", "z")]
    ]
    corpus, info = load(write_rows("a.jsonl", rows), skip_bad_rows=True)
    assert [item.answer for item in corpus] == ["x", "y", "z"]
    assert (len({item.id for item in corpus}), info.skipped_rows) == (3, 1)


HUB_ROWS = [
    {"id": "1", "query": "q", "context": "one\n\ntwo", "output": "a", "task_type": "QA", "hallucination_labels": "[]"},
    {"id": "2", "query": "q", "context": "one\n\ntwo", "output": "ab", "task_type": "Summary",
     "hallucination_labels": '[{"start": 0, "end": 1, "label_type": "Evident Conflict"}]'},
    {"id": "3", "query": "q", "context": "{'name': 'Cafe', 'stars': 4.0}", "output": "a", "task_type": "Data2txt",
     "hallucination_labels": "[]"},
]  # fmt: skip


def test_the_hub_and_its_tasks(monkeypatch):
    import datasets

    asked, splits = (
        [],
        datasets.DatasetDict(train=datasets.Dataset.from_list([]), test=datasets.Dataset.from_list(HUB_ROWS)),
    )
    monkeypatch.setattr(loading, "latest_commit", lambda *_, **__: "main")
    monkeypatch.setattr(datasets, "load_dataset", lambda name, *_, **__: asked.append(name) or splits)
    assert read("ragtruth") == [("1", "q", ("one", "two"), "a")]
    summary, record = load("hf://me/mine", task="summary,Data2txt")[0]
    assert (summary.passages, summary.hallucinated, record.passages) == (
        ("one\n\ntwo",),
        True,
        (HUB_ROWS[2]["context"],),
    )
    assert asked == ["wandb/RAGTruth-processed", "me/mine"]
    with pytest.raises(BadInput, match="test, train"):
        load("hf://me/mine?split=dev")


def test_the_official_format():
    Path("official").mkdir()
    info = {"question": "q", "passages": "passage 1:one\n\npassage 2:two\n\n"}
    write_rows("official/source_info.jsonl", [{"source_id": "s", "task_type": "QA", "source_info": info}])
    write_rows("official/response.jsonl", [{"id": "1", "source_id": "s", "labels": [], "response": "a"}])
    assert read("official") == [("1", "q", ("one", "two"), "a")]


def test_unlabelled_answers(cli):
    import perturb

    write_rows("a.jsonl", [{"context": "It costs $15.", "answer": "It costs $15."}])
    printed = cli("run", "--data", "a.jsonl", "--detector", "regex", "--out", "run")
    assert "unedited answers flagged" in printed.stdout
    assert "false alarms" not in printed.stdout
    assert "passages=context" in printed.stderr
    assert row(perturb.load_run("run"), "natural")["status"] == "no labels"
