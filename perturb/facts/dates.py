"""The parts of dates and times, in words or in ISO form: '2026-03-14' and 'March 14, 2026' have the same three."""

import re
from functools import lru_cache
from typing import NamedTuple

MONTHS = ("January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
          "November", "December")  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTH = "|".join(MONTHS)
_ISO = r"(?<![\w-])(?P<year>\d{4})-(?P<month>0[1-9]|1[0-2])-(?P<day>[0-3]\d)(?![\d-])"
_PARTS = tuple(
    re.compile(pattern)
    for pattern in (
        _ISO,
        r"(?<![\w$€£.,/-])(?P<year>1[5-9]\d\d|20[0-4]\d)(?![\w/%-]|[.,]\d)",
        rf"(?P<month>\b(?!May\b)(?:{_MONTH})\b|(?<=[a-z,\d] )May\b|\bMay(?= \d))",
        rf"\b(?:{_MONTH}) (?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b",
        rf"\b(?P<day>[0-3]?\d)(?:st|nd|rd|th)? (?:of )?(?:{_MONTH})\b",
        rf"\b(?P<weekday>{'|'.join(WEEKDAYS)})s?\b",
        r"(?<![\w:.])(?P<time>1[0-2]|[1-9])(?:(?::[0-5]\d)? ?(?i:[ap]\.?m\b|o['’]clock))",
        r"(?<![\w:.])(?P<time>2[0-3]|[01]?\d):[0-5]\d?(?!\d|:| ?(?i:[ap]\.?m\b))",
    )
)


class DatePart(NamedTuple):
    """Months count from 1, weekdays from Monday as 1, and a time is its hour on the 24-hour clock."""

    start: int
    end: int
    text: str
    unit: str  # year, month, day, weekday or time
    value: int

    def moved(self, step: int) -> str | None:
        """The part `step` later, in the same form; None where that would wrap round, or might not exist."""
        if not self.text.isdigit():
            names = MONTHS if self.unit == "month" else WEEKDAYS
            return names[self.value + step - 1] if 1 <= self.value + step <= len(names) else None
        new, last = int(self.text) + step, {"month": 12, "day": 28, "time": 11 if int(self.text) <= 12 else 23}
        width = len(self.text) if self.text.startswith("0") or self.unit == "month" else 1
        return f"{new:0{width}}" if 1 <= new <= last.get(self.unit, new) else None


@lru_cache(maxsize=4096)
def date_parts(text: str) -> tuple[DatePart, ...]:
    found = (
        DatePart(*match.span(unit), part, unit, _value(unit, part, match[0]))
        for pattern in _PARTS
        for match in pattern.finditer(text)
        for unit, part in match.groupdict().items()
    )
    return tuple(sorted(found))


def _value(unit: str, text: str, whole: str) -> int:
    if not text.isdigit():
        return (MONTHS if unit == "month" else WEEKDAYS).index(text) + 1
    half = re.search(r"([ap])\.?m$", whole.lower()) if unit == "time" else None
    return int(text) % 12 + (12 if half[1] == "p" else 0) if half else int(text)


def months_in_words(text: str) -> list[str]:
    """The months of the ISO dates in a text."""
    return [MONTHS[int(match["month"]) - 1] for match in _PARTS[0].finditer(text)]
