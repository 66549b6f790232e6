"""A judge behind any OpenAI-compatible chat endpoint."""

from collections.abc import Sequence
from statistics import fmean
from threading import Lock
from typing import Any

from perturb.chat.client import Chat, Completion
from perturb.chat.failures import CallFailed
from perturb.chat.schema import object_of, strict_format
from perturb.chat.settings import json_setting
from perturb.records import Input, Verdict, digest
from perturb.records.verdict import any_truncated
from perturb.scoring import pairs
from perturb.scoring.detector import Traits
from perturb.scoring.remedies import Remedy, Weakness
from perturb_detectors.judge.replies import Reading, ReplyReader, Unreadable
from perturb_detectors.judge.settings import JudgeSettings
from perturb_detectors.limits import Limits
from perturb_detectors.templates import fields, fill_text

SAMPLING_TEMPERATURE = 0.7
OTHER_SCALE = (
    "the judge gave {:g}, so its scores are not from 0 to 1; "
    "add high=supported or high=unsupported, and a threshold= on its scale"
)
WIDER_CONTEXT = Remedy(advice="Try a larger context window on its server")


def _options(settings: JudgeSettings) -> dict[str, Any]:
    temperature = 0 if settings.samples == 1 else SAMPLING_TEMPERATURE
    options: dict[str, Any] = {
        "temperature": temperature if settings.temperature is None else settings.temperature,
        "max_tokens": settings.max_tokens,
    }
    if not settings.has_own_prompt:
        # The range is checked as the reply is read: Gemini refuses an enum of integers, and others refuse bounds.
        verdict = {"supported": {"type": "boolean"}} if settings.scale == "binary" else {"score": {"type": "integer"}}
        options["response_format"] = strict_format("verdict", object_of(reason={"type": "string"}, **verdict))
    if settings.logprobs and settings.samples == 1 and settings.scale == "binary":
        options |= {"logprobs": True, "top_logprobs": 5}
    return options


