"""The calls that a detector has still to make, and the verdicts that need none."""

from collections.abc import Iterable, Mapping, Sequence

from perturb.records import Case, Side, Verdict
from perturb.scoring.cache import Cache
from perturb.scoring.claims import ByClaim
from perturb.scoring.detector import trait
from perturb.scoring.plan import Job, in_prefix_order, jobs
from perturb.scoring.spec import Prepared

Answered = list[tuple[Job, Verdict]]


class Work:
    """`waiting` needs calls: a job is an input or, with `per=claim`, a claim. The run or the cache has `answered`."""

    def __init__(
        self, prepared: Prepared, cases: Iterable[Case], verdicts: Mapping[tuple[str, Side], Verdict], cache: Cache
    ) -> None:
        self._info, self._cache = prepared.info, cache
        self.answered: Answered = []
        lacking, control = [], None
        for job in jobs(cases, trait(prepared.detector, "own_ids").__contains__):
            scored = [v for case, side in job.slots if (v := verdicts.get((case.id, side))) and v.error is None]
            control = job.input if scored else control
            if not scored or trait(prepared.detector, "free"):
                lacking.append(job)
            elif len(scored) < len(job.slots):
                self.answered.append((job, Verdict.model_validate(scored[0].model_dump())))
        lacking = in_prefix_order(lacking)
        self._claims = ByClaim(self._info, lacking) if self._info.per == "claim" else None
        calls = [*self._claims.jobs.values()] if self._claims else lacking
        known = self._claims.recalled(verdicts.values()) if self._claims else {}
        known |= cache.get(self._info, [job.key for job in calls])
        self.waiting = [job for job in calls if job.key not in known]
        control = next((job.input for job in calls if job.key in known), control)
        for job in self.waiting:
            job.control = control
        self.answered += self._finished([(job, known[job.key]) for job in calls if job.key in known])

    def take(self, batch: Sequence[Job], verdicts: Sequence[Verdict]) -> Answered:
        """Cache the results of some calls, and give the verdicts of the inputs that they finish."""
        self._cache.put(self._info, zip((job.key for job in batch), verdicts, strict=True))
        return self._finished(list(zip(batch, verdicts, strict=True)))

    def _finished(self, scored: Answered) -> Answered:
        if self._claims is None:
            return scored
        return list(self._claims.finished_by({job.key: verdict for job, verdict in scored}))
