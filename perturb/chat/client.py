"""One prompt to any OpenAI-compatible chat endpoint, adapting to the options that it refuses."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

import httpx

from perturb.chat.endpoint import Endpoint, exported
from perturb.chat.failures import FILTER, CallFailed, Refused, filtered, own_words
from perturb.chat.transport import Transport
from perturb.chat.window import Window, cut_short
from perturb.errors import BadInput, Unavailable

Messages = Sequence[Mapping[str, str]]

DEFAULT_KEY_ENV = "OPENAI_API_KEY"
MORE_ROOM, MOST_ROOM = 4, 16_384  # how `max_tokens` grows for a model that thinks before it answers
# With a response format, Groq reports a reply that was cut off as a 400.
CUT_OFF_AS_AN_ERROR = re.compile(r'"failed_generation"\s*:\s*"max completion tokens reached')
# What to leave out when a server's refusal names it, and the words that name it.
REFUSABLE = {
    "temperature": "temperature",
    "max_tokens": "max_tokens",
    "response_format": "response_format|json_schema",
    "logprobs": "log_?probs|log probabilities",
}
UNKNOWN_MODEL = re.compile(r"model.{0,80}(not found|not exist|not_found|not a valid)|(unknown|invalid) model", re.I)


@dataclass(frozen=True)
class Completion:
    """A reply, with keys redacted from its texts."""

    raw: str
    max_tokens: int  # as it was sent
    cut_off: bool  # the reply ran into `max_tokens`
    content: str = ""
    refusal: str | None = None
    logprobs: Any = None  # the content's tokens, if the server sent them
    prompt_tokens: int = 0
    tokens: int | None = None
    truncated: bool | None = None  # the server cut the prompt to its window; None if it gave no count of tokens
    lost_most: str | None = None  # the error to give, if it cut so much that the reply is worthless


def _completions_url(url: str) -> str:
    address, mark, query = url.partition("?")
    return f"{address.rstrip('/').removesuffix('/chat/completions')}/chat/completions{mark}{query}"


def _takes_openai_key(address: str) -> bool:
    """Whether an address is OpenAI's own, or has the scheme, host and port of `OPENAI_BASE_URL`."""
    try:
        url, base = httpx.URL(address), httpx.URL(exported("OPENAI_BASE_URL"))
    except httpx.InvalidURL:
        return False
    is_openai = url.scheme == "https" and f".{url.host}".endswith(".api.openai.com")
    return is_openai or (url.scheme, url.host, url.port) == (base.scheme, base.host, base.port)


