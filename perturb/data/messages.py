"""The one reader of messages: the question, the reply and the tools' results, in any provider's layout."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from perturb.data.passages import PASSAGE_KEYS, documents, merged
from perturb.data.values import as_json, keyed, objects, opened, unflattened

CHATS = ("messages", "conversation", "conversations", "contents")  # where a row holds its messages
_WRAPPING = ("content", "contents", "text", "message", "messages", "kwargs", "data", "value", "parts")
QUESTION_KEYS = ("question", "query", "user_input", "user_query", "query_str", "input", "inputs", *_WRAPPING)
ANSWER_KEYS = (
    *("answer", "final_answer", "response", "result", "output", "output_text", "reply", "completion", "generation"),
    *("choices", "candidates", "generations", *_WRAPPING),
)
_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "gpt"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_NO_TEXT = re.compile("|".join([r"(?:^|_)id$|^role$|^type$|error|exception|status|reason|thinking", *PASSAGE_KEYS]))
# The types of a message's parts, or the keys of those that have none.
_TEXT_TYPES = ("text", "output_text", "input_text")
_UNSPOKEN_TYPE = re.compile(r"reasoning|(?:redacted_)?thinking|tool[-_]?(?:use|call|result)?")
_RESULT_TYPE = re.compile(
    r"(?:mcp_)?tool[-_]result|tool_call_response|function_response|\w+_call_output|file_search_call"
)
_CALLS = {"tool_calls", "function_call", "tool_use", "tool_call"}
_RESULT_KEYS = ("tool_result", "response", "result", "results", "output", "content", "json", "text", "search_result")
# Where Gemini and Bedrock list what their own retrieval found.
_GROUNDING_KEYS = ("grounding_chunks", "retrieved_references")


class Turn(NamedTuple):
    question: str | None
    answer: str | None
    documents: list[Any]


def role_of(message: Any) -> str | None:
    """Return "user", "assistant", "system" or "tool", or None for what is no message."""
    if isinstance(message, list) and len(message) == 2:
        return _ROLES.get(str(message[0]))
    fields = keyed(message) if isinstance(message, dict) else {}
    named = [fields.get(key) for key in ("role", "message.role", "from", "type")]
    named += [keyed(fields.get("kwargs")).get("type"), keyed(fields.get("message")).get("role")]
    if isinstance(path := fields.get("id"), list) and path:  # LangChain's class, such as AIMessage
        named.append(str(path[-1]).lower().partition("message")[0])
    return next((_ROLES[role] for role in map(str.lower, map(str, named)) if role in _ROLES), None)


def question_in(value: Any) -> str | None:
    return _text(value, (*QUESTION_KEYS, "prompt", "args"), "user")


def answer_in(value: Any) -> str | None:
    return _text(value, ANSWER_KEYS, "assistant")


def _text(value: Any, keys: Sequence[str], role: str) -> str | None:
    """Return the text itself, or that under one of `keys`, or that of the last message of a role."""
    value = opened(value)
    if isinstance(value, list):
        first = keyed(value[0]) if value else {}
        if "finish_reason" in first or {"index", "message"} <= first.keys():  # the first of several choices
            return _text(first, keys, role) if role_of(first) in (role, None) else None
        if any(map(role_of, value)):
            spoken = [entry for entry in value if role_of(entry) == role and not _only_returns(entry, role)]
            return _text(spoken[-1][1] if isinstance(spoken[-1], list) else spoken[-1], keys, role) if spoken else None
        if text := "".join(map(_spoken, value)):
            return text
        is_choice = len(value) == 1 or "message" in first or isinstance(first.get("content"), dict)
        return _text(value[0], keys, role) if is_choice else None
    if isinstance(value, dict):
        fields = unflattened(keyed(value))
        kind = str(fields.get("type"))
        if fields.get("thought") is True or _UNSPOKEN_TYPE.fullmatch(kind) or _RESULT_TYPE.fullmatch(kind):
            return None
        texts = (_text(fields[key], keys, role) for key in keys if key in fields)
        only = [opened(field) for name, field in fields.items() if len(fields) == 1 and not _NO_TEXT.search(name)]
        return next(filter(None, texts), None) or next((text for text in only if type(text) is str), None)
    return value if isinstance(value, str) and value.strip() else None


def _only_returns(message: Any, role: str) -> bool:
    """Anthropic, Bedrock and Gemini send a tool's result as a message of the user's."""
    return role == "user" and isinstance(message, dict) and not question_in(message)


def _spoken(part: Any) -> str:
    """Return the text of one part of a message. Reasoning, calls and images have none."""
    fields = unflattened(keyed(part))
    fields = keyed(fields.get("message_content")) or fields
    if cited := keyed(fields.get("citations_content")):
        return "".join(map(_spoken, objects(cited.get("content"))))
    untyped = fields.keys() <= {"text", "thought", "thought_signature"}
    if fields.get("thought") is True or not (untyped or fields.get("type") in _TEXT_TYPES):
        return ""
    text = fields.get("text", fields.get("content", ""))
    return str(text.get("value", "") if isinstance(text, dict) else text)


def results_in(value: Any) -> Iterator[list[Any]]:
    """Yield the documents of each tool's result and each built-in search, anywhere in a message or a reply."""
    if isinstance(value, list):
        yield from (result for entry in value for result in results_in(entry))
    if not isinstance(value, dict):
        return
    fields, role = unflattened(keyed(value)), role_of(value)
    if fields.get("type") == "search_result":
        yield [{name: field for name, field in value.items() if name != "citations"}]
    elif _RESULT_TYPE.fullmatch(str(fields.get("type"))):
        yield returned(next((fields[key] for key in _RESULT_KEYS if key in fields), None))
    elif role == "tool":
        message = keyed(fields.get("kwargs") or fields.get("data") or fields.get("message")) or fields
        body = next((message[key] for key in ("content", "parts", "value") if key in message), None)
        yield from list(results_in(body)) or [returned(body)]
    else:
        for name, field in fields.items():
            if name in _GROUNDING_KEYS or (name == "context" and role):
                yield documents(field, retrieved=False)
            else:
                yield from results_in(keyed(field) | {"type": name} if _RESULT_TYPE.fullmatch(name) else field)


