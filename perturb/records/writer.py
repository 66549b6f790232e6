"""What a run records of the model that wrote its edits."""

from pydantic import Field

from perturb.records.base import Record


class WriterInfo(Record):
    type: str  # chat, recorded, ragtruth, or a function's name
    spec: str | None = None  # None for a function passed from Python
    model: str | None = None
    version: str | None = None  # Replies are cached only for a writer that states one.
    fingerprint: str  # of all that decides its replies
    file_hash: str | None = None  # of a function's file
    filtered: bool = False  # its edits were model-labelled, and only the valid ones are left
    errors: dict[str, str] = Field(default_factory=dict)  # that the user described, by name
    asked: int = 0  # answers
    failed: int = 0  # of those, the ones with no reply
    failure: str | None = None  # the first such call's message
    unusable: int = 0  # replies that were refused, cut off, or not wholly the JSON asked for
    tokens: int | None = None
    adaptations: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.model or self.type


class Reply(Record):
    """What a writer said to one prompt. With `refused`, the same prompt would fare no better another time."""

    key: str  # of the writer and the prompt
    item_id: str
    text: str = ""
    refused: str | None = None
    failure: str | None = None  # no reply came, and the call is worth another try
    cut_off: bool = False
    seconds: float | None = None
    tokens: int | None = None
