"""Where perturb keeps what it can rebuild, and how it writes a file safely."""

import lzma
import os
import zlib
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

import platformdirs

PARTIAL_SUFFIX = ".partial"


def cache_folder() -> Path:
    return Path(os.environ.get("PERTURB_CACHE") or platformdirs.user_cache_dir("perturb"))


def write_atomically(path: Path, content: str | Iterable[str]) -> None:
    """Replace `path` whole or not at all, whenever the process dies. A name that ends in .xz is compressed."""
    partial = path.with_name(path.name + PARTIAL_SUFFIX)
    try:
        with partial.open("wb") as file:
            with lzma.open(file, "wb", preset=2) if path.suffix == ".xz" else nullcontext(file) as stream:
                stream.writelines(text.encode() for text in ([content] if isinstance(content, str) else content))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sealed(text: str, comment: str) -> str:
    """End a file that people may edit with a `comment` that holds its checksum, so that an edit can be told."""
    return f"{text}{comment.format(f'Written by perturb ({_checksum(text)})')}\n"


def is_sealed(text: str) -> bool:
    """Return whether a text is just as `sealed` left it."""
    *lines, last = text.splitlines(keepends=True) or [""]
    return f"Written by perturb ({_checksum(''.join(lines))})" in last


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
