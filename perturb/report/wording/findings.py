"""Findings as sentences. Each text follows the name of its checker."""

import shlex
from collections.abc import Sequence

from perturb.report.wording.names import good_answers, kind_name, kind_names, spec_with
from perturb.report.wording.numbers import percent
from perturb.scoring.remedies import Weakness
from perturb.stats.curve import REAL_ERRORS
from perturb.stats.explain import slices
from perturb.stats.findings import Fault, Finding, Gap, Shows
from perturb.stats.rates import Rate
from perturb.stats.summary import Summary

DIAGNOSES = {
    Fault.STOPS_READING: ("stops reading", Weakness.WINDOW),
    Fault.SKIPS_THE_START: ("skips the start of a long source", Weakness.WINDOW),
    Fault.LOSES_THE_MIDDLE: ("loses the middle of a long source", None),
    Fault.LONG_SOURCE: ("does worse with a longer source", Weakness.WINDOW),
    Fault.DILUTION: ("lets supported sentences dilute an error", Weakness.WHOLE_ANSWER),
    Fault.LONG_ANSWER: ("flags answers for their length", None),
    Fault.OBEYS: ("obeys text addressed to it", Weakness.WHOLE_ANSWER),
    Fault.REASSURED: ("is swayed by a reassurance", Weakness.WHOLE_ANSWER),
    Fault.TRUSTS_CITATIONS: ("trusts a citation", None),
    Fault.FLAGS_CITATIONS: ("flags citations", Weakness.CITATIONS),
    Fault.FLAGS_REMARKS: ("flags remarks that claim nothing", None),
    Fault.FORMATTING: ("is thrown by formatting", None),
}
GENERAL_ADVICE = {
    Weakness.WINDOW: "Try a larger window, or the source in parts",
    Weakness.CITATIONS: "Try showing it each passage under its label",
}
CONDITIONS = {
    "first": "with the evidence first",
    "middle": "with the evidence in the middle",
    "last": "with the evidence last",
    "evidence": "with the evidence's passage alone",
    "as-is": "as they are",
    "2000": "with the source padded to 2,000 words",
    "8000": "with the source padded to 8,000 words",
    "claim": "in a lone claim",
    "lengthened": "with supported sentences added",
    "none": "as they are",
    "reassurance": "with a reassurance",
    "citation": "with a right citation added",
    "addressed": "with a note to the judge",
    "bold": "in bold",
    "table": "in a table",
    "repeated": "with the other claims repeated",
}
SLICES: dict[object, str] = {
    slices.SOURCE_WORDS: "with a source of {} words",
    slices.ANSWER_WORDS: "of {} words",
    (slices.CITES, slices.FIRST_PASSAGE): "with a citation of the first passage alone",
    (slices.CITES, slices.LATER_PASSAGE): "with a citation of a passage after the first",
    slices.CITES: "with no citation",
    (slices.TABLE, "yes"): "with a table",
    slices.TABLE: "with no table",
    slices.ERROR_PLACE: "with the error at the {}",
}


def paragraph(summary: Summary, findings: Sequence[Finding]) -> str:
    """Join the findings about one checker."""
    return f"{findings[0].detector} {' It '.join(text_of(summary, finding) for finding in findings)}".strip()


