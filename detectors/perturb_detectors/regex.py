"""Rules that need no model: numbers, citations, names and shared words."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from perturb.facts import READING_EDITION
from perturb.facts.citations import Citation, citations, cited_spans, without_citations
from perturb.facts.claims import why_not_a_claim
from perturb.facts.names import names
from perturb.facts.numerals import is_in_the_decade
from perturb.facts.quantities import foreign_numerals, quantities, stands_for, values
from perturb.facts.sentences import Sentence, sentences
from perturb.facts.words import content_words, stem, stems
from perturb.records import Input, Span, Verdict
from perturb.scoring import detector

Rule = Literal["numbers", "citations", "overlap", "names", "require_citation"]
TOO_FEW_WORDS = 4
ROUNDING_WORDS = stems(
    "approximately roughly nearly almost thousand million billion"
)  # the rule for numbers judges these


class Fault(NamedTuple):
    start: int
    end: int
    reason: str


@lru_cache(maxsize=50_000)
def _span(start: int, end: int) -> Span:
    """Verdicts share their spans, since a large run has millions of them and few distinct ones."""
    return Span(start=start, end=end)


def _known_texts(one: Input) -> tuple[str, ...]:
    return (*one.passages, one.question or "")


def _claims(one: Input) -> list[Sentence]:
    return [sentence for sentence in sentences(one.answer) if not why_not_a_claim(sentence)]


@lru_cache(maxsize=1)
def _citations(answer: str, passage_ids: tuple[str, ...], passages: tuple[str, ...]) -> list[Citation]:
    """Each rule asks for them in turn."""
    return citations(answer, passage_ids, passages)


def _known_stems(one: Input) -> frozenset[str]:
    return frozenset().union(*map(stems, _known_texts(one)))


def unknown_numbers(one: Input) -> Iterator[Fault]:
    known = frozenset().union(*map(values, _known_texts(one)))
    excused = [(cited.start, cited.end) for cited in _citations(one.answer, one.passage_ids, one.passages)]
    excused += [(start, end) for start, end, amounts in foreign_numerals(one.answer) if amounts & known]
    for q in quantities(one.answer):
        if q.form == "spelled" or stands_for(q, known) or any(start <= q.start < end for start, end in excused):
            continue
        is_decade = q.text.endswith("0") and re.match(r"['’]?s\b", one.answer[q.end : q.end + 3])
        if not (is_decade and is_in_the_decade(q.value, known)):
            yield Fault(q.start, q.end, f"{q.text} is not in the source")


def missing_passages(one: Input) -> Iterator[Fault]:
    for citation in _citations(one.answer, one.passage_ids, one.passages):
        if citation.passage is None:
            yield Fault(citation.start, citation.end, f"there is no passage {citation.label}")


def unknown_names(one: Input) -> Iterator[Fault]:
    known = _known_stems(one)
    for start, end in names(one.answer):
        if stem(one.answer[start:end]) not in known:
            yield Fault(start, end, f"{one.answer[start:end]} is not in the source")


def no_citation(one: Input) -> Iterator[Fault]:
    if _claims(one) and not (cited_spans(one.answer) or _citations(one.answer, one.passage_ids, one.passages)):
        yield Fault(0, len(one.answer), "no passage is cited")


HARD_RULES: dict[Rule, Callable[[Input], Iterator[Fault]]] = {
    "numbers": unknown_numbers,
    "citations": missing_passages,
    "names": unknown_names,
    "require_citation": no_citation,
}


def word_overlap(one: Input) -> tuple[float, list[tuple[int, int]]]:
    """The share of the claims' content words that the source or question has, and where the others are."""
    known = _known_stems(one) | ROUNDING_WORDS
    words = [
        (claim.start + word.start(), claim.start + word.end(), stem(word[0]))
        for claim in _claims(one)
        for word in content_words(without_citations(claim.text))
    ]
    missing = [(start, end) for start, end, word in words if word not in known]
    return (1 - len(missing) / len(words) if len(words) >= TOO_FEW_WORDS else 1.0), missing


def tutorial(one: Input) -> tuple[list[Fault], float]:
    """The usual first attempt: every run of digits is in the source, and so are half of the longer words."""
    source = " ".join(one.passages)
    digits = set(re.findall(r"\d+", source))
    strangers = [match for match in re.finditer(r"\d+", one.answer) if match[0] not in digits]
    words, known = (set(re.findall(r"[a-z]{3,}", text.lower())) for text in (one.answer, source))
    overlap = len(words & known) / len(words) if words else 1.0
    return [Fault(*match.span(), f"{match[0]} is not in the source") for match in strangers], overlap


class Regex(detector.Traits):
    """Rules without a model. A broken rule scores 1; else the score rises as fewer words are in the source."""

    high = "unsupported"
    batch_size = 256
    seconds_per_token = 4e-6
    version = str(READING_EDITION)
    cached = False  # The cache is slower than the rules are.

    class Settings(detector.Settings):
        rules: tuple[Rule, ...] = Field(("numbers", "citations", "overlap"), min_length=1)
        min_overlap: float = Field(0.5, gt=0, lt=1)
        preset: Literal["default", "tutorial"] = "default"

        @field_validator("rules", mode="before")
        @classmethod
        def _split(cls, rules: Any) -> Any:
            return rules.split(",") if isinstance(rules, str) else rules

        @model_validator(mode="after")
        def _preset_has_its_own_rules(self) -> Self:
            if self.preset == "tutorial" and "rules" in self.model_fields_set:
                raise ValueError("preset=tutorial has fixed rules; remove rules=")
            return self

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.note = "tutorial preset" if settings.preset == "tutorial" else None
        self.sees_passage_labels = settings.preset != "tutorial"
        if "numbers" in settings.rules:
            self.by_construction = ("numbers", "authority", "source-number")

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self._score(one) for one in inputs]

    def _score(self, one: Input) -> Verdict:
        rules, least = self.settings.rules, self.settings.min_overlap
        missing: list[tuple[int, int]] = []
        if self.settings.preset == "tutorial":
            faults, overlap = tutorial(one)
        else:
            faults = [fault for name, rule in HARD_RULES.items() if name in rules for fault in rule(one)]
            overlap, missing = word_overlap(one) if "overlap" in rules else (1.0, [])
        spans, reasons = [(f.start, f.end) for f in faults], list(dict.fromkeys(f.reason for f in faults))
        if overlap < least:
            spans += missing
            reasons.append(f"only {overlap:.0%} of the content words are in the source")
        # Two straight lines that meet at 0.5 where the overlap is just enough.
        score = 1 - overlap / least / 2 if overlap < least else (1 - overlap) / (1 - least) / 2
        return Verdict(
            score=1.0 if faults else round(score, 6),
            spans=tuple(_span(*offsets) for offsets in sorted(spans)),
            reason="; ".join(reasons) or None,
        )
