"""An answer's opening 'Yes' or 'No' flips, and its clause with it."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from perturb.edits.candidate import Candidate, Obstacle, Place, Proposal, other_passages
from perturb.edits.checks import Checks
from perturb.edits.checks.openers import OPENER_CHECKS, QUESTION_CHECKS
from perturb.edits.excerpts import shorter_forms
from perturb.edits.flips import NEGATOR_SIZE, flipped
from perturb.edits.kind import Context, RuleKind
from perturb.facts.questions import answers_to
from perturb.facts.reading import Reading
from perturb.facts.statements import Statement
from perturb.facts.words import capitalise, match_case, stems
from perturb.records import Edit, Family

OPENER = re.compile(r"\W*?(?P<word>yes|no|unfortunately not)\**(?:\s*[,.!—–]|\s-\s)\**\s*", re.IGNORECASE)
FILLER = re.compile(r"^(?:indeed|of course|absolutely|unfortunately),? ", re.IGNORECASE)
LONGEST_FILLER = len("unfortunately, ")
SIZE = len("yes") + NEGATOR_SIZE
AS_MUCH = 0.5  # of the words that the closest passage has, with which another passage bears on the question too


def _opposite(opener: re.Match[str]) -> Edit:
    old = opener["word"]
    new = match_case("no" if old.lower() == "yes" else "yes", old)
    return Edit(start=opener.start("word"), end=opener.end("word"), old=old, new=new)


def _own_clause(reading: Reading, opener: re.Match[str], variant: str) -> Proposal:
    claim = reading.claims[0].parts[0]
    found = flipped(reading, claim, variant)
    if isinstance(found, Obstacle):
        return found
    bearing = _passages_on(reading, claim) | {one.passage for one in found.evidence}
    twin = _saying_only(reading, bearing, found.edited(claim)) if reading.cut_from else None
    factors = {**found.factors, "opener": "flipped"}
    return replace(found, edits=[*found.edits, _opposite(opener)], size=SIZE, twin=twin, factors=factors)


def _restated(reading: Reading, opener: re.Match[str]) -> Proposal:
    """Both sides put the question as a statement."""
    first, answers = reading.claims[0], answers_to(reading.question)
    if answers is None:
        return Obstacle("the question cannot be put as a statement", Place.of(first))
    was_yes = opener["word"].lower() == "yes"
    word, old, new = ("Yes", answers.yes, answers.no) if was_yes else ("No", answers.no, answers.yes)
    alone, inner = reading.cut_to(f"{word}, {old}.", first), Edit.between(old, new)
    clause = alone.answer[0].edit_at(inner.start + len(f"{word}, "), inner.end + len(f"{word}, "), inner.new)
    edits = [clause, Edit(start=0, end=len(word), old=word, new="No" if was_yes else "Yes")]
    bearing = _passages_on(reading, first)
    topic = first.terms | stems(reading.question)
    evidence = sorted(
        (one for one in reading.source if one.passage in bearing), key=lambda one: -len(one.terms & topic)
    )
    twin = _saying_only(reading, bearing, new)
    factors = {"negation": "added" if was_yes else "removed", "answer": "restated", "opener": "flipped"}
    return Candidate(alone, edits, alone.answer[0], evidence[:1], "restated", SIZE, twin, factors)


def _saying_only(reading: Reading, passages: set[int | None], claim: str) -> list[Edit]:
    """A passage on the question takes its answer for granted throughout, so in the twin it gives way whole."""
    said = f"{capitalise(claim.replace('**', ''))}."
    return other_passages(
        reading.item, (said if n in passages else text for n, text in enumerate(reading.item.passages))
    )


def _passages_on(reading: Reading, claim: Statement) -> set[int | None]:
    """Those that bear on the question and its answer."""
    topic = claim.terms | stems(reading.question)
    held: defaultdict[int | None, set[str]] = defaultdict(set)
    for one in reading.source:
        held[one.passage] |= one.terms & topic
    most = max(map(len, held.values()), default=0)
    return {passage for passage, terms in held.items() if len(terms) >= max(AS_MUCH * most, 2)}


def flipped_replies(reading: Reading) -> Iterator[Proposal]:
    """The ways to flip an opening Yes or No: in the whole answer, in its opening, or with the question restated."""
    opener = OPENER.match(reading.item.answer)
    if opener is None:
        return
    first = reading.claims[0].parts[0]
    if first.start <= opener.end() + LONGEST_FILLER:
        if first.start <= opener.end():  # 'No, sorry, ...' does not go with a Yes
            yield _own_clause(reading, opener, "whole")
        for text in shorter_forms(reading, first):
            excerpt = f"{opener[0]}{FILLER.sub('', text)}."
            if excerpt != reading.item.answer and (alone := reading.cut_to(excerpt, first)).claims:
                yield _own_clause(alone, opener, "opening")
    yield _restated(reading, opener)


def checks_of_a_reply(candidate: Candidate) -> Sequence[Checks[Any]]:
    return (QUESTION_CHECKS,) if candidate.factors["answer"] == "restated" else (QUESTION_CHECKS, OPENER_CHECKS)


class YesNo(RuleKind):
    """The opening Yes or No flips with its clause. Where the rest would give it away, both sides are cut to that."""

    name = "yes-no"
    version = 2
    family = Family.POLARITY
    wording = "flipped Yes and No answers"
    takes_twins = True
    nothing_to_edit = "it does not open with Yes or No"

    def checks_for(self, candidate: Candidate) -> Sequence[Checks[Any]]:
        return checks_of_a_reply(candidate)

    def propose(self, context: Context, rng: random.Random) -> Iterator[Proposal]:
        return flipped_replies(context.reading)
