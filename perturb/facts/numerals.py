"""The other ways to write an amount: in another country's style, under a table's scale, or rounded."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache

FURTHEST_ROUNDING = 0.1  # of the amount; 'about 100' does not stand for 140

_SCALE_WORDS = {"t": 1e3, "k": 1e3, "0": 1e3, "m": 1e6, "b": 1e9}  # by their first character
_CURRENCY = r"(?:[$€£¥]|\b(?:USD|EUR|GBP))"
_SCALE_NOTE = re.compile(
    r"(?:(?<![a-z])in[ _]|\(|_|, )(thousands|millions|billions)\b(?! of (?!dollars|euros|pounds|U\.?S))"
    rf"|{_CURRENCY} ?['’]?(thousands?|millions?|billions?|000s?|k|mn?|mm|bn?)\b|\(['’]?(000)s?\)",
    re.IGNORECASE,
)
_GROUP_MARK = "[,.'’ \u00a0\u2009\u202f]"
_IN_ANOTHER_STYLE = re.compile(
    rf"(?<![\d.,])(?:(?P<whole>\d{{1,3}}(?:,\d\d(?=,))*(?:{_GROUP_MARK}\d{{3}})+)(?:[.,](?P<part>\d\d?))?"
    r"|(?P<units>\d+),(?P<decimals>\d\d?))(?![.,]?\d)"
)


@lru_cache(maxsize=2048)
def stated_scales(text: str) -> frozenset[float]:
    """The scales that a text gives for its tables' figures: '(in thousands)', '$ millions', 'Revenue (€m)'."""
    notes = (next(filter(None, match.groups())) for match in _SCALE_NOTE.finditer(text))
    return frozenset(_SCALE_WORDS[note[0].lower()] for note in notes)


def in_other_styles(text: str) -> Iterator[tuple[int, int, float]]:
    """The offsets and values of numerals such as '1,5', '12 500' and '1.234,56'."""
    for match in _IN_ANOTHER_STYLE.finditer(text):
        whole = re.sub(r"\D", "", match["whole"] or match["units"])
        if not re.match(r"0\.", match[0]):
            yield *match.span(), float(f"{whole}.{match['part'] or match['decimals'] or 0}")


def is_a_rounding(numeral: str, scale: float, bound: str | None, amounts: Iterable[float]) -> bool:
    """Whether a figure stands for one of the amounts: '8.3 million' for 8,260,405, or 'about 300' for 312.

    With no hedge, every digit counts: '12%' stands for 12.3%, but '30 days' does not stand for 31.
    """
    written = Decimal(numeral.replace(",", ""))
    amount = float(written) * scale
    if bound == "about" or (bound == "above" and amount >= 1000):
        written = written.normalize()
    elif scale == 1 and len(numeral) == 1:
        return False
    step = min(10.0 ** int(written.as_tuple().exponent) * scale, 2 * FURTHEST_ROUNDING * amount)
    low, high = (amount, amount + step) if bound == "above" else (amount - step / 2, amount + step / 2)
    return any(low <= other <= high for other in amounts)


def is_in_the_decade(start: float, amounts: Iterable[float]) -> bool:
    """Whether one of the amounts lies in 'the 1980s', 'the 80s', 'her 30s' or 'the 1800s'."""
    length = 10 if start % 100 else 100
    return any(0 <= (other % 100 if start < 100 and other > 1000 else other) - start < length for other in amounts)
