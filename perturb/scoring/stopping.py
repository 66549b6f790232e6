"""The one rule that stops a checker which fails on every input, whatever the cause."""

from collections.abc import Callable, Sequence

from perturb.errors import Unavailable
from perturb.records import Input, Verdict
from perturb.scoring.plan import Job, by_source

FAILURES_IN_A_ROW, CONTROLS = 4, 6


class FailureWatch:
    """After several failures in a row, it tries control inputs, and sets `stop` if those all fail too.

    Failures in a row prove little, since the inputs of one source come together and may all be too long, or filtered.
    The controls are an input that has been scored before, the shortest one left, and some from other sources.
    """

    def __init__(self, name: str, pending: Sequence[Job], score: Callable[[Input], Verdict]) -> None:
        self.stop: Unavailable | None = None
        self._name, self._pending, self._score = name, pending, score
        self._scored = pending[0].control if pending else None
        self._finished: set[int] = set()
        self._in_a_row, self._patience = 0, FAILURES_IN_A_ROW

    def note(self, batch: Sequence[Job], verdicts: Sequence[Verdict]) -> None:
        self._finished.update(map(id, batch))
        for job, verdict in zip(batch, verdicts, strict=True):
            if verdict.error is None:
                self._scored, self._in_a_row, self._patience = job.input, 0, FAILURES_IN_A_ROW
            else:
                self._in_a_row += 1
        if self.stop or self._in_a_row < self._patience or len(self._pending) - len(self._finished) <= CONTROLS:
            return
        if any(self._score(control).error is None for control in self._controls()):
            self._patience = 2 * self._in_a_row
        else:
            self.stop = Unavailable(
                f"{self._name} failed on {self._in_a_row + CONTROLS} inputs in a row, so it was stopped: "
                f"{verdicts[-1].error}"
            )

    def _controls(self) -> list[Input]:
        left = [job for job in self._pending if id(job) not in self._finished]
        shortest = min(left, key=lambda job: len(job.input.answer) + sum(map(len, job.input.passages)))
        one_per_source = [group[0] for group in by_source(left)]
        choices = one_per_source if len(one_per_source) >= CONTROLS else left
        spread = [choices[-1 - step * len(choices) // CONTROLS] for step in range(CONTROLS)]
        controls = [self._scored] if self._scored else []
        return [*controls, shortest.input, *(job.input for job in spread)][:CONTROLS]
