"""What decides the scores of a user's function or object: its code, and every value that the code can reach."""

from __future__ import annotations

import copyreg
import functools
import hashlib
import inspect
import os
import re
import sys
from collections.abc import Iterable, Iterator, MappingView
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from . import sources

DEEPEST = 40
TENSOR_SAMPLE = 4096
PLAIN = (type(None), bool, int, float, complex, str)
# A new key scores as the old one did.
SECRET = re.compile(r"(api.?key|secret|secret.?key|password|authorization|(api|auth|access|hf).?token)$", re.I)
# A library's wrapper may tag itself with a new UUID each time, as instructor's does inside Ragas.
RANDOM_ID = re.compile(r"[0-9a-f]{8}-?[0-9a-f]{4}-?4[0-9a-f]{3}-?[89ab][0-9a-f]{3}-?[0-9a-f]{12}")
# Objects from these packages differ from process to process, and hold no setting.
PLUMBING = re.compile(
    r"_?(asyncio|concurrent|httpcore\d?|io|logging|multiprocessing|os|queue|random|socket|ssl|tempfile|thread(ing)?"
    r"|urllib3|uuid|weakref(set)?)"
)

# What a detector does to a variable while it scores (a count, a memo, a model loaded late) is no change of setting.
# By the variable's owner, its name and its hash after scoring: its hash before, or None if it did not exist.
_before_scoring: dict[tuple[int, str, str], str | None] = {}


def _hash(*texts: str) -> str:
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:16]


def _package(thing: object) -> str:
    name = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
    return str(name).partition(".")[0]


def _release(thing: object) -> str:
    """The version of the library that `thing` comes from. Ours is left out: a new release must resume a run."""
    version = getattr(sys.modules.get(_package(thing)), "__dict__", {}).get("__version__")
    return version if isinstance(version, str) and _package(thing) not in sources.OUR_PACKAGES else ""


def _counts(key: object, value: object) -> bool:
    """Not a secret, nor a stored `hash()`, which differs in each process: every transformers model holds one."""
    return not (isinstance(key, str) and (SECRET.search(key) or (key.endswith("_hash") and type(value) is int)))


def _held_by(function: FunctionType) -> Iterator[tuple[object, str, object]]:
    """Its closure, defaults and attributes, each as owner, name and value."""
    for position, cell in enumerate(function.__closure__ or ()):
        with suppress(ValueError):  # not assigned yet
            yield cell, function.__code__.co_freevars[position], cell.cell_contents
    arguments = function.__code__.co_varnames[: function.__code__.co_argcount]
    for position, value in enumerate(reversed(function.__defaults__ or ()), 1):
        yield function, arguments[-position], value
    for name, value in {**(function.__kwdefaults__ or {}), **vars(function)}.items():
        yield function, name, value


