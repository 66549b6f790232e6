"""Any service that takes JSON and answers with a score."""

import json
import math
from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, Field

from perturb.chat.endpoint import Endpoint, checked_url
from perturb.chat.failures import CallFailed, Refused, Trial
from perturb.chat.settings import headers_setting, json_setting
from perturb.chat.transport import Transport
from perturb.records import Input, Verdict, digest
from perturb.scoring import detector
from perturb_detectors.reply_path import ReplyPath
from perturb_detectors.templates import fields, fill_json, placeholders

DEFAULT_BODY = '{"question": "{{question}}", "passages": "{{passages}}", "answer": "{{answer}}"}'


class Http(detector.Traits):
    """POST a JSON template to a URL, and read the score at a path."""

    class Settings(detector.Settings):
        url: Annotated[str, AfterValidator(checked_url)]
        body: str = DEFAULT_BODY
        score: str = "score"
        reason: str | None = None
        headers: str = "{}"
        min: float | None = None
        max: float | None = None
        concurrency: int = Field(1, ge=1, le=1024)
        timeout: float = Field(60, gt=0)
        retries: int = Field(3, ge=0, le=10)

    def __init__(self, settings: Settings) -> None:
        self.settings, self.concurrency = settings, settings.concurrency
        template = json_setting(settings.body, "body")
        self.endpoint = Endpoint(settings.url, headers_setting(settings.headers), template)
        self.host = self.model = self.endpoint.host
        self.score_path = ReplyPath(settings.score, "score")
        self.reason_path = ReplyPath(settings.reason, "reason") if settings.reason else None
        paths_in_files = [path.expression for path in (self.score_path, self.reason_path) if path and path.in_a_file]
        self.revision = digest(template, *self.endpoint.choices(), *paths_in_files)
        used = set(placeholders(json.dumps(template), "body="))
        self.sees_passage_labels = bool(used & {"source", "passages", "passage_ids"})

    def load(self) -> None:
        self.target = self.endpoint.resolve()
        self.transport = Transport(self.target, self.settings.timeout, self.settings.retries)
        self.trial = Trial(self.target.host)

    def close(self) -> None:
        self.transport.close()

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self._score(one) for one in inputs]

    def _score(self, one: Input) -> Verdict:
        try:
            body = self.transport.post(fill_json(self.target.body, fields(one)))
        except CallFailed as failure:
            if isinstance(failure, Refused) and failure.status == 403:  # a service's 400 is often about one input
                self.trial.fail(str(failure))
            return Verdict(error=str(failure), raw=failure.body)
        self.trial.passed = True
        settings, raw = self.settings, self.target.redact(body)
        try:
            reply = json.loads(body)
            found = self.score_path.search(reply)
            score = float(found[0] if isinstance(found, list) and len(found) == 1 else found)  # a filter gives a list
        except (TypeError, ValueError):
            error = f"the reply has no number at score={settings.score}: {raw[:200]}{self.score_path.hint()}"
            return Verdict(error=error, raw=raw)
        too_low, too_high = (
            settings.min is not None and score < settings.min,
            settings.max is not None and score > settings.max,
        )
        if not math.isfinite(score) or too_low or too_high:
            return Verdict(error=f"the score {score} is out of range", raw=raw)
        reason = self.reason_path.search(reply) if self.reason_path else None
        return Verdict(
            score=score, reason=None if reason is None else self.target.redact(str(reason)), raw=raw, truncated=None
        )
