"""What is installed, and what is stored on this machine."""

from pathlib import Path
from typing import Any

from perturb import plugins
from perturb.audit.outputs import PathLike
from perturb.errors import PerturbError, Unavailable
from perturb.scoring.cache import Cache
from perturb.store.folder import MANIFEST, Folder


def _first_line(documented: object) -> str:
    return (documented.__doc__ or "").strip().partition("\n")[0]


def list_kinds() -> list[dict[str, Any]]:
    """Each kind's `name`, `expect`, `experimental` and `about`."""
    from perturb.edits.catalogue import FROM_THE_DATA, catalogue, describe
    from perturb.edits.written.types import TYPES

    installed = [
        describe(kind).model_dump(include={"name", "expect", "experimental"}) | {"about": _first_line(kind)}
        for kind in catalogue().values()
    ]
    others = [(name, "flag", about) for name, about in FROM_THE_DATA.items()]
    others += [(one.kind, one.expect, f"With --writer. {one.description}") for one in TYPES]
    return installed + [
        {"name": name, "expect": expect, "experimental": False, "about": about} for name, expect, about in others
    ]


def list_detectors() -> list[dict[str, Any]]:
    """Each detector's `name`, `about` and `settings`, a preset's `base`, and whether the real thing was `tested`."""
    factories = {name: plugins.load("detector", name) for name in plugins.installed("detector")}
    return [
        {
            "name": name,
            "about": _first_line(factory),
            "base": getattr(factory, "base", None),
            "tested": getattr(factory, "tested", None),
            "settings": list(getattr(getattr(factory, "Settings", None), "model_fields", ())),
        }
        for name, factory in factories.items()
    ]


def list_runs(folder: PathLike = "runs") -> list[dict[str, Any]]:
    """Each run's `path` with its `data`, `cases` and `detectors`, or with the `error` that keeps it from opening."""
    found: list[dict[str, Any]] = []
    for path in sorted(path.parent for path in Path(folder).glob(f"*/{MANIFEST}")):
        try:
            manifest = Folder(path).manifest()
        except PerturbError as error:
            found.append({"path": str(path), "error": str(error)})
            continue
        cases, detectors = sum(kind.cases for kind in manifest.kinds), [info.name for info in manifest.detectors]
        found.append({"path": str(path), "data": manifest.data.name, "cases": cases, "detectors": detectors})
    return found


def cache_info() -> dict[str, Any]:
    """The cache's `path`, its size in `bytes`, its `scores` by detector, and its `replies` by writer."""
    cache = Cache()
    counts = {"scores": cache.counts(), "replies": cache.counts("replies")}
    return {"path": str(cache.path), "bytes": cache.path.stat().st_size if cache.path.exists() else 0, **counts}


def clear_cache() -> None:
    cache = Cache()
    cache.clear()
    if not cache.enabled:
        raise Unavailable(f"The cache at {cache.path} could not be emptied. Check that you may write there.")
