"""The second stage: each detector scores what the run and the cache do not already hold."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rich.console import RenderableType

from perturb.audit.lineup import Lineup
from perturb.audit.progress import progress_bar
from perturb.errors import PerturbError
from perturb.options import Scoring
from perturb.records import Verdict
from perturb.report.text.terminal import Document
from perturb.report.wording import screen
from perturb.scoring.cache import Cache
from perturb.scoring.cluster import score_on
from perturb.scoring.detector import trait
from perturb.scoring.local import Scheduler, score_here
from perturb.scoring.plan import Job
from perturb.scoring.spec import Prepared
from perturb.scoring.work import Work
from perturb.stats.curve import curves_of
from perturb.stats.gate.ruling import Check
from perturb.stats.gate.stopping import looks, settled, so_far
from perturb.stats.summary import summarise
from perturb.stats.table import RunTable
from perturb.store.contents import Contents
from perturb.store.folder import Folder

log = logging.getLogger(__name__)


class Scorer:
    """Scores a held run, and saves each verdict as it comes.

    Scores that are to be replaced leave `contents` at once. They leave the folder only when their replacement has
    given a score, so a detector that cannot be loaded costs nothing that was stored.
    """

    def __init__(self, folder: Folder, contents: Contents, lineup: Lineup, scoring: Scoring) -> None:
        self.folder, self.contents, self.lineup = folder, contents, lineup
        self.cache, self.calls_left, self.progress = Cache(enabled=scoring.cache), scoring.max_calls, scoring.progress
        self.scheduler: Scheduler = partial(score_on, scoring.scheduler) if scoring.scheduler else score_here
        self.outgoing = {info.name: info for info in contents.manifest.detectors if info.name in lineup.replaced}
        self.outgoing_look = contents.manifest.stopped_early
        contents.drop_detectors(self.outgoing.keys() - {info.name for info in lineup.infos})
        for name in self.outgoing:
            contents.verdicts.pop(name, None)
        for info in lineup.infos:  # All are recorded first, so that a resumed run knows what is still to come.
            old = contents.manifest.detector(info.name) if contents.has_scores(info.name) else None
            if not (info.not_run and old):
                recorded = info.model_copy(update={"adaptations": old.adaptations if old else ()})
                contents.manifest = contents.manifest.with_detectors(recorded)
            for warning in info.warnings:
                log.warning("%s: %s", info.name, warning)

    def update(self, **fields: Any) -> None:
        """Change some fields of the manifest, and save it."""
        self.contents.manifest = self.contents.manifest.changed(**fields)
        stored = self.contents.manifest.with_detectors(*self.outgoing.values())
        self.folder.write_manifest(stored.changed(stopped_early=self.outgoing_look) if self.outgoing else stored)

    def score(self, part: Contents | None = None) -> None:
        """Score the whole run, or a `part` of it."""
        try:
            for prepared in self.lineup.ready:
                self._try(prepared, part or self.contents)
        finally:
            for identity in filter(None, (prepared.identity for prepared in self.lineup.ready)):
                identity.settle()
        if all(self.contents.has_scores(prepared.info.name) for prepared in self.lineup.ready):
            for name in self.outgoing.keys() - set(self.contents.manifest.detector_names):
                self._let_go(name)

    def score_until_settled(self, checks_of: Callable[[Contents], list[Check]]) -> None:
        """Score a round of sources, look at the gate, and stop or go on. A finished run is judged whole."""
        for look in looks(self.contents):
            self.score(so_far(self.contents, look))
            if self._has_asked_everything():
                break
            if settled(checks_of(self.contents.changed(stopped_early=look))):
                self.update(stopped_early=look)
                return
            log.info("The gate is not settled after %d of %d sources.", look.sources, look.of)
        self.score()

    def _has_asked_everything(self) -> bool:
        return all(
            (case.id, side) in self.contents.verdicts[info.name]
            for info in self.contents.manifest.detectors
            for case in self.contents.asked_of(info)
            for side in case.sides_with_twin
        )

    def _try(self, prepared: Prepared, part: Contents) -> None:
        """Score, and record how it went. A default that fails gives way."""
        stopped = None
        try:
            self._score(prepared, part)
        except PerturbError as error:
            stopped = str(error)
            if not prepared.info.default:
                raise
        finally:
            info = self.contents.manifest.detector(prepared.info.name) or prepared.info
            made = dict.fromkeys([*info.adaptations, *trait(prepared.detector, "adaptations"), *prepared.adaptations])
            info = info.model_copy(update={"not_run": stopped, "adaptations": tuple(made)})
            self.update(detectors=self.contents.manifest.with_detectors(info).detectors)

    def _score(self, prepared: Prepared, part: Contents) -> None:
        name = prepared.info.name
        work = Work(prepared, part.asked_of(prepared.info), part.verdicts[name], self.cache)
        waiting = work.waiting
        self._save(name, work.answered)
        if self.calls_left is not None and not trait(prepared.detector, "free"):
            each = trait(prepared.detector, "calls_per_input")
            waiting = waiting[: self.calls_left // each]
            self.calls_left -= len(waiting) * each
        if not waiting:
            return
        known = f" ({len(work.answered)} more were known)" if work.answered else ""
        if not prepared.info.default:  # A default may yet give way, and is then named just once, in the report.
            log.info("%s: scoring %d texts%s.", name, len(waiting), known)
        with progress_bar(name, len(waiting), shown=self.progress, table=self._table_so_far) as advance:
            for batch, verdicts in self.scheduler(prepared, waiting):
                self._save(name, work.take(batch, verdicts))
                advance(len(batch))

    def _table_so_far(self) -> RenderableType:
        if not any(self.contents.verdicts.values()):
            return ""
        run = RunTable(self.contents)
        summary = summarise(run, curves_of(run))
        return Document(
            [[screen.table(f"{screen.title(summary)} so far", screen.rows_of(summary), screen.columns(summary))]]
        )

    def _save(self, name: str, scored: Sequence[tuple[Job, Verdict]]) -> None:
        lines = {(case.id, side): verdict for job, verdict in scored for case, side in job.slots}
        self.contents.verdicts[name] |= lines
        if name in self.outgoing and any(verdict.error is None for verdict in lines.values()):
            self._let_go(name)
            lines = self.contents.verdicts[name]
        if lines and name not in self.outgoing:
            self.folder.add_verdicts(name, lines)

    def _let_go(self, name: str) -> None:
        """The verdicts go first. A kill in between leaves a detector unscored, and never old scores under a new one."""
        self.folder.remove_verdicts(name)
        del self.outgoing[name]
        self.update()
