import csv
import io
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from rich.console import Console

import perturb
from perturb.audit import sample
from perturb.data import load
from perturb.errors import Unavailable
from perturb.store.folder import Folder
from perturb_detectors import models
from tests.conftest import ROOT
from tests.helpers import COMMAND, Denial, audit, named, plans, reads, row, write_rows

RUN = ["run", "--data", "demo", "--kind", "numbers,negation", "--detector", "regex"]


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_run_prints_its_table_and_a_command_that_opens_the_misses(cli):
    write_rows("rows.jsonl", plans(3) + plans(1, 3, edited_answer=None))
    Path("mine.py").write_text("def check(question, passages, answer): return '$5000' in answer")
    printed = cli(
        "run", "--data", "rows.jsonl", "--kind", "given", "--detector", "mine.py:check high=unsupported"
    ).stdout
    (folder,) = Path("runs").iterdir()
    assert {p.name for p in Path("reports", folder.name).iterdir()} == {"report.html", "report.md", "report.csv"}
    assert all(words in printed for words in ("1/3", "unedited answers flagged"))
    assert "no edited_answer (1)" in cli("report", folder, "--full").stdout
    shown = cli(*shlex.split(printed.partition("Cases:  perturb ")[2].splitlines()[0])).stdout
    assert all(words in shown for words in ("$[-2001-]{+5001+}", "passage 1", "missed"))
    assert str(folder) in cli("list", "runs").stdout


def test_json_is_the_summary_and_nothing_else(cli):
    printed = cli(*RUN, "--out", "run", "--json").stdout
    assert printed == Path("run/summary.json").read_text() == cli("report", "run", "--format", "json").stdout
    assert json.loads(printed) == perturb.load_run("run").summary


def test_every_figure_leads_to_its_cases(cli, demo_run):
    for result in demo_run.summary["results"] + demo_run.summary["by_size"]:
        where = ["--kind", result["kind"], *(["--size", result["band"]] if result["band"] else [])]
        caught, missed = (
            json.loads(cli("show", "run", *where, flag, "--json").stdout) for flag in ("--caught", "--missed")
        )
        assert len(caught) == (result["newly_flagged"] if result["paired"] else result["edits_flagged"])
        assert result["expect"] == "pass" or len(caught) / (len(caught) + len(missed)) == result["rate"]


