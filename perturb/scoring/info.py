"""A detector as a run records it, and whether two such records stand for the same scores."""

from collections.abc import Collection, Mapping
from typing import Any, Literal

from pydantic import Field, model_validator

from perturb.chat.saving import spec_without_keys, without_keys
from perturb.portable.redaction import redact_message
from perturb.records import High, Record, digest
from perturb.scoring.remedies import Remedy, Weakness

# These change whether and how fast scores come, never what they are.
OPERATIONAL = frozenset(
    {"concurrency", "timeout", "retries", "batch_size", "device", "key_env", "key_header", "try_first", "limits"}
)

Per = Literal["answer", "claim"]


class DetectorInfo(Record):
    """A detector as the manifest records it."""

    name: str
    type: str
    spec: str | None = None  # None for an object passed from Python
    settings: dict[str, Any] = Field(default_factory=dict)
    threshold: float = 0.5
    high: High = "unsupported"
    per: Per = "answer"
    model: str | None = None
    revision: str | None = None
    version: str | None = None
    cached: bool = True
    code: str | None = None
    parts: dict[str, str] = Field(default_factory=dict)  # of a user's detector: a hash of each file and value
    note: str | None = None
    about: str | None = None  # the first sentence of its docstring
    reversible: bool = False  # its direction is only what `high=` says, so that the other value turns it round
    remedies: dict[Weakness, Remedy] = Field(default_factory=dict)
    sees_passage_labels: bool = True
    by_construction: tuple[str, ...] = ()
    adaptations: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()  # what bears on its figures
    default: bool = False
    not_run: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_keys(cls, fields: Any) -> Any:
        """No key is recorded, nor read back from a run that recorded one."""
        if not isinstance(fields, dict):
            return fields
        texts = {name: redact_message(fields[name]) for name in ("model", "note", "about") if fields.get(name)}
        settings = without_keys("settings", fields.get("settings", {}))
        return fields | texts | {"settings": settings, "spec": spec_without_keys(fields.get("spec") or "") or None}

    @property
    def fingerprint(self) -> str:
        """All that decides the scores: not the name, the threshold, nor how an answer is split into inputs."""
        settings = {key: value for key, value in self.settings.items() if key not in OPERATIONAL}
        return digest(self.type, settings, self.revision, self.version, self.high, self.parts, length=32)


def _differing(old: Mapping[str, Any], new: Mapping[str, Any], but: Collection[str] = ()) -> list[str]:
    return sorted(key for key in {*old, *new} if key not in but and old.get(key) != new.get(key))


def changed_settings(old: DetectorInfo, new: DetectorInfo, defaults: Mapping[str, Any]) -> list[str]:
    """A setting that did not exist when `old` was recorded counts as having had its default."""
    fields = _differing(*(info.model_dump(include={"type", "revision", "high", "per"}) for info in (old, new)))
    return _differing({**defaults, **old.settings}, {**defaults, **new.settings}, OPERATIONAL) + fields


def changed_code(old: DetectorInfo, new: DetectorInfo, ignored: Collection[str]) -> list[str]:
    if old.parts:
        return _differing(old.parts, new.parts, ignored)
    return ["its file"] if old.code and old.code != new.code else []  # A run of format 1 has only this.
