"""Citations in every usual style: by number, file, page, link, or author and year.

A citation is never a claim, a number or a sum. One that gives a passage's number or name can be followed to it.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from perturb.facts.dates import MONTHS

_NOUN = r"(?:passage|source|document|doc|context|excerpt)"
_LABEL = r"S?\d{1,2}(?![\d%]|[.,]\d)"
_JOIN = r"\s*(?:,\s*(?:and|&|or)?|and|&|or|[-–])\s*"
_IN_WORDS = (
    rf"\b{_NOUN}s\s*#?{_LABEL}(?:{_JOIN}{_LABEL})*"
    rf"|\b{_NOUN}\s*#?{_LABEL}(?:{_JOIN}{_LABEL}(?=\s*(?:[),.;:&\]]|and\b|$)))*"
)
_NUMBER = r"(?:[A-Za-z]{1,8}(?:[-_ ]|: ?)?)?\d{1,3}"
_NUMBERS = rf"{_NUMBER}(?:\s*[,;–-]\s*{_NUMBER})*"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_NUMBERED_MARK = (
    rf"\[\[{_NUMBERS}\]\](?!\()|[\[【]\^?{_NUMBERS}[\]】](?!\]?\()|<sup>\[?{_NUMBERS}\]?</sup>(?<!\d<sup>\d</sup>)"
    rf"|(?:(?<=[a-z]{{4}})|(?<=[.,%]))[{_SUPERSCRIPTS}]+"  # not the power in 'km²' or '10³'
)

FILE_NAME = r"(?<![\w%./-])[\w%./-]{1,100}\.(?:pdf|docx?|pptx?|xlsx?|mdx?|txt|html?)\b(?:#[\w=&-]+)?"
_ADDRESS = r"\bhttps?://[^\s<>()\[\]]*[\w/]"
_PAGE = r"\b(?:pages? |pp?\. ?|pg\.? ?)\d{1,4}\b(?:[-–]\d{1,4}\b)?"
_AUTHOR_AND_YEAR = (
    rf"(?:see |e\.g\., )?(?!{'|'.join(MONTHS)})(?-i:[A-Z])[^\d()\[\],;]{{1,40}}"
    r"(?:, (?-i:[A-Z&])[^\d()\[\],;]{1,30}){0,3}"
    r"(?:,|(?<=et al\.)|(?<=et al)) (?:19|20)\d\d[a-z]?(?=[,;:)\]])"
)
_SURNAME = rf"(?!{'|'.join(MONTHS)}|Spring|Summer|Fall|Autumn|Winter|Since|From|Until|Born|In )(?-i:[A-Z][a-z]+)"
_SURNAME_AND_YEAR = rf"{_SURNAME}(?: (?:and|&) {_SURNAME})? (?:19|20)\d\d[a-z]?(?=[,;:)\]])"
_INSIDE = r"[^()\[\]\n]"
_SAYS_WHERE = (
    rf"(?:{_NOUN}|citation|cite|ref|reference)s?:|{_AUTHOR_AND_YEAR}|{_SURNAME_AND_YEAR}"
    rf"|(?:see )?(?:section|chapter|clause|§) ?\d|{_INSIDE}{{0,60}}?(?:{FILE_NAME}|{_ADDRESS}|{_PAGE})"
)
_TARGET = r"\((?:[^()\s]|\([^()\s]*\)){1,500}\)"  # of a Markdown link
_LINK = rf"\[{_INSIDE}{{1,100}}\]{_TARGET}"
_ENDS_A_SENTENCE = r"(?=\s*(?:[.!\[]|$))"
_LEAD_TO_A_LINK = ("a", "the", "our", "your", "see", "visit", "at", "in", "on", "to", "from", "or", "and")
_NOT_IN_A_PHRASE = "".join(rf"(?<!\b{word} )" for word in _LEAD_TO_A_LINK)
_NAME_WITH_A_NUMBER = rf"\[[a-z](?=[^\]]{{0,80}}[\d_]){_INSIDE}{{1,80}}\](?!\()"  # '[kb-8841]', '[Terms 2023]'
# A mark stands apart from the words of its sentence. A link may be a part of them: 'Read the [terms](...).'
MARK = (
    rf"{_NUMBERED_MARK}|【[^【】]{{1,100}}】|\((?:(?:see|source:) )?{_LINK}(?:[,;] {_LINK})*\)"
    rf"|\[\[?\^?(?:{_NUMBERS}|{_NOUN}|link)\]?\]{_TARGET}"
    rf"|(?=\[)(?:(?<=[.!])|(?<=[.!] ))(?:{_LINK}|{_NAME_WITH_A_NUMBER})"
    rf"|(?=\[){_NOT_IN_A_PHRASE}(?:{_LINK}|{_NAME_WITH_A_NUMBER}){_ENDS_A_SENTENCE}"
    rf"|\[(?:{_SAYS_WHERE}){_INSIDE}{{0,120}}\](?:{_TARGET})?|\((?:{_SAYS_WHERE}){_INSIDE}{{0,120}}\)"
)
CITATION = re.compile(
    rf"{MARK}|{_IN_WORDS}|{FILE_NAME}|{_ADDRESS}|{_PAGE}|\b[\w-]+ et al\.? \(\d{{4}}\)"
    r"|^\W{0,3}(?:source|reference)s?\**:\**(?: \S+){1,6}$",
    re.IGNORECASE,
)
_MAY_CITE = re.compile(rf"[\d\[(【{_SUPERSCRIPTS}:]|\.\w")  # a quick test, which most sentences fail
_NUMBERED = re.compile(rf"{_IN_WORDS}|{_NUMBERED_MARK}", re.IGNORECASE)
_DIGITS = re.compile(rf"\d+|[{_SUPERSCRIPTS}]+")
_FROM_SUPERSCRIPT = str.maketrans(_SUPERSCRIPTS, "0123456789")
_NAMED = re.compile(r"[\[(](?:(?i:source): ?)?([^\[\]()]{1,120})[\])]")
_PASSAGE_NAME = re.compile(r"[\s#*\[]*(?:(?i:source|title|file): ?)?([^\n\[\]*]{1,120}?)[\]*]*(?::\s|\s*\n|(?<=\]) )")


class Citation(NamedTuple):
    """One cited label and its offsets. `passage` is the index of the passage that it names, if there is one."""

    start: int
    end: int
    label: str
    passage: int | None


@lru_cache(maxsize=4096)
def cited_spans(text: str) -> tuple[tuple[int, int], ...]:
    return tuple(match.span() for match in CITATION.finditer(text)) if _MAY_CITE.search(text) else ()


def without_citations(text: str) -> str:
    """The text with spaces in the place of its citations, so that offsets stay as they are."""
    pieces, position = [], 0
    for start, end in cited_spans(text):
        pieces += [text[position:start], " " * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


@lru_cache(maxsize=4096)
def passage_name(passage: str) -> str:
    """The title or file name that a passage begins with, or else the empty string."""
    match = _PASSAGE_NAME.match(passage)
    return match[1] if match else ""


def written_like(label: str, number: str) -> str:
    """A passage's number, in superscript if `label` is."""
    is_raised = label != label.translate(_FROM_SUPERSCRIPT)
    return number.translate(str.maketrans("0123456789", _SUPERSCRIPTS)) if is_raised else number


