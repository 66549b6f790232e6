"""A choice as the record of a decision, with its ranges and the options that it beat."""

from dataclasses import replace
from math import hypot
from typing import Any

import numpy as np

from perturb.options import Costs
from perturb.records import GIVEN
from perturb.stats.decide.candidates import Rule, Stakes
from perturb.stats.decide.choosing import choose, error_kinds, is_settled, label_counts, seconds_of
from perturb.stats.decide.contest import Contest, Setting
from perturb.stats.decide.evidence import Evidence
from perturb.stats.decide.pool import Pool
from perturb.stats.decide.record import (
    ANSWERS,
    Decision,
    KindCatch,
    Latency,
    NoDecision,
    Option,
    Range,
    Standing,
)
from perturb.stats.findings import misses
from perturb.stats.outcomes import classify
from perturb.stats.rates import Rate, catch_rates
from perturb.stats.table import RunTable, oriented
from perturb.stats.uncertainty import Interval

PAIRS_LISTED = 10
TIED = 0.1  # the share of draws in which an option must be the cheaper, to count as tied with the choice
RANGE_STEP, RANGE_STEPS = 1.3, 18  # A figure is moved up to about 100-fold.
HIGHEST_ERROR_RATE = 0.99


def decide(run: RunTable, costs: Costs) -> Decision | NoDecision:
    pool = Pool.of(run)
    if isinstance(choice := choose(run, pool, costs), NoDecision):
        return choice
    contest, winner, stakes, rate_interval, on_labels = choice
    grounds, weighed = contest.evidence, {candidate.name for candidate in contest.candidates}
    options = _options(contest, winner, stakes, rate_interval)
    rates = _rates_by_kind(run, winner)
    catches = _kind_catches(run, rates, grounds, options[0])
    real = {GIVEN, *(kind.name for kind in error_kinds(run) if not kind.paired or kind.pool == GIVEN)}
    edits = {kind.name: rates[kind.name] for kind in error_kinds(run) if kind.name in rates.keys() - real}
    return Decision(
        basis=grounds.basis,
        costs=replace(costs, error_rate=stakes.error_rate),
        error_rate_interval=rate_interval,
        labels=label_counts(pool),
        settled=is_settled(pool, choice) if on_labels else None,
        choice=options[0],
        options=options,
        tied=[option.name for option in options if option.standing is Standing.TIED],
        left_out=[name for name in pool.detectors if name not in weighed],
        sources=len(np.unique(grounds.table.sources)),
        default_mix=not costs.mix,
        by_kind=[row for row in catches if row.kind in edits or row.weight],
        real_errors=[row for row in catches if row.kind in real and not row.weight and not on_labels],
        blind_spots=misses(winner.candidate.name, edits) if edits else [],
        ranges=[_range(contest, stakes, name) for name in ("error_rate", "miss_cost", "alarm_cost")],
    )


def _options(contest: Contest, winner: Setting, stakes: Stakes, rate_interval: Interval | None) -> list[Option]:
    """List the choice, and then the others by cost. A pair is listed only if it beats each of its members alone."""

    def standing(setting: Setting) -> Standing:
        if not setting.is_allowed(stakes):
            return Standing.OVER_LIMIT
        if setting.may_be_chance:
            return Standing.CHANCE
        return Standing.TIED if setting.chance_cheaper(winner, stakes) >= TIED else Standing.COSTLIER

    settings = [*contest.cheapest_first(stakes, 0), *contest.cheapest_first(stakes, 1)]
    alone = {setting.candidate.name: setting.fitted_cost(stakes) for setting in settings}
    pairs = contest.cheapest_first(stakes, 2)
    settings += [s for s in pairs if s.fitted_cost(stakes) < min(map(alone.__getitem__, s.candidate.detectors))][
        :PAIRS_LISTED
    ]
    others = sorted((setting for setting in settings if setting is not winner), key=lambda s: s.cost(stakes))
    listed = [(winner, Standing.CHOSEN), *((setting, standing(setting)) for setting in others)]
    return [_option(setting, its_standing, stakes, rate_interval) for setting, its_standing in listed]