def returned(result: Any) -> list[Any]:
    """Return a tool's result as documents, taken out of the parts and the wrappers that carry it."""
    result = opened(result)
    if isinstance(result, list):
        return [doc for entry in result for doc in ([as_json(entry)] if isinstance(entry, list) else returned(entry))]
    if not isinstance(result, dict):
        return [] if result in (None, "") else [str(result)]
    fields = keyed(result)
    if role_of(result) == "tool":
        return merged(results_in(result))
    carried = fields.keys() - {"type", "is_error", "structured_content"}
    if len(carried) == 1 and carried <= set(_RESULT_KEYS):
        return returned(fields[carried.pop()])
    return documents(result, retrieved=False)


def turns(messages: Sequence[Any]) -> Iterator[Turn]:
    """Yield each turn of a chat, whose answer is the last reply before the user speaks again.

    The model saw the turn's own results, then those of earlier turns and the system prompt, in that order here.
    """
    starts = _turn_starts(messages)
    prompts = [_text([message], ANSWER_KEYS, "system") for message in messages]
    earlier = [[prompt] for prompt in prompts if prompt and _may_state_facts(prompt)]
    has_searched = False
    for start, end in zip([0, *starts[1:]], [*starts[1:], len(messages)], strict=True):
        turn = list(messages[start:end])
        results = list(results_in(turn))
        has_searched = has_searched or any(results)
        replies = [message for message in turn if role_of(message) == "assistant"]
        if replies:
            answer = None if _calls_a_tool(replies[-1]) else answer_in(replies)
            yield Turn(question_in(turn), answer, merged([*results, *earlier]) if has_searched else [])
        if any("context" in keyed(message) for message in turn):
            has_searched = False  # Azure's context belongs to one turn, and is no part of the history.
        else:
            earlier = [*results, *earlier]


def earlier_results(prompt: Any) -> Iterator[list[Any]]:
    """Yield the tools' results that a call to a model carried over from earlier turns."""
    messages = opened(keyed(prompt).get("messages", prompt))
    if isinstance(messages, list) and messages:
        messages = messages[0] if len(messages) == 1 and isinstance(messages[0], list) else messages  # a batch of one
        yield from results_in(messages[: max(_turn_starts(messages), default=0)])


def _turn_starts(messages: Sequence[Any]) -> list[int]:
    return [n for n, message in enumerate(messages) if role_of(message) == "user" and question_in([message])]


def _may_state_facts(prompt: str) -> bool:
    """A short system prompt with no figure only sets a role."""
    return len(prompt.split()) > 12 or bool(re.search(r"\d", prompt))


def _calls_a_tool(message: Any) -> bool:
    """Whether a reply asks for a tool, so that its text only says what it is about to do."""
    fields = keyed(message)
    parts = [fields, keyed(fields.get("kwargs")), *map(keyed, objects(fields.get("content", fields.get("parts"))))]
    calls = any(str(part.get("type")) in _CALLS or any(map(part.get, _CALLS)) for part in parts)
    return calls and not any(results_in(message))
