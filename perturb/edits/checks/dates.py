"""When a part of a date may be changed, and to what."""

import re
from collections import Counter
from typing import NamedTuple

from perturb.edits.candidate import Candidate
from perturb.edits.checks import Checks, check, itself
from perturb.edits.checks.phrases import old_words
from perturb.facts.dates import MONTHS, DatePart, date_parts
from perturb.facts.phrases import Phrase
from perturb.facts.statements import Statement
from perturb.facts.words import any_of

BEFORE_A_YEAR = re.compile(
    rf"(?:\b(?:in|since|from|until|by|of|year|during|to|and|between|before|after)"
    rf"|(?:{'|'.join(MONTHS)})(?: \d\d?\w*)?,?) $",
    re.IGNORECASE,
)
FIXES_THE_DATE = any_of("""
    spring summer autumn fall winter christmas halloween easter thanksgiving weekend weekday weekdays noon midnight
    century decade anniversary later earlier ago age aged quarter
""")
SPAN_OF_TIME = re.compile(r"\b(?:\d+|two|three|four|five|six|seven|eight|nine|ten)[ -](?:year|month|day|hour)", re.I)


class Dated(NamedTuple):
    """A part of a date where it stands in a claim."""

    phrase: Phrase
    part: DatePart

    def alike(self, text: str) -> list[int]:
        return [part.value for part in date_parts(text) if part.unit == self.part.unit]

    @property
    def evidence(self) -> list[Statement]:
        """The statements on that subject that have it; or the fields that have the claim's whole date."""
        own = {(p.unit, p.value) for p in date_parts(self.phrase.claim.text) if abs(p.start - self.part.start) < 12}
        fields = (one for one in self.phrase.reading.source if one.sentence.cells and len(own) > 1)
        whole = [one for one in fields if own <= {(p.unit, p.value) for p in date_parts(one.sentence.text)}]
        return whole or [one for one in self.phrase.about_it if self.part.value in self.alike(one.sentence.text)]


def old_date(candidate: Candidate) -> list[Dated]:
    return [
        Dated(one, part)
        for one in old_words(candidate)
        for part in date_parts(one.claim.text)
        if part.start == one.start
    ]


@check("date.not-a-date")
def not_a_date(date: Dated) -> bool:
    """It is a name, a count or an example: 'Office 2016', 'in 2000 steps', 'Black Friday', 'every other Monday'."""
    phrase = date.phrase
    if re.search(r"\([^)]*,[^)]*$|\bevery \w+ $", phrase.before):
        return True
    if date.part.unit == "year" and not re.match(r"-\d\d-", phrase.after):
        is_year = any(
            q.form == "year" and q.start == phrase.claim.start + phrase.start for q in phrase.claim.quantities
        )
        return not is_year or not BEFORE_A_YEAR.search(phrase.before)
    if date.part.unit == "time" and not re.search(
        r"\b(?:at|from|to|until|by|before|after|and|between) \**$|[-–] ?$", phrase.before
    ):
        return True
    return not phrase.text.isdigit() and bool(re.search(r"\w\W+[A-Z][a-z]+ $", phrase.before))


@check("date.from-the-question")
def from_the_question(date: Dated) -> bool:
    """Asked about March, the answer says 'March'."""
    return date.part.value in date.alike(date.phrase.reading.question)


@check("date.no-evidence")
def no_evidence(date: Dated) -> bool:
    """Nothing in the source on that subject gives that date."""
    return not date.evidence


@check("date.said-twice")
def said_twice(date: Dated) -> bool:
    """'It opened in 1997. Since 1997 it has grown.'"""
    return date.alike(date.phrase.reading.item.answer).count(date.part.value) > 1


@check("date.fixed-by-its-sentence")
def fixed_by_its_sentence(date: Dated) -> bool:
    """Other words give it: 'in July, the height of summer'; 'the 8 hours from 9 am to 5 pm'; 'Monday, March 2'."""
    text = date.phrase.claim.text
    units = Counter(part.unit for part in date_parts(text))
    spans_time = max(units.values()) > 1 and SPAN_OF_TIME.search(text)
    return bool(FIXES_THE_DATE.search(text) or spans_time or (units["weekday"] and units["day"]))


@check("date.impossible-day")
def impossible_day(date: Dated) -> bool:
    """'March 31' has no match in April; 12 pm has none at 11."""
    late = any(part.unit == "day" and part.value > 28 for part in date_parts(date.phrase.claim.text))
    return (date.part.unit, date.part.text) == ("time", "12") or (date.part.unit == "month" and late)


def _moved(candidate: Candidate) -> tuple[Dated, int]:
    (date,) = old_date(candidate)
    edited = date_parts(candidate.edited(date.phrase.claim))
    return date, next((part.value for part in edited if part.end > date.part.start), date.part.value)


@check("date.passes-another-date")
def passes_another_date(candidate: Candidate) -> bool:
    """'From 1990 to 1993' would end before it begins."""
    date, new = _moved(candidate)
    others = set(date.alike(f"{candidate.reading.question} {candidate.reading.item.answer}")) - {date.part.value}
    return any(min(date.part.value, new) <= other <= max(date.part.value, new) for other in others)


@check("date.the-source-names-or-spans-it")
def the_source_names_or_spans_it(candidate: Candidate) -> bool:
    """'In May' for 'in April', where the source says 'April to June'."""
    date, new = _moved(candidate)
    for one in candidate.evidence:
        dates = date.alike(one.sentence.text)
        wraps = date.part.unit != "year" and dates != sorted(dates)  # November to March
        if len(dates) > 1 and (min(dates) <= new <= max(dates)) != wraps:
            return True
    rivals = candidate.reading.source if date.part.unit in ("year", "time") else date.phrase.about_it
    return any(new in date.alike(one.sentence.text) for one in rivals)


DATE_CHECKS = (
    Checks(old_date, (not_a_date, from_the_question, no_evidence, said_twice, fixed_by_its_sentence, impossible_day)),
    Checks(itself, (passes_another_date, the_source_names_or_spans_it)),
)
