"""Text that is added to an answer."""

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
FILLER = "Our lamps, rugs, chairs, desks, mirrors, shelves, clocks, vases and frames are here."


def test_a_spare_sentence_moves_from_the_source_into_the_answer():
    source = f"{CLAIM} {SPARE} {FILLER}"
    (case,) = make("insertion", f"{CLAIM} Let me know if you need more!", source, "Can I make returns?")
    assert case.edited_answer == f"{CLAIM} {SPARE} Let me know if you need more!"
    assert (case.edited_passages, case.twin_passages) == ((f"{CLAIM} {FILLER}",), (source,))
    assert (case.variant, case.size, case.factors) == ("sentence", len(SPARE), {"origin": "withheld"})


@pytest.mark.parametrize(
    ("spare", "reason"),
    [
        ("Returns Help Center | Contact the depot | Booking form | Furniture", "not a clean sentence"),
        ("This is why returns of furniture need a booking form.", "points elsewhere"),
        ("Returns of furniture cost us a booking form at the depot.", "in another voice"),
        ("Penguins huddle together through the long polar winter.", "off the topic"),
        (f"{SPARE} {SPARE}", "the source says it elsewhere"),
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


def test_a_labelled_baseless_sentence_comes_first():
    source, baseless = f"{CLAIM} {SPARE}", "Loyalty members collect double points on weekends."
    span = {"start": 0, "end": len(baseless), "label": "Evident Baseless Info"}
    items = [
        Item(id="a", passages=[source], answer=CLAIM),
        Item(id="b", passages=[source], answer=baseless, spans=[span]),
    ]
    (case,), _ = make_cases(items, [item.entry for item in items], resolve(["insertion"]), n=None, seed=0)
    assert (case.edited_answer, case.factors) == (f"{CLAIM} {baseless}", {"origin": "labelled"})
    assert (case.edited_passages, case.twin_passages) == (None, (f"{source} {baseless}",))


def test_a_template_is_only_for_a_source_with_nothing_to_spare():
    (case,) = make("insertion", CLAIM, per_answer=1)
    assert case.factors == {"origin": "template"}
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
