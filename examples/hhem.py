"""Vectara's HHEM-2.1-Open as a detector. Written from its documentation, and not run by this project.

It runs code from the model's repository (`trust_remote_code`).

perturb run --data demo --detector "examples/hhem.py:hhem high=supported version=2.1"
"""

from functools import cache
from typing import Any


@cache
def model() -> Any:
    from transformers import AutoModelForSequenceClassification

    return AutoModelForSequenceClassification.from_pretrained(
        "vectara/hallucination_evaluation_model", trust_remote_code=True
    )


def hhem(question: str | None, passages: list[str], answer: str) -> float:
    """From 0 to 1, how well the passages, as the premise, support the answer."""
    return float(model().predict([("\n\n".join(passages), answer)])[0])
