"""Redacting what a user's code prints through Python's own streams."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

from .redaction import redact

_lock = RLock()
_blocks = 0  # the `with` blocks that are open, in all threads
_streams: dict[str, RedactingStream] = {}


class RedactingStream:
    """Holds text back until its line ends, since `print` writes a line in several pieces."""

    def __init__(self, stream: Any) -> None:
        self._stream, self._held = stream, ""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with _lock:
            self._held += text
            if text.endswith(("\n", "\r")):
                self.release()
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def flush(self) -> None:
        self.release()
        self._stream.flush()

    def release(self) -> None:
        with _lock:
            text, self._held = self._held, ""
            if text:
                self._stream.write(redact(text))


@contextmanager
def redacted_printing() -> Iterator[None]:
    """Redact `sys.stdout` and `sys.stderr` for as long as any thread is inside such a block."""
    global _blocks
    with _lock:
        _blocks += 1
        for name in ("stdout", "stderr"):
            if getattr(sys, name) not in (None, _streams.get(name)):
                _streams[name] = RedactingStream(getattr(sys, name))
                setattr(sys, name, _streams[name])
    try:
        yield
    finally:
        with _lock:
            _blocks -= 1
            while _streams and not _blocks:
                name, stream = _streams.popitem()
                if getattr(sys, name) is stream:
                    setattr(sys, name, stream._stream)
                stream.release()
