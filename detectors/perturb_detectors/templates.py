"""`{{answer}}` and its like, filled in one pass, so that text in an answer is never read as a template."""

import json
import re
from typing import Any

from perturb.errors import BadInput, unknown
from perturb.records import Input
from perturb_detectors.models import labelled_source

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
FIELDS = ("question", "answer", "source", "context", "passages", "passage_ids")
OF_ONE_PASSAGE = ("passage", "passage_id")  # In a JSON list, an element that has these is repeated for each passage.


def fields(one: Input) -> dict[str, Any]:
    return {
        "question": one.question or "",
        "answer": one.answer,
        "source": labelled_source(one),
        "context": "\n\n".join(one.passages),
        "passages": list(one.passages),
        "passage_ids": list(one.passage_ids),
    }


def placeholders(template: str, owner: str) -> list[str]:
    """The names in a template, in order. It must take the answer and, in some form, the source."""
    names: list[str] = PLACEHOLDER.findall(template)
    if strangers := [name for name in names if name not in FIELDS]:
        raise unknown(f"placeholder in {owner}:", strangers[0], FIELDS)
    if "answer" not in names or not {"source", "context", "passages"} & set(names):
        raise BadInput(
            f"{owner} must contain {{{{answer}}}} and one of {{{{source}}}}, {{{{context}}}}, {{{{passages}}}}."
        )
    return names


def json_placeholders(template: Any) -> list[str]:
    """Return the names in a JSON template, as `placeholders` does for a text."""

    def as_plural(match: re.Match[str]) -> str:
        return f"{{{{{match[1]}s}}}}" if match[1] in OF_ONE_PASSAGE else match[0]

    if _is_of_one_passage(template):
        raise BadInput('In body=, {{passage}} must stand inside a list, as in [{"text": "{{passage}}"}].')
    placeholders(PLACEHOLDER.sub(as_plural, json.dumps(template)), "body=")
    return PLACEHOLDER.findall(json.dumps(template))


def _is_of_one_passage(template: Any) -> bool:
    """Whether a template names a single passage outside of any list."""
    if isinstance(template, dict):
        return any(map(_is_of_one_passage, template.values()))
    return isinstance(template, str) and any(name in OF_ONE_PASSAGE for name in PLACEHOLDER.findall(template))


def fill_text(template: str, values: dict[str, Any]) -> str:
    return PLACEHOLDER.sub(lambda m: v if isinstance(v := values[m[1]], str) else "\n\n".join(v), template)


def fill_json(template: Any, values: dict[str, Any]) -> Any:
    """A string that is one placeholder and nothing else takes the value's own type: `"{{passages}}"` is a list."""
    if isinstance(template, dict):
        return {key: fill_json(value, values) for key, value in template.items()}
    if isinstance(template, list):
        passages = zip(values["passages"], values["passage_ids"], strict=True)
        for_each_passage = [values | dict(zip(OF_ONE_PASSAGE, passage, strict=True)) for passage in passages]
        return [
            fill_json(element, filling)
            for element in template
            for filling in (for_each_passage if _is_of_one_passage(element) else [values])
        ]
    if not isinstance(template, str):
        return template
    whole = PLACEHOLDER.fullmatch(template)
    return values[whole[1]] if whole else fill_text(template, values)
