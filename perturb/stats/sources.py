"""Which answers count as one source. Answers of one source tend to fare alike, so a source is one piece of evidence."""

import re
from collections.abc import Hashable
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from perturb.records import Case, Item
from perturb.stats.uncertainty import Integers

SHORTEST_STATEMENT = 12  # characters
LONGEST_MARGIN = 12  # words of a header or a footer

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_STAMP = re.compile(
    rf"""\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,?\s)?(?:
      \d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}(?:t[\d:.+-]+z?)?      # 2026-03-10, 10/03/2026
    | (?:{_DAY}\s{_MONTH}|{_MONTH}\s{_DAY}),?\s\d{{4}}        # 10 March 2026, March 10, 2026
    | \d\d?:\d\d:\d\d(?:\.\d+)?                               # 14:05:59
    | (?=[a-f-]*\d)[0-9a-f]{{8,}}(?:-[0-9a-f]{{4,}})*         # a request's id, a hash or a Unix time
    )(?:,?\s(?:at\s)?\d\d?:\d\d(?::\d\d)?(?:\s?[ap]m)?)?\b""",
    re.VERBOSE,
)
_SEGMENT_END = re.compile(r"(?<=[.!?\])])\s+|\s*\n\s*|\s+(?=[\[(])")
_WORD = re.compile(r"\w+")


class Links(NamedTuple):
    """Hashes of all that may join an answer to others. 0 joins it to none. They hold within one process."""

    passages: int  # its set of passages, without their stamps
    bodies: int  # the same, without a header or a footer that the answer does not draw on
    chunk: int  # the passage that is most like the answer
    group: int
    item: int
    answer: int


BY_PASSAGES = [Links._fields.index(name) for name in ("passages", "bodies", "group", "item", "answer")]
BY_CHUNK = [Links._fields.index(name) for name in ("chunk", "group", "item", "answer")]


class Passage(NamedTuple):
    """A passage as the words of each sentence, line or bracket. Its stamps stand apart."""

    segments: tuple[tuple[str, ...], ...]
    words: frozenset[str]
    stamps: tuple[frozenset[str], ...]


@lru_cache(maxsize=4096)
def _read(text: str) -> Passage:
    text = text.casefold()
    stamps = tuple(frozenset(word.lstrip("0") for word in _WORD.findall(stamp)) for stamp in _STAMP.findall(text))
    pieces = _SEGMENT_END.split(_STAMP.sub(" ", text) if stamps else text)
    segments = tuple(words for piece in pieces if (words := tuple(_WORD.findall(piece))))
    return Passage(segments, frozenset(word for segment in segments for word in segment), stamps)


def _identity(passage: Passage, answer: Passage, *, trimmed: bool = False) -> Hashable:
    """Return a passage's words, with those stamps that the answer states: they are facts."""
    segments = list(passage.segments)
    total = sum(map(len, segments))
    for end in (-1, 0) if trimmed and segments else ():
        margin = segments[end]
        drawn_on = [word for word in margin if word in answer.words]
        is_used = len(drawn_on) > len(margin) / 3 or any(not word.isalpha() for word in drawn_on)
        if len(margin) <= min(LONGEST_MARGIN, total / 3) and not is_used:
            del segments[end]
    stated = [
        stamp for stamp in passage.stamps if any(len(stamp & said) >= min(2, len(said)) for said in answer.stamps)
    ]
    words = tuple(word for segment in segments for word in segment)
    return words, tuple(stated if len(words) > len(passage.stamps) else passage.stamps)


def links_of(row: Item | Case) -> Links:
    answer, passages = _read(row.answer), [_read(text) for text in row.passages]
    identities = [_identity(passage, answer) for passage in passages]
    likeness = [len(answer.words & passage.words) / sqrt(len(passage.words) or 1) for passage in passages]
    statement = " ".join(row.answer.casefold().split())
    is_short = len(statement) < SHORTEST_STATEMENT  # "Yes." says nothing without its question.
    return Links(
        passages=hash(frozenset(identities)),
        bodies=hash(frozenset(_identity(passage, answer, trimmed=True) for passage in passages)),
        chunk=hash(identities[max(range(len(passages)), key=lambda at: (likeness[at], row.passages[at]))]),
        group=hash(("group", row.group)) if row.group else 0,
        item=hash(("item", row.item_id if isinstance(row, Case) else row.id)),
        answer=0 if is_short and not row.question else hash((row.question if is_short else None, statement)),
    )


def number_sources(links: Integers) -> Integers:
    """Number the source of each row of `Links`. Rows that are linked, however indirectly, share a number.

    A small knowledge base gives each answer another handful of the same few chunks. Where the chunks make fewer
    sources than the sets of passages do, they take their place.
    """
    if not len(links):
        return np.zeros(0, dtype=np.int64)
    return min((_components(links[:, columns]) for columns in (BY_PASSAGES, BY_CHUNK)), key=np.max)


def _components(links: Integers) -> Integers:
    rows, columns = np.nonzero(links)
    distinct, nodes = np.unique(links[rows, columns], return_inverse=True)
    size = len(links) + len(distinct)
    graph = coo_array((np.ones(len(rows)), (rows, len(links) + nodes)), shape=(size, size))
    return np.asarray(connected_components(graph, directed=False)[1][: len(links)], dtype=np.int64)
