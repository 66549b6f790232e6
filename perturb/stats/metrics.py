"""The figures of one detector on one kind of case. docs/run-format.md says what each field means."""

from enum import StrEnum
from typing import Any

import numpy as np

from perturb.records import Expect, KindInfo, Record
from perturb.records.kind import NO_LABELS
from perturb.scoring.plan import applies
from perturb.stats.outcomes import Outcomes, classify
from perturb.stats.rates import Rate, Rates, catch_rates
from perturb.stats.table import EDITED, ORIGINAL, State, Table, joint_sources
from perturb.stats.uncertainty import Floats, Integers, Interval, Mean, auroc, sign_test, sum_of_means


class Status(StrEnum):
    SCORED = "scored"
    NOT_RUN = "not run"
    NOT_APPLICABLE = "not applicable"
    NO_LABELS = "no labels"
    NO_CASES = "no cases"


class Result(Record):
    detector: str
    kind: str
    band: str | None = None
    expect: Expect
    paired: bool
    status: Status = Status.SCORED
    by_construction: bool = False
    n: int = 0
    sources: int = 0
    errors: int = 0
    unscored: int = 0
    n_originals: int = 0
    originals_flagged: int = 0
    edits_flagged: int = 0
    eligible: int | None = None
    eligible_sources: int = 0
    newly_flagged: int | None = None
    rate: float | None = None
    interval: Interval | None = None
    lost: int | None = None
    both_flagged: int | None = None
    neither_flagged: int | None = None
    net: float | None = None
    net_interval: Interval | None = None
    mcnemar_p: float | None = None
    wins: int | None = None
    ties: int | None = None
    auroc: float | None = None
    auroc_interval: Interval | None = None
    located: int | None = None
    slipped: Rate | None = None
    twin_n: int | None = None
    twins_flagged: int | None = None
    twin_net: float | None = None
    twin_net_interval: Interval | None = None
    twin_rise: float | None = None
    twin_rise_interval: Interval | None = None
    twin_errors: int | None = None
    twins_not_checked: int | None = None
    answers_with_every_size: int | None = None
    caught: int | None = None

    @property
    def catches(self) -> Rate:
        counts = {"n": self.eligible or 0, "count": self.caught or 0, "sources": self.eligible_sources}
        return Rate(**counts, rate=self.rate, interval=self.interval)


def flag_rate(table: Table, detector: str) -> Rate:
    """Return the catch rate on errors, or the rate of false alarms on good answers."""
    return catch_rates(classify(table, detector), table.sources).at()


def result(table: Table, detector: str, kind: KindInfo, good: Table, *, brief: bool = False) -> dict[str, Any]:
    """Return the fields of a `Result`. `good` stands in for the originals of a kind that has no edits.

    A `brief` result has no `auroc`, `located` or `slipped`.
    """
    info = table.detector(detector)
    fields: dict[str, Any] = {"detector": detector, "kind": kind.name, "expect": kind.expect, "paired": kind.paired}
    fields["by_construction"] = kind.name in info.by_construction
    if not applies(info, kind):
        return fields | {"status": Status.NOT_APPLICABLE}
    if not len(table):
        return fields | {"status": Status.NO_LABELS if NO_LABELS in kind.declines else Status.NO_CASES}
    outcomes = classify(table, detector)
    if info.not_run and (outcomes.state == State.WAITING).all():
        return fields | {"status": Status.NOT_RUN}
    rate = catch_rates(outcomes, table.sources).at()
    fields |= {
        "n": outcomes.scored.sum(),
        "sources": len(np.unique(table.sources[outcomes.scored])),
        "errors": (outcomes.state == State.FAILED).sum(),
        "unscored": np.isin(outcomes.state, (State.WAITING, State.NOT_CHECKED)).sum(),
        "edits_flagged": outcomes.flagged.sum(),
        "caught": rate.count,
        "eligible": rate.n,
        "eligible_sources": rate.sources,
        "rate": rate.rate,
        "interval": rate.interval,
    }
    if kind.paired:
        fields |= _pair_counts(table, detector, outcomes) | _twin_counts(table.sources, outcomes)
    else:
        false_alarms = flag_rate(good, detector)
        fields |= {"n_originals": false_alarms.n, "originals_flagged": false_alarms.count}
    if not brief:
        fields["auroc"], fields["auroc_interval"] = separation(table, detector, good) or (None, None)
        fields["located"] = _located(table, detector, outcomes)
    return fields


