"""Scoring in this process. Every way that a detector can misbehave ends here, as an error verdict or a stop."""

import time
from collections.abc import Callable, Iterator, Sequence

from perturb.errors import PerturbError, Unavailable
from perturb.portable.redaction import describe
from perturb.records import Input, Verdict
from perturb.scoring.detector import Detector, trait
from perturb.scoring.guard import guarded, redacted_verdict
from perturb.scoring.plan import Job, batches
from perturb.scoring.spec import Prepared
from perturb.scoring.threads import concurrently

Scored = Iterator[tuple[Sequence[Job], list[Verdict]]]
Scheduler = Callable[[Prepared, Sequence[Job]], Scored]


@guarded()
def load(prepared: Prepared) -> None:
    try:
        getattr(prepared.detector, "load", lambda: None)()
    except PerturbError:
        raise
    except (Exception, SystemExit) as error:
        raise Unavailable(
            f"{prepared.info.model or prepared.info.type} could not be loaded: {describe(error)}"
        ) from error


@guarded()
def score_batch(detector: Detector, inputs: Sequence[Input]) -> list[Verdict]:
    """One verdict an input. A batch that raises is halved until the input at fault stands alone."""
    started = time.perf_counter()
    try:
        verdicts = list(detector.score(inputs))
    except PerturbError:
        raise
    except (Exception, SystemExit) as error:  # a detector's sys.exit(0) must not pass for ours
        if len(inputs) == 1:
            return [Verdict(error=describe(error)).storable()]
        half = len(inputs) // 2
        return score_batch(detector, inputs[:half]) + score_batch(detector, inputs[half:])
    if len(verdicts) != len(inputs):
        return [Verdict(error=f"the detector returned {len(verdicts)} verdicts for {len(inputs)} inputs")] * len(inputs)
    seconds = round((time.perf_counter() - started) / len(inputs), 6)
    return [_storable(verdict, seconds) for verdict in verdicts]


def _storable(verdict: object, seconds: float) -> Verdict:
    if not isinstance(verdict, Verdict):
        return Verdict(error=f"the detector returned a {type(verdict).__name__}, not a Verdict")
    return redacted_verdict(verdict).model_copy(
        update={"seconds": seconds if verdict.seconds is None else verdict.seconds}
    )


def score_here(prepared: Prepared, pending: Sequence[Job]) -> Scored:
    detector = prepared.detector
    load(prepared)
    work = batches(pending, trait(detector, "batch_size"))
    try:
        yield from concurrently(
            lambda batch: score_batch(detector, [job.input for job in batch]), work, trait(detector, "concurrency")
        )
    finally:
        prepared.close()
