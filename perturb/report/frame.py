"""A run as a data frame."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from perturb.records import Case, Side
from perturb.scoring.info import DetectorInfo
from perturb.stats.clusters import sources_of
from perturb.stats.scores import is_flagged, outcome
from perturb.store.folder import Contents

SIDES: tuple[Side, ...] = ("original", "edited", "twin")
OF_A_CASE = (
    "item_id",
    "kind",
    "variant",
    "expect",
    "size",
    "question",
    "answer",
    "edited_answer",
    "factors",
    "metadata",
)
TYPES = {f"{side}_{what}": dtype for side in SIDES for what, dtype in (("score", "float"), ("flagged", "boolean"))}
COLUMNS = ("case_id", "detector", "outcome", "threshold", *TYPES, "seconds", "error", "source", *OF_A_CASE)


def frame(contents: Contents, cases: Sequence[Case]) -> Any:
    rows = [
        {"case_id": case.id, "source": str(source)}
        | {name: getattr(case, name) for name in OF_A_CASE}
        | _verdicts(contents, detector, case)
        for case, source in zip(cases, sources_of(cases), strict=True)
        for detector in contents.manifest.detectors
    ]
    return import_module("pandas").DataFrame(rows, columns=COLUMNS).astype(TYPES)


def _verdicts(contents: Contents, detector: DetectorInfo, case: Case) -> dict[str, Any]:
    own = {side: found for side in SIDES if (found := contents.verdicts[detector.name].get((case.id, side)))}
    last = own.get(case.sides[-1])
    return {
        "detector": detector.name,
        "outcome": outcome(contents, detector, case).value,
        "threshold": detector.threshold,
        **{f"{side}_score": verdict.score for side, verdict in own.items()},
        **{f"{side}_flagged": is_flagged(detector, verdict) for side, verdict in own.items()},
        "seconds": last and last.seconds,
        "error": next((verdict.error for verdict in own.values() if verdict.error), None),
    }
