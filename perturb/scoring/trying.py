"""`perturb try`: what a checker says of four plain pairs, before any data is spent on it."""

from collections.abc import Sequence
from typing import Any

from perturb.errors import BadInput
from perturb.records import Verdict
from perturb.scoring import pairs
from perturb.scoring.detector import trait
from perturb.scoring.info import DetectorInfo
from perturb.scoring.local import load, score_pairs
from perturb.scoring.spec import DetectorLike, prepare


def try_detector(detector: DetectorLike) -> dict[str, Any]:
    """Score four plain pairs of a supported and an unsupported answer. Nothing is stored or cached.

    The result has the checker's `name`, `high` and `threshold`; the `pairs`, with each answer's `score`, `flagged`,
    `raw` reply and `error`; the `direction`, which is "right", "inverted" or "unclear"; whether the `threshold_fits`;
    the `adaptations` that the checker made; and a `conclusion` in words.
    """
    prepared = prepare(detector)
    info = prepared.info
    if trait(prepared.detector, "free"):
        raise BadInput(f"{info.name} only looks scores up, so it cannot score new texts. Audit it with `perturb run`.")
    load(prepared)
    try:
        verdicts = score_pairs(prepared.detector)
    finally:
        prepared.close()
    answers = [
        {"answer": text.answer, "flagged": _is_flagged(verdict, info)}
        | verdict.model_dump(mode="json", include={"score", "reason", "raw", "error"})
        for text, verdict in zip(pairs.INPUTS, verdicts, strict=True)
    ]
    direction = pairs.direction([verdict.score for verdict in verdicts], info.high)
    fits = [answer["flagged"] for answer in answers] == [False, True] * len(pairs.PAIRS)
    return {
        **info.model_dump(include={"name", "high", "threshold"}),
        "pairs": [
            {"question": question, "source": source, "supported": good, "unsupported": bad}
            for (question, source, *_), good, bad in zip(pairs.PAIRS, answers[::2], answers[1::2], strict=True)
        ],
        "direction": direction,
        "threshold_fits": fits,
        "adaptations": list(trait(prepared.detector, "adaptations")),
        "conclusion": _conclusion(info, verdicts, direction, fits),
    }


def _is_flagged(verdict: Verdict, info: DetectorInfo) -> bool | None:
    if verdict.score is None:
        return None
    return verdict.score > info.threshold if info.high == "unsupported" else verdict.score < info.threshold


def _conclusion(info: DetectorInfo, verdicts: Sequence[Verdict], direction: pairs.Direction, fits: bool) -> str:
    if errors := [verdict.error for verdict in verdicts if verdict.error]:
        return f"{len(errors)} of {len(verdicts)} answers got no score: {errors[0]}"
    if direction == "inverted":
        return f"It is inverted: it scores the unsupported answers as the better ones. {_how_to_turn(info)}"
    if direction == "unclear":
        return "It does not tell these answers apart, so they cannot confirm that. Check its settings and its replies."
    if fits:
        return f"The direction is right, and the threshold of {info.threshold:g} separates all four pairs."
    scores = [verdict.score or 0.0 for verdict in verdicts]
    low, high = (scores[::2], scores[1::2]) if info.high == "unsupported" else (scores[1::2], scores[::2])
    if max(low) >= min(high):
        return "The direction is right, but no threshold separates all four pairs."
    return (
        f"The direction is right, but the threshold of {info.threshold:g} does not separate these pairs. "
        f"Try threshold={(max(low) + min(high)) / 2:g}, which does."
    )


def _how_to_turn(info: DetectorInfo) -> str:
    if info.settings.get("supported"):
        return f"Write supported={info.settings['unsupported']!r} unsupported={info.settings['supported']!r}."
    if info.reversible:
        return f"Write high={'supported' if info.high == 'unsupported' else 'unsupported'}."
    return "Check its model and its prompt."
