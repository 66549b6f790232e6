"""Single values: text, and the lists and objects that are written into text."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from functools import lru_cache
from typing import Any


class Spelt(str):
    """A JSON number with a fraction, as its file spells it: 1.50 stays "1.50"."""


DECODER = json.JSONDecoder(parse_float=Spelt, strict=False)
SECRET_NAME = re.compile(
    r".*(?:api_?key|secret|passw(?:or)?d|passphrase|authorization|cookie|credential)s?(?:_(?:key|hash|id|header|value))?"
    r"|(?:.*[._])?(?:token|auth|pwd|pin|jwt|(?:access|private|session)_key)"
)

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_STRUCTURE = re.compile(
    r"""\s*(?:\{|\[\s*(?:["'{]|\]\s*$)|\(\s*["'].*["'],?\s*\)\s*$|[\[(\s]*Document\(\w+=)""", re.DOTALL
)
_QUOTED_STRUCTURE = re.compile(r'\s*"(?:\\+")*[\[{]')
# Outside strings: a place where NumPy prints no comma, and an object that prints as <...>.
_NOT_PYTHON = re.compile(rf"""(?P<element>{_STRING}|[}})])(?P<gap>\s+(?=["'{{]|Document\())?|<[^<>]*>""")
_UUID = re.compile(r"[0-9a-f-]{32,36}")
_MISSING = ("none", "null", "nan", "n/a", "#n/a", "na", "<na>", "-", "unknown")
_SURROGATE = re.compile("[\ud800-\udfff]")


def as_json(value: Any) -> str:
    """As `json.dumps` writes it, with each number as it was spelt."""
    if isinstance(value, Spelt):
        return str(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_json(str(name))}: {as_json(field)}" for name, field in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_json, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """How column names are compared: " User Input " is `user_input`."""
    return re.sub(r"[\s_-]+", "_", name.strip("\ufeff").strip().lower())


@lru_cache(maxsize=4096)
def snake_case(name: str) -> str:
    """How the keys of objects are compared: `traceId` is `trace_id`."""
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|[ -]+", "_", name.strip()).lower()


def is_missing(value: Any, *, words: bool = True) -> bool:
    """Whether a cell is empty or, with `words`, holds what tools write into an empty one."""
    if isinstance(value, str):
        return not value.strip() or (words and value.strip().lower() in _MISSING)
    return value is None or (not isinstance(value, dict | list) and str(value) in ("nan", "<NA>", "NaT"))


def structure(value: Any) -> Any:
    """A list or object written into a cell, as JSON or as Python or NumPy prints it. Anything else is unchanged."""
    if not isinstance(value, str):
        return value
    if _QUOTED_STRUCTURE.match(value) and (inner := unquoted(value)) != value:
        return value if isinstance(parsed := structure(inner), str) else parsed
    if not _STRUCTURE.match(value):
        return value
    try:
        return DECODER.decode(value)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            printed = _printed(ast.parse(_NOT_PYTHON.sub(_as_python, value.strip()), mode="eval").body)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return value
    objects_in_a_row = value.lstrip().startswith("{") and not isinstance(printed, dict)
    return value if objects_in_a_row else printed


def unquoted(text: str) -> str:
    """A JSON string's text. Other text is unchanged."""
    try:
        return str(DECODER.decode(text)) if text.lstrip().startswith('"') else text
    except ValueError:
        return text


def opened(value: Any) -> Any:
    """A value that was written as JSON, once or twice."""
    value = structure(value)
    return structure(unquoted(unquoted(value))) if isinstance(value, str) else value


def keyed(value: Any) -> dict[str, Any]:
    """An object's filled fields, by their names in snake case. Anything else has none."""
    value = opened(value)
    if not isinstance(value, dict):
        return {}
    return {snake_case(str(name)): field for name, field in value.items() if field not in (None, "") and field == field}


def objects(value: Any) -> list[dict[str, Any]]:
    value = opened(value)
    return [entry for entry in map(opened, value) if isinstance(entry, dict)] if isinstance(value, list) else []


def unflattened(fields: Mapping[str, Any]) -> dict[str, Any]:
    """`{"a.0.b": 1}` as `{"a": [{"b": 1}]}`."""
    whole: dict[str, Any] = {}
    parts: dict[str, dict[str, Any]] = {}
    for name, value in fields.items():
        head, dot, rest = name.partition(".")
        if dot:
            parts.setdefault(head, {})[rest] = value
        else:
            whole[name] = value
    for head, inner in parts.items():
        nested = unflattened(keyed(whole.get(head)) | inner)
        is_list = all(key.isdecimal() for key in nested)
        whole[head] = [nested[key] for key in sorted(nested, key=int)] if is_list else nested
    return whole


def _as_python(found: re.Match[str]) -> str:
    if found["element"] is None:
        return "None"
    return found["element"] + ("," if found["gap"] else "")


def _printed(node: ast.expr) -> Any:
    """The value that printed as `node`. Nothing is run: `Document(a=1)` becomes `{"a": 1}`."""
    match node:
        case ast.List(elts=elements) | ast.Tuple(elts=elements):
            return [_printed(element) for element in elements]
        case ast.Dict(keys=keys, values=values):
            return {key and _printed(key): _printed(value) for key, value in zip(keys, values, strict=True)}
        case ast.Call(func=ast.Name(id="array") | ast.Attribute(value=ast.Name(id="np")), args=[inner]):
            return _printed(inner)
        case ast.Call(args=[], keywords=keywords):
            fields = {keyword.arg: _printed(keyword.value) for keyword in keywords}
            # A vector store's UUID is not what an answer cites.
            return {name: field for name, field in fields.items() if not (name == "id" and _UUID.fullmatch(str(field)))}
        case ast.Call():
            return ast.unparse(node)
        case ast.Name(id="nan"):
            return None
    return ast.literal_eval(node)


def text_of(value: Any, field: str) -> str | None:
    if isinstance(value, dict | list | tuple | bytes):
        raise ValueError(f"the {field} is a {type(value).__name__}, not text; point --column {field}= at the text")
    if is_missing(value, words=False):
        return None
    text = str(value)
    if not text.isascii() and _SURROGATE.search(text):
        raise ValueError(f"the {field} holds half of a Unicode surrogate pair")
    return text
