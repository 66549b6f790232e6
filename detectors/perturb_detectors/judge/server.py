"""A judge behind any OpenAI-compatible chat endpoint."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from perturb.chat.client import Chat, Completion
from perturb.chat.endpoint import Endpoint
from perturb.chat.failures import CallFailed, Refused, Trial
from perturb.chat.schema import object_of, strict_format
from perturb.chat.settings import headers_setting, json_setting
from perturb.chat.window import cut_short
from perturb.records import Input, Verdict, digest
from perturb.records.verdict import any_truncated
from perturb.scoring.detector import Traits
from perturb_detectors.judge.replies import Unreadable, chance_unsupported, read_reply
from perturb_detectors.judge.settings import JudgeSettings
from perturb_detectors.templates import fields, fill_text

SAMPLING_TEMPERATURE = 0.7


def response_format(scale: str) -> dict[str, Any]:
    verdict = (
        {"supported": {"type": "boolean"}} if scale == "binary" else {"score": {"type": "integer", "enum": [*range(6)]}}
    )
    return strict_format("verdict", object_of(reason={"type": "string"}, **verdict))


def _options(settings: JudgeSettings) -> dict[str, Any]:
    temperature = 0 if settings.samples == 1 else SAMPLING_TEMPERATURE
    options: dict[str, Any] = {
        "temperature": temperature if settings.temperature is None else settings.temperature,
        "max_tokens": settings.max_tokens,
    }
    if settings.prompt is None:  # a user's prompt asks for its own form of reply
        options["response_format"] = response_format(settings.scale)
    if settings.logprobs and settings.samples == 1 and settings.scale == "binary":
        options |= {"logprobs": True, "top_logprobs": 5}
    return options


class ServerJudge(Traits):
    high = "unsupported"

    def __init__(self, settings: JudgeSettings) -> None:
        self.settings, self.template, self.options = settings, settings.template(), _options(settings)
        self.model, self.concurrency, self.calls_per_input = settings.model, settings.concurrency, settings.samples
        extra = json_setting(settings.extra, "extra")
        endpoint = Endpoint(settings.url or "", headers_setting(settings.headers), extra)
        key_env = settings.key_env if "key_env" in settings.model_fields_set else None
        self.chat = Chat(endpoint, settings.model, key_env=key_env, timeout=settings.timeout, retries=settings.retries)
        self.host, self.adaptations = endpoint.host, self.chat.adaptations
        self.revision = digest(1, self.template, extra, *endpoint.choices(), *endpoint.routing())
        self.sees_passage_labels = settings.shows_labels()

    def load(self) -> None:
        self.chat.open()
        self.trial = Trial(self.chat.target.host)

    def close(self) -> None:
        self.chat.close()

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self._score(one) for one in inputs]

    def _score(self, one: Input) -> Verdict:
        prompt, votes = fill_text(self.template, fields(one)), []
        for _ in range(self.settings.samples):
            votes.append(self._ask(prompt))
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

    def _ask(self, prompt: str) -> Verdict:
        try:
            reply = self.chat.complete(prompt, self.options)
        except CallFailed as failure:
            if isinstance(failure, Refused):
                self.trial.fail(str(failure))
            return Verdict(error=str(failure), raw=failure.body)
        kept: dict[str, Any] = {"raw": reply.content or reply.raw, "tokens": reply.tokens, "truncated": reply.truncated}
        if reply.truncated and (error := cut_short(reply.prompt_tokens, prompt)):
            return Verdict(error=error, **kept)
        try:
            score, reason = read_reply(reply.content, self.settings.scale)
        except Unreadable as problem:
            return Verdict(error=self._without_a_verdict(reply, problem), **kept)
        self.trial.passed = True
        chance = chance_unsupported(reply.logprobs, score) if "logprobs" in self.options else None
        return Verdict(score=score if chance is None else chance, reason=reason, **kept)

    def _without_a_verdict(self, reply: Completion, problem: Unreadable) -> str:
        if not reply.cut_off:
            return f"the judge refused: {reply.refusal}" if reply.refusal else str(problem)
        error = (
            f"the reply was cut off before its verdict; raise max_tokens= (now {self.settings.max_tokens}), "
            "or turn thinking off with extra="
        )
        self.trial.fail(error)
        return error
