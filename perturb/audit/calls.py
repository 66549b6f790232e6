"""Asking a writer for edits: one call an answer, each reply saved as it comes."""

import logging
import time
from collections.abc import Collection, Generator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from statistics import fmean
from typing import Any

from perturb.audit.estimating import CHARACTERS_PER_TOKEN
from perturb.audit.progress import progress_bar
from perturb.chat.failures import FIRST_FAILURES, CallFailed
from perturb.edits.written.drafts import Drafts, Refusal, drafts, is_usable
from perturb.edits.written.prompt import prompt, reply_schema
from perturb.edits.written.types import ErrorType
from perturb.errors import Unavailable
from perturb.options import Calling, Sampling
from perturb.records import Item, Reply, WriterInfo, digest
from perturb.scoring.cache import Cache
from perturb.scoring.threads import concurrently
from perturb.stats.outcomes import MOST_FAILURES
from perturb.store.folder import Folder
from perturb.writers.base import CalledWriter, Request

TOKENS_PER_EDIT = 120  # of a reply; these two are guesses for --dry-run
SECONDS_PER_EDIT = 3.0

log = logging.getLogger(__name__)


class Calls:
    """The requests of one command, and the replies that the run's folder or the cache has for them."""

    def __init__(
        self,
        writer: CalledWriter,
        types: Sequence[ErrorType],
        items: Sequence[Item],
        options: Sampling,
        calling: Calling,
    ) -> None:
        self.writer, self.calling = writer, calling
        self.cache = Cache(enabled=calling.cache and bool(writer.info.version))
        self.edits_asked, schema = len(types) * options.per_answer, reply_schema(types, options.per_answer)
        self.twins_asked = sum(error.expect == "flag" for error in types) * options.per_answer if options.twins else 0
        texts = ((item, prompt(item, types, options.per_answer)) for item in items)
        self.requests = [
            Request(digest(writer.info.fingerprint, text, length=32), item, text, schema) for item, text in texts
        ]
        self.replies: dict[str, Reply] = {}
        self.failures: dict[str, str] = {}  # this command's, by key
        self.failed_before: set[str] = set()
        self.made = 0

    @cached_property
    def _distinct(self) -> dict[str, Request]:
        return {request.key: request for request in self.requests}

    @property
    def waiting(self) -> list[Request]:
        return [request for key, request in self._distinct.items() if key not in self.replies]

    def recall(self, saved: Collection[Reply]) -> list[Reply]:
        """Take the replies that a run has saved, and then the cache's. Returns the latter."""
        self.replies = {reply.key: reply for reply in saved if reply.key in self._distinct and not reply.failure}
        self.failed_before = {reply.key for reply in saved if reply.failure}
        cached = self.cache.replies([request.key for request in self.waiting])
        self.replies |= {reply.key: reply for reply in cached}
        return cached

    def estimate(self) -> dict[str, Any]:
        """`more_texts` is the most that the edits still to be written will give each detector."""
        waiting, paces = self.waiting, [reply.seconds for reply in self.replies.values() if reply.seconds]
        read = sum(len(request.prompt) for request in waiting) // CHARACTERS_PER_TOKEN
        pace = fmean(paces) if paces else self.edits_asked * SECONDS_PER_EDIT
        return {
            "name": self.writer.info.name,
            "calls": len(waiting),
            "cached": len(self.replies),
            "tokens": read + len(waiting) * self.edits_asked * TOKENS_PER_EDIT,
            "seconds": len(waiting) * pace / self.writer.concurrency,
            "measured": bool(paces),
            "host": self.writer.host,
            "warnings": list(self.writer.warnings),
            "more_texts": len(waiting) * (self.edits_asked + self.twins_asked),
        }

    def make(self, folder: Folder) -> None:
        """A run's cases never change, so many failures stop it. An answer that fails a second time is left out."""
        folder.add_replies(self.recall(folder.replies()))
        allowed = self.waiting[: self.calling.max_calls]
        if allowed:
            with closing(self._asking(allowed)) as answered:
                for request, reply in answered:
                    folder.add_replies([reply])
                    self._take(request, reply)
        if len(self.waiting) > len(self.failures):
            raise Unavailable(f"--max-calls is used up, and the writer has {len(self.waiting)} answers left to edit.")
        new = [key for key in self.failures if key not in self.failed_before]
        if len(new) > MOST_FAILURES * len(self._distinct):
            raise Unavailable(
                f"The writer failed on {len(self.failures)} of {len(self._distinct)} answers, such as "
                f"{self.failures[new[0]]}\nThose that fail a second time will be left out."
            )

    def _take(self, request: Request, reply: Reply) -> None:
        if not reply.failure:
            self.replies[reply.key] = reply
            if is_usable(_drafts(reply, request.item)):
                self.cache.put_reply(self.writer.info, reply)
            return
        self.failures[reply.key] = f"{reply.item_id}: {reply.failure}"
        if not self.replies and len(self.failures) == min(FIRST_FAILURES, len(self._distinct)):
            raise Unavailable(f"The writer failed on every answer so far, such as {self.failures[reply.key]}")

    def _asking(self, requests: Sequence[Request]) -> Generator[tuple[Request, Reply], None, None]:
        writer, known = self.writer, f" ({len(self.replies)} more were known)" if self.replies else ""
        for warning in writer.warnings:
            log.warning("The writer: %s", warning)
        log.info("%s: editing %d answers%s.", writer.info.name, len(requests), known)
        writer.open()
        try:
            with progress_bar(writer.info.name, len(requests), shown=self.calling.progress) as advance:
                for answered in concurrently(self._ask, iter(requests), writer.concurrency):
                    self.made += 1
                    advance(1)
                    yield answered
        finally:
            writer.close()

    def _ask(self, request: Request) -> Reply:
        started = time.perf_counter()
        try:
            reply = self.writer.ask(request)
        except CallFailed as failure:
            return request.reply(failure=_storable(str(failure)))
        seconds = round(time.perf_counter() - started, 3)
        return reply.model_copy(update={"text": _storable(reply.text), "seconds": seconds})

    def drafts(self) -> Mapping[str, Drafts]:
        """By item id, of the answers that have a reply or whose call failed."""
        asked = (request for request in self.requests if self.failures or request.key in self.replies)
        return {request.item.id: _drafts(self.replies.get(request.key), request.item) for request in asked}

    def info(self) -> WriterInfo:
        outcome = {
            "failed": sum(request.key in self.failures for request in self.requests),
            "failure": next(iter(self.failures.values()), None),
            "tokens": sum(reply.tokens or 0 for reply in self.replies.values()) or None,
            "adaptations": tuple(self.writer.adaptations),
        }
        return self.writer.info.model_copy(update=outcome)


def _storable(text: str) -> str:
    """Half of a surrogate pair could not be saved."""
    return text.encode(errors="replace").decode()


def _drafts(reply: Reply | None, item: Item) -> Drafts:
    if reply is None:
        return [Refusal(None, "the writer's call failed")]
    if reply.refused:
        return [Refusal(None, reply.refused)]
    cut = [Refusal(None, "the reply was cut off at max_tokens")] if reply.cut_off else []
    return [*cut, *drafts(reply.text, item)]
