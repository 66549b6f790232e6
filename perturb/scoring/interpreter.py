"""A user's function in another interpreter, where a crash or a hang costs one input."""

import io
import json
import os
import shutil
import signal
import subprocess
import sys
import weakref
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

from perturb import portable
from perturb.errors import BadInput, Unavailable, unknown
from perturb.portable.redaction import redact
from perturb.records import High, Input, Verdict, digest
from perturb.scoring.function import FunctionSettings, Returning

CALL_SECONDS = 300
LEAST_IMPORT_SECONDS = 60
EXIT_SECONDS = 2
# It loads `portable` by its path, so that nothing else of ours, nor the working folder, can shadow a package there.
START = """import sys
if sys.version_info < (3, 8): sys.exit("python= needs Python 3.8 or later.")
sys.path[:] = filter(None, sys.path)
from importlib import import_module, util
spec = util.spec_from_file_location("perturb_portable", sys.argv[1])
sys.modules[spec.name] = util.module_from_spec(spec)
arguments, sys.argv = sys.argv[2:], sys.argv[2:3]
import_module("perturb_portable.serving").main(*arguments)
"""


class Lost(Exception):
    """The process ended, or was ended, before it replied."""


class Process:
    """One interpreter, with all that it starts. What it prints is redacted, and goes to our stderr."""

    def __init__(self, python: str, arguments: Sequence[str]) -> None:
        (their_requests, requests), (replies, their_replies), (their_lifeline, lifeline) = (os.pipe() for _ in range(3))
        theirs = (their_requests, their_replies, their_lifeline)
        try:
            self.process = subprocess.Popen(
                [python, "-u", "-c", START, portable.__file__, *arguments, *map(str, theirs)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=theirs,
                start_new_session=True,
            )
        except OSError as error:
            for descriptor in (requests, replies, lifeline):
                os.close(descriptor)
            raise BadInput(f"python={python} cannot be started ({error.strerror}).") from error
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        self.greeting: Future[dict[str, Any]] = Future()
        self.waiting, self.numbers, self.lock = {0: self.greeting}, count(1), Lock()
        self.outbox: SimpleQueue[str | None] = SimpleQueue()
        self.ended = False
        self.relay = Thread(target=self._relay, daemon=True)
        self.relay.start()
        for job, descriptor in ((self._write, requests), (self._read, replies), (self._watch, lifeline)):
            Thread(target=job, args=(descriptor,), daemon=True).start()

    def ask(self, one: Input) -> Future[dict[str, Any]]:
        reply: Future[dict[str, Any]] = Future()
        with self.lock:
            if self.ended:
                raise Lost(self._fate())
            self.waiting[number := next(self.numbers)] = reply
        self.outbox.put(json.dumps({"id": number, "input": one.model_dump(mode="json")}))
        return reply

    def wait(self, reply: Future[dict[str, Any]], seconds: float) -> dict[str, Any]:
        try:
            return reply.result(seconds)
        except TimeoutError:
            self.end(patience=0)
            raise Lost(f"gave no result within {seconds:g} seconds (timeout=)") from None

    def end(self, patience: float = EXIT_SECONDS) -> None:
        self.ended = True
        self.outbox.put(None)
        try:
            self.process.wait(patience)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.relay.join(EXIT_SECONDS)

    def _fate(self) -> str:
        status = self.process.wait()
        return f"was ended by a signal ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"

    def _relay(self) -> None:
        """Pass its output on by lines. A progress bar ends its lines with a carriage return alone."""
        assert self.process.stdout
        with io.TextIOWrapper(self.process.stdout, errors="replace", newline="") as lines:
            for line in lines:
                with suppress(OSError, ValueError):  # With our stderr closed, it must still be able to print.
                    print(redact(line), end="", file=sys.stderr, flush=True)

    def _write(self, descriptor: int) -> None:
        with suppress(BrokenPipeError), open(descriptor, "w", encoding="ascii") as requests:
            for line in iter(self.outbox.get, None):
                print(line, file=requests, flush=True)

    def _read(self, descriptor: int) -> None:
        with open(descriptor, "rb") as replies, suppress(ValueError, KeyError):  # a last line, torn by a crash
            for reply in map(json.loads, replies):
                self.waiting.pop(reply["id"]).set_result(reply)
        with self.lock:
            self.end()
        for unanswered in self.waiting.values():
            unanswered.set_exception(Lost(self._fate()))

    def _watch(self, lifeline: int) -> None:
        """The lifeline closes here or when we die, and with it ends whatever the function has started."""
        self.process.wait()
        os.close(lifeline)


class Elsewhere(Returning):
    """Calls share one process. If it is lost under several, each is tried alone, so that only the culprit fails."""

    def __init__(self, target: str, settings: FunctionSettings, high: High | None) -> None:
        super().__init__(settings, high)
        if os.name != "posix":
            raise BadInput("python= needs Linux, macOS or WSL.")
        python = shutil.which(os.path.expanduser(settings.python or ""))
        if python is None:
            raise BadInput(f"python={settings.python} is not a program. Name an interpreter, such as venv/bin/python.")
        self.python, self.timeout = os.path.abspath(python), settings.timeout or CALL_SECONDS
        self.filename, _, self.name = target.rpartition(":")
        self.shared, self.alone = Lock(), Lock()
        self.processes: dict[Lock, Process] = {}
        weakref.finalize(self, _end_all, self.processes)
        self.parts, self.closed = self._start(self.shared), False

    def load(self) -> None:
        self.closed = False

    def close(self) -> None:
        self.closed = True
        _end_all(self.processes)

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self._score(one) for one in inputs]

    def _score(self, one: Input) -> Verdict:
        try:
            reply = self._reply(one)
        except Lost as fate:
            return Verdict(error=f"the function's interpreter {fate}")
        return Verdict.model_validate(reply["verdict"]) if "verdict" in reply else self.verdict(reply["result"])

    def _reply(self, one: Input) -> dict[str, Any]:
        with self.shared:
            process = self._running(self.shared)
        try:
            return process.wait(process.ask(one), self.timeout)
        except Lost:
            if self.concurrency == 1:
                raise
        with self.alone:
            process = self._running(self.alone)
            return process.wait(process.ask(one), self.timeout)

    def _running(self, use: Lock) -> Process:
        if self.closed:  # a call that was in flight at Ctrl-C must not start it again
            raise Lost("was closed")
        if use not in self.processes or self.processes[use].ended:
            parts = self._start(use)
            # Values may differ by chance, as a time does; the files and the environment are what could be edited.
            if any(parts.get(name) != known for name, known in self.parts.items() if not name.isidentifier()):
                self.processes[use].end()
                raise Unavailable(f"{self.filename}, or its environment, changed while it was scoring.")
        return self.processes[use]

    def _start(self, use: Lock) -> dict[str, str]:
        process = self.processes[use] = Process(self.python, [self.filename, self.name, str(self.concurrency)])
        try:
            greeting = process.wait(process.greeting, max(self.timeout, LEAST_IMPORT_SECONDS))
        except Lost as fate:
            raise BadInput(f"python={self.settings.python} {fate} while it imported {self.filename}.") from None
        if "unusable" in greeting:
            raise BadInput(f"{greeting['unusable']} (python={self.settings.python})")
        if "functions" in greeting:
            raise unknown(f"function in {self.filename}:", self.name, greeting["functions"])
        self.about = greeting["about"]
        return {**greeting["parts"], "the interpreter or its packages": digest(greeting["interpreter"], length=16)}


def _end_all(processes: dict[Lock, Process]) -> None:
    while processes:
        processes.popitem()[1].end()
