"""JSON over HTTP with bounded retries, for detectors behind a URL. Keys come from the environment and stay there."""

import json
import os
import random
import re
import threading
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx

from perturb.errors import BadInput, Unavailable

VARIABLE = re.compile(r"\$\{(\w+)\}|\$([A-Za-z_]\w*)")
SECRET_NAME = re.compile(r"auth|key|token|secret|passw|cookie|signature|^sig$|^code$", re.IGNORECASE)
STOPS_AT_ONCE = (401, 402, 403, 404, 405)
WORTH_A_RETRY = (408, 409, 425, 429)
LONGEST_WAIT = 60.0
FIRST_WAIT = 0.5
GIVE_UP_AFTER = 20  # inputs in a row that used up their retries


class CallFailed(Exception):
    """This input has no score; the next may."""

    def __init__(self, message: str, status: int | None = None, body: str | None = None) -> None:
        super().__init__(message)
        self.status, self.body = status, body


def checked_url(url: str) -> str:
    """A URL that is safe to write into a manifest."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write a whole address, such as http://localhost:11434/v1")
    secrets = [value for name, value in parse_qsl(parts.query) if SECRET_NAME.search(name)]
    if any(not VARIABLE.search(secret) for secret in [*secrets, *filter(None, [parts.password])]):
        raise ValueError("a key here would be saved with the run; put it in the environment and write ${NAME}")
    return url


class Transport:
    def __init__(self, url: str, headers: dict[str, str], timeout: float, retries: int) -> None:
        self.shown_url, self.timeout, self.retries = url, timeout, retries
        self.secrets: set[str] = set()
        self.url = self._expanded(url)
        self.headers = {"Content-Type": "application/json"} | {k: self._expanded(v) for k, v in headers.items()}
        self.tls = httpx.create_ssl_context()
        self.clients: dict[int, httpx.Client] = {}  # one a thread: a shared pool slows as it grows
        self.answered, self.failures_in_a_row = False, 0

    def _expanded(self, text: str) -> str:
        def value(match: re.Match[str]) -> str:
            name = match[1] or match[2]
            secret = os.environ.get(name, "").strip()
            if not secret or not secret.isprintable() or not secret.isascii():
                raise BadInput(f"The environment variable {name} is unset, empty or not plain text. Export it.")
            self.secrets.add(secret)
            return secret

        return VARIABLE.sub(value, text)

    def _redacted(self, text: str) -> str:
        """Servers echo keys in their errors. A value too short to be a key may well be a word of the reply."""
        for secret in self.secrets:
            for spelling in (secret, secret.replace("/", "\\/")) if len(secret) >= 8 else ():
                text = text.replace(spelling, "[redacted]")
        return text

    def close(self) -> None:
        while self.clients:
            self.clients.popitem()[1].close()

    def post(self, payload: Any) -> str:
        """The body of a 2xx reply. Raises `Unavailable` where no other input would fare better."""
        for attempt in range(self.retries + 1):
            wait = FIRST_WAIT * 2**attempt * random.uniform(0.75, 1)
            try:
                status, retry_after, body = self._send(payload)
            except httpx.HTTPError as error:
                words = self._redacted(f"{type(error).__name__}: {error}")
                if isinstance(error, httpx.ConnectError) and not self.answered:
                    raise Unavailable(f"Cannot connect to {self.shown_url} ({words}). Is the server running?") from None
                failure = CallFailed(words)
            else:
                self.answered = True
                failure = CallFailed(f"HTTP {status}: {' '.join(body.split())[:400]}", status, body)
                if status in STOPS_AT_ONCE or 300 <= status < 400 or ("insufficient_quota" in body and status == 429):
                    raise Unavailable(f"{self.shown_url} answered {failure}")
                if status < 500 and status not in WORTH_A_RETRY:
                    self.failures_in_a_row = 0
                    if status < 300:
                        return body
                    raise failure
                wait = seconds_to_wait(retry_after, wait)
            if attempt < self.retries:
                time.sleep(min(wait, LONGEST_WAIT))
        self.failures_in_a_row += 1
        if self.failures_in_a_row >= GIVE_UP_AFTER:
            raise Unavailable(f"{self.shown_url} failed on {GIVE_UP_AFTER} inputs in a row; the last: {failure}")
        raise CallFailed(f"{failure} (after {self.retries + 1} tries)", failure.status, failure.body)

    def _send(self, payload: Any) -> tuple[int, str | None, str]:
        thread, deadline, body = threading.get_ident(), time.monotonic() + self.timeout, b""
        if thread not in self.clients:
            self.clients[thread] = httpx.Client(headers=self.headers, timeout=self.timeout, verify=self.tls)
        with self.clients[thread].stream("POST", self.url, content=json.dumps(payload)) as response:
            for piece in response.iter_bytes():
                body += piece
                if time.monotonic() > deadline:  # httpx times each read, so a trickle would never end
                    raise httpx.ReadTimeout("timed out")
        return response.status_code, response.headers.get("retry-after"), self._redacted(body.decode(errors="replace"))


def seconds_to_wait(retry_after: str | None, otherwise: float) -> float:
    """`Retry-After` holds seconds or a date."""
    if re.fullmatch(r"\d+(?:\.\d+)?", retry_after or ""):
        return float(retry_after or 0)
    try:
        return max(0.0, (parsedate_to_datetime(retry_after or "") - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return otherwise
