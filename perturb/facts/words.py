"""Content words, compared by their stems."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import snowballstemmer


def word_set(text: str) -> frozenset[str]:
    """The words of `text`; an underscore stands for a space within a phrase."""
    return frozenset(word.replace("_", " ") for word in text.split())


def any_of(phrases: str | frozenset[str]) -> re.Pattern[str]:
    """A pattern for any of the whole words or phrases, in any case, with either apostrophe."""
    listed = word_set(phrases) if isinstance(phrases, str) else phrases
    choices = "|".join(re.escape(p).replace("'", "['’]") for p in sorted(listed, key=lambda p: (-len(p), p)))
    return re.compile(rf"(?<![\w-])(?:{choices})(?![\w-])", re.IGNORECASE)


FUNCTION_WORDS = word_set("""
    a about above across additionally after again against all along also although always am among an and another any
    are aren around as at be because been before being below between both but by can cannot could couldn did didn do
    does doesn doing don done down during each either else etc even ever every few finally for from further
    furthermore had has hasn have haven having he hence her here hers him his how however i if in into is isn it its
    itself just least less let like ll made make makes many may me might more moreover most much must my neither next
    no nor not now of off often on once one only onto or other others otherwise our out over overall own per re same
    several shall she should shouldn since so some still such than that the their them themselves then there
    therefore these they this those though through thus to too typically under unless until up upon us use used uses
    using usually various ve very via was wasn we well were weren what when where whereas whether which while who whom
    whose why will with within without won would wouldn yet you your yourself
""")
ABOUT_THE_SOURCE = word_set("""
    according answer answers article based context document documents excerpt following given information mention
    mentioned mentions note noted passage passages provide provided provides question source sources stated states
    step steps suggest suggested suggests text
""")
# Common in English, and rare as words of the other languages that share its alphabet.
ENGLISH_MARKERS = word_set("""
    the and of to is are for with that this you your it can be from have has not or by at which they their must
    should after before within each were we our
""")
FOREIGN_MARKERS = word_set("""
    el los las del una por para con que es son de en y la le les des est sont dans pour avec vous une du et der das
    und ist sind nicht mit für ein eine sie wird werden il di che è gli della não uma os são het een van zijn niet
    och att är się nie jest ve bir için yang dan untuk
""")

WORD = re.compile(r"[^\W\d_]+")
_CAPITALISED = r"\b[A-ZÀ-ÖØ-ÞČİŁŘŚŞŠŻŽ]\w*"
_NAME = re.compile(
    rf"{_CAPITALISED}(?:(?: (?:d[aeiou]s?|del|della|l[ae]s?|los|el|y|van|von|der|den))+ {_CAPITALISED})*"
)
# After a form of 'be', these words are the plain denial of what is left without their prefix.
NEGATIVE_PREFIX = re.compile(
    r"\b(?:is|are|was|were|be) \**(?P<prefix>non-(?=[a-z]{4})|il(?=legal\b)|im(?=possible\b)|ir(?=reversible\b)"
    r"|in(?=(?:eligible|valid|effective|compatible|curable|edible|accurate|sufficient)\b)"
    r"|un(?=(?:able|available|aware|known|clear|likely|necessary|related|safe|successful|affected|harmed|injured|armed|paid)\b))"
)
NEGATOR = re.compile(r"\b(?:not|no|never|cannot|neither|nor|none|nothing|without|hardly|rarely)\b|n['’]t\b", re.I)


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads must not share one.
    return str(snowballstemmer.stemmer("english").stemWord(word.lower()))


def content_words(text: str) -> Iterator[re.Match[str]]:
    """The words that carry meaning: not grammar, and not talk about the source."""
    for match in WORD.finditer(text):
        word = match[0].lower()
        if len(word) > 1 and word not in FUNCTION_WORDS and word not in ABOUT_THE_SOURCE:
            yield match


@lru_cache(maxsize=8192)
def stems(text: str) -> frozenset[str]:
    return frozenset(stem(match[0]) for match in content_words(text))


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    """How much of `part` is in `whole`; 0 of nothing."""
    return len(part & whole) / len(part) if part else 0.0


def is_english(text: str) -> bool:
    """False where the script or the function words belong to another language."""
    words = WORD.findall(text.lower())
    if sum(len(word) for word in words if max(word) > "ɏ") > 0.3 * sum(map(len, words)):
        return False
    unnamed = WORD.findall(_NAME.sub(" ", text))
    if unnamed and _foreign(unnamed) <= _english(unnamed):
        return True  # whatever is foreign in it is a name
    return _foreign(words) < 2 or _foreign(words) <= _english(words)


def _foreign(words: Sequence[str]) -> int:
    return sum(word in FOREIGN_MARKERS or not word.isascii() for word in words)


def _english(words: Sequence[str]) -> int:
    return sum(word in ENGLISH_MARKERS for word in words)


def match_case(new: str, old: str) -> str:
    """`new`, capitalised as `old` is."""
    if len(old) > 1 and old.isupper():
        return new.upper()
    return capitalise(new) if old[:1].isupper() else new


def capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]


@lru_cache(maxsize=4096)
def whole(phrase: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(phrase)}(?!\w)", re.IGNORECASE)


def says(text: str, phrase: str) -> bool:
    return phrase.lower() in text.lower() and bool(whole(phrase).search(text))


def article(word: str) -> str:
    """'a' or 'an', by how a word or numeral is said: an hour, a unit, an MRI, an 18."""
    word = word.lstrip('*$€£"“')
    if re.match(r"[A-Z]{2,3}\b|[A-Z]\b", word):
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    vowel = r"8|1[18](?!\d)|hour|honest|hono|heir|(?!uni(?![mn])|us[eau]|uti|uk|ura|eu|one\b|once)[aeiou]"
    return "an" if re.match(vowel, word, re.IGNORECASE) else "a"


def is_negated(text: str) -> bool:
    return bool(NEGATOR.search(text) or NEGATIVE_PREFIX.search(text))


@lru_cache(maxsize=20_000)
def is_a_word(word: str) -> bool:
    """Whether the dictionary has it: 'note', but not 'warfarin'."""
    from lemminflect import getAllLemmas

    return bool(getAllLemmas(word.lower()))
