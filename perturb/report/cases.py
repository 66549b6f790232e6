"""Choosing the cases behind a figure, and each as a JSON record."""

from dataclasses import dataclass
from typing import Any

from perturb.errors import BadInput, unknown
from perturb.records import Case
from perturb.stats.scores import BANDS, band, is_flagged, outcome, rejected_ids
from perturb.store.folder import Contents

ONLY = {
    "missed": {"missed"},
    "caught": {"caught", "flipped"},
    "errors": {"error"},
    "false-alarms": {"false alarm", "flagged before"},
}


@dataclass(frozen=True)
class CaseFilter:
    case_id: str | None = None
    kind: str | None = None
    detector: str | None = None
    size: str | None = None
    only: str | None = None

    def apply(self, contents: Contents) -> list[Case]:
        """Rejected cases stand behind no figure, so they show only when asked for by id."""
        manifest = contents.manifest
        for what, name, known in (
            ("kind in this run:", self.kind, [kind.name for kind in manifest.kinds]),
            ("detector in this run:", self.detector, [detector.name for detector in manifest.detectors]),
            ("size", self.size, [name for name, _ in BANDS]),
            ("filter", self.only, list(ONLY)),
        ):
            if name is not None and name not in known:
                raise unknown(what, name, known)
        if self.case_id is None:
            rejected = rejected_ids(contents)
            cases = [case for case in contents.cases if case.id not in rejected]
        else:
            cases = [c for c in contents.cases if self.case_id in (c.id, c.id.rpartition("@")[0], c.item_id)]
            if not cases:
                raise BadInput(f"The run has no case or item {self.case_id!r}. `perturb show RUN` lists the cases.")
        cases = [case for case in cases if self.kind in (None, case.kind) and self.size in (None, band(case.size))]
        if self.only is None:
            return cases
        detectors = [d for d in manifest.detectors if self.detector in (None, d.name)]
        cases = [
            c for c in cases if any(outcome(d, c, contents.verdicts[d.name]) in ONLY[self.only] for d in detectors)
        ]
        if self.only == "false-alarms":  # each answer once, as the figure counts them
            return list({case.item_id: case for case in cases if case.untouched}.values())
        return cases


def case_record(contents: Contents, case: Case) -> dict[str, Any]:
    verdicts: dict[str, Any] = {}
    for detector in contents.manifest.detectors:
        own = contents.verdicts[detector.name]
        sides: dict[str, Any] = {
            side: verdict.model_dump(mode="json", exclude={"detector", "case_id", "side"})
            | {"flagged": is_flagged(detector, verdict)}
            for side in case.sides
            if (verdict := own.get((case.id, side)))
        }
        verdicts[detector.name] = {"outcome": outcome(detector, case, own), **sides}
    reviews = {side: review.label for side in case.sides if (review := contents.reviews.get((case.id, side)))}
    return case.model_dump(mode="json") | {"verdicts": verdicts, "reviews": reviews}
