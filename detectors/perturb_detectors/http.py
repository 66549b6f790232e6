"""Any service that takes JSON and answers with a score."""

import json
import math
from collections.abc import Sequence
from typing import Annotated, Any
from urllib.parse import urlsplit

import jmespath
from pydantic import AfterValidator, Field

from perturb.errors import BadInput
from perturb.records import Input, Verdict, digest
from perturb.scoring import detector
from perturb_detectors.templates import fields, fill_json, json_setting, placeholders
from perturb_detectors.transport import SECRET_NAME, VARIABLE, CallFailed, Transport, checked_url

DEFAULT_BODY = '{"question": "{{question}}", "passages": "{{passages}}", "answer": "{{answer}}"}'


def _path(expression: str) -> str:
    jmespath.compile(expression)  # its errors are ValueErrors
    return expression


class Http(detector.Traits):
    """POST a JSON template to a URL, and read the score at a path."""

    class Settings(detector.Settings):
        url: Annotated[str, AfterValidator(checked_url)]
        body: str = DEFAULT_BODY
        score: Annotated[str, AfterValidator(_path)] = "score"
        reason: Annotated[str, AfterValidator(_path)] | None = None
        headers: str = "{}"
        min: float | None = None
        max: float | None = None
        concurrency: int = Field(1, ge=1, le=1024)
        timeout: float = Field(60, gt=0)
        retries: int = Field(3, ge=0, le=10)

    def __init__(self, settings: Settings) -> None:
        self.settings, self.concurrency = settings, settings.concurrency
        self.host = self.model = urlsplit(settings.url).netloc.rpartition("@")[2]
        self.template = json_setting(settings.body, "body")
        self.revision = digest(self.template)
        used = set(placeholders(json.dumps(self.template), "body="))
        self.sees_passage_labels = bool(used & {"source", "passages", "passage_ids"})
        self.headers = json_setting(settings.headers, "headers")
        if not isinstance(self.headers, dict) or not all(isinstance(value, str) for value in self.headers.values()):
            raise BadInput("headers= must be a JSON object of strings.")
        for name, value in self.headers.items():
            if SECRET_NAME.search(name) and not VARIABLE.search(value):
                raise BadInput(f"The header {name} would be saved with the run. Export its key, and write ${{NAME}}.")

    def load(self) -> None:
        self.transport = Transport(self.settings.url, self.headers, self.settings.timeout, self.settings.retries)

    def close(self) -> None:
        self.transport.close()

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self._score(one) for one in inputs]

    def _score(self, one: Input) -> Verdict:
        try:
            raw = self.transport.post(fill_json(self.template, fields(one)))
        except CallFailed as failure:
            return Verdict(error=str(failure), raw=failure.body)
        settings = self.settings
        try:
            reply = json.loads(raw)
            score: Any = float(jmespath.search(settings.score, reply))
        except (TypeError, ValueError):
            return Verdict(error=f"the reply has no number at score={settings.score}: {raw[:200]}", raw=raw)
        too_low, too_high = (
            settings.min is not None and score < settings.min,
            settings.max is not None and score > settings.max,
        )
        if not math.isfinite(score) or too_low or too_high:
            return Verdict(error=f"the score {score} is out of range", raw=raw)
        reason = jmespath.search(settings.reason, reply) if settings.reason else None
        return Verdict(score=score, reason=None if reason is None else str(reason), raw=raw)
