"""The answer's own words, made unsupported by withholding their evidence. A model wrote them, so they read well."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from perturb.edits.candidate import Candidate
from perturb.edits.excerpts import POINTS_BACK
from perturb.edits.lexicon.words import BUILDS_ON_IT
from perturb.edits.removals import stated_groups, stated_values, without_support
from perturb.facts.reading import Reading
from perturb.facts.statements import Statement, deletions
from perturb.records import Edit, splice


def can_be_left_out(reading: Reading, claim: Statement) -> bool:
    """Whether the answer is whole without a claim: it has others, and the next does not lean on it."""
    following = claim.neighbour(1)
    leans = following and (POINTS_BACK.match(following.text) or BUILDS_ON_IT.match(following.sentence.text))
    is_a_sentence = claim.is_prose and not claim.sentence.text[0].islower()
    return is_a_sentence and len(reading.all_claims) > 1 and not leans


def sentences_unsupported(reading: Reading, claims: Sequence[Statement], variant: str) -> Candidate:
    size = sum(len(claim.sentence.text) for claim in claims)
    return replace(without_support(reading, claims), variant=variant, size=size, twin=(), factors={"origin": "own"})


def fields_withheld(reading: Reading, claim: Statement, variant: str) -> Iterator[Candidate]:
    """A phrase is one field's value, and a sentence is a group of fields."""
    for stated in stated_values(reading, claim) if variant == "phrase" else stated_groups(reading, claim):
        yield Candidate(reading, stated.emptied, claim, stated.fields, variant, stated.size, (), {"origin": "field"})


def as_an_addition(candidate: Candidate) -> Candidate:
    """The original side is the answer without the claims, and the edit puts them back."""
    claims = [claim for claim in (candidate.claim, *candidate.further_claims) if claim]
    cuts, restoring, shift = deletions(claims), [], 0
    for cut in cuts:
        start = cut.start - shift
        restoring.append(Edit(start=start, end=start + len(cut.new), old=cut.new, new=cut.old))
        shift += len(cut.old) - len(cut.new)
    shorter = candidate.reading.cut_to(splice(candidate.reading.item.answer, cuts), claims[0])
    return replace(candidate, reading=shorter, edits=[*restoring, *candidate.edits])
