"""From a row's fields to an item. Every function here raises ValueError, in words that can follow a line number."""

import json
import re
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from perturb.data.labels import read_label
from perturb.data.messages import ANSWER_KEYS, QUESTION_KEYS, answer_in, question_in
from perturb.data.passages import PASSAGE_KEYS, passages_of
from perturb.data.reasoning import without_reasoning
from perturb.data.sheets import Formatted, Multiline
from perturb.data.values import is_missing, keyed, structure, text_of
from perturb.records import Item, Span

LONGEST_ANSWER = 50_000
LONGEST_SOURCE = 1_000_000
TEXT_FIELDS = ("question", "passages", "answer", "edited_answer")
_BESIDE_A_TEXT = {
    *PASSAGE_KEYS,
    "citations",
    "confidence",
    "score",
    "id",
    "role",
    "model",
    "usage",
    "metadata",
    "top_k",
}


def _spans(value: Any, answer: str) -> list[Span] | None:
    listed = structure(json.loads(value) if isinstance(value, str) and value.lstrip().startswith("[[") else value)
    if is_missing(listed):
        return None
    try:
        spans = [
            Span.model_validate({"label": span.get("label_type"), **span} if isinstance(span, dict) else span)
            for span in listed
        ]
    except (ValidationError, TypeError):
        raise ValueError("the spans are not a list of objects with a start and an end") from None
    if isinstance(answer, Multiline):
        spans = _without_returns(
            spans, [span.get("text") if isinstance(span, dict) else None for span in listed], answer
        )
    if any(span.end > len(answer) for span in spans):
        raise ValueError("a labelled span ends beyond the answer")
    return spans


def _without_returns(spans: list[Span], quotes: list[Any], answer: Multiline) -> list[Span]:
    """Spans in an answer that was saved with CRLF. They count both characters, unless they fit better without.

    A file whose line endings were converted after it was labelled has spans that count one.
    """
    moved = [s.model_copy(update={"start": answer.offset(s.start), "end": answer.offset(s.end)}) for s in spans]
    starts, ends = ({word.span()[side] for word in re.finditer(r"\w+|\S", answer)} for side in (0, 1))

    def fit(reading: list[Span]) -> tuple[int, int]:
        quoted = sum(answer[s.start : s.end] == Multiline(str(q)) for s, q in zip(reading, quotes, strict=True) if q)
        return quoted, sum((s.start in starts) + (s.end in ends) for s in reading)

    return max(moved, spans, key=fit)


def item_of(fields: dict[str, Any], fallback_id: str, *, split: bool) -> Item:
    fields = fields | {name: cell.shown for name in TEXT_FIELDS if isinstance(cell := fields.get(name), Formatted)}
    fields["question"] = _out_of_json(fields.get("question"), question_in)
    answers = [_out_of_json(fields.get(name), answer_in) for name in ("answer", "edited_answer")]
    # Spans count in the answer as it stands, and an edit may lie in another of its fields.
    if not re.search(r"\d", str(fields.get("spans"))) and answers[0] != answers[1]:
        fields["answer"], fields["edited_answer"] = answers
    answer, edited = text_of(fields.get("answer"), "answer"), text_of(fields.get("edited_answer"), "edited_answer")
    if answer is None:
        raise ValueError("the answer is empty")
    passages, ids = passages_of(fields.get("passages"), split=split)
    if (length := sum(map(len, passages))) > LONGEST_SOURCE:
        raise ValueError(f"the source has {length:,} characters, and the limit is {LONGEST_SOURCE:,}")
    if listed := fields.get("passage_ids"):
        listed = json.loads(listed) if isinstance(listed, str) and re.match(r"\[\d", listed) else structure(listed)
        ids = [str(name) for name in (listed if isinstance(listed, list | tuple) else [listed])]
        if len(ids) != len(passages):
            raise ValueError(f"there are {len(ids)} passage ids for {len(passages)} passages")
    spans = _spans(fields.get("spans"), fields["answer"] if isinstance(fields["answer"], str) else answer)
    labels = {read_label(fields.get("hallucinated")), read_label(fields.get("supported"), yes_means_hallucinated=False)}
    labels.discard(None)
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
        group=(text_of(fields.get("group"), "group") or "").strip() or None,
    )


def as_shown(item: Item) -> Item:
    """Return the item as its reader saw it: without reasoning, and without the labels or the edit that lay in that."""
    answer, spans = without_reasoning(item.answer, item.spans)
    edited = item.edited_answer and without_reasoning(item.edited_answer)[0]
    if (length := max(len(answer), len(edited or ""))) > LONGEST_ANSWER:
        raise ValueError(f"the answer has {length:,} characters, and the limit is {LONGEST_ANSWER:,}")
    if (answer, edited) == (item.answer, item.edited_answer):
        return item
    hallucinated = bool(spans) if item.spans else item.hallucinated
    edited = edited if edited and edited.strip() != answer.strip() else None
    changes = {"answer": answer, "spans": tuple(spans), "hallucinated": hallucinated, "edited_answer": edited}
    return item.model_copy(update=changes)


def _out_of_json(value: Any, read: Callable[[Any], str | None]) -> Any:
    """Return the text of a question or an answer that was logged as an object, unless its other fields say more."""
    fields = keyed(value) if isinstance(structure(value), dict) else {}
    said = {name: field for name, field in fields.items() if name not in _BESIDE_A_TEXT}
    is_a_text = len(said) == 1 and said.keys() <= {*QUESTION_KEYS, *ANSWER_KEYS}
    return (read(said) if is_a_text else None) or value
