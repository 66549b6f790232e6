"""From a row's fields to an item. Every function here raises ValueError, in words that can follow a line number."""

import ast
import json
import math
import re
import warnings
from typing import Any

from pydantic import ValidationError

from perturb.data.files import DECODER
from perturb.records import Item, Span

LONGEST_ANSWER = 50_000
LONGEST_SOURCE = 1_000_000
TEXT_KEYS = ("text", "page_content", "content", "passage", "chunk", "document", "body")
ID_KEYS = ("id", "doc_id", "chunk_id", "source_id")
TRUTHS = {"1": True, "1.0": True, "true": True, "yes": True, "0": False, "0.0": False, "false": False, "no": False}

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_LIST_OF_TEXTS = re.compile(r"""\s*(?:\[\s*(?:["'{]|\]\s*$)|\(\s*["'].*["'],?\s*\)\s*$)""", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")


def structure(value: Any) -> Any:
    """A list or object written into a cell, as JSON or as Python or NumPy prints it. Anything else is unchanged."""
    if not isinstance(value, str) or not (_LIST_OF_TEXTS.match(value) or value.lstrip().startswith("{")):
        return value
    try:
        return DECODER.decode(value)
    except (ValueError, RecursionError):
        pass
    text = value.strip()
    if re.fullmatch(
        rf"\[(?:\s*(?:{_STRING}))+\s*\]", text
    ):  # NumPy prints no commas, and Python would join the strings
        text = f"[{','.join(re.findall(_STRING, text))}]"
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return value


def text_of(value: Any, field: str) -> str | None:
    if isinstance(value, dict | list | tuple | bytes):
        raise ValueError(f"the {field} is a {type(value).__name__}, not text; point --column {field}= at the text")
    if value is None or (isinstance(value, float) and math.isnan(value)) or not str(value).strip():
        return None
    text = str(value)
    if not text.isascii() and _SURROGATE.search(text):
        raise ValueError(f"the {field} holds half of a Unicode surrogate pair")
    return text


def passages_of(value: Any, *, split: bool) -> tuple[list[str], list[str | None]]:
    """Passages and their ids. A string is one passage, unless `split` says that blank lines part them."""
    parsed = structure(value)
    if isinstance(value, str) and isinstance(parsed, str) and re.match(r"""\s*\[\s*(?:["']|\{\s*["'])""", value):
        raise ValueError("the passages look like a list, but one that is cut off or malformed")
    if isinstance(parsed, dict) and not parsed.keys() & set(TEXT_KEYS):
        if isinstance(value, str):
            parsed = value  # a record as the source, as in RAGTruth's Data2txt
        elif all(isinstance(text, str) for text in parsed.values()):
            parsed = [{"id": name, "text": text} for name, text in parsed.items()]
        else:
            parsed = json.dumps(parsed, ensure_ascii=False)
    if isinstance(parsed, str) and split:
        parsed = parsed.split("\n\n")
    texts, ids = [], []
    for entry in parsed if isinstance(parsed, list | tuple) else [parsed]:
        name = None
        if isinstance(entry, dict):
            keyed = {str(key).lower(): field for key, field in entry.items()}
            if not keyed.keys() & set(TEXT_KEYS):
                raise ValueError(f"a passage has none of the keys {', '.join(TEXT_KEYS)}; use --column passages=PATH")
            name = next((str(keyed[key]) for key in ID_KEYS if keyed.get(key) is not None), None)
            entry = next(keyed[key] for key in TEXT_KEYS if key in keyed)
        texts.append(text_of(entry, "passages") or "")  # an empty one keeps its place, for citations' sake
        ids.append(name)
    if not any(texts):
        raise ValueError("there are no passages")
    return texts, ids


def _truth(value: Any, field: str) -> bool | None:
    text = text_of(value, field)
    if text is not None and text.strip().lower() not in TRUTHS:
        raise ValueError(f"the label {text[:40]!r} is not 1, 0, true or false")
    return None if text is None else TRUTHS[text.strip().lower()]


def _spans(value: Any, answer: str) -> list[Span] | None:
    listed = structure(json.loads(value) if isinstance(value, str) and value.lstrip().startswith("[[") else value)
    if listed is None or (isinstance(listed, str) and not listed.strip()):
        return None
    try:
        spans = [
            Span.model_validate({"label": span.get("label_type"), **span} if isinstance(span, dict) else span)
            for span in listed
        ]
    except (ValidationError, TypeError):
        raise ValueError("the spans are not a list of objects with a start and an end") from None
    if any(span.end > len(answer) for span in spans):
        raise ValueError("a labelled span ends beyond the answer")
    return spans


def item_of(fields: dict[str, Any], fallback_id: str, *, split: bool) -> Item:
    answer, edited = text_of(fields.get("answer"), "answer"), text_of(fields.get("edited_answer"), "edited_answer")
    if answer is None:
        raise ValueError("the answer is empty")
    if (length := max(len(answer), len(edited or ""))) > LONGEST_ANSWER:
        raise ValueError(f"the answer has {length:,} characters, and the limit is {LONGEST_ANSWER:,}")
    passages, ids = passages_of(fields.get("passages"), split=split)
    if (length := sum(map(len, passages))) > LONGEST_SOURCE:
        raise ValueError(f"the source has {length:,} characters, and the limit is {LONGEST_SOURCE:,}")
    if listed := fields.get("passage_ids"):
        listed = json.loads(listed) if isinstance(listed, str) and re.match(r"\[\d", listed) else structure(listed)
        ids = [str(name) for name in (listed if isinstance(listed, list | tuple) else [listed])]
        if len(ids) != len(passages):
            raise ValueError(f"there are {len(ids)} passage ids for {len(passages)} passages")
    spans, supported = _spans(fields.get("spans"), answer), _truth(fields.get("supported"), "supported")
    labels = {_truth(fields.get("hallucinated"), "hallucinated"), None if supported is None else not supported} - {None}
    if len(labels | ({True} if spans else set())) > 1:
        raise ValueError("its labels disagree")
    expect = (text_of(fields.get("expect"), "expect") or "flag").strip().lower()
    if expect not in ("flag", "pass"):
        raise ValueError(f"expect is {expect[:40]!r}, not flag or pass")
    return Item(
        id=(text_of(fields.get("id"), "id") or fallback_id).strip(),
        question=text_of(fields.get("question"), "question"),
        passages=tuple(passages),
        passage_ids=tuple(name or str(number) for number, name in enumerate(ids, 1)),
        answer=answer,
        hallucinated=labels.pop() if labels else None if spans is None else bool(spans),
        spans=tuple(spans or ()),
        edited_answer=edited,
        kind=(text_of(fields.get("kind"), "kind") or "").strip() or None,
        expect="pass" if expect == "pass" else "flag",
    )
