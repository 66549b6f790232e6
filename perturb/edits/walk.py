"""Asking kinds for each answer's cases, in order. On large data, worker processes take a share of the answers.

A case depends only on its item and the seed, so the cases are the same for any number of cores. Workers run only the
built-in kinds: a user's own kind stays in this process, where it need not be pickled.
"""

import gc
import signal
import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

from perturb.edits.additions.labelled import SIBLINGS_READ
from perturb.edits.kind import Context, Kind
from perturb.facts.pipeline import pipeline
from perturb.facts.reading import Reading
from perturb.records import Case, Decline, Entry, Item

WORTH_SHARING = 6.0  # seconds of work left; a worker takes about as long to load spaCy
TIMED_ANSWERS = 10  # that are edited here before the work left is estimated
MOST_WORKERS = 7  # each takes about 0.3 GB
BATCH = 4  # answers that a worker gets at a time


class Outcome(NamedTuple):
    """An answer's cases of one kind, or the reason to decline it with every place that was considered."""

    made: Sequence[Case] | str
    declines: list[Decline]


Outcomes = dict[str, Outcome]  # by kind


@dataclass(frozen=True)
class Editor:
    """The data and the options that kinds work with."""

    items: Sequence[Item]
    entries: Sequence[Entry]
    by_source: dict[str, list[int]]
    seed: int
    per_answer: int

    @classmethod
    def of(cls, items: Sequence[Item], entries: Sequence[Entry], seed: int, per_answer: int) -> "Editor":
        by_source = defaultdict(list)
        for at, entry in enumerate(entries):
            by_source[entry.source_id].append(at)
        return cls(items, entries, by_source, seed, per_answer)

    def outcomes(self, at: int, kinds: Sequence[Kind]) -> Outcomes:
        item, outcomes = self.items[at], Outcomes()
        context = Context(self.seed, self.per_answer, Reading(item), self.items, self.entries, self.by_source)
        for kind in kinds:
            made = kind.cases(item, context)
            declined = [Decline(item_id=item.id, kind=kind.name, reason=made)] if isinstance(made, str) else []
            outcomes[kind.name] = Outcome(made, declined and (list(context.declines) or declined))
            context.declines.clear()
        return outcomes

    def for_a_worker(self, at: int) -> "Editor":
        """With only one answer, which comes first, and the hallucinated answers that it may borrow from."""
        siblings = [other for other in self.by_source[self.entries[at].source_id] if self.entries[other].hallucinated]
        kept = [at, *siblings[:SIBLINGS_READ]]
        return Editor.of([self.items[n] for n in kept], [self.entries[n] for n in kept], self.seed, self.per_answer)


def _can_be_sent(kind: Kind) -> bool:
    return type(kind).__module__.startswith("perturb.edits.kinds.") and not getattr(kind, "reads_other_items", False)


def _get_ready() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process answers Ctrl-C, and ends its workers
    sys.modules["torch"] = None  # type: ignore[assignment]  # spaCy would import it, for nothing but time and memory
    pipeline()
    gc.freeze()


def _edit_batch(editors: Sequence[Editor], kinds: Sequence[Kind]) -> list[Outcomes]:
    return [editor.outcomes(0, kinds) for editor in editors]


class Workers(NamedTuple):
    pool: Executor
    size: int
    started: Future[list[Outcomes]]

    @property
    def are_ready(self) -> bool:
        return self.started.done() and self.started.exception() is None


def _start_workers(stack: ExitStack) -> Workers | None:
    """One for each other core. Unlike `multiprocessing`, loky does not run the user's script again in each."""
    from joblib.externals import loky  # type: ignore[import-untyped]

    size = min(loky.cpu_count() - 1, MOST_WORKERS)
    if size < 1:
        return None
    try:
        pool = loky.ProcessPoolExecutor(size, initializer=_get_ready, env={"OMP_NUM_THREADS": "1"})
        stack.callback(pool.shutdown, kill_workers=True)
        return Workers(pool, size, pool.submit(_edit_batch, [], []))
    except (OSError, AssertionError, NotImplementedError):  # a sandbox, or a daemon process, may start no others
        return None


def walk(
    editor: Editor, order: Sequence[int], wanting: Callable[[], list[Kind]], share_done: Callable[[], float]
) -> Generator[Outcomes, None, None]:
    """Each answer's outcomes for the kinds that are `wanting` cases, until none is.

    This process edits answers too, and never waits for a worker to start.
    """
    left = deque(order)
    with ExitStack() as stack:
        workers, is_decided, seconds = None, False, list[float]()
        while left and (kinds := wanting()) and not (workers and workers.are_ready):
            started = time.perf_counter()
            yield editor.outcomes(left.popleft(), kinds)
            if not is_decided and any(map(_can_be_sent, kinds)):
                seconds.append(time.perf_counter() - started)
                is_decided = len(seconds) % TIMED_ANSWERS == 0 and _is_worth_sharing(seconds, len(left), share_done())
                workers = _start_workers(stack) if is_decided else None
        if workers:
            yield from _with_workers(editor, left, wanting, workers)


def _is_worth_sharing(seconds: Sequence[float], answers_left: int, share_done: float) -> bool:
    if share_done:
        answers_left = min(answers_left, round(len(seconds) * (1 - share_done) / share_done))
    recent = sorted(seconds[-TIMED_ANSWERS:])[:-2]  # the slowest have loaded libraries
    return answers_left * sum(recent) / len(recent) > WORTH_SHARING


def _with_workers(
    editor: Editor, left: deque[int], wanting: Callable[[], list[Kind]], workers: Workers
) -> Iterator[Outcomes]:
    """Batches queue in order. While the first is unfinished, this process takes the next answer itself."""
    queue = deque[tuple[list[int], Future[list[Outcomes]]]]()
    while (left or queue) and (kinds := wanting()):
        sent = [kind for kind in kinds if _can_be_sent(kind)]
        if queue and (queue[0][1].done() or not left):
            batch, future = queue.popleft()
            done = [Outcomes()] * len(batch) if future.exception() else future.result()  # a failure recurs here
            for at, outcomes in zip(batch, done, strict=True):
                rest = [kind for kind in wanting() if kind.name not in outcomes]
                yield outcomes | (editor.outcomes(at, rest) if rest else {})
        elif sent and sum(not future.done() for _, future in queue) < 2 * workers.size:
            batch = [left.popleft() for _ in range(min(BATCH, len(left)))]
            queue.append((batch, _submitted(workers, [editor.for_a_worker(at) for at in batch], sent)))
        else:
            at, future = left.popleft(), Future()
            future.set_result([editor.outcomes(at, sent)])
            queue.append(([at], future))


def _submitted(workers: Workers, editors: Sequence[Editor], kinds: Sequence[Kind]) -> Future[list[Outcomes]]:
    try:
        return workers.pool.submit(_edit_batch, editors, kinds)
    except RuntimeError as error:  # a worker was killed, say for want of memory
        failed = Future[list[Outcomes]]()
        failed.set_exception(error)
        return failed
