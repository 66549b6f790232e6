"""A gate's checks as sentences."""

from collections.abc import Sequence

from perturb.options import LABELS_FILE
from perturb.report.blocks import Grid
from perturb.report.wording.numbers import count_of
from perturb.stats.gate.ruling import Check, CheckResult, Reason
from perturb.stats.summary import Summary

RATE = "the rate is {rate:.1%} and could be as {way} as {end:.1%}; the bar is {bar:.1%}"
CHANGE = "the rate went from {was:.0%} to {now:.0%}; {worse} cases got worse, and {better} better"
MESSAGES = {
    Reason.RATE: RATE,
    Reason.COUNT: "it {verb} {count} of these {of}; the bar is {bar}",
    Reason.NO_LABELS: f"no answer is labelled as hallucinated. Keep {LABELS_FILE} here, or name it with --labels",
    Reason.FEW_SOURCES: "only {sources_in_words}, and a gate needs {needed}",
    Reason.UNSCORED: "{count} of {of} {what} failed or are unscored",
    Reason.UNSCORED_COULD_TIP: RATE + ", but {count} have no score, and with them it could be {worst:.1%}",
    Reason.STATUS: "{status}",
    Reason.FLAGS_ORIGINALS: "it flags every original, so it catches nothing",
    Reason.FLAGS_MOST: "it flags {count} of {of} good answers. Over half needs a --max-false-alarms that allows it",
    Reason.AT_RANDOM: "its net of {net:+.1%} could be as low as {low:+.1%}, as if it flagged at random",
    Reason.IGNORES_SOURCE: "its twin net of {net:+.1%} could be as low as {low:+.1%}, as if it ignored the source",
    Reason.CHANGE: "{verdict}: " + CHANGE,
    Reason.CHANGE_ON_FEW: "{verdict}, on only {sources_in_words}: " + CHANGE,
    Reason.FEW_SHARED: (
        "the runs share only {sources} of the baseline's {of} sources. `perturb run --baseline`, with the baseline's "
        "data, --seed and kinds, scores the baseline's own cases"
    ),
    Reason.MISSING_DETECTOR: "only the baseline has this checker. If it was renamed, match it with name=",
    Reason.STOPPED_EARLY: "a baseline needs the whole run scored",
}
VERDICTS = {CheckResult.FAIL: "worse", CheckResult.PASS: "no clear regression", CheckResult.TOO_FEW: "no worse"}
RESULTS = {CheckResult.PASS: "pass", CheckResult.TOO_FEW: "too few"}


def message(check: Check) -> str:
    figures = check.figures
    sources = count_of(figures.get("sources", 0), "source")
    fell_short = check.reason is Reason.RATE and check.result is CheckResult.FAIL
    pattern = "the rate is {rate:.1%}; the bar is {bar:.1%}" if fell_short else MESSAGES[check.reason]
    parts = [pattern.format(**figures, sources_in_words=sources, verdict=VERDICTS.get(check.result))]
    if check.result is CheckResult.FAIL and "was" in figures and abs(figures["was"] - figures["now"]) < 0.01:
        parts.append("A case is also worse if its unedited answer is now flagged")
    if figures.get("early"):
        parts.append("The sources that are not scored yet may settle it")
    if figures.get("too_near"):
        parts.append("The rate is too near the bar for more answers to settle it")
    if more := figures.get("more_answers"):
        how = f"try --n {figures['n']}" if figures["n"] else "the data has no more"
        about = float(f"{more:.2g}")
        parts.append(
            f"About {about:,.0f} more answers would settle it, as {figures['answers']:,} gave {sources}; {how}"
        )
    if twins := figures.get("twins_not_checked"):
        parts.append(f"{twins} twins are not checked")
    return ("cannot tell: " if check.result is CheckResult.CANNOT_TELL else "") + ". ".join(parts)


def gate_grid(summary: Summary) -> Grid:
    checks = summary.gate or []
    rows: list[Sequence[str]] = [[c.detector, c.name, RESULTS.get(c.result, "FAIL"), c.message] for c in checks]
    passed = all(check.passed for check in checks) and not summary.incomplete
    return Grid(f"Gate: {'passed' if passed else 'FAILED'}", ["checker", "bar", "result", "why"], rows, labels=4)
