"""Scores and writers' replies kept across runs, keyed on the input and on all that decides them."""

import logging
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from perturb.paths import cache_folder
from perturb.records import Reply, Verdict, WriterInfo
from perturb.scoring.info import DetectorInfo

SCHEMA = """CREATE TABLE IF NOT EXISTS verdicts (
    detector TEXT, input TEXT, label TEXT, verdict TEXT, PRIMARY KEY (detector, input))"""
REPLIES = "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, label TEXT, reply TEXT)"
KEYS_PER_QUERY = 500

log = logging.getLogger(__name__)


def cache_path() -> Path:
    return cache_folder() / "verdicts.sqlite3"


def _verdicts(rows: Iterable[tuple[str, str]]) -> dict[str, Verdict]:
    found = {}
    for key, text in rows:
        with suppress(ValidationError):  # scored again, and then overwritten
            found[key] = Verdict.model_validate_json(text)
    return found


class Cache:
    """Any number of processes may share it. A failing cache costs time, never a run, and is no longer `enabled`."""

    def __init__(self, *, enabled: bool = True) -> None:
        self.path, self.readable, self.enabled = cache_path(), enabled, enabled

    def get(self, detector: DetectorInfo, keys: Sequence[str]) -> dict[str, Verdict]:
        found: dict[str, Verdict] = {}
        fingerprint = detector.fingerprint
        for start in range(0, len(keys) if detector.version and detector.cached else 0, KEYS_PER_QUERY):
            some = keys[start : start + KEYS_PER_QUERY]
            query = f"SELECT input, verdict FROM verdicts WHERE detector = ? AND input IN ({','.join('?' * len(some))})"
            found |= _verdicts(self._execute(query, [(fingerprint, *some)]))
        return found

    def sample(self, detector: DetectorInfo) -> list[Verdict]:
        query = "SELECT input, verdict FROM verdicts WHERE detector = ? LIMIT 200"
        return [*_verdicts(self._execute(query, [(detector.fingerprint,)])).values()]

    def put(self, detector: DetectorInfo, verdicts: Iterable[tuple[str, Verdict]]) -> None:
        if detector.version and detector.cached:
            label, fingerprint = " ".join(filter(None, [detector.type, detector.model])), detector.fingerprint
            rows = [(fingerprint, key, label, v.model_dump_json()) for key, v in verdicts if v.error is None]
            self._execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?)", rows, writes=True)

    def replies(self, keys: Sequence[str]) -> list[Reply]:
        found = []
        for (text,) in self._execute("SELECT reply FROM replies WHERE key = ?", [(key,) for key in keys]):
            with suppress(ValidationError):  # asked for again, and then overwritten
                found.append(Reply.model_validate_json(text))
        return found

    def put_reply(self, writer: WriterInfo, reply: Reply) -> None:
        row = (reply.key, writer.name, reply.model_dump_json())
        self._execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", [row], writes=True)

    def counts(self, table: Literal["verdicts", "replies"] = "verdicts") -> dict[str, int]:
        return dict(self._execute(f"SELECT label, count(*) FROM {table} GROUP BY label", [()]))

    def clear(self) -> None:
        for statement in ("DELETE FROM verdicts", "DELETE FROM replies", "VACUUM"):
            self._execute(statement, [()], writes=True)

    def _execute(
        self, statement: str, rows: Sequence[Sequence[str]], *, writes: bool = False, retry: bool = True
    ) -> list[Any]:
        """A cache that cannot be written to is still read."""
        if not rows or not (self.enabled if writes else self.readable):
            return []
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
                database.execute("PRAGMA synchronous = OFF")  # after a power cut it is at worst set aside
                database.execute(REPLIES if " replies" in statement else SCHEMA)
                return [found for row in rows for found in database.execute(statement, row)]
        except (sqlite3.DatabaseError, OSError) as error:
            if retry and type(error) is sqlite3.DatabaseError and self._set_aside():
                return self._execute(statement, rows, writes=writes, retry=False)
            log.warning(
                "The cache at %s cannot be used (%s), so new scores are kept only in the run. "
                "Set PERTURB_CACHE to a folder that you can write to.",
                self.path,
                error,
            )
            self.readable, self.enabled = self.readable and writes, False
            return []

    def _set_aside(self) -> bool:
        aside = self.path.with_suffix(f".corrupt-{int(time.time())}")
        try:
            self.path.rename(aside)
        except OSError:
            return False
        log.warning("The cache was corrupt. It was set aside as %s, and a new one started.", aside)
        return True
