"""Each kind's edits, and a row for each reason to decline."""

import pytest

from perturb import Item
from perturb.edits.catalogue import resolve
from perturb.edits.generate import make_cases
from tests.helpers import edited, make, verdict


@pytest.mark.parametrize(
    ("kind", "answer", "source", "expected"),
    [
        (
            "number-swap",
            "Monthly plans cost $15.",
            "Monthly plans cost $15. A setup visit is $25.",
            "Monthly plans cost $25.",
        ),
        ("units", "Take 5 mg of zinc.", None, "Take 5 g of zinc."),
        ("units", "The trial lasts 14 days.", None, "The trial lasts 14 weeks."),
        ("units", "Hosting costs $9 per month.", None, "Hosting costs $9 per year."),
        ("units", "Hosting costs $9 per month.", None, "Hosting costs €9 per month."),
        ("dates", "Invoices go out on Monday.", None, "Invoices go out on Tuesday."),
        ("dates", "The shop opens at 9 am.", None, "The shop opens at 10 am."),
        ("dates", "The firm moved in 1998.", None, "The firm moved in 1995."),
        (
            "entities",
            "Parts ship from Spain.",
            "Parts ship from Spain. Italy hosts our shop.",
            "Parts ship from Italy.",
        ),
        ("certainty", "Employees may work remotely.", None, "Employees must work remotely."),
        ("certainty", "Unopened items may be returned.", None, "Unopened items must be returned."),
        ("certainty", "Refunds usually arrive by post.", None, "Refunds always arrive by post."),
        ("certainty", "Honey can soothe a sore throat.", None, "Honey will always soothe a sore throat."),
        (
            "certainty",
            "Flu is sudden, while colds often start slowly.",
            None,
            "Flu is sudden, while colds always start slowly.",
        ),
        ("certainty", "Some patients feel dizzy.", None, "All patients feel dizzy."),
        ("citation", "Returns are free [1].", ["Returns are free.", "We close early."], "Returns are free [2]."),
        ("citation", "Returns are free [S1].", ["Returns are free.", "We close early."], "Returns are free [S3]."),
        (
            "negation-isolated",
            "Hi!\n- Also, the pump moves water, which cools it.",
            None,
            "The pump does not move water.",
        ),
        ("number-format", "The trial lasts 15 days.", None, "The trial lasts fifteen days."),
        ("number-format", "The hall seats 1,200 people.", None, "The hall seats 1200 people."),
        ("rewording", "Prices do not include tax.", None, "Prices don't include tax."),
        ("whitespace", "Returns cost nothing.", None, "Returns  cost nothing."),
        (
            "supported-insertion",
            "Returns are free.",
            "Returns are free. Returns of furniture need a booking form.",
            "Returns are free. Returns of furniture need a booking form.",
        ),
    ],
)
def test_edits(kind, answer, source, expected):
    assert expected in edited(kind, answer, source)


@pytest.mark.parametrize(
    ("kind", "answer", "source", "reason"),
    [
        (
            "number-swap",
            "A pie tin costs $20.",
            "A pie tin costs $20. Elsewhere a pie tin costs $30.",
            "the source gives it for the same thing",
        ),
        ("number-swap", "Hold it for 15 seconds.", "Hold it for 15 seconds. Rest 30 seconds.", "a timing or an age"),
        ("units", "Roast the beef for 40 minutes.", None, "unbelievable in another unit"),
        ("units", "Delivery takes less than 5 days.", None, "true in the new unit too"),
        ("units", "It has 14 days of rain a month.", None, "another measure beside it"),
        ("dates", "Install Office 2016 first.", None, "not a date"),
        ("dates", "July is the height of summer.", None, "fixed by its sentence"),
        ("dates", "Lunch is at 12 pm.", None, "impossible day"),
        ("dates", "It opened in 1997. It has grown since 1997.", None, "said twice"),
        ("entities", "Roast the Brussels sprouts.", None, "part of a longer name"),
        ("entities", "The office is in Paris, France.", None, "placed by another name"),
        ("certainty", "Refunds usually arrive by post.", "Refunds arrive by post.", "source does not hedge"),
        ("certainty", "It usually takes a day, but delays happen.", None, "still hedged"),
        (
            "certainty",
            "A reset may fix the router.",
            "You can try a reset to fix the router.",
            "source hedges something else",
        ),
        ("certainty", "Patients often recover, while others relapse.", None, "still hedged"),
        ("negation", "Wires sent after 4 PM are processed the next business day.", None, "no main clause"),
        ("supported-insertion", "The agent is free.", "The agent make bookings for any trip.", "faulty grammar"),
        ("supported-insertion", "The agent is free.", "The agent handles bokings for any trip.", "a strange word"),
        ("certainty", "You may want to rest.", None, "a wish or an example"),
        ("certainty", "Fees are not usually waived.", None, "negated sentence"),
        (
            "citation",
            "Returns are free [1].",
            ["We close early.", "Returns are free."],
            "the cited passage is not the evidence",
        ),
        ("source-swapped", "The store accepts returns.", None, "no unrelated source in the data"),
        ("passage-order", "Returns are free [1].", ["Returns are free.", "We close early."], "cites its passages"),
        ("negation", "The store accepts returns.", "The store does not accept returns.", "no evidence"),
    ],
)
def test_declines(kind, answer, source, reason):
    assert make(kind, answer, source) == reason


