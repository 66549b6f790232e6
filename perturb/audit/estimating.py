"""What scoring would cost, for `--dry-run`."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from perturb.options import Scoring
from perturb.records import VariedCase
from perturb.scoring.cache import Cache
from perturb.scoring.claims import scored_claims
from perturb.scoring.detector import trait
from perturb.scoring.plan import Job
from perturb.scoring.spec import Prepared
from perturb.scoring.work import Work
from perturb.store.contents import Contents

CHARACTERS_PER_TOKEN = 4


def _in_plain_calls(contents: Contents, waiting: Sequence[Job]) -> float:
    """A call with a padded source counts for as many as the source has grown."""
    sizes = {case.id: sum(map(len, case.passages)) or 1 for case in contents.cases}
    cases = (job.slots[0][0] for job in waiting)
    return sum(
        max(1, sum(map(len, case.passages)) / sizes[case.base_id]) if isinstance(case, VariedCase) else 1
        for case in cases
    )


def estimate_for(prepared: Prepared, contents: Contents, scoring: Scoring) -> dict[str, Any]:
    """`measured` says whether the pace comes from this detector's earlier calls, and is no guess."""
    info, detector, cache = prepared.info, prepared.detector, Cache(enabled=scoring.cache)
    stored = contents.verdicts[info.name]
    work, calls_per_input = Work(prepared, contents.asked_of(info), stored, cache), trait(detector, "calls_per_input")
    inputs = [job.input for job in work.waiting]
    characters = sum(len(text.answer) + len(text.question or "") + sum(map(len, text.passages)) for text in inputs)
    tokens = calls_per_input * characters // CHARACTERS_PER_TOKEN
    earlier = [*(scored_claims(stored.values()) if info.per == "claim" else stored).values(), *cache.sample(info)]
    paces = [verdict.seconds for verdict in earlier if verdict.seconds and verdict.error is None]
    seconds = (
        _in_plain_calls(contents, work.waiting) * fmean(paces)
        if paces
        else tokens * trait(detector, "seconds_per_token")
    )
    return {
        "detector": info.name,
        "calls": len(inputs) * calls_per_input,
        "cached": len(work.answered),
        "tokens": tokens,
        "seconds": seconds / trait(detector, "concurrency"),
        "measured": bool(paces),
        "host": ", ".join(filter(None, [scoring.scheduler, trait(detector, "host")])) or None,
        "warnings": list(info.warnings),
    }
