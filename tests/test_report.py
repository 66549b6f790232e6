"""Users' text stays text, in every report."""

from pathlib import Path

import pytest

import perturb
from perturb.errors import Unavailable
from tests.browser import browser, page, visit  # noqa: F401
from tests.helpers import Denial, audit, named, plans, reads

HOSTILE = "😀</script><img src=x onerror=\"document.title='owned'\">[bold]\x1b[31m{{7*7}}"


@pytest.fixture
def hostile():
    def check(question, passages, answer):
        at = answer.find("WRONG")
        return {"score": at >= 0, "reason": HOSTILE, "spans": [(at, at + 5)] * (at >= 0)}

    pair = {"id": f"=cmd{HOSTILE}", "question": HOSTILE, "context": f"SECRET {HOSTILE}", "kind": "<b>|k"}
    pair |= {"answer": f"{HOSTILE} is right", "edited_answer": f"{HOSTILE} is WRONG"}
    return perturb.run(
        data=[pair], kinds="given", detectors=[(check, {"high": "unsupported", "name": "=1+1 <i>$x$"})], out="run"
    )


def test_text_stays_text_in_the_terminal_markdown_and_csv(cli, hostile):
    shown = cli("show", "run").stdout
    assert "\x1b" not in shown
    assert "[bold]\\x1b[31m" in shown
    assert "| given:\\<b\\>\\|k |" in hostile.report(format="md")
    assert hostile.report(format="csv").splitlines()[1].startswith("'=1+1")
    cli("review", "run", "--export", "labels.csv")
    sheet = Path("labels.csv").read_text()
    assert "\"'=cmd" in sheet
    Path("labels.csv").write_text(sheet.replace(",edited,,", ",edited,broken,"))
    assert "Imported 1" in cli("review", "run", "--import", "labels.csv").stderr


def test_no_text_leaves_the_cases_out_of_the_page(hostile):
    words = ("SECRET", "onerror", "WRONG", "=cmd")
    assert all(word in hostile.report(format="html") for word in words)
    assert not any(word in hostile.report(format="html", no_text=True) for word in words)


def test_no_text_leaves_out_what_a_detector_echoed_as_it_stopped():
    def echo(question, passages, answer):
        raise Unavailable(f"refused: {question}")

    with pytest.raises(Unavailable):
        audit(plans(1, question="SECRET"), echo)
    run = perturb.load_run("run")
    for form in ("html", "md", "json", "table"):  # the CSV has only figures and names
        assert "SECRET" in run.report(format=form)
        assert "SECRET" not in run.report(format=form, no_text=True)
    for no_text in (None, True, None):
        with pytest.raises(Unavailable), perturb.junit_if_stopped("gate.xml", run="run"):
            audit(plans(1, question="SECRET"), echo, no_text=no_text, drop="d")
        assert ("SECRET" in Path("gate.xml").read_text()) != perturb.load_run("run").manifest["no_text"]
    assert "SECRET" not in Path("gate.xml").read_text() + Path("run/summary.json").read_text()


def test_a_run_remembers_no_text_until_told_otherwise(cli):
    audit(plans(1), reads, no_text=True)
    cli("score", "run", "--detector", "regex")
    assert "Plan 1000" not in Path("run/report.html").read_text() + cli("report", "run", "--format", "html").stdout
    cli("score", "run", "--with-text")
    assert "Plan 1000" in Path("run/report.html").read_text()


def test_80_columns_hold_5_detectors_with_twins_and_long_names():
    detectors = [named(reads, f"checker-no-{n}") for n in range(5)]
    run = audit(plans(100), *detectors, kinds=[Denial(name="condition-dropped", experimental=True)])
    lines = [line for line in run.report(full=True).splitlines() if not line.startswith("To repeat it")]
    assert max(map(len, lines)) <= 80
    assert "…" not in "".join(lines)
    whole = ["condition-dropped", "100/100", "100%", "(96-100)", "0/100", "0/100", "1.00"]
    assert sum(line.split() == whole for line in lines) == 5
    assert run.report().count("100/100 100%") == 5


def test_text_stays_text_in_the_page(page, hostile):  # noqa: F811
    visit(page)
    page.locator("#heat input").press("End")
    page.locator("#heat .reset").click()
    page.locator("#heat .count").first.click()
    page.locator("article h3 a").click()
    page.reload()
    assert page.locator("img, i").count() == 0
    assert page.title().endswith("errors caught")
    assert HOSTILE in page.locator("article").text_content()
    assert page.locator("article .quote :is(del, ins)").all_text_contents() == ["right", "WRONG"]
    assert "“WRONG”" in page.locator(".verdict").text_content()
