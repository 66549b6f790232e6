"""What a kind is, and the way that the built-in ones go: propose a candidate, check it, give it a twin."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Protocol, TypeVar, runtime_checkable

from perturb.edits.candidate import Candidate, Obstacle, Place, Proposal
from perturb.edits.checks import Checks, first_objection
from perturb.edits.checks.text import TEXT_CHECKS
from perturb.edits.twins import restated, twin_passages
from perturb.facts.reading import MOST_EVIDENCE, Reading
from perturb.records import Case, Decline, Edit, Entry, Expect, Family, Item
from perturb.records.kind import NOT_ENGLISH

T = TypeVar("T")

MOST_PLACES = 100  # that are declined before a kind gives up on an answer, so that time grows in line with it
LONGEST_QUOTED = 300  # characters of what a decline considered


@dataclass(frozen=True)
class Context:
    """What a kind may use beside the item. None of it depends on `--n` or on the other kinds."""

    seed: int
    per_answer: int
    reading: Reading
    items: Sequence[Item]
    entries: Sequence[Entry]
    by_source: dict[str, list[int]]  # positions in `items`
    declines: list[Decline] = field(default_factory=list)  # a kind that makes no case may give its every reason here

    def random(self, kind: str) -> random.Random:
        return random.Random(f"{self.seed}/{kind}/{self.reading.item.id}")


@runtime_checkable
class Kind(Protocol):
    """One sort of edit. It may also set `version`, `expect`, `experimental`, `family` and `wording`."""

    name: str

    def cases(self, item: Item, context: Context) -> Sequence[Case] | str:
        """An item's cases, or the reason to decline it."""


class RuleKind:
    """A kind that proposes splices in seeded order. The first that pass its checks become cases."""

    name: str
    version = 3
    expect: Expect = "flag"
    experimental = False
    takes_twins = False
    nothing_to_edit = "no supported claim"
    checks: Sequence[Checks[Any]] = ()

    def propose(self, context: Context, rng: random.Random) -> Iterator[Proposal]:
        raise NotImplementedError

    def searches(self, context: Context, rng: random.Random) -> list[Iterator[Proposal]]:
        """Each gives up to `--per-answer` cases."""
        return [self.propose(context, rng)]

    def checks_for(self, candidate: Candidate) -> Sequence[Checks[Any]]:
        return self.checks

    def twin(self, candidate: Candidate) -> Sequence[Edit] | None:
        """The change to the untouched source that makes it support the edited answer, if one can be made."""
        return restated(candidate) if candidate.twin is None else candidate.twin

    def cases(self, item: Item, context: Context) -> list[Case] | str:
        if not context.reading.english:
            return NOT_ENGLISH
        if not context.reading.claims:
            unclaimed = [Obstacle(f"no claim: {one.not_a_claim}", Place.of(one)) for one in context.reading.answer]
            context.declines.extend(self._decline(item, obstacle) for obstacle in unclaimed[:MOST_PLACES])
            return "no claim: a refusal or remarks only"
        refused: defaultdict[Place | None, Counter[str]] = defaultdict(Counter)
        searches = self.searches(context, context.random(self.name))
        if made := [
            case for search in searches for case in self._first_sound(item, search, context.per_answer, refused)
        ]:
            return made
        obstacles = [Obstacle(reasons.most_common(1)[0][0], place) for place, reasons in refused.items()]
        context.declines.extend(self._decline(item, obstacle) for obstacle in obstacles)
        return Counter(one.reason for one in obstacles).most_common(1)[0][0] if obstacles else self.nothing_to_edit

    def _first_sound(
        self, item: Item, proposals: Iterator[Proposal], wanted: int, refused: defaultdict[Place | None, Counter[str]]
    ) -> list[Case]:
        """One edit at each place; only then, for `--per-answer`, further edits at the same ones."""
        made: dict[tuple[object, ...], Case] = {}
        edited: set[Place | None] = set()
        most = len(refused) + MOST_PLACES
        for proposal in _new_places_first(takewhile(lambda _: len(refused) < most, proposals), edited):
            if isinstance(proposal, Obstacle):
                refused[proposal.place].setdefault(proposal.reason, 0)  # any check's reason says more
            elif reason := first_objection((*self.checks_for(proposal), TEXT_CHECKS), proposal):
                refused[proposal.place][reason] += 1
            else:
                case = self.case(item, proposal)
                made.setdefault((case.edited_answer, case.edited_passages), case)
                edited.add(proposal.place)
                if len(made) == wanted:
                    break
        return list(made.values())

    def case(self, item: Item, candidate: Candidate) -> Case:
        """The case of a candidate that has passed its checks."""
        is_excerpt = candidate.reading.cut_from is not None
        return Case.of(
            item,
            self.name,
            candidate.edits,
            expect=self.expect,
            variant=candidate.variant,
            size=candidate.size,
            evidence=[one.as_evidence for one in candidate.evidence[:MOST_EVIDENCE]],
            spans=[candidate.claim.span] if candidate.claim and not is_excerpt else [],
            excerpt=candidate.reading.item.answer if is_excerpt else None,
            twin_passages=twin_passages(item, self.twin(candidate)) if self.takes_twins else None,
            factors=candidate.factors,
        )

    def _decline(self, item: Item, obstacle: Obstacle) -> Decline:
        decline = Decline(item_id=item.id, kind=self.name, reason=obstacle.reason)
        if obstacle.place is None:
            return decline
        (start, end), statement = obstacle.place.widened(), obstacle.place.statement
        in_the_answer = statement.passage is None and statement.original == item.answer
        offsets = {"start": start, "end": end} if in_the_answer else {}
        return decline.model_copy(update={"text": statement.original[start:end][:LONGEST_QUOTED], **offsets})


class Control(RuleKind):
    """A kind whose change leaves an answer as supported as it was."""

    family = Family.CONTROLS
    expect = "pass"


def _new_places_first(proposals: Iterator[Proposal], edited: set[Place | None]) -> Iterator[Proposal]:
    """`edited` grows while this is read. A candidate at a place that is in it waits until the end."""
    later = []
    for proposal in proposals:
        if isinstance(proposal, Candidate) and proposal.place in edited:
            later.append(proposal)
        else:
            yield proposal
    yield from later


def shuffled(things: Iterable[T], rng: random.Random) -> list[T]:
    listed = list(things)
    rng.shuffle(listed)
    return listed