class Chat:
    """Threads may share it. It needs no key and opens no connection before `open()`.

    `endpoint.body` is merged into each request. An endpoint with no `key_env` and no key of its own gets
    `OPENAI_API_KEY`, but only at OpenAI's host or the one in `OPENAI_BASE_URL`.
    """

    def __init__(self, endpoint: Endpoint, model: str, *, may_add_tokens: bool) -> None:
        if not isinstance(endpoint.body, dict) or endpoint.body.keys() & {"messages", "model", "stream"}:
            raise BadInput("extra= must be a JSON object of server options, other than messages, model and stream.")
        if endpoint.address.partition("?")[0].rstrip("/").endswith("/responses"):
            raise BadInput(
                "url= ends in /responses, but perturb speaks the Chat Completions API. Remove /responses from the "
                "address: most servers offer both."
            )
        self.endpoint, self.model = endpoint, model
        self.may_add_tokens = may_add_tokens and not endpoint.body.keys() & {"max_tokens", "max_completion_tokens"}
        self.adaptations: list[str] = []
        self.refused: set[str] = set()
        self.room = 0  # the largest `max_tokens` that a reply has needed
        self.window, self.lock = Window(), Lock()

    def open(self) -> None:
        endpoint = self.endpoint
        is_keyless = endpoint.key_env is None and not endpoint.has_own_key
        if is_keyless and exported(DEFAULT_KEY_ENV) and _takes_openai_key(endpoint.address):
            endpoint = replace(endpoint, key_env=DEFAULT_KEY_ENV)
        self.transport = Transport(endpoint, errors_in_200=True)
        target = self.transport.target
        self.target = self.transport.target = replace(target, url=_completions_url(target.url))

    def close(self) -> None:
        self.transport.close()

    def note(self, adaptation: str) -> None:
        """Record, once, something that was changed or found out to suit the server."""
        with self.lock:
            if adaptation not in self.adaptations:
                self.adaptations.append(adaptation)

    def complete(
        self, messages: Messages, options: Mapping[str, Any], suffices: Callable[[Completion], bool]
    ) -> Completion:
        """Ask for a reply, and again with more room for as long as it is cut off before it `suffices`.

        It raises `CallFailed` for these messages, or `Unavailable` where no others would fare better.
        """
        room = max(options["max_tokens"], self.room)
        reply = self._complete(messages, {**options, "max_tokens": room})
        while reply.cut_off and self.may_add_tokens and room < MOST_ROOM and not suffices(reply):
            room = min(room * MORE_ROOM, MOST_ROOM)
            reply = self._complete(messages, {**options, "max_tokens": room})
            if not reply.cut_off:
                self.room = max(self.room, room)
                self.note(f"a reply was cut off: raised max_tokens to {room}")
        return reply

    def _complete(self, messages: Messages, options: Mapping[str, Any]) -> Completion:
        prompt, redact = "\n".join(message["content"] for message in messages), self.target.redact
        sent, room = self.window.sending(prompt), self.target.body.get("max_tokens", options["max_tokens"])
        try:
            body = self._post(messages, options)
        except Refused as failure:
            if not CUT_OFF_AS_AN_ERROR.search(failure.body or ""):
                raise
            return Completion(raw=failure.body or "", max_tokens=room, cut_off=True)
        raw = redact(body)
        try:
            reply = json.loads(body)
            choice, usage = reply["choices"][0], reply.get("usage") or {}
            finish = str(choice.get("finish_reason"))
            if FILTER.search(finish):
                raise filtered(f"finish_reason is {redact(finish)}", 200, raw)
            content, refusal = choice["message"].get("content") or "", choice["message"].get("refusal")
            content = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
            read, written = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise CallFailed(f"the reply is not a chat completion: {' '.join(raw.split())[:200]}", 200, raw) from None
        logprobs, truncated = choice.get("logprobs"), self.window.was_cut(sent, read) if read else None
        return Completion(
            raw=raw,
            max_tokens=room,
            cut_off=finish == "length",
            content=redact(content),
            refusal=redact(str(refusal)) if refusal else None,
            logprobs=logprobs.get("content") if isinstance(logprobs, dict) else None,
            prompt_tokens=read,
            tokens=read + written or None,
            truncated=truncated,
            lost_most=cut_short(read, prompt) if truncated else None,
        )

    def _request(self, messages: Messages, options: Mapping[str, Any]) -> dict[str, Any]:
        refused = self.refused.copy()
        kept = {name: value for name, value in options.items() if name.removeprefix("top_") not in refused}
        if "max_tokens" in refused:
            kept["max_completion_tokens"] = options["max_tokens"]
        return {"model": self.model, "messages": messages, **kept, **self.target.body}

    def _post(self, messages: Messages, options: Mapping[str, Any]) -> str:
        """Send the messages, adapting once to each option that the server refuses."""
        while True:
            request = self._request(messages, options)
            try:
                return self.transport.post(request)
            except Refused as failure:
                words = own_words(failure.body or "")
                ours = [name for name in REFUSABLE if name in request and name not in self.target.body]
                option = next((name for name in ours if re.search(REFUSABLE[name], words, re.IGNORECASE)), None)
                if option is None and UNKNOWN_MODEL.search(words):
                    raise Unavailable(f"{self.target.host} answered {failure}") from None
                if option is None:
                    raise
                self.refused.add(option)
                change = "sent max_completion_tokens" if option == "max_tokens" else "left it out"
                self.note(f"the server refused {option}: {change}")
