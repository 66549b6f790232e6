"""Importing a user's function from its file, and calling it."""

from __future__ import annotations

import asyncio
import hashlib
import inspect
import re
import sys
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import is_dataclass
from functools import partial
from importlib import machinery, util
from pathlib import Path
from threading import Thread
from types import CodeType, ModuleType
from typing import Any, ClassVar

from . import sources
from .redaction import describe

ARGUMENTS = ("question", "passages", "answer")


class Unusable(Exception):
    """The function cannot be a detector, for the reason given."""


class NoSuchFunction(Exception):
    """Its arguments are the names of the functions that the file does have."""


def first_line(documented: object) -> str | None:
    """Return the first sentence of a function's or a class's own docstring, on one line."""
    while isinstance(documented, partial):
        documented = documented.func
    paragraph = re.split(r"\n\s*\n|\n\s*(?::param|Args:|Returns:)", (documented.__doc__ or "").strip())[0]
    if is_dataclass(documented) and re.match(r"\w+\(", paragraph):
        return None  # A dataclass without a docstring gets its signature as one.
    return re.split(r"(?<=[^\s.]{2}[.!?]) (?=[A-Z])", " ".join(paragraph.split()))[0] or None


class _FromSource(machinery.SourceFileLoader):
    """Python's compiled copy goes by size and second, so it can miss a quick edit."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class File:
    """A user's file, with the modules beside it. These are its own: another file's `helpers` is another module."""

    entered: ClassVar[File | None] = None

    def __init__(self, filename: str) -> None:
        self.filename, self.path = filename, Path(filename).expanduser().resolve()
        self.neighbours: dict[str, ModuleType] = {}

    def function(self, name: str) -> Callable[..., Any]:
        label = f"perturb_user_{hashlib.sha256(bytes(self.path)).hexdigest()[:8]}"
        loader = _FromSource(label, str(self.path))
        spec = util.spec_from_file_location(label, self.path, loader=loader)
        if spec is None or not self.path.is_file():
            raise Unusable(f"No such file: {self.filename}. Write it as path/to/file.py:function.")
        self.enter()
        module = sys.modules[label] = util.module_from_spec(spec)
        try:
            loader.exec_module(module)
        except (Exception, SystemExit) as error:
            raise Unusable(f"{self.filename} failed on import: {describe(error)}") from error
        function: Callable[..., Any] | None = getattr(module, name, None)
        if not callable(function):
            raise NoSuchFunction(*(key for key, value in vars(module).items() if inspect.isfunction(value)))
        return function

    def files(self) -> list[Path]:
        """This file, and those of the neighbours that it has loaded."""
        found = (vars(module).get("__file__") for _, module in sorted(self._loaded().items()))
        return [self.path, *(Path(filename) for filename in found if filename)]

    def enter(self) -> None:
        """From now until `leave`, imports find this file's neighbours."""
        if File.entered:
            File.entered.leave()
        File.entered, folder = self, str(self.path.parent)
        self.others = set(sys.modules) | set(sources.OUR_PACKAGES)
        sys.modules.update({name: module for name, module in self.neighbours.items() if name not in self.others})
        sys.path.append(folder)
        sys.path_hooks.insert(0, self._finder)
        self._forget_finders()

    def leave(self) -> None:
        if File.entered is self:
            File.entered, self.neighbours, folder = None, self._loaded(), str(self.path.parent)
            for name in self.neighbours:
                del sys.modules[name]
            if folder in sys.path:
                del sys.path[-1 - sys.path[::-1].index(folder)]
            sys.path_hooks.remove(self._finder)
            self._forget_finders()

    def _holds(self, folder: str) -> bool:
        return self.path.parent in (Path(folder), *Path(folder).parents) and not sources.is_library(folder)

    def _finder(self, folder: str) -> machinery.FileFinder:
        if not (self._holds(folder) and Path(folder).is_dir()):
            raise ImportError(folder)  # Python then asks its own hooks
        return machinery.FileFinder(
            folder,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (_FromSource, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )

    def _forget_finders(self) -> None:
        for folder in [folder for folder in sys.path_importer_cache if self._holds(str(folder))]:
            del sys.path_importer_cache[folder]

    def _loaded(self) -> dict[str, ModuleType]:
        """The Python modules that have come from this folder since `enter`."""
        found = {}
        for name, module in sys.modules.copy().items():
            top = name.partition(".")[0]
            if top not in self.others and isinstance(module, ModuleType):
                home = self.path.parent / top
                place = Path(vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), ""))
                if place in (home, home.parent / f"{top}.py") or (
                    home in place.parents and place.suffix in ("", ".py")
                ):
                    found[name] = module
        return found


class Caller:
    """Calls a function by keywords. It may be async, and with `passages` it may also take `passage_ids`."""

    def __init__(
        self, function: Callable[..., Any], role: str = "detector", arguments: tuple[str, ...] = ARGUMENTS
    ) -> None:
        self.function = function
        self.loop: asyncio.AbstractEventLoop | None = None
        try:
            signature = inspect.signature(function)
            wants_ids = "passages" in arguments and "passage_ids" in signature.parameters
            self.arguments = (*arguments, "passage_ids") if wants_ids else arguments
            signature.bind(**dict.fromkeys(self.arguments))
        except (TypeError, ValueError) as error:
            raise Unusable(f"A {role} function must take ({', '.join(arguments)}): {error}.") from error

    def start(self) -> None:
        # One loop for all calls: async clients are bound to the loop that they first ran on.
        self.loop = loop = asyncio.new_event_loop()

        def serve() -> None:
            loop.run_forever()
            loop.close()

        Thread(target=serve, daemon=True).start()

    def stop(self) -> None:
        if self.loop:
            self.loop.call_soon_threadsafe(self.loop.stop)
            self.loop = None

    def call(self, fields: Mapping[str, Any]) -> Any:
        result = self.function(**{name: fields[name] for name in self.arguments})
        if inspect.isawaitable(result) and self.loop:
            return asyncio.run_coroutine_threadsafe(_awaited(result), self.loop).result()
        return result


async def _awaited(result: Awaitable[Any]) -> Any:
    try:
        return await result
    except SystemExit as error:  # it would stop the loop, and every other call would wait for ever
        raise RuntimeError(f"the function called sys.exit({error.code!r})") from error
