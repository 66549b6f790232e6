"""A decision in plain sentences."""

from collections.abc import Iterable, Iterator, Sequence

from perturb.report.blocks import Grid, Paragraph, Section
from perturb.report.wording.findings import text_of
from perturb.report.wording.names import flags_when, kind_name
from perturb.report.wording.numbers import DASH, amount, count_of, listed, percent, with_range
from perturb.stats.decide.candidates import Rule
from perturb.stats.decide.pool import FEWEST_LABELS
from perturb.stats.decide.record import ANSWERS, Decision, NoDecision, Option, Range, Standing
from perturb.stats.gate.bars import LEAST_SOURCES
from perturb.stats.summary import Summary
from perturb.stats.uncertainty import Interval

PAIRS_SHOWN = 3
MARKS = {Standing.CHOSEN: "chosen", Standing.TIED: "tied", Standing.CHANCE: "chance", Standing.OVER_LIMIT: "over limit"}
FIGURES = {"error_rate": "an error rate", "miss_cost": "a miss cost", "alarm_cost": "an alarm cost"}
ERRORS = {"labels": "real errors", "given": "errors like your pairs", "edits": "errors in your mix of edits"}
LACKS = {
    "scores": "No choice is made, since no checker has scored enough of this run. `perturb score RUN` scores it.",
    "good answers": "No choice is made, since the run has no good answer to count false alarms on.",
    "real errors": (
        "No choice is made: it needs at least {fewest} real errors, and this run has {hallucinated}. Edits show what a "
        "checker misses, but not which checker is best. There are two ways on.\n"
        "Label about 50 answers: perturb label RUN\n"
        "Or, if you know what your errors are like, weigh the edits yourself, as in --mix insertion=3 --mix numbers=1. "
        "--mix edits=1 weighs their families the same."
    ),
    "error rate": (
        "No choice is made, since the labels ({hallucinated} hallucinated, {supported} supported) are too few to tell "
        "how many of your answers are wrong. Give --error-rate, as in --error-rate 0.05, or run `perturb label RUN`."
    ),
}


def worded_lack(lack: NoDecision) -> NoDecision:
    return lack.model_copy(update={"text": LACKS[lack.lacks].format(fewest=FEWEST_LABELS, **dict(lack.labels))})


def worded(summary: Summary, decision: Decision) -> Decision:
    options = [option.model_copy(update={"label": _label(summary, option)}) for option in decision.options]
    misses = [text_of(summary, finding) for finding in decision.blind_spots]
    texts = {
        "choice": options[0],
        "options": options,
        "headline": _headline(options[0]),
        "outcome": _outcome(decision),
        "blind_spot": f"Of the edits, it {' It '.join(misses)}" if misses else None,
        "reasons": tuple(_reasons(summary, decision)),
        "assumptions": tuple(_assumptions(decision)),
        "warnings": tuple(_warnings(summary, decision)),
    }
    return decision.model_copy(update=texts)


def _label(summary: Summary, option: Option) -> str:
    parts = [f"{name} {flags_when(summary.detector(name), value)}" for name, value in option.thresholds.items()]
    return _joined(option.rule, parts) or option.name


def _joined(rule: Rule, parts: Iterable[str]) -> str:
    return (" and " if rule is Rule.ALL else " or ").join(parts)


def _headline(choice: Option) -> str:
    if choice.rule is Rule.NO_CHECKER:
        return "Take no checker: none is likely to pay for itself at these costs."
    if choice.rule is Rule.REVIEW_EVERYTHING:
        return "Review every answer: no checker is likely to be cheaper at these costs."
    if choice.rule is Rule.SINGLE:
        return f"Take {choice.name}: block an answer that scores {choice.label.removeprefix(f'{choice.name} ')}."
    return f"Take {' and '.join(choice.thresholds)} together: block an answer with {choice.label}."


def _in_100(share: float, interval: Interval) -> tuple[str, str]:
    low, high = (round(100 * end) for end in sorted(interval))
    return f"{100 * share:.0f}", "" if low == high else f" (likely {low} to {high})"


def _outcome(decision: Decision) -> str:
    choice = decision.choice
    low, high = choice.catch_rate_interval
    through, through_range = _in_100(1 - choice.catch_rate, (1 - high, 1 - low))
    blocked, blocked_range = _in_100(choice.false_alarm_rate, choice.false_alarm_rate_interval)
    return (
        f"Of 100 {ERRORS[decision.basis]}, {through} get through{through_range}.\n"
        f"Of 100 good answers, {blocked} are blocked{blocked_range}."
    )


def more_labels(settled: bool, unlabelled: int) -> str:
    if not unlabelled:
        return "Every answer in the run's sample has a label."
    if settled:
        return "More labels are unlikely to change the choice."
    return "More labels may still change the choice: perturb label RUN"


def _in_words(option: Option) -> str:
    if len(option.thresholds) < 2:
        return option.name
    return f"'{_joined(option.rule, option.thresholds)}'"


