"""The far end of `python=`: it imports the function, says what it is, and answers calls, a line of JSON each."""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Mapping
from importlib import metadata
from threading import Lock, Thread
from typing import Any

from .calling import Caller, File, NoSuchFunction, Unusable, first_line
from .identity import Identity
from .printing import redacted_printing
from .redaction import describe, redact


def _end_with_perturb(lifeline: int, *others: int) -> None:
    """A process of its own waits for the lifeline to close: a thread could not act while C code hangs."""
    if os.fork() == 0:
        for descriptor in (1, 2, *others):
            os.close(descriptor)
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)
    os.close(lifeline)


def _plain(value: Any) -> Any:
    """For what JSON has no form of: NumPy's and torch's values, records, and other mappings."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(type(value), "model_dump"):
        return value.model_dump()
    return dict(value) if isinstance(value, Mapping) else str(value)


def _answer(caller: Caller, request: dict[str, Any]) -> str:
    try:
        result = caller.call(request["input"])
        is_verdict = (type(result).__module__, type(result).__name__) == ("perturb.records.verdict", "Verdict")
        if hasattr(result, "item"):
            result = result.item()
        plain = json.loads(json.dumps(result, default=_plain))
        # Only this process knows the keys that the function has loaded itself, as from a .env file.
        return json.dumps({"id": request["id"], "verdict" if is_verdict else "result": redact(plain)})
    except BaseException as error:
        return json.dumps({"id": request["id"], "verdict": {"error": describe(error)}})


@redacted_printing()
def main(filename: str, name: str, concurrency: str, *descriptors: str) -> None:
    incoming, outgoing, lifeline = map(int, descriptors)
    _end_with_perturb(lifeline, incoming, outgoing)
    packages = sorted(f"{one.metadata['Name']} {one.version}" for one in metadata.distributions())
    with open(incoming, encoding="ascii") as requests, open(outgoing, "w", encoding="ascii") as replies:
        one_writer = Lock()

        def send(line: str) -> None:
            with one_writer:
                print(line, file=replies, flush=True)

        try:
            file = File(filename)
            caller = Caller(file.function(name))
        except Unusable as error:
            return send(json.dumps({"id": 0, "unusable": str(error)}))
        except NoSuchFunction as error:
            return send(json.dumps({"id": 0, "functions": error.args}))
        parts = Identity(caller.function, file.files()).parts
        interpreter = [sys.prefix, sys.version, packages]
        send(json.dumps({"id": 0, "parts": parts, "about": first_line(caller.function), "interpreter": interpreter}))
        caller.start()
        for line in requests:
            if concurrency == "1":  # in the main thread, which signals and some libraries need
                send(_answer(caller, json.loads(line)))
            else:
                Thread(target=lambda line=line: send(_answer(caller, json.loads(line))), daemon=True).start()
