"""Choosing the cases behind a figure, and each as a JSON record."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from perturb.errors import BadInput, unknown
from perturb.records import Case, Decline
from perturb.scoring.info import DetectorInfo
from perturb.scoring.plan import not_checked
from perturb.stats.levels import Level, levels
from perturb.stats.scores import Outcome, is_flagged, outcome, twin_outcome
from perturb.stats.selection import BANDS, band, for_sizes, kept, kept_by_kind, originals_of, untouched_answers
from perturb.store.folder import Contents

FALSE_ALARMS, ERRORS = "false-alarms", "errors"
ONLY = {
    "missed": {Outcome.MISSED},
    "caught": {Outcome.CAUGHT, Outcome.FLIPPED},
    ERRORS: {Outcome.ERROR},
    FALSE_ALARMS: {Outcome.FALSE_ALARM},
    "twins-flagged": {Outcome.FLAGGED},
}


def _check_known(what: str, name: str | None, known: Iterable[str]) -> None:
    if name is not None and name not in (names := list(known)):
        raise unknown(what, name, names)


def in_size_table(contents: Contents) -> set[str]:
    return {case.id for cases in kept_by_kind(contents).values() for case in for_sizes(cases).cases}


@dataclass(frozen=True)
class CaseFilter:
    case_id: str | None = None
    kind: str | None = None
    detector: str | None = None
    size: str | None = None
    only: str | None = None
    level: str | None = None  # FACTOR=LEVEL, or a factor alone for all its levels

    def apply(self, contents: Contents) -> list[Case]:
        manifest = contents.manifest
        _check_known("kind in this run:", self.kind, (kind.name for kind in manifest.kinds))
        _check_known("detector in this run:", self.detector, (detector.name for detector in manifest.detectors))
        _check_known("size", self.size, (name for name, _ in BANDS))
        _check_known("filter", self.only, ONLY)
        cases = [case for case in self._candidates(contents) if self.kind in (None, case.kind)]
        if self.size:
            counted = in_size_table(contents)
            cases = [case for case in cases if case.id in counted and band(case.size) == self.size]
        if self.only is None:
            return cases
        if self.only == FALSE_ALARMS and not self.level:
            cases = originals_of(contents, cases)
        detectors = [d for d in manifest.detectors if self.detector in (None, d.name)]
        return [case for case in cases if any(ONLY[self.only] & _outcomes(contents, d, case) for d in detectors)]

    def _candidates(self, contents: Contents) -> list[Case]:
        """Rejected cases stand behind no figure, so they show only when asked for by id."""
        if self.level:
            parts = (one.clean if self.only == FALSE_ALARMS else one.cases for one in _levels(contents, self.level))
            return [case for part in parts for case in part if self.case_id is None or self._is_named(case)]
        if self.case_id is not None:
            for cases in (contents.cases, contents.everything):
                if found := [case for case in cases if self._is_named(case)]:
                    return found
            raise BadInput(f"The run has no case or item {self.case_id!r}. `perturb show RUN` lists the cases.")
        if self.only == FALSE_ALARMS and not (self.kind or self.size):
            return untouched_answers(contents)
        if self.only == ERRORS:
            edited = {case.item_id for case in contents.cases if case.untouched}
            others = [case for case in contents.untouched if case.item_id not in edited]
            return kept(contents, [*contents.cases, *others, *contents.borrowed, *contents.varied])
        return kept(contents, contents.cases)

    def _is_named(self, case: Case) -> bool:
        return self.case_id in (case.id, case.id.rpartition("@")[0], case.item_id)


def _levels(contents: Contents, asked: str) -> list[Level]:
    factor, equals, name = (part.strip() for part in asked.partition("="))
    every = levels(contents)
    _check_known("factor or slice in this run:", factor, dict.fromkeys(level.factor for level in every))
    own = [level for level in every if level.factor == factor]
    _check_known(f"level of {factor}:", name if equals else None, (level.name for level in own))
    return [level for level in own if not equals or level.name == name]


def _outcomes(contents: Contents, detector: DetectorInfo, case: Case) -> set[Outcome | None]:
    return {outcome(contents, detector, case), twin_outcome(detector, contents.verdicts[detector.name], case)}


def case_record(contents: Contents, case: Case) -> dict[str, Any]:
    verdicts: dict[str, Any] = {}
    for detector in contents.manifest.detectors:
        own = contents.verdicts[detector.name]
        record: dict[str, Any] = {"outcome": outcome(contents, detector, case).value}
        if twin := twin_outcome(detector, own, case):
            record["twin_outcome"] = twin.value
        for side in case.sides_with_twin:
            if (verdict := own.get((case.id, side))) and not not_checked(case, side, verdict):
                fields = verdict.model_dump(mode="json", exclude={"detector", "case_id", "side"})
                record[side] = fields | {"flagged": is_flagged(detector, verdict)}
        verdicts[detector.name] = record
    reviews = {side: review.label for side in case.sides if (review := contents.reviews.get((case.id, side)))}
    return case.model_dump(mode="json") | {"verdicts": verdicts, "reviews": reviews}


def chosen_declines(
    contents: Contents, declines: list[Decline], item_id: str | None, kind: str | None
) -> list[Decline]:
    _check_known("kind in this run:", kind, (info.name for info in contents.manifest.kinds))
    met = {decline.item_id for decline in declines} | {case.item_id for case in contents.everything}
    if item_id is not None and item_id not in met:
        raise BadInput(f"No kind tried the item {item_id!r}. Check its id; with --n all, every clean answer is tried.")
    return [decline for decline in declines if item_id in (None, decline.item_id) and kind in (None, decline.kind)]