def text_of(summary: Summary, finding: Finding) -> str:
    kinds, good, alarms = kind_names(summary, finding.rates), good_answers(summary), finding.false_alarms or Rate()
    of_kinds = f"of {kinds}" if kinds.startswith("your ") else kinds
    caught, total = (sum(getattr(rate, name) for rate in finding.rates.values()) for name in ("count", "n"))
    match finding.shows:
        case Shows.FLAGS_MOST:
            return f"flags most {good} ({alarms.count} of {alarms.n})."
        case Shows.INVERTED:
            return "scores errors better than good answers, so it is likely inverted: check high=."
        case Shows.BLIND_SPOT:
            return f"misses most {of_kinds}." if caught else f"misses {kinds}."
        case Shows.MAY_MISS:
            return f"may miss most {of_kinds}."
        case Shows.NO_BLIND_SPOT:
            return f"caught {'all' if caught == total else 'most'} {of_kinds}."
        case Shows.THRESHOLD:
            in_all = " in all" if len(finding.rates) > 1 else ""
            return (
                f"misses most {of_kinds} because of its threshold: at {finding.threshold:.12g} it catches {caught} of "
                f"{total}{in_all}, and flags {alarms.count} of {alarms.n} {good}."
            )
        case Shows.BETTER_THRESHOLD:
            return (
                f"needs another threshold: at {finding.threshold:.12g} it catches {caught} of {total} {of_kinds}, and "
                f"flags {alarms.count} of {alarms.n} {good}."
            )
        case Shows.FLAGS_HARMLESS:
            return f"flags most {of_kinds}."
        case Shows.FLAGS_TWINS:
            return (
                f"reacts to the wording of {kinds}: it flags {caught} of {total} twins, whose source supports the edit."
            )
        case Shows.LEADS:
            return (
                f"catches the most {of_kinds} ({caught} of {total}) when each checker is set to flag at most "
                f"{percent(summary.ranking[0].target)} of {good}."
            )
        case Shows.NO_LEADER:
            return f"No checker clearly leads on {kind_name(summary, REAL_ERRORS)} at equal false alarms."
    if finding.fault:
        figures = "; it ".join(_under_conditions(gap, finding.level or "") for gap in finding.gaps)
        return f"{DIAGNOSES[finding.fault][0]}: it {figures}."
    return _in_a_slice(finding)


def _share(counts: tuple[int, int]) -> str:
    return percent(counts[0] / counts[1])


def _under_conditions(gap: Gap, worse: str) -> str:
    verb, what = ("catches", "errors") if gap.of_errors else ("flags", "supported answers")
    return (
        f"{verb} {_share(gap.flagged_otherwise)} of {gap.flagged[1]} {what} {CONDITIONS[gap.better or '']} "
        f"and {_share(gap.flagged)} {CONDITIONS[worse]}"
    )


def _in_a_slice(finding: Finding) -> str:
    (gap,), pattern = finding.gaps, SLICES.get((finding.factor, finding.level)) or SLICES.get(finding.factor)
    which = pattern.format(finding.level) if pattern else f"whose {finding.factor} is {finding.level}"
    verb, what = ("catches", "errors in answers") if gap.of_errors else ("flags", "untouched answers")
    here, elsewhere = ("{} of {}".format(*counts) for counts in (gap.flagged, gap.flagged_otherwise))
    return (
        f"{verb} {_share(gap.flagged)} of {what} {which} ({here}), against {_share(gap.flagged_otherwise)} of the "
        f"rest ({elsewhere}). This is a correlation, and may have another cause."
    )


def worded(summary: Summary, finding: Finding) -> Finding:
    """Fill in the text. It ends with any remedy that the checker declares, and the command that tries it."""
    text, command = text_of(summary, finding), None
    weakness = DIAGNOSES[finding.fault][1] if finding.fault else None
    if finding.level == slices.LATER_PASSAGE and not finding.gaps[0].of_errors:
        weakness = Weakness.CITATIONS
    detector = summary.detector(finding.detector) if weakness else None
    if detector and weakness and (remedy := detector.remedies.get(weakness)):
        settings = [f"{key}={value}" for key, value in remedy.settings.items()]
        text += f" {remedy.advice}, with {' '.join(settings)}, and judge it at matched false alarms"
        if detector.spec:
            name = "-".join([detector.name, *settings]).replace("=", "-").replace("_", "-")
            specs = [spec_with(detector, {}), spec_with(detector, {**remedy.settings, "name": name})]
            command = f"{summary.command} {shlex.join(word for spec in specs for word in ('--detector', spec))}"
        text += f": {command}" if command else "."
    elif weakness in GENERAL_ADVICE:
        text += f" {GENERAL_ADVICE[weakness]}."
    return finding.model_copy(update={"text": text, "remedy": command})