def test_a_new_threshold_changes_the_figures_and_not_the_run(cli):
    run = audit(plans(3), reads)
    before = files("run")
    table = cli("report", "run", "--threshold", "d=1", "--format", "csv").stdout
    assert next(csv.DictReader(io.StringIO(table)))["rate"] == "0.0"
    assert row(run)["rate"] == 1
    assert files("run") == before


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("run --data nowhere.csv --detector regex", 2, "No such file"),
        ("run --data demo --kind number --detector regex", 2, "Did you mean 'numbers'"),
        ("run --data demo --kind given --detector regex", 2, "edited_answer"),
        ("run --data demo --n 0", 2, "--n is a whole number"),
        ("run --data demo --detector regex --column answer=reply", 2, "finds nothing"),
        ("run --data demo --detector regx", 2, "Did you mean 'regex'"),
        ("run --data demo --detector 'regex rule=numbers'", 2, "Did you mean 'rules'"),
        ("run --data demo --detector 'regex rules=nombres'", 2, "'numbers', 'citations'"),
        ("run --data demo --detector 'regex threshold=nan'", 2, "threshold="),
        ("run --data demo --detector regex --detector regex", 2, "its own name="),
        ("run --data demo --detector missing.py:check", 2, "No such file"),
        ("run --data demo --detector 'lettuce model=./nowhere'", 3, "not a model folder"),
        ("run --data demo --detector 'judge samples=3'", 2, "only with url="),
        ("run --data demo --detector regex --out run", 2, "holds another run, which differs in kinds"),
        ("run --data demo --detector regex --out .", 2, "holds other files"),
        ("score run --detector 'regex rules=numbers'", 2, "another name="),
        ("report nowhere", 2, "not a run"),
        ("report run --threshold other=0.1", 2, "Choose from: regex"),
        ("report run --out run/manifest.json", 2, "a run's own files"),
        ("show run nothing", 2, "no case or item"),
        ("show run --size 3", 2, "2-8"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(cli, demo_run, words, status, message):
    before = files("run")
    printed = cli(*shlex.split(words), status=status)
    assert message in printed.stderr
    assert (printed.stdout, printed.stderr.count("Error:")) == ("", 1)
    assert files("run") == before
    assert not Path("runs").exists()


@pytest.fixture
def no_hub(monkeypatch):
    def refuse(name, *_, **__):
        raise Unavailable(f"{name} is out of reach")

    monkeypatch.setattr(load, "latest_commit", refuse)
    monkeypatch.setattr(load, "_downloaded_before", lambda name: False)
    monkeypatch.setattr(models, "model_revision", refuse)


def test_defaults_give_way_loudly(cli, no_hub):
    printed = " ".join(cli("run", "--kind", "numbers", "--out", "run").stdout.split())
    title = "demo (model-written), in place of RAGTruth: errors caught"
    assert printed.startswith(title)
    assert (printed.count("lettuce: not run"), printed.count("judge")) == (1, 1)
    assert title in Path("run/report.html").read_text()
    assert Path("run/manifest.json").read_text().count("is out of reach") == 3
    cli("report", "run", "--max-false-alarms", "1", status=3)


@pytest.mark.parametrize(
    "words",
    [
        "--data ragtruth --detector regex",
        "--data demo --detector judge",
        "--data demo --max-false-alarms 1",
        "--detector regex --max-false-alarms 1",
    ],
)
def test_explicit_choices_and_gates_do_not(cli, no_hub, words):
    assert "out of reach" in cli("run", *words.split(), status=3).stderr


def test_review(cli, demo_run):
    printed = cli("review", "run", "--kind", "numbers", "--sample", "5", input="1\nwhat\n4\ns\nvalid\nq\n").stdout
    assert "regex" not in printed
    summary = perturb.load_run("run").summary
    assert (summary["rejected"], summary["validity"]["count"], summary["validity"]["n"]) == (1, 2, 3)
    assert summary["results"][0]["n"] == row(demo_run, "numbers")["n"] - 1
    assert "1 cases are left out" in Path("run/report.md").read_text()
    assert "1 of 2." in cli("review", "run", "--kind", "numbers", "--sample", "5", input="q\n").stdout


def test_an_original_found_unsupported_is_no_false_alarm(cli):
    rows = [
        {"context": "Seats cost $4.", "answer": f"Seats cost ${n}.", "edited_answer": "Seats are free."} for n in (4, 9)
    ]
    audit(rows, reads)
    assert "1 of 1." in cli("review", "run", "--originals", input="unsupported\n").stdout
    alarms = perturb.load_run("run").summary["detectors"][0]["false_alarms"]
    assert (alarms["count"], alarms["n"]) == (0, 1)


def test_labels_go_out_and_come_back_as_csv(cli, demo_run):
    cli("review", "run", "--kind", "negation", "--sample", "3", "--export", "labels.csv")
    sheet = Path("labels.csv").read_text()
    assert sheet.count(" → ") >= 3 and sheet.count("valid, broken, not-a-claim") == 3
    Path("labels.csv").write_text(
        sheet.replace(",edited,,", ",edited,valid,", 1).replace(",edited,,", ",edited,fine,", 1)
    )
    assert "'fine' is not one of" in cli("review", "run", "--import", "labels.csv", status=2).stderr
    assert not Path("run/reviews.jsonl").exists()
    Path("labels.csv").write_text(sheet.replace(",edited,,", ",edited,Giveaway,", 2))
    cli("review", "run", "--import", "labels.csv")
    summary = perturb.load_run("run").summary
    assert (summary["rejected"], summary["validity"]["n"]) == (2, 2)


def test_lists(cli):
    assert "source-swapped" in cli("list", "kinds").stdout
    assert "aggregate" in cli("list", "detectors").stdout


@pytest.mark.parametrize(
    ("words", "absent"),
    [
        (["--help"], {"pydantic", "rich", "numpy"}),
        (["report", "run"], {"spacy", "torch"}),
        (["show", "run"], {"spacy", "torch"}),
        (["score", "run", "--detector", "regex name=other"], {"spacy", "torch"}),
    ],
)
def test_heavy_libraries_load_only_where_they_are_used(demo_run, words, absent):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "perturb", *words], capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not absent & loaded


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_run_of_each_format_opens_whole(name):
    folder = ROOT / "tests" / "fixtures" / name
    run, saved = perturb.load_run(folder), json.loads((folder / "summary.json").read_text())
    assert len(run.cases) == len((folder / "cases.jsonl").read_text().splitlines())
    assert run.summary["rejected"] == saved["rejected"] > 0
    counts = ("detector", "kind", "n", "errors", "edits_flagged", "newly_flagged", "rate", "lost", "wins", "located")
    assert [[r[key] for key in counts] for r in run.summary["results"]] == [
        [r[key] for key in counts] for r in saved["results"]
    ]
    assert run.summary.keys() >= saved.keys()


