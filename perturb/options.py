"""Every option of an audit, declared once for the flags, `perturb.toml`, Python and a run's manifest.

This module imports only the standard library, so that `perturb --help` stays quick.
"""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from math import isfinite
from typing import Any, NamedTuple, Self

from perturb.errors import BadInput

LABELS_FILE = "perturb-labels.jsonl"


class Shape(Enum):
    """How a flag is given on the command line."""

    VALUE = auto()  # --seed 3
    COUNT = auto()  # --n 50, or --n all, which is None
    LIST = auto()  # --detector a --detector b
    COMMA_LIST = auto()  # the same, or --kind a,b
    PAIRS = auto()  # --price a=1 --price b=2
    SWITCH = auto()  # It turns the option's default around.


class Flag(NamedTuple):
    name: str  # without its dashes, as `perturb.toml` has it
    metavar: str | None
    help: str
    shape: Shape
    type: type


def option(default: Any, usage: str, help: str, shape: Shape = Shape.VALUE, type: type = str) -> Any:
    """Declare a field with its flag. `usage` is the flag and what follows it, as in "--seed N"."""
    name, _, metavar = usage.removeprefix("--").partition(" ")
    metadata = {"flag": Flag(name, metavar or None, help, shape, type)}
    if shape is Shape.PAIRS:
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


def count_or_all(flag: str, value: int | str | None) -> int | None:
    """Read a whole number above 0, or "all", which is None."""
    if value is None or value == "all":
        return None
    if not (str(value).isdecimal() and int(value) > 0):
        raise BadInput(f"--{flag} is a whole number above 0, or all; got {value!r}.")
    return int(value)


