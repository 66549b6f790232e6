"""MiniCheck as a detector. Written from its README, and not run by this project.

Needs `pip install "minicheck @ git+https://github.com/Liyan06/MiniCheck.git@main"`.

perturb run --data demo --detector "examples/minicheck_sentences.py:minicheck high=supported version=flan-t5-large"
"""

import re
from functools import cache
from typing import Any


@cache
def scorer() -> Any:
    from minicheck.minicheck import MiniCheck

    return MiniCheck(model_name="flan-t5-large")


def minicheck(question: str | None, passages: list[str], answer: str) -> float:
    """MiniCheck takes one claim at a time, so the answer scores as its least supported sentence."""
    claims = [part for part in re.split(r"(?<=[a-z][.!?])\s+|\n+", answer) if part.strip()]
    _, probabilities, _, _ = scorer().score(docs=["\n\n".join(passages)] * len(claims), claims=claims)
    return float(min(probabilities))
