"""The first screen says what each checker misses and what was not tested, and claims no more than that."""

import os
import pty
import random
import re
import subprocess
from pathlib import Path

import pandas
import pytest

import perturb
from tests.helpers import COMMAND, Denial, audit, named, plan_number, plans, reads, scored_pairs, write_rows

CAUGHT, MISSED = (0.1, 0.9), (0.1, 0.1)


def said(run):
    return " ".join(run.report().split())


def labelled(good=60, wrong=40):
    hallucinated = [plan | {"answer": plan["edited_answer"], "hallucinated": True} for plan in plans(wrong, good)]
    return [row | {"edited_answer": None} for row in hallucinated] + plans(good, hallucinated=False)


def noisy(seed, shift):
    def check(question, passages, answer):
        return 0.2 + random.Random(f"{seed}{answer}{passages}").gauss(shift * reads(question, passages, answer), 0.07)

    return check


def test_three_checkers_on_the_default_kinds_fit_one_screen(cli):
    Path("mine.py").write_text(
        "from perturb_detectors.regex import Regex\nimport zlib\n"
        "def faint(question, passages, answer):\n"
        "    words = answer.lower().split()\n"
        "    return 0.4 * sum(word not in ' '.join(passages).lower() for word in words) / len(words)\n"
    )
    detectors = ["regex", "regex preset=tutorial name=tutorial", "mine.py:faint high=unsupported"]
    printed = cli(
        "run", "--data", "demo", "--out", "run", *(word for d in detectors for word in ("--detector", d))
    ).stdout
    lines = printed.splitlines()
    assert len(lines) <= 30 and max(map(len, lines)) <= 80
    assert lines[0].startswith("demo (model-written): errors caught")
    assert re.match(r"real hallucinations +\d+ +\d+/18 +\d+%", lines[2])
    assert re.search(r"\nchanged digits +1 +(\d+)/\1 100%\*", printed)
    assert re.search(r"regex misses [a-z ,]*flipped negations", " ".join(lines))
    assert "Not tested: wrong names" in printed and "Cases:  perturb show run --missed" in printed
    assert "| real hallucinations |" in Path("run/report.md").read_text().splitlines()[4]
    assert cli("report", "run", "--full").stdout.count("\n") > 100


def test_labelled_data_adds_its_real_errors_last_whatever_the_kinds():
    run = audit(labelled(), reads, kinds=["natural", Denial()], n=30)
    assert [(row["kind"], row["n"]) for row in run.summary["results"]] == [("denial", 30), ("natural", 30)]
    assert [row["kind"] for row in audit(labelled(), reads, out="other").summary["results"]] == ["given", "natural"]
    assert "Not tested: real hallucinations, wrong numbers" in said(
        audit(plans(9), reads, kinds=[Denial()], out="none")
    )


@pytest.mark.parametrize(
    ("pairs", "sentence"),
    [
        ([MISSED] * 40, "d misses your k pairs."),
        ([MISSED] * 36 + [CAUGHT] * 4, "d misses most your k pairs."),
        ([MISSED, CAUGHT], "d may miss most your k pairs."),
        ([CAUGHT] * 39 + [MISSED], "d caught most your k pairs."),
        ([(0.9, 0.9)] * 40, "d flags most good answers (40 of 40). Not tested"),
        ([(0.9, 0.1)] * 40, "It scores errors better than good answers, so it is likely inverted"),
        (
            [(0.1, 0.3)] * 12,
            "because of its threshold: at 0.2 it catches 12 of 12, and flags 0 of 12 good answers. Not",
        ),
        ([(3, 90)] * 40, "(40 of 40). It needs another threshold: at 50 it catches 40 of 40"),
    ],
)
def test_a_sentence_claims_what_the_run_bears_out(pairs, sentence):
    assert sentence.replace("most your", "most of your") in said(scored_pairs({"d": pairs}))


def test_a_threshold_fitted_on_three_answers_is_not_named_as_the_cause():
    assert "because of its threshold" not in said(scored_pairs({"d": [(0.1, 0.3)] * 3}))


