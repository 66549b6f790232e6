"""A judge behind any OpenAI-compatible chat endpoint."""

import json
import os
import re
from collections.abc import Sequence
from statistics import fmean
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

from perturb.errors import BadInput, Unavailable
from perturb.records import Input, Verdict, digest
from perturb.scoring.detector import Traits
from perturb_detectors.judge.replies import Unreadable, chance_unsupported, read_reply
from perturb_detectors.judge.settings import JudgeSettings
from perturb_detectors.templates import fields, fill_text, json_setting
from perturb_detectors.transport import CallFailed, Transport

# What to leave out when a server's 400 names it, and the words that name it.
REFUSABLE = {
    "temperature": "temperature",
    "max_tokens": "max_tokens",
    "response_format": "response_format|json_schema",
    "logprobs": "logprobs",
}
UNKNOWN_MODEL = re.compile(r"model.{0,80}(not found|not exist|not_found|not a valid)|(unknown|invalid) model", re.I)
TOO_LONG = re.compile(r"context (length|size|window)|too (long|large)", re.IGNORECASE)
SAMPLING_TEMPERATURE = 0.7
LEAST_TOKENS_PER_WORD = 0.8  # no tokenizer in use gets English under 1


def response_format(scale: str) -> dict[str, Any]:
    verdict = (
        {"supported": {"type": "boolean"}} if scale == "binary" else {"score": {"type": "integer", "enum": [*range(6)]}}
    )
    properties = {"reason": {"type": "string"}, **verdict}
    schema = {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
    return {"type": "json_schema", "json_schema": {"name": "verdict", "strict": True, "schema": schema}}


class ServerJudge(Traits):
    high = "unsupported"

    def __init__(self, settings: JudgeSettings) -> None:
        self.settings, self.template = settings, settings.template()
        self.model, self.concurrency, self.calls_per_input = settings.model, settings.concurrency, settings.samples
        url = urlsplit(settings.url or "")
        self.host = url.netloc.rpartition("@")[2]
        path = url.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self.url = url._replace(path=path).geturl()
        self.extra = json_setting(settings.extra, "extra")
        if not isinstance(self.extra, dict) or self.extra.keys() & {"messages", "model", "stream"}:
            raise BadInput("extra= must be a JSON object of server options, other than messages, model and stream.")
        self.revision = digest(1, self.template, self.extra)
        self.sees_passage_labels = settings.shows_labels()
        self.adaptations: list[str] = []
        self.refused: set[str] = set()
        self.lock = Lock()

    def load(self) -> None:
        settings = self.settings
        keyed = os.environ.get(settings.key_env) or "key_env" in settings.model_fields_set
        headers = {"Authorization": f"Bearer ${{{settings.key_env}}}"} if keyed else {}
        self.transport = Transport(self.url, headers, settings.timeout, settings.retries)

    def close(self) -> None:
        self.transport.close()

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
        )

    def _request(self, prompt: str, refused: frozenset[str]) -> dict[str, Any]:
        settings = self.settings
        temperature = 0 if settings.samples == 1 else SAMPLING_TEMPERATURE
        options: dict[str, Any] = {
            "temperature": temperature if settings.temperature is None else settings.temperature,
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": settings.max_tokens,
        }
        if settings.prompt is None:  # a user's prompt asks for its own form of reply
            options["response_format"] = response_format(settings.scale)
        if settings.logprobs and settings.samples == 1 and settings.scale == "binary" and "logprobs" not in refused:
            options |= {"logprobs": True, "top_logprobs": 5}
        kept = {name: value for name, value in options.items() if name not in refused}
        return {"model": settings.model, "messages": [{"role": "user", "content": prompt}], **kept, **self.extra}

    def _post(self, prompt: str) -> str:
        """Send the prompt, adapting once to each option that the server refuses."""
        while True:
            request = self._request(prompt, frozenset(self.refused))
            try:
                return self.transport.post(request)
            except CallFailed as failure:
                words = failure.body or ""
                if failure.status not in (400, 422) or TOO_LONG.search(words):
                    raise
                sent = [name for name in REFUSABLE if name in request and name not in self.extra]
                option = next((name for name in sent if re.search(REFUSABLE[name], words)), None)
                if option is None and UNKNOWN_MODEL.search(words):
                    raise Unavailable(f"{self.url} answered {failure}") from None
                if option is None:
                    raise
                with self.lock:
                    if option not in self.refused:
                        self.refused.add(option)
                        change = "sent max_completion_tokens" if option == "max_tokens" else "left it out"
                        self.adaptations.append(f"the server refused {option}: {change}")

    def _ask(self, prompt: str) -> Verdict:
        try:
            raw = self._post(prompt)
        except CallFailed as failure:
            return Verdict(error=str(failure), raw=failure.body)
        try:
            reply = json.loads(raw)
            choice, usage = reply["choices"][0], reply.get("usage") or {}
            content = choice["message"].get("content") or ""
            content = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
            read = int(usage.get("prompt_tokens") or 0)
            tokens = read + int(usage.get("completion_tokens") or 0) or None
        except (ValueError, LookupError, TypeError, AttributeError):
            return Verdict(error="the reply is not a chat completion", raw=raw)
        words = len(prompt.split())
        if 0 < read < LEAST_TOKENS_PER_WORD * words:
            return Verdict(
                error=f"the server read only {read} tokens of a {words}-word prompt, so it cut the input. Raise its "
                "context window (Ollama: OLLAMA_CONTEXT_LENGTH, or num_ctx in the Modelfile; llama-server: -c)",
                raw=content,
                truncated=True,
            )
        try:
            score, reason = read_reply(content, self.settings.scale)
        except Unreadable as problem:
            error = f"the judge refused: {refusal}" if (refusal := choice["message"].get("refusal")) else str(problem)
            if choice.get("finish_reason") == "length":
                error = f"the reply was cut off before its verdict; raise max_tokens= (now {self.settings.max_tokens})"
            return Verdict(error=error, raw=content or raw, tokens=tokens)
        logprobs = choice.get("logprobs")
        wanted = self.settings.logprobs and self.settings.samples == 1 and self.settings.scale == "binary"
        chance = chance_unsupported(logprobs.get("content"), score) if wanted and isinstance(logprobs, dict) else None
        return Verdict(score=score if chance is None else chance, reason=reason, raw=content, tokens=tokens)
