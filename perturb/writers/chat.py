"""A writer behind any OpenAI-compatible chat endpoint."""

import json
from typing import Annotated

from pydantic import AfterValidator, Field

from perturb.chat.client import Chat
from perturb.chat.endpoint import Endpoint, checked_url
from perturb.chat.failures import CallFailed, Filtered, TooLong
from perturb.chat.saving import without_keys
from perturb.chat.schema import strict_format
from perturb.chat.settings import KeyVariable, headers_setting, json_setting
from perturb.chat.window import cut_short
from perturb.records import Reply, WriterInfo, digest
from perturb.scoring.detector import Settings
from perturb.writers.base import CalledWriter, Request


class ChatSettings(Settings):
    url: Annotated[str, AfterValidator(checked_url)]
    model: str = Field(min_length=1)
    temperature: float = Field(0, ge=0)
    max_tokens: int = Field(4096, ge=1)
    extra: str = "{}"
    headers: str = "{}"
    key_env: KeyVariable | None = None
    version: str | None = None
    concurrency: int = Field(1, ge=1, le=1024)
    timeout: float = Field(600, gt=0)
    retries: int = Field(3, ge=0, le=10)


class ChatWriter(CalledWriter):
    def __init__(self, settings: ChatSettings) -> None:
        endpoint = Endpoint(settings.url, headers_setting(settings.headers), json_setting(settings.extra, "extra"))
        self.chat = Chat(
            endpoint, settings.model, key_env=settings.key_env, timeout=settings.timeout, retries=settings.retries
        )
        self.options = settings.model_dump(include={"temperature", "max_tokens"})
        self.concurrency, self.host = settings.concurrency, endpoint.host
        self.adaptations = self.chat.adaptations
        where = (without_keys("url", settings.url), without_keys("extra", json.dumps(endpoint.body)))
        decisive = (*where, settings.model, settings.version, self.options)
        fingerprint = digest(*decisive, endpoint.choices(), endpoint.routing(), length=32)
        self.info = WriterInfo(type="chat", model=settings.model, version=settings.version, fingerprint=fingerprint)

    def open(self) -> None:
        self.chat.open()

    def close(self) -> None:
        self.chat.close()

    def ask(self, request: Request) -> Reply:
        form = strict_format("edits", request.schema)
        try:
            reply = self.chat.complete(request.prompt, self.options | {"response_format": form})
        except Filtered:
            return request.reply(refused="blocked by the server's content filter")
        except TooLong as failure:  # not kept, since a larger window mends it
            raise CallFailed(f"the prompt is too long for the server: {failure}") from None
        if reply.truncated and (error := cut_short(reply.prompt_tokens, request.prompt)):
            raise CallFailed(error)
        if reply.cut_off and not reply.content.strip():
            raise CallFailed("the reply was cut off, empty; raise max_tokens=, or turn thinking off with extra=")
        refused = "the writer refused" if reply.refusal else None
        return request.reply(text=reply.content, refused=refused, cut_off=reply.cut_off, tokens=reply.tokens)
