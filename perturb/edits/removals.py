"""What must leave the source for a claim of the answer to lose its support: some sentences, or a record's fields."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from perturb.edits.candidate import Candidate
from perturb.facts.dates import date_parts
from perturb.facts.figures import figures
from perturb.facts.reading import Reading
from perturb.facts.statements import Statement, deletions
from perturb.facts.switches import switches
from perturb.facts.words import content_words, says, share, stem, whole
from perturb.records import Edit

RELATED = 0.3  # the share of a claim's own words with which a sentence may help to support it
MOST_REMOVED = 8  # sentences for one claim, or half as many from a short source
RARE = 2  # sentences of the source; a name or number in no more is one of a claim's details
LEAST_TELLING = 7  # characters of a field's value or key; a shorter one may stand in a claim by chance
LEANS_ON_THE_LAST = re.compile(r"\W*(?:This|These|That|Those|Such|It|They|He|She|But|However|Instead|So)\b")


@lru_cache(maxsize=256)
def details(reading: Reading, claim: Statement) -> frozenset[str]:
    """The terms of a claim that no other words can imply: its numbers and names, unless the question has them."""
    names = {stem(word[0]) for word in content_words(claim.text) if word.start() and word[0].istitle()}
    numbers = {str(q.value) for q in claim.quantities if q.value > 2 and q.start >= claim.start}
    is_a_title = len(names) > 3 and not claim.sentence.text.rstrip("*").endswith((".", ")", "]"))
    return frozenset(numbers | (set() if is_a_title else names & reading.own_stems(claim)))


@lru_cache(maxsize=256)
def support_of(reading: Reading, claim: Statement) -> tuple[Statement, ...]:
    """The sentences that state a claim, bear on it or have its rare details, and any that lean on those."""
    if not reading.evidence(claim, 0.4):
        return ()
    own = reading.own_stems(claim)
    related = list(
        islice((one for one in reading.nearest(claim) if share(own, one.stems) >= RELATED), MOST_REMOVED + 1)
    )
    if len(related) > MOST_REMOVED:  # too many already, so the rest need not be found
        return tuple(related)
    support = [*reading.evidence(claim), *related]
    for detail in sorted(details(reading, claim)):
        mentions = [one for one in reading.source if detail in one.terms]
        support += mentions if len(mentions) <= RARE else []
    following = (one.neighbour(1) for one in support)
    support += [one for one in following if one and LEANS_ON_THE_LAST.match(one.sentence.text)]
    return tuple(dict.fromkeys(support))


def without_support(reading: Reading, claims: Sequence[Statement]) -> Candidate:
    """The candidate that deletes the support of the claims."""
    removed = list(dict.fromkeys(one for claim in claims for one in support_of(reading, claim)))
    return Candidate(reading, deletions(removed), claims[0], removed, further_claims=claims[1:])


class Stated(NamedTuple):
    """Fields of a record that a claim states and nothing else in the source does, and the length of those words."""

    fields: Sequence[Statement]
    size: int

    @property
    def emptied(self) -> list[Edit]:
        return [_emptied(one) for one in self.fields]


def _emptied(field: Statement) -> Edit:
    """The value becomes null, as it is in a record that lacks it."""
    (cell,) = field.sentence.cells
    quote = field.original[cell.start - 1] in "\"'"
    is_json = re.match(r'[\s\[{]*"', field.original)
    return field.edit_at(cell.start - quote, cell.end + quote, "null" if is_json else "None")


def stated_values(reading: Reading, claim: Statement) -> Iterator[Stated]:
    """A field's text or number, which the answer gives in this claim alone."""
    fields = [one for one in reading.source if one.sentence.role == "field"]
    for field in fields:
        value = field.sentence.cells[0].text
        is_telling = len(value) >= LEAST_TELLING and not value.islower() and says(claim.text, value)
        texts = (reading.question, reading.source_text, reading.item.answer)
        if is_telling and [len(whole(value).findall(text)) for text in texts] == [0, 1, 1]:
            yield Stated([field], len(value))
    for figure in (figure for figure in figures(reading) if figure.statement is claim and fields):
        q, sole = figure.quantity, figure.support[0] if len(figure.mentions) == len(figure.support) == 1 else None
        is_a_value = sole and sole.statement in fields and sole.cell and sole.cell.text == sole.quantity.text
        if sole and is_a_value and q.unit and all(other.value != q.value for other in figure.others):
            yield Stated([sole.statement], q.stop - q.start)


def stated_groups(reading: Reading, claim: Statement) -> Iterator[Stated]:
    """Fields that together make a whole claim: opening hours, or several booleans."""
    hours = {part.value % 12 for part in date_parts(claim.text) if part.unit == "time"}
    ranges = [
        one
        for one in reading.source
        if hours and one.sentence.role == "field" and re.fullmatch(r"\d.*[-–].*", one.sentence.cells[0].text)
    ]
    times = {one: [p.value % 12 for p in date_parts(one.sentence.cells[0].text.replace("-", " "))] for one in ranges}
    schedule = [one for one, own in times.items() if len(own) == 2]
    if len(hours) > 1 and hours <= {hour for one in schedule for hour in times[one]}:
        yield Stated(schedule, len(claim.sentence.text))
    prose = " ".join(one.sentence.text for one in reading.source if one.is_prose)
    named = [
        switch.statement
        for switch in switches(reading)
        if switch.statement.sentence.role == "field" and len(switch.name) >= LEAST_TELLING
        if switch.named_in(claim.text) and not switch.named_in(prose)
    ]
    if len(named) > 1:
        yield Stated(named, len(claim.sentence.text))
