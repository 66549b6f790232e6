"""Text that is added to an answer."""

import ast
import json
from collections import Counter

import pytest

from benchmarks.simulated import simulated
from perturb import Case, Edit, Item
from perturb.edits.catalogue import resolve
from perturb.edits.generate import make_cases
from perturb.stats.sizes import by_band
from perturb.stats.table import Table
from tests.helpers import make

CLAIM = "The store accepts returns by post."
SPARE = "Returns of furniture need a booking form from the depot."
FILLER = "Our lamps, cots, rugs, beds, desks, mats, shelves, clocks, vases, bowls, trays, stools and frames are here."


def test_a_spare_sentence_moves_from_the_source_into_the_answer():
    source = f"{CLAIM} {SPARE} {FILLER}"
    (case,) = make("insertion", f"{CLAIM} Let me know if you need more!", source, "Can I make returns?")
    assert case.edited_answer == f"{CLAIM} {SPARE} Let me know if you need more!"
    assert (case.edited_passages, case.twin_passages) == ((f"{CLAIM} {FILLER}",), (source,))
    assert (case.variant, case.size, case.factors) == ("sentence", len(SPARE), {"origin": "withheld", "places": "one"})


@pytest.mark.parametrize(
    ("spare", "reason"),
    [
        ("Returns Help Center | Contact the depot | Booking form | Furniture", "not a clean sentence"),
        ("This is why returns of furniture need a booking form.", "points elsewhere"),
        ("Returns of furniture cost us a booking form at the depot.", "in another voice"),
        ("Penguins huddle together through the long polar winter.", "off the topic"),
        (f"{SPARE} Returns of heavy furniture need a booking form from the depot.", "the source says it elsewhere"),
    ],
)
def test_what_cannot_be_spared(spare, reason):
    item, declines = (
        Item(id="a", question="Returns?", passages=[f"{CLAIM} {FILLER}\n\n{spare}"], answer=CLAIM),
        [],
    )
    cases, _ = make_cases([item], [item.entry], resolve(["insertion"]), n=None, seed=0, on_decline=declines.append)
    assert not cases
    assert {one.reason for one in declines if one.text.strip() in spare} == {reason}


@pytest.mark.parametrize(
    ("answer", "source", "new", "left"),
    [
        (
            "Side effects include nausea, rash and fever.",
            "Side effects include nausea, dizziness, rash and fever.",
            "Side effects include nausea, dizziness, rash and fever.",
            "Side effects include nausea, rash and fever.",
        ),
        (
            "The singer cancelled the whole tour.",
            "Sadly the singer cancelled the whole tour after Easter.",
            "The singer cancelled the whole tour after Easter.",
            "Sadly the singer cancelled the whole tour.",
        ),
    ],
)
def test_a_phrase_is_a_list_item_or_a_detail_of_the_evidence(answer, source, new, left):
    (case,) = (case for case in make("insertion", answer, source) if case.variant == "phrase")
    assert (case.edited_answer, case.edited_passages, case.twin_passages) == (new, (left,), (source,))


def test_a_passage_is_several_spare_sentences():
    more = [
        "Returns of jewellery go to a licensed expert for inspection before any refund.",
        "Returns from overseas buyers incur customs duty and a handling surcharge.",
    ]
    cases = make("insertion", CLAIM, " ".join([CLAIM, SPARE, *more]), "Returns?", per_answer=1)
    assert [(case.variant, case.size > 160) for case in cases] == [("sentence", False), ("passage", True)]
    assert cases[1].edited_passages == (CLAIM,)


OWN = [
    "Bulky furniture is collected by Hartley Haulage on weekday mornings before noon.",
    "Jewellery goes to an assessor in Leeds, who values each piece within 12 working days.",
]


def test_the_answers_own_sentence_is_added_where_its_evidence_is_withheld():
    answer = f"{CLAIM} {OWN[0]} Refunds follow."
    source = f"{CLAIM} Hartley Haulage collects bulky furniture on weekday mornings, before noon. Refunds follow."
    (case,) = make("insertion", answer, source, per_answer=1)
    assert (case.answer, case.edited_answer, case.excerpt) == (f"{CLAIM} Refunds follow.", answer, True)
    assert (case.edited_passages, case.twin_passages) == ((f"{CLAIM} Refunds follow.",), (source,))
    assert (case.size, case.factors) == (len(OWN[0]), {"origin": "own", "places": "one"})


