"""A checker that fails on every input is stopped early, and one that fails on some is not."""

import pytest

from perturb.errors import Unavailable
from tests.helpers import audit, named, plan_number, plans


def failing(when):
    """Return a checker that raises `when(number of the call, passages, answer)`, and the list of its calls."""
    calls = []

    def check(question, passages, answer):
        calls.append(answer)
        if when(len(calls), passages, answer):
            raise OSError("no luck")
        return 0

    return check, calls


def scored(run):
    verdicts = (run.verdict("d", case.id, side) for case in run.cases for side in ("original", "edited"))
    return sum(verdict is not None and verdict.score is not None for verdict in verdicts)


@pytest.mark.parametrize("concurrency", [1, 4])
@pytest.mark.parametrize("good_calls", [0, 1, 30])
def test_a_function_that_breaks_is_stopped(good_calls, concurrency):
    check, calls = failing(lambda number, *_: number > good_calls)
    with pytest.raises(Unavailable, match="OSError: no luck"):
        audit(plans(100), named(check, concurrency=concurrency))
    assert len(calls) <= good_calls + 10 + 2 * (concurrency - 1)


def long_source(name, answers):
    source = f"Source {name}. " + "Filler. " * 100
    return [
        {"id": f"{name}{n}", "passages": source, "answer": f"A {n}", "edited_answer": f"B {n}"} for n in range(answers)
    ]


def test_long_sources_do_not_stop_a_run_even_if_they_are_nearly_all_of_it():
    rows = [row for name in "abcdefgh" for row in long_source(name, 10)] + plans(1)
    check, calls = failing(lambda _, passages, answer: len(passages[0]) > 500)
    assert scored(audit(rows, check)) == 2
    assert len(calls) < 162 + 15


def test_nor_do_they_when_they_are_all_that_is_left_to_score():
    rows = long_source("a", 10) + plans(2)

    def check(question, passages, answer):
        return 0 / (len(passages[0]) < 500)

    for out in ("run", "run", "from the cache"):
        assert scored(audit(rows, named(check, version="1"), out=out)) == 4


def test_failures_on_half_of_the_sources_do_not_stop_a_run():
    check, _ = failing(lambda _, passages, answer: plan_number(answer) % 2)
    assert scored(audit(plans(60), check)) == 60
