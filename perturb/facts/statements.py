"""A sentence, row or field of an answer or a passage, with what it is about and the numbers in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from perturb.facts.citations import without_citations
from perturb.facts.claims import statement, why_not_a_claim
from perturb.facts.dates import months_in_words
from perturb.facts.fields import key_words
from perturb.facts.layout import Cell
from perturb.facts.quantities import Quantity, quantities
from perturb.facts.sentences import Sentence, sentences
from perturb.facts.words import article, match_case, stems
from perturb.records import Edit, Evidence, Span

# Where one sentence makes a second statement: 'The trial is free, and pickup costs $5'; 'Police said that he left'.
ATTRIBUTION = re.compile(
    r"(?<= )(?:(?:say|state|note|report|confirm|find|mention|argue|claim|believe|insist|show|suggest|reveal|announce"
    r"|conclude|determine|admit|explain|warn)(?:s|e?d)?|said|found|added|shown) that "
)
_JOINT = re.compile(
    rf"(?:, (?:and|but|though|although|while|whereas|so)|;| [—–]) |(?<=\w)—(?=\w)|{ATTRIBUTION.pattern}"
)


@dataclass(frozen=True, eq=False)
class Statement:
    """`passage` is None in the answer. `start:end` is what the sentence states, without label or attribution."""

    passage: int | None
    sentence: Sentence
    start: int
    end: int
    text: str
    stems: frozenset[str]  # of the whole sentence, with its label, keys or column headings
    quantities: tuple[Quantity, ...]
    row: list["Statement"] = field(repr=False)  # all of its text's statements, of which it is number `index`
    index: int
    original: str = field(repr=False)  # the whole answer or passage

    @cached_property
    def not_a_claim(self) -> str | None:
        return why_not_a_claim(self.sentence)

    @cached_property
    def terms(self) -> frozenset[str]:
        """Its stems and the values of its numbers."""
        return self.stems | {str(quantity.value) for quantity in self.quantities}

    @property
    def is_prose(self) -> bool:
        return self.sentence.role in ("prose", "item")

    @property
    def announces(self) -> bool:
        """Whether it is a heading, or leads in to what follows with a colon."""
        return self.sentence.role == "heading" or self.sentence.text.rstrip("*_ ").endswith(":")

    @property
    def in_a_review(self) -> bool:
        """Whether it is prose inside a record's list, where each entry has its own writer."""
        return self.is_prose and any(isinstance(key, int) for key in self.sentence.path[1:])

    @property
    def opener(self) -> str:
        """What stands before it in its sentence: a label, an attribution or a connective."""
        return self.sentence.text[: self.start - self.sentence.start]

    @property
    def rest(self) -> str:
        """What stands after it in its sentence."""
        return self.sentence.text[self.end - self.sentence.start :]

    @property
    def span(self) -> Span:
        return Span(start=self.sentence.start, end=self.sentence.end)

    @property
    def as_evidence(self) -> Evidence:
        return Evidence(passage=self.passage or 0, start=self.sentence.start, end=self.sentence.end)

    @property
    def entire(self) -> "Statement":
        """The statement that it is a part of, or itself."""
        return self.row[self.index]

    @cached_property
    def parts(self) -> list["Statement"]:
        """The statements that it joins, or itself alone."""
        joints = list(_JOINT.finditer(self.text)) if self.is_prose else []
        bounds = zip([0, *(j.end() for j in joints)], [*(j.start() for j in joints), len(self.text)], strict=True)
        return [self._part(start, end) for start, end in bounds] if joints else [self]

    def _part(self, start: int, end: int) -> "Statement":
        text = self.text[start:end]
        start, end = self.start + start, self.start + end
        own = tuple(q for q in self.quantities if start <= q.start < end)
        return replace(self, start=start, end=end, text=text, stems=stems(text), quantities=own)

    def neighbour(self, step: int) -> "Statement | None":
        """The sentence after (1) or before (-1) it, in the same text."""
        return self.row[self.index + step] if 0 <= self.index + step < len(self.row) else None

    def cell_at(self, position: int) -> Cell | None:
        return next((cell for cell in self.sentence.cells if cell.start <= position < cell.end), None)

    def edit(self, start: int, end: int, new: str) -> Edit:
        """A splice at offsets into `text`."""
        return self.edit_at(self.start + start, self.start + end, new)

    def edit_at(self, start: int, end: int, new: str) -> Edit:
        """A splice at offsets into the whole answer or passage."""
        return Edit(passage=self.passage, start=start, end=end, old=self.original[start:end], new=new)

    def reworded(self, start: int, end: int, new: str) -> Edit:
        """As `edit`, capitalised as the old words are, and with 'a' or 'an' before them put right."""
        new = match_case(new, self.text[start : start + 1])
        # A capital A within a sentence is a letter, as in 'vitamin A'.
        if before := re.search(r"(?:\b(?P<word>an?)|^(?P<first>An?)) \**$", self.text[:start]):
            old = before["word"] or before["first"]
            if old.lower() != article(new):
                return self.edit(before.start(), end, match_case(article(new), old[0]) + before[0][len(old) :] + new)
        return self.edit(start, end, new)

    def deletion(self) -> Edit:
        """The sentence goes with the marker and space before it, or a row with its line, so that no gap shows."""
        previous, following, own = self.neighbour(-1), self.neighbour(1), self.sentence
        if own.role == "row":
            return self.edit_at(max(self.original.rfind("\n", 0, own.start), 0), own.end, "")
        opens = previous is None or previous.sentence.line != own.line
        if opens and following and following.sentence.line == own.line:
            return self.edit_at(own.start, following.sentence.start, "")
        if opens and own.path:
            return self.edit_at(own.start, own.end, "")
        start = 0 if previous is None else previous.sentence.end
        glued = previous is not None and self.original[own.end : own.end + 1].isalpha()
        return self.edit_at(start, own.end, " " if glued else "")


@lru_cache(maxsize=512)
def statements(text: str, passage: int | None) -> list[Statement]:
    found: list[Statement] = []
    numbers = list(reversed(quantities(text)))
    for index, sentence in enumerate(sentences(text)):
        start, end = statement(sentence)
        own = []
        while numbers and numbers[-1].start < sentence.end:
            own.append(numbers.pop())
        span = (sentence.start + start, sentence.start + end)
        found.append(
            Statement(
                passage, sentence, *span, sentence.text[start:end], _about(sentence), tuple(own), found, index, text
            )
        )
    return found


def _about(sentence: Sentence) -> frozenset[str]:
    labels = [cell.label for cell in sentence.cells] + months_in_words(sentence.text)
    if sentence.role == "field":
        keys = [key_words(key) for key in sentence.path if isinstance(key, str)]
        return stems(" ".join([*keys, *labels, sentence.cells[0].text]))
    return stems(without_citations(sentence.text)) | stems(" ".join(labels))


def deletions(sentences: Sequence[Statement]) -> list[Edit]:
    """Neighbours' deletions may claim the same space between them, so those are joined."""
    found: list[Edit] = []
    for one in sorted(sentences, key=lambda one: (one.passage, one.start)):
        edit = one.deletion()
        if found and found[-1].passage == edit.passage and edit.start <= found[-1].end:
            edit = one.edit_at(found.pop().start, edit.end, edit.new)
        found.append(edit)
    return found
