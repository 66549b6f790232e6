"""What to tell the user about how their data was read. A notice quotes no text of the data."""

import json
import logging
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum

from perturb.data.columns import NAMES
from perturb.data.values import structure
from perturb.records import Item

SHOWN = 100  # characters of each text of the first row
SEPARATORS = ("\n\n", "|", "\n")
_CITATION = re.compile(r"\[(\d{1,2})\]|\b[Pp]assage (\d{1,2})\b")

log = logging.getLogger(__name__)


class LeftOut(Enum):
    OTHER_TASK = "other task"
    NO_RETRIEVAL = "no retrieval"
    NO_TEXT = "no text"
    NO_ANSWER = "no answer"
    ONLY_REASONING = "only reasoning"
    SHARED_LABEL = "shared label"


# What is counted, and why it was skipped.
_LEFT_OUT = {
    LeftOut.OTHER_TASK: ("row", "of another task_type. Pass --task all to read every row."),
    LeftOut.NO_RETRIEVAL: ("trace", "with no retrieval. If the passages are there, pass --column passages=PATH."),
    LeftOut.NO_TEXT: ("trace", "in which the retriever logged no text, only ids or links. Log the documents' text."),
    LeftOut.NO_ANSWER: ("trace", "with no answer. If the answer is there, pass --column answer=PATH."),
    LeftOut.ONLY_REASONING: ("answer", "with nothing but reasoning."),
    LeftOut.SHARED_LABEL: ("answer", "from rows with several answers, whose label does not say which is hallucinated."),
}


class Reading:
    """A tally of one pass over the data."""

    def __init__(self, name: str, export: str | None) -> None:
        self.name, self.export = name, export
        self.skipped: list[str] = []
        self.left_out = Counter[LeftOut]()
        self.items = self.repeated_ids = self.with_reasoning = self.citing = self.citing_beyond = 0
        self.separators = Counter[str]()
        self.in_json = Counter[str]()
        self.json_key: dict[str, str] = {}
        self.unused_labels: list[str] = []
        self.more_pages = False

    def add(self, item: Item) -> None:
        self.items += 1
        if cited := {bracketed or named for bracketed, named in _CITATION.findall(item.answer)}:
            self.citing += 1
            if cited - set(item.passage_ids):
                self.citing_beyond += 1
                self.separators.update(s for s in SEPARATORS if len(item.passages) == 1 and s in item.passages[0])
        for field, text in (("answer", item.answer), ("question", item.question)):
            if isinstance(parsed := structure(text), dict | list):
                self.in_json[field] += 1
                if isinstance(parsed, dict):
                    self.json_key[field] = next((key for key in (*NAMES[field], "text") if key in parsed), "KEY")

    def why_empty(self) -> str:
        bad = [f"The first bad one is {self.skipped[0]}."] if self.skipped else []
        return " ".join([*bad, *self._left_out()])

    def notices(self, used: Mapping[str, str]) -> list[str]:
        return [*self._left_out(), *self._json(used), *self._labels(), *self._citations(used)]

    def tell(self, used: Mapping[str, str], notices: Sequence[str], *, first: Item | None) -> None:
        mapped = [f"{field}={path}" for field, path in used.items()]
        how = "; ".join(filter(None, [self.export and f"recognised as {self.export}", ", ".join(mapped)]))
        log.info("Read %s from %s (%s).", _counted(self.items, "answer"), self.name, how)
        if first:
            log.info("The first row, as it was read:\n%s", "\n".join(_shown(first)))
        if self.skipped:
            more = "; ..." if len(self.skipped) > 5 else ""
            log.warning("Skipped %d bad rows: %s%s", len(self.skipped), "; ".join(self.skipped[:5]), more)
        if self.repeated_ids:
            log.warning("%d rows repeat an id. They are kept apart, as ID~2, ID~3 and so on.", self.repeated_ids)
        for notice in notices:
            log.warning("%s", notice)

    def _left_out(self) -> Iterator[str]:
        if self.more_pages:
            yield "The export says that more pages follow. To read them too, put them all in one file."
        for reason, count in self.left_out.items():
            noun, why = _LEFT_OUT[reason]
            yield f"Skipped {_counted(count, noun)} {why}"
        if self.with_reasoning:
            yield f"Left out the reasoning, in <think> or the like, of {_counted(self.with_reasoning, 'answer')}."

    def _json(self, used: Mapping[str, str]) -> Iterator[str]:
        for field, count in self.in_json.items():
            flag = _flag(field, f"{_path(used.get(field))}.{self.json_key.get(field, 'KEY')}")
            rows = _counted(count, "row")
            yield f"In {rows} the {field} is JSON, and is read as it stands. For one of its fields, pass {flag}."

    def _labels(self) -> Iterator[str]:
        for column in self.unused_labels:
            yield (
                f"The column {column} may hold labels, and is not used. Pass {_flag('supported', column)} if 1 "
                f"means supported, or {_flag('hallucinated', column)} if 1 means hallucinated."
            )

    def _citations(self, used: Mapping[str, str]) -> Iterator[str]:
        if self.citing_beyond <= max(self.citing / 2, self.items / 10):
            return
        fix = "Name all of them with --column passages=PATH, or what is cited with --column passage_ids=PATH."
        joined = [s for s in SEPARATORS if self.separators[s] > self.citing_beyond / 2]
        if joined and "passages" in used:
            separator = joined[0].replace("\n", "\\n")
            flag = _flag("passages", f"split({_path(used['passages'])}, '{separator}')")
            fix = f"To part joined passages, pass {flag}."
        yield f"{self.citing_beyond} of {_counted(self.items, 'answer')} cite a passage that their row lacks. {fix}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def _path(column: str | None) -> str:
    """A column's name as JMESPath takes it."""
    return json.dumps(column) if column and re.fullmatch(r"\w+(?:[ -]\w+)+", column) else column or "PATH"


def _flag(field: str, path: str) -> str:
    word = f"{field}={path}"
    return f'--column "{word}"' if "'" in word and '"' not in word else f"--column {shlex.quote(word)}"


def _shown(item: Item) -> Iterator[str]:
    passages = {f"passage {name}": text for name, text in zip(item.passage_ids[:3], item.passages, strict=False)}
    texts = {"question": item.question, **passages, "answer": item.answer, "edited answer": item.edited_answer}
    for name, text in texts.items():
        if text is not None:
            yield f"  {repr(name)[1:-1]}: {text[:SHOWN]!r}{'...' if len(text) > SHOWN else ''}"
    label = {True: "hallucinated", False: "supported", None: "no label"}[item.hallucinated]
    yield f"  {_counted(len(item.passages), 'passage')}, {label}"