def _normalised(flag: Flag, value: Any) -> Any:
    """Accept each form in which Python, TOML or the command line may give a value."""
    if flag.shape is Shape.PAIRS:
        return dict(value or {})
    if flag.shape is Shape.COUNT:
        return count_or_all(flag.name, value)
    if flag.shape not in (Shape.LIST, Shape.COMMA_LIST):
        return value
    is_list = isinstance(value, Sequence) and not isinstance(value, str)
    entries = []
    for entry in value if is_list else [] if value is None else [value]:
        has_commas = flag.shape is Shape.COMMA_LIST and isinstance(entry, str)
        entries += [name.strip() for name in entry.split(",")] if has_commas else [entry]
    return tuple(entries)


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options. Values are put into one form, and checked, as the group is made."""

    def __post_init__(self) -> None:
        for name, flag in self.flags().items():
            object.__setattr__(self, name, _normalised(flag, getattr(self, name)))
        self.check()

    def check(self) -> None:
        """Raise `BadInput` for a value that cannot be used."""

    @classmethod
    def flags(cls) -> dict[str, Flag]:
        return {declared.name: declared.metadata["flag"] for declared in fields(cls) if declared.metadata}

    @classmethod
    def among(cls, keywords: Mapping[str, Any]) -> Self:
        """Make the group from those of `keywords` that belong to it."""
        return cls(**{declared.name: keywords[declared.name] for declared in fields(cls) if declared.name in keywords})

    def settings(self) -> Iterator[tuple[str, Any]]:
        """Yield each option that differs from its default, as a key and value of `perturb.toml`."""
        defaults = type(self)()
        for name, flag in self.flags().items():
            value = getattr(self, name)
            if value == getattr(defaults, name):
                continue
            if flag.shape is Shape.SWITCH:
                value = True
            elif flag.shape is Shape.COMMA_LIST:
                value = ",".join(value)
            yield flag.name, "all" if value is None else value

    def as_flags(self) -> str:
        """Return the flags that give these options."""
        words = []
        for name, value in self.settings():
            if isinstance(value, dict):
                value = tuple(f"{key}={entry}" for key, entry in value.items())
            for entry in value if isinstance(value, tuple) else [value]:
                words += [f"--{name}"] if entry is True else [f"--{name}", str(entry)]
        return shlex.join(words)


@dataclass(frozen=True, kw_only=True)
class Selection(Options):
    """Which answers are taken from the data, and which errors they get."""

    data: Any = option(None, "--data DATA", "ragtruth (default), demo, a file, a RAGTruth folder or hf://name.")
    kinds: tuple[Any, ...] = option(
        (), "--kind KIND", "A kind, `controls`, `written` or `all`; repeat it, or use commas.", Shape.COMMA_LIST
    )
    n: int | None = option(100, "--n N|all", "Answers for each kind.", Shape.COUNT)
    seed: int = option(0, "--seed N", "Decides the sample and the edits.", type=int)
    per_answer: int = option(1, "--per-answer K", "Up to K edits of a kind in each answer.", type=int)
    unseen: Any = option(None, "--unseen RUN", "Use only sources that this earlier run did not use.")
    columns: dict[str, str] = option({}, "--column FIELD=PATH", "Where a field is in the data.", Shape.PAIRS)
    task: str | None = option(None, "--task TASK", "RAGTruth's rows: QA (default), Summary, Data2txt or all.")
    skip_bad_rows: bool = option(False, "--skip-bad-rows", "Count bad rows, and go on.", Shape.SWITCH)
    encoding: str | None = option(None, "--encoding NAME", "The data file's encoding, where the guess is wrong.")
    errors: dict[str, str] = option(
        {}, "--error NAME=SENTENCE", "Describe an error for the writer to make, as the kind written:NAME.", Shape.PAIRS
    )

    def check(self) -> None:
        if self.per_answer < 1:
            raise BadInput(f"--per-answer is at least 1; got {self.per_answer}.")


@dataclass(frozen=True, kw_only=True)
class Sampling(Selection):
    """All that decides a run's cases."""

    writer: Any = option(
        None,
        "--writer SPEC",
        'Add a model\'s edits: "chat url=URL model=NAME", "recorded file=FILE", FILE.py:FUNCTION or ragtruth.',
    )
    twins: bool = option(True, "--no-twins", "Do not pair edits with a source that supports them.", Shape.SWITCH)
    vary: tuple[str, ...] = option(
        (),
        "--vary FACTOR",
        "Score cases again at each level of source-length, position, answer-length, disguise or all.",
        Shape.COMMA_LIST,
    )
    vary_n: int | None = option(30, "--vary-n N|all", "Cases of each kind for a factor.", Shape.COUNT)


@dataclass(frozen=True, kw_only=True)
class Calling(Options):
    """How calls to a checker or a writer are made."""

    cache: bool = option(True, "--no-cache", "Neither read nor write the cache.", Shape.SWITCH)
    max_calls: int | None = option(None, "--max-calls N", "Stop after N calls; the run can be resumed.", type=int)
    progress: bool = False

    def check(self) -> None:
        if (self.max_calls or 0) < 0:
            raise BadInput(f"--max-calls is a whole number from 0 up; got {self.max_calls}.")


@dataclass(frozen=True, kw_only=True)
class Scoring(Calling):
    """Which checkers score a run, and what its reports show."""

    detectors: tuple[Any, ...] = option(
        (), "--detector SPEC", 'A checker, such as regex or "judge url=URL model=NAME"; repeat it.', Shape.LIST
    )
    drop: tuple[str, ...] = option((), "--drop NAME", "Take this checker's scores out of the run.", Shape.LIST)
    scheduler: str | None = option(None, "--scheduler ADDRESS", "Score on this Dask cluster.")
    combine: tuple[str, ...] = option((), '--combine "any|all A B"', "Add a checker made of others.", Shape.LIST)
    by: tuple[str, ...] = option((), "--by COLUMN", "Break the figures down by this column too.", Shape.LIST)
    labels: Any = option(None, "--labels FILE", f"Where your labels are kept (default {LABELS_FILE}).")
    no_text: bool | None = option(
        None, "--no-text/--with-text", "Leave the data's text out of the report. A run remembers it.", Shape.SWITCH
    )


