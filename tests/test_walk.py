"""Worker processes change nothing but the time."""

import pytest
from joblib.externals import loky

from perturb.data.load import load
from perturb.edits import walk
from perturb.edits.catalogue import catalogue
from perturb.edits.generate import make_cases

DEMO = list(load("demo")[0])


def generated(n):
    class Own:
        """A local class, which the standard pickle could not send."""

        name, seen = "own", []

        def cases(self, item, context):
            self.seen.append(item.id)
            return "nothing to edit"

    declines, kinds = [], catalogue() | {"own": Own()}
    made = make_cases(DEMO, [item.entry for item in DEMO], kinds, n=n, seed=3, on_decline=declines.append)
    return made, declines, Own.seen


@pytest.fixture
def batches(monkeypatch):
    """The futures of the batches that are sent to a worker, which is started early and waited for."""
    start, submit, sent = walk._start_workers, walk._submitted, []

    def started(stack):
        workers = start(stack)
        workers.started.result()
        return workers

    monkeypatch.setattr(loky, "cpu_count", lambda: 2)
    monkeypatch.setattr(walk, "_start_workers", started)
    monkeypatch.setattr(walk, "_submitted", lambda *arguments: sent.append(submit(*arguments)) or sent[-1])
    return sent


@pytest.mark.parametrize("n", [None, 15])
def test_the_cases_are_the_same_with_a_worker(n, batches, monkeypatch):
    monkeypatch.setattr(walk, "WORTH_SHARING", float("inf"))
    alone = generated(n)
    assert not batches
    monkeypatch.setattr(walk, "WORTH_SHARING", 0)
    assert generated(n) == alone
    assert batches[0].result()


def test_the_share_of_a_worker_that_dies_is_done_here(batches, monkeypatch):
    monkeypatch.setattr(walk, "WORTH_SHARING", float("inf"))
    alone = generated(None)
    monkeypatch.setattr(walk, "WORTH_SHARING", 0)
    monkeypatch.setattr(walk, "_edit_batch", lambda editors, kinds: editors and __import__("os")._exit(1))
    assert generated(None) == alone
    assert batches[0].exception()
