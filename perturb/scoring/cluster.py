"""Scoring on an existing Dask cluster: a task is one source's inputs, and a worker loads a detector once."""

import uuid
from collections.abc import Sequence
from itertools import islice
from threading import Lock

from perturb.errors import BadInput, Unavailable, brief
from perturb.records import Input, Verdict
from perturb.scoring.detector import trait
from perturb.scoring.local import Scored, load, score_batch
from perturb.scoring.plan import Job, by_source
from perturb.scoring.spec import DetectorLike, Prepared, prepare

CONNECT_SECONDS = 10
WAIT_FOR_WORKER_SECONDS = 60
TASKS_PER_WORKER = 2

_loaded: dict[str, Prepared] = {}  # in a worker: the detector of the latest audit
_one_at_a_time = Lock()  # a detector keeps state between inputs, and its model already uses every core


def _task(token: str, recipe: DetectorLike, fingerprint: str, inputs: Sequence[Input]) -> list[Verdict]:
    with _one_at_a_time:
        if token not in _loaded:
            _loaded.clear()
            prepared = prepare(recipe)
            if prepared.info.fingerprint != fingerprint:
                raise Unavailable(
                    f"A worker has another revision of {prepared.info.name}. Install the same everywhere."
                )
            load(prepared)
            _loaded[token] = prepared
        detector = _loaded[token].detector
        size = trait(detector, "batch_size")
        return [v for start in range(0, len(inputs), size) for v in score_batch(detector, inputs[start : start + size])]


def score_on(address: str, prepared: Prepared, pending: Sequence[Job]) -> Scored:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise BadInput('--scheduler needs the dask extra: pip install ".[dask]" in a clone of perturb.') from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Unavailable(f"No Dask scheduler answers at {address}: {brief(error)}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_FOR_WORKER_SECONDS)
        except TimeoutError as error:
            raise Unavailable(f"The Dask cluster at {address} has no worker. Start one with `dask worker`.") from error
        token, work = uuid.uuid4().hex, by_source(pending)
        in_flight: dict[object, Sequence[Job]] = {}
        finished = as_completed(loop=client.loop)

        def top_up() -> None:
            room = TASKS_PER_WORKER * max(len(client.nthreads()), 1) - len(in_flight)
            for group in islice(work, max(room, 0)):
                inputs = [job.input for job in group]
                future = client.submit(_task, token, prepared.recipe, prepared.info.fingerprint, inputs, pure=False)
                in_flight[future] = group
                finished.add(future)

        top_up()
        for future in finished:
            group = in_flight.pop(future)
            try:
                verdicts = future.result()
            except KilledWorker:
                verdicts = [Verdict(error="every worker that took this source died")] * len(group)
            except (OSError, ImportError) as error:
                raise Unavailable(f"The Dask cluster at {address} failed: {brief(error)}") from error
            yield group, verdicts
            top_up()
