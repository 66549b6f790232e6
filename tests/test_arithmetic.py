"""Exact values and boundaries of the statistics, on runs that are held in memory."""

from math import sqrt
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import beta, binomtest, t

import perturb
from perturb import Case, Edit, Item, Verdict
from perturb.records import DataInfo, KindInfo
from perturb.scoring.info import DetectorInfo
from perturb.stats.rates import Rates
from perturb.stats.uncertainty import Mean, auroc, sign_test, sum_of_means, wilson
from perturb.store.contents import Contents
from perturb.store.labels import Review
from perturb.store.manifest import Manifest
from tests.helpers import checks, plans, row

CAUGHT, MISSED, BOTH, LOST, FAILED = (0, 1), (0, 0), (1, 1), (1, 0), (0, None)


def held(*, expect="flag", labels=(), info=None, **kinds):
    """A run of one detector. Each kind lists its cases' scores: original, edited, and perhaps twin. None fails."""
    manifest = Manifest(
        data=DataInfo(name="plans", hash="", items=sum(map(len, kinds.values()))),
        kinds=[KindInfo(name=name, expect=expect, tried=len(own), cases=len(own)) for name, own in kinds.items()],
        detectors=[DetectorInfo(name="d", type="d", **(info or {}))],
    )
    contents = Contents(manifest, [])
    for kind, scores in ((kind, scores) for kind, own in kinds.items() for scores in own):
        (plan,) = plans(1, len(contents.cases))
        edit, twin = Edit.between(plan["answer"], plan["edited_answer"]), ["Twin."] if len(scores) == 3 else None
        contents.cases.append(case := Case.of(Item(**plan), kind, [edit], expect=expect, twin_passages=twin))
        for side, score in zip(case.sides_with_twin, scores, strict=False):
            contents.verdicts["d"][case.id, side] = Verdict(error="failed") if score is None else Verdict(score=score)
    for case, (label, sampled) in zip(contents.cases, labels, strict=False):
        contents.reviews[case.id] = Review(case_id=case.id, label=label, sampled=sampled)
    contents.untouched = [case.without_edit() for case in contents.cases]
    return perturb.Run(Path(), contents)


