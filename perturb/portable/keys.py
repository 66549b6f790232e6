"""Telling a key from other text: by the name that it stands under, by its form, or from the environment."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

# A header or a query parameter has few uses, so a hint in its name is enough. A body's field may be anything.
HINT_OF_A_KEY = re.compile(r"auth|key|token|secret|passw|cookie|signature|^sig$|^code$", re.IGNORECASE)
KEY_NAME = re.compile(
    r"(^|_)((api|access|secret|private|subscription|auth|licen[cs]e)_?key|(api|access|auth|bearer|refresh)_?token"
    r"|secret|passw(or)?d|passphrase|authorization|credential)s?$|^(token|bearer|pwd|cookie)$"
)
MAYBE_KEY_NAME = re.compile(r"(^|_)(keys?|token|auth|authentication|signature|pass)$")
NO_KEY_NAME = re.compile(r"(^|_)(cache|idempotency|partition|sort|routing|public|[be]os|pad|stop|start|end)_[a-z]+$")
OPAQUE = re.compile(r"(?=.*\d)\S{8,}|\S{20,}")
_RANDOM = r"(?=[\w.+/=-]*\d)[\w.+/=-]{12,}"
# The prefixes of the second line also begin the names of files and models, so they need an unbroken run after them.
WELL_KNOWN_KEY = re.compile(
    rf"(?<![\w-])(?P<before>)(?:(?:sk-|AIza|ABSK|eyJ|ya29\.|glpat-|nvapi-|xox[abp]-|(?<=Bearer )){_RANDOM}"
    r"|(?:sk_|gsk_|xai-|pplx-|hf_|gh[pos]_|github_pat_|lsv2_|AKIA|ASIA)[\w-]{0,30}?[A-Za-z0-9]{16}[\w-]*)"
)
_NAMED = r"(?:(?:api|access|secret|private|subscription|account)[_-]?key|[_-]token|secret|passw(?:or)?d|authorization)"
# How keys show in free text. The group `before` is the part that says so, and is no secret itself.
KEY_FORMS = (
    re.compile(r"(?P<before>-----BEGIN [A-Z ]*PRIVATE KEY-----)[^-]+"),
    WELL_KNOWN_KEY,
    re.compile(r"(?P<before>://[^/?#\s:@]*:)[^/?#\s]+(?=@)"),
    re.compile(r"(?P<before>[?&](?:[\w-]*(?:key|token|secret|password|signature)|sig|code)=)[\w%.+/=~-]{8,}", re.I),
    re.compile(
        rf"(?P<before>{_NAMED}\\*[\"']?\s?[:=]\s?\\*[\"']?(?:(?:Bearer|Basic|Token) )?){_RANDOM}",
        re.IGNORECASE,
    ),
)
KEY_VARIABLE = re.compile(
    r"(KEY|TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL)S?(_|\d|$)|(^|_)(PASS|PAT|AUTH|DSN|COOKIE)(_|$)|_PWD$", re.I
)
ABOUT_A_KEY = re.compile(r"_(FILE|PATH|DIR|SOCK|UR[LI]|HOST|ENDPOINT|NAME|MODEL|TYPE|METHOD|ENV)$", re.IGNORECASE)
SHORTEST_EXPORTED_KEY = 12
STAND_IN = re.compile(r"\$\{\w+\}|(?<!\w)\$[A-Za-z_]|\{\{\s*\w+\s*\}\}")
USER = re.compile(r"(?<=://)[^/?#\s]+(?=@)")
PARAMETER = re.compile(r"(?<=[?&])([^=&#\s]+)=([^&#\s]+)")
SCHEME = re.compile(r"^(?:Bearer|Basic|Token|Key|Api-?Key) +", re.IGNORECASE)


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+", "_", name).lower()


def may_name_a_key(name: str) -> bool:
    """True of `apiKey` and `HF_TOKEN`; false of `max_tokens`, `eos_token` and `prompt_cache_key`."""
    words = _snake_case(name)
    return bool(KEY_NAME.search(words) or (MAYBE_KEY_NAME.search(words) and not NO_KEY_NAME.search(words)))


def could_be_a_word(key: str) -> bool:
    """Stand-ins such as `EMPTY`, `ollama` and `1234` guard nothing, and may well be part of a reply."""
    return len(key) < 5 or (len(key) < 8 and (key.isalpha() or key.isdigit()))


@lru_cache(maxsize=None)  # noqa: UP033  functools.cache needs Python 3.9
def _holds_a_key(variable: str) -> bool:
    return bool(KEY_VARIABLE.search(variable) and not ABOUT_A_KEY.search(variable))


def exported_keys() -> list[str]:
    """Return the values of the environment variables whose names look secret."""
    return [os.environ.get(name, "").strip() for name in os.environ if _holds_a_key(name)]


def _anywhere(text: str) -> list[str]:
    """Keys that need no name: those of a well-known form, and exported ones that a shell has filled in."""
    filled_in = [key for key in exported_keys() if len(key) >= SHORTEST_EXPORTED_KEY and key in text]
    return [*(match[0] for match in WELL_KNOWN_KEY.finditer(text)), *filled_in]


def _written(values: list[str]) -> list[str]:
    return [SCHEME.sub("", value) for value in values if value and not STAND_IN.search(value)]


def keys_in_url(url: str) -> list[str]:
    """The password or, without one, the user, as in `http://KEY@host`; and a parameter such as `?key=KEY`."""
    users = [user.partition(":") for user in USER.findall(url)]
    found = [password or name for name, _, password in users]
    found += [value for name, value in PARAMETER.findall(url) if HINT_OF_A_KEY.search(unquote(name))]
    return _written(found) + _anywhere(url)


def keys_in_headers(headers: Mapping[str, str]) -> list[str]:
    named = _written([value for name, value in headers.items() if HINT_OF_A_KEY.search(name)])
    return named + [key for value in headers.values() for key in _anywhere(value)]


def keys_in_json(value: Any) -> list[str]:
    """Text under a name such as `api_key`; and under one such as `key` or `auth`, text that reads as no word does."""
    found = []
    for names, text in strings(value):
        surely = any(KEY_NAME.search(_snake_case(name)) for name in names[-1:])
        if surely or (any(map(may_name_a_key, names)) and OPAQUE.fullmatch(SCHEME.sub("", text))):
            found += _written([text])
        found += keys_in_url(text) if text.startswith(("http://", "https://")) else _anywhere(text)
    return found


def strings(value: Any, names: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each string in a JSON value, with the names of the fields that lead to it."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from strings(inner, (*names, name))
    elif isinstance(value, list):
        for inner in value:
            yield from strings(inner, names)
    elif isinstance(value, str):
        yield names, value
