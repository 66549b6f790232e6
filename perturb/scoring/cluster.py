"""Scoring on an existing Dask cluster: a task is one source's inputs, and a worker loads a detector once."""

import logging
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any

from perturb.errors import BadInput, Unavailable
from perturb.portable.redaction import describe
from perturb.records import Input, Verdict
from perturb.scoring.detector import trait
from perturb.scoring.info import DetectorInfo, changed_code, changed_settings
from perturb.scoring.local import Scored, load, score_batch, try_first
from perturb.scoring.plan import Job, by_source
from perturb.scoring.spec import DetectorLike, Prepared, prepare
from perturb.scoring.stopping import FailureWatch

CONNECT_SECONDS = 10
WAIT_FOR_WORKER_SECONDS = 60
SECONDS_BETWEEN_LOOKS = 1.0
TASKS_PER_WORKER = 2
CONTROL_SECONDS = 900
WORKERS_DIED = Verdict(error="every worker that took this source died")

log = logging.getLogger(__name__)

_loaded: dict[str, Prepared] = {}  # in a worker: the detector of the latest audit
_one_at_a_time = Lock()  # a detector keeps state between inputs, and its model already uses every core


def _task(
    token: str, recipe: DetectorLike, info: DetectorInfo, inputs: Sequence[Input]
) -> tuple[list[Verdict], list[str]]:
    """The verdicts, and how the worker's detector has adapted to its server so far."""
    with _one_at_a_time:
        if token not in _loaded:
            while _loaded:
                _loaded.popitem()[1].close()
            _loaded[token] = _same_as(info, recipe)
        detector = _loaded[token].detector
        size = trait(detector, "batch_size")
        verdicts = [v for at in range(0, len(inputs), size) for v in score_batch(detector, inputs[at : at + size])]
        return verdicts, list(trait(detector, "adaptations"))


def _same_as(info: DetectorInfo, recipe: DetectorLike) -> Prepared:
    prepared = prepare(recipe).at_revision(info.revision)
    changed = changed_settings(info, prepared.info, prepared.defaults)
    if info.spec:  # the worker read its own files; what is passed from Python comes with the task
        changed += changed_code(info, prepared.info, prepared.ignored)
    if changed:
        raise Unavailable(
            f"A worker has another revision of {info.name} ({', '.join(changed)}). Install the same everywhere."
        )
    load(prepared)
    try_first(prepared)
    return prepared


def _unload(token: str) -> None:
    if prepared := _loaded.pop(token, None):
        prepared.close()


def score_on(address: str, prepared: Prepared, pending: Sequence[Job]) -> Scored:
    try:
        from distributed import Client
    except ImportError as error:
        raise BadInput('--scheduler needs the dask extra: pip install ".[dask]" in a clone of perturb.') from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Unavailable(f"No Dask scheduler answers at {address}: {describe(error)}") from error
    with client:
        token = uuid.uuid4().hex
        try:
            yield from _results(client, address, token, prepared, pending)
        except (OSError, ImportError, CancelledError) as error:
            raise Unavailable(f"The Dask cluster at {address} failed: {describe(error)}") from error
        with suppress(OSError):
            client.run(_unload, token, on_error="ignore")


def _results(client: Any, address: str, token: str, prepared: Prepared, pending: Sequence[Job]) -> Scored:
    from distributed import KilledWorker

    finished: SimpleQueue[tuple[Sequence[Job], Any]] = SimpleQueue()

    def fetch(group: Sequence[Job], future: Any) -> None:
        """In a thread, since a result that was lost with the last worker is waited for without end."""
        try:
            finished.put((group, future.result()))
        except KilledWorker:
            finished.put((group, ([WORKERS_DIED] * len(group), [])))
        except BaseException as error:
            finished.put((group, error))

    def score_control(control: Input) -> Verdict:
        future = client.submit(_task, token, prepared.recipe, prepared.info, [control], pure=False)
        try:
            verdict: Verdict = future.result(timeout=CONTROL_SECONDS)[0][0]
        except KilledWorker:
            return WORKERS_DIED
        return verdict

    watch = FailureWatch(prepared.info.name, pending, score_control)
    work, in_flight, left = by_source(pending), 0, len(pending)
    while left:
        room = TASKS_PER_WORKER * _workers(client, address) - in_flight
        for group in islice(work, max(room, 0)):
            inputs = [job.input for job in group]
            future = client.submit(_task, token, prepared.recipe, prepared.info, inputs, pure=False)
            Thread(target=fetch, args=(group, future), daemon=True).start()
            in_flight += 1
        with suppress(Empty):
            while left:  # all that has come is saved before the workers are counted again
                group, outcome = finished.get(timeout=SECONDS_BETWEEN_LOOKS)
                if isinstance(outcome, BaseException):
                    raise outcome
                verdicts, adaptations = outcome
                prepared.adaptations.extend(one for one in adaptations if one not in prepared.adaptations)
                in_flight, left = in_flight - 1, left - len(group)
                yield group, verdicts
                if not trait(prepared.detector, "free"):
                    watch.note(group, verdicts)
                if watch.stop:
                    raise watch.stop
                if finished.empty():
                    break


def _workers(client: Any, address: str) -> int:
    """How many there are, once there is one."""
    deadline = None
    while not (count := len(client.nthreads())):
        if deadline is None:
            log.warning("The Dask cluster has no worker. Waiting %g seconds for one.", WAIT_FOR_WORKER_SECONDS)
            deadline = time.monotonic() + WAIT_FOR_WORKER_SECONDS
        if time.monotonic() > deadline:
            raise Unavailable(
                f"The Dask cluster at {address} has had no worker for {WAIT_FOR_WORKER_SECONDS:g} seconds. "
                "Start one with `dask worker`."
            )
        time.sleep(SECONDS_BETWEEN_LOOKS)
    return count
