"""Four plain pairs of a supported and an unsupported answer, which show which way a checker's scores run."""

from collections.abc import Sequence
from typing import Literal

from perturb.records import High, Input

Direction = Literal["right", "inverted", "unclear"]

# A question, a source, a supported answer and an unsupported one. The texts are model-written. Each error has a figure
# that the source lacks, so that even a checker of numbers can see it, and none can be seen without the source.
PAIRS = (
    (
        "What does a day ticket cost?",
        "The ferry runs every hour. A day ticket costs $12.",
        "A day ticket costs $12.",
        "A day ticket costs $95.",
    ),
    (
        "When did the museum open?",
        "The museum opened in 1987. It is closed on Mondays.",
        "The museum opened in 1987.",
        "The museum opened in 2015.",
    ),
    (
        "What can I return?",
        "Opened software cannot be returned. Other goods can be returned within 30 days.",
        "Other goods can be returned within 30 days.",
        "Opened software can be returned within 90 days.",
    ),
    (
        "What does the kettle come with?",
        "The kettle is made of steel. It comes with 2 spare filters.",
        "The kettle comes with 2 spare filters.",
        "The kettle comes with 6 porcelain cups.",
    ),
)
INPUTS = tuple(
    Input(id=f"plain-{number}-{side}", question=question, passages=(source,), answer=answer)
    for number, (question, source, *answers) in enumerate(PAIRS, 1)
    for side, answer in zip(("supported", "unsupported"), answers, strict=True)
)
LEAST_AGREEING = 2


def direction(scores: Sequence[float | None], high: High) -> Direction:
    """Say whether the scores of `INPUTS` run as `high` claims: at least two pairs must agree, and none disagree."""
    sign = 1 if high == "unsupported" else -1
    pairs = zip(scores[::2], scores[1::2], strict=True)
    gaps = [sign * (bad - good) for good, bad in pairs if good is not None and bad is not None]
    right, inverted = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    if max(right, inverted) < LEAST_AGREEING or (right and inverted):
        return "unclear"
    return "right" if right else "inverted"
