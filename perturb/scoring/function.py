"""A user's own function as a detector."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator

from perturb.errors import BadInput, unknown
from perturb.portable.calling import ARGUMENTS, Caller, File, NoSuchFunction, Unusable, first_line
from perturb.portable.identity import Identity
from perturb.portable.redaction import redact
from perturb.records import High, Input, Verdict, digest
from perturb.scoring.detector import Settings, Traits


class FunctionSettings(Settings):
    concurrency: int = Field(1, ge=1, le=1024)
    python: str | None = Field(None, min_length=1)
    timeout: float | None = Field(None, gt=0, le=1e6)

    @model_validator(mode="after")
    def _only_a_process_can_be_stopped(self) -> Self:
        if self.timeout and not self.python:
            raise ValueError(
                "timeout= applies only with python=, since a call in perturb's own process cannot be ended"
            )
        return self


class Returning(Traits):
    """What a function is, wherever it runs: its settings, and how its results are read."""

    parts: dict[str, str]
    about: str | None

    def __init__(self, settings: FunctionSettings, high: High | None) -> None:
        self.settings, self.concurrency = settings, settings.concurrency
        self.stated_high, self.high = high, high or "unsupported"
        self.reversible = high is not None

    def verdict(self, result: Any) -> Verdict:
        if isinstance(result, Verdict):
            return result
        fields = dict(result) if isinstance(result, Mapping) else {"score": result}
        if error := fields.pop("error", None):
            fields |= {"error": str(error), "score": None}
        elif fields.get("score") is None and isinstance(supported := _scalar(fields.get("supported")), bool):
            fields["score"] = supported == (self.high == "supported")
        elif self.stated_high is None:
            raise BadInput(
                "The function returns a bare score, so say what a high one (or True) means: "
                "add high=unsupported or high=supported to the detector."
            )
        try:
            return Verdict.model_validate(fields | {"score": _scalar(fields.get("score"))})
        except ValidationError as error:
            first = error.errors()[0]
            wanted = (
                first["msg"]
                if first["loc"]
                else "return a number or a bool, or a dict with one as its score or supported"
            )
            return Verdict(error=f"unusable result {redact(repr(result))[:80]}: {wanted}", raw=repr(result))


def _scalar(value: Any) -> Any:
    """A NumPy or torch scalar as Python's own."""
    return value.item() if hasattr(value, "item") else value


def _file_hash(function: Callable[..., Any]) -> str | None:
    """Return a hash of the file that defines a function or, in a notebook, of its own text."""
    try:
        path = Path(inspect.getfile(inspect.unwrap(function)))
        return digest(path.read_bytes().hex() if path.is_file() else inspect.getsource(function))
    except (OSError, TypeError):
        return None


class Imported:
    """A function in this process: the one given, or the one that `path/to/file.py:name` names."""

    def __init__(self, target: str | Callable[..., Any], role: str, arguments: tuple[str, ...]) -> None:
        self.file: File | None = None
        self.parts: dict[str, str] = {}
        try:
            self.caller = Caller(self._imported(target) if isinstance(target, str) else target, role, arguments)
        except Unusable as error:
            raise BadInput(str(error)) from error
        self.code = _file_hash(self.caller.function)

    def _imported(self, target: str) -> Callable[..., Any]:
        filename, _, name = target.rpartition(":")
        self.file = File(filename)
        try:
            function = self.file.function(name)
            self.parts = Identity(function, self.file.files()).parts
        except NoSuchFunction as error:
            raise unknown(f"function in {filename}:", name, error.args) from None
        finally:
            self.file.leave()
        return function

    def load(self) -> None:
        if self.file:
            self.file.enter()
        self.caller.start()

    def close(self) -> None:
        self.caller.stop()
        if self.file:
            self.file.leave()


class Function(Imported, Returning):
    def __init__(self, target: str | Callable[..., Any], settings: FunctionSettings, high: High | None) -> None:
        Returning.__init__(self, settings, high)
        Imported.__init__(self, target, "detector", ARGUMENTS)
        self.about = first_line(self.caller.function)

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self.verdict(self.caller.call(one.model_dump(mode="json"))) for one in inputs]