def test_output_is_whole_in_an_ascii_locale():
    answer = "The café ✅ charges $15 a day."
    audit([{"context": answer, "answer": answer, "edited_answer": f"{answer} Or less."}], reads)
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([sys.executable, "-m", "perturb", "show", "run"], env=env, capture_output=True, check=True)
    assert "café ✅" in done.stdout.decode()


def test_a_dropped_detector_leaves_the_others_whole(cli, demo_run):
    before = files("run")
    cli("score", "run", "--detector", "regex preset=tutorial name=mistake")
    assert "Did you mean 'mistake'" in cli("score", "run", "--drop", "mistak", status=2).stderr
    cli("score", "run", "--drop", "mistake")
    assert files("run") == before


@pytest.mark.parametrize("command", ["report", "export"])
def test_the_data_file_is_never_overwritten(cli, command):
    text = "context,answer\nIt costs $15.,It costs $15.\n"
    Path("mine.csv").write_text(text)
    cli("generate", "--data", "mine.csv", "--out", "run")
    assert "may hold your work" in cli(command, "run", "--out", "mine.csv", status=2).stderr
    assert Path("mine.csv").read_text() == text


def test_declines_are_shown_by_answer_with_the_words_considered(cli):
    run = perturb.generate(data=plans(3), kinds=[Denial(takes=lambda n: n == 0), "given"], out="run")
    assert {(d["item_id"], d["kind"], d["reason"]) for d in run.declined()} == {
        (item, "denial", "an unsuitable plan") for item in ("p1", "p2")
    }
    with Path("run/declines.jsonl").open("a") as file:
        more = {"item_id": "p1", "kind": "denial", "reason": "a name", "start": 0, "end": 9, "text": "[b]Plan"}
        file.write(json.dumps(more) + "\n")
    shown = cli("show", "run", "p1", "--declined", "--kind", "denial").stdout
    assert shown == "p1\n  denial: an unsuitable plan\n  denial: a name  “[b]Plan”\n"
    assert json.loads(cli("show", "run", "--declined", "--json").stdout) == run.declined()
    assert run.declined(kind="given") == run.declined("p0") == []
    assert "No kind tried the item" in cli("show", "run", "p9", "--declined", status=2).stderr


def test_the_encoding_and_no_twins_flags_reach_the_run(cli):
    Path("rows.csv").write_text("context,answer,edited_answer\nЦена 15.,Цена 15.,Цена 25.\n", encoding="cp1251")
    cli("generate", "--data", "rows.csv", "--kind", "given", "--encoding", "cp1251", "--no-twins", "--out", "run")
    run = perturb.load_run("run")
    assert run.manifest["command"].endswith("--encoding cp1251 --no-twins")
    assert run.cases[0].answer == "Цена 15."


def test_notices_of_the_data_and_warnings_of_a_detector_are_shown(monkeypatch):
    class Wary:
        warnings = ("its key goes to example.org",)

        def score(self, inputs):
            return [perturb.Verdict(score=0) for _ in inputs]

    def load_with_a_notice(*arguments, **options):
        corpus, info = load.load(*arguments, **options)
        return corpus, info.model_copy(update={"notices": ("2 rows were left out.",)})

    monkeypatch.setattr(sample, "load", load_with_a_notice)
    plan = perturb.estimate(data=plans(1), kinds="given", detectors=[named(Wary())])
    assert plan["detectors"][0]["warnings"] == ["its key goes to example.org"]
    console = Console(record=True)
    console.print(perturb.views.estimate(plan))
    assert "2 rows were left out.\nd: its key goes to example.org" in console.export_text()
    assert audit(plans(1), named(Wary())).summary["notices"] == [
        "2 rows were left out.",
        "d: its key goes to example.org.",
    ]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_or_closed_stdout_is_not_a_failed_gate():
    audit(plans(3), reads)
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "report", "run"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (3, "Error: Cannot use the output (No space left on device).\n")
    with subprocess.Popen([*COMMAND, "show", "run"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_nor_is_a_cache_that_cannot_be_written_or_a_fault_of_ours(cli, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("PERTURB_CACHE", "file/cache")
    assert "could not be emptied" in cli("cache", "clear", status=3).stderr
    monkeypatch.setattr(Folder, "read", lambda self: 1 / 0)
    assert "ZeroDivisionError" in cli("report", "run", status=3).stderr