class ServerJudge(Traits):
    """A language model on a server, asked whether the source supports the answer."""

    def __init__(self, settings: JudgeSettings) -> None:
        self.settings, self.messages, self.options = settings, settings.message_templates(), _options(settings)
        self.model, self.concurrency, self.calls_per_input = settings.model, settings.concurrency, settings.samples
        self.high, self.try_first = settings.high or "unsupported", settings.try_first
        self.reader, self.limits = ReplyReader(settings), Limits.read(settings.limits)
        endpoint = settings.endpoint(json_setting(settings.extra, "extra"))
        self.chat = Chat(endpoint, settings.model, may_add_tokens="max_tokens" not in settings.model_fields_set)
        self.host, self.adaptations = endpoint.host, self.chat.adaptations
        prompt = self.messages[0]["content"] if len(self.messages) == 1 else self.messages
        path = [self.reader.path.expression] if self.reader.path else []
        self.revision = digest(1, prompt, endpoint.body, *endpoint.choices(), *endpoint.routing(), *path)
        self.sees_passage_labels = settings.shows_labels()
        self.reversible = bool(settings.high) and settings.scale == "binary"
        self.remedies = {Weakness.WINDOW: WIDER_CONTEXT}
        self.settling = Lock()
        self.plain_values: list[float | None] | None = None

    def load(self) -> None:
        self.chat.open()

    def close(self) -> None:
        self.chat.close()

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self._score(one) for one in inputs]

    def _score(self, one: Input) -> Verdict:
        votes = []
        for _ in range(self.settings.samples):
            votes.append(self._vote(one))
            if votes[-1].error:
                return votes[-1]
        if len(votes) == 1:
            return votes[0]
        scores = [vote.score or 0.0 for vote in votes]
        share = fmean(scores)
        nearest = min(votes, key=lambda vote: abs((vote.score or 0.0) - share))
        return Verdict(
            score=share,
            reason=nearest.reason,
            raw={"votes": scores, "replies": [vote.raw for vote in votes]},
            tokens=sum(vote.tokens or 0 for vote in votes) or None,
            truncated=any_truncated(votes),
        )

    def _vote(self, one: Input) -> Verdict:
        if error := self.limits.exceeded(one):
            return Verdict(error=error)
        try:
            reply = self._ask(one)
        except CallFailed as failure:
            return Verdict(error=str(failure), raw=failure.body)
        kept: dict[str, Any] = {"raw": reply.content or reply.raw, "tokens": reply.tokens, "truncated": reply.truncated}
        if error := reply.lost_most or self.limits.exceeded(one, reply.prompt_tokens):
            return Verdict(error=error, **kept)
        try:
            reading = self._read(reply)
            if "logprobs" in self.options:
                reading = self.reader.softened(reading, reply.logprobs)
            return Verdict(score=self._on_our_scale(reading), reason=reading.reason, **kept)
        except Unreadable as problem:
            return Verdict(error=str(problem), **kept)

    def _ask(self, one: Input) -> Completion:
        values = fields(one)
        messages = [message | {"content": fill_text(message["content"], values)} for message in self.messages]
        return self.chat.complete(messages, self.options, suffices=lambda reply: self._value(reply) is not None)

    def _read(self, reply: Completion) -> Reading:
        try:
            return self.reader.read(reply.content, cut_off=reply.cut_off)
        except Unreadable:
            if reply.cut_off:
                raise Unreadable(
                    f"the reply was cut off before its verdict; raise max_tokens= (now {reply.max_tokens}), "
                    "or turn thinking off with extra="
                ) from None
            if reply.refusal:
                raise Unreadable(f"the judge refused: {reply.refusal}") from None
            raise

    def _value(self, reply: Completion) -> float | None:
        try:
            return self._read(reply).value
        except Unreadable:
            return None

    def _on_our_scale(self, reading: Reading) -> float:
        """Return a reading as a score that is high for what `self.high` says."""
        settings, value = self.settings, reading.value
        is_located = bool(settings.score or settings.verdict)
        if self.reversible and (reading.kind == "number" or (reading.kind == "yes" and is_located)):
            return value  # `high=` says what it means.
        if settings.scale == "0-5":
            value /= 5
        if not 0 <= value <= 1:
            raise Unreadable(OTHER_SCALE.format(value))
        if reading.kind != "supported" and settings.has_own_prompt and not self._high_is_supported(reading):
            value = 1 - value
        return value if self.high == "supported" else round(1 - value, 12)

    def _high_is_supported(self, reading: Reading) -> bool:
        """Settle by the plain pairs what a "yes" or a high number means in reply to the user's own prompt."""
        with self.settling:
            if self.plain_values is None:
                self.plain_values = [self._plain_value(text) for text in pairs.INPUTS]
            direction = pairs.direction(self.plain_values, "supported")
            highest = max(abs(value or 0) for value in self.plain_values)
            if self.settings.scale == "0-5":
                if direction == "inverted" or (direction == "right" and highest <= 1):
                    raise Unreadable(
                        "on plain pairs the judge does not score from 0 (unsupported) to 5 (supported); remove "
                        "scale=0-5, and see its replies with `perturb try`"
                    )
                return True
            if highest > 1:
                raise Unreadable(OTHER_SCALE.format(highest))
            subject = "Yes" if reading.kind == "yes" else "a high score"
            if direction == "unclear":
                advice = "supported=Yes unsupported=No, or the reverse, in the judge's own words"
                advice = advice if reading.kind == "yes" else "high=supported or high=unsupported"
                raise Unreadable(f"plain pairs did not show what {subject} means; say it with {advice}")
            meaning = "supported" if direction == "right" else "unsupported"
            self.chat.note(f"plain pairs showed that {subject} means {meaning}")
            return direction == "right"

    def _plain_value(self, text: Input) -> float | None:
        try:
            return self._value(self._ask(text))
        except CallFailed:
            return None
