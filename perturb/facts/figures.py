"""A number where it stands, in the answer or in the source, and the source's mentions of the same amount."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from perturb.facts.layout import Cell
from perturb.facts.numerals import stated_scales
from perturb.facts.quantities import Quantity, quantities
from perturb.facts.reading import MOST_EVIDENCE, Reading
from perturb.facts.statements import Statement
from perturb.facts.units import CURRENCY_SIGNS
from perturb.facts.words import stem, stems
from perturb.records import Edit

DISTINCT_DIGITS = 3  # a value with this many is not in a record by chance


@dataclass(frozen=True, eq=False)
class Figure:
    reading: Reading
    statement: Statement
    quantity: Quantity

    @property
    def before(self) -> str:
        """The last words of its sentence before it."""
        at = self.quantity.start - self.statement.sentence.start
        return self.statement.sentence.text[max(0, at - 200) : at]

    @property
    def after(self) -> str:
        """The first words of its sentence after it and its unit."""
        at = self.quantity.stop - self.statement.sentence.start
        return self.statement.sentence.text[at : at + 200]

    @cached_property
    def cell(self) -> Cell | None:
        return self.statement.cell_at(self.quantity.start)

    @cached_property
    def subject(self) -> frozenset[str]:
        """What it is a number of. In a table, that is its row's name and its column's heading."""
        if self.cell and self.statement.sentence.role == "row":
            return stems(f"{self.statement.sentence.cells[0].text} {self.cell.label}")
        return self.reading.subject(self.statement) if self.statement.passage is None else self.statement.stems

    @cached_property
    def beside(self) -> set[tuple[str, str]]:
        """The word just before it and the word just after it."""
        words = {
            "before": re.findall(r"(\w+)[ *#]+$", self.before[-30:]),
            "after": re.findall(r"^[ *]+(\w+)", self.after),
        }
        return {(side, stem(found[0])) for side, found in words.items() if found}

    @property
    def neighbours(self) -> list[Quantity]:
        """The other numbers of its sentence, or of its cell."""
        own = (q for q in self.statement.quantities if not self.cell or self.cell.start <= q.start < self.cell.end)
        return [q for q in own if q is not self.quantity]

    @cached_property
    def others(self) -> list[Quantity]:
        """The other numbers of its answer, or of its passage."""
        return [q for q in quantities(self.statement.original) if q.start != self.quantity.start]

    @cached_property
    def in_source(self) -> list["Figure"]:
        """Every number of the source with the same unit. A bare number in a cell or field may have any."""
        q = self.quantity
        return [
            other
            for other in source_figures(self.reading)
            if other.quantity.same_unit(q)
            or (q.scale > 1 and other.quantity.unit in (q.unit, None) and other.scales != {1})
            or (
                other.cell
                and other.cell.text == other.quantity.text
                and (other.quantity.unit is None or other.subject & self.subject)
            )
        ]

    @property
    def scales(self) -> frozenset[float]:
        """What its numeral may be multiplied by: its own scale, or one that its text gives for a whole table."""
        own = frozenset({self.quantity.scale})
        is_bare = self.quantity.scale == 1 and self.quantity.form == "plain" and self.quantity.unit != "percent"
        return own | stated_scales(self.statement.original) if is_bare else own

    def _has_the_amount_of(self, other: "Figure") -> bool:
        q, theirs = self.quantity, other.quantity
        if theirs.value == q.value and other.scales == {1}:  # a cell or a field may leave its scale unsaid
            return True
        return any(round(theirs.value * scale, 6) == q.amount for scale in other.scales)

    @cached_property
    def mentions(self) -> list["Figure"]:
        q = self.quantity
        cents = (
            f for f in source_figures(self.reading) if f.quantity.unit == "cent" and q.unit in CURRENCY_SIGNS.values()
        )
        same = [figure for figure in self.in_source if self._has_the_amount_of(figure)]
        return same + [figure for figure in cents if figure.quantity.value == round(q.value * 100)]

    @cached_property
    def support(self) -> list["Figure"]:
        """The mentions that are about the same thing, the closest first."""
        found = [mention for mention in self.mentions if self._is_supported_by(mention)]
        return sorted(found, key=lambda mention: -len(mention.subject & self.subject))

    def _is_supported_by(self, mention: "Figure") -> bool:
        q, asked = self.quantity, stems(self.reading.question)
        shared = (self.subject | asked) & mention.subject
        if mention.cell and (shared or sum(map(str.isdigit, q.text)) >= DISTINCT_DIGITS):
            return True
        if len(self.mentions) == 1 and (shared - stems(q.unit or "") or self.beside & mention.beside):
            return True
        return not mention.cell and self.reading.speaks_of(self.statement, mention.statement)

    @property
    def evidence(self) -> list[Statement]:
        return list(dict.fromkeys(mention.statement for mention in self.support[:MOST_EVIDENCE]))

    def changed_to(self, text: str) -> Edit:
        return self.statement.edit_at(self.quantity.start, self.quantity.end, text)

    def numeral(self, value: float) -> str:
        """Another value, written with this one's commas and with at least its decimals."""
        text = self.quantity.text
        decimals = max(len(text.partition(".")[2]), len(f"{value:.6f}".rstrip("0").partition(".")[2]))
        return f"{value:{',' if ',' in text else ''}.{decimals}f}"


@lru_cache(maxsize=2)
def figures(reading: Reading) -> list[Figure]:
    """Those of the answer's claims."""
    return [Figure(reading, claim, q) for claim in reading.claims for q in claim.quantities]


@lru_cache(maxsize=2)
def source_figures(reading: Reading) -> list[Figure]:
    return [Figure(reading, one, q) for one in reading.source for q in one.quantities]
