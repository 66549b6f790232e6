"""The detectors of one command, and whether the scores that a run holds are theirs."""

import logging
import re
import shlex
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from perturb.errors import BadInput, Unavailable
from perturb.records import WriterInfo
from perturb.scoring.detector import trait
from perturb.scoring.info import DetectorInfo, changed_code, changed_settings
from perturb.scoring.plan import jobs
from perturb.scoring.spec import DetectorLike, Prepared, prepare
from perturb.store.folder import Contents

UNVERIFIED = (
    "this run was resumed, and {0} keeps its earlier scores. If something that perturb cannot see has changed "
    "since, such as a server or a file that it reads, add --drop {0}."
)
OUTDATED = "its code has changed since it scored this run ({0}), so its figures are those of the earlier code."
EARLIER_EDITION = (
    "an earlier release of it scored this run, and its figures are that one's. --drop {0} scores it afresh."
)
OWN_EDITS = (
    "it is also this run's writer, or a model of the same name, so its figures on the written: kinds may be flattered. "
    "A model may write just the errors that it can see."
)

log = logging.getLogger(__name__)


@dataclass
class Lineup:
    """Those that are ready, and the defaults that gave way."""

    ready: list[Prepared]
    absent: list[DetectorInfo]
    resumed: bool = False  # they are the run's own, and the user named none
    kept: list[DetectorInfo] = field(default_factory=list)  # changed, but with nothing left to score
    outdated: set[str] = field(default_factory=set)  # begun by an earlier edition, and to be scored afresh
    begun: bool = False  # the run's scores may be this command's own

    @classmethod
    def of(cls, recipes: Iterable[tuple[DetectorLike, bool]]) -> "Lineup":
        """Each recipe comes with whether it is a default, which may give way."""
        lineup = cls([], [])
        for recipe, default in recipes:
            try:
                prepared = prepare(recipe, default=default)
            except Unavailable as error:
                if not default:
                    raise
                log.warning("%s is not run: %s", recipe, error)
                lineup.absent.append(
                    DetectorInfo(name=str(recipe), type=str(recipe), spec=str(recipe), default=True, not_run=str(error))
                )
                continue
            if any(other.info.name == prepared.info.name for other in lineup.ready):
                raise BadInput(f"Two detectors are called {prepared.info.name}. Give each its own name=.")
            lineup.ready.append(prepared)
        return lineup

    def check_names(self, contents: Contents, drop: Collection[str]) -> None:
        """Refuse to add to a run's scores, or pass them off, as those of a detector that has since changed.

        A model goes back to the revision that the run recorded, and each detector gets its warnings for this run.
        """
        ready = []
        for prepared in self.ready:
            name = prepared.info.name
            old = contents.manifest.detector(name)
            if old and name not in drop and contents.has_scores(name):
                if old.model == prepared.info.model:
                    prepared = prepared.at_revision(old.revision)
                _check_settings(old, prepared)
                if old.version != prepared.info.version:
                    if _is_finished(contents, old):
                        self.kept.append(_warned(old, [EARLIER_EDITION.format(name)]))
                        continue
                    self.outdated.add(name)
                if changed := changed_code(old, prepared.info, prepared.ignored):
                    if not (self.resumed and _is_finished(contents, old)):
                        raise _code_has_changed(prepared.info, changed)
                    self.kept.append(_warned(old, [OUTDATED.format(", ".join(changed))]))
                    continue
                if not self.begun and _may_have_changed_unseen(old, prepared):
                    prepared = replace(prepared, info=_warned(prepared.info, [UNVERIFIED.format(name)]))
            if warnings_about := getattr(prepared.detector, "warnings_about", None):
                found = warnings_about(case.input("original") for case in contents.cases)
                prepared = replace(prepared, info=_warned(prepared.info, found))
            if _is_the_writer(prepared.info, contents.manifest.writer):
                prepared = replace(prepared, info=_warned(prepared.info, [OWN_EDITS]))
            ready.append(prepared)
        self.ready = ready

    @contextmanager
    def scoring(self) -> Iterator[None]:
        """Say the warnings before the first score, and afterwards note what scoring did to each detector's state."""
        if not self.begun:
            for info in [*(prepared.info for prepared in self.ready), *self.kept]:
                for warning in info.warnings:
                    log.warning("%s: %s", info.name, warning)
        self.begun = True
        try:
            yield
        finally:
            for prepared in self.ready:
                if prepared.identity:
                    prepared.identity.settle()


def _warned(info: DetectorInfo, warnings: Iterable[str]) -> DetectorInfo:
    return info.model_copy(update={"warnings": tuple(dict.fromkeys([*info.warnings, *warnings]))})


def _is_the_writer(detector: DetectorInfo, writer: WriterInfo | None) -> bool:
    """By their functions' file, or by their models' names: 'openai/GPT-4o' is 'gpt-4o-2024-08-06'."""
    if writer is None:
        return False
    names = (re.findall(r"[a-z]+|\d+", (one.model or "").lower().rpartition("/")[2]) for one in (detector, writer))
    shorter, longer = sorted((f" {' '.join(words)} " for words in names), key=len)
    return bool(shorter.strip() and shorter in longer) or bool(writer.file_hash and writer.file_hash == detector.code)


def _check_settings(old: DetectorInfo, prepared: Prepared) -> None:
    name = old.name
    if changed := changed_settings(old, prepared.info, prepared.defaults):
        raise BadInput(
            f"The run has a detector called {name} with other settings or another revision ({', '.join(changed)}); "
            f"give this one another name=, or replace the old one with --drop {name}."
        )
    if old.threshold != prepared.info.threshold:
        raise BadInput(
            f"The run has a detector called {name} with other settings (threshold); use `perturb report --threshold`."
        )


def _code_has_changed(info: DetectorInfo, changed: list[str]) -> BadInput:
    again = f'--drop {shlex.quote(info.name)} --detector "{info.spec}"' if info.spec else f"drop={info.name!r}"
    message = (
        f"The code of {info.name} has changed since it scored this run ({', '.join(changed)}), and two versions' "
        f"scores are never mixed. Score it afresh with {again}, or give it another name=."
    )
    if all(part.isidentifier() for part in changed):
        message += f" If that cannot change a score, add ignore={','.join(changed)} to the detector."
    return BadInput(message)


def _may_have_changed_unseen(old: DetectorInfo, prepared: Prepared) -> bool:
    """Nothing vouches for its earlier scores: it states no version, or the run did not record all its parts."""
    new = prepared.info
    if trait(prepared.detector, "free"):
        return False
    unrecorded = bool(new.parts) and not old.parts
    return unrecorded or not (new.version or new.revision) or UNVERIFIED.format(new.name) in old.warnings


def _is_finished(contents: Contents, info: DetectorInfo) -> bool:
    verdicts = contents.verdicts[info.name]
    found = (verdicts.get((case.id, side)) for job in jobs(contents.asked_of(info)) for case, side in job.slots)
    return all(verdict and verdict.error is None for verdict in found)
