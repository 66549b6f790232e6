"""JSON over HTTP with bounded retries."""

import json
import logging
import threading
import time
from typing import Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from perturb.chat.endpoint import Endpoint
from perturb.chat.failures import CallFailed, Hopeless, Transient, failure_of, status_within
from perturb.errors import Unavailable
from perturb.portable.redaction import redact_message

FIRST_WAIT = 0.5
LONGEST_BACKOFF = 60.0
LONGEST_WAIT = 300.0  # a server that asks for more has a quota that is spent, not a queue
WAIT_WORTH_A_NOTICE = 10.0
GIVE_UP_AFTER = 20  # calls in a row that used up their retries
NO_KEY_WAS_SENT = (
    "If it needs a key, add key_env=NAME, with the name of the environment variable that holds it. Without that, "
    "OPENAI_API_KEY goes only to OpenAI, or to the host in OPENAI_BASE_URL."
)

log = logging.getLogger(__name__)


class Transport:
    """Failures come with their keys redacted. A 2xx body comes as it is, to be read first and redacted to be kept."""

    def __init__(self, endpoint: Endpoint, *, errors_in_200: bool = False) -> None:
        """With `errors_in_200`, an error object in a 2xx reply counts as the status that it names."""
        self.endpoint, self.target, self.errors_in_200 = endpoint, endpoint.resolve(), errors_in_200
        self.timeout, self.retries = endpoint.timeout, endpoint.retries
        self.tls = httpx.create_ssl_context()
        self.clients: dict[int, httpx.Client] = {}  # one a thread: a shared pool slows as it grows
        self.answered, self.failures_in_a_row = False, 0
        logging.getLogger("httpx").addFilter(self._redact_log)

    def _redact_log(self, record: logging.LogRecord) -> bool:
        """httpx logs each request's URL, which a program that logs at INFO would keep."""
        record.msg, record.args = redact_message(self.target.redact(record.getMessage())), ()
        return True

    def close(self) -> None:
        logging.getLogger("httpx").removeFilter(self._redact_log)
        while self.clients:
            self.clients.popitem()[1].close()

    def post(self, payload: Any) -> str:
        """The body of a 2xx reply. Raises `CallFailed`, or `Unavailable` where no other input would fare better."""
        host, tries = self.target.host, self.retries + 1
        retrying = Retrying(
            retry=retry_if_exception_type(Transient), stop=stop_after_attempt(tries), wait=self._wait, reraise=True
        )
        try:
            return retrying(self._attempt, payload)
        except Hopeless as failure:
            raise Unavailable(f"{host} answered {failure}\n{self._advice(failure)}".strip()) from None
        except Transient as failure:
            self.failures_in_a_row += 1
            if self.failures_in_a_row >= GIVE_UP_AFTER:
                raise Unavailable(f"{host} failed on {GIVE_UP_AFTER} inputs in a row; the last: {failure}") from None
            raise CallFailed(f"{failure} (after {tries} tries)", failure.status, failure.body) from None

    def _advice(self, failure: Hopeless) -> str:
        if failure.status in range(300, 400):
            return (
                "A redirect is not followed, since the key and the texts would go along. Put the final address in url=."
            )
        if failure.status in (404, 405):
            return "Check url= and the other settings."
        return NO_KEY_WAS_SENT if failure.status in (400, 401, 403) and not self.endpoint.sends_a_key else ""

    def _wait(self, state: RetryCallState) -> float:
        failure = state.outcome.exception() if state.outcome else None
        if not isinstance(failure, Transient) or failure.wait is None:
            least = min(FIRST_WAIT * 2 ** (state.attempt_number - 1), LONGEST_BACKOFF) * 0.75
            return wait_random_exponential(multiplier=FIRST_WAIT, min=least, max=LONGEST_BACKOFF)(state)
        asks = f"{self.target.host} asks for a wait of {failure.wait:.0f} seconds"
        if failure.wait > LONGEST_WAIT:
            raise Unavailable(f"{asks}. Resume the run then. It answered {failure}")
        if failure.wait >= WAIT_WORTH_A_NOTICE and state.attempt_number <= self.retries:
            log.info("%s.", asks)
        return failure.wait

    def _attempt(self, payload: Any) -> str:
        try:
            status, retry_after, body = self._send(payload)
        except httpx.HTTPError as error:
            words = self.target.redact(f"{type(error).__name__}: {error}")
            if isinstance(error, httpx.ConnectError) and not self.answered:
                message = f"Cannot connect to {self.target.host} ({words}). Is the server running?"
                raise Unavailable(message) from None
            raise Transient(words) from None
        self.answered = True
        if status < 300 and self.errors_in_200:
            status = status_within(body) or status
        if status < 300:
            self.failures_in_a_row = 0
            return body
        failure = failure_of(status, self.target.redact(body), retry_after)
        if not isinstance(failure, Transient):
            self.failures_in_a_row = 0
        raise failure

    def _send(self, payload: Any) -> tuple[int, str | None, str]:
        thread, deadline, body = threading.get_ident(), time.monotonic() + self.timeout, b""
        if thread not in self.clients:
            headers = httpx.Headers({"Content-Type": "application/json"})
            headers.update(self.target.headers)
            self.clients[thread] = httpx.Client(headers=headers, timeout=self.timeout, verify=self.tls)
        with self.clients[thread].stream("POST", self.target.url, content=json.dumps(payload)) as response:
            for piece in response.iter_bytes():
                body += piece
                if time.monotonic() > deadline:  # httpx times each read, so a trickle would never end
                    raise httpx.ReadTimeout("timed out")
        return response.status_code, response.headers.get("retry-after"), body.decode(errors="replace")
