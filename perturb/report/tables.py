"""The report's tables as plain text cells, which the terminal, Markdown and HTML each lay out."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from perturb.stats.compare import Comparison
from perturb.stats.figures import DetectorSummary, Difference, Rank, Rate, Result, Summary
from perturb.stats.intervals import Interval

DASH = "–"
DETECTORS_ABREAST = 3  # as many as fit 80 columns


class Link(NamedTuple):
    """The cases behind a cell."""

    detector: str
    kind: str = ""
    size: str = ""


@dataclass
class Table:
    title: str
    header: Sequence[str]
    rows: list[Sequence[str]]
    notes: list[str] = field(default_factory=list)
    labels: int = 1  # leading columns of words; the rest hold figures
    links: dict[tuple[int, int], Link] = field(default_factory=dict)  # by row and column


def percent(share: float | None) -> str:
    """Never 0% or 100% for a share that is not."""
    if share is None:
        return DASH
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def signed(share: float | None) -> str:
    return DASH if share is None else f"{round(share * 100):+d}%".replace("+0%", "0%")


def span(interval: Interval | None) -> str:
    return DASH if interval is None else f"{interval[0] * 100:.0f}-{interval[1] * 100:.0f}"


def signed_span(interval: Interval | None) -> str:
    return DASH if interval is None else " to ".join(signed(end).removesuffix("%") for end in interval)


def rate_cell(row: Rate | Result | None) -> str:
    if isinstance(row, Result) and row.status != "scored":
        return row.status
    return DASH if row is None or row.rate is None else f"{percent(row.rate)} ({span(row.interval)})"


def counted(row: Rate) -> str:
    return f"{rate_cell(row)}, {row.count} of {row.n}" if row.n else DASH


def title(summary: Summary) -> str:
    data = summary.data
    stand_in = ", in place of RAGTruth" * bool(data.fallback)
    absent = "".join(f"; {d.name} not run" for d in summary.detectors if d.not_run and not d.checks)
    return f"Audit on {data.name}{f' ({data.note})' if data.note else ''}{stand_in}, seed {summary.seed}{absent}"


def findings(summary: Summary) -> list[tuple[str, str]]:
    """A paragraph for each detector, as its name and the rest. The ranking's sentence stays first, and apart."""
    names = sorted((d.name for d in summary.detectors), key=len, reverse=True)
    split = [next((n, text[len(n) + 1 :]) for n in names if text.startswith(f"{n} ")) for text in summary.findings]
    ranked = int(len(summary.ranking) > 1)
    grouped = groupby(split[ranked:], key=lambda finding: finding[0])
    return split[:ranked] + [(name, " It ".join(text for _, text in own)) for name, own in grouped]


def label(detector: DetectorSummary) -> str:
    about = ", ".join(filter(None, [detector.model, detector.note]))
    return f"{detector.name} ({about})" if about else detector.name


def kind_label(summary: Summary, name: str) -> str:
    kind = next(kind for kind in summary.kinds if kind.name == name)
    return name + " ~" * (kind.expect == "pass") + " ?" * kind.experimental


def legend(summary: Summary) -> list[str]:
    marks = {
        "~ a control: its rate is of harmless edits flagged, so lower is better.": any(
            k.expect == "pass" for k in summary.kinds
        ),
        "? experimental: too many of its edits are not real errors.": any(k.experimental for k in summary.kinds),
        "* by construction: the kind is defined by just what this detector tests.": any(
            r.by_construction for r in summary.results
        ),
    }
    return [
        "rate: edits flagged, of those whose original passed (for natural: of the hallucinated answers).",
        "net: flags gained less flags lost, of all cases. Ranges are 95% intervals, in percent.",
        *(mark for mark, used in marks.items() if used),
    ]


def catch_table(summary: Summary, detector: DetectorSummary) -> Table:
    table = Table(label(detector), ["kind", "caught", "rate", "interval", "net", "originals flagged"], [])
    if detector.not_run and not detector.checks:
        return Table(table.title, [], [], [f"not run: {detector.not_run}"])
    for row in (row for row in summary.results if row.detector == detector.name):
        name = kind_label(summary, row.kind) + " *" * row.by_construction
        caught = f"{row.newly_flagged}/{row.eligible}" if row.paired else f"{row.edits_flagged}/{row.n}"
        figures = [
            caught,
            percent(row.rate),
            span(row.interval),
            signed(row.net),
            f"{row.originals_flagged}/{row.n_originals}",
        ]
        table.links[len(table.rows), 0] = Link(detector.name, row.kind)
        table.rows.append([name, *(figures if row.status == "scored" else [DASH] * 4 + [row.status])])
        if row.errors:
            table.notes.append(f"{row.kind}: {row.errors} cases are left out because a call failed.")
        if row.slipped:
            table.notes.append(f"{row.kind}: some edit slipped through in {counted(row.slipped)} answers.")
    table.notes += [
        f"Untouched answers ({summary.false_alarm_name}): {counted(detector.false_alarms)}.",
        f"{cost(detector)}.",
    ]
    table.notes += [
        "Likely inverted: it scores errors better than their originals. Check high=."
    ] * detector.likely_inverted
    return table