@dataclass(frozen=True, kw_only=True)
class Gate(Options):
    """The bars that a checker must clear."""

    min_catch: dict[str, float] = option({}, "--min-catch KIND=RATE", "Gate: the least catch rate.", Shape.PAIRS, float)
    min_caught: dict[str, int] = option(
        {}, "--min-caught KIND=COUNT", "Gate: the fewest catches of a kind, or of your `labels`.", Shape.PAIRS, int
    )
    max_false_alarms: float | None = option(
        None, "--max-false-alarms RATE", "The largest share of good answers that may be flagged.", type=float
    )
    max_flagged: int | None = option(None, "--max-flagged COUNT", "Gate: the most good answers flagged.", type=int)
    baseline: Any = option(None, "--baseline RUN", "Gate: do no worse than this run.")
    gate_only: tuple[str, ...] = option((), "--gate-only NAME", "Gate: hold only this checker to it.", Shape.LIST)

    def __bool__(self) -> bool:
        return self.has_bars or self.baseline is not None

    @property
    def has_bars(self) -> bool:
        return bool(self.min_catch or self.min_caught) or (self.max_false_alarms, self.max_flagged) != (None, None)

    def check(self) -> None:
        if wrong := [bar for bar in [*self.min_catch.values(), self.max_false_alarms or 0] if not 0 <= bar <= 1]:
            raise BadInput(f"A gate's bar is a share from 0 to 1, such as 0.8; got {wrong[0]}.")
        if wrong := [count for count in self.min_caught.values() if count < 1]:
            raise BadInput(f"--min-caught is a whole number above 0; got {wrong[0]}.")
        if (self.max_flagged or 0) < 0:
            raise BadInput(f"--max-flagged is a whole number from 0 up; got {self.max_flagged}.")


@dataclass(frozen=True, kw_only=True)
class Costs(Options):
    """What a decision weighs, in any one unit of money."""

    miss_cost: float | None = option(None, "--miss-cost COST", "Choice: what an error let through costs.", type=float)
    alarm_cost: float | None = option(
        None, "--alarm-cost COST", "Choice: what a good answer blocked costs.", type=float
    )
    error_rate: float | None = option(
        None, "--error-rate RATE", "Choice: the share of answers that are wrong (default: from the labels).", type=float
    )
    prices: dict[str, float] = option({}, "--price NAME=COST", "Choice: what one check costs.", Shape.PAIRS, float)
    mix: dict[str, float] = option(
        {}, "--mix KIND=WEIGHT", "Choice: use these kinds, families or `edits`, not real errors.", Shape.PAIRS, float
    )
    max_false_alarms: float | None = None  # It shares the gate's flag, and by itself asks for no decision.

    def __bool__(self) -> bool:
        return any(getattr(self, name) not in (None, {}) for name in self.flags())

    def check(self) -> None:
        if self.error_rate is not None and not 0 < self.error_rate < 1:
            raise BadInput(f"--error-rate is a share between 0 and 1, such as 0.05; got {self.error_rate:g}.")
        amounts = {"--miss-cost": self.miss_cost or 0, "--alarm-cost": self.alarm_cost or 0}
        amounts |= {f"--price {name}": price for name, price in self.prices.items()}
        amounts |= {f"--mix {name}": weight for name, weight in self.mix.items()}
        if wrong := [flag for flag, amount in amounts.items() if not (isfinite(amount) and amount >= 0)]:
            raise BadInput(f"{wrong[0]} is a number from 0 up; got {amounts[wrong[0]]:g}.")
        if self.mix and not any(self.mix.values()):
            raise BadInput("--mix needs a weight above 0.")
        if not 0 <= (self.max_false_alarms or 0) <= 1:
            raise BadInput(f"--max-false-alarms is a share from 0 to 1, such as 0.1; got {self.max_false_alarms:g}.")
