"""Doing less, and losing nothing."""

import errno
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

import perturb
from perturb import Verdict
from perturb.errors import BadInput
from perturb.scoring.cache import cache_path
from perturb.store import folder
from perturb.store.folder import Folder
from tests.helpers import COMMAND, in_new_process, write_rows

ROWS = [
    {"id": f"{n}{edit}", "context": f"source {n % 5}", "answer": "right" + "!" * n, "edited_answer": edit + "?" * n}
    for n in range(10)
    for edit in ("wrong", "false")
]
AUDIT = {"data": "pairs.jsonl", "kinds": "given", "n": "all"}
WORDS = ["run", "--data", "pairs.jsonl", "--kind", "given", "--n", "all"]
TEXTS = 30
SLOW = """
import os, time, zlib
def check(question, passages, answer):
    with open({log!r}, "a") as log:
        log.write(f"{{os.getpid()}}\\n")
    time.sleep(0.03)
    return zlib.crc32(answer.encode()) % 100 / 100
"""


class Counting:
    version = "1"

    def __init__(self, revision="a"):
        self.revision, self.seen, self.loads = revision, [], 0

    def load(self):
        self.loads += 1

    def score(self, inputs):
        self.seen += inputs
        return [Verdict(score=len(one.answer) % 7 / 7) for one in inputs]


@pytest.fixture(autouse=True)
def pairs(isolated):
    write_rows("pairs.jsonl", ROWS)


@pytest.fixture
def saved():
    return perturb.run(detectors="regex", out="run", **AUDIT)


@pytest.fixture
def slow(tmp_path):
    Path("slow.py").write_text(SLOW.format(log=str(tmp_path / "calls")))
    Path("calls").touch()
    return f"{tmp_path}/slow.py:check high=unsupported"


def calls():
    return Path("calls").read_text().split()


def wait_for_calls(count):
    deadline = time.monotonic() + 120
    while len(calls()) < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_each_input_is_scored_once_and_a_later_run_loads_nothing():
    first, again, renamed, revised, uncached = Counting(), Counting(), Counting(), Counting("b"), Counting()
    run = perturb.run(detectors=[first], **AUDIT)
    assert len(first.seen) == len({one.key for one in first.seen}) == TEXTS
    assert perturb.run(detectors=[again], **AUDIT).summary["results"] == run.summary["results"]
    perturb.run(detectors=[(renamed, "name=other threshold=0.9")], **AUDIT)
    perturb.run(detectors=[revised], **AUDIT)
    perturb.run(detectors=[uncached], cache=False, **AUDIT)
    assert [detector.loads for detector in (first, again, renamed, revised, uncached)] == [1, 0, 0, 1, 1]


def test_inputs_of_one_source_come_together():
    perturb.run(detectors=[detector := Counting()], **AUDIT)
    sources = [one.passages for one in detector.seen]
    assert sum(a != b for a, b in zip(sources, sources[1:], strict=False)) == len(set(sources)) - 1  # noqa: RUF007


@pytest.mark.parametrize(("version", "times"), [("", 2), ("version=1", 1)])
def test_a_function_is_cached_only_with_a_version(slow, version, times):
    for _ in range(2):
        perturb.run(detectors=f"{slow} {version}", **AUDIT)
    assert len(calls()) == TEXTS * times


def test_the_cache_can_be_seen_cleared_and_survives_corruption(cli, caplog):
    cache_path().write_bytes(b"not a database" * 100)
    perturb.run(detectors=[detector := Counting()], **AUDIT)
    assert "set aside" in caplog.text
    assert len(list(cache_path().parent.glob("*.corrupt-*"))) == 1
    assert f"{len(detector.seen)} scores" in cli("cache", "info").stdout
    assert " 0 scores" in cli("cache", "clear").stdout


