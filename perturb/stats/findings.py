"""The figures in plain words. A finding is made only where the interval bears it out."""

from perturb.records import NATURAL
from perturb.stats.figures import DetectorSummary, Rank, Result, Summary

WIDEST_USEFUL_INTERVAL = 0.45
NOTABLE_CONTROL_NET = 0.1
MOST_NAMED = 3
PLAIN_NAMES = {
    "numbers": "changed digits",
    "negation": "flipped negations",
    "negation-isolated": "flipped negations in a lone claim",
    "source-negation": "claims that the source negates",
    "insertion": "unsupported insertions",
    NATURAL: "labelled hallucinations",
    "number-swap": "numbers swapped within the source",
    "dates": "changed dates",
    "units": "changed units",
    "entities": "changed names",
    "opposites": "opposites",
    "certainty": "overstated claims",
    "condition-dropped": "dropped conditions",
    "citation": "wrong citations",
    "authority": "wrong numbers said to be checked",
    "source-number": "numbers that the source contradicts",
    "evidence-removed": "claims whose evidence was removed",
    "source-swapped": "answers given an unrelated source",
    "whitespace": "harmless changes of spacing",
    "number-format": "harmlessly reformatted numbers",
    "rewording": "harmless rewordings",
    "mirror": "changes made to source and answer alike",
    "supported-insertion": "sentences copied from the source",
    "passage-order": "harmless reorderings of the passages",
}


def in_ten(share: float) -> str:
    tenths = round(share * 10)
    return "all" if share == 1 else "nearly all" if tenths == 10 else f"{tenths} in 10"


def _name(summary: Summary, row: Result) -> str:
    experimental = any(kind.experimental for kind in summary.kinds if kind.name == row.kind)
    return PLAIN_NAMES.get(row.kind, f"{row.kind} cases") + " (an experimental kind)" * experimental


def _caveat(row: Result, detector: DetectorSummary) -> str:
    """Why a high rate may be worth less than it seems."""
    if row.by_construction:
        return " (by construction)"
    if row.net_interval and row.net_interval[0] <= 0:
        return " (but may lose as many flags as it gains)"
    alarms = detector.false_alarms.interval
    by_chance = not row.paired and row.interval and alarms and row.interval[0] <= alarms[1]
    return " (but flags clean answers about as often)" if by_chance else ""


def _listed(parts: list[str]) -> str:
    named = parts[:MOST_NAMED] + (
        [f"most of {len(parts) - MOST_NAMED} more kinds"] if len(parts) > MOST_NAMED + 1 else parts[MOST_NAMED:]
    )
    return " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))


def findings(summary: Summary) -> list[str]:
    found = [_of_leader(summary.ranking)] if len(summary.ranking) > 1 else []
    return found + [f"{d.name} {text}." for d in summary.detectors for text in _of_detector(summary, d)]


def _of_leader(ranking: list[Rank]) -> str:
    leader = ranking[0]
    level = [r.detector for r in ranking if r.against_leader and r.against_leader.verdict != "worse"]
    rivals = f"with no clear difference from {', '.join(level)}" if level else "clearly ahead of the rest"
    text = f"{leader.detector} ranks first at these thresholds, with a mean net of {leader.net:.0%}, {rivals}."
    if leader.by_construction:
        text += f" It gets {len(leader.by_construction)} of the {len(leader.kinds)} ranked kinds by construction."
    if leader.control_net is not None and leader.control_net >= NOTABLE_CONTROL_NET:
        text += f" It reacts to harmless edits too, with a net of {leader.control_net:.0%} on controls."
    return text


def _of_detector(summary: Summary, detector: DetectorSummary) -> list[str]:
    rows = [row for row in summary.results if row.detector == detector.name and row.status == "scored"]
    if not any(row.n for row in rows):
        return ["was not run" if detector.not_run else "has no scores"]
    found = ["is likely inverted: it scores errors better than their originals. Check high="] * detector.likely_inverted
    missed, caught, between, flips, unclear, used_up = [], [], [], [], [], []
    for row in rows:
        low, high = row.interval or (0, 1)
        rate, name = row.rate or 0, _name(summary, row)
        if row.expect == "pass":
            flips += [f"{rate:.0%} of {name} ({row.newly_flagged} of {row.eligible})"] if low > 0.05 else []
        elif high < 0.5:
            missed.append(f"{in_ten(1 - rate)} {name}")
        elif low > 0.5:
            caught.append(f"{in_ten(rate)} {name}{_caveat(row, detector)}")
        elif high - low <= WIDEST_USEFUL_INTERVAL:
            between.append(f"{rate:.0%} of {name}{_caveat(row, detector)}")
        elif row.paired and row.originals_flagged > row.n / 2:
            used_up.append(row.kind)
        else:
            unclear.append(row.kind)
    found += [f"{verb} {_listed(parts)}" for verb, parts in (("misses", missed), ("catches", caught)) if parts]
    found += [f"{verb} {', '.join(parts)}" for verb, parts in (("catches", between), ("flags", flips)) if parts]
    alarms = detector.false_alarms
    if alarms.rate is not None:
        found.append(
            f"flags {alarms.rate:.0%} of untouched answers ({alarms.count} of {alarms.n}; {summary.false_alarm_name})"
        )
    found += [f"flags most originals, which leaves too few to tell on {', '.join(used_up)}"] * bool(used_up)
    return found + [f"has too few cases to tell on {', '.join(unclear)}"] * bool(unclear)
