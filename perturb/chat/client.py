"""One prompt to any OpenAI-compatible chat endpoint, adapting to the options that it refuses."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

import httpx

from perturb.chat.endpoint import Endpoint, exported
from perturb.chat.failures import FILTER, CallFailed, Refused, filtered, own_words
from perturb.chat.transport import Transport
from perturb.chat.window import Window
from perturb.errors import BadInput, Unavailable
from perturb.portable.keys import USER, may_name_a_key

DEFAULT_KEY_ENV = "OPENAI_API_KEY"
NO_KEY = "none"
NO_KEY_WAS_SENT = (
    "No key was sent: add key_env=NAME, with the name of the environment variable that holds it. Without that, "
    f"{DEFAULT_KEY_ENV} goes only to OpenAI, or to the host in OPENAI_BASE_URL."
)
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

    content: str
    raw: str
    refusal: str | None
    logprobs: Any  # the content's tokens, if the server sent them
    prompt_tokens: int
    tokens: int | None
    cut_off: bool  # the reply ran into `max_tokens`
    truncated: bool | None  # the server cut the prompt to its window; None if it gave no count of tokens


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

    `endpoint.body` is merged into each request. `key_env` names the variable that holds the key, or is "none".
    Left out, it is `OPENAI_API_KEY`, but only for OpenAI's host or the one in `OPENAI_BASE_URL`.
    """

    def __init__(self, endpoint: Endpoint, model: str, *, key_env: str | None, timeout: float, retries: int) -> None:
        if not isinstance(endpoint.body, dict) or endpoint.body.keys() & {"messages", "model", "stream"}:
            raise BadInput("extra= must be a JSON object of server options, other than messages, model and stream.")
        self.endpoint, self.model, self.timeout, self.retries = endpoint, model, timeout, retries
        self.key_env = key_env
        self.adaptations: list[str] = []
        self.refused: set[str] = set()
        self.window, self.lock = Window(), Lock()

    def _key_variable(self) -> str | None:
        if self.key_env is not None:
            return None if self.key_env == NO_KEY else self.key_env
        if self._has_own_key() or not _takes_openai_key(self.endpoint.address):
            return None
        return DEFAULT_KEY_ENV if exported(DEFAULT_KEY_ENV) else None

    def _has_own_key(self) -> bool:
        return bool(USER.search(self.endpoint.address)) or any(map(may_name_a_key, self.endpoint.headers))

    def open(self) -> None:
        headers = dict(self.endpoint.headers)
        if variable := self._key_variable():
            headers["Authorization"] = f"Bearer ${{{variable}}}"
        target = replace(self.endpoint, headers=headers).resolve()
        self.target = replace(target, url=_completions_url(target.url))
        advice = "" if variable or self._has_own_key() else NO_KEY_WAS_SENT
        self.transport = Transport(self.target, self.timeout, self.retries, if_unauthorized=advice)

    def close(self) -> None:
        self.transport.close()

    def complete(self, prompt: str, options: Mapping[str, Any]) -> Completion:
        """Raises `CallFailed` for this prompt, or `Unavailable` where no other would fare better."""
        sent = self.window.sending(prompt)
        body, redact = self._post(prompt, options), self.target.redact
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
        logprobs = choice.get("logprobs")
        return Completion(
            content=redact(content),
            raw=raw,
            refusal=redact(str(refusal)) if refusal else None,
            logprobs=logprobs.get("content") if isinstance(logprobs, dict) else None,
            prompt_tokens=read,
            tokens=read + written or None,
            cut_off=finish == "length",
            truncated=self.window.was_cut(sent, read) if read else None,
        )

    def _request(self, prompt: str, options: Mapping[str, Any]) -> dict[str, Any]:
        refused = self.refused.copy()
        kept = {name: value for name, value in options.items() if name.removeprefix("top_") not in refused}
        if "max_tokens" in refused:
            kept["max_completion_tokens"] = options.get("max_tokens")
        return {"model": self.model, "messages": [{"role": "user", "content": prompt}], **kept, **self.target.body}

    def _post(self, prompt: str, options: Mapping[str, Any]) -> str:
        """Send the prompt, adapting once to each option that the server refuses."""
        while True:
            request = self._request(prompt, options)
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
                self._adapt(option)

    def _adapt(self, option: str) -> None:
        with self.lock:
            if option not in self.refused:
                self.refused.add(option)
                change = "sent max_completion_tokens" if option == "max_tokens" else "left it out"
                self.adaptations.append(f"the server refused {option}: {change}")