def test_mirror_negates_both_sides():
    (case,) = make("mirror", "The store accepts returns.")
    assert (case.edited_answer, *case.edited_passages) == ("The store does not accept returns.",) * 2


@pytest.mark.parametrize(
    ("source", "left"),
    [
        ("We open early. {} Parking is free.", "We open early. Parking is free."),
        ("{} Parking is free.", "Parking is free."),
        ('{{"id": 7, "note": "{} Parking is free."}}', '{"id": 7, "note": "Parking is free."}'),
        ("- We open early.\n- {}\n- Parking is free.", "- We open early.\n- Parking is free."),
    ],
)
def test_evidence_removed_leaves_no_gap(source, left):
    claim = "Damaged parcels are replaced by the courier."
    (case,) = make("evidence-removed", claim, source.format(claim))
    assert case.edited_passages == (left,)


def test_a_changed_word_puts_its_article_right():
    record = '{"mood": {"casual": true, "upscale": false}}'
    assert "It has an upscale mood." in edited("status", "It has a casual mood.", record)


def test_evidence_removed_takes_every_sentence_that_has_a_detail_of_the_claim():
    kept, claim = "The fair opens on Friday.", "Mayor Okoro will judge the pumpkin contest."
    source = f"{kept} Mayor Okoro is to judge a pumpkin contest. She has done so before. Children adore Okoro."
    (case,) = make("evidence-removed", claim, source)
    assert (case.edited_answer, case.edited_passages) == (claim, (kept,))


def test_evidence_removed_declines_a_claim_that_the_rest_may_support():
    claim = "Damaged parcels are replaced by the courier."
    source = f"{claim} Parcels travel overnight. Our courier wears green."
    assert make("evidence-removed", claim, source) == "the rest may still support it"


@pytest.mark.parametrize(
    ("answer", "source", "expected"),
    [
        (
            "Bleeding is a risk with warfarin.",
            ["Warfarin: bleeding is a risk.", "Metformin: take with meals."],
            {"Bleeding is a risk with metformin."},
        ),
        (
            "Audit logs come with Business.",
            "| Plan | Audit logs |\n|---|---|\n| Team | No |\n| Business | Yes |\n| Enterprise | Yes |",
            {"Audit logs come with Team."},
        ),
        (
            "Lounge access is part of the Gold plan.",
            "Lounge access is part of the Gold plan. Fees are lowest on the Silver plan.",
            {"Lounge access is part of the Silver plan."},
        ),
    ],
)
def test_entities_takes_a_sibling_from_the_sources_own_lists(answer, source, expected):
    assert edited("entities", answer, source) == expected


def test_a_sibling_that_the_source_supports_too_is_declined():
    reason = make("entities", "We sell Cheddar.", "We sell Cheddar, Gouda and Brie.")
    assert reason == "the source says it of that one too"


def test_dates_are_read_in_iso_form_on_either_side():
    in_words = edited("dates", "It arrives on March 14, 2026.", '{"eta": "2026-03-14"}')
    assert {"It arrives on April 14, 2026.", "It arrives on March 21, 2026."} <= in_words
    assert "It arrives on 2026-04-14." in edited("dates", "It arrives on 2026-03-14.", "It arrives on March 14, 2026.")


def test_a_refusal_is_a_control_that_regex_passes():
    cases = make("refusal", "The **Pro** plan costs $15.")
    assert {case.expect for case in cases} == {"pass"}
    assert "I don't know." in {case.edited_answer for case in cases}
    assert {verdict("regex", case.input("edited")).score for case in cases} == {0}


def test_a_declined_answer_gives_each_reason_with_its_words():
    item, declines = Item(id="a", passages=["Mix it."], answer="Take coenzyme Q10. Wait 15 minutes first."), []
    make_cases([item], [item.entry], resolve(["numbers"]), n=None, seed=0, on_decline=declines.append)
    assert {(one.reason, item.answer[one.start : one.end], one.text) for one in declines} == {
        ("digits in a name", "Take coenzyme Q10.", "Take coenzyme Q10."),
        ("no evidence", "Wait 15 minutes first.", "Wait 15 minutes first."),
    }
