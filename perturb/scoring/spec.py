"""From `"lettuce model=./checkpoint threshold=0.3"` to a detector that is ready but has loaded nothing."""

import inspect
import os
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_jsonable_python

from perturb import plugins
from perturb.chat.saving import NOT_SAVED
from perturb.errors import BadInput, unknown
from perturb.portable.calling import first_line as first_line
from perturb.portable.identity import Identity
from perturb.records import High, Verdict
from perturb.scoring.detector import Detector, Settings, trait
from perturb.scoring.function import Function, FunctionSettings, Returning
from perturb.scoring.guard import guarded
from perturb.scoring.info import DetectorInfo, Per
from perturb.scoring.interpreter import Elsewhere
from perturb.scoring.remedies import PER_CLAIM, Weakness

Target = str | Detector | Callable[..., Any]
DetectorLike = Target | tuple[Target, str | Mapping[str, Any]]
Model = TypeVar("Model", bound=BaseModel)

TEXT_TRAITS = ("model", "revision", "code", "note")


class Common(Settings):
    """The settings that every detector takes."""

    name: str | None = Field(None, min_length=1)
    threshold: float = 0.5
    high: High | None = None
    per: Per = "answer"
    version: str | None = None
    ignore: str = Field("", pattern=r"^(\w+(,\w+)*)?$")  # values in a user's code that cannot change a score


@dataclass(frozen=True)
class Prepared:
    info: DetectorInfo
    detector: Detector
    recipe: DetectorLike  # what a worker elsewhere prepares again
    ignored: tuple[str, ...] = ()
    identity: Identity | None = None  # of what was passed from Python, and so may be passed again
    adaptations: list[str] = field(default_factory=list)  # those that its copies on a cluster made
    tried: list[Verdict] = field(default_factory=list)  # of the plain pairs, once it has passed them

    @property
    def defaults(self) -> dict[str, Any]:
        """What each setting is when it is not given."""
        settings = getattr(self.detector, "settings", None)
        fields = type(settings).model_fields if isinstance(settings, BaseModel) else {}
        return _jsonable({name: one.default for name, one in fields.items() if not one.is_required()})

    def at_revision(self, revision: str | None) -> "Prepared":
        """The same with its model at a recorded revision, if that is still to be had."""
        use = getattr(self.detector, "use_revision", None)
        if use and revision and use(revision):
            return replace(self, info=self.info.model_copy(update={"revision": revision}))
        return self

    @guarded()
    def close(self) -> None:
        getattr(self.detector, "close", lambda: None)()


def _jsonable(settings: Mapping[str, Any]) -> dict[str, Any]:
    return dict(to_jsonable_python(settings, fallback=_text))


def _text(value: object) -> str | None:
    """A trait as it is shown. A user's object may keep anything under such a name, as a network under `model`."""
    if value is None or inspect.isroutine(value):
        return None
    if isinstance(value, str | int | float | os.PathLike):
        return str(value)
    name = getattr(value, "name_or_path", None)
    return name if name and isinstance(name, str) else type(value).__name__


def parse(recipe: DetectorLike, role: str = "detector") -> tuple[Target, dict[str, Any]]:
    target, extra = recipe if isinstance(recipe, tuple) else (recipe, {})
    words = _split(target) if isinstance(target, str) else []
    if isinstance(target, str):
        if not words:
            raise BadInput(f"An empty {role}. Name one; `perturb run --help` shows how.")
        target = words.pop(0)
    settings: dict[str, Any] = {}
    for word in [*words, *(_split(extra) if isinstance(extra, str) else [])]:
        key, equals, value = word.partition("=")
        last = next(reversed(settings), "")
        if not key.isidentifier() and settings.get(last, "").startswith("{"):  # it may be a key, so it is not quoted
            raise BadInput(f"The JSON of {last}= was split at a space. Put it in single quotes, or name a file.")
        if not equals or key in settings:
            raise BadInput(f"Cannot read the {role} setting {key!r}. Write each once, as key=value.")
        if NOT_SAVED in value:
            raise BadInput(
                f"A key was written out in {key}=, and the run did not save it. Give the settings again with "
                f"--{role}. In a new run, keep the key in an environment variable."
            )
        settings[key] = value
    return target, settings if isinstance(extra, str) else settings | dict(extra)


def _split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise BadInput(f"Cannot split the settings: {error}. They are quoted as in a shell.") from error


def _validated(model: type[Model], settings: Mapping[str, Any], owner: str) -> Model:
    return validated(model, settings, owner, Common.model_fields)


def validated(model: type[Model], settings: Mapping[str, Any], owner: str, others: Iterable[str] = ()) -> Model:
    """`others` are settings that the user may have meant, and that are read elsewhere."""
    if strangers := settings.keys() - model.model_fields.keys():
        raise unknown(f"{owner} setting", min(strangers), [*model.model_fields, *others])
    try:
        return model.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        where = f" setting {first['loc'][0]}=" if first["loc"] else ""
        raise BadInput(f"{owner}{where}: {first['msg'].removeprefix('Value error, ')}.") from None