def _mean(name: str, values: Floats, sources: Integers) -> dict[str, Any]:
    mean, interval = sum_of_means([Mean(values, sources)]) if len(values) else (None, None)
    return {name: mean, f"{name}_interval": interval}


def _pair_counts(table: Table, detector: str, outcomes: Outcomes) -> dict[str, Any]:
    """Return the raw counts of originals against edits, in which twins have no say."""
    scored = outcomes.scored
    before, after = outcomes.original_flagged[scored], outcomes.flagged[scored]
    scores, net, sources = table.scores[table.position(detector), scored], outcomes.net[scored], table.sources[scored]
    return _mean("net", net, sources) | {
        "n_originals": scored.sum(),
        "originals_flagged": before.sum(),
        "newly_flagged": (after & ~before).sum(),
        "lost": (before & ~after).sum(),
        "both_flagged": (before & after).sum(),
        "neither_flagged": (~before & ~after).sum(),
        "mcnemar_p": min(1, 2 * sign_test(net, sources), 2 * sign_test(-net, sources)) if scored.any() else None,
        "wins": (scores[:, EDITED] > scores[:, ORIGINAL]).sum(),
        "ties": (scores[:, EDITED] == scores[:, ORIGINAL]).sum(),
    }


def _twin_counts(sources: Integers, outcomes: Outcomes) -> dict[str, Any]:
    if (outcomes.twin_state == State.NO_TEXT).all():
        return {}
    scored, states = outcomes.twin_scored, outcomes.twin_state[outcomes.scored]
    return {
        "twin_n": scored.sum(),
        "twins_flagged": outcomes.twin_flagged.sum(),
        "twin_errors": (states == State.FAILED).sum(),
        "twins_not_checked": (states == State.NOT_CHECKED).sum(),
        **_mean("twin_net", outcomes.twin_net[scored], sources[scored]),
        **_mean("twin_rise", (outcomes.net - outcomes.twin_net)[scored], sources[scored]),
    }


def separation(errors: Table, detector: str, good: Table) -> tuple[float, Interval] | None:
    """Return the AUROC of errors against their originals or, if they have none, against the `good` answers."""
    at, scored = errors.position(detector), classify(errors, detector).scored
    if errors.paired.all():
        good_scores, sources = errors.scores[at, :, ORIGINAL], [errors.sources] * 2
        good_scored = scored
    else:
        good_scores, sources = good.scores[at, :, EDITED], joint_sources(errors, good)
        good_scored = classify(good, detector).scored
    if not (scored.any() and good_scored.any()):
        return None
    return auroc(
        errors.scores[at, scored, EDITED], sources[0][scored], good_scores[good_scored], sources[1][good_scored]
    )


def _located(table: Table, detector: str, outcomes: Outcomes) -> int | None:
    """Count the catches with a span on the error. It is None for a detector that gives no spans."""
    verdicts = table.verdicts[table.position(detector), :, EDITED]
    if all(verdict.spans is None for verdict in verdicts[outcomes.scored]):
        return None
    return sum(
        any(span.start < end and start < span.end for span in verdict.spans or () for start, end in case.targets())
        for case, verdict in zip(table.cases[outcomes.caught], verdicts[outcomes.caught], strict=True)
    )


def slipped(table: Table, detector: str) -> Rate:
    """Return the adversary's view: of the answers that passed untouched, those in which some edit passed too."""
    outcomes = classify(table, detector)
    _, first_rows, answers = np.unique([case.item_id for case in table.cases], return_index=True, return_inverse=True)
    tried, missed = (
        np.bincount(answers, flags) > 0 for flags in (outcomes.eligible, outcomes.eligible & ~outcomes.flagged)
    )
    return Rates.of(missed, tried, table.sources[first_rows]).at()
