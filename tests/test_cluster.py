"""What a run learns from Dask workers, and what happens when they go."""

import threading
from pathlib import Path

import dask
import pytest
from distributed import LocalCluster

import perturb
from perturb import Verdict
from perturb.errors import Unavailable
from perturb.scoring import cluster as scoring
from perturb.scoring.spec import prepare
from tests.helpers import plans, text
from tests.pairs import audit, command, returning, scores, write
from tests.server import Reply, chat


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "processes": False}
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "1s"}),
        LocalCluster(n_workers=1, threads_per_worker=1, **options) as running,
    ):
        yield running


def test_a_judges_adaptations_on_a_worker_are_recorded(cluster, server):
    server.script = [Reply({"error": "temperature is not supported"}, 400), chat('{"supported": true}')]
    run = audit(f"judge url={server.url} model=m", scheduler=cluster.scheduler_address)
    (adaptation,) = run.manifest["detectors"][0]["adaptations"]
    assert "temperature" in adaptation
    assert not scoring._loaded


@pytest.mark.parametrize("what_goes", ["workers", "scheduler"])
def test_a_cluster_that_goes_stops_the_run_with_what_was_scored(cluster, cli, server, monkeypatch, what_goes):
    monkeypatch.setattr(scoring, "WAIT_FOR_WORKER_SECONDS", 0.3)
    monkeypatch.setattr(scoring, "SECONDS_BETWEEN_LOOKS", 0.05)
    monkeypatch.setattr(scoring, "CONNECT_SECONDS", 1)
    fine, gone = chat('{"supported": false}'), threading.Event()

    def go(request):
        while not Path("run/verdicts.jsonl").exists():
            gone.wait(0.01)
        (worker,) = cluster.workers.values()
        if what_goes == "workers":
            cluster.sync(worker.close, executor_wait=False)
        else:
            cluster.sync(cluster.scheduler.close)
        return fine

    server.script = [fine, fine, fine, fine, go, fine]
    words = command(f"judge url={server.url} model=m", "--out", "run", "--scheduler", cluster.scheduler_address)
    printed = cli(*words, status=3).stderr
    expected = {"workers": "Waiting 0.3 seconds for one", "scheduler": "failed"}[what_goes]
    assert expected in printed
    assert "What was scored is saved" in printed
    assert scores(perturb.score("run")) == {1}


def test_a_checker_that_fails_on_every_input_is_stopped(cluster, server):
    server.script = [chat("It depends.")]
    with pytest.raises(Unavailable, match="in a row"):
        audit(f"judge url={server.url} model=m", data=plans(40), scheduler=cluster.scheduler_address)
    assert len(server.requests) < 20


def test_a_worker_with_other_code_is_refused():
    write("check.py", returning(1))
    prepared = prepare("check.py:check high=unsupported")
    (same,), _ = scoring._task("first", prepared.recipe, prepared.info, [text("a")])
    assert same == Verdict(score=1, seconds=same.seconds)
    write("check.py", returning(0))
    with pytest.raises(Unavailable, match=r"another revision of check \(.*check\.py"):
        scoring._task("second", prepared.recipe, prepared.info, [text("a")])