def _option(setting: Setting, standing: Standing, stakes: Stakes, rate_interval: Interval | None) -> Option:
    candidate, table = setting.candidate, setting.evidence.table
    (catch, alarms), (catch_range, alarm_range) = setting.rates, setting.intervals
    errors, good = ANSWERS * stakes.error_rate, ANSWERS * (1 - stakes.error_rate)
    cost = setting.cost(stakes)

    def precision(caught: float, flagged: float) -> float:
        return errors * caught / ((errors * caught + good * flagged) or 1)

    # The ends of the cost's interval add, in quadrature, how far each uncertain figure can move it that way.
    at_other_rates = [setting.cost(stakes._replace(error_rate=rate)) - cost for rate in rate_interval or ()]
    less = hypot(stakes.all_missed * (catch_range[1] - catch), stakes.all_blocked * (alarms - alarm_range[0]))
    more = hypot(stakes.all_missed * (catch - catch_range[0]), stakes.all_blocked * (alarm_range[1] - alarms))
    less, more = hypot(less, min([0, *at_other_rates])), hypot(more, max([0, *at_other_rates]))
    limits = zip(candidate.detectors, candidate.thresholds[setting.stop], strict=True)
    blocks = catch + alarms > 0
    return Option(
        name=candidate.name,
        rule=candidate.rule,
        thresholds={name: oriented(table.detector(name), limit) for name, limit in limits},
        standing=standing,
        catch_rate=catch,
        catch_rate_interval=catch_range,
        false_alarm_rate=alarms,
        false_alarm_rate_interval=alarm_range,
        errors_through=errors * (1 - catch),
        errors_through_interval=(errors * (1 - catch_range[1]), errors * (1 - catch_range[0])),
        good_blocked=good * alarms,
        good_blocked_interval=(good * alarm_range[0], good * alarm_range[1]),
        precision=precision(catch, alarms) if blocks else None,
        precision_interval=(precision(catch_range[0], alarm_range[1]), precision(catch_range[1], alarm_range[0]))
        if blocks
        else None,
        checks_cost=ANSWERS * candidate.checks_cost(stakes)[setting.stop],
        cost=ANSWERS * cost,
        cost_interval=(ANSWERS * max(cost - less, 0), ANSWERS * (cost + more)),
        latency=_latency(setting),
    )


def _latency(setting: Setting) -> Latency | None:
    """A pair's second detector runs only where the first leaves the verdict open."""
    candidate, table = setting.candidate, setting.evidence.table
    if not candidate.detectors:
        return None
    first, *others = candidate.detectors
    seconds = seconds_of(table, first)
    for second in others:
        is_open = classify(table, first, candidate.thresholds[setting.stop, 0]).flagged == (candidate.rule is Rule.ALL)
        seconds = seconds + is_open * seconds_of(table, second)
    seconds = seconds[~table.must_flag & ~np.isnan(seconds)]
    return Latency(median=np.median(seconds), p95=np.quantile(seconds, 0.95)) if seconds.any() else None


def _rates_by_kind(run: RunTable, winner: Setting) -> dict[str, Rate]:
    """Return the choice's catch rate on each kind of error and each pool, just as the table counts it."""
    tables = {name: rows for name, rows in (run.kinds | run.pools).items() if rows.must_flag.any()}
    thresholds, rates = winner.candidate.thresholds[winner.stop].tolist(), {}
    for name, rows in tables.items() if thresholds else ():
        rates[name] = catch_rates(winner.candidate.outcomes(rows, thresholds), rows.sources).at()
    return {name: rate for name, rate in rates.items() if rate.n}


def _kind_catches(run: RunTable, rates: dict[str, Rate], grounds: Evidence, choice: Option) -> list[KindCatch]:
    shares, (low, high) = {group.name: group.share for group in grounds.groups}, choice.catch_rate_interval
    rows = [
        KindCatch(
            kind=name,
            wording=getattr(run.manifest.kind(name), "wording", None) or name,
            weight=shares.get(name, 0),
            n=rate.n,
            catch_rate=rate.rate,
            catch_rate_interval=rate.interval,
            disagrees=rate.interval[1] < low or high < rate.interval[0],
        )
        for name, rate in rates.items()
        if rate.rate is not None and rate.interval
    ]
    return sorted(rows, key=lambda row: (row.catch_rate, -row.weight))


def _range(contest: Contest, stakes: Stakes, name: str) -> Range:
    value, chosen = getattr(stakes, name), contest.winner(stakes).candidate
    most = max(HIGHEST_ERROR_RATE, value) if name == "error_rate" else np.inf

    def edge(step: float) -> tuple[float, str | None]:
        """Return the last value tried at which the choice holds, and what is chosen just past it."""
        held = value
        for _ in range(RANGE_STEPS if value else 0):
            tried = min(float(f"{held * step:.2g}"), most)
            moved: dict[str, Any] = {name: tried}
            if (winner := contest.winner(stakes._replace(**moved)).candidate) is not chosen:
                return held, winner.name
            held = tried
        return held, None

    (low, below), (high, above) = edge(1 / RANGE_STEP), edge(RANGE_STEP)
    return Range(name=name, value=value, low=low, high=high, below=below, above=above)
