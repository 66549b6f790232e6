"""The study's arithmetic, on scores whose answer is known; and its published tables."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from benchmarks.study import figures
from benchmarks.study.design import PANEL
from benchmarks.study.rates import Sample
from tests.conftest import ROOT


def line(maker, family, text, score, original="", weight=1):
    fields = {"maker": maker, "family": family, "source": original or text, "text": text, "original": original}
    return fields | {"weight": weight} | dict.fromkeys(PANEL, score)


def test_a_catch_is_above_the_matched_threshold_and_has_an_original_that_passes():
    clean = [line("clean", "", f"c{n}", n / 10) for n in range(10)]  # the threshold is 0.8
    edits = [("c0", 0.85), ("c1", 0.8), ("c2", 0.1), ("c3", 0.2), ("c9", 1.0)]
    ours = [line("rules", "numbers", f"n{n}", score, original) for n, (original, score) in enumerate(edits)]
    ours += [line("rules", "names", f"m{n}", 0.9, "c0") for n in range(20)]
    ours += [line("written", "names", f"w{n}", 0.0, "c0") for n in range(5)]
    real = [line("real", "names", "r1", 0.9, weight=3), line("real", "other", "r2", 0.5)]
    sample = Sample([*clean, *ours, *real])
    rates = {key: own[0] for key, own in sample.rates().items()}
    assert (rates["rules", "numbers"], rates["rules", None], rates["real", None]) == (0.25, 0.625, 0.75)


def test_the_correlation_is_spearmans_with_ties():
    ours, real = np.array([[0.1, 0.1, 0.5, 0.9, 0.3]]), np.array([[0.2, 0.0, 0.4, 0.4, 0.5]])
    assert figures.correlation(ours, real) == pytest.approx([spearmanr(ours[0], real[0]).statistic])


def test_the_table_is_that_of_the_scores():
    assert figures.table() in (ROOT / "docs" / "evidence.md").read_text(encoding="utf-8")
