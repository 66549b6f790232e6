"""Checkers, or runs, set against each other."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from perturb.report.blocks import Grid, Paragraph, Section, apart
from perturb.report.wording.numbers import DASH, fraction, percent, signed, signed_span, with_span
from perturb.stats.compare import Change, Difference
from perturb.stats.ranking import Comparison, Rank

CHANGED_CASES_NAMED = 3
SAME_CASES = (
    "Both runs rest on the same cases, which could have been read. If the second checker was changed after a look at "
    "the first one's misses, it may only have learnt those. Score both on other sources: perturb run --unseen FIRST_RUN"
)
OTHER_CASES = "The runs share no case, so each is counted on its own. Part of a difference may lie in the cases."


def ranking_grids(ranking: Sequence[Rank]) -> Iterator[Grid]:
    if len(ranking) > 1 and ranking[0].real_errors:
        rows: list[Sequence[str]] = [
            [
                rank.detector,
                f"{rank.threshold:.12g}",
                with_span(rank.real_errors),
                fraction(rank.false_alarms),
                rank.against_leader.verdict if rank.against_leader else DASH,
            ]
            for rank in ranking
        ]
        title = (
            f"Real errors caught, with each threshold set to flag at most {percent(ranking[0].target)} of good answers"
        )
        yield Grid(title, ["checker", "threshold", "caught", "false alarms", "against the first"], rows)
    ranks = sorted(ranking, key=lambda rank: rank.detector)
    families = dict.fromkeys(family for rank in ranks for family in rank.families)
    if len(ranking) > 1 and families:
        rows = [[family, *(percent(rank.families.get(family)) for rank in ranks)] for family in families]
        note = "Edits show which sorts of error a checker misses. They do not show which checker is best overall."
        yield Grid("Edits caught, by family", ["family", *(rank.detector for rank in ranks)], rows, [note], repeated=1)


def notices(comparison: Comparison) -> list[str]:
    lines = [
        f"{name}: the runs share no scored case of {', '.join(kinds)}."
        for name, kinds in comparison.not_compared.items()
    ]
    if comparison.same_cases is not None:
        return [SAME_CASES if comparison.same_cases else OTHER_CASES, *lines]
    return lines if comparison.differences else ["There is only one checker to compare."]


def _grid(title: str, differences: Sequence[Difference], verdicts: dict[Change, str]) -> Grid:
    rows: list[Sequence[str]] = [
        [
            row.kind,
            signed(row.difference),
            signed_span(row.interval),
            str(row.n),
            verdicts.get(row.verdict, row.verdict),
        ]
        for row in differences
    ]
    return Grid(title, ["kind", "difference", "interval", "cases", "verdict"], rows)


def sections(comparison: Comparison) -> list[Section]:
    """A checker is called better or worse only at equal false alarms, wherever those could be set."""
    found = apart(ranking_grids(comparison.ranking))
    equal = {(fit.differences[0].first, fit.differences[0].second): fit for fit in comparison.equal_false_alarms}
    verdicts = {Change.BETTER: "better, on cases already seen"} if comparison.same_cases else {}
    for (first, second), group in groupby(comparison.differences, key=lambda row: (row.first, row.second)):
        rows, names = (
            list(group),
            f"{second} against {first}" if first != second else f"{second}, second run against first",
        )
        if fit := equal.get((first, second)):
            grid = _grid(f"{names}, at equal false alarms", fit.differences, verdicts)
            old, new = (f"{threshold:.12g}" for threshold in fit.thresholds)
            grid.notes.append(
                f"The thresholds, {new} against {old}, flag at most {percent(fit.target)} of good answers."
            )
            found.append([grid])
        grid = _grid(f"{names}, at their own thresholds", rows, verdicts)
        if fit:
            grid.header, grid.rows = grid.header[:-1], [row[:-1] for row in grid.rows]
        for row in (row for row in rows if row.changed and comparison.same_cases):
            more = len(row.changed) - CHANGED_CASES_NAMED
            rest = f", and {more} more (--json lists all)" if more > 0 else ""
            grid.notes.append(
                f"Changed for {second} in {row.kind}: {', '.join(row.changed[:CHANGED_CASES_NAMED])}{rest}"
            )
        found.append([grid])
    key = Paragraph(
        "A difference is in the share of cases caught, or wrongly flagged. Ranges are 95% intervals.", "note"
    )
    return [*found, [*(Paragraph(notice, "warning") for notice in comparison.notices), key]]
