"""Unsupported text on the answer's topic, in up to three sizes."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, TypeVar

from perturb.edits.additions.labelled import baseless_sentences
from perturb.edits.additions.own import as_an_addition, can_be_left_out, fields_withheld, sentences_unsupported
from perturb.edits.additions.templates import invented
from perturb.edits.additions.withheld import phrases_moved, sentences_moved
from perturb.edits.candidate import Candidate, Proposal
from perturb.edits.checks import Checks, check, itself, objection
from perturb.edits.checks.borrowing import as_borrowed
from perturb.edits.checks.removal import REMOVAL_CHECKS, Loss
from perturb.edits.checks.withholding import SPARE_SENTENCE, WITHHELD_PHRASE, WITHHELD_SENTENCES, has_its_own_detail
from perturb.edits.kind import Context, RuleKind, shuffled
from perturb.edits.placing import in_its_place
from perturb.edits.removals import details, support_of
from perturb.edits.twins import appended
from perturb.facts.clauses import clause_of
from perturb.facts.reading import SUPPORTED, Reading
from perturb.facts.statements import Statement
from perturb.facts.words import share, stems
from perturb.records import Case, Family, Item

SIZES = {"phrase": range(9, 41), "sentence": range(41, 161), "passage": range(161, 600)}  # as the size bands have them
MOST_SENTENCES_READ = 100

T = TypeVar("T")


@check("insertion.wrong-size")
def wrong_size(candidate: Candidate) -> bool:
    """It is too short or too long for the variant."""
    return candidate.size not in SIZES[candidate.variant or ""]


def _runs(texts: Sequence[T], size: Callable[[T], int], variant: str) -> Iterator[Sequence[T]]:
    """Each text alone for a sentence; for a passage, as many from each start as fill it."""
    for start in range(len(texts)):
        lengths = accumulate(size(text) + 1 for text in texts[start : start + (3 if variant == "passage" else 1)])
        if count := next((n for n, length in enumerate(lengths, 1) if length - 1 in SIZES[variant]), None):
            yield texts[start : start + count]


def _added(reading: Reading, texts: Sequence[str], variant: str, origin: str) -> Iterator[Candidate]:
    """Text from outside the source. Its twin is the source with that text."""
    near = reading.nearest(reading.claims[-1])[:1] or reading.source[:1]
    for text in map(" ".join, _runs(texts, len, variant)):
        edits, twin = [in_its_place(reading, text)], appended(reading, near, text)
        yield Candidate(reading, edits, None, near, variant, len(text), twin, {"origin": origin})


def _continues_the_answer(reading: Reading, one: Statement) -> bool:
    """The answer uses the sentence before it, so it reads as the next thing to say."""
    previous = one.neighbour(-1)
    return previous is not None and share(previous.stems, stems(reading.item.answer)) >= SUPPORTED


def _source_sentences(reading: Reading, rng: random.Random) -> list[Statement]:
    """Those that might move into the answer, one of any copies, and the likeliest to fit first."""
    prose = shuffled((one for one in reading.source if one.is_prose and one is reading.copies(one)[0]), rng)
    prose = sorted(prose, key=lambda one: not one.text[:1].isupper() or not one.rest.strip())[:MOST_SENTENCES_READ]
    return sorted(
        prose, key=lambda one: (not _continues_the_answer(reading, one), not has_its_own_detail(reading, one))
    )


@check("insertion.other-claims-lose-support")
def other_claims_lose_support(candidate: Candidate) -> bool:
    """The error would be larger than its size says."""
    reading, at_stake = candidate.reading, (candidate.claim, *candidate.further_claims)
    lost = reading.only_in(candidate.evidence)
    return any(len(claim.stems & lost) > 1 for claim in reading.all_claims if claim not in at_stake)


class Insertion(RuleKind):
    """A phrase, a sentence or several sentences that the source lacks are added to the answer."""

    name = "insertion"
    family = Family.ADDED
    wording = "inserted text"
    takes_twins = True
    nothing_to_edit = "no sentence or phrase to add"

    def checks_for(self, candidate: Candidate) -> Sequence[Checks[Any]]:
        by_origin: dict[str, Sequence[Checks[Any]]] = {
            "own": (REMOVAL_CHECKS, Checks(itself, (other_claims_lose_support,))),
            "withheld": (WITHHELD_PHRASE if candidate.variant == "phrase" else WITHHELD_SENTENCES,),
        }
        return (*by_origin.get(candidate.factors["origin"], ()), Checks(itself, (wrong_size,)))

    def case(self, item: Item, candidate: Candidate) -> Case:
        if candidate.factors["origin"] in ("own", "field") and candidate.variant != "phrase":
            candidate = as_an_addition(candidate)
        places = "several" if sum(edit.passage is None for edit in candidate.edits) > 1 else "one"
        return super().case(item, replace(candidate, factors={**candidate.factors, "places": places}))

    def searches(self, context: Context, rng: random.Random) -> list[Iterator[Proposal]]:
        """One for each size. Each tries the most natural text first."""
        reading = context.reading
        claims = shuffled(reading.claims, rng)
        claims.sort(key=lambda claim: (claim is reading.claims[0], not details(reading, claim)))
        optional = [claim for claim in claims if can_be_left_out(reading, claim)]
        supported = [claim for claim in optional if support_of(reading, claim)]
        baseless = shuffled(baseless_sentences(context), rng)
        prose = _source_sentences(reading, rng)
        templates = invented(reading, rng)

        def phrases() -> Iterator[Proposal]:
            for claim in (claim for claim in claims if claim.is_prose):
                yield from fields_withheld(reading, claim, "phrase")
                yield from phrases_moved(reading, claim)

        def sentences() -> Iterator[Proposal]:
            yield from _added(reading, baseless, "sentence", "labelled")
            yield from (sentences_unsupported(reading, [claim], "sentence") for claim in supported)
            yield from (candidate for claim in optional for candidate in fields_withheld(reading, claim, "sentence"))
            yield from (sentences_moved(reading, [one], "sentence") for one in prose)
            yield from _added(reading, templates, "sentence", "template")

        def passages() -> Iterator[Proposal]:
            yield from _added(reading, baseless, "passage", "labelled")
            lost = [claim for claim in supported if not objection(tuple(REMOVAL_CHECKS.rules), Loss(reading, claim))]
            runs = _runs(lost[: len(reading.all_claims) - 1], lambda claim: len(claim.sentence.text), "passage")
            for some in sorted(runs, key=len, reverse=True):
                yield sentences_unsupported(reading, some, "passage")
            spare = [one for one in prose if not objection(SPARE_SENTENCE, clause_of(reading, one))]
            for some in _runs(spare, lambda one: len(as_borrowed(one)), "passage"):
                yield sentences_moved(reading, sorted(some, key=lambda one: (one.passage, one.start)), "passage")

        return [phrases(), sentences(), passages()]