def cost(detector: DetectorSummary) -> str:
    parts = [
        f"Flags {'above' if detector.high == 'unsupported' else 'below'} {detector.threshold:g}",
        f"{detector.checks} checks",
    ]
    if detector.seconds_per_check:
        tokens = f" and {detector.tokens_per_check:.0f} tokens" if detector.tokens_per_check else ""
        parts.append(f"{detector.seconds_per_check:.2g} s{tokens} each")
    parts += [f"{detector.errors} errors", f"{detector.truncated} truncated"]
    parts += [f"votes differ on {percent(detector.disagreement)}"] * (detector.disagreement is not None)
    return "; ".join(parts + [f"{detector.unscored} not scored yet"] * bool(detector.unscored))


def _groups(summary: Summary, abreast: int) -> Iterator[list[DetectorSummary]]:
    ran = [detector for detector in summary.detectors if detector.checks]
    return (ran[start : start + abreast] for start in range(0, len(ran), abreast))


def size_tables(summary: Summary, abreast: int) -> Iterator[Table]:
    rows = {(row.band or "", row.kind, row.detector): row for row in summary.by_size}
    for group in _groups(summary, abreast) if rows else ():
        table = Table(
            "Catch rate by size of error, in characters", ["size", "kind", *(d.name for d in group)], [], labels=2
        )
        table.rows.append(["unchanged", "(flagged)", *(rate_cell(d.false_alarms) for d in group)])
        table.links |= {(0, column): Link(d.name, "unchanged") for column, d in enumerate(group, 2)}
        for band, kind in dict.fromkeys(key[:2] for key in rows):
            table.links |= {(len(table.rows), column): Link(d.name, kind, band) for column, d in enumerate(group, 2)}
            table.rows.append([band, kind, *(rate_cell(rows.get((band, kind, d.name))) for d in group)])
        yield table


def ranking_table(ranking: Sequence[Rank]) -> Table:
    rows: list[Sequence[str]] = [
        [
            rank.detector,
            signed(rank.net),
            signed_span(rank.interval),
            signed(rank.control_net),
            rank.against_leader.verdict if rank.against_leader else DASH,
        ]
        for rank in ranking
    ]
    basis = [
        f"Mean net over {len(r.kinds)} kind{'s' * (len(r.kinds) > 1)}, on the {r.n} cases that every detector scored."
        for r in ranking[:1]
    ]
    basis += [
        f"{r.detector} gets {', '.join(r.by_construction)} by construction." for r in ranking if r.by_construction
    ]
    links = {(number, 0): Link(rank.detector) for number, rank in enumerate(ranking)}
    return Table(
        "Ranking", ["detector", "net", "interval", "net on controls", "against the first"], rows, basis, links=links
    )


def matched_tables(summary: Summary, abreast: int) -> Iterator[Table]:
    for target in dict.fromkeys(row.target for row in summary.matched):
        rows = {row.detector: row for row in summary.matched if row.target == target}
        for group in _groups(summary, abreast):
            own = [rows[d.name] for d in group if d.name in rows]
            kinds = [kind.name for kind in summary.kinds if any(kind.name in row.catch for row in own)]
            cells: list[Sequence[str]] = [[kind, *(rate_cell(row.catch.get(kind)) for row in own)] for kind in kinds]
            yield Table(
                f"Catch rate with each threshold set to flag {target:.0%} of untouched answers",
                ["kind", *(row.detector for row in own)],
                [["(rate achieved)", *(rate_cell(row.achieved) for row in own)], *cells] if cells else [],
                [f"{row.detector}: {row.note}." for row in own if row.note],
            )


