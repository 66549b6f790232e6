"""Whether an answer is hallucinated, as a cell or a column says it."""

import re
from collections import Counter
from collections.abc import Mapping

from perturb.data.values import column_key, is_missing, snake_case

_YES_OR_NO = dict.fromkeys(("1", "1.0", "true", "yes", "y"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "n"), False
)
_BAD = "hallucinated|hallucinations?|unsupported|unfaithful|ungrounded|inconsistent|contradicted"
_GOOD = "supported|faithful|grounded|factual|consistent"
_MEANS_HALLUCINATED = re.compile(rf"{_BAD}|fail(?:ed)?|(?:not|non|partly|partially)_?(?:{_GOOD})")
_MEANS_SUPPORTED = re.compile(rf"(?:fully_)?(?:{_GOOD})|pass(?:ed)?|(?:no|not|non)_?(?:{_BAD})")
_UNDECIDED = ("?", "unsure", "unclear", "unlabelled", "unlabeled", "skip", "tbd")

# Names of columns that hold people's labels. A `verdict` or a `predicted_label` is as likely to be a checker's.
_LABEL_COLUMN = re.compile(
    r"(?:(?:human|gold|true|manual|ground_truth|hallucination|faithfulness|groundedness)_)?(?:labels?|annotation)"
)
_QUESTION_COLUMN = re.compile(rf"(?:is_|has_|contains_)?(?:(?P<bad>{_BAD})|supported|faithful|grounded)")
_RESEMBLES_LABELS = re.compile(r"label|halluc|faithful|grounded|supported|adheren|verdict|factual|consistent|annotat")


def read_label(cell: object, *, yes_means_hallucinated: bool | None = True) -> bool | None:
    """Return True for a hallucinated answer, False for a supported one, and None for a cell with no label.

    Words such as "hallucinated", "faithful" and "PASS" mean what they say. Yes, true and 1 mean what the keyword says,
    and are refused if it is None. Anything else raises ValueError.
    """
    word = column_key(str(cell)).rstrip(".")
    if is_missing(cell) or word in _UNDECIDED:
        return None
    if word in _YES_OR_NO and yes_means_hallucinated is not None:
        return _YES_OR_NO[word] == yes_means_hallucinated
    if _MEANS_HALLUCINATED.fullmatch(word):
        return True
    if _MEANS_SUPPORTED.fullmatch(word):
        return False
    raise ValueError(f"the label {str(cell)[:40]!r} is not yes, no, 1, 0, true, false, hallucinated or supported")


def labels_in(column: str, cells: Counter[str]) -> dict[str, bool | None]:
    """Return the label for each value of a column that nobody mapped, or nothing if its meaning is in any doubt.

    Raises ValueError if it plainly holds labels, and some of them cannot be read.
    """
    name = snake_case(column)
    question = _QUESTION_COLUMN.fullmatch(name)
    if not (question or _LABEL_COLUMN.fullmatch(name)):
        return {}
    is_a_metric = name.startswith("hallucination") and any(re.fullmatch(r"[\d.]+", cell) for cell in cells)
    labels = _readable(cells, bool(question["bad"]) if question and not is_a_metric else None)
    unreadable = [cell for cell in cells if cell not in labels]
    if unreadable and sum(cells[cell] for cell in labels if labels[cell] is not None) > cells.total() / 2:
        raise ValueError(f"the label {unreadable[0]!r} in the column {column} is neither hallucinated nor supported")
    return {} if unreadable else labels


def resembles_labels(column: str, cells: Counter[str]) -> bool:
    """Whether a column may hold labels, although `labels_in` does not read it."""
    name = snake_case(column)
    if name.startswith("outputs."):  # an evaluator's verdict
        return False
    # Scores that happen to be all 1.0 and 0.0 are no labels.
    readable = _readable(cells, True).keys() - (set() if _LABEL_COLUMN.fullmatch(name) else {"1.0", "0.0"})
    return name == "label" or bool(cells and readable == cells.keys() and _RESEMBLES_LABELS.search(name))


def _readable(cells: Mapping[str, int], yes_means_hallucinated: bool | None) -> dict[str, bool | None]:
    labels = {}
    for cell in cells:
        try:
            labels[cell] = read_label(cell, yes_means_hallucinated=yes_means_hallucinated)
        except ValueError:
            continue
    return labels
