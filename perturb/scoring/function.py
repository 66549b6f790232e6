"""A user's own function as a detector."""

import asyncio
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from threading import Thread
from typing import Any

from pydantic import Field, ValidationError

from perturb.errors import BadInput, brief, unknown
from perturb.records import High, Input, Verdict, digest
from perturb.scoring import detector

ARGUMENTS = ("question", "passages", "answer")


def import_function(target: str) -> Callable[..., Any]:
    """The function that `path/to/file.py:name` names. Its file may import its neighbours."""
    filename, _, name = target.rpartition(":")
    path = Path(filename).expanduser().resolve()
    spec = importlib.util.spec_from_file_location(f"perturb_user_{digest(str(path))}", path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise BadInput(f"No such file: {filename}. Write the detector as path/to/file.py:function.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise BadInput(f"{filename} failed on import: {brief(error)}") from error
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        raise unknown(f"function in {filename}:", name, (k for k, v in vars(module).items() if inspect.isfunction(v)))
    return function


def _code(function: Callable[..., Any]) -> str | None:
    """A hash of the file that defines it or, in a notebook, of its own text."""
    try:
        path = Path(inspect.getfile(inspect.unwrap(function)))
        return digest(path.read_bytes().hex() if path.is_file() else inspect.getsource(function))
    except (OSError, TypeError):
        return None


class Function(detector.Traits):
    """Calls `function(question=, passages=, answer=)`, which may be async, and may also take `passage_ids`."""

    class Settings(detector.Settings):
        concurrency: int = Field(1, ge=1, le=1024)

    def __init__(self, function: Callable[..., Any], settings: Settings, high: High | None) -> None:
        self.function, self.settings, self.concurrency = function, settings, settings.concurrency
        self.stated_high, self.code = high, _code(function)
        self.high = high or "unsupported"
        self.loop: asyncio.AbstractEventLoop | None = None
        signature = inspect.signature(function)
        self.arguments = (*ARGUMENTS, "passage_ids") if "passage_ids" in signature.parameters else ARGUMENTS
        try:
            signature.bind(**dict.fromkeys(self.arguments))
        except TypeError as error:
            raise BadInput(f"A detector function must take (question, passages, answer): {error}.") from error

    def load(self) -> None:
        # One loop for all calls: async clients are bound to the loop that they first ran on.
        self.loop = loop = asyncio.new_event_loop()

        def serve() -> None:
            loop.run_forever()
            loop.close()

        Thread(target=serve, daemon=True).start()

    def close(self) -> None:
        if self.loop:
            self.loop.call_soon_threadsafe(self.loop.stop)

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self._verdict(self._call(one)) for one in inputs]

    def _call(self, one: Input) -> Any:
        fields = one.model_dump(mode="json")
        result = self.function(**{name: fields[name] for name in self.arguments})
        if inspect.iscoroutine(result) and self.loop:
            return asyncio.run_coroutine_threadsafe(result, self.loop).result()
        return result

    def _verdict(self, result: Any) -> Verdict:
        if isinstance(result, Verdict):
            return result
        fields = dict(result) if isinstance(result, Mapping) else {"score": result}
        if "score" not in fields and isinstance(fields.get("supported"), bool):
            fields["score"] = fields["supported"] == (self.high == "supported")
        elif self.stated_high is None and "error" not in fields:
            raise BadInput(
                "The function returns a bare score, so say what a high one (or True) means: "
                "add high=unsupported or high=supported to the detector."
            )
        if hasattr(fields.get("score"), "item"):  # a NumPy or torch scalar
            fields["score"] = fields["score"].item()
        try:
            return Verdict.model_validate(fields)
        except ValidationError as error:
            return Verdict(error=f"unusable result: {error.errors()[0]['msg']}", raw=repr(result)[:2000])
