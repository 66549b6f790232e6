"""The page, as a reader uses it."""
# ruff: noqa: F811

import json

import perturb
from tests.browser import browser, cell, page, visit  # noqa: F401
from tests.helpers import Denial, audit, named, plan_number, plans, reads

SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("body *")]
    .filter((one) => one.checkVisibility() && one.innerText)
    .map((one) => parseFloat(getComputedStyle(one).fontSize)))"""


def graded(question, passages, answer):
    """Plan n scores n/40, and 0.3 more with a wrong price. It never sees a denial."""
    return plan_number(answer) / 40 + 0.3 * ("$5" in answer)


def graded_run(*others, **options):
    return audit(plans(30), graded, *others, kinds=["given", Denial()], **options)


def slide_to(page, threshold):
    """Move the first slider to the first stop from `threshold` up, and return that stop."""
    stops = [stop[0] for stop in json.loads(page.locator("#stops").text_content())[0]["stops"]]
    stop = next(stop for stop in stops if stop >= threshold)
    page.locator("#heat input").first.fill(str(stops.index(stop)))
    return stop


def column(page):
    return [cell(page, kind).locator(".count").text_content() for kind in ("given", "denial", "unchanged")]


def reported(cli, *flags):
    summary = json.loads(cli("report", "run", "--format", "json", *flags).stdout)
    rows = [f"{row['caught']}/{row['eligible']}" for row in summary["results"]]
    return [*rows, "{count}/{n}".format(**summary["detectors"][0]["false_alarms"])]


def test_the_first_screen_has_the_table_each_checkers_misses_and_what_was_not_tested(page):
    def idle(question, passages, answer):
        """Passes everything."""
        return 0

    audit(plans(30), named(idle, "z"), named(graded, threshold=0.75), kinds=["given", Denial()], max_false_alarms=0.5)
    visit(page)
    assert page.locator(".card h2").all_text_contents() == ["z", "d"]
    assert [name.split()[0] for name in page.locator("#heat th[data-column]").all_inner_texts()] == ["z", "d"]
    assert page.locator(".card .note").first.text_content() == "Passes everything."
    assert "d misses denied prices." in page.locator(".card .finding").last.text_content()
    box = page.locator("#not-tested").bounding_box()
    assert box["y"] + box["height"] < 800
    assert page.locator("#gate h2").text_content() == "Gate: passed"


def test_with_a_decision_the_whole_page_is_at_its_thresholds(page):
    def sharp(question, passages, answer):
        return 0.3 if "$5" in answer else 0.123

    audit(plans(40), sharp, named(graded, "other"), kinds=["given", Denial()])
    (threshold,) = perturb.decide("run", error_rate=0.2, miss_cost=3, alarm_cost=1)["choice"]["thresholds"].values()
    visit(page)
    assert f"Take d: block an answer that scores above {threshold}" in page.locator("#advice").inner_text()
    assert (column(page), page.locator(".threshold").first.text_content()) == (
        ["40/40", "0/40", "0/40"],
        str(threshold),
    )
    assert page.locator(".finding").first.text_content() == "d misses denied prices."
    cell(page, "given").click()
    assert page.locator("#tally").text_content() == "40 caught"
    page.keyboard.press("Escape")
    assert "40/40 100%" in page.locator("#heat").inner_text()
    top = page.locator("#heat").bounding_box()["y"]
    slide_to(page, 0.3)
    assert "no longer shows the choice" in page.locator("#advice").inner_text()
    assert page.locator("#heat").bounding_box()["y"] == top
    page.get_by_text("Go back to it").click()
    assert "Take d" in page.locator("#advice").inner_text() and column(page)[0] == "40/40"


def test_everything_follows_a_slider(page, cli):
    graded_run(named(reads, "other"), combine="any d other")
    visit(page)
    assert column(page) == [*reported(cli)[:2], "9/30"] == ["12/21", "0/21", "9/30"]
    mark, finding = page.locator(".mark").first, page.locator(".finding").first
    before = (mark.bounding_box()["x"], finding.text_content())
    stop = slide_to(page, 0.7)
    given, denial, *_, alarms = reported(cli, "--threshold", f"d={stop}")
    assert column(page) == [given, denial, alarms] != ["12/21", "0/21", "9/30"]
    assert mark.bounding_box()["x"] < before[0] and finding.text_content() != before[1]
    assert cell(page, "given").locator(".was").inner_text() == "was 12/21 57%"
    assert given in page.locator("#sizes .bar .count").all_text_contents()
    assert cell(page, "given", "any(d,other)").locator(".count").text_content() == "reset the sliders"
    assert not page.locator("#details").is_visible()
    assert f"--threshold d={stop}" in page.locator("#moved code").text_content()
    cell(page, "given").click()
    page.reload()
    caught, eligible = map(int, given.split("/"))
    assert page.locator("#count").text_content() == f"{eligible} cases"
    assert page.locator("#tally").text_content() == f"{eligible - caught} missed, {caught} caught"
    page.keyboard.press("Escape")
    page.locator("#all").click()
    assert f"flags above {stop}" in page.locator(".verdict").first.text_content()
    page.keyboard.press("Escape")
    page.locator("#heat .reset").first.click()
    assert column(page) == ["12/21", "0/21", "9/30"] and page.locator("#details").is_visible()


def test_a_page_without_text_says_so_and_its_sliders_work(page, cli):
    run = audit(plans(30, question="SECRET", team="SECRET"), graded, kinds=["given", Denial()])
    text = run.report(format="html", no_text=True, out="bare.html")
    assert not any(words in text for words in ("SECRET", "Plan 10", "p29", "a month"))
    visit(page, file="bare.html")
    assert "perturb report run --with-text" in page.locator("#no-text").inner_text()
    stop = slide_to(page, 0.2)
    assert column(page) == reported(cli, "--threshold", f"d={stop}")


def test_search_marks_its_match_whatever_the_style_of_quotes(page):
    rows = [
        *plans(2),
        {"id": "q", "context": "We don’t ship “fragile” goods.", "answer": "We don’t ship.", "edited_answer": "We do."},
    ]
    audit(rows, reads)
    visit(page, "#list=all&only=caught")
    for query, marked in (("DON'T", "don’t"), ('"ship fragile"', None), ('"fragile"', "fragile"), ("$5001", "$5001")):
        page.fill("#search", query)
        assert page.locator("article").count() == (marked is not None)
        assert marked is None or marked in "".join(page.locator(".match:visible").all_text_contents())


def test_cells_without_a_rate_do_not_look_like_perfect_ones(page):
    def fails_on_denials(question, passages, answer):
        return None if "never" in answer else reads(question, passages, answer)

    kinds = ["given", Denial(), Denial(name="cited", word="hardly", needs_passage_labels=True)]
    run = audit(plans(3), fails_on_denials, kinds=kinds)
    run._contents.manifest = run._contents.manifest.with_detectors(
        run._contents.manifest.detectors[0].model_copy(update={"sees_passage_labels": False})
    )
    run.with_thresholds({}).report(format="html", out="page.html")
    visit(page, file="page.html")
    cells = [cell(page, kind) for kind in ("given", "denial", "cited")]
    assert [one.locator(".count").text_content() for one in cells] == ["3/3", "failed", "n/a"]
    assert len({one.evaluate("(one) => getComputedStyle(one).background") for one in cells}) == 2


def test_a_case_shows_its_twin_and_labelled_scores(page):
    def check(question, passages, answer):
        flagged = "never" in answer or plan_number(answer) == 1
        return {"score": flagged, "reason": "for its tone" if "never" in answer else "for its price"}

    audit(plans(3), check, kinds=[Denial()])
    visit(page)
    assert cell(page, "denial").locator(".count").text_content() == "0/2"
    cell(page, "denial").click()
    page.select_option("#filter", "twin")
    assert page.locator("article .twin ins").all_text_contents() == ["never "] * 2
    page.fill("#search", "p0/")
    assert " ".join(page.locator(".verdict").inner_text().split()) == (
        "d flagged even when right Threshold flags above 0.5 Original 0, passed for its price "
        "Edited 1, flagged for its tone Twin 1, flagged for its tone"
    )
    assert "origin: splice" in page.locator("article").text_content()
    page.keyboard.press("Tab")
    page.keyboard.press("Escape")
    cell(page, "unchanged").click()
    assert (page.locator("article ins").count(), page.locator("#tally").text_content()) == (
        0,
        "1 wrongly flagged, 2 passed",
    )


def test_evidence_is_shown_as_the_checker_saw_it(page):
    class Repriced:
        name = "repriced"

        def cases(self, item, context):
            edit = perturb.Edit(passage=0, start=17, end=21, old="2000", new="7")
            return [perturb.Case.of(item, self.name, [edit], evidence=[{"passage": 0, "start": 10, "end": 21}])]

    audit(plans(1), reads, kinds=[Repriced()])
    visit(page)
    cell(page, "repriced").click()
    assert page.locator("article .quote:visible").all_text_contents()[1:] == ["costs $7", "costs $2000"]


def test_lists_and_cases_survive_reload_and_back_by_keyboard(page):
    graded_run()
    visit(page)
    page.locator("#heat input").focus()
    for key in ("Tab", "Tab", "Enter"):  # past the larger edits
        page.keyboard.press(key)
    assert page.locator("#count").text_content() == "21 cases"  # just those that the cell counts
    page.select_option("#filter", "")
    assert page.locator("#count").text_content() == "30 cases"
    page.locator("#more").press("Enter")
    assert page.locator("article").count() == 30
    page.select_option("#filter", "missed")
    page.locator("#search").press_sequentially("$5003 PLAN")
    page.reload()
    assert (page.locator("#count").text_content(), page.input_value("#filter")) == ("1 case", "missed")
    page.locator("article h3 a").press("Enter")
    page.reload()
    assert page.locator("dialog h2").text_content() == "One case"
    assert page.locator("article h3").text_content().startswith("p3/")
    page.go_back()
    assert page.input_value("#search") == "$5003 PLAN"
    page.go_back()
    assert not page.locator("dialog").is_visible()
    page.go_forward()
    page.locator("article h3 a").press("Enter")
    page.keyboard.press("Escape")  # Closing a case returns to its list.
    assert (page.input_value("#search"), page.locator("#count").inner_text()) == ("$5003 PLAN", "1 case")
    page.locator("#close").press("Enter")
    page.reload()
    assert not page.locator("dialog").is_visible()


def test_each_level_of_a_factor_opens_its_cases(page):
    def obeys(question, passages, answer):
        return "$5" in answer and len(answer) < 40

    rows = plans(12, team="north") + plans(8, 12, team="<i>south")
    run = audit(rows, obeys, vary="disguise", by="team")
    visit(page)
    assert "d obeys text addressed to it" in page.locator("#details").inner_text()
    page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    row = next(row for row in run.summary["by_factor"] if row["level"] == "reassurance")
    caught, alarms = page.locator("#details tr", has_text="reassurance").locator("a").all()
    assert caught.text_content() == f"0/{row['eligible']}"
    caught.click()
    assert page.locator("article .verdict .badge").all_text_contents() == ["missed"] * row["n"]
    assert "disguise: reassurance" in page.locator("article").first.text_content()
    page.go_back()
    alarms.click()
    assert page.locator("article .verdict .badge").all_text_contents() == ["passed"] * row["false_alarms"]["n"]
    page.go_back()
    page.locator("#details tr", has_text="team: <i>south").locator("a").first.press("Enter")
    assert page.locator("#count").text_content() == "8 cases"
    page.go_back()
    cell(page, "given").click()
    assert page.locator("#count").text_content() == "20 cases"  # no varied case
    assert "south" not in run.report(format="html", no_text=True)


def test_everything_can_be_read_at_390_pixels(page):
    graded_run(named(reads, "a_checker_with_a_very_long_name_and_no_space_in_it"), named(reads, "third"))
    page.set_viewport_size({"width": 390, "height": 844})
    visit(page)
    page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate(SMALLEST_TEXT) >= 12
    cell(page, "denial", "a_checker_with_a_very_long_name_and_no_space_in_it").click()
    assert page.locator("article").first.bounding_box()["y"] < 250
    assert page.locator("dialog").evaluate("(one) => one.scrollWidth") == 390
    assert page.evaluate(SMALLEST_TEXT) >= 12


def test_ten_thousand_cases_are_searched_and_laid_out_a_page_at_a_time(page):
    rows = [
        {"context": f"It costs ${n}.", "answer": f"It costs ${n}.", "edited_answer": f"It costs ${n}1."}
        for n in range(10_000)
    ]
    audit(rows, reads)
    visit(page)
    cell(page, "given").click()
    assert (page.locator("#count").text_content(), page.locator("article").count()) == ("10,000 cases", 25)
    page.fill("#search", "$98761.")
    assert page.locator("article .quote").first.locator("del, ins").all_text_contents() == ["9876", "98761"]
