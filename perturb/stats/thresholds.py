"""What a detector would do at other thresholds."""

from collections.abc import Mapping
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from perturb.stats.figures import Matched, Rate
from perturb.stats.intervals import Floats, Sources
from perturb.stats.scores import Scores

TARGETS = (0.05, 0.10)
FOLDS = 5
CURVE_POINTS = 100


def threshold_for(clean: Floats, target: float) -> float:
    """The lowest threshold that flags at most `target` of the clean scores. Tied scores all pass."""
    return float(np.sort(clean)[len(clean) - 1 - int(target * len(clean) + 1e-9)])


def _folds(sources: Sources) -> NDArray[np.int64]:
    return np.array([crc32(source.encode()) % FOLDS for source in sources], dtype=int)


def matched(untouched: Scores, kinds: Mapping[str, Scores], target: float) -> Matched:
    """Each fifth of the sources is scored with the threshold that the other four give."""
    row = Matched(detector=untouched.detector.name, target=target)
    folds = _folds(untouched.sources)
    fitting = [untouched.original[folds != fold] for fold in range(FOLDS)]
    if min(map(len, fitting)) < 1 / target:
        return row.model_copy(update={"note": "too few untouched answers to fit a threshold"})
    if len(np.unique(np.concatenate([untouched.original, *(scores.last for scores in kinds.values())]))) <= 2:
        return row.model_copy(update={"note": "a yes/no detector has no threshold to move"})
    thresholds = np.array([threshold_for(clean, target) for clean in fitting])
    achieved, catch = Rate.of(untouched.original > thresholds[folds], untouched.sources), {}
    for kind, scores in kinds.items():
        own = thresholds[_folds(scores.sources)]
        eligible = ~scores.paired | (scores.original <= own)
        catch[kind] = Rate.of((scores.last > own)[eligible], scores.sources[eligible])
    tied = any((clean > threshold).mean() < target / 2 for clean, threshold in zip(fitting, thresholds, strict=True))
    note = "tied scores keep it from the target" if tied else None
    return row.model_copy(update={"achieved": achieved, "catch": catch, "note": note})


def curve(untouched: Scores, kinds: Mapping[str, Scores]) -> tuple[list[tuple[float, float]], int | None]:
    """False alarms against the share of errors flagged, the kinds weighing alike; and which point is its own."""
    errors = [scores.last for scores in kinds.values() if scores.cases]
    if not errors or not untouched.cases:
        return [], None
    steps = np.quantile(untouched.original, np.linspace(0, 1, CURVE_POINTS), method="higher")
    thresholds = [np.inf, *np.unique([*steps, untouched.threshold])[::-1], -np.inf]
    points = [
        (round(float((untouched.original > t).mean()), 4), round(float(np.mean([(e > t).mean() for e in errors])), 4))
        for t in thresholds
    ]
    return points, thresholds.index(untouched.threshold)
