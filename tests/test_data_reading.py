"""What is kept of a row, what is left out, and what the user is told."""

import csv
import gzip
import json
import logging
import re
import shlex
from pathlib import Path

import openpyxl
import pytest

from perturb.data.files import read_rows
from perturb.data.load import load
from perturb.errors import BadInput

ROW = {"context": "It costs $15.", "answer": "It costs $15."}


def flags(notice):
    """The mappings that a notice offers, as a shell would pass them."""
    offered = re.findall(r"""--column ("[^"]*"|'[^']*'|\S+[^\s.,])""", notice)
    return [dict([shlex.split(words)[0].split("=", 1)]) for words in offered]


def test_the_first_row_goes_to_the_log_and_no_text_into_notices(caplog):
    caplog.set_level(logging.INFO)
    info = load([{"user_input": "Fare?", "retrieved_contexts": ["Six\x1b euros."], "response": "Six [3]."}])[1]
    assert "recognised as Ragas" in caplog.text
    assert "passage 1: 'Six\\x1b euros.'" in caplog.text
    assert info.notices
    assert "Six" not in info.model_dump_json()


def test_each_notice_names_a_flag_that_fixes_it():
    rows = [
        {
            "context": "one|two",
            "answer": json.dumps({"text": f"Two [2]{n}", "note": "It is the second."}),
            "label": n % 2,
        }
        for n in range(4)
    ]
    notices = load(rows)[1].notices
    assert len(notices) == 3
    corpus, info = load(rows, columns={field: path for one in notices for field, path in flags(one)[0].items()})
    assert info.notices == ()
    found = [(item.passages, item.answer, item.hallucinated) for item in corpus]
    assert found[::3] == [(("one", "two"), "Two [2]0", True), (("one", "two"), "Two [2]3", False)]


def test_passages_joined_by_blank_lines_can_be_parted():
    Path("a.csv").write_bytes(b'context,answer\r\n"one\r\n\r\ntwo",See passage 2.\r\n')
    (notice,) = load("a.csv")[1].notices
    assert load("a.csv", columns=flags(notice)[0])[0][0].passages == ("one", "two")


def test_only_ragtruths_other_tasks_are_skipped():
    own = [ROW | {"task_type": task} for task in ("QA", "summary", "Summary", "chat", None)]
    assert load(own)[1].items == 5
    rows = [row | {"hallucination_labels": "[]"} for row in own]
    info = load(rows)[1]
    assert (info.items, info.left_out) == (3, {"other task": 2})
    assert info.notices == ("Skipped 2 rows of another task_type. Pass --task all to read every row.",)
    assert load(rows, task="all")[1].items == 5
    assert load(rows, task="chat")[1].left_out == {"other task": 4}
    with pytest.raises(BadInput, match="Did you mean 'chat'"):
        load(rows, task="chatt")


@pytest.mark.parametrize("labelled_with", ["\r\n", "\n"])
@pytest.mark.parametrize("quoted", [True, False])
def test_spans_stay_on_their_words_in_a_cell_with_crlf(labelled_with, quoted):
    lines = ["Fares:", "", "Adults pay 6.", "Children pay 45 euros"]
    start = labelled_with.join(lines).index("45 euros")
    span = {"start": start, "end": start + 8} | ({"text": "45 euros"} if quoted else {})
    with open("a.csv", "w", newline="") as file:
        csv.writer(file).writerows([["context", "answer", "spans"], ["p", "\r\n".join(lines), json.dumps([span])]])
    (item,) = load("a.csv")[0]
    assert item.answer == "\n".join(lines)
    assert [item.answer[span.start : span.end] for span in item.spans] == ["45 euros"]


def sheet(value, number_format):
    book = openpyxl.Workbook()
    book.active.append(["context", "answer"])
    book.active.append(["p", value])
    book.active["B2"].number_format = number_format
    book.save("a.xlsx")
    return "a.xlsx"


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.07, "0%", "7%"),
        (0.1255, "0.0%", "12.6%"),
        (2400.5, '"$"#,##0.00', "$2,400.50"),
        (-30, "$#,##0_);[Red]($#,##0)", "($30)"),
        (9.5, "#,##0.00\\ [$€-407]", "9.50 €"),
        (12, '0.## "kg"', "12 kg"),
    ],
)
def test_a_number_reads_as_its_cell_shows_it(value, number_format, shown):
    assert load(sheet(value, number_format))[0][0].answer == shown
    assert float(next(read_rows(Path("a.xlsx"), {"answer"})).fields["answer"]) == value  # as a recorded score


def test_a_format_that_cannot_be_shown_names_its_cell():
    with pytest.raises(BadInput, match="cell B2"):
        load(sheet(0.5, "# ?/?"))


def test_another_code_page_takes_an_encoding():
    Path("a.csv").write_bytes("context,answer\nGodziny otwarcia,Łódź\n".encode("cp1250"))
    assert load("a.csv", encoding="cp1250")[0][0].answer == "Łódź"
    for named in ("utf-8", "klingon", "hex"):
        with pytest.raises(BadInput, match="--encoding"):
            load("a.csv", encoding=named)


@pytest.mark.parametrize(("text", "saved_as"), [("Часы работы", "cp1251"), ("営業時間は九時からです", "cp932")])
def test_a_common_code_page_is_not_taken_for_a_western_one(text, saved_as):
    Path("a.csv").write_bytes(f"context,answer\n{text},{text}\n".encode(saved_as))
    assert load("a.csv")[0][0].answer == text


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_long_file_whose_first_accent_comes_late(saved_as):
    plain = ("The shop is open. " * 5000 + ",It is open.\n") * 15
    text = f"context,answer\n{plain}The café’s “crème” is €5.,It’s €5 – net.\n"
    Path("a.csv.gz").write_bytes(gzip.compress(text.encode(saved_as)))
    assert load("a.csv.gz")[0][-1].answer == "It’s €5 – net."


@pytest.mark.parametrize("content", [b"not gzip", gzip.compress(json.dumps(ROW).encode())[:-9]], ids=["plain", "cut"])
def test_a_broken_archive_is_named(content):
    Path("a.jsonl.gz").write_bytes(content)
    with pytest.raises(BadInput, match=r"Cannot read a\.jsonl\.gz"):
        load("a.jsonl.gz")


@pytest.mark.parametrize("text", ["é≥", "✓", "Ã©Ã©", "It costs €5.", "padded\0", "padded\0\0"])
def test_valid_utf8_is_never_taken_for_something_else(text):
    Path("a.csv").write_bytes(f"context,answer\np,{text}\n".encode())
    assert load("a.csv")[0][0].answer == text
