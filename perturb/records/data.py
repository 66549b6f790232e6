"""What a run records of its data."""

from pydantic import Field

from perturb.records.base import Record


class DataInfo(Record):
    """The data of a run, and how it was read."""

    name: str
    hash: str
    items: int
    hallucinated: int = 0
    unlabelled: int = 0
    columns: dict[str, str] = Field(default_factory=dict)
    export: str | None = None  # the tool or data set whose layout was recognised
    numeric_ids: bool = False  # Every id is a whole number, and a data frame would hold it as one.
    skipped_rows: int = 0
    left_out: dict[str, int] = Field(default_factory=dict)  # sound rows that were not read, by reason
    with_reasoning: int = 0  # answers whose reasoning, in <think> or the like, was left out
    note: str | None = None
    fallback: str | None = None  # why the default data gave way to this
    notices: tuple[str, ...] = ()  # what looks wrong or was left out, in sentences that quote no text of the data

    def is_same(self, other: "DataInfo") -> bool:
        """The demo data is perturb's own, and may change with an upgrade just as a kind's cases may."""
        return self.hash == other.hash or self.name == other.name == "demo"
