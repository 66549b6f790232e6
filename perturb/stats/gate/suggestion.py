"""A gate for a checker as it is today: one that it passes with some slack, and that a dead checker fails."""

from math import ceil, floor

from perturb.options import Gate
from perturb.stats.gate.checks import LABELS, counted_errors, max_false_alarms, min_catch
from perturb.stats.gate.ruling import CheckResult
from perturb.stats.metrics import flag_rate
from perturb.stats.table import RunTable, pools

CATCH_SLACK, ALARM_SLACK = 0.05, 0.03  # beyond the unfavourable end of today's interval
COUNT_SHARE = 0.8  # of today's catches
LOWEST_CATCH_BAR = 0.1


def suggested_gate(run: RunTable, detector: str, limit: float | None) -> Gate:
    """`limit` is the user's own on false alarms. It is the bar, if the checker is shown to clear it."""
    members = pools(run.manifest.kinds)
    errors = {
        kind.name: [kind.name] for kind in run.manifest.kinds if kind.expect == "flag" and not kind.pool
    } | members
    bars, counts = {}, {}
    for name, kinds in errors.items():
        caught = flag_rate(counted_errors(run, name), detector)
        counts[name] = caught.count
        bar = floor(((caught.interval or (0, 1))[0] - CATCH_SLACK) * 20) / 20
        if bar >= LOWEST_CATCH_BAR and min_catch(run, detector, kinds, bar).result is CheckResult.PASS:
            bars[name] = bar

    # A count claims nothing about other data, so it may rest on chosen labels, or on few sources.
    held = {}
    if any(run.labelled.values()):
        held = {LABELS: flag_rate(counted_errors(run, LABELS), detector).count}
    if not bars and not any(held.values()):
        held = counts
    min_caught = {name: max(floor(COUNT_SHARE * count), 1) for name, count in held.items() if count}

    false_alarms = flag_rate(run.good, detector)
    with_slack = min(ceil(((false_alarms.interval or (0, 1))[1] + ALARM_SLACK) * 100) / 100, 1)
    tried = [bar for bar in (limit, with_slack) if bar is not None]
    passed = [bar for bar in tried if max_false_alarms(run, detector, bar).result is CheckResult.PASS]
    if passed:
        return Gate(min_catch=bars, min_caught=min_caught, max_false_alarms=passed[0])
    max_flagged = min(ceil(false_alarms.count / COUNT_SHARE + ALARM_SLACK * false_alarms.n), false_alarms.n)
    return Gate(min_catch=bars, min_caught=min_caught, max_flagged=max_flagged)
