"""Any service that takes JSON and answers with a score."""

import json
import math
from collections.abc import Sequence

from pydantic import Field

from perturb.chat.failures import CallFailed
from perturb.chat.settings import json_setting
from perturb.chat.transport import Transport
from perturb.records import Input, Verdict, digest
from perturb.scoring import detector
from perturb.scoring.servers import ServerSettings
from perturb_detectors.limits import Limits
from perturb_detectors.reply_path import ReplyPath
from perturb_detectors.templates import fields, fill_json, json_placeholders

DEFAULT_BODY = '{"question": "{{question}}", "passages": "{{passages}}", "answer": "{{answer}}"}'


class Http(detector.Traits):
    """A service that takes JSON over HTTP and answers with a score."""

    tested = "no: mocks"

    class Settings(ServerSettings):
        body: str = DEFAULT_BODY
        body_without_question: str | None = None
        score: str = "score"
        reason: str | None = None
        min: float | None = None
        max: float | None = None
        limits: str = "{}"
        try_first: bool = False
        timeout: float = Field(60, gt=0)

    def __init__(self, settings: Settings) -> None:
        self.settings, self.concurrency, self.try_first = settings, settings.concurrency, settings.try_first
        templates = [json_setting(settings.body, "body")]
        if settings.body_without_question:
            templates.append(json_setting(settings.body_without_question, "body_without_question"))
        self.endpoint, self.limits = settings.endpoint(templates), Limits.read(settings.limits)
        self.host = self.model = self.endpoint.host
        self.score_path = ReplyPath(settings.score, "score")
        self.reason_path = ReplyPath(settings.reason, "reason") if settings.reason else None
        paths_in_files = [path.expression for path in (self.score_path, self.reason_path) if path and path.in_a_file]
        self.revision = digest(*templates, *self.endpoint.choices(), *paths_in_files)
        used = {name for template in templates for name in json_placeholders(template)}
        self.sees_passage_labels = bool(used & {"source", "passages", "passage_ids", "passage_id"})

    def load(self) -> None:
        self.transport = Transport(self.endpoint)
        self.target = self.transport.target

    def close(self) -> None:
        self.transport.close()

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self._score(one) for one in inputs]

    def _score(self, one: Input) -> Verdict:
        if error := self.limits.exceeded(one):
            return Verdict(error=error)
        try:
            body = self.transport.post(fill_json(self.target.body[0 if one.question else -1], fields(one)))
        except CallFailed as failure:
            return Verdict(error=str(failure), raw=failure.body)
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
