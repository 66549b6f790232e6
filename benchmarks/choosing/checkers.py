"""Cheap checkers that differ in what they look at. Each scores high for an unsupported answer."""

import re
from functools import lru_cache
from itertools import pairwise


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.lower()))


def _share_new(parts, known) -> float:
    return sum(part not in known for part in parts) / max(len(parts), 1)


def _long_words(text: str) -> list[str]:
    return [word for word in _words(text) if len(word) > 3]


def new_words(question, passages, answer):
    """The share of the answer's long words that the source lacks."""
    return _share_new(_long_words(answer), set(_words(" ".join(passages))))


def new_word_count(question, passages, answer):
    """The number of distinct long words that the source lacks, scaled to lie under 1."""
    count = len(set(_long_words(answer)) - set(_words(" ".join([question or "", *passages]))))
    return count / (count + 20)


def new_word_pairs(question, passages, answer):
    """The share of the answer's pairs of words that the source lacks."""
    return _share_new(list(pairwise(_words(answer))), set(pairwise(_words(" ".join(passages)))))


def worst_sentence(question, passages, answer):
    """The highest share of new words in any sentence with five long words or more."""
    known = set(_words(" ".join(passages)))
    sentences = [_long_words(sentence) for sentence in re.split(r"(?<=[.!?])\s+|\n", answer)]
    return max((_share_new(words, known) for words in sentences if len(words) >= 5), default=0)


def new_numbers(question, passages, answer):
    """The share of the answer's numbers that the source lacks."""
    return _share_new(re.findall(r"\d+", answer), set(re.findall(r"\d+", " ".join(passages))))


def new_names(question, passages, answer):
    """The share of the capitalised words inside sentences that the source lacks."""
    names = [name.lower() for name in re.findall(r"(?<=[a-z,] )[A-Z]\w+", answer)]
    return _share_new(names, set(_words(" ".join(passages))))


def length(question, passages, answer):
    """The answer's length, which needs no source."""
    return len(answer) / (len(answer) + 1000)


FUNCTIONS = (new_words, new_word_count, new_word_pairs, worst_sentence, new_numbers, new_names, length)
PANEL = ["regex", *((function, "high=unsupported") for function in FUNCTIONS)]
