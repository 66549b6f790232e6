"""Numbers in a text, with their values, units, ranges and hedges. Citations and list markers are not numbers."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, pairwise
from typing import Literal

from perturb.facts.citations import without_citations
from perturb.facts.numerals import in_other_styles, is_a_rounding, stated_scales
from perturb.facts.sentences import Sentence, sentences
from perturb.facts.units import CURRENCY_SIGNS, DIMENSION, SPELLINGS
from perturb.facts.words import FUNCTION_WORDS, stem

Form = Literal["plain", "spelled", "year", "compound"]
Bound = Literal["about", "above", "below"]

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
BOUNDS: dict[Bound, str] = {
    "about": "about|around|approximately|approx\\.?|roughly|nearly|almost|estimated|close to|~",
    "below": (
        "up to|at most|(?:no|not) (?:more|longer) than|(?:less|fewer|lower) than|under|below|within"
        "|maximum of|(?:not|n't|never) (?:\\w+ more than|exceed)"
    ),
    "above": "at least|(?:more|greater|higher|longer) than|over|above|minimum of|exceeds?|exceeding",
}

_NUMERAL = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<![\w.])\.\d+"
_SPELLED = rf"\b(?:(?:{'|'.join(_TENS.split())})[- ](?:{'|'.join(_SMALL.split()[1:10])})|{'|'.join(NUMBER_WORDS)})\b"
_NUMBER = re.compile(rf"(?P<digits>{_NUMERAL})|{_SPELLED}", re.IGNORECASE)
_SCALE = re.compile(rf" ({'|'.join(SCALES)})\b|(k|bn)\b", re.IGNORECASE)
_SHORT_SCALE = re.compile(r"(?:mn?|b)\b", re.IGNORECASE)
_UNIT = re.compile(
    rf"(?:\*\*)?(?:\s{{1,2}}|-)?(?:(?:more|additional|extra|full) )?"
    rf"({'|'.join(map(re.escape, sorted(SPELLINGS, key=lambda s: (-len(s), s))))})(?![a-z])",
    re.IGNORECASE,
)
_COUNTED = re.compile(r"(?:\*\*)? (?:([a-z]+) )??([a-z]{2,}s|people|children|men|women|staff)\b|-([a-z]{3,})\b")
_PER = re.compile(
    r"(?:\*\*)?(?: (?:per|an?|each|every) |\s?/\s?)(?=[a-z])([a-z]+)| (hour|dai|week|month|year|annual)ly\b"
)
_BOUND = re.compile("(?:" + "|".join(f"(?P<{k}>(?<![a-z])(?:{v}))" for k, v in BOUNDS.items()) + r")[\s*$€£¥]*$", re.I)
_TRAILING_BOUND = re.compile(
    r" (?:or|and) (?:(?P<above>more|longer|older|over|above|higher)|(?P<below>less|fewer|under|below))\b"
)
_RANGE_LINK = re.compile(r"\s*(?:[-–—]|-?to-?|through|or|(?P<and>and))\s*[$€£¥]?")
_GLUED_BEFORE = re.compile(r"(?:[A-Za-z#_]|\d[/:.,⁄]|[A-Za-z][-/]|(?:^|[\s(])[-−])$")
_GLUED_AFTER = re.compile(r"[A-Za-z_]|[/:.,⁄]\d|-[A-Z]|-\d+-\d| \d/\d| ?[¼-¾⅓⅔]| ?[ap]\.?m\b| ?[AP]\.?M\b| o['’]clock")


@dataclass(frozen=True, slots=True)
class Quantity:
    """`start:end` is the numeral alone. A `compound` is part of a name, fraction, time, date or negative number."""

    start: int
    end: int
    text: str
    value: float
    scale: float
    form: Form
    unit: str | None  # a unit of measure, or the stem of the plural noun counted
    unit_span: tuple[int, int] | None
    stop: int  # where the numeral, its scale and its unit end
    per: str | None
    bound: Bound | None
    range: tuple[float, float] | None = None

    @property
    def dimension(self) -> str | None:
        return DIMENSION.get(self.unit or "")

    @property
    def amount(self) -> float:
        return round(self.value * self.scale, 6)

    @property
    def is_limit(self) -> bool:
        return self.bound in ("above", "below")

    def covers(self, value: float) -> bool:
        """Whether it is an end of a range that holds `value`."""
        return self.range is not None and min(self.range) <= value <= max(self.range)

    def same_unit(self, other: "Quantity") -> bool:
        plain_degrees = "degree" in (self.unit, other.unit) and self.dimension == other.dimension
        return self.scale == other.scale and (self.unit == other.unit or plain_degrees)


@lru_cache(maxsize=2048)
def quantities(text: str) -> tuple[Quantity, ...]:
    found: list[Quantity] = []
    for sentence in sentences(text):
        uncited, numbers = _numbers_in(sentence.text)
        own = [_read(uncited, match, sentence.start) for match in numbers]
        found += (_with_unit_of_its_cell(sentence, quantity) for quantity in _join_ranges(text, own))
    return tuple(found)


@lru_cache(maxsize=4096)
def _numbers_in(sentence: str) -> tuple[str, list[re.Match[str]]]:
    """An edited answer shares all but one of its sentences with the original, so each is searched once."""
    uncited = without_citations(sentence)
    return uncited, list(_NUMBER.finditer(uncited))


def number_at(text: str, position: int) -> tuple[str, float] | None:
    """The numeral or number word that begins there, and its value."""
    match = _NUMBER.match(text, position)
    return (match[0], _value(match)) if match else None


def _with_unit_of_its_cell(sentence: Sentence, quantity: Quantity) -> Quantity:
    """A bare number takes its unit from its heading or key: 15 under 'Seats', or at 'trial_days'."""
    cell = None if quantity.unit else next((c for c in sentence.cells if c.text.strip("*") == quantity.text), None)
    if cell is None:
        return quantity
    words = re.findall(r"[a-z]+|[%$€£¥]", f"{cell.label} {sentence.cells[0].text}".lower())
    measures = (
        SPELLINGS.get(word) or CURRENCY_SIGNS.get(word) for word in words if len(word) > 1 or not word.isalpha()
    )
    counted = (stem(word) for word in words if re.fullmatch(r"[a-z]{2,}[^su]s", word))
    unit = next(filter(None, chain(measures, counted)), None)
    return replace(quantity, unit=unit, form="plain" if unit and quantity.form == "year" else quantity.form)


@lru_cache(maxsize=2048)
def values(text: str) -> frozenset[float]:
    """Every value that `text` could be said to contain: "$1,200.00" holds 1200, and "150" does not hold 15."""
    found = set()
    text = unicodedata.normalize("NFKC", re.sub("(?=[¼-¾⅐-⅞²³¹])", " ", text))
    for match in _NUMBER.finditer(text):
        found |= {_value(match), round(_value(match) * _scale(text, match.end())[0], 6)}
    found = found.union(*(amounts for _, _, amounts in foreign_numerals(text)))
    found |= {round(value * scale, 6) for value in found for scale in stated_scales(text)}
    return frozenset(found | {SCALES[word] for word in re.findall("|".join(SCALES), text.lower())})


def foreign_numerals(text: str) -> Iterator[tuple[int, int, set[float]]]:
    """The offsets of numerals in another country's style, with their values before and after any scale."""
    for start, end, value in in_other_styles(text):
        yield start, end, {value, round(value * _scale(text, end)[0], 6)}