class Identity:
    """`parts` holds a hash for each file (`check.py`), piece of code (`check()`) and value (`THRESHOLD`)."""

    def __init__(self, target: object, files: Iterable[Path] = ()) -> None:
        self.target = target
        self.parts: dict[str, str] = {}
        self._variables: dict[tuple[int, str], tuple[str, str | None]] = {}  # the hash now, and before any scoring
        self._seen: dict[int, tuple[object, str]] = {}  # the object is held, so that its id is not used again
        self._files: set[Path] = set()
        self._home = _package(target.func if isinstance(target, functools.partial) else target)
        for path in files:
            self._file(path)
        self._open(target)
        self._seen.clear()

    def settle(self) -> None:
        """Call after scoring, so that the same object, used again, is still the same detector."""
        for key, (now, _) in Identity(self.target)._variables.items():
            then, first = self._variables.get(key, (None, None))
            if now != then:
                _before_scoring[(*key, now)] = first

    def _add(self, name: str, value: str) -> None:
        self.parts[name] = _hash(self.parts.get(name, ""), value)

    def _variable(self, owner: object, name: str, value: object) -> None:
        key = id(owner), name
        if key in self._variables or (isinstance(value, str) and SECRET.search(name)):
            return
        self._variables[key] = "", None
        now = self._describe(value, 0)
        first = _before_scoring.get((*key, now), now)
        self._variables[key] = now, first
        if first is not None:
            self._add(f"{name}()" if inspect.isroutine(value) or inspect.isclass(value) else name, first)

    def _file(self, path: Path) -> None:
        path = path.resolve()
        if path not in self._files:
            self._files.add(path)
            with suppress(OSError, SyntaxError, ValueError):  # the import will say what is wrong with it
                source = path.read_bytes()
                self._add(path.name, hashlib.sha256(source).hexdigest())
                self._named_in(compile(source, str(path), "exec", dont_inherit=True))

    def _named_in(self, code: CodeType) -> None:
        for name in sources.environment_names(code):
            self._variable(os.environ, name, os.environ[name])
        for path in sources.imported_files(code):
            self._file(path)

    def _open(self, target: Any) -> None:
        """The detector itself is taken apart, so that a message can name the value that changed."""
        if isinstance(target, functools.partial):
            self._open(target.func)
            for name, value in {"args": target.args, **target.keywords}.items():
                self._variable(target, name, value)
        elif inspect.ismethod(target):
            self._open(target.__func__)
            self._open(target.__self__)
        elif isinstance(target, FunctionType):
            self._add(f"{target.__name__}()", self._code_of(target))
            for owner, name, value in _held_by(target):
                self._variable(owner, name, value)
        elif inspect.isclass(target):
            self._variable(target, target.__name__, target)
        elif hasattr(target, "__dict__") and type(target).__basicsize__ == Identity.__basicsize__:
            self._open(type(target))
            for name, value in sorted(vars(target).items()):
                self._variable(target, name, value)
        else:  # it has slots, or is built on a list or the like
            self._variable(target, "self", target)

    def _is_users(self, thing: object, filename: str | None) -> bool:
        if _package(thing) in (*sources.OUR_PACKAGES, *sys.builtin_module_names):
            return False
        installed_by_user = _package(thing) == self._home and "-packages" in (filename or "")
        return installed_by_user or _package(thing) == "__main__" or not sources.is_library(filename or "")

    def _code_of(self, function: FunctionType) -> str:
        """The code as it was loaded, which a notebook or an edited file may no longer show."""
        code = function.__code__
        if self._is_users(function, code.co_filename):
            self._named_in(code)
            attributes = sorted({name for part in sources.nested(code) for name in part.co_names})
            for name in sources.global_names(code):
                if name in function.__globals__ and not name.startswith("__"):
                    self._global(function.__globals__, name, attributes)
            for _, _, value in _held_by(function):
                self._attributes(value, attributes)
        return _hash(self._describe(code, 0), _release(function))

    def _global(self, namespace: dict[str, Any], name: str, attributes: list[str]) -> None:
        self._variable(namespace, name, namespace[name])
        self._attributes(namespace[name], attributes)

    def _attributes(self, module: object, names: list[str]) -> None:
        """`settings.THRESHOLD` is read from the module, since it may have been set after the import."""
        if isinstance(module, ModuleType) and self._is_users(module, vars(module).get("__file__")):
            for name in names:
                if name in vars(module) and not name.startswith("__"):
                    self._global(vars(module), name, [other for other in names if other != name])

    def _describe(self, value: object, depth: int) -> str:
        if type(value) in PLAIN:
            return _hash(repr(value))
        if id(value) not in self._seen and depth < DEEPEST:
            self._seen[id(value)] = value, "itself"
            try:
                found = _hash(type(value).__qualname__, *self._contents(value, depth + 1))
            except Exception:  # a connection, a generator or the like does not show what it holds
                found = _hash(type(value).__qualname__)
            self._seen[id(value)] = value, found
        return self._seen.get(id(value), (None, "too deep"))[1]

    def _contents(self, value: Any, depth: int) -> list[str]:
        def each(*things: object) -> list[str]:
            return [self._describe(thing, depth) for thing in things]

        kind = type(value)
        if kind in (bytes, bytearray):
            return [hashlib.sha256(value).hexdigest()]
        if kind in (list, tuple) or isinstance(value, MappingView):
            return each(*value)
        if isinstance(value, (set, frozenset)):
            return sorted(each(*value))
        if kind in (dict, MappingProxyType):
            items = [item for item in value.copy().items() if _counts(*item)]
            return sorted(_hash(*each(*item)) for item in items)
        if kind is CodeType:
            handlers = getattr(value, "co_exceptiontable", None)
            return each(value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_freevars, handlers)
        if kind is FunctionType:
            held = {name: one for _, name, one in _held_by(value)}
            if not self._is_users(value, value.__code__.co_filename):
                held = {name: one for name, one in held.items() if not (type(one) is str and RANDOM_ID.fullmatch(one))}
            return [self._code_of(value), *each(held)]
        if inspect.ismethod(value):
            return each(value.__func__, value.__self__)
        if isinstance(value, (staticmethod, classmethod)):
            return each(value.__func__)
        if isinstance(value, property):
            return each(value.fget)
        if isinstance(value, ModuleType):
            filename = vars(value).get("__file__")
            if filename and self._is_users(value, filename):
                self._file(Path(filename))
            return [value.__name__, _release(value)]
        if isinstance(value, type):
            if not self._is_users(value, getattr(sys.modules.get(value.__module__), "__file__", None)):
                return [value.__module__, value.__qualname__, _release(value)]
            members = {k: v for k, v in vars(value).items() if not k.startswith("__") or inspect.isfunction(v)}
            return each(value.__bases__, members)
        if PLUMBING.fullmatch(_package(kind)):
            return []
        if hasattr(kind, "untyped_storage"):  # a torch tensor: hashing all of a large model would take minutes
            flat = value.detach().flatten()
            return [str(value.shape), repr(flat[:: len(flat) // TENSOR_SAMPLE + 1].tolist())]
        return each(kind, *_state(value))


def _state(value: Any) -> list[object]:
    """An object's attributes, and whatever else pickle would save of it."""
    state: list[object] = [getattr(value, "__dict__", None)]
    with suppress(Exception):  # it refuses to be pickled
        reduce = copyreg.dispatch_table.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        state += (
            [reduced] if isinstance(reduced, str) else [*reduced[1:3], *(list(more or ()) for more in reduced[3:5])]
        )
    return state
