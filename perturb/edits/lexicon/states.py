"""States that are each other's opposites, and the places in which they are."""

import re

from perturb.facts.phrases import Phrase
from perturb.facts.words import word_set

_STATE = r"(?:\b(?:is|are|was|were|been|remains?|now|still|currently|as)|['’]s|^) ?\**$"
_AN_OUTCOME = r"\**(?:$|[,.;)]| (?:and|via|on \d|on [A-Z])\b)"  # not 'approved for children', or 'paid by card'
_A_PROPERTY = r"\**(?:$|[,.;)]| (?:and|for|by|at|in|with|until|since|under)\b)"
_OUTCOMES = """approved/denied accepted/rejected granted/refused upheld/overturned pending/complete pending/completed
    overdue/paid confirmed/cancelled shipped/cancelled successful/unsuccessful valid/expired"""
_PROPERTIES = """enabled/disabled active/inactive in_stock/out_of_stock locked/unlocked eligible/ineligible
    available/unavailable covered/excluded included/excluded allowed/prohibited permitted/prohibited required/optional
    mandatory/optional"""


def _pairs(listed: str, after: str) -> list[tuple[str, str, str, str]]:
    words = (pair.replace("_", " ").split("/") for pair in listed.split())
    return [(one, other, _STATE, after) for one, other in words]


# The pair, what must come before either word, and what must follow it. Where a word has two opposites,
# the first is taken.
STATES = (
    ("on", "off", r"\b(?:is|are|turned|switched)(?: now| still| currently)? \**$", r"\**(?:$|[,.;)]| (?:and|for)\b)"),
    ("free", "paid", "", r"\** (?=(?i:wi-?fi|parking)\b)"),
    *_pairs(_OUTCOMES, _AN_OUTCOME),
    *_pairs(_PROPERTIES, _A_PROPERTY),
)
TICKS = {
    "✅": "❌",
    "❌": "✅",
    "✓": "✗",
    "✔": "✗",
    "✗": "✓",
    "yes": "no",
    "no": "yes",
    "true": "false",
    "false": "true",
}
# How a record's boolean reads in a sentence.
TRUE_STATES = word_set("on enabled active available")
FALSE_STATES = word_set("off disabled inactive unavailable")

STATE_WORDS = re.compile(rf"\b(?:{'|'.join(dict.fromkeys(word for pair in STATES for word in pair[:2]))})\b")


def opposite(phrase: Phrase) -> str | None:
    for one, other, before, after in STATES:
        if phrase.text in (one, other) and re.search(before, phrase.before[-60:]) and re.match(after, phrase.after):
            return other if phrase.text == one else one
    return None
