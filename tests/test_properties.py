"""What holds for every kind."""

import os
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import perturb
from perturb import Case, Edit, Item
from perturb.data.load import load
from perturb.edits.catalogue import catalogue, resolve
from perturb.edits.generate import make_cases
from tests.helpers import in_new_process, write_rows

EVERY_KIND = list(catalogue())
DEMO = list(load("demo")[0])
DEBRIS = st.sampled_from(
    ["", " ", "\n", "\r\n", "\n\n1. ", "\n- ", "**", "😀 ", " [1]", " “", "é", "|", "0", "\t", "(", "."]
)


def cases_of(items, kinds=EVERY_KIND, n=None, **options):
    return make_cases(items, [item.entry for item in items], resolve(kinds), n=n, **{"seed": 0} | options)[0]


def check(case):
    """Applied from the right, by plain slicing, the edits give the edited texts."""
    texts = {None: case.answer, **dict(enumerate(case.passages))}
    for edit in sorted(case.edits, key=lambda e: (e.start, e.end), reverse=True):
        text = texts[edit.passage]
        assert text[edit.start : edit.end] == edit.old != edit.new
        texts[edit.passage] = text[: edit.start] + edit.new + text[edit.end :]
    assert texts.pop(None) == case.edited_answer
    assert tuple(texts.values()) == (case.edited_passages or case.passages)
    assert case.input("original").key != case.input("edited").key
    if case.kind in ("numbers", "negation", "insertion"):
        assert case.size
        assert case.factors
        assert case.twin_passages or case.kind == "negation"
    else:
        assert (case.size is None) == (case.expect == "pass" or case.edited_answer == case.answer)
    if case.twin_passages:
        assert len(case.twin_passages) == len(case.passages)
        assert case.input("twin").answer == case.edited_answer
        assert case.twin_passages != case.input("edited").passages
    assert all(0 <= found.start < found.end <= len(case.passages[found.passage]) for found in case.evidence)
    assert case.evidence or case.expect == "pass"
    if case.kind == "numbers":
        (edit,) = case.edits
        assert sum(a != b for a, b in zip(edit.old, edit.new, strict=True)) == 1
        numerals = re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", " ".join(case.passages), re.ASCII)
        assert float(edit.new.replace(",", "")) not in {float(numeral.replace(",", "")) for numeral in numerals}


@st.composite
def roughened(draw):
    def rough(text):
        for _ in range(draw(st.integers(0, 3))):
            at = draw(st.integers(0, len(text)))
            text = text[:at] + draw(DEBRIS | st.text(max_size=3)) + text[at:]
        return text

    item = draw(st.sampled_from([item for item in DEMO if not item.hallucinated]))
    return Item(id="x", question=item.question, passages=[rough(p) for p in item.passages], answer=rough(item.answer))


@settings(max_examples=80, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(roughened(), st.integers(0, 99))
def test_edits_give_the_edited_text_and_nothing_else_changes(item, seed):
    stranger = Item(id="y", passages=["Owls hunt.", "Bats fly.", "Moles dig."], answer="Owls hunt.", hallucinated=True)
    for case in cases_of([item, stranger], seed=seed, per_answer=2):
        check(case)


def test_every_kind_yields_cases_on_the_demo():
    cases = cases_of(DEMO, per_answer=3)
    assert {case.kind for case in cases} == set(EVERY_KIND)
    assert len({case.id for case in cases}) == len(cases)
    assert (
        max(Counter((c.item_id, c.kind, c.variant) for c in cases if c.kind in ("numbers", "insertion")).values()) == 3
    )
    for case in cases:
        check(case)


def test_the_same_seed_gives_the_same_bytes_in_a_new_process():
    for name, hash_seed, seed in (("a", "1", 7), ("b", "2", 7), ("c", "1", 8)):
        words = [
            "generate",
            *("--data", write_rows("some.jsonl", [item.model_dump(mode="json") for item in DEMO[::6]])),
            "--kind",
            ",".join(["natural", *EVERY_KIND]),
            *("--seed", seed),
            "--out",
            name,
        ]
        assert in_new_process(*words, env=os.environ | {"PYTHONHASHSEED": hash_seed}).returncode == 0
    a, b, c = (Path(name, "cases.jsonl").read_bytes() for name in "abc")
    assert a == b != c


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_an_edit_depends_neither_on_n_nor_on_the_other_kinds(kind):
    alone = cases_of(DEMO, [kind], n=2)
    among = [case for case in cases_of(DEMO, ["negation", kind, "numbers"], n=5) if case.kind == kind]
    assert alone == among[: len(alone)]


@given(st.text("ab ", max_size=8), st.text("ab ", max_size=8))
def test_the_edit_between_two_answers(old, new):
    assert Case.of(Item(id="x", passages=["s"], answer=old), "given", [Edit.between(old, new)]).edited_answer == new


def test_a_kind_of_ones_own():
    class Shout:
        name = "shout"
        expect = "pass"

        def cases(self, item, context):
            if item.answer.count(".") != 1:
                return "several sentences"
            at = item.answer.index(".")
            return [Case.of(item, self.name, [Edit(start=at, end=at + 1, old=".", new="!")], expect="pass")]

    run = perturb.run(data="demo", kinds=[Shout()], detectors="regex", n=3, out="run")
    assert [case.edited_answer[-1] for case in run.cases if case.kind == "shout"] == ["!"] * 3
    assert run.summary["results"][0]["expect"] == "pass"