def names(*sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


def effective_n(events, sources):
    return Rates.of(events, np.ones_like(events), sources).effective_n[0]


def mean_with_interval(terms, **options):
    return sum_of_means([Mean(values, sources, 1 / len(terms)) for values, sources in terms], **options)


@pytest.mark.parametrize("events", [0, 1, 3, 4, 20])
def test_wilsons_interval_is_exact_within_three_events_of_an_end(events):
    low, high = binomtest(events, 64).proportion_ci(method="wilson")
    if 0 < events <= 3:
        low = min(low, beta.ppf(0.05, events, 64 - events + 1))
    assert wilson(events / 64, 64) == pytest.approx((low, high), abs=1e-6)
    assert wilson(1 - events / 64, 64) == pytest.approx((1 - high, 1 - low), abs=1e-6)


def test_the_effective_n_blends_the_measured_design_effect_with_the_worst():
    outcomes = np.array([1, 1, 1, 0, 0, 0, 0, 0, 1, 1, 0, 0], dtype=bool)
    measured = ((3 - 5 / 3) ** 2 + (5 / 3) ** 2 + (2 - 5 / 3) ** 2) / 144 * 3 / 2 / (5 / 12 * 7 / 12 / 12)
    assert effective_n(outcomes, names(4, 4, 4)) == pytest.approx(12 / ((2 * measured + 3 * 4) / 5))
    assert effective_n(np.array([True, False] * 3), names(2, 2, 2)) == pytest.approx(6 / 1.5)
    assert effective_n(np.ones(6, dtype=bool), names(3, 3)) == 2


def test_the_interval_of_a_mean():
    alike, mixed, sources = np.zeros(9), np.array([1.0, 0, 0, -1, 1] * 8), names(*[1] * 9)
    spread = t.ppf(0.975, 8) * sqrt(2) / 10
    assert mean_with_interval([(alike, sources)])[1] == pytest.approx((-spread, spread))
    assert mean_with_interval([(alike, sources)] * 2)[1][1] == pytest.approx(spread / sqrt(2))
    assert mean_with_interval([(alike, sources)], comparisons=5)[1][1] == pytest.approx(t.ppf(0.995, 8) * sqrt(2) / 10)
    spread = t.ppf(0.975, 39) * sqrt(mixed.var(ddof=1) / 40 + 2 / 41**2)
    assert mean_with_interval([(mixed, names(*[1] * 40))])[1] == pytest.approx((0.2 - spread, 0.2 + spread), abs=1e-9)


def test_the_interval_of_an_auroc_is_near_delongs():
    rng, sources = np.random.default_rng(0), names(*[1] * 200)
    bad, good = rng.normal(0.5, 1, 100), rng.normal(0, 1, 100)
    wins = bad[:, None] > good
    spread = 1.96 * sqrt(wins.mean(0).var(ddof=1) / 100 + wins.mean(1).var(ddof=1) / 100)
    area, interval = auroc(bad, sources[:100], good, sources[100:])
    assert interval == pytest.approx((area - spread, area + spread), abs=0.007)


def test_the_sign_test_passes_over_sources_that_neither_gain_nor_lose():
    changes, sources = np.array([1.0, -1, 0, 1, 1, 1, 1, 1, -1]), names(2, *[1] * 7)
    assert 2 * sign_test(changes, sources) == pytest.approx(binomtest(1, 6).pvalue)
    assert sign_test(changes[:3], sources[:3]) == 1


def test_a_score_at_the_threshold_passes_on_every_side_and_on_the_curve():
    run = held(k=[(0.5, 0.5, 0.5), (0.5, 0.9, 0.5), (0.2, 0.2), (0.9, 0.2)])
    counts = ("originals_flagged", "eligible", "edits_flagged", "twins_flagged")
    assert [row(run)[name] for name in counts] == [1, 3, 1, 0]
    detector = run.summary["detectors"][0]
    assert detector["curve"] == [[0, 0], [0.25, 0.3333], [0.75, 0]]
    assert detector["curve_at"] == 1


def test_cases_that_failed_and_those_still_to_come_are_counted_apart():
    run = held(k=[CAUGHT] * 3 + [FAILED] * 2 + [(0,)])
    assert [row(run)[name] for name in ("n", "errors", "unscored")] == [3, 2, 1]
    assert [run.summary["detectors"][0][name] for name in ("checks", "errors", "unscored")] == [11, 2, 1]


def test_a_detector_is_not_run_only_if_it_stopped_with_no_verdict():
    stopped = {"not_run": "gone"}
    runs = [held(k=[()]), held(k=[()], info=stopped), held(k=[CAUGHT, ()], info=stopped)]
    assert [row(run)["status"] for run in runs] == ["scored", "not run", "scored"]
    assert [run.summary["notices"] for run in runs] == [[], ["d: not run: gone"], ["d: stopped: gone"]]


def test_validity_counts_the_sampled_labels_that_are_valid():
    summary = held(k=[CAUGHT] * 5, labels=[("valid", True)] * 2 + [("broken", True), ("broken", False)]).summary
    assert (summary["validity"]["count"], summary["validity"]["n"], summary["rejected"]) == (2, 3, 2)
    assert (summary["kinds"][0]["rejected"], summary["results"][0]["n"]) == (2, 3)


@pytest.mark.parametrize(("failed", "status"), [(4, 0), (5, 3)])
def test_a_run_is_incomplete_beyond_5_percent_of_failed_calls(failed, status):
    assert held(k=[CAUGHT] * (40 - failed) + [FAILED] * failed).exit_status == status


@pytest.mark.parametrize(
    ("cases", "passes"),
    [
        ([CAUGHT] * 20, True),
        ([CAUGHT] * 19, False),
        ([CAUGHT] * 38 + [FAILED] * 2, True),
        ([CAUGHT] * 37 + [FAILED] * 3, False),
        ([(0, 1, 0)] * 38 + [(0, 1, None)] * 2, True),
        ([(0, 1, 0)] * 37 + [(0, 1, None)] * 3, False),
    ],
)
def test_a_gate_needs_20_sources_and_bears_5_percent_of_failures(cases, passes):
    sound = held(k=[(0, 1, 0)[: len(case)] for case in cases])
    assert (held(k=cases).with_gate(min_catch={"k": 0.5}).exit_status == 0) == passes
    assert (held(k=cases).with_gate(baseline=sound).exit_status == 0) == passes


@pytest.mark.parametrize(("failed", "result"), [(2, "pass"), (3, "cannot tell")])
def test_and_so_does_a_bar_on_false_alarms(failed, result):
    run = held(k=[CAUGHT] * (40 - failed) + [(None, 1)] * failed).with_gate(max_false_alarms=0.5)
    assert checks(run)["max-false-alarms"]["result"] == result


def test_a_rate_under_the_bar_fails_and_one_at_it_cannot_tell():
    run = held(k=[CAUGHT] * 24 + [MISSED] * 8)
    results = [checks(run.with_gate(min_catch={"k": bar}))["min-catch k"]["result"] for bar in (0.57, 0.58, 0.75, 0.76)]
    assert results == ["pass", "cannot tell", "cannot tell", "fail"]


def test_a_small_kind_fails_if_only_its_rate_fell():
    old, new = held(k=[CAUGHT] * 20, few=[CAUGHT, BOTH]), held(k=[CAUGHT] * 20, few=[CAUGHT, MISSED])
    assert "the rate went from 100% to 50%" in new.with_gate(baseline=old).failures[0]
    assert old.with_gate(baseline=new).exit_status == 0


@pytest.mark.parametrize(("scores", "noticed"), [((0, 1), False), ((-1, 1), True), ((0, 2), True)])
def test_only_scores_beyond_0_to_1_get_a_notice(scores, noticed):
    assert ("scale" in [notice["cause"] for notice in held(k=[scores]).summary["notice_records"]]) == noticed


def test_a_threshold_is_fitted_from_20_answers_and_spends_no_false_alarm_for_nothing():
    def fitted(count, edited=0.19):
        return held(k=[(n / 100, edited) for n in range(count)]).summary["matched"][0]

    assert (fitted(19)["threshold"], fitted(20)["threshold"], fitted(20)["note"]) == (None, 0.185, None)
    assert (fitted(20, 0.9)["threshold"], fitted(20, 0.9)["note"]) == (
        0.5,
        "no threshold nearer the target catches more",
    )


def test_an_edit_tied_with_a_good_answer_is_not_caught():
    fitted = held(k=[(0.2, 0.2)] * 10 + [(0.1, 0.9)] * 10).summary["matched"][0]
    assert (fitted["threshold"], fitted["catch"]["k"]["rate"]) == (0.5, 0.5)


def test_an_auroc_on_few_sources_is_widened_for_their_number():
    sources = names(*[1] * 10)
    for bad, variance, error in ((np.zeros(10), 0, 1e-6), (np.array([1.0, -1] * 5), 0.25 / 10, 0.005)):
        widened = (variance * 10 / 9 + 0.5 / 11**2) * (t.ppf(0.975, 9) / 1.959964) ** 2
        assert auroc(bad, sources, np.zeros(10), sources)[1] == pytest.approx(wilson(0.5, 0.25 / widened), abs=error)