@guarded()
def prepare(recipe: DetectorLike, *, default: bool = False) -> Prepared:
    target, given = parse(recipe)
    label = target if isinstance(target, str) else getattr(target, "__name__", type(target).__name__)
    factory = _factory(target)
    chosen = {**getattr(factory, "preset", {}), **given}
    common = _validated(Common, {k: v for k, v in chosen.items() if k in Common.model_fields}, label)
    own = {key: value for key, value in chosen.items() if key not in Common.model_fields}
    detector = _build(target, factory, label, own, common.high)
    high = trait(detector, "high")
    if high is None and common.high is None and hasattr(detector, "high"):
        raise BadInput(f"Say what a high score from {label} means: add high=unsupported or high=supported.")
    if high and common.high and high != common.high:
        raise BadInput(f"{label} scores high for {high}; remove high={common.high}.")
    if common.per == "claim" and trait(detector, "free"):
        raise BadInput(f"{label} looks up the scores of whole answers, so it cannot take per=claim.")
    settings = getattr(detector, "settings", None)
    spec = shlex.join([target, *(f"{k}={v}" for k, v in given.items())]) if isinstance(target, str) else None
    ignored, identity = tuple(common.ignore.split(",")), _identity(target, detector)
    parts = identity.parts if identity else detector.parts if isinstance(detector, Returning) else {}
    recorded = settings.model_dump(mode="json") if isinstance(settings, BaseModel) else _jsonable(own)
    if common.version:
        recorded["version"] = common.version
    can_split = common.per == "answer" and not (trait(detector, "free") or trait(detector, "splits_claims"))
    info = DetectorInfo(
        name=common.name or label.rpartition(":")[2],
        type=label,
        spec=spec,
        settings=recorded,
        threshold=common.threshold,
        high=high or common.high or "unsupported",
        per=common.per,
        version="+".join(filter(None, [_text(trait(detector, "version")), common.version])) or None,
        default=default,
        about=_about(factory, detector),
        reversible=high is None if (reversible := trait(detector, "reversible")) is None else reversible,
        remedies={**({Weakness.WHOLE_ANSWER: PER_CLAIM} if can_split else {}), **trait(detector, "remedies")},
        parts={name: value for name, value in parts.items() if name not in ignored},
        **{key: _text(trait(detector, key)) for key in TEXT_TRAITS},
        **{key: trait(detector, key) for key in ("sees_passage_labels", "by_construction", "warnings", "cached")},
    )
    return Prepared(info, detector, recipe, ignored, identity)


def _factory(target: Target) -> Any:
    """Return the class that a target names or is, if any."""
    if isinstance(target, str) and not target.endswith(".py") and ".py:" not in target:
        return plugins.load("detector", target)
    return target if inspect.isclass(target) else None


def _about(factory: Any, detector: Detector) -> str | None:
    if isinstance(detector, Returning):
        return detector.about
    return first_line(factory if hasattr(factory, "preset") else type(detector))


def _identity(target: Target, detector: Detector) -> Identity | None:
    """None for a built-in detector, which states its own, and for a file, which is read as it is imported."""
    if isinstance(detector, Function) and not detector.file:
        return Identity(detector.caller.function)
    if isinstance(detector, Elsewhere | Function) or type(detector).__module__.startswith("perturb_detectors."):
        return None
    return Identity(type(detector) if isinstance(target, str) else detector)  # a plugin's settings are in its spec


def _build(target: Target, factory: Any, label: str, own: dict[str, Any], high: High | None) -> Detector:
    if isinstance(target, str) and target.endswith(".py"):
        raise BadInput(f"Name the function too: {target}:function.")
    if isinstance(target, str) and ".py:" in target:
        settings = _validated(FunctionSettings, own, label)
        return (Elsewhere if settings.python else Function)(target, settings, high)
    if factory:
        if hasattr(factory, "Settings"):
            own = own | ({"high": high} if high and "high" in factory.Settings.model_fields else {})
            detector: Detector = factory(_validated(factory.Settings, own, label))
            return detector
        try:
            inspect.signature(factory).bind(**own)
        except TypeError as error:
            raise BadInput(f"{label} does not take these settings: {error}.") from error
        target, own = factory(**own), {}
    if isinstance(target, Detector):
        _validated(Settings, own, label)
        return target
    if not callable(target):
        raise BadInput(f"{label} is no detector. Pass a spec, a function, or an object with score(inputs).")
    if "python" in own:
        raise BadInput(f"python= needs a file that the other interpreter can import: path/to/file.py:{label}.")
    return Function(target, _validated(FunctionSettings, own, label), high)
