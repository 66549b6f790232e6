"""The tables, the cases, the sliders, the gate and the decision all count the same catches."""

import json
import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perturb
from benchmarks.simulated import simulated

ANSWERS, KINDS = 40, ("x", "y")


def random_run(seed, high):
    """Two checkers with tied scores, twins on about half of the cases, and a few failed calls."""
    rng, sign = random.Random(seed), 1 if high == "unsupported" else -1

    def score(shift):
        return sign * round(rng.gauss(shift, 0.25), 1)

    shifts = {"original": 0.2, "x": rng.uniform(0.4, 1), "y": rng.uniform(0.2, 1)}
    contents = simulated(
        {name: {side: [score(shift) for _ in range(ANSWERS)] for side, shift in shifts.items()} for name in "ab"}
    )
    contents.cases = [
        c.model_copy(update={"twin_passages": ("Twin.",)}) if rng.random() < 0.5 else c for c in contents.cases
    ]
    for name in "ab":
        for case in (case for case in contents.cases if case.twin_passages):
            contents.verdicts[name][case.id, "twin"] = perturb.Verdict(score=score(0.35))
        contents.verdicts[name][rng.choice(contents.cases).id, rng.choice(["edited", "twin"])] = perturb.Verdict(
            error="down"
        )
    infos = [info.model_copy(update={"high": high, "threshold": sign * 0.5}) for info in contents.manifest.detectors]
    return perturb.Run(Path(), contents.changed(detectors=tuple(infos)))


def by_definition(run, kind, thresholds, rule=any):
    """Count catches, and the cases whose original passed, straight from the verdicts."""
    sign = 1 if run.manifest["detectors"][0]["high"] == "unsupported" else -1

    def flagged(case, side):
        verdicts = {name: run.verdict(name, case.id, side) for name in thresholds}
        if any(verdict is None or verdict.error for verdict in verdicts.values()):
            return None
        return rule(sign * verdict.score > sign * thresholds[name] for name, verdict in verdicts.items())

    eligible = [
        c for c in run.cases if c.kind == kind and flagged(c, "original") is False and flagged(c, "edited") is not None
    ]
    caught = [c for c in eligible if flagged(c, "edited") and not (c.twin_passages and flagged(c, "twin"))]
    return len(caught), len(eligible)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), high=st.sampled_from(["unsupported", "supported"]))
def test_every_part_counts_the_same_catches(seed, high):
    run = random_run(seed, high)
    page = run.report(format="html")
    column = json.loads(re.search(r'id="stops">(.*?)</script>', page)[1])[0]
    rows = re.findall(r'data-detector="a" data-kind="(\w+)"', page)
    for threshold, cells, *_ in random.Random(seed).sample(column["stops"], 2):
        moved = run.with_thresholds({"a": threshold}).with_gate(min_catch=dict.fromkeys(KINDS, 0), gate_only="a")
        frame = moved.frame().query("detector == 'a'")
        for kind, result, check in zip(KINDS, moved.summary["results"], moved.summary["gate"], strict=False):
            caught, eligible = by_definition(run, kind, {"a": threshold})
            assert (result["caught"], result["eligible"]) == (caught, eligible)
            assert len(moved.show(kind=kind, detector="a", only="caught")) == caught
            assert len(moved.show(kind=kind, detector="a", only="missed")) == eligible - caught
            assert (frame[frame.kind == kind].outcome == "caught").sum() == caught
            if eligible:
                assert result["rate"] == caught / eligible == check["figures"].get("rate", caught / eligible)
                assert column["cells"][cells[rows.index(kind)]][0] == f"{caught}/{eligible}"
                assert f"{caught}/{eligible} " in moved.report()

    decision = run.decide(error_rate=0.2, miss_cost=5, alarm_cost=1, mix={"edits": 1})
    for option in (option for option in decision["options"] if option["thresholds"]):
        counts = [
            by_definition(run, kind, option["thresholds"], all if option["rule"] == "all" else any) for kind in KINDS
        ]
        assert option["catch_rate"] == pytest.approx(sum(caught / max(eligible, 1) for caught, eligible in counts) / 2)

    for rule in (any, all):
        combined = run.combine(f"{rule.__name__} a b").summary["results"][-2:]
        thresholds = {detector["name"]: detector["threshold"] for detector in run.manifest["detectors"]}
        assert [(r["caught"], r["eligible"]) for r in combined] == [
            by_definition(run, k, thresholds, rule) for k in KINDS
        ]


def test_the_gate_quotes_the_rate_of_the_table():
    run = random_run(1, "unsupported").with_gate(min_catch={"x": 0.99}, gate_only="a")
    result = run.summary["results"][0]
    assert result["caught"] < result["newly_flagged"]
    assert f"the rate is {result['rate']:.1%}" in run.failures[0]
