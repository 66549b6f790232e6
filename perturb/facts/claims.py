"""Which sentences of an answer state something about the world, and where in each the statement lies."""

import re
from collections.abc import Callable
from functools import lru_cache

from perturb.facts.citations import CITATION, MARK, without_citations
from perturb.facts.quantities import quantities
from perturb.facts.sentences import Sentence
from perturb.facts.words import stems

_SOURCE = r"(?:passages?|context|documents?|articles?|texts?|sources?|excerpts?|information)"
_NAMED_SOURCE = (
    rf"(?:{CITATION.pattern}|(?:all |both )?(?:the |these )?(?:\w+ )?(?:given |provided )?{_SOURCE}"
    r"(?: (?:provided|given))?(?: in (?:the )?(?:\w+ )?passages?(?: \d)?)?)"
)
_SAYS = r"(?:state|mention|note|say|explain|suggest|indicate|add|report|show|specif|confirm|highlight|advise)\w*"
_OPENER = re.compile(
    rf"""(?:[^\w\s"“'‘(\[$€£¥*]+\s+
        | (?:based\ on|according\ to|as\ (?:\w+ed|per)(?:\ in|\ by)?|from|in|per)\ (?-x:{_NAMED_SOURCE}),\s+
        | (?-x:{_NAMED_SOURCE})(?:\ also)?\ {_SAYS}\ that\s+
        | \(?(?-x:{CITATION.pattern})\)?:\s+
        | (?:additionally|however|furthermore|moreover|also|finally|lastly|in\ addition|for\ example|for\ instance
            |on\ the\ other\ hand|in\ contrast|specifically|similarly|meanwhile|therefore|overall|in\ summary
            |in\ conclusion|in\ general|alternatively|thus|so|first|firstly|second|secondly|next|then
            |unfortunately|sadly|sorry),\s+
        | \**(?:yes|no|unfortunately\ not|(?:good|bad)\ news)\**(?:,\**\s+|\s*[—–]\s*|\s-\s)
        | I(?:['’]m|\ am)\ (?:afraid(?:\ that)?|sorry,\ but)\s+
        | (?:it(?:['’]s|\ is)\ (?:also\ )?(?:important\ to\ note|worth\ noting)|(?:please\ )?note
            |keep\ in\ mind)\ that\s+
    )*""",
    re.IGNORECASE | re.VERBOSE,
)
_LABEL = re.compile(r"(?:\*\*)?[^:.!?\n]{2,60}?(?:\*\*)?:(?:\*\*)?\s+(?=\S)")
_CLOSER = re.compile(
    rf"(?:\s?(?:{MARK})|\s?[(\[][^()\[\]]{{0,40}}(?:{CITATION.pattern})[^()\[\]]{{0,30}}[)\]]"
    rf"|,? (?:according to|as (?:\w+ed|per)(?: in| by)?|per) {_NAMED_SOURCE})$",
    re.IGNORECASE,
)
_MAY_CLOSE = re.compile(r"[^\w]$|[⁰¹²³⁴-⁹]$| (?:according to|as \w+ed|per) ", re.IGNORECASE)  # a quick test
LONGEST_CLOSER = 400  # characters

