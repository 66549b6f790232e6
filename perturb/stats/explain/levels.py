"""The rows behind each level of a factor or a slice, and a detector's figures there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from perturb.records import FactorInfo, KindInfo
from perturb.stats.compare import Side, on_shared_cases
from perturb.stats.explain.slices import Slice, slices
from perturb.stats.metrics import Result, flag_rate, result
from perturb.stats.rates import Rate
from perturb.stats.table import RunTable, Table
from perturb.stats.uncertainty import Interval, Mean, sum_of_means

ALL_EDITS = "all edits"  # the `kind` of a row that pools several


class FactorResult(Result):
    """One detector at one level. Differences are from the same cases as they are, and a slice has none."""

    factor: str
    level: str
    controlled: bool  # `--vary` set it. Otherwise it is a slice, whose differences are correlations.
    column: bool  # It is a slice of `--by`.
    headline: bool  # It is the one row that stands for this detector and level.
    false_alarms: Rate
    plain: Rate | None = None
    difference: float | None = None
    difference_interval: Interval | None = None
    plain_false_alarms: Rate | None = None
    false_alarm_difference: float | None = None
    false_alarm_difference_interval: Interval | None = None


@dataclass(frozen=True, eq=False)
class Level:
    run: RunTable
    factor: str
    name: str
    cases: Table  # of every kind
    good: Table
    controlled: bool = False
    column: bool = False

    @cached_property
    def groups(self) -> list[tuple[KindInfo, Table]]:
        """The rows that speak for the level; then, for a factor or a column, those of each other kind."""
        made = [kind for kind in self.run.manifest.kinds if kind.cases]
        errors = [kind for kind in made if kind.expect == "flag"]
        if not (leading := [kind for kind in errors if kind.paired] or errors[:1] or made):
            return []

        def rows(kinds: Sequence[KindInfo]) -> Table:
            is_expected = self.cases.must_flag == (kinds[0].expect == "flag")
            return self.cases.take(np.isin(self.cases.kinds, [kind.name for kind in kinds]) & is_expected)

        headline = leading[0] if len(leading) == 1 else KindInfo(name=ALL_EDITS, expect=leading[0].expect)
        others = [kind for kind in made if kind != headline] if self.controlled or self.column else []
        return [(headline, rows(leading)), *((kind, rows([kind])) for kind in others)]

    @cached_property
    def errors(self) -> Table:
        """The headline's rows, if they are errors."""
        rows = self.groups[0][1] if self.groups else self.cases
        return rows.take(rows.must_flag)

    @cached_property
    def plain(self) -> Table:
        """The same cases as they are."""
        keys = set(self.cases.keys)
        return self.run.cases.take([key in keys for key in self.run.cases.keys])


def levels_of(run: RunTable) -> list[Level]:
    """Return the levels of the factors, and then those of the slices."""
    controlled = [level for factor in run.manifest.factors for level in _of_factor(run, factor)]
    every_slice = slices([*run.contents.cases, *run.contents.untouched], run.manifest.by)
    return controlled + [level for way in every_slice for level in _of_slice(run, way)]


def _originals(table: Table) -> Table:
    return table.take(table.paired | ~table.must_flag).originals()


def _of_factor(run: RunTable, factor: FactorInfo) -> Iterator[Level]:
    varied = run.varied.take([case.factor == factor.name for case in run.varied.cases])
    chosen = set(varied.keys)
    for name in factor.levels:
        if name == factor.plain:
            cases = run.cases.take([key in chosen for key in run.cases.keys])
        else:
            cases = varied.take([case.level == name for case in varied.cases])
        yield Level(run, factor.name, name, cases, _originals(cases), controlled=True)


def _of_slice(run: RunTable, way: Slice) -> list[Level]:
    """A slice that parts nothing is left out, unless it was asked for."""
    of_cases, of_good = (
        np.array([way.level_of(case) for case in t.cases], dtype=object) for t in (run.cases, run.good)
    )
    names = [name for name in way.levels if name in of_cases or name in of_good]
    parts = [(name, run.cases.take(of_cases == name), run.good.take(of_good == name)) for name in names]
    return [Level(run, way.name, *part, column=way.column) for part in parts] if len(parts) > 1 or way.column else []


def factor_results(detector: str, level: Level) -> Iterator[FactorResult]:
    shared: dict[str, Any] = {"factor": level.factor, "level": level.name, "controlled": level.controlled}
    shared |= {"column": level.column, "false_alarms": flag_rate(level.good, detector)}
    if level.controlled:
        change = _change(detector, _originals(level.plain), level.good)
        shared |= zip(
            ("plain_false_alarms", "false_alarm_difference", "false_alarm_difference_interval"), change, strict=False
        )
    for position, (kind, rows) in enumerate(level.groups):
        fields = result(rows, detector, kind, level.good, brief=True)
        if level.controlled:
            fields |= zip(
                ("plain", "difference", "difference_interval"), _change(detector, level.plain, rows), strict=False
            )
        yield FactorResult(**fields, **shared, headline=position == 0)


def _change(detector: str, plain: Table, varied: Table) -> tuple[Any, ...]:
    """Return the plain cases' rate, and how much more of the varied ones are caught, with its interval."""
    after, before = on_shared_cases(Side(varied, detector), Side(plain, detector))
    if not len(after.table):
        return ()
    changes = after.outcomes.caught.astype(float) - before.outcomes.caught
    return flag_rate(before.table, detector), *sum_of_means([Mean(changes, after.table.sources)])
