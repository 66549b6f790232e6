"""A thinking model's reasoning, which its reader never sees and which is no part of its answer."""

import re
from collections.abc import Sequence

from perturb.records import Span

_NAME = r"(?:seed:)?think|thinking|thoughts?|reasoning|scratchpad"
_OPENS = rf"<(?:{_NAME})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis<\|message\|>"
_CLOSES = rf"</(?:{_NAME})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>"
_TAG = re.compile(rf"(?:(?P<opens>{_OPENS})|{_CLOSES})\s*", re.IGNORECASE)
# A tag in code or in the middle of a sentence is being talked about.
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_BETWEEN_SENTENCES = re.compile(r"(?:\A|[\n.!?>\]▷])\s*\Z")
_REPLY = re.compile(r"(<answer>\s*).*?(\s*</answer>\s*)", re.DOTALL)


def without_reasoning(answer: str, spans: Sequence[Span] = ()) -> tuple[str, list[Span]]:
    """Return the answer without its reasoning, and the spans that are left, moved to their new offsets."""
    spans = list(spans)
    for start, end in reversed(_reasoning(answer)):
        answer = answer[:start] + answer[end:]
        spans = [
            span.model_copy(update={"start": _moved(span.start, start, end), "end": _moved(span.end, start, end)})
            for span in spans
            if not start <= span.start <= span.end <= end
        ]
    return answer, spans


def _moved(offset: int, start: int, end: int) -> int:
    return offset if offset <= start else max(offset - (end - start), start)


def _reasoning(answer: str) -> list[tuple[int, int]]:
    """Return the ranges to cut, in order. A chat template may have written the opening tag, or the reply be cut off."""
    cuts: list[tuple[int, int]] = []
    opened_at: int | None = None
    for number, tag in enumerate(_TAG.finditer(answer)):
        if opened_at is not None:
            if not tag["opens"]:
                cuts.append((opened_at, tag.end()))
                opened_at = None
        elif not any(code.start() < tag.start() < code.end() for code in _CODE.finditer(answer)):
            before = answer[: tag.start()]
            if tag["opens"] and _BETWEEN_SENTENCES.search(before):
                opened_at = tag.start() if before.strip() else 0
            elif not tag["opens"] and number == 0 and (_BETWEEN_SENTENCES.search(before) or "\n" in tag[0]):
                cuts.append((0, tag.end()))
    if opened_at is not None:
        cuts.append((opened_at, len(answer)))
    if cuts and (reply := _REPLY.fullmatch(answer, cuts[-1][1])):
        cuts += [reply.span(1), reply.span(2)]
    return cuts
