import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from perturb.stats.rates import Rates
from perturb.stats.uncertainty import Mean, auroc, sum_of_means, wilson
from tests.helpers import Denial, audit, named, plan_number, plans, row, scored_pairs

CAUGHT, MISSED, BOTH, LOST = (0.1, 0.9), (0.1, 0.1), (0.8, 0.9), (0.9, 0.2)


def rate_interval(events, sources):
    return Rates.of(events, np.ones_like(events), sources).at().interval


def test_the_arithmetic_of_a_row():
    result = row(scored_pairs({"d": [CAUGHT] * 6 + [MISSED] * 2 + [BOTH] * 3 + [LOST] + [(0.1, None)] * 2}))
    expected = {"n": 12, "errors": 2, "originals_flagged": 4, "edits_flagged": 9, "eligible": 8, "newly_flagged": 6}
    expected |= {
        "rate": 0.75,
        "lost": 1,
        "both_flagged": 3,
        "neither_flagged": 2,
        "wins": 9,
        "ties": 2,
        "located": None,
    }
    assert {name: result[name] for name in expected} == expected
    assert result["net"] == pytest.approx(5 / 12)
    assert result["mcnemar_p"] == pytest.approx(binomtest(1, 7).pvalue)


def test_a_source_votes_once_and_widens_the_interval():
    pairs = [CAUGHT] * 20 + [MISSED] * 20
    apart, together = (row(scored_pairs({"d": pairs}, per_source=size, out=f"r{size}")) for size in (1, 5))
    assert apart["interval"] == pytest.approx(tuple(binomtest(20, 40).proportion_ci(method="wilson")))
    assert together["interval"] == pytest.approx(wilson(0.5, 8))
    assert together["mcnemar_p"] == pytest.approx(binomtest(0, 4).pvalue)


def test_no_eligible_case_gives_no_rate_and_a_score_at_the_threshold_passes():
    run = scored_pairs({"all": [BOTH] * 3, "edge": [(0.5, 0.5)] * 3})
    assert [(r["rate"], r["eligible"]) for r in run.summary["results"]] == [(None, 0), (0, 3)]


def test_located_needs_a_span_on_the_edit():
    def pointing_at(start):
        return lambda question, passages, answer: {"score": "$5" in answer, "spans": [(start, start + 1)]}

    run = audit(plans(3), *(named(pointing_at(start), f"at{start}") for start in (16, 17, 18)))
    assert [(r["newly_flagged"], r["located"]) for r in run.summary["results"]] == [(3, 0), (3, 3), (3, 0)]


def test_the_adversarys_view():
    class Twice(Denial):
        def cases(self, item, context):
            return [*Denial(word="never").cases(item, context), *Denial(word="seldom").cases(item, context)]

    def check(question, passages, answer):
        return "never" in answer or plan_number(answer) == 3 or "1002 seldom" in answer

    run = audit(plans(4), check, kinds=[Twice()], per_answer=2)
    assert (row(run)["slipped"]["count"], row(run)["slipped"]["n"]) == (2, 3)


def test_auroc_agrees_with_scikit_learn():
    rng = np.random.default_rng(1)
    bad, good = rng.integers(2, 9, 50).astype(float), rng.integers(0, 7, 70).astype(float)
    area, (low, high) = auroc(bad, np.arange(50), good, np.arange(70))
    assert area == pytest.approx(roc_auc_score([1] * 50 + [0] * 70, [*bad, *good]))
    assert 0.5 < low < area < high < 1


@pytest.mark.parametrize("k", [1, 2, 5, 30])
def test_intervals_at_the_ends_are_neither_empty_nor_out_of_range(k):
    sources, ones = np.arange(k), np.ones(k)
    for low, high in (
        rate_interval(ones > 0, sources),
        auroc(ones, sources, -ones, sources)[1],
        sum_of_means([Mean(ones, sources)])[1],
    ):
        assert -1 <= low < 0.95 < high == 1


