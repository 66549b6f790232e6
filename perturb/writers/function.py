"""A user's own function as a writer: it takes the prompt, and returns the reply."""

import json
from collections.abc import Callable
from pathlib import Path
from traceback import extract_tb
from typing import Any

from pydantic import Field

from perturb.chat.failures import CallFailed
from perturb.errors import PerturbError
from perturb.portable.identity import Identity
from perturb.portable.redaction import describe, redact
from perturb.records import Reply, WriterInfo, digest
from perturb.scoring.detector import Settings
from perturb.scoring.function import Imported
from perturb.scoring.guard import guarded
from perturb.writers.base import CalledWriter, Request


class FunctionSettings(Settings):
    model: str | None = None
    version: str | None = None
    concurrency: int = Field(1, ge=1, le=1024)


class FunctionWriter(CalledWriter):
    def __init__(self, target: str | Callable[..., Any], settings: FunctionSettings) -> None:
        self.function, self.concurrency = Imported(target, "writer", ("prompt",)), settings.concurrency
        self.identity = None if isinstance(target, str) else Identity(target)
        name = target if isinstance(target, str) else getattr(target, "__name__", type(target).__name__)
        parts = self.identity.parts if self.identity else self.function.parts
        fingerprint = digest(name, parts, settings.model, settings.version, length=32)
        self.info = WriterInfo(
            type=name,
            model=settings.model,
            version=settings.version,
            fingerprint=fingerprint,
            file_hash=self.function.code,
        )

    def open(self) -> None:
        self.function.load()

    def close(self) -> None:
        self.function.close()
        if self.identity:
            self.identity.settle()

    @guarded()
    def ask(self, request: Request) -> Reply:
        try:
            result = self.function.caller.call({"prompt": request.prompt})
            if not isinstance(result, str | dict | list):
                raise TypeError(f"return the reply as text, a dict or a list, not {type(result).__name__}")
            return request.reply(text=redact(result if isinstance(result, str) else json.dumps(result)))
        except PerturbError:
            raise
        except (Exception, SystemExit) as error:
            last = extract_tb(error.__traceback__)[-1]
            where = "" if last.filename == __file__ else f" ({Path(last.filename).name}, line {last.lineno})"
            raise CallFailed(describe(error) + where) from None
