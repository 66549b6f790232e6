"""Settings as a run may save them: with a mark in place of each key that was written out."""

import json
import re
import shlex
from contextlib import suppress
from typing import Any

from perturb.portable.keys import could_be_a_word, keys_in_json, keys_in_url
from perturb.portable.redaction import any_spelling

NOT_SAVED = "KEY-NOT-SAVED"


def without_keys(setting: str, value: Any) -> Any:
    """Return a setting's value without the keys in it. A text may hold JSON."""
    if isinstance(value, dict):
        return {name: without_keys(name, inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [without_keys(setting, inner) for inner in value]
    if not isinstance(value, str):
        return value
    keys = keys_in_url(value) if setting == "url" else keys_in_json({setting: value})
    with suppress(ValueError):
        keys += keys_in_json(json.loads(value))
    for key in sorted(set(keys), key=len, reverse=True):
        pattern = rf"(?<!\w){any_spelling(key)}(?!\w)" if could_be_a_word(key) else any_spelling(key)
        value = re.sub(pattern, NOT_SAVED, value, flags=re.IGNORECASE)
    return value


def spec_without_keys(spec: str) -> str:
    words = (word.partition("=") for word in shlex.split(spec))
    return shlex.join(name + equals + without_keys(name, value) for name, equals, value in words)
