"""Reasons to decline. Each is a small function with a stable id, which also gives the reason that users read."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, TypeVar

from perturb.edits.candidate import Candidate

T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Check(Generic[T]):
    """The id is an area and a reason, as in 'amount.no-evidence'. It stays when the function is renamed."""

    id: str
    holds: Callable[[T], object]

    def __call__(self, subject: T) -> bool:
        return bool(self.holds(subject))

    @property
    def reason(self) -> str:
        return self.id.partition(".")[2].replace("-", " ")


def check(check_id: str) -> Callable[[Callable[[T], object]], Check[T]]:
    """Make a check of a function that tells whether to decline."""
    return lambda holds: Check(check_id, holds)


@dataclass(frozen=True, eq=False)
class Checks(Generic[T]):
    """Checks, and the view that finds in a candidate what they judge: a number, a clause, some words."""

    view: Callable[[Candidate], Iterable[T]]
    rules: Sequence[Check[T]]

    def objection(self, candidate: Candidate) -> str | None:
        return next(filter(None, (objection(tuple(self.rules), subject) for subject in self.view(candidate))), None)


@lru_cache(maxsize=64)  # many candidates have one subject: every new value of a number, say
def objection(rules: tuple[Check[Any], ...], subject: Hashable) -> str | None:
    """The reason of the first check that holds."""
    return next((rule.reason for rule in rules if rule.holds(subject)), None)


def first_objection(all_checks: Iterable[Checks[Any]], candidate: Candidate) -> str | None:
    return next(filter(None, (checks.objection(candidate) for checks in all_checks)), None)


def itself(candidate: Candidate) -> list[Candidate]:
    """The view for checks that judge a candidate as a whole."""
    return [candidate]
