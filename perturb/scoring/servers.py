"""The settings of everything behind a URL: the `http` and `judge` detectors, and the `chat` writer."""

from typing import Any

from pydantic import Field

from perturb.chat.endpoint import Endpoint
from perturb.chat.settings import Address, KeyVariable, headers_setting
from perturb.scoring.detector import Settings


class ServerSettings(Settings):
    """Where a server is, how it gets its key, and how patient to be with it."""

    url: Address
    path: str = Field("", pattern=r"^(/.*)?$")  # It is added to a URL that has no path of its own.
    headers: str = "{}"
    key_env: KeyVariable | None = None  # the environment variable that holds the key, or "none"
    key_header: str | None = None  # The key is sent in this header, and not as a bearer token.
    concurrency: int = Field(1, ge=1, le=1024)
    timeout: float = Field(120, gt=0)
    retries: int = Field(3, ge=0, le=10)

    def endpoint(self, body: Any) -> Endpoint:
        """Return the endpoint that gets `body`, which is the user's own JSON."""
        shared = self.model_dump(include={"url", "path", "key_env", "key_header", "timeout", "retries"})
        return Endpoint(headers=headers_setting(self.headers), body=body, **shared)