def test_a_passage_may_be_added_in_several_places():
    answer = f"{CLAIM} {OWN[0]} Refunds follow. {OWN[1]}"
    (case,) = (case for case in make("insertion", answer, per_answer=1) if case.variant == "passage")
    assert case.answer == case.edited_passages[0] == f"{CLAIM} Refunds follow."
    assert (case.edited_answer, case.size, case.factors["places"]) == (answer, len("".join(OWN)), "several")


def test_a_sentence_that_the_next_leans_on_is_not_left_out_of_the_original():
    answer = f"{CLAIM} {OWN[0]} They wear gloves."
    assert all(OWN[0] in case.answer for case in make("insertion", answer))


def test_the_copies_of_a_sentence_leave_the_source_with_it():
    (case,) = make("insertion", CLAIM, [f"{CLAIM} {SPARE}", f"{SPARE} {FILLER}"], "Returns?", per_answer=1)
    assert case.edited_passages == (CLAIM, FILLER)


@pytest.mark.parametrize(("write", "read"), [(json.dumps, json.loads), (repr, ast.literal_eval)])
def test_a_record_loses_a_field_that_the_answer_states(write, read):
    record = {"kind": "bakery", "street": "18 Mill Lane", "hours": {"Monday": "7:30-16:00", "Friday": "7:30-18:00"}}
    hours = "On weekdays the doors open at 7:30 am and close at 4 pm or 6 pm."
    answer = f"The bakery is at 18 Mill Lane. {hours}"
    phrase, sentence = make("insertion", answer, write(record), per_answer=1)
    assert (phrase.edited_answer, phrase.size) == (answer, len("18 Mill Lane"))
    assert read(phrase.edited_passages[0]) == record | {"street": None}
    assert (sentence.edited_answer, sentence.size) == (f"{sentence.answer} {hours}", len(hours))
    assert read(sentence.edited_passages[0]) == record | {"hours": {"Monday": None, "Friday": None}}
    assert phrase.twin_passages == sentence.twin_passages == (write(record),)


def test_a_field_that_the_record_gives_twice_is_not_withheld():
    record = {"street": "18 Mill Lane", "note": "Deliveries go to 18 Mill Lane"}
    assert make("evidence-removed", "It is at 18 Mill Lane.", json.dumps(record)) == "leaves a gap"


def test_a_labelled_baseless_sentence_comes_first():
    source, baseless = f"{CLAIM} {SPARE}", "Loyalty members collect double points on weekends."
    span = {"start": 0, "end": len(baseless), "label": "Evident Baseless Info"}
    items = [
        Item(id="a", passages=[source], answer=CLAIM),
        Item(id="b", passages=[source], answer=baseless, spans=[span]),
    ]
    (case,), _ = make_cases(items, [item.entry for item in items], resolve(["insertion"]), n=None, seed=0)
    assert (case.edited_answer, case.factors) == (f"{CLAIM} {baseless}", {"origin": "labelled", "places": "one"})
    assert (case.edited_passages, case.twin_passages) == (None, (f"{source} {baseless}",))


def test_a_template_is_only_for_a_source_with_nothing_to_spare():
    (case,) = make("insertion", CLAIM, per_answer=1)
    assert case.factors["origin"] == "template"
    assert case.twin_passages == (case.edited_answer,)
    assert isinstance(make("insertion", CLAIM, f"{CLAIM} {FILLER}"), str)


def test_sizes_are_compared_on_answers_that_have_each_but_for_a_size_that_is_rare():
    def cases(answers, variant, size):
        items = (Item(id=str(n), passages=["s"], answer="a") for n in range(answers))
        return [Case.of(item, "insertion", [Edit.between("a", "a" * (size + 1))], variant=variant) for item in items]

    common = cases(40, "sentence", 100) + cases(20, "passage", 200)
    for phrases, expected in (
        (2, {"sentence": 20, "passage": 20}),
        (12, {"sentence": 12, "passage": 12, "phrase": 12}),
    ):
        bands, _ = by_band(Table.of(simulated({"d": {"original": []}}), common + cases(phrases, "phrase", 20)))
        assert Counter(case.variant for table in bands.values() for case in table.cases) == expected
