"""Scoring in this process. Every way that a detector can misbehave ends here, as an error verdict or a stop."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from perturb.errors import PerturbError, Unavailable
from perturb.portable.redaction import describe
from perturb.records import Input, Verdict
from perturb.scoring import pairs
from perturb.scoring.detector import Detector, trait
from perturb.scoring.guard import guarded, redacted_verdict
from perturb.scoring.plan import Job, batches
from perturb.scoring.spec import Prepared
from perturb.scoring.stopping import FailureWatch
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


def score_pairs(detector: Detector) -> list[Verdict]:
    """Score the plain pairs, one call each."""
    return [score_batch(detector, [text])[0] for text in pairs.INPUTS]


def try_first(prepared: Prepared) -> None:
    """Stop a preset whose service or model does not answer the plain pairs as the preset expects."""
    if not trait(prepared.detector, "try_first") or prepared.tried:
        return
    verdicts, name = score_pairs(prepared.detector), prepared.info.name
    direction = pairs.direction([verdict.score for verdict in verdicts], prepared.info.high)
    if direction == "right":
        prepared.tried.extend(verdicts)
        return
    if error := next((verdict.error for verdict in verdicts if verdict.error), None):
        raise Unavailable(f"{name} failed on plain pairs of answers, before the audit: {error}")
    fault = "the wrong way round" if direction == "inverted" else "without telling them apart"
    raise Unavailable(
        f"{name} scores plain pairs of a supported and an unsupported answer {fault}, so it may not be the model or "
        "service that these settings are for. `perturb try` shows its replies, and try_first=false audits it as it is."
    )


def score_here(prepared: Prepared, pending: Sequence[Job]) -> Scored:
    """Yield batches of jobs with their verdicts. It raises `Unavailable` once the detector fails on every input."""
    detector = prepared.detector
    load(prepared)
    watch = FailureWatch(prepared.info.name, pending, lambda control: score_batch(detector, [control])[0])
    work = takewhile(lambda _: not watch.stop, batches(pending, trait(detector, "batch_size")))
    try:
        try_first(prepared)
        for batch, verdicts in concurrently(
            lambda batch: score_batch(detector, [job.input for job in batch]), work, trait(detector, "concurrency")
        ):
            yield batch, verdicts
            if not trait(detector, "free"):  # A look-up may lack any number of scores, and costs nothing.
                watch.note(batch, verdicts)
    finally:
        prepared.close()
    if watch.stop:
        raise watch.stop
