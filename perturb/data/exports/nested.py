"""Rows of inputs and outputs, or of messages: data sets, experiments, Azure's `evaluate()`, and home-made logs."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from perturb.data.exports.base import OWN_FIELDS, Export, each
from perturb.data.files import Row
from perturb.data.messages import ANSWER_KEYS, CHATS, QUESTION_KEYS, answer_in, question_in, results_in, role_of, turns
from perturb.data.passages import PASSAGE_KEYS, as_cited, documents, has_text, merged, passages_in
from perturb.data.values import as_json, keyed, opened, unflattened
from perturb.records import digest

INPUTS = ("inputs", "input", "request", "question", "query", "user_input", *CHATS)
OUTPUTS = ("outputs", "output", "response", "candidates", "choices")
# LangSmith's CSV has columns such as input_question and output_answer.
_PREFIX = re.compile(rf"^(input|output)_(?=(?:{'|'.join([*QUESTION_KEYS, *ANSWER_KEYS, *PASSAGE_KEYS])})$)")


def _nested(fields: dict[str, Any]) -> dict[str, Any]:
    row = unflattened({_PREFIX.sub(r"\1s.", name): cell for name, cell in keyed(fields).items()})
    return {name: opened(cell) if name in (*INPUTS, *OUTPUTS, "citations") else cell for name, cell in row.items()}


def _outputs(fields: dict[str, Any], row: dict[str, Any]) -> list[Any]:
    """Azure's `evaluate()` has the answer among its inputs, unless it called a target to get one."""
    outputs = [row[name] for name in OUTPUTS if name in row]
    names = [name for name in ("response", "answer") if f"inputs.{name}" in fields]
    if names and not any(f"outputs.{name}" in fields for name in ANSWER_KEYS):
        outputs.insert(0, fields[f"inputs.{names[0]}"])
    return outputs


def _answers(output: Any) -> list[str]:
    """Return the reply, or each of a list of them."""
    if answer := answer_in(output):
        return [answer]
    listed = output if isinstance(output, list) and not any(map(role_of, output)) else []
    return [answer for entry in listed if (answer := answer_in(entry))]


def _rows(row: Row, answers: Sequence[dict[str, Any]]) -> Iterator[Row]:
    """Yield a row for each answer. Where there are several, their ids are numbered."""
    fields = keyed(row.fields)
    name = fields.get("id", fields.get("trace_id"))
    for number, found in enumerate(answers, 1):
        own = {"id": name} if len(answers) == 1 else {"id": name and f"{name}-{number}", "one_of_several": True}
        yield row._replace(found=found | own | {"passages": as_cited(found["passages"], found["answer"])})


def _call(row: Row) -> Iterator[Row]:
    fields = _nested(row.fields)
    inputs, outputs = [fields[name] for name in INPUTS if name in fields], _outputs(row.fields, fields)
    question = next(filter(None, map(question_in, inputs)), None)
    passages = passages_in(fields, *outputs, *inputs, fields.get("metadata"))
    if not has_text(passages):
        passages = merged(results_in([*outputs, *inputs, fields.get("citations")])) or passages
    answers: Sequence[str | None] = next(filter(None, map(_answers, outputs)), [])
    answers = answers or [None if outputs else answer_in(_messages(row.fields)[0])]
    return _rows(row, [{"question": question, "answer": answer, "passages": passages} for answer in answers])


def _is_a_call(sample: Sequence[Row]) -> bool:
    def nests(row: Row) -> bool:
        return any(keyed(cell) for name, cell in keyed(row.fields).items() if name in OUTPUTS)

    calls = (call for row in sample for call in _call(row))
    return any(call.found["answer"] and (call.found["passages"] or nests(call)) for call in calls)


def _messages(fields: dict[str, Any]) -> tuple[list[Any], Any]:
    """Return a row's messages, and the context that Azure's conversations may have for all of their turns."""
    row = _nested(fields)
    for chat in (opened(holder.get(name)) for holder in (row, keyed(row.get("inputs"))) for name in CHATS):
        messages = opened(keyed(chat).get("messages", chat))
        if isinstance(messages, list) and any(map(role_of, messages)):
            return messages, keyed(chat).get("context")
    return [], None


def _chat(row: Row) -> Iterator[Row]:
    """Yield an answer for each turn. Passages beside the messages were retrieved for the last one."""
    messages, context = _messages(row.fields)
    spoken = list(turns(messages))
    metadata = {"conversation": digest(as_json(messages), length=16)}
    answers = []
    for turn in spoken:
        beside = passages_in(row.fields) if turn is spoken[-1] else None
        passages = merged([documents(beside, retrieved=False), turn.documents, documents(context, retrieved=False)])
        answers.append({"question": turn.question, "answer": turn.answer, "passages": passages, "metadata": metadata})
    return _rows(row, answers or [{"answer": None, "passages": merged(results_in(messages))}])


def _is_a_chat(sample: Sequence[Row]) -> bool:
    """Messages beside an output are only its history."""
    outputs = (output for row in sample for output in _outputs(row.fields, _nested(row.fields)))
    return any(_messages(row.fields)[0] for row in sample) and not any(map(answer_in, outputs))


CALLS = Export("inputs and outputs", _is_a_call, OWN_FIELDS, rows=each(_call), traces=True)
MESSAGES = Export("chat messages", _is_a_chat, OWN_FIELDS, rows=each(_chat), traces=True)
