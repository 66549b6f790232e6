"""Each detector as a whole: its false alarms, its failed calls and its cost."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from perturb.records import Record, Verdict
from perturb.scoring.claims import scored_claims
from perturb.scoring.info import DetectorInfo
from perturb.stats.curve import Curve, main_errors
from perturb.stats.metrics import flag_rate, separation
from perturb.stats.outcomes import MOST_FAILURES
from perturb.stats.rates import Rate
from perturb.stats.table import RunTable, State, Table, oriented, sides_by_column
from perturb.stats.uncertainty import Integers

MATCHED_TARGETS = (0.05, 0.10)


class DetectorSummary(DetectorInfo):
    """Its counts and costs leave out the texts that `--vary` made, but for `unscored` and the `varied_` ones."""

    false_alarms: Rate
    checks: int
    errors: int
    unscored: int
    untouched_not_checked: int
    varied_checks: int
    varied_errors: int
    calls: int | None  # With `per=claim`, the distinct claims scored.
    calls_per_check: float | None
    truncated: int | None  # None where the checker cannot tell
    seconds_per_check: float | None
    tokens_per_check: float | None
    disagreement: float | None  # the share of checks whose sampled votes differed
    score_range: tuple[float, float] | None
    likely_inverted: bool
    curve: list[tuple[float, float]]  # false alarms and catch rate, as the threshold falls
    curve_at: int | None  # the point of its own threshold

    @property
    def gave_way(self) -> bool:
        """Whether it is a default that could not be loaded."""
        return bool(self.not_run and self.default and not self.checks)

    @property
    def is_incomplete(self) -> bool:
        return not self.gave_way and (self.unscored > 0 or self.errors > MOST_FAILURES * self.checks)


class Matched(Record):
    """A detector with its threshold fitted to flag at most `target` of the good answers."""

    detector: str
    target: float
    threshold: float | None = None
    achieved: Rate | None = None
    catch: dict[str, Rate] = {}
    note: str | None = None


def _text_numbers(table: Table) -> Integers:
    """Number the text in each row and column. An original stands in many cases, and is one check."""
    numbers: dict[object, int] = {}
    texts = (
        (case.question, case.passage_ids, *case.texts(side)) if side else None
        for case in table.cases
        for side in sides_by_column(case)
    )
    return np.array([numbers.setdefault(text, len(numbers)) for text in texts], dtype=int).reshape(-1, 3)


def _checks(table: Table, texts: Integers, detector: str) -> tuple[list[Verdict], int]:
    """Return a verdict for each distinct text that has one, and the number of texts that are still to be scored."""
    at = table.position(detector)
    states = np.where(
        (table.states[at] == State.NOT_APPLICABLE).any(axis=1, keepdims=True), State.NO_TEXT, table.states[at]
    )
    answered = np.isin(states, (State.SCORED, State.FAILED))
    done, first = np.unique(texts[answered], return_index=True)
    return table.verdicts[at][answered][first].tolist(), len(np.setdiff1d(texts[states == State.WAITING], done))


def _mean(values: Sequence[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return fmean(present) if present else None


def detector_summaries(run: RunTable, curves: dict[str, Curve]) -> list[DetectorSummary]:
    plain, varied = (run.everything.take((run.parts == "varied") == wanted) for wanted in (False, True))
    plain_texts, varied_texts = _text_numbers(plain), _text_numbers(varied)
    edits = run.cases.take(run.cases.must_flag & run.cases.paired)
    errors, summaries = edits if len(edits) else run.real_errors, []
    for info in run.manifest.detectors:
        checks, waiting = _checks(plain, plain_texts, info.name)
        varied_checks, varied_waiting = _checks(varied, varied_texts, info.name)
        scored = [verdict for verdict in checks if verdict.error is None]
        scores = [verdict.score or 0 for verdict in scored]
        votes = [v.raw["votes"] for v in scored if isinstance(v.raw, dict) and isinstance(v.raw.get("votes"), list)]
        is_per_claim, cut = info.per == "claim", [verdict.truncated for verdict in scored]
        area = separation(errors, info.name, run.good) if errors else None
        curve = curves.get(info.name)
        points = zip(curve.false_alarms.share, curve.mean_catch(main_errors(run)), strict=True) if curve else ()
        summary = DetectorSummary(
            **dict(info),
            false_alarms=flag_rate(run.good, info.name),
            checks=len(checks),
            errors=len(checks) - len(scored),
            unscored=waiting + varied_waiting,
            untouched_not_checked=(run.good.states[run.good.position(info.name)] == State.NOT_CHECKED).sum(),
            varied_checks=len(varied_checks),
            varied_errors=sum(verdict.error is not None for verdict in varied_checks),
            calls=len(scored_claims(run.contents.verdicts[info.name].values())) if is_per_claim else None,
            calls_per_check=_mean([len(scored_claims([verdict])) for verdict in scored]) if is_per_claim else None,
            truncated=sum(map(bool, cut)) if any(cut) or None not in cut else None,
            seconds_per_check=_mean([verdict.seconds for verdict in checks]),
            tokens_per_check=_mean([verdict.tokens for verdict in checks]),
            disagreement=_mean([len(set(map(str, cast))) > 1 for cast in votes]),
            score_range=(min(scores), max(scores)) if scores else None,
            likely_inverted=area is not None and area[1][1] < 0.5,
            curve=[(round(x, 4), round(y, 4)) for x, y in points][::-1],
            curve_at=len(curve.thresholds) - 1 - curve.own if curve else None,
        )
        summaries.append(summary)
    return summaries


def matched(run: RunTable, detector: str, curve: Curve, target: float) -> Matched:
    """One threshold serves all kinds. None is fitted on too few good answers, or for a yes/no detector."""
    errors = [kind.name for kind in run.manifest.kinds if kind.expect == "flag" and curve.catches[kind.name].n.any()]
    if curve.false_alarms.n[0] < 1 / target or len(curve.thresholds) <= 2:
        return Matched(detector=detector, target=target)
    stop = curve.fit(target, errors)
    return Matched(
        detector=detector,
        target=target,
        threshold=oriented(run.good.detector(detector), curve.thresholds[stop]),
        achieved=curve.false_alarms.at(stop),
        catch={kind: curve.catches[kind].at(stop) for kind in errors},
    )
