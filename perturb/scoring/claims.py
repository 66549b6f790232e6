"""`per=claim`: a detector scores each claim alone against the source, and the answer scores as its worst claim."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from perturb.facts.statements import Statement, statements
from perturb.records import Span, Verdict
from perturb.records.verdict import any_truncated
from perturb.scoring.info import DetectorInfo
from perturb.scoring.plan import Job

KEY_LENGTH = 16  # of a claim's key in `raw`
_YES_OR_NO = re.compile(r"\W*(?:yes|no)\W*", re.IGNORECASE)


class Claim(NamedTuple):
    start: int
    end: int
    text: str


@lru_cache(maxsize=256)
def claims(answer: str) -> tuple[Claim, ...]:
    """An answer with no claim, such as a refusal, is scored whole."""
    found = tuple(_claim(one) for one in statements(answer, None) if _is_checkable(one))
    return found or (Claim(0, len(answer), answer),)


def _is_checkable(one: Statement) -> bool:
    """A claim; or a remark that gives a figure, as in 'Passage 2 allows 30 days.'"""
    return not one.not_a_claim or any(quantity.dimension for quantity in one.quantities)


def _claim(one: Statement) -> Claim:
    """A row keeps its table's heading, and a sentence keeps the bare 'Yes.' or 'No.' before it."""
    own, previous = one.sentence, one.neighbour(-1)
    if own.role == "row" and isinstance(table := next(iter(own.path), None), int):
        heading = one.original[table:].splitlines()[:2]
        return Claim(own.start, own.end, "\n".join([*heading, own.text]))
    if previous and _YES_OR_NO.fullmatch(previous.sentence.text):
        return Claim(previous.sentence.start, own.end, f"{previous.sentence.text} {own.text}")
    return Claim(own.start, own.end, own.text)


def scored_claims(verdicts: Iterable[Verdict]) -> dict[str, Verdict]:
    """The claims that these verdicts of whole answers rest on, by the start of their keys."""
    listed = (verdict.raw.get("claims", ()) for verdict in verdicts if isinstance(verdict.raw, dict))
    return {claim["key"]: Verdict.model_validate(claim) for own in listed for claim in own}


class ByClaim:
    """The claims of some answers. A claim that stands in several, against the same source, is scored once."""

    def __init__(self, detector: DetectorInfo, answers: Sequence[Job]) -> None:
        self.detector, self.answers = detector, answers
        self.jobs: dict[str, Job] = {}  # by key, in the answers' order
        self._keys: list[list[str]] = []  # of each answer's claims
        self._awaited_by: defaultdict[str, set[int]] = defaultdict(set)
        self._scored: dict[str, Verdict] = {}
        for number, answer in enumerate(answers):
            self._keys.append([])
            for position, claim in enumerate(claims(answer.input.answer), 1):
                one = answer.input.model_copy(update={"id": f"{answer.input.id}#claim{position}", "answer": claim.text})
                key = one.key
                self.jobs.setdefault(key, Job(one, key, answer.slots))
                self._keys[number].append(key)
                self._awaited_by[key].add(number)

    def recalled(self, earlier: Iterable[Verdict]) -> dict[str, Verdict]:
        """The scores of those claims that a run's earlier verdicts hold."""
        known = scored_claims(earlier)
        return {key: known[key[:KEY_LENGTH]] for key in self.jobs if key[:KEY_LENGTH] in known}

    def finished_by(self, scored: Mapping[str, Verdict]) -> Iterator[tuple[Job, Verdict]]:
        """Take some claims' verdicts, and give those of the answers that they complete."""
        self._scored |= scored
        for number in sorted({number for key in scored for number in self._awaited_by.pop(key, ())}):
            if all(key in self._scored for key in self._keys[number]):
                yield self.answers[number], self._worst(self.answers[number], self._keys[number])

    def _worst(self, answer: Job, keys: Sequence[str]) -> Verdict:
        """Its seconds and tokens are those of all its claims, reused or not, as they would be in production."""
        verdicts = [self._scored[key] for key in keys]
        raw = {
            "claims": [
                {"key": key[:KEY_LENGTH], **verdict.model_dump(exclude={"raw", "spans"}, exclude_defaults=True)}
                for key, verdict in zip(keys, verdicts, strict=True)
                if verdict.error is None
            ]
        }
        if failed := next((verdict for verdict in verdicts if verdict.error is not None), None):
            return Verdict(error=failed.error, raw=raw)
        sign = 1 if self.detector.high == "unsupported" else -1
        pairs = zip(claims(answer.input.answer), verdicts, strict=True)
        claim, worst = max(pairs, key=lambda pair: sign * (pair[1].score or 0))
        return Verdict(
            score=worst.score,
            spans=(Span(start=claim.start, end=claim.end, score=worst.score),),
            reason=worst.reason,
            raw=raw,
            seconds=round(sum(verdict.seconds or 0 for verdict in verdicts), 6),
            tokens=sum(verdict.tokens or 0 for verdict in verdicts) or None,
            truncated=any_truncated(verdicts),
        )
