"""The tables that follow the first screen."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from perturb.records import FactorInfo
from perturb.report.blocks import Grid, Link
from perturb.report.wording.names import GOOD_ANSWERS, description, flags_when, good_answers
from perturb.report.wording.numbers import DASH, count_of, fraction, percent, signed, signed_span, tally, with_span
from perturb.report.wording.screen import columns
from perturb.scoring.combination import COMBINATION
from perturb.stats.checkers import DetectorSummary
from perturb.stats.explain.levels import FactorResult
from perturb.stats.metrics import Result, Status
from perturb.stats.summary import Summary
from perturb.stats.uncertainty import Interval

KEY = [
    "caught: the original passed, the edit was flagged, and its twin, if scored, passed. The rate is out of the edits "
    "whose original passed. For a harmless edit it is the share flagged, so lower is better.",
    "twin: the edited answer with a source that supports it. A checker that ignores the source flags it too.",
    "gained, lost: flags that the edit added or took away. net: gained less lost, of all cases.",
    "AUROC: the chance that an error scores worse than a good answer. Ranges are 95% intervals, in percent.",
]


def _count(value: int | None) -> str:
    return DASH if value is None else str(value)


def _rate(row: Result) -> str:
    return with_span(row.catches) if row.status is Status.SCORED else row.status


def catch_grid(summary: Summary, detector: DetectorSummary) -> Grid:
    results = [row for row in summary.results if row.detector == detector.name]
    pooled = [row for row in summary.pooled if row.detector == detector.name]
    rows: list[Sequence[str]] = [
        [
            name,
            fraction(row.catches),
            _rate(row),
            f"{row.originals_flagged}/{row.n_originals}" if row.n_originals else DASH,
            f"{row.twins_flagged}/{row.twin_n}" if row.twin_n else "not checked" if row.twins_not_checked else DASH,
            f"{row.auroc:.2f}" if row.auroc is not None else DASH,
        ]
        for name, row in [*((row.kind, row) for row in results), *((f"{row.kind} (pooled)", row) for row in pooled)]
    ]
    notes = [description(detector)]
    for row in results:
        notes += [f"{row.kind}: {row.errors} cases are left out because a call failed."] if row.errors else []
        notes += [f"{row.kind}: {row.twin_errors} twins failed, and count as passed."] if row.twin_errors else []
        if row.slipped:
            notes.append(f"{row.kind}: some edit slipped through in {row.slipped.count} of {row.slipped.n} answers.")
    alarms = detector.false_alarms
    notes += [
        f"{good_answers(summary).capitalize()} flagged: {fraction(alarms)}, {with_span(alarms)}.",
        _cost(detector),
    ]
    links = {(at, 1): Link(detector.name, row.kind) for at, row in enumerate(results) if row.n}
    header = ["kind", "caught", "rate", "originals flagged", "twins flagged", "AUROC"]
    return Grid(f"{detector.name}, kind by kind", header, rows, notes, links=links)


def _cost(detector: DetectorSummary) -> str:
    rule = "The quicker runs first" if detector.type == COMBINATION else f"Flags {flags_when(detector)}"
    parts = [rule, f"{detector.checks} checks"]
    if detector.seconds_per_check:
        tokens = f" and {detector.tokens_per_check:.0f} tokens" if detector.tokens_per_check else ""
        parts.append(f"{detector.seconds_per_check:.2g} s{tokens} each")
    if detector.calls_per_check:
        parts.append(f"{detector.calls_per_check:.1f} calls a check, and {detector.calls} in all with claims reused")
    parts.append(f"{detector.errors} errors")
    parts.append("truncation unknown" if detector.truncated is None else f"{detector.truncated} truncated")
    if detector.disagreement is not None:
        parts.append(f"votes differ on {percent(detector.disagreement)}")
    if detector.varied_checks:
        parts.append(f"{detector.varied_checks} more checks of varied cases")
    if detector.unscored:
        parts.append(f"{detector.unscored} not scored yet")
    return "; ".join(parts) + "."


def pair_grid(summary: Summary, detector: DetectorSummary) -> Grid:
    rows: list[Sequence[str]] = [
        [
            row.kind,
            *map(_count, (row.sources, row.newly_flagged, row.lost)),
            signed(row.net),
            signed(row.twin_net),
            DASH if row.mcnemar_p is None else f"{row.mcnemar_p:.2g}",
            *map(_count, (row.wins, row.ties, row.located)),
        ]
        for row in summary.results
        if row.detector == detector.name and row.n and row.paired
    ]
    header = ["kind", "sources", "gained", "lost", "net", "twin net", "p", "wins", "ties", "located"]
    return Grid(f"{detector.name}, pair by pair", header, rows)


def size_grid(summary: Summary) -> Grid:
    detectors, cells = columns(summary), {(row.band or "", row.kind, row.detector): row for row in summary.by_size}
    grid = Grid(
        "Catch rate by size of error", ["characters", "kind", *(d.name for d in detectors)], [], labels=2, repeated=2
    )
    for at, (band, kind) in enumerate(dict.fromkeys(key[:2] for key in cells)):
        results = [cells[band, kind, detector.name] for detector in detectors]
        grid.rows.append(
            [band, kind, *(f"{fraction(r.catches)} {percent(r.rate):>4}" if r.n else DASH for r in results)]
        )
        grid.links |= {(at, col): Link(r.detector, kind, band, share=r.rate) for col, r in enumerate(results, 2) if r.n}
    for kind, answers in {row.kind: row.answers_with_every_size for row in summary.by_size}.items():
        if answers:
            grid.notes.append(f"{kind}: its sizes are compared on the {count_of(answers, 'answer')} with every size.")
        elif answers == 0:
            grid.notes.append(f"{kind}: no answer has every size, so its sizes rest on different answers.")
    return grid


def cases_grid(summary: Summary, reasons: int | None = None) -> Grid:
    rows: list[Sequence[str]] = [
        [kind.name, tally(kind.declines, reasons), str(sum(kind.declines.values())), str(kind.cases)]
        for kind in summary.kinds
    ]
    notes = [f"{summary.rejected} cases are left out of every figure by your labels."] if summary.rejected else []
    checked = [
        ("the reviewed random sample", summary.validity),
        *((kind.name, kind.validity) for kind in summary.kinds),
    ]
    notes += [f"Valid in {name}: {with_span(rate)}, {rate.count} of {rate.n}." for name, rate in checked if rate]
    return Grid("Cases", ["kind", "why answers were declined", "declined", "cases"], rows, notes, labels=2)


def unique_grid(summary: Summary) -> Grid:
    rows: list[Sequence[str]] = [
        [row.detector, tally(row.by_kind, 3), str(row.only), f"{row.caught}/{row.n}"]
        for row in summary.unique_catches
        if row.n
    ]
    return Grid("What each catches that no other does", ["checker", "in", "only it", "caught"], rows, labels=2)


def matched_grids(summary: Summary) -> Iterator[Grid]:
    for target, group in groupby(summary.matched, key=lambda row: row.target):
        fits = list(group)
        kinds = [kind.name for kind in summary.kinds if any(kind.name in fit.catch for fit in fits)]
        rows: list[Sequence[str]] = [
            ["(threshold)", *(DASH if fit.threshold is None else f"{fit.threshold:.12g}" for fit in fits)],
            ["(false alarms)", *(with_span(fit.achieved) for fit in fits)],
            *([kind, *(with_span(fit.catch.get(kind)) for fit in fits)] for kind in kinds),
        ]
        title = f"Catch rate with each threshold set to flag at most {target:.0%} of {good_answers(summary)}"
        notes = ["Each threshold is the one that catches most of all these kinds together."] if kinds else []
        notes += [f"{fit.detector}: {fit.note}." for fit in fits if fit.note]
        yield Grid(title, ["kind", *(fit.detector for fit in fits)], rows if kinds else [], notes, repeated=1)


def describe_factor(factor: FactorInfo) -> str:
    each = "every case" if factor.n is None else f"up to {factor.n} cases of each kind"
    return f"{factor.name}: {factor.cases} varied cases, from {each}."


def _change(difference: float | None, interval: Interval | None) -> str:
    return f"{signed(difference)} ({signed_span(interval)})" if difference is not None else DASH


def _level_grid(title: str, results: Sequence[FactorResult], plain: str | None) -> Grid:
    controlled, verb = results[0].controlled, "flagged" if results[0].expect == "pass" else "caught"
    header = (
        ["level", verb, "rate", "change", "alarms", "change"]
        if controlled
        else ["level", verb, "rate", "alarms", "rate"]
    )
    grid = Grid(
        title,
        header,
        [],
        [f"{r.level}: {r.errors} cases are left out because a call failed." for r in results if r.errors],
    )
    for at, row in enumerate(results):
        cells = [
            row.level if controlled else f"{row.factor}: {row.level}",
            fraction(row.catches),
            with_span(row.catches),
        ]
        if not controlled:
            cells += [fraction(row.false_alarms), with_span(row.false_alarms)]
        elif row.level == plain:
            cells += [DASH, fraction(row.false_alarms), DASH]
        else:
            alarm_change = _change(row.false_alarm_difference, row.false_alarm_difference_interval)
            cells += [_change(row.difference, row.difference_interval), fraction(row.false_alarms), alarm_change]
        grid.rows.append(cells)
        link = Link(row.detector, factor=row.factor, level=row.level)
        grid.links[at, 1] = link._replace(share=row.rate)
        grid.links[at, header.index("alarms")] = link._replace(kind=GOOD_ANSWERS, share=row.false_alarms.rate)
    return grid


def factor_grids(summary: Summary) -> Iterator[Grid]:
    for detector in summary.detectors:
        for factor in summary.factors:
            if rows := [
                r for r in summary.by_factor if r.headline and (r.detector, r.factor) == (detector.name, factor.name)
            ]:
                yield _level_grid(f"{detector.name} by {factor.name} ({rows[0].kind})", rows, factor.plain)
    notes = []
    for factor in summary.factors:
        notes += [
            describe_factor(factor),
            *(f"Skipped at {level}: {tally(why, 2)}." for level, why in factor.skipped.items()),
        ]
    if notes:
        change = (
            "A change is in the share of cases caught, or of good answers flagged, from the same cases as they are."
        )
        yield Grid("Varied cases", [], [], [*notes, change])


def slice_grids(summary: Summary, *, only_columns: bool = False) -> Iterator[Grid]:
    for detector in summary.detectors:
        rows = [
            row for row in summary.by_factor if row.headline and not row.controlled and row.detector == detector.name
        ]
        if rows := [row for row in rows if row.column or not only_columns]:
            grid = _level_grid(f"{detector.name} by slice ({rows[0].kind})", rows, None)
            grid.notes.append("Slices are correlations: their answers differ in other ways too.")
            yield grid
