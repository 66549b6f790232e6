"""Built-in and third-party kinds and detectors, found alike through entry points."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from perturb.errors import Unavailable, brief, unknown


@cache
def installed(what: str) -> dict[str, EntryPoint]:
    """The entry points of `what`, which is "kind" or "detector", by name."""
    return {point.name: point for point in sorted(entry_points(group=f"perturb.{what}s"), key=lambda p: p.name)}


def load(what: str, name: str) -> Any:
    if name not in installed(what):
        raise unknown(what, name, installed(what))
    try:
        return installed(what)[name].load()
    except ImportError as error:
        raise Unavailable(f"The {what} {name!r} cannot be imported ({brief(error)}). Reinstall its package.") from error
