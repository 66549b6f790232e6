"""Refusing a wrong name before any call is spent on it."""

from collections.abc import Collection, Iterable, Sequence

from perturb.errors import BadInput, unknown
from perturb.options import Costs, Gate
from perturb.records import KindInfo
from perturb.scoring.combination import Combination
from perturb.stats.compare import paired_names
from perturb.stats.decide.evidence import mix_names
from perturb.stats.explain.slices import columns_of
from perturb.stats.gate.baseline import cases_to_borrow
from perturb.stats.gate.checks import LABELS
from perturb.stats.table import RunTable, pools
from perturb.store.contents import Contents

COSTS_NEEDED = "A choice needs two costs in any one unit, as in --miss-cost 20 --alarm-cost 1."


def check_names(what: str, names: Iterable[str], known: Collection[str]) -> None:
    if strangers := [name for name in names if name not in known]:
        raise unknown(what, strangers[0], known)


def check_gate(gate: Gate, kinds: Sequence[KindInfo], detectors: Collection[str]) -> None:
    errors = {kind.name for kind in kinds if kind.expect == "flag"} | pools(kinds).keys()
    check_names("kind for --min-catch (it must be in the run, and no control):", gate.min_catch, errors)
    check_names("kind for --min-caught (it must be in the run, and no control):", gate.min_caught, {*errors, LABELS})
    check_names("detector in --gate-only:", gate.gate_only, detectors)


def check_comparable(old: Collection[str], new: Collection[str]) -> None:
    if not paired_names(old, new):
        raise BadInput(
            f"The runs share no detector's name ({', '.join(old)}; {', '.join(new)}). Match them with name=."
        )


def check_baseline(baseline: RunTable, contents: Contents, detectors: Collection[str]) -> None:
    if not contents.cases:
        return
    check_comparable(baseline.manifest.detector_names, detectors)
    shares_answers = {case.answer for case in contents.everything} & {case.answer for case in baseline.contents.cases}
    lends_cases = baseline.manifest.data.name == contents.manifest.data.name and cases_to_borrow(baseline, contents)
    if not (shares_answers or lends_cases):
        raise BadInput("The baseline shares no case with this run. Make both with the same data and --seed.")


def check_costs(costs: Costs, kinds: Sequence[KindInfo], detectors: Collection[str]) -> None:
    """`kinds` are those that have cases, or are about to."""
    if costs and (costs.miss_cost is None or costs.alarm_cost is None):
        raise BadInput(COSTS_NEEDED)
    errors = [kind for kind in kinds if kind.expect == "flag"]
    check_names("kind or family for --mix (it must have errors in the run):", costs.mix, mix_names(errors))
    check_names("detector in --price:", costs.prices, detectors)


def with_columns(contents: Contents, columns: Sequence[str]) -> Contents:
    """Return the run broken down by these columns of the data too."""
    if not columns:
        return contents
    kept = {name for case in (*contents.cases, *contents.untouched) for name in columns_of(case)}
    if strangers := [name for name in columns if name not in kept]:
        hint = "To keep another column of the data, repeat `perturb run` with --by and this run as --out."
        raise BadInput(f"{unknown('column for --by:', strangers[0], kept)} {hint}")
    return contents.changed(by=tuple(dict.fromkeys([*contents.manifest.by, *columns])))


def combinations(known: Sequence[str], specs: Sequence[str], detectors: Collection[str]) -> tuple[str, ...]:
    """Return a manifest's combinations with more, each once. One that has lost a member goes."""
    added = [Combination.read(spec) for spec in specs]
    for combination in added:
        check_names("detector in --combine:", combination.members, detectors)
        if combination.name in detectors:
            raise BadInput(f"The run has a detector called {combination.name} already.")
    whole = [combination for combination in map(Combination.read, known) if set(combination.members) <= set(detectors)]
    return tuple(dict.fromkeys(combination.spec for combination in (*whole, *added)))
