"""Parsing sentences with spaCy, each only once."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from perturb.facts.pipeline import pipeline

if TYPE_CHECKING:
    from spacy.tokens import Doc

LONGEST_PARSED = 600  # characters; a longer "sentence" is a list or scraping debris
UNUSED_COMPONENTS = ["ner"]  # its types are wrong too often; see `entities`
MOST_KEPT = 4096

_parsed: dict[str, "Doc"] = {}


def parse(text: str) -> "Doc":
    """Return a parse with the same offsets as `text`."""
    return _parsed.get(text) or parse_together([text])[text]


def parse_together(texts: Iterable[str]) -> dict[str, "Doc"]:
    """Parse the texts that are new, and keep them for `parse`. One call for several saves spaCy's overhead."""
    new = [text for text in dict.fromkeys(texts) if text not in _parsed]
    # Emphasis marks and curly quotes would mislead the parser.
    plain = (text[:LONGEST_PARSED].replace("*", " ").replace("’", "'") + "." for text in new)
    docs = dict(zip(new, pipeline().pipe(plain, disable=UNUSED_COMPONENTS), strict=True))
    for text, doc in docs.items():
        doc.tensor = doc.tensor[:0].copy()  # Nothing reads it, and it is most of a parse's memory.
        _parsed[text] = doc
    for oldest in list(_parsed)[: MOST_KEPT // 2] if len(_parsed) > MOST_KEPT else ():
        del _parsed[oldest]
    return docs
