"""What a detector is."""

from collections.abc import Container, Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from pydantic import BaseModel, ConfigDict

from perturb.portable.redaction import redact_message
from perturb.records import High, Input, Verdict
from perturb.scoring.remedies import Remedy, Weakness


@runtime_checkable
class Detector(Protocol):
    """A checker under audit. It may also set any attribute of `Traits`, and define `load()` and `close()`.

    With `warnings_about(inputs)` it can warn of what it finds in a run's untouched answers. With
    `use_revision(revision)`, which says whether it could, it goes back to the revision that a run recorded.

    A class may have a `preset` of the settings that a spec starts from, and say in `tested` whether it has been run
    against the real model or service. The first sentence of its docstring describes it in reports.

    `load()` runs once, and only if something has to be scored. Raising `PerturbError` stops the detector;
    any other exception fails only the input that caused it.
    """

    def score(self, inputs: Sequence[Input]) -> Sequence[Verdict]:
        """One verdict for each input, in order."""


class Traits:
    """What a detector may say about itself, with the value assumed where it says nothing."""

    high: High | None = None  # what a high score means; None leaves it to the spec's `high=`
    model: str | None = None
    revision: str | None = None  # of the model, or of whatever else decides the scores
    version: str | None = None  # of its own code and rules; without one, nothing vouches for its earlier scores
    cached: bool = True  # False keeps its scores out of the cache, even though it has a version
    code: str | None = None  # a hash of the user's file, to tell when it has changed under a run
    note: str | None = None  # printed beside its name
    splits_claims: bool = False  # it scores claim by claim already, so `per=claim` would add nothing
    try_first: bool = False  # it must get the direction of the plain pairs right before it scores a run
    reversible: bool | None = None  # whether `high=` turns its scores round; by default, if it has no `high`
    batch_size: int = 1
    concurrency: int = 1
    calls_per_input: int = 1
    seconds_per_token: float = 0.002  # a guess for --dry-run, until there are calls to go by
    free: bool = False  # it only looks scores up, so it is asked afresh each time and counts as no call
    host: str | None = None  # where it sends text
    sees_passage_labels: bool = True
    by_construction: tuple[str, ...] = ()  # kinds whose very definition is what it tests
    own_ids: Container[str] = ()  # inputs that it knows by id, so that equal texts may differ in score
    warnings: Sequence[str] = ()  # said before it scores, in a dry run, and in the report
    adaptations: Sequence[str] = ()  # what it changed to suit a server
    remedies: Mapping[Weakness, Remedy] = {}  # settings to try when an audit finds a weakness


def trait(detector: object, name: str) -> Any:
    """Return what a detector says about itself under a name of `Traits`. Its messages are redacted."""
    value = getattr(detector, name, getattr(Traits, name))
    return tuple(redact_message(str(message)) for message in value) if name in ("warnings", "adaptations") else value


class Settings(BaseModel):
    """Base of a detector's `Settings` class: a spec's `key=value` pairs are checked against it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, protected_namespaces=())
