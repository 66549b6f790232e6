"""What a run records of each kind."""

from enum import StrEnum

from pydantic import Field

from perturb.records.base import Expect, NumerousRecord, Record

NATURAL = "natural"
GIVEN = "given"
WRITTEN = "written"
UNTOUCHED = "untouched"  # what stands for a kind in the sample of clean answers
NO_LABELS = "no labels"  # the reason to decline every answer of data that has none
NOT_ENGLISH = "not English"


class Family(StrEnum):
    """The families of the built-in kinds. Any other kind names its own, or is a family of one."""

    NUMBERS = "numbers"
    POLARITY = "polarity"
    ADDED = "added content"
    NAMES = "names"
    OVERSTATEMENT = "overstatement"
    RELATIONS = "cause and order"
    CITATIONS = "citations"
    SUPPORT = "missing support"
    CONTROLS = "harmless changes"


class KindInfo(Record):
    """What a kind says of itself, and what it made of the answers that it tried."""

    name: str
    version: int = 1
    expect: Expect = "flag"
    experimental: bool = False
    family: str | None = None
    wording: str | None = None  # its cases in plain words, as a plural: "changed digits"
    caveat: str | None = None  # how its catch rate is known to mislead, for the report
    paired: bool = True  # its cases have an original and an edit
    takes_twins: bool = False
    needs_passage_labels: bool = False  # a detector that cannot tell the passages apart is not asked
    replaces_answer: bool = False  # nothing of the original is left in its edits
    pool: str | None = None  # the name of a figure that counts it together with other kinds
    tried: int = 0
    cases: int = 0
    declines: dict[str, int] = Field(default_factory=dict)


class Decline(NumerousRecord):
    """One reason why a kind made no case of an answer. `start:end` is the answer's span that it considered."""

    item_id: str
    kind: str
    reason: str
    start: int | None = None
    end: int | None = None
    text: str | None = None  # the words considered; with no offsets, they are the source's
    proposal: str | None = None  # what a writer offered, and was refused
