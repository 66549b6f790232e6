"""An address, headers and a body as the user wrote them, and the same with `${NAME}` read from the environment."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from perturb.errors import BadInput
from perturb.portable.keys import (
    HINT_OF_A_KEY,
    USER,
    keys_in_headers,
    keys_in_json,
    keys_in_url,
    may_name_a_key,
    strings,
)
from perturb.portable.redaction import redact

NO_KEY = "none"
VARIABLE = re.compile(r"\$\{(\w+)\}|\$([A-Za-z_]\w*)")
# In a body, `$5`, `$ref` and `$HOME` are text. A second `$` in front escapes a variable.
BODY_VARIABLE = re.compile(r"(?P<escape>\$?)(?P<variable>\$\{(?P<name>[A-Za-z_]\w*)\})")
WHOLE_ADDRESS = "write a whole address, which begins with http:// or https://"
OPAQUE_PART_OF_A_PATH = re.compile(r"(?<=/)(?=[\w-]*\d)[\w-]{20,}")


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:  # its message quotes the port, which may be half of a password
        return False


def checked_url(url: str) -> str:
    if not _is_address(VARIABLE.sub("1", url)) and not VARIABLE.match(url):
        raise ValueError(WHOLE_ADDRESS)
    return url


def exported(name: str) -> str:
    return os.environ.get(name, "").strip()


def _required(name: str) -> str:
    value = exported(name)
    if not value or not value.isprintable() or not value.isascii():
        raise BadInput(f"The environment variable {name} is unset, empty or not plain text. Export it.")
    return value


def _in_url(match: re.Match[str]) -> str:
    """A value as the user or a parameter is escaped, so that a `/` or `+` in a key arrives as it is."""
    value, before = _required(match[1] or match[2]), match.string[: match.start()]
    user = USER.search(match.string)
    if user and user.start() <= match.start() < user.end():
        return quote(value, safe="%:")
    return quote(value, safe="%") if "?" in before and before.endswith("=") else value


def _in_body(match: re.Match[str]) -> str:
    if match["escape"]:
        return match["variable"]
    if value := exported(match["name"]):
        return value
    raise BadInput(
        f"The environment variable {match['name']} is unset or empty. Export it, or write ${match[0]} to send the "
        "text as it is."
    )


def _expanded(body: Any) -> Any:
    if isinstance(body, dict):
        return {name: _expanded(value) for name, value in body.items()}
    if isinstance(body, list):
        return [_expanded(value) for value in body]
    return BODY_VARIABLE.sub(_in_body, body) if isinstance(body, str) else body


@dataclass(frozen=True)
class Resolved:
    """What is sent. It holds keys, so only `host` may be printed or stored."""

    host: str
    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    body: Any = field(repr=False)
    keys: list[str] = field(repr=False)

    def redact(self, text: str) -> str:
        return redact(text, self.keys)


@dataclass(frozen=True)
class Endpoint:
    """`body` is the user's own JSON, before any text under audit is put into it: such text is never expanded."""

    url: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    body: Any = field(repr=False)
    path: str  # for a URL that has none
    key_env: str | None
    key_header: str | None
    timeout: float
    retries: int

    @property
    def has_own_key(self) -> bool:
        """Whether the URL or a header carries a key."""
        return bool(USER.search(self.address)) or any(map(may_name_a_key, self.headers))

    @property
    def sends_a_key(self) -> bool:
        return self.has_own_key or self.key_env not in (None, NO_KEY)

    @property
    def address(self) -> str:
        """The URL with its variables filled in, as far as they are set."""
        return VARIABLE.sub(lambda match: exported(match[1] or match[2]), self.url)

    @property
    def host(self) -> str:
        """The host and its port, which is all that messages say of the URL."""
        if _is_address(self.address):
            return urlsplit(self.address).netloc.rpartition("@")[2]
        return "the server"

    def _body_variables(self) -> dict[str, bool]:
        """Each variable's name, and whether it stands for a key."""
        found: dict[str, bool] = {}
        for names, text in strings(self.body):
            for name in (match["name"] for match in BODY_VARIABLE.finditer(text) if not match["escape"]):
                found[name] = found.get(name) or any(map(may_name_a_key, [name, *names]))
        return found

    def choices(self) -> list[str]:
        """Values from the environment that can change a score, such as a model's name. Keys do not."""
        names = [name for name, is_key in self._body_variables().items() if not is_key]
        address = self.path if _is_address(self.url) else self.url + self.path
        names += [braced or bare for braced, bare in VARIABLE.findall(address)]
        return [value for name in names if not may_name_a_key(name) and (value := exported(name))]

    def routing(self) -> list[tuple[str, str]]:
        """The headers that may choose who answers."""
        return sorted(header for header in self.headers.items() if not HINT_OF_A_KEY.search(header[0]))

    def resolve(self) -> Resolved:
        url = VARIABLE.sub(_in_url, self.url)
        if not _is_address(url):
            raise BadInput(f"With its variables filled in, url= is no address: {WHOLE_ADDRESS}.")
        if self.path and not urlsplit(url).path.strip("/"):
            url = url.rstrip("/") + VARIABLE.sub(_in_url, self.path)
        written = dict(self.headers)
        if self.key_env not in (None, NO_KEY):
            key = f"${{{self.key_env}}}"
            written |= {self.key_header: key} if self.key_header else {"Authorization": f"Bearer {key}"}
        headers = {
            name: VARIABLE.sub(lambda match: _required(match[1] or match[2]), value) for name, value in written.items()
        }
        body = _expanded(self.body)
        texts = (self.url, *written.values())
        keys = [exported(braced or bare) for text in texts for braced, bare in VARIABLE.findall(text)]
        keys += [*map(exported, self._body_variables()), *OPAQUE_PART_OF_A_PATH.findall(urlsplit(url).path)]
        keys += [*keys_in_url(url), *keys_in_headers(headers), *keys_in_json(body)]
        keys += [unquote(user if ":" in user else f"{user}:") for user in USER.findall(url)]  # as Basic sends it
        return Resolved(self.host, url, headers, body, keys)
