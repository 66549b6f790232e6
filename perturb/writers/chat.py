"""A writer behind any OpenAI-compatible chat endpoint."""

import json

from pydantic import Field

from perturb.chat.client import Chat
from perturb.chat.failures import CallFailed, Filtered, TooLong
from perturb.chat.saving import without_keys
from perturb.chat.schema import strict_format
from perturb.chat.settings import json_setting
from perturb.records import Reply, WriterInfo, digest
from perturb.scoring.servers import ServerSettings
from perturb.writers.base import CalledWriter, Request


class ChatSettings(ServerSettings):
    model: str = Field(min_length=1)
    temperature: float = Field(0, ge=0)
    max_tokens: int = Field(4096, ge=1)
    extra: str = "{}"
    version: str | None = None
    timeout: float = Field(600, gt=0)


class ChatWriter(CalledWriter):
    def __init__(self, settings: ChatSettings) -> None:
        endpoint = settings.endpoint(json_setting(settings.extra, "extra"))
        self.chat = Chat(endpoint, settings.model, may_add_tokens="max_tokens" not in settings.model_fields_set)
        self.options = settings.model_dump(include={"temperature", "max_tokens"})
        self.concurrency, self.host, self.adaptations = settings.concurrency, endpoint.host, self.chat.adaptations
        where = (without_keys("url", settings.url + settings.path), without_keys("extra", json.dumps(endpoint.body)))
        decisive = (*where, settings.model, settings.version, self.options)
        fingerprint = digest(*decisive, endpoint.choices(), endpoint.routing(), length=32)
        self.info = WriterInfo(type="chat", model=settings.model, version=settings.version, fingerprint=fingerprint)

    def open(self) -> None:
        self.chat.open()

    def close(self) -> None:
        self.chat.close()

    def ask(self, request: Request) -> Reply:
        messages = [{"role": "user", "content": request.prompt}]
        options = self.options | {"response_format": strict_format("edits", request.schema)}
        try:
            reply = self.chat.complete(messages, options, suffices=lambda reply: bool(reply.content.strip()))
        except Filtered:
            return request.reply(refused="blocked by the server's content filter")
        except TooLong as failure:  # not kept, since a larger window mends it
            raise CallFailed(f"the prompt is too long for the server: {failure}") from None
        if reply.lost_most:
            raise CallFailed(reply.lost_most)
        if reply.cut_off and not reply.content.strip():
            raise CallFailed("the reply was cut off, empty; raise max_tokens=, or turn thinking off with extra=")
        refused = "the writer refused" if reply.refusal else None
        return request.reply(text=reply.content, refused=refused, cut_off=reply.cut_off, tokens=reply.tokens)
