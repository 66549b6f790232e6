"""From `"chat url=URL model=NAME"` to a writer that has made no call."""

import shlex
from collections.abc import Callable, Mapping
from typing import Any

from perturb.chat.saving import spec_without_keys
from perturb.errors import BadInput, unknown
from perturb.portable.redaction import redact_message
from perturb.scoring.detector import Settings
from perturb.scoring.guard import guarded
from perturb.scoring.spec import parse, validated
from perturb.writers import fixed
from perturb.writers.base import CalledWriter, StoredWriter
from perturb.writers.chat import ChatSettings, ChatWriter
from perturb.writers.function import FunctionSettings, FunctionWriter
from perturb.writers.recorded import RecordedSettings, RecordedWriter

Writer = CalledWriter | StoredWriter
Target = str | Callable[..., Any]
WriterLike = Writer | Target | tuple[Target, str | Mapping[str, Any]]

NAMES = ("chat", "recorded", "ragtruth", "path/to/file.py:function")


@guarded()
def prepare_writer(recipe: WriterLike) -> Writer:
    if isinstance(recipe, Writer):
        return recipe
    target, given = parse(recipe, "writer")
    writer = _build(target, given)
    if writer.info.model:
        writer.info = writer.info.model_copy(update={"model": redact_message(writer.info.model)})
    if isinstance(target, str):
        spec = shlex.join([target, *(f"{name}={value}" for name, value in given.items())])
        writer.info = writer.info.model_copy(update={"spec": spec_without_keys(spec)})
    return writer


def _build(target: object, given: Mapping[str, Any]) -> Writer:
    if target == "chat":
        return ChatWriter(validated(ChatSettings, given, "writer"))
    if target == "recorded":
        return RecordedWriter(validated(RecordedSettings, given, "writer"))
    if target == "ragtruth":
        validated(Settings, given, "writer")
        return fixed.FixedWriter(fixed.read(fixed.RAGTRUTH), "ragtruth", "RAGTruth's QA test split")
    if callable(target) or (isinstance(target, str) and ".py:" in target):
        return FunctionWriter(target, validated(FunctionSettings, given, "writer"))
    if not isinstance(target, str):
        raise BadInput(f"{target!r} is no writer. Pass a spec, or a function that takes a prompt.")
    raise unknown("writer", target, NAMES)