LEAD_INS = re.compile(
    r"^(?:sure\W+)?(?:here(?:['’]s| is| are)|below (?:is|are))\b|\bfollow(?:ing)? (?:these|the (?:below|above)) \w+"
    r"|\bas follows\b|\bsteps (?:below|above)\b"
    r"|\bthe following(?:$|:| (?!(?:\w+ )?(?:\w*day|week|month|year|morning|night|quarter|cycle"
    r"|period)s?\b)(?:\w+ )?\w+s\b)",
    re.IGNORECASE,
)
SIGN_OFFS = re.compile(
    r"\bhope (?:this|that|these)\b.*\b(?:help|answer|clarif)|^(?:please )?(?:\w+ )?let me know\b"
    r"|, (?:\w+ )?let me know\b"
    r"|\b(?:feel free|n['’o]t hesitate) to (?:ask|reach out|let|contact (?:me|us))\b|^good luck\b"
    r"|^(?:thank you|thanks)\b(?! to\b)|^(?:happy|glad) to\b|^enjoy(?:\W*$| your\b[^,]{0,40}$)"
    r"|^(?:that['’]s it|sure|of course|certainly)\W*$",
    re.IGNORECASE,
)
REFUSALS = re.compile(
    r"(?:^|\b(?:I|it|we)(?: \w+){1,2} |, )(?:unable|not possible) to (?:answer|determine|provide an? \w* ?answer)"
    r"|^unable to\b|\b(?:cannot|can['’]t) be answered\b|\bit (?:cannot|can['’]t) be determined\b"
    r"|(?:^|, (?:but |so )?|\b(?:and|but|so) )(?-i:I)(?:['’][md]\b| (?:apologi[sz]e|am|was|would|have no"
    r"|do|did|can|could)(?:not|n?['’]t)?\b)"
    r"|\bthere(?: is|['’]s| was) (?:no|not enough|insufficient) (?:\w+ )?(?:information|mention)\b"
    r"|\b(?:no|not enough|insufficient) (?:\w+ )?information (?:is |was )?(?:provided|given|available|to answer)\b"
    r"|\b(?:is|are|was|were) not (?:\w+ly )?(?:mentioned|specified|stated)\b",
    re.IGNORECASE,
)
REMARKS = re.compile(
    r"(?:^|\b(?:the|these|this|both|all|other|no|given|provided|three|two|first|second|third) )passages?\b(?! of\b)"
    r"|\bpassages? \d|\b(?:the|your|this) question\b(?! of\b)|\b(?:the|this|my) answer\b(?! is\b)"
    r"|^(?:it|they) (?:\w+ )?(?:discuss(?:es)?|mentions|talks about|does not (?:mention|discuss|specify))\b"
    rf"|\b(?:the|these|on) (?:given|provided|retrieved) {_SOURCE}\b"
    r"|\bthe (?:context|text|sources?|documents?|(?:structured )?data) (?:provided )?(?:do|does|says?"
    r"|only)(?:n['’]t)?\b",
    re.IGNORECASE,
)


def statement(sentence: Sentence) -> tuple[int, int]:
    """Offsets, in the sentence, of what is left without a label, an attribution, a connective or a final citation."""
    text = sentence.text
    if sentence.role == "field":
        return 0, len(text)
    start, end = _skip(_OPENER, text, 0), len(text)
    if sentence.role != "row":
        start = _skip(_OPENER, text, _skip(_LABEL, without_citations(text), start))
    while True:
        while end > start and text[end - 1] in ".! \t":
            end -= 1
        tail = max(start, end - LONGEST_CLOSER)
        closer = _CLOSER.search(text, tail, end) if _MAY_CLOSE.search(text, tail, end) else None
        if closer is None:
            return start, end
        end = closer.start()


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def heading(sentence: Sentence, body: str) -> bool:
    """'## Returns', or a block of code."""
    return sentence.role in ("heading", "code")


def question(sentence: Sentence, body: str) -> bool:
    """'How long do I have?'"""
    return body.rstrip("\"”'*) ").endswith("?")


def refusal(sentence: Sentence, body: str) -> bool:
    """A statement that the assistant cannot say: 'I could not find that.' Not 'The bank cannot provide refunds.'"""
    return bool(REFUSALS.search(body))


def lead_in(sentence: Sentence, body: str) -> bool:
    """It announces what follows, and measures nothing: 'Here are the 3 steps:'"""
    announces = sentence.text.rstrip("*_ ").endswith(":") or LEAD_INS.search(body)
    return bool(announces) and not any(quantity.dimension for quantity in quantities(body))


def sign_off(sentence: Sentence, body: str) -> bool:
    """A courtesy to the reader: 'I hope this helps!' Not 'Members enjoy free shipping.'"""
    return bool(SIGN_OFFS.search(body)) and not any(character.isdigit() for character in body)


def remark_on_the_passages(sentence: Sentence, body: str) -> bool:
    """'Passage 2 gives general instructions.'"""
    return bool(REMARKS.search(re.sub(r"\([^()]*\)", "", body)))


def no_content(sentence: Sentence, body: str) -> bool:
    """'Yes.', or a citation by itself."""
    body = without_citations(body) if without_citations(sentence.text).strip() else ""
    return not stems(body) - {"yes"} and not any(character.isdigit() for character in body)


NOT_A_CLAIM: tuple[Callable[[Sentence, str], bool], ...] = (
    heading,
    question,
    sign_off,
    refusal,
    lead_in,
    remark_on_the_passages,
    no_content,
)


@lru_cache(maxsize=4096)
def why_not_a_claim(sentence: Sentence) -> str | None:
    start, end = statement(sentence)
    body = sentence.text[start:end]
    return next((rule.__name__.replace("_", " ") for rule in NOT_A_CLAIM if rule(sentence, body)), None)