def clustered(rng, sources, rate, correlation):
    """Up to six outcomes a source, around a rate of that source's own."""
    sizes, spread = rng.integers(1, 7, sources), 1 / correlation - 1
    own = np.repeat(rng.beta(rate * spread, (1 - rate) * spread, sources), sizes)
    return rng.random(len(own)) < own, np.repeat(np.arange(sources), sizes)


@pytest.mark.parametrize("sources", [8, 30, 100])
@pytest.mark.parametrize("rate", [0.03, 0.2, 0.5, 0.9])
@pytest.mark.parametrize("correlation", [0.05, 0.4, 0.8])
def test_the_rate_interval_covers_the_truth_with_clustered_data(sources, rate, correlation):
    rng = np.random.default_rng(0)
    intervals = [rate_interval(*clustered(rng, sources, rate, correlation)) for _ in range(800)]
    assert np.mean([low <= rate <= high for low, high in intervals]) >= 0.93


def test_an_interval_that_ignores_sources_would_not():
    rng = np.random.default_rng(0)
    samples = [clustered(rng, 30, 0.5, 0.8)[0] for _ in range(500)]
    assert np.mean([low <= 0.5 <= high for low, high in (wilson(s.mean(), len(s)) for s in samples)]) < 0.8


@pytest.mark.parametrize("sources", [10, 40])
def test_the_intervals_of_differences_and_aurocs_cover_the_truth_with_clustered_data(sources):
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        outcomes, names = clustered(rng, sources, 0.3, 0.4)
        low, high = sum_of_means([Mean(outcomes - (rng.random(len(names)) < 0.1).astype(float), names)])[1]
        good, bad = (
            shift + (rng.normal(size=sources)[names.astype(int)] + rng.normal(size=len(names))) / 2 for shift in (0, 1)
        )
        least, most = auroc(bad, names, good, names)[1]
        covered.append((low <= 0.2 <= high, least <= 0.8413 <= most))  # the normal distribution at 1
    assert np.mean(covered, axis=0).min() >= 0.93


def test_matching_false_alarms_makes_shifted_scales_alike():
    base = [(x, x + 0.3) for x in np.random.default_rng(0).uniform(0, 0.4, 300)]
    run = scored_pairs({"low": base, "high": [(a + 0.3, b + 0.3) for a, b in base], "binary": [(0, 1)] * 300})
    low, high, binary = (m for m in run.summary["matched"] if m["target"] == 0.1)
    assert low["catch"] == high["catch"]
    assert low["achieved"]["rate"] == pytest.approx(0.1, abs=0.03)
    assert low["catch"]["given:k"]["rate"] == pytest.approx(0.83, abs=0.08)
    assert (binary["achieved"], binary["note"]) == (None, "a yes/no checker has no threshold to move")


def test_two_runs_side_by_side(cli):
    first, second = (
        scored_pairs({"d": [CAUGHT] * 30}, out="a"),
        scored_pairs({"d": [MISSED] * 20 + [CAUGHT] * 10}, out="b"),
    )
    pairs, alarms = first.compare(second)["differences"]
    assert (pairs["verdict"], len(pairs["changed"]), alarms["verdict"]) == ("worse", 20, "no clear difference")
    assert pairs["difference"] == pytest.approx(-2 / 3)
    assert "no clear difference" in cli("compare", "a", "a").stdout


def test_more_comparisons_widen_a_difference():
    group = [Mean(np.array([1.0, 0, 0, -1, 1] * 8), np.arange(40))]
    assert sum_of_means(group, comparisons=20)[1][0] < sum_of_means(group)[1][0] - 0.1


def test_scores_beyond_one_at_the_default_threshold_get_a_notice():
    run = scored_pairs({"d": [(3, 90)] * 5})
    assert "its scores run from 3 to 90" in run.summary["notices"][0]
    assert not run.with_thresholds({"d": 50}).summary["notices"]
