"""Under default settings nothing is lost, and no broken checker passes."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import perturb
from perturb.audit.resume import Action, Situation, plan_resume
from perturb.scoring.info import DetectorInfo
from tests.helpers import audit, checks, named, plan_number, plans, reads, row, write_rows

GATE = ["--min-catch", "given=0.5"]
SWITCHED = """
import pathlib
def check(question, passages, answer):
    with open("calls", "a") as calls:
        calls.write(".")
    return answer not in passages and not pathlib.Path("broken").exists()
"""


def command(detector, count=30):
    return [
        "run",
        "--data",
        write_rows("rows.jsonl", plans(count)),
        "--kind",
        "given",
        "--out",
        "run",
        "--detector",
        detector,
    ]


def calls():
    return len(Path("calls").read_text())


@pytest.mark.parametrize("stop_early", [[], ["--stop-early"]])
def test_a_finished_run_under_a_gate_is_scored_afresh(cli, stop_early):
    Path("mine.py").write_text(SWITCHED)
    words = [*command("mine.py:check high=unsupported", 100), *GATE, *stop_early]
    cli(*words)
    cli(*words, "--max-calls", "0", status=3)
    Path("broken").touch()
    cli(*words, status=1)
    assert "Gate: FAILED" in Path("run/report.md").read_text()


def test_but_a_version_vouches_for_it_and_an_interrupted_run_resumes(cli):
    Path("mine.py").write_text(SWITCHED)
    words = [*command("mine.py:check high=unsupported"), *GATE]
    cli(*words, "--max-calls", "20", status=3)
    cli(*words)
    assert calls() == 60
    shutil.rmtree("run")
    for _ in range(2):
        cli(*command("mine.py:check high=unsupported version=1"), *GATE, "--no-cache")
    assert calls() == 120


@pytest.mark.parametrize(
    ("old", "new", "situation", "action"),
    [
        ({}, {}, {}, Action.GO_ON),
        ({}, {}, {"gated": True}, Action.SCORE_AGAIN),
        ({}, {}, {"gated": True, "failed": True}, Action.SCORE_AGAIN),
        ({}, {}, {"gated": True, "finished": False}, Action.GO_ON),
        ({"version": "1"}, {"version": "1"}, {"gated": True}, Action.GO_ON),
        ({"version": "1"}, {"version": "2"}, {}, Action.KEEP),
        ({"version": "1"}, {"version": "2"}, {"gated": True}, Action.SCORE_AGAIN),
        ({"version": "1"}, {"version": "2"}, {"finished": False}, Action.SCORE_AGAIN),
        ({}, {"settings": {"model": "other"}}, {"gated": True}, Action.REFUSE),
        ({"parts": {"f": "1"}}, {"parts": {"f": "2"}}, {}, Action.REFUSE),
        ({"parts": {"f": "1"}}, {"parts": {"f": "2"}}, {"named": False}, Action.KEEP),
    ],
)
def test_the_plan_for_stored_scores(old, new, situation, action):
    infos = (DetectorInfo(name="d", type="d", **fields) for fields in (old, new))
    run = Situation(finished=True, failed=False, gated=False, named=True)._replace(**situation)
    assert plan_resume(*infos, run, {}).action is action


def test_a_writer_is_cached_only_with_a_version():
    def write(prompt):
        return {
            "edits": [
                {
                    "type": "number",
                    "old": "$2000",
                    "new": f"${Path('new').read_text()}",
                    "evidence": "$2000",
                    "twin": [],
                }
            ]
        }

    def made(new, writer):
        Path("new").write_text(new)
        return perturb.generate(data=plans(1), kinds="written:number", writer=writer, out=new).cases[0].edits[0].new

    assert "7" in made("7000", write) and "8" in made("8000", write)
    assert made("3000", (write, "version=1")) == made("4000", (write, "version=1"))


@pytest.mark.parametrize("code", ["return 1", "raise OSError('down')"])
@pytest.mark.parametrize("name", ["regex", "other"])
def test_scores_stay_until_their_replacement_has_scored(cli, code, name):
    cli(*command("regex"))
    before = perturb.load_run("run").summary["results"]
    Path("mine.py").write_text(f"def check(question, passages, answer):\n    {code}\n")
    cli("score", "run", "--drop", "regex", "--detector", f"mine.py:check name={name}", status=2 if "1" in code else 3)
    assert [r for r in perturb.load_run("run").summary["results"] if r["detector"] == "regex"] == before
    Path("mine.py").write_text("def check(question, passages, answer):\n    return 0\n")
    cli("score", "run", "--drop", "regex", "--detector", f"mine.py:check name={name} high=unsupported")
    assert [(r["detector"], r["caught"]) for r in perturb.load_run("run").summary["results"]] == [(name, 0)]


WRITERS = {
    "e.jsonl": ["export", "run", "--out"],
    "e.csv": ["export", "run", "--out"],
    **{f"r.{ending}": ["report", "run", "--out"] for ending in ("md", "csv", "json", "html", "txt")},
    "j.xml": ["report", "run", *GATE, "--junit"],
    "s.csv": ["review", "run", "--export"],
    "l.csv": ["label", "run", "--export"],
    "p.toml": ["decide", "run", "--error-rate", "0.1", "--miss-cost", "9", "--alarm-cost", "1", "--save"],
}


def test_a_command_replaces_only_its_own_output_of_the_same_sort(cli):
    cli(*command("regex"))
    for name, words in WRITERS.items():
        cli(*words, name)
        cli(*words, name)
    outputs = {name: Path(name).read_bytes() for name in WRITERS}
    for name, words in WRITERS.items():
        for text in [b"def check(): ...\n", b"\xff\x00", *(text for other, text in outputs.items() if other != name)]:
            Path(name).write_bytes(text)
            assert "--force" in cli(*words, name, status=2).stderr
            assert Path(name).read_bytes() == text
        cli(*words, name, "--force")
        assert Path(name).read_bytes() != text
    cli("export", "run", "--out", "run/cases.jsonl", "--force", status=2)


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("r.md", lambda text: text.replace("\n", "\nMy notes.\n", 1)),
        ("e.csv", lambda text: text.replace("answer\n", "answer,score\n", 1)),
        ("e.jsonl", lambda text: text.replace('"id"', '"score": 1, "id"', 1)),
        ("s.csv", lambda text: text.replace(",edited,,", ",edited,valid,", 1)),
    ],
)
def test_its_own_output_is_kept_once_someone_has_worked_on_it(cli, name, edit):
    cli(*command("regex"))
    cli(*WRITERS[name], name)
    Path(name).write_text(edit(Path(name).read_text(encoding="utf-8")), encoding="utf-8")
    cli(*WRITERS[name], name, status=2)


def test_a_junit_file_that_is_refused_costs_no_call(cli):
    Path("mine.py").write_text(SWITCHED)
    cli(*command("mine.py:check high=unsupported"), *GATE, "--junit", "mine.py", status=2)
    assert Path("mine.py").read_text() == SWITCHED and not Path("calls").exists()


def test_importing_labels_keeps_the_decision_and_the_gate(cli):
    old = audit(plans(30), "regex", out="old")
    cli(*command("regex"), *GATE, "--baseline", "old", "--error-rate", "0.1", "--miss-cost", "9", "--alarm-cost", "1")
    Path("labels.csv").write_text(f"case_id,label\n{old.cases[0].id},broken\n")
    cli("review", "run", "--import", "labels.csv")
    for name in ("report.md", "report.html"):
        assert all(words in Path("run", name).read_text() for words in ("Take regex", "Gate: passed", "29/29"))
    shutil.rmtree("old")
    assert "cannot tell" in cli("report", "run").stdout  # A gate that is only remembered sets no exit status.


@pytest.mark.parametrize(("limit", "status"), [(None, 1), (0.4, 1), (0.9, 0)])
def test_a_checker_that_flags_most_good_answers_clears_no_catch_bar(limit, status):
    run = audit(plans(200), lambda question, passages, answer: "$5" in answer or plan_number(answer) % 10 < 7)
    assert (
        checks(run.with_gate(min_catch={"given": 0.7}, max_false_alarms=limit))["min-catch given"]["passed"] != status
    )


@pytest.mark.parametrize(("lost", "gained", "result"), [(6, 0, "fail"), (5, 0, "fail"), (2, 0, "pass"), (6, 5, "pass")])
def test_a_baseline_is_compared_case_by_case(lost, gained, result):
    def misses(numbers):
        return lambda question, passages, answer: "$5" in answer and plan_number(answer) not in numbers

    old = audit(plans(37), misses(range(30, 30 + gained)), out="old")
    assert checks(audit(plans(37), misses(range(lost)), baseline=old))["baseline given"]["result"] == result


def lamp(number, stamp=""):
    text = f"The {'ABCD'[number] * 3} lamp is returnable for {20 + number} days. Its shade is not covered at all."
    return text if not stamp else stamp.replace("TEXT", text)


@pytest.mark.parametrize(
    "stamp",
    [
        "TEXT [retrieved 2026-03-1{n}]",
        "Updated on March 1{n}, 2026 at 10:0{n}. TEXT",
        "TEXT (request 9f86d08{n}-1b2c-4d5e-8f90-a1b2c3d4e5f{n})",
        "TEXT\nViewed {n}7 times",
        "TEXT{space}",
    ],
)
def test_a_document_with_a_changing_stamp_is_one_source(stamp):
    rows = [
        {
            "context": lamp(doc, stamp.format(n=n, space=" " * n + "." * n)),
            "answer": f"{answer} Ticket {n}x.",
            "edited_answer": "No.",
        }
        for doc in range(4)
        for n in range(10)
        for answer in [lamp(doc).split(". ")[n % 2] if n % 2 == 0 else f"{'ABCD'[doc] * 3} shades are not covered."]
    ]
    assert row(audit(rows, reads))["sources"] == 4


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("Returns of any lamp are accepted within {n} days. Shades are sold apart.", "You have {n} days."),
        ("The shop reopens on 2026-03-{n}, after its yearly stocktaking.", "It reopens on March {n}, 2026."),
        (
            "All lamps ship from Leeds, and they arrive in a padded box with a bulb. Order {n} is late.",
            "Order {n} is late.",
        ),
    ],
)
def test_sources_from_one_template_stay_apart_if_their_facts_differ(source, answer):
    rows = [
        {"context": source.format(n=n), "answer": answer.format(n=n), "edited_answer": "No."} for n in range(10, 30)
    ]
    assert row(audit(rows, reads))["sources"] == 20


def test_a_corrected_column_is_read_again():
    for label in ("old", "new"):
        run = audit(plans(4, product=label), reads, by="product")
    assert [r["level"] for r in perturb.load_run(run.path).summary["by_factor"] if r["column"]] == ["new"]


def test_no_formula_and_no_escape_code_is_written(cli):
    audit(plans(2, question="=HYPERLINK(1)", kind="\x1b[35mk"), named(reads))
    cli("export", "run", "--blind", "--out", "texts.csv")
    with open("texts.csv", newline="") as file:
        assert {line["question"] for line in csv.DictReader(file)} == {"'=HYPERLINK(1)"}
    assert json.loads(cli("export", "run").stdout.splitlines()[0])["question"] == "=HYPERLINK(1)"
    for form in ("csv", "md", "json", "table"):
        assert "\x1b" not in perturb.load_run("run").report(format=form, full=True)


def test_a_report_names_a_url_by_its_host_alone(server):
    server.script = [lambda request: {"score": 0}]
    run = audit(plans(2), f"http url={server.url}/team-secret-path high=unsupported")
    for name in ("report.html", "report.md", "report.csv", "summary.json"):
        assert "team-secret-path" not in (run.path / name).read_text()
    assert f"127.0.0.1:{server.server_port}" in (run.path / "report.md").read_text()


def test_scores_for_an_exported_sheet_are_found_under_its_escaped_ids():
    rows = [plan | {"id": f"-{plan['id']}"} for plan in plans(3)]
    run = perturb.generate(data=rows, kinds="given", out="run")
    run.export(out="texts.csv")
    with open("texts.csv", encoding="utf-8-sig", newline="") as file:
        ids = [text["id"] for text in csv.DictReader(file)]
    assert all(name.startswith("'-") for name in ids)
    Path("scores.csv").write_text("id,score\n" + "".join(f"{name},{int('given' in name)}\n" for name in ids))
    assert row(perturb.score(run, detectors="recorded file=scores.csv high=unsupported"))["caught"] == 3