def stands_for(quantity: Quantity, amounts: frozenset[float]) -> bool:
    """Whether a figure is one of the amounts, or a fair rounding of one."""
    if quantity.value in amounts or quantity.amount in amounts:
        return True
    return quantity.form == "plain" and is_a_rounding(quantity.text, quantity.scale, quantity.bound, amounts)


def _value(match: re.Match[str]) -> float:
    if match["digits"]:
        return float(match[0].replace(",", ""))
    return sum(NUMBER_WORDS.get(word, 0) for word in re.split("[- ]", match[0].lower()))


def _scale(text: str, end: int) -> tuple[float, int]:
    """The scale after a numeral, and where it ends. 'M' and 'B' are scales only after a sum of money."""
    if match := _SCALE.match(text, end):
        return SCALES.get(match[0].strip().lower(), 1e3 if match[0] in "kK" else 1e9), match.end()
    if (match := _SHORT_SCALE.match(text, end)) and re.search(r"[$€£¥][\d.,]+$", text[max(0, end - 20) : end]):
        return 1e9 if match[0] in "bB" else 1e6, match.end()
    return 1, end


def _read(text: str, match: re.Match[str], offset: int) -> Quantity:
    start, end = match.span()
    scale, stop = _scale(text, end)
    unit, unit_span = None, None
    if text[start - 1 : start] in CURRENCY_SIGNS:
        unit, unit_span = CURRENCY_SIGNS[text[start - 1]], (start - 1, start)
    elif measure := _UNIT.match(text, stop):
        unit, unit_span, stop = SPELLINGS.get(measure[1].lower()), measure.span(1), measure.end()
    form: Form = "plain" if match["digits"] else "spelled"
    before = text[max(0, start - 25) : start]
    glued_before = _GLUED_BEFORE.search(before[-3:]) and not before.endswith("to-")
    if match["digits"] and (glued_before or (stop == end and _GLUED_AFTER.match(text, end))):
        form = "compound"
    elif unit is None and _is_a_year(before, match[0], text[end : end + 20]):
        form = "year"
    elif unit is None and (noun := _COUNTED.match(text, stop)) and not FUNCTION_WORDS & set(noun.groups()):
        unit, stop = stem(noun[2] or noun[3]), noun.end()
    per, bound = _PER.match(text, stop), _BOUND.search(before)
    trailing = _TRAILING_BOUND.match(text, stop)
    return Quantity(
        start=offset + start,
        end=offset + end,
        text=match[0],
        value=_value(match),
        scale=scale,
        form=form,
        unit=unit,
        unit_span=(offset + unit_span[0], offset + unit_span[1]) if unit_span else None,
        stop=offset + stop,
        per=per[1] or {"dai": "day", "annual": "year"}.get(per[2], per[2]) if per else None,
        bound=next(
            (name for name in BOUNDS if (bound and bound[name]) or (trailing and trailing.lastgroup == name)), None
        ),
    )