def citations(text: str, passage_ids: Sequence[str], passages: Sequence[str] = ()) -> list[Citation]:
    """The citations that give a passage's name or number.

    A name is a passage's id, or the title that it begins with. A number names the passage whose id holds it, or else
    the passage at that position.
    """
    ids = [name.casefold() for name in passage_ids]
    titles = [passage_name(passage).casefold() for passage in passages]
    numbers = [re.sub(r"^[a-z]{0,8}[-_ ]?", "", name) for name in ids]
    if not all(number.isdigit() and len(number) < 4 for number in numbers):
        numbers = [str(position + 1) for position in range(len(ids))]
    cited = []
    for match in _NAMED.finditer(text):
        name, is_aside = match[1].casefold(), match[0].startswith("(") and not cited_spans(match[0])
        names = ids if name in ids or is_aside else titles  # '(Metformin)' cites no passage about metformin
        if name in names and not name.isdigit():
            cited.append(Citation(*match.span(1), match[1], names.index(name)))
    taken = {at for citation in cited for at in range(citation.start, citation.end)}
    for mention in _NUMBERED.finditer(text):
        if re.match(rf"\W*{_PAGE}", mention[0], re.IGNORECASE):
            continue
        for match in _DIGITS.finditer(text, *mention.span()):
            number = match[0].translate(_FROM_SUPERSCRIPT)
            if match.start() not in taken:
                cited.append(Citation(*match.span(), match[0], numbers.index(number) if number in numbers else None))
    return sorted(cited)