def test_a_dry_run_counts_calls_and_makes_none_and_max_calls_can_be_resumed(cli, server):
    words = [*WORDS, "--detector", f"judge url={server.url} model=m concurrency=4", "--out", "run"]
    (plan,) = json.loads(cli(*words, "--dry-run", "--json").stdout)["detectors"]
    assert plan["host"] == f"127.0.0.1:{server.server_port}"
    assert not server.requests
    assert not Path("run").exists()
    assert "left to score" in cli(*words, "--max-calls", "7", status=3).stderr
    assert len(server.requests) == 7
    cli(*words)
    assert len(server.requests) == plan["calls"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_goes_on_to_the_same_results(slow, cli, stop):
    words = [*WORDS, "--detector", slow, "--out", "run"]
    # A shell's background job ignores Ctrl-C, and its children inherit that.
    with subprocess.Popen(
        [*COMMAND, *words], stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        wait_for_calls(5)
        process.send_signal(stop)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode in (130, -signal.SIGKILL)
    with Path("run/verdicts.jsonl").open("a") as file:
        file.write('{"detector": "check", "case_')
    cli(*words)
    broken, total = len(calls()), perturb.run(detectors=slow, out="whole", **AUDIT)
    assert broken - (len(calls()) - broken) <= 1
    assert perturb.load_run("run").summary["results"] == total.summary["results"]


def test_a_full_disk(cli, monkeypatch):
    append, room = folder.append_lines, [5]

    def fill(path, lines):
        if not room[0]:
            with path.open("a") as file:
                file.write(next(iter(lines))[:30])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        room[0] -= 1
        append(path, lines)

    with monkeypatch.context() as patch:
        patch.setattr(folder, "append_lines", fill)
        with pytest.raises(perturb.PerturbError, match="No space left"):
            perturb.run(detectors=[Counting()], out="run", cache=False, **AUDIT)
    resumed = perturb.run(detectors=[rest := Counting()], out="run", cache=False, **AUDIT)
    whole = perturb.run(detectors=[every := Counting()], cache=False, **AUDIT)
    assert len(rest.seen) == len(every.seen) - 5
    assert perturb.load_run("run").summary["results"] == resumed.summary["results"] == whole.summary["results"]


def test_a_run_killed_before_its_cases_were_written(saved):
    for name in ("verdicts.jsonl", "summary.json"):
        Path("run", name).unlink()
    Path("run/cases.jsonl").rename("run/cases.jsonl.partial")
    again = perturb.run(detectors="regex", out="run", **AUDIT)
    assert again.summary["results"] == saved.summary["results"]


def test_a_second_process_on_a_run_is_refused(saved):
    with Folder("run").writing():
        done = in_new_process("score", "run")
    assert (done.returncode, "Another process" in done.stderr) == (2, True)


def test_two_runs_share_the_cache(slow, cli):
    both = [subprocess.Popen([*COMMAND, *WORDS, "--detector", f"{slow} version=1", "--out", name]) for name in "ab"]
    assert [process.wait() for process in both] == [0, 0]
    before = len(calls())
    cli(*WORDS, "--detector", f"{slow} version=1")
    assert len(calls()) == before


def test_unknown_fields_are_ignored_but_a_newer_format_or_damage_is_refused(saved):
    manifest, cases = Path("run/manifest.json"), Path("run/cases.jsonl")
    cases.write_text(cases.read_text().replace('{"id"', '{"later": 1, "id"'))
    assert perturb.load_run("run").cases == saved.cases
    cases.write_text(cases.read_text()[:-40])
    with pytest.raises(BadInput, match="is damaged"):
        perturb.load_run("run")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(BadInput, match="in format 99"):
        perturb.load_run("run")


def test_a_cluster_that_loses_a_worker_gives_the_local_results(slow):
    from concurrent.futures import ThreadPoolExecutor

    from distributed import LocalCluster

    audit = AUDIT | {"detectors": [slow, "regex"]}
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 2, "threads_per_worker": 1}
    with LocalCluster(**options) as cluster, ThreadPoolExecutor(1) as thread:
        running = thread.submit(perturb.run, scheduler=cluster.scheduler_address, out="far", **audit)
        wait_for_calls(8)
        victim = int(calls()[-1])
        assert victim in {worker.pid for worker in cluster.workers.values()}
        os.kill(victim, signal.SIGKILL)
        far = running.result(timeout=120)
    assert str(os.getpid()) not in calls()
    assert far.summary["results"] == perturb.run(out="near", **audit).summary["results"]
