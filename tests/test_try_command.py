"""`perturb try`, and what `perturb list detectors` says has been run."""

import json

import pytest

import perturb
from tests.pairs import returning, write
from tests.server import chat


@pytest.mark.parametrize(
    ("result", "high", "status", "direction"),
    [
        ("answer[-9:] in passages[0]", "supported", 0, "right"),
        ("answer[-9:] in passages[0]", "unsupported", 1, "inverted"),
        ("1", "supported", 1, "unclear"),
        ("1 / 0", "supported", 3, "unclear"),
    ],
)
def test_the_status_follows_the_direction(cli, result, high, status, direction):
    write("check.py", returning(result))
    assert (
        json.loads(cli("try", f"check.py:check high={high}", "--json", status=status).stdout)["direction"] == direction
    )


def test_it_shows_replies_that_cannot_be_read_as_text(cli, server):
    server.script = [chat("Hard to \x1b[2Jsay.")]
    printed = cli("try", f"judge url={server.url} model=m", status=3).stdout
    assert (printed.count("reply: Hard to"), "\x1b" in printed, len(server.requests)) == (8, False, 8)


def test_regex_passes(cli):
    assert perturb.try_detector("regex")["threshold_fits"]


def test_the_list_says_which_have_been_run_against_the_real_thing(cli):
    tested = {one["name"]: one["tested"] for one in perturb.list_detectors()}
    assert {name for name, words in tested.items() if words and words.startswith("yes")} >= {"nli", "judge"}
    assert all(tested[name].startswith("no") for name in ("lettuce", "hhem", "minicheck", "lynx", "azure"))
    assert "real" in cli("list", "detectors").stdout
