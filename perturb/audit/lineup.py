"""The detectors of one command."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from perturb.audit.resume import Action, Situation, plan_resume
from perturb.errors import BadInput, Unavailable
from perturb.options import Scoring
from perturb.records import WriterInfo
from perturb.scoring.detector import trait
from perturb.scoring.info import DetectorInfo
from perturb.scoring.spec import Prepared, prepare
from perturb.stats.gate.stopping import so_far
from perturb.store.contents import Contents
from perturb.store.manifest import Manifest

DEFAULT_DETECTORS = ("regex", "lettuce", "judge")
OWN_EDITS = (
    "it is also this run's writer, or a model of the same name, so its figures on the written: kinds may be flattered. "
    "A model may write just the errors that it can see."
)


@dataclass
class Lineup:
    named: bool = True  # Otherwise they are the run's own.
    ready: list[Prepared] = field(default_factory=list)
    idle: list[DetectorInfo] = field(default_factory=list)  # defaults that gave way, and those that are only kept
    replaced: list[str] = field(default_factory=list)  # those whose stored scores are to go

    @classmethod
    def of(cls, scoring: Scoring, manifest: Manifest | None, *, strict: bool) -> "Lineup":
        """Take the detectors that were named, or else the run's own, or else the defaults.

        A default that cannot be loaded gives way, unless the command is `strict`.
        """
        lineup, recipes = cls(replaced=list(scoring.drop)), [(recipe, False) for recipe in scoring.detectors]
        if not recipes and manifest and manifest.detectors:
            if not scoring.drop and not any(info.spec for info in manifest.detectors):
                raise BadInput(
                    "This run's detectors were passed from Python. Pass them again, or name one with --detector."
                )
            recipes = [
                (info.spec, info.default) for info in manifest.detectors if info.spec and info.name not in scoring.drop
            ]
            lineup.named = False
        elif not recipes:
            recipes = [(name, not strict) for name in DEFAULT_DETECTORS]
        for recipe, is_default in recipes:
            try:
                prepared = prepare(recipe, default=is_default)
            except Unavailable as error:
                if not is_default:
                    raise
                name = recipe.split()[0]
                lineup.idle.append(DetectorInfo(name=name, type=name, spec=recipe, default=True, not_run=str(error)))
                continue
            if any(other.info.name == prepared.info.name for other in lineup.ready):
                raise BadInput(f"Two detectors are called {prepared.info.name}. Give each its own name=.")
            lineup.ready.append(prepared)
        return lineup

    @property
    def infos(self) -> list[DetectorInfo]:
        return [*(prepared.info for prepared in self.ready), *self.idle]

    def names_with(self, manifest: Manifest) -> list[str]:
        """Return the names of the detectors that the run is about to have."""
        staying = [name for name in manifest.detector_names if name not in self.replaced]
        return list(dict.fromkeys([*staying, *(info.name for info in self.infos)]))

    def plan(self, contents: Contents, *, gated: bool) -> None:
        """Settle what becomes of each detector's stored scores. A model goes back to its recorded revision."""
        candidates, self.ready = self.ready, []
        for prepared in candidates:
            name, warnings = prepared.info.name, list[str]()
            old = contents.manifest.detector(name)
            if old and name not in self.replaced and contents.has_scores(name):
                prepared = prepared.at_revision(old.revision) if old.model == prepared.info.model else prepared
                situation = Situation(*_progress(contents, old), gated, self.named)
                action, message = plan_resume(old, prepared.info, situation, prepared.defaults, prepared.ignored)
                if action is Action.REFUSE:
                    raise BadInput(message)
                if action is Action.KEEP:
                    self.idle.append(_warned(old, [message]))
                    continue
                if action is Action.SCORE_AGAIN:
                    self.replaced.append(name)
                elif message and not trait(prepared.detector, "free"):
                    warnings.append(message)
            if warnings_about := getattr(prepared.detector, "warnings_about", None):
                warnings += warnings_about(case.input("original") for case in contents.cases)
            if _is_the_writer(prepared.info, contents.manifest.writer):
                warnings.append(OWN_EDITS)
            self.ready.append(replace(prepared, info=_warned(prepared.info, warnings)))


def _warned(info: DetectorInfo, warnings: Iterable[str | None]) -> DetectorInfo:
    return info.model_copy(update={"warnings": tuple(dict.fromkeys(filter(None, [*info.warnings, *warnings])))})


def _progress(contents: Contents, info: DetectorInfo) -> tuple[bool, bool]:
    """Return whether a detector was asked every text that the run meant to score, and whether any call failed."""
    look, stored = contents.manifest.stopped_early, contents.verdicts[info.name]
    cases = (so_far(contents, look) if look else contents).asked_of(info)
    verdicts = [stored.get((case.id, side)) for case in cases for side in case.sides_with_twin]
    return None not in verdicts, any(verdict and verdict.error is not None for verdict in verdicts)


def _is_the_writer(detector: DetectorInfo, writer: WriterInfo | None) -> bool:
    """Compare their functions' files, and their models' names: 'openai/GPT-4o' is 'gpt-4o-2024-08-06'."""
    if writer is None:
        return False
    names = (
        re.findall(r"[a-z]+|\d+", (model or "").lower().rpartition("/")[2]) for model in (detector.model, writer.model)
    )
    shorter, longer = sorted((f" {' '.join(words)} " for words in names), key=len)
    return bool(shorter.strip() and shorter in longer) or bool(writer.file_hash and writer.file_hash == detector.code)
