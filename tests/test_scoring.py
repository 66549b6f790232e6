"""Reading a detector's results, and what is kept of them."""

import asyncio
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from perturb import Verdict
from perturb.errors import BadInput, Unavailable
from perturb.scoring import local
from perturb.scoring.cache import Cache
from perturb.scoring.info import DetectorInfo, changed_settings
from perturb.scoring.local import score_batch, score_here
from perturb.scoring.plan import Job
from perturb.scoring.spec import prepare
from tests.helpers import text, verdict
from tests.pairs import audit, scores

INFO = DetectorInfo(name="c", type="c", version="1")


def giving(result, settings=""):
    return verdict((lambda question, passages, answer: result, settings))


@pytest.mark.parametrize("result", [0.9, {"score": 0.9}, {"score": 0.9, "error": None}, {"score": 0.9, "error": ""}])
def test_a_score_needs_its_direction(result):
    with pytest.raises(BadInput, match="high=unsupported or high=supported"):
        giving(result)
    assert giving(result, "high=supported").score == 0.9


@pytest.mark.parametrize(
    "result", [{"error": "busy"}, {"score": 0, "error": "busy"}, {"supported": True, "error": "busy"}]
)
def test_an_error_is_never_a_score(result):
    assert (giving(result).score, giving(result).error) == (None, "busy")


@pytest.mark.parametrize(("settings", "score"), [("", 0), ("high=unsupported", 0), ("high=supported", 1)])
def test_supported_is_read_in_either_direction(settings, score):
    assert giving({"supported": True, "error": None}, settings).score == score


def test_a_function_that_exits_does_not_end_the_audit_with_its_status():
    async def later(question, passages, answer):
        await asyncio.sleep(0)
        sys.exit(0)

    assert "SystemExit" in verdict(lambda question, passages, answer: sys.exit(0)).error
    assert "sys.exit(0)" in verdict(later).error


LONG = "start " + "x" * 100_000 + " end"


@pytest.mark.parametrize(
    "result",
    [
        {"score": 1, "reason": LONG, "raw": LONG},
        {"score": 1, "raw": {"deep": [[LONG]]}, "spans": [{"start": 0, "end": 1, "label": LONG}]},
        {"score": 1, "raw": list(range(50_000))},
        {"score": 1, "reason": "half \ud83d", "raw": {"a": object()}},
        {"error": LONG},
        LONG,
    ],
    ids=range(6),
)
def test_what_is_stored_of_a_reply_is_capped(result):
    stored = giving(result, "high=unsupported")
    assert len(stored.model_dump_json()) < 6000
    assert stored.storable() == stored


def test_a_cut_keeps_both_ends_and_the_votes_and_leaves_short_replies_whole():
    stored = giving(Verdict(score=1, reason=LONG, raw={"votes": [0.0, 1.0], "replies": [LONG, LONG]}))
    assert (stored.reason[:5], stored.reason[-3:], stored.raw["votes"]) == ("start", "end", [0, 1])
    assert "cut from 100,010 characters" in stored.reason
    short = Verdict(score=1, reason="why", raw={"a": [1]}, seconds=5)
    assert giving(short) == short


def test_a_result_that_is_no_verdict_is_an_error():
    class Bare:
        def score(self, inputs):
            return [0.5]

    assert "a float, not a Verdict" in score_batch(Bare(), [text("a")])[0].error


def test_a_cache_folder_that_cannot_be_made_costs_only_a_notice(monkeypatch, caplog):
    Path("file").touch()
    monkeypatch.setenv("PERTURB_CACHE", "file/cache")
    assert scores(audit((lambda question, passages, answer: 1, "high=unsupported version=1"))) == {1}
    assert caplog.text.count("Set PERTURB_CACHE") == 1