def test_the_threshold_that_is_named_works():
    run = audit(plans(30), named(lambda question, passages, answer: 0.5 if "$5" in answer else 1.0, high="supported"))
    (finding,) = run.summary["finding_records"]
    assert run.with_thresholds({"d": finding["threshold"]}).summary["results"][0]["rate"] == 1


def test_a_leader_is_named_only_on_real_errors_at_equal_false_alarms():
    loud = named(lambda question, passages, answer: noisy(1, 0.05)(question, passages, answer) + 0.28, "loud")
    run = audit(labelled(), loud, named(noisy(2, 0.25), "quiet"), kinds=[Denial()])
    caught = {row["detector"]: row["caught"] for row in run.summary["results"] if row["kind"] == "natural"}
    assert caught["loud"] > caught["quiet"]
    assert "quiet catches the most real hallucinations" in said(run)
    alike = audit(labelled(), named(noisy(1, 0.1), "a"), named(noisy(2, 0.1), "b"), kinds=[Denial()], out="alike")
    assert "No checker clearly leads" in said(alike)
    edits = audit(
        plans(40), named(reads, "a"), named(lambda question, passages, answer: 0, "b"), kinds=[Denial()], out="e"
    )
    assert not re.search("catches the most|lead|rank", said(edits))


def test_show_prints_20_cases_and_marks_whole_words(cli):
    audit(plans(25), lambda question, passages, answer: 0)
    shown = cli("show", "run")
    assert (shown.stdout.count("(expect flag"), shown.stdout.count("$[-20")) == (20, 20)
    assert "20 of 25 cases. 5 more are not shown" in shown.stderr
    assert cli("show", "run", "--limit", "all").stdout.count("(expect flag") == 25
    assert cli("show", "run", "--json").stdout.count('"item_id"') == 25
    cli("show", "run", "--limit", "few", status=2)


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("It is covered.", "It is not covered.", "It is {+not +}covered."),
        ("It is covered.", "It is uncovered.", "It is [-covered-]{+uncovered+}."),
        ("Pay 1,250.50 now.", "Pay 7,250.90 now.", "Pay [-1,250.50-]{+7,250.90+} now."),
        ("It can ship.", "It cannot ship.", "It [-can-]{+cannot+} ship."),
    ],
)
def test_a_change_is_marked_on_whole_words(cli, old, new, marked):
    perturb.generate(data=[{"context": "A source.", "answer": old, "edited_answer": new}], kinds="given", out="run")
    assert marked in cli("show", "run").stdout


def test_on_a_terminal_the_table_fills_in_while_scoring():
    write_rows("rows.jsonl", plans(12))
    Path("slow.py").write_text(
        "import time\ndef check(question, passages, answer):\n    time.sleep(0.1)\n    return '$5' in answer\n"
    )
    ours, theirs = pty.openpty()
    words = ["run", "--data", "rows.jsonl", "--kind", "given", "--detector", "slow.py:check high=unsupported"]
    process = subprocess.Popen(
        [*COMMAND, *words], stderr=theirs, stdout=subprocess.DEVNULL, env=os.environ | {"TERM": "xterm"}
    )
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while True:
            shown += terminal.read(4096)
    assert process.wait() == 0
    assert b"errors caught so far" in shown


@pytest.mark.parametrize("ids", [{"id": range(70, 76)}, {"id": list("123456")}, {}, {"index": list("uvwxyz")}])
def test_in_a_notebook_the_table_is_a_frame_and_ids_join_back(ids):
    mine = pandas.DataFrame(plans(6)).drop(columns="id").assign(**ids)
    mine = mine.set_index("index") if "index" in ids else mine
    run = audit(mine, lambda question, passages, answer: "$5" in answer and plan_number(answer) < 3)
    assert run.table()["d"].to_dict() == {"your pairs": 0.5, "unedited answers flagged": 0}
    assert run.table(counts=True).loc["your pairs", ("d", "of")] == 6
    joined = run.frame().merge(mine, **{"on": "id"} if "id" in ids else {"left_on": "id", "right_index": True})
    assert len(joined) == 6 and (joined["answer_x"] == joined["answer_y"]).all()
