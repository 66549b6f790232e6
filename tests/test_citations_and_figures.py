"""Answers as assistants write them: citations in every style, scaled tables, rounded figures and foreign names."""

import pytest

from perturb.facts.claims import statement
from perturb.facts.sentences import sentences
from perturb.facts.words import is_english
from tests.helpers import edited, make, text, verdict

CLAIM, OTHER = "Repairs are finished within 30 days", "Parking is free on Sundays"
SOURCE = [f"{CLAIM}.", f"{OTHER}."]
NUMBERED = [" [1]", " [^1]", " [[1]]", " [cite: 1]", " [doc1]", " 【1】", " <sup>1</sup>", "¹"]
UNNUMBERED = [
    " [manual_2024.pdf#page=17]",
    " [Source: manual.pdf, p. 17]",
    " (Service Manual, page 17)",
    " (see Section 4.2)",
    " 【7:2†source】",
    " (Ito & Berg, 2019; Wu et al., 2020)",
    " (Ito 2019)",
    " ([guide](https://example.com/a?id=55))",
    " [Guide 2023](https://example.com/55)",
    " [chunk_id=17]",
]


@pytest.mark.parametrize("form", ["{claim}{mark}. {other}.", "{claim}.{mark} {other}."])
@pytest.mark.parametrize("mark", NUMBERED + UNNUMBERED)
def test_a_citation_is_no_claim_number_or_sum(mark, form):
    answer = form.format(claim=CLAIM, mark=mark, other=OTHER)
    assert [one.text[slice(*statement(one))] for one in sentences(answer)] == [CLAIM, OTHER]
    assert verdict("regex", text(answer, *SOURCE)).score == 0
    assert {case.edits[0].old for case in make("numbers", answer, SOURCE)} == {"30"}


@pytest.mark.parametrize("mark", NUMBERED)
def test_a_numbered_citation_is_edited_in_its_own_style(mark):
    wrong = {f"{CLAIM}{mark.translate(str.maketrans('1¹', new))}." for new in ("2²", "3³")}
    assert edited("citation", f"{CLAIM}{mark}.", SOURCE) == wrong


@pytest.mark.parametrize("form", ["{}: {}", "{}\n{}", "Source: {}\n{}"])
def test_a_citation_names_the_passage_that_begins_with_it(form):
    source = [form.format(name, passage) for name, passage in zip(("repairs.md", "site.md"), SOURCE, strict=True)]
    assert edited("citation", f"{CLAIM} [repairs.md].", source) == {f"{CLAIM} [site.md]."}


def test_a_list_of_references_states_nothing():
    answer = f"{CLAIM} [1].\n\nReferences:\n[1] Ito, K. (2019). Repair law. Trade Review, 12(3), 45-67."
    assert verdict("regex", text(answer, *SOURCE)).score == 0


def test_a_link_or_a_power_within_a_claim_is_part_of_it():
    assert verdict("regex", text("Read the [90 day terms](https://example.com).", *SOURCE)).score == 1
    assert make("citation", "The hall covers 40 m².") == "no claim with a citation"


def test_a_title_is_not_the_start_of_the_first_sentence():
    title = "Terms for the Repair of Garden Tools and Machines"
    assert [(one.text, one.role) for one in sentences(f"{title}\n{CLAIM}.")] == [
        (title, "heading"),
        (SOURCE[0], "prose"),
    ]


def test_text_goes_in_after_a_trailing_citation_with_no_second_full_stop():
    answer = f"{CLAIM}. [workshop_terms_and_conditions.pdf#page=12]"
    assert {new.removeprefix(answer)[0] for new in edited("insertion", answer, SOURCE)} == {" "}


@pytest.mark.parametrize(
    ("header", "cell", "figure", "new", "new_cell"),
    [
        ("(in thousands)\n| Item", "62,500", "$62.5 million", "$82.5 million", "82,500"),
        ("| $ millions", "$2,400", "$2,400 million", "$3,400 million", "$3,400"),
        ("| USD m", "2,400", "$2.4 billion", "$3.4 billion", "3,400"),
        ("| In thousands of dollars", "62,500", "$62.5M", "$82.5M", "82,500"),
    ],
)
def test_a_table_with_a_scale_supports_the_figure_written_out(header, cell, figure, new, new_cell):
    source, answer = f"{header} | 2024 |\n|---|---|\n| Sales | {cell} |", f"Sales were {figure}."
    assert verdict("regex", text(answer, source)).score < 0.5
    cases = {case.edited_answer: case for case in make("numbers", answer, source)}
    assert cases[f"Sales were {new}."].twin_passages == (source.replace(cell, new_cell),)
    assert {verdict("regex", case.input("edited")).score for case in cases.values()} == {1}


@pytest.mark.parametrize(
    ("figure", "in_the_source", "passes"),
    [
        ("roughly 4.7 million", "4,651,020", True),
        ("over 4 million", "4,651,020", True),
        ("about 300", "312", True),
        ("4.3%", "4.26%", True),
        ("2.5%", "2,5 %", True),
        ("1.234,56", "1,234.56", True),
        ("48\u202f000", "48,000", True),
        ("2,5 million", "2,500,000", True),
        ("the 1960s", "1964", True),
        ("roughly 4.9 million", "4,651,020", False),
        ("about 400", "312", False),
        ("about 100", "140", False),
        ("30", "31", False),
        ("3,5 %", "2.5%", False),
        ("the 1970s", "1964", False),
    ],
)
def test_regex_passes_a_rounded_figure_and_other_styles(figure, in_the_source, passes):
    assert (verdict("regex", text(f"The count was {figure}.", f"The count was {in_the_source}.")).score < 1) == passes


def test_a_changed_digit_is_not_a_rounding_of_another_figure_of_the_source():
    new = edited("numbers", "The tour takes about 200 people.", "The tour takes about 200 people. It has 296 stops.")
    assert "The tour takes about 400 people." in new
    assert "The tour takes about 300 people." not in new


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Las Palmas to El Hierro costs $40.", True),
        ("Banco de la Nación charges $5.", True),
        ("Zoë Müller was born in Łódź.", True),
        ("Die Gebühr beträgt 20 Euro.", False),
        ("El Niño y La Niña son fenómenos.", False),
        ("Le tarif est de 20 euros par an.", False),
    ],
)
def test_foreign_names_do_not_make_a_text_foreign(sentence, expected):
    assert is_english(sentence) == expected


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        ("numbers", "The abbey burned down in 1348."),
        ("certainty", "The tower may have served as a prison."),
        ("certainty", "The rash may also spread."),
        ("status", "Ask your agent what treatments are covered by the plan."),
    ],
)
def test_unfair_edits_are_declined(kind, answer):
    assert isinstance(make(kind, answer), str)
