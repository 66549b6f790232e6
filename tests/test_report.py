"""Users' text stays text, and the page works in a real browser."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import perturb
from tests.helpers import row

HOSTILE = "😀</script><img src=x onerror=\"document.title='owned'\">[bold]\x1b[31m{{7*7}}"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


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


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser):
    page, trouble = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
    yield page
    page.close()
    assert not trouble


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


@pytest.mark.parametrize("form", ["html", "md", "csv", "json", "table"])
def test_no_text(hostile, form):
    report = hostile.report(format=form, no_text=True)
    assert not any(word in report for word in ("SECRET", "onerror", "WRONG", "=cmd"))


def test_80_columns_hold_5_detectors_and_every_kind():
    run = perturb.run(
        data="demo", kinds="all", n=3, detectors=[f"regex name=checker-no-{n}" for n in range(5)], out="run"
    )
    lines = run.report().splitlines()
    assert max(map(len, lines)) <= 80
    assert "…" not in "".join(lines)
    assert sum(line.startswith("supported-insertion ~") and line.count("/3") == 2 for line in lines) == 5


def test_text_stays_text_in_the_page(page, hostile):
    page.goto(Path("run/report.html").resolve().as_uri())
    page.locator("#heat button").first.click()
    assert page.locator("img, i, main b").count() == 0
    assert page.title().startswith("Audit on")
    assert HOSTILE in page.locator("article").text_content()
    assert (page.locator("del").text_content(), page.locator("ins").text_content()) == ("right", "WRONG")
    assert "“WRONG”" in page.locator("article table").text_content()


def test_every_cell_opens_its_cases_by_keyboard(page, demo_run):
    page.goto(Path("run/report.html").resolve().as_uri())
    assert "regex misses all flipped negations. It catches" in page.locator("#findings").text_content()
    assert page.locator("svg").count() == 2
    for _ in range(3):  # the ranking's detector, then numbers, then negation
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    count = row(demo_run, "negation")["n"]
    assert page.locator("#count").text_content() == f"{count} cases"
    page.locator("#more").press("Enter")
    assert page.locator("article").count() == count
    page.select_option("#filter", "caught")
    assert page.locator("#count").text_content() == "0 cases"
    page.keyboard.press("Escape")
    assert not page.locator("dialog").is_visible()


def test_ten_thousand_cases_are_laid_out_a_page_at_a_time(page):
    rows = [
        {"context": f"It costs ${n}.", "answer": f"It costs ${n}.", "edited_answer": f"It costs ${n}1."}
        for n in range(10_000)
    ]
    perturb.run(data=rows, kinds="given", n="all", detectors="regex", out="run")
    page.goto(Path("run/report.html").resolve().as_uri())
    page.locator("#heat button").first.click()
    assert (page.locator("#count").text_content(), page.locator("article").count()) == ("10000 cases", 25)
