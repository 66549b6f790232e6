"""The second stage: each detector scores what the run and the cache do not already hold."""

import logging
from collections.abc import Sequence
from functools import partial

from perturb.audit.lineup import Lineup as Lineup
from perturb.audit.progress import progress_bar
from perturb.errors import PerturbError
from perturb.records import Record, VariedCase, Verdict
from perturb.scoring.cache import Cache
from perturb.scoring.claims import scored_claims
from perturb.scoring.cluster import score_on
from perturb.scoring.detector import trait
from perturb.scoring.info import DetectorInfo
from perturb.scoring.local import Scheduler, score_here
from perturb.scoring.plan import Job
from perturb.scoring.spec import Prepared
from perturb.scoring.work import Work
from perturb.store.folder import Contents, Folder, Verdicts

DEFAULT_DETECTORS = ("regex", "lettuce", "judge")
CHARACTERS_PER_TOKEN = 4

log = logging.getLogger(__name__)


def _work(contents: Contents, prepared: Prepared, cache: Cache) -> Work:
    return Work(prepared, contents.asked_of(prepared.info), contents.verdicts[prepared.info.name], cache)


class Scorer:
    def __init__(
        self,
        folder: Folder,
        contents: Contents,
        *,
        cache: bool,
        max_calls: int | None,
        scheduler: str | None,
        progress: bool,
    ) -> None:
        self.folder, self.contents, self.cache = folder, contents, Cache(enabled=cache)
        self.calls_left, self.progress = max_calls, progress
        self.scheduler: Scheduler = partial(score_on, scheduler) if scheduler else score_here

    def score(self, lineup: Lineup, part: Contents | None = None) -> None:
        """All, or a `part`. Every detector is recorded first, so that a resumed run knows what is still to come."""
        lineup.check_names(self.contents, ())
        while lineup.outdated:
            name = lineup.outdated.pop()
            log.warning("An earlier release of %s left this run unfinished, so it scores every text afresh.", name)
            self.folder.drop_detectors(self.contents, [name])
        for info in [*(prepared.info for prepared in lineup.ready), *lineup.kept, *lineup.absent]:
            old = self.contents.manifest.detector(info.name)
            if not (info.not_run and old and self.contents.verdicts[info.name]):
                kept = old.adaptations if old and self.contents.has_scores(info.name) else ()
                self._record(info.model_copy(update={"adaptations": kept}))
        with lineup.scoring():
            for prepared in lineup.ready:
                self._try(prepared, part or self.contents)

    def _try(self, prepared: Prepared, part: Contents) -> None:
        """Score, and record how it went. A default that fails gives way."""
        stopped = None
        try:
            self._score(prepared, part)
        except PerturbError as error:
            stopped = str(error)
            if not prepared.info.default:
                raise
            log.warning("%s is not run: %s", prepared.info.name, error)
        finally:
            info = self.contents.manifest.detector(prepared.info.name) or prepared.info
            made = [*info.adaptations, *trait(prepared.detector, "adaptations"), *prepared.adaptations]
            self._record(info.model_copy(update={"not_run": stopped, "adaptations": tuple(dict.fromkeys(made))}))

    def _record(self, info: DetectorInfo) -> None:
        if info != self.contents.manifest.detector(info.name):
            self.contents.manifest = self.contents.manifest.with_detector(info)
            self.folder.write_manifest(self.contents.manifest)

    def _score(self, prepared: Prepared, part: Contents) -> None:
        info = prepared.info
        work = _work(part, prepared, self.cache)
        waiting, answered = work.waiting, work.answered
        self._save(info, answered)
        if self.calls_left is not None and not trait(prepared.detector, "free"):
            each = trait(prepared.detector, "calls_per_input")
            waiting = waiting[: self.calls_left // each]
            self.calls_left -= len(waiting) * each
        if not waiting:
            return
        known = f" ({len(answered)} more were known)" if answered else ""
        log.info("%s: scoring %d texts%s.", info.name, len(waiting), known)
        with progress_bar(info.name, len(waiting), shown=self.progress) as advance:
            for batch, verdicts in self.scheduler(prepared, waiting):
                self._save(info, work.take(batch, verdicts))
                advance(len(batch))

    def _save(self, info: DetectorInfo, scored: Sequence[tuple[Job, Verdict]]) -> None:
        lines: Verdicts = {(case.id, side): verdict for job, verdict in scored for case, side in job.slots}
        if lines:
            self.folder.add_verdicts(info.name, lines)
            self.contents.verdicts[info.name] |= lines


class Estimate(Record):
    """What scoring would cost for one detector."""

    detector: str
    calls: int
    cached: int
    tokens: int
    seconds: float
    measured: bool  # the pace comes from this detector's earlier calls, and is no guess
    host: str | None


def _in_plain_calls(contents: Contents, waiting: Sequence[Job]) -> float:
    """A call with a padded source counts for as many as the source has grown."""
    sizes = {case.id: sum(map(len, case.passages)) or 1 for case in contents.cases}
    cases = (job.slots[0][0] for job in waiting)
    return sum(
        max(1, sum(map(len, case.passages)) / sizes[case.base_id]) if isinstance(case, VariedCase) else 1
        for case in cases
    )


def estimates(contents: Contents, lineup: Lineup, *, cache: bool, scheduler: str | None) -> list[Estimate]:
    found, store = [], Cache(enabled=cache)
    for prepared in lineup.ready:
        work = _work(contents, prepared, store)
        waiting, answered = work.waiting, work.answered
        detector, each = prepared.detector, trait(prepared.detector, "calls_per_input")
        characters = sum(
            len(j.input.answer) + len(j.input.question or "") + sum(map(len, j.input.passages)) for j in waiting
        )
        tokens = each * characters // CHARACTERS_PER_TOKEN
        own = contents.verdicts[prepared.info.name].values()
        earlier = [
            *(scored_claims(own).values() if prepared.info.per == "claim" else own),
            *store.sample(prepared.info),
        ]
        paces = [verdict.seconds for verdict in earlier if verdict.seconds and verdict.error is None]
        seconds = tokens * trait(detector, "seconds_per_token")
        if paces:
            seconds = _in_plain_calls(contents, waiting) * sum(paces) / len(paces)
        estimate = Estimate(
            detector=prepared.info.name,
            calls=len(waiting) * each,
            cached=len(answered),
            tokens=tokens,
            seconds=seconds / trait(detector, "concurrency"),
            measured=bool(paces),
            host=", ".join(filter(None, [scheduler, trait(detector, "host")])) or None,
        )
        found.append(estimate)
    return found