def test_a_read_only_cache_is_still_read_and_is_not_said_to_be_cleared(monkeypatch, caplog, cli):
    Cache().put(INFO, [("a", Verdict(score=1))])
    connect = sqlite3.connect  # permissions do not bind root, so the database is opened as they would leave it
    monkeypatch.setattr(sqlite3, "connect", lambda path, **more: connect(f"file:{path}?mode=ro", uri=True, **more))
    cache = Cache()
    for key in "bc":
        cache.put(INFO, [(key, Verdict(score=0))])
    assert cache.get(INFO, ["a", "b"]) == {"a": Verdict(score=1)}
    assert caplog.text.count("readonly database") == 1
    assert "could not be emptied" in cli("cache", "clear", status=3).stderr


def test_the_cache_keeps_every_score_but_no_error_and_nothing_without_a_version():
    cache, many = Cache(), {str(n): Verdict(score=n) for n in range(1001)}
    cache.put(INFO, [*many.items(), ("failed", Verdict(error="busy"))])
    cache.put(INFO.model_copy(update={"version": None}), [("a", Verdict(score=1))])
    assert cache.get(INFO, [*many, "failed"]) == many
    assert cache.counts() == {"c": len(many)}
    assert cache.sample(INFO)
    assert not cache.sample(INFO.model_copy(update={"type": "other"}))


def test_the_cache_passes_over_a_damaged_score():
    Cache().put(INFO, [("whole", Verdict(score=1)), ("damaged", Verdict(score=1))])
    with closing(sqlite3.connect(Cache().path)) as database, database:
        database.execute("UPDATE verdicts SET verdict = '{' WHERE input = 'damaged'")
    assert list(Cache().get(INFO, ["whole", "damaged"])) == ["whole"]


@pytest.mark.parametrize(
    "change",
    [{"type": "d"}, {"revision": "2"}, {"version": "2"}, {"high": "supported"}, {"settings": {"a": 1}}],
    ids=str,
)
def test_all_that_decides_a_score_tells_detectors_apart(change):
    other = INFO.model_copy(update=change)
    assert other.fingerprint != INFO.fingerprint
    assert changed_settings(INFO, other, {}) or "version" in change  # A new version is no change of settings.


def test_a_new_pace_or_a_new_setting_at_its_default_is_no_change():
    later = INFO.model_copy(update={"settings": {"lang": "en", "concurrency": 8}})
    assert changed_settings(INFO, later, {"lang": "en"}) == []
    assert changed_settings(INFO, later, {"lang": "de"}) == ["lang"]


class Plain:
    high = None

    def __init__(self, limit=0):
        pass

    def score(self, inputs):
        return [Verdict(score=0) for _ in inputs]


def test_a_spec_is_recorded_as_given():
    info = prepare((Plain, "high=supported threshold=0.2 limit=3")).info
    assert (info.high, info.threshold, info.settings) == ("supported", 0.2, {"limit": "3"})


@pytest.mark.parametrize(
    ("recipe", "message"),
    [(Plain, "Say what a high score"), ("regex high=supported", "remove high="), ("regex name=a name=b", "each once")],
)
def test_a_spec_that_is_unclear_is_refused(recipe, message):
    with pytest.raises(BadInput, match=message):
        prepare(recipe)


def test_a_batchs_time_is_shared_among_its_inputs(monkeypatch):
    monkeypatch.setattr(local, "time", SimpleNamespace(perf_counter=iter([10, 18]).__next__))
    assert [verdict.seconds for verdict in score_batch(Plain(), [text("a"), text("b")])] == [4, 4]


def test_a_stop_among_concurrent_calls_keeps_those_in_flight_and_begins_no_more():
    begun, kept = [], []

    def check(question, passages, answer):
        begun.append(answer)
        if answer == "0":
            raise Unavailable("the key is refused")
        time.sleep(0.1)
        return 1

    with pytest.raises(Unavailable, match="key is refused"):
        kept.extend(
            score_here(prepare((check, "high=unsupported concurrency=2")), [Job(text(str(n)), "") for n in range(50)])
        )
    assert len(kept) == len(begun) - 1
    assert 2 <= len(begun) < 50
