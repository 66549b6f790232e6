"""What a server's refusal means: a filter on this input, a wait, or something that no input will get past."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

STOPS_AT_ONCE = (401, 402, 404, 405)
WORTH_A_RETRY = (408, 409, 425, 429)
REFUSALS = (400, 403, 422)
ECHOES = ("input", "flagged_input", "body", "failed_generation")  # where servers quote the request, or the model
FIRST_FAILURES = 6

_KEY = r"(?:(?:api|auth|subscription)[ _-]?key|(?:api|auth|access|bearer|security) token|credential|authorization)"
_BAD = r"(?:invalid|not valid|incorrect|expired|revoked|missing|leaked)"
BAD_KEY = re.compile(
    rf"{_KEY}[^\".]{{0,40}}{_BAD}|(?:{_BAD}|a valid)[ _]{_KEY}|not (?:authori[sz]ed|authenticated)", re.IGNORECASE
)
FILTER = re.compile(
    r"content[ _-]?(?:filter|policy|management)|moderation|flagged|prohibited[ _]content|inappropriate content"
    r"|usage polic|safety (?:system|filter|polic|reason|check)|guardrail.intervened"
    r"|(?:violated|blocked by).{0,30}guardrail",
    re.IGNORECASE,
)
TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)|too (?:long|large)|token count.{0,40}exceeds"
    r"|max_tokens.{0,40}(?:less than|at most|maximum|exceed|valid range|<=)",
    re.IGNORECASE,
)
SPENT = re.compile(r"insufficient_quota|credit balance is too low")
RETRY_DELAY = re.compile(r'retryDelay\\*"\s*:\s*\\*"(\d+(?:\.\d+)?)s')  # a proxy may wrap Google's body in a string


class CallFailed(Exception):
    """This input has no score; the next may. `status` is None where no reply came."""

    def __init__(self, message: str, status: int | None = None, body: str | None = None) -> None:
        super().__init__(message)
        self.status, self.body = status, body


class Transient(CallFailed):
    """Another try may succeed, after `wait` seconds if the server named a time."""

    wait: float | None = None


class Filtered(CallFailed):
    """A content filter blocked this input, or the reply to it."""


class TooLong(CallFailed):
    """This input is more than the server takes."""


class Refused(CallFailed):
    """The server will not take this request, for a reason that may hold for every input."""


class Hopeless(CallFailed):
    """No other input would fare better."""


def failure_of(status: int, body: str, retry_after: str | None) -> CallFailed:
    """The failure that a reply other than 2xx stands for."""
    message, words = f"HTTP {status}: {' '.join(body.split())[:400]}", own_words(body)
    if status in STOPS_AT_ONCE or 300 <= status < 400 or SPENT.search(words):
        return Hopeless(message, status, body)
    if status >= 500 or status in WORTH_A_RETRY:
        failure = Transient(message, status, body)
        failure.wait = _seconds_to_wait(retry_after, body)
        return failure
    if FILTER.search(words):
        return filtered(message, status, body)
    if status not in REFUSALS:
        return CallFailed(message, status, body)
    if TOO_LONG.search(words):
        return TooLong(message, status, body)
    return Hopeless(message, status, body) if BAD_KEY.search(words) else Refused(message, status, body)


def status_within(body: str) -> int | None:
    """Return the status of an error object in a chat reply. OpenRouter sends one with a 200 once it has begun."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        reply = json.loads(body)
        status = int((reply.get("error") or reply["choices"][0]["error"])["code"])
        return status if 400 <= status < 600 else None
    return None


def own_words(body: str) -> str:
    """Return an error's body without what it quotes of the request or of the model, which may say anything."""

    def pruned(fields: dict[str, Any]) -> dict[str, Any]:
        """A proxy may wrap another server's error in a string."""
        kept = {name: value for name, value in fields.items() if name not in ECHOES}
        return {name: own_words(value) if isinstance(value, str) else value for name, value in kept.items()}

    try:
        return json.dumps(json.loads(body, object_hook=pruned))
    except ValueError:
        return body


def filtered(detail: str, status: int, body: str) -> Filtered:
    """Names the categories that Azure marks `filtered`, and those that OpenRouter lists as `reasons`."""
    categories: list[str] = []

    def note(fields: dict[str, Any]) -> dict[str, Any]:
        categories.extend(name for name, value in fields.items() if isinstance(value, dict) and value.get("filtered"))
        if isinstance(fields.get("reasons"), list):
            categories.extend(map(str, fields["reasons"]))
        return fields

    with suppress(ValueError):
        json.loads(body, object_hook=note)
    named = f" ({', '.join(dict.fromkeys(categories))})" if categories else ""
    return Filtered(f"blocked by the server's content filter{named}: {detail}", status, body)


def _seconds_to_wait(retry_after: str | None, body: str) -> float | None:
    """`Retry-After` holds seconds or a date. Google puts a `retryDelay` in the body instead."""
    if delay := RETRY_DELAY.search(body):
        return float(delay[1])
    if retry_after is None:
        return None
    if re.fullmatch(r"\d+(?:\.\d+)?", retry_after):
        return float(retry_after)
    try:
        return max(0.0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None
