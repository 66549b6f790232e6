"""The boundary around a checker's or a writer's code, which no key crosses."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic_core import to_jsonable_python

from perturb.errors import PerturbError, Unavailable
from perturb.portable.printing import redacted_printing
from perturb.portable.redaction import describe, redact, redact_message
from perturb.records import Verdict


@contextmanager
def guarded() -> Iterator[None]:
    """Redact what the code inside prints and raises. An exception loses its causes only if they hold a secret."""
    with redacted_printing():
        try:
            yield
        except Exception as error:
            whole = "".join(traceback.format_exception(error))
            if redact_message(whole) == whole:
                raise
            if isinstance(error, PerturbError):
                error.args = (redact_message(str(error)),)
                raise error from None
            raise Unavailable(describe(error)) from None


def redacted_verdict(verdict: Verdict) -> Verdict:
    """Return a verdict with no key in any of its texts, ready to be stored."""
    try:
        raw = to_jsonable_python(verdict.raw, fallback=repr)
    except ValueError:
        raw = ascii(verdict.raw)
    reason, raw = redact([verdict.reason, raw])
    fields = {"reason": reason, "raw": raw, "error": verdict.error and redact_message(verdict.error)}
    if verdict.spans:
        fields["spans"] = tuple(
            span.model_copy(update={"label": redact(span.label)}) if span.label else span for span in verdict.spans
        )
    return verdict.model_copy(update=fields).storable()
