"""An item as every kind sees it: the answer's claims, the source's facts, and which supports which."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from perturb.facts.statements import Statement, statements
from perturb.facts.words import is_english, share, stems
from perturb.records import Item

SUPPORTED = 0.5  # the share of a claim's content words that its evidence must hold
MOST_CLAIMS = 100  # that are matched with the source, spread over a longer answer, so that time grows in line with it
MOST_EVIDENCE = 8  # statements that a case records
BARE = 2  # content words; a claim with no more takes its subject from the question


class Reading:
    """Everything is worked out on first use, once, for all the kinds that ask."""

    def __init__(self, item: Item, cut_from: Statement | None = None) -> None:
        self.item, self.cut_from = item, cut_from
        self._ranked: dict[Statement, list[Statement]] = {}

    def cut_to(self, excerpt: str, claim: Statement) -> "Reading":
        """The reading of an answer that is only `excerpt`, which comes from `claim`."""
        return Reading(self.item.model_copy(update={"answer": excerpt}), claim)

    @cached_property
    def english(self) -> bool:
        return is_english(self.item.answer) and is_english(" ".join(self.item.passages)[:2000])

    @cached_property
    def answer(self) -> list[Statement]:
        return statements(self.item.answer, None)

    @cached_property
    def all_claims(self) -> list[Statement]:
        return [one for one in self.answer if not one.not_a_claim]

    @cached_property
    def claims(self) -> list[Statement]:
        """Those that may be edited."""
        return self.all_claims[:: math.ceil(len(self.all_claims) / MOST_CLAIMS) or 1]

    @cached_property
    def supported_claims(self) -> list[Statement]:
        return [claim for claim in self.claims if self.evidence(claim)]

    @cached_property
    def passages_used(self) -> set[int | None]:
        return {one.passage for claim in self.claims for one in self.nearest(claim)[:1]}

    @cached_property
    def source(self) -> list[Statement]:
        return [one for number, text in enumerate(self.item.passages) for one in statements(text, number)]

    @cached_property
    def mentions(self) -> Counter[str]:
        """In how many of the source's statements each stem stands."""
        return Counter(word for one in self.source for word in one.stems)

    @cached_property
    def source_stems(self) -> frozenset[str]:
        return frozenset(self.mentions)

    @cached_property
    def source_text(self) -> str:
        return "\n\n".join(self.item.passages)

    @property
    def question(self) -> str:
        return self.item.question or ""

    @cached_property
    def said(self) -> frozenset[str]:
        """The stems of the question and the answer."""
        return stems(self.question) | stems(self.item.answer)

    def only_in(self, some: Iterable[Statement]) -> frozenset[str]:
        """The stems that the source would lose with these statements."""
        counts = Counter(word for one in some for word in one.stems)
        return frozenset(word for word, count in counts.items() if count >= self.mentions[word])

    def copies(self, sentence: Statement) -> list[Statement]:
        """A sentence of the source, with those that have just the same words, as overlapping passages do."""
        return self._by_terms.get(sentence.terms, [sentence])

    @cached_property
    def _by_terms(self) -> dict[frozenset[str], list[Statement]]:
        groups = defaultdict(list)
        for one in self.source:
            groups[one.terms].append(one)
        return groups

    def own_stems(self, claim: Statement) -> frozenset[str]:
        """What a claim says beyond the question's topic, unless that is next to nothing."""
        own = stems(claim.text) - stems(self.question)
        return own if len(own) > 1 else claim.stems

    def subject(self, claim: Statement) -> frozenset[str]:
        """What a claim is about. A bare 'Up to $800 per day.' is about what was asked."""
        return claim.stems | stems(self.question) if len(claim.stems) <= BARE else claim.stems

    def nearest(self, claim: Statement) -> list[Statement]:
        """The source's statements that share words with a claim, most first."""
        if claim not in self._ranked:
            subject = self.subject(claim)
            near = [one for one in self.source if not subject.isdisjoint(one.stems)]
            self._ranked[claim] = sorted(near, key=lambda one: (-len(one.stems & subject), len(one.stems)))
        return self._ranked[claim]

    def evidence(self, claim: Statement, least: float = SUPPORTED) -> list[Statement]:
        """The statements that each hold most of a claim, best first."""
        # A source often says "it" for the question's topic, so the claim's own words may do instead.
        wanted = [stems(claim.text), *(own for own in [stems(claim.text) - stems(self.question)] if len(own) > 2)]
        near = (one for one in self.nearest(claim) if not one.text.endswith("?"))
        return [one for one in near if any(share(words, one.stems) >= least for words in wanted)]

    def speaks_of(self, claim: Statement, fact: Statement) -> bool:
        """Whether a fact of the source is about the claim: support enough, for a detail that both state exactly."""
        shared = self.subject(claim) & fact.stems
        if not fact.is_prose or len(claim.stems) <= BARE:
            return bool(shared) or not self.subject(claim)
        return len(shared) >= 3 or share(claim.stems, fact.stems) >= 0.4