def _reasons(summary: Summary, decision: Decision) -> Iterator[str]:
    choice, costs, labels = decision.choice, decision.costs, decision.labels
    ways = {Rule.NO_CHECKER: "with no checker", Rule.REVIEW_EVERYTHING: "to review everything"}
    plain = [f"{amount(option.cost)} {ways[option.rule]}" for option in decision.options[1:] if option.rule in ways]
    yield (
        f"For {ANSWERS:,} answers it costs {with_range(choice.cost, choice.cost_interval)}, against {listed(plain)}. "
        f"That is in your unit, in which an error let through costs {costs.miss_cost:,.12g} and a good answer blocked "
        f"costs {costs.alarm_cost:,.12g}."
    )
    if decision.settled is not None:
        known = labels.hallucinated + labels.supported
        rests = f"It rests on the run's {known:,} labelled answers, {labels.hallucinated:,} of them errors."
        yield f"{rests} {more_labels(decision.settled, labels.unlabelled)}" if labels.unlabelled else rests
    if decision.tied:
        tied = [option for option in decision.options if option.standing is Standing.TIED]
        yield f"Its cost cannot be told apart from that of {listed([_in_words(option) for option in tied], 3)}."
        if any(len(option.thresholds) > len(choice.thresholds) and option.cost < choice.cost for option in tied):
            yield "An option with more checkers is taken only if it is clearly cheaper."
    for row in decision.real_errors:
        yield f"It catches {percent(row.catch_rate)} of {row.n} {kind_name(summary, row.kind)}."


def _range(moved: Range) -> str:
    ends = (moved.low, moved.high)
    low, high = (f"{end * 100:.3g}%" if moved.name == "error_rate" else f"{end:,.12g}" for end in ends)
    past = [f"{side} that, {other}" for side, other in (("below", moved.below), ("above", moved.above)) if other]
    return "; ".join([f"The same option wins for {FIGURES[moved.name]} from {low} to {high}", *past]) + "."


def _assumptions(decision: Decision) -> Iterator[str]:
    costs = decision.costs
    if interval := decision.error_rate_interval:
        share, likely = _in_100(costs.error_rate or 0, interval)
        yield f"By the labels, {share} in 100 answers are wrong{likely}. --error-rate sets another share."
    else:
        yield f"You gave {(costs.error_rate or 0) * 100:g}% as the share of answers that are wrong."
    if costs.prices:
        yield f"A check costs {listed([f'{price:g} for {name}' for name, price in costs.prices.items()])}."
    if costs.max_false_alarms is not None:
        yield f"At most {costs.max_false_alarms * 100:g}% of good answers may be blocked."
    if costs.mix:
        shares = [f"{row.weight:.0%} {row.kind}" for row in decision.by_kind if row.weight]
        mix = listed(shares or list(costs.mix), 8)
        yield f"The mix of errors is yours: {mix}. Real errors may favour another checker."
    if decision.settled is not None and decision.labels.unlabelled:
        yield "Some unlabelled answers may be wrong, so the table can show more flagged than good ones are blocked."
    yield from (_range(moved) for moved in decision.ranges if moved.value)
    if decision.choice.thresholds:
        yield "The best threshold moves with each of these figures."


def _warnings(summary: Summary, decision: Decision) -> Iterator[str]:
    choice, labels = decision.choice, decision.labels
    for row in (row for row in decision.real_errors if row.disagrees):
        yield (
            f"The {kind_name(summary, row.kind)} disagree with the mix: the choice catches {percent(row.catch_rate)} "
            f"of them, against {percent(choice.catch_rate)}. To decide on them, leave --mix out."
        )
    if decision.left_out:
        yield f"Too many texts have no score from {listed(decision.left_out)} to weigh it."
    if decision.sources < LEAST_SOURCES:
        yield f"The figures rest on only {count_of(decision.sources, 'source')}."
    if labels.unlabelled and (decision.settled is None or labels.supported < FEWEST_LABELS):
        yield f"{labels.unlabelled:,} answers have no label and count as good, though some may be wrong."
    if (limit := decision.costs.max_false_alarms) is not None and choice.false_alarm_rate_interval[1] > limit:
        yield f"Its false alarms could be as high as {choice.false_alarm_rate_interval[1]:.1%}, over your limit."


def lead(decision: Decision) -> Section:
    """Return what to take, what that lets through, and what it costs."""
    lines = [*decision.outcome.splitlines(), *filter(None, [decision.blind_spot]), *decision.reasons]
    warnings = [Paragraph(warning, "warning") for warning in decision.warnings]
    return [Paragraph(decision.headline, "heading"), *map(Paragraph, lines), *warnings]


def options_grid(decision: Decision) -> Grid:
    """List the choice, every option that is no pair, and the cheapest pairs."""
    pairs = [option for option in decision.options if len(option.thresholds) > 1][:PAIRS_SHOWN]
    rows: list[Sequence[str]] = [
        [
            f"{option.label} [{MARKS[option.standing]}]" if option.standing in MARKS else option.label,
            amount(option.errors_through),
            amount(option.good_blocked),
            with_range(option.cost, option.cost_interval),
            f"{amount(1000 * option.latency.median)} ms" if option.latency else DASH,
        ]
        for option in decision.options
        if len(option.thresholds) < 2 or option in pairs
    ]
    header = ["option", "errors through", "good blocked", "cost", "median time"]
    return Grid(f"The options, for {ANSWERS:,} answers", header, rows, list(decision.assumptions))