def _is_a_year(before: str, numeral: str, after: str) -> bool:
    """Before 1500, only the words around a year tell it from an amount: 'in 1264', '476 AD'."""
    if re.fullmatch(r"1[5-9]\d\d|20\d\d", numeral) or re.match(r" (?:AD|BCE?|CE)\b", after) or before.endswith("AD "):
        return True
    if _SCALE.match(after):
        return False
    dated = re.search(r"\b(?:in|since|until|from|between|by|around|circa|year|\d{3} (?:to|and)) $", before, re.I)
    counts = (noun := _COUNTED.match(after)) and not FUNCTION_WORDS & set(noun.groups())
    return bool(dated and re.fullmatch(r"1[0-4]\d\d", numeral) and not counts)


def _join_ranges(text: str, found: list[Quantity]) -> list[Quantity]:
    """In "10 to 20 minutes" both ends get the range, the unit and the hedge."""
    for n, (low, high) in enumerate(pairwise(list(found))):
        link = _RANGE_LINK.fullmatch(text, low.stop, high.start)
        if not link or (link["and"] and "between" not in text[max(0, low.start - 25) : low.start].lower()):
            continue
        if low.unit and high.unit and not replace(low, scale=high.scale).same_unit(high):
            continue
        span, unit = (low.value, high.value), high.unit or low.unit
        found[n] = replace(found[n], range=span, unit=unit, per=high.per, scale=high.scale)
        form = "plain" if high.form == "compound" and low.form == "plain" and high.dimension else high.form
        found[n + 1] = replace(high, range=span, unit=unit, bound=low.bound, form=form)
    return found