def detail_table(summary: Summary, detector: DetectorSummary) -> Table:
    def count(value: int | None) -> str:
        return DASH if value is None else str(value)

    own = [row for row in summary.results if row.detector == detector.name and row.n]
    rows: list[Sequence[str]] = [
        [
            row.kind,
            *map(count, (row.n, row.sources, row.newly_flagged, row.lost, row.both_flagged, row.neither_flagged)),
            DASH if row.mcnemar_p is None else f"{row.mcnemar_p:.2g}",
            *map(count, (row.wins, row.ties)),
            f"{row.auroc:.2f} ({row.auroc_interval[0]:.2f}-{row.auroc_interval[1]:.2f})"
            if row.auroc_interval
            else DASH,
            count(row.located),
        ]
        for row in own
    ]
    header = [
        "kind",
        "n",
        "sources",
        "gained",
        "lost",
        "both",
        "neither",
        "McNemar p",
        "wins",
        "ties",
        "AUROC",
        "located",
    ]
    links = {(number, 0): Link(detector.name, row.kind) for number, row in enumerate(own)}
    return Table(f"{detector.name}, pair by pair", header, rows, links=links)


def cases_table(summary: Summary, reasons: int | None) -> Table:
    def declined(declines: dict[str, int]) -> str:
        named = [f"{reason} ({count})" for reason, count in declines.items()][:reasons]
        rest = sum(list(declines.values())[len(named) :])
        return "; ".join(named + [f"other ({rest})"] * bool(rest)) or DASH

    rows: list[Sequence[str]] = [
        [kind.name, declined(kind.declines), str(sum(kind.declines.values())), str(kind.cases)]
        for kind in summary.kinds
    ]
    notes = [f"{summary.rejected} cases were rejected in review, and are left out of every figure."] * bool(
        summary.rejected
    )
    notes += [f"Valid in the reviewed random sample: {counted(summary.validity)}."] if summary.validity else []
    notes += [f"Valid in {kind.name}: {counted(kind.validity)}." for kind in summary.kinds if kind.validity]
    return Table("Cases", ["kind", "why answers were declined", "declined", "cases"], rows, notes, labels=2)


def gate_table(summary: Summary) -> Table:
    checks = summary.gate or []
    rows: list[Sequence[str]] = [[c.detector, c.name, "pass" if c.passed else "FAIL", c.message] for c in checks]
    return Table(
        f"Gate: {'passed' if all(c.passed for c in checks) else 'FAILED'}",
        ["detector", "bar", "result", "why"],
        rows,
        labels=4,
    )


def comparison_tables(comparison: Comparison) -> Iterator[Table]:
    if comparison.ranking:
        yield ranking_table(comparison.ranking)
    pairs: dict[tuple[str, str], list[Difference]] = {}
    for row in comparison.differences:
        pairs.setdefault((row.first, row.second), []).append(row)
    for (first, second), own in pairs.items():
        rows: list[Sequence[str]] = [
            [row.kind, signed(row.difference), signed_span(row.interval), f"{len(row.changed)}/{row.n}", row.verdict]
            for row in own
        ]
        heading = f"{second}: the second run against the first" if first == second else f"{second} against {first}"
        note = "Differences in net, with 95% intervals corrected for the number of comparisons."
        yield Table(heading, ["kind", "difference", "interval", "changed", "verdict"], rows, [note])


def brief_tables(summary: Summary) -> Iterator[Table]:
    """What a terminal shows."""
    yield cases_table(summary, reasons=2)
    yield from (catch_table(summary, detector) for detector in summary.detectors)
    yield from size_tables(summary, DETECTORS_ABREAST)
    yield from [ranking_table(summary.ranking)] * (len(summary.ranking) > 1)
    yield from [gate_table(summary)] * (summary.gate is not None)


def all_tables(summary: Summary) -> Iterator[Table]:
    abreast = max(len(summary.detectors), 1)
    yield from [gate_table(summary)] * (summary.gate is not None)
    yield from [ranking_table(summary.ranking)] * (len(summary.ranking) > 1)
    yield from (catch_table(summary, detector) for detector in summary.detectors)
    yield from size_tables(summary, abreast)
    yield from matched_tables(summary, abreast)
    yield from (detail_table(summary, detector) for detector in summary.detectors if detector.checks)
    yield cases_table(summary, reasons=None)


def command(summary: Summary) -> str:
    """The command that repeats the audit, with the thresholds as reported."""

    def spec(detector: DetectorSummary) -> str:
        words = [word for word in shlex.split(detector.spec or "") if not word.startswith("threshold=")]
        return shlex.join(words + [f"threshold={detector.threshold}"] * (detector.threshold != 0.5))

    return " ".join([summary.command, *(f"--detector {shlex.quote(spec(d))}" for d in summary.detectors if d.spec)])
