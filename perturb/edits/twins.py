"""A twin is a source that supports the edited answer. A checker that reacts to our wording flags it too."""

import re
from collections.abc import Sequence
from itertools import groupby

from perturb.edits.candidate import Candidate
from perturb.edits.lexicon.words import POINTERS
from perturb.facts.figures import Figure
from perturb.facts.reading import Reading
from perturb.facts.statements import Statement, deletions
from perturb.facts.words import capitalise, share, stems
from perturb.records import Edit, Item, splice

MOST_REWRITTEN = 200  # sentences of the source
RARE = 4  # mentions in the source; a word with no more is enough to tie a sentence to the claim
_GOES_ON = re.compile(
    r"\W*(?:\w+,? )?(?:this|these|that|those|it|its|they|their|such|otherwise|instead|also|then)\b", re.I
)


def twin_passages(item: Item, edits: Sequence[Edit] | None) -> list[str] | None:
    """The source once a twin's edits are made in it."""
    if edits is None:
        return None
    return [splice(text, edits, number) for number, text in enumerate(item.passages)]


def renumbered(figure: Figure, new: str) -> list[Edit]:
    """The new value wherever the source gives the old one. A cell that holds it for something else is left."""
    factor = float(new.replace(",", "")) / figure.quantity.value  # a mention may count in cents, or in thousands
    is_said_again = any(other.value == figure.quantity.value for other in figure.others)
    mentions = (one for one in figure.mentions if one in figure.support or not (one.cell or is_said_again))
    return [mention.changed_to(mention.numeral(mention.quantity.value * factor)) for mention in mentions]


def appended(reading: Reading, near: Sequence[Statement], text: str) -> list[Edit]:
    """`text` at the end of the passage that holds the evidence."""
    number = (near[0].passage or 0) if near else 0
    passage = reading.item.passages[number].rstrip()
    gap = " " if passage.endswith((".", "!")) else "\n\n"
    return [Edit(passage=number, start=len(passage), end=len(passage), old="", new=gap + text)]


def restated(candidate: Candidate) -> list[Edit] | None:
    """The edited claim takes its evidence's place, and whatever else takes the old claim for granted goes."""
    claim, reading = candidate.claim, candidate.reading
    if claim is None or not candidate.evidence:
        return None
    tied = _tied_to(candidate, claim)
    if len(tied) > MOST_REWRITTEN:
        return None
    edits: list[Edit] = []
    for passage, group in groupby(tied, key=lambda one: one.passage or 0):
        own, text = list(group), reading.item.passages[passage]
        if all(one.sentence.role != "field" and one.sentence.cells == () for one in own):
            edits += _rewritten(candidate, claim, own)
        elif len(reading.all_claims) == 1:  # a table or record gives way whole, if no other claim needs it
            edits.append(
                Edit(passage=passage, start=0, end=len(text), old=text, new=_said(candidate, [claim.entire], None))
            )
        elif any(one in candidate.evidence and not one.is_prose for one in own):
            return None
        else:
            edits += _rewritten(candidate, claim, [one for one in own if not one.sentence.cells])
    return edits


def _tied_to(candidate: Candidate, claim: Statement) -> list[Statement]:
    """The evidence, the sentences that share the claim's telling words, and those that go on from either."""
    reading = candidate.reading
    said = claim.terms - stems(claim.opener)
    telling = (
        said
        if reading.cut_from and len(reading.all_claims) <= 2
        else {term for term in said if reading.mentions[term] <= RARE}
    )
    tied: dict[Statement, None] = {}
    for one in reading.source:
        shared = one.terms & said
        goes_on = one.neighbour(-1) in tied and _GOES_ON.match(one.sentence.text)
        if one in candidate.evidence or len(shared) > 1 or shared & telling or goes_on:
            tied[one] = None
    return list(tied)


def _rewritten(candidate: Candidate, claim: Statement, tied: Sequence[Statement]) -> list[Edit]:
    """Within one passage. Other claims that rest on a sentence are restated, or the twin would fail them."""
    edits, gone, placed = [], [], set[Statement]()
    emptied = bool(tied) and len(tied) == len(tied[0].row)
    own = [claim.entire, claim.neighbour(-1)] if POINTERS.match(claim.entire.text) else [claim.entire]
    for one in tied:
        holds_it = one in candidate.evidence or emptied
        resting = (c for c in candidate.reading.all_claims if (holds_it if c in own else _rests_on(c, one)))
        if restating := [c for c in resting if c not in placed]:
            placed.update(restating)
            start = one.start if one.opener.rstrip("* ").endswith(":") else one.sentence.start
            edits.append(one.edit_at(start, one.sentence.end, _said(candidate, restating, one)))
        else:
            gone.append(one)
    return edits + deletions(gone)


def _rests_on(claim: Statement, evidence: Statement) -> bool:
    shared = claim.terms & evidence.terms
    return claim.is_prose and (len(shared) > 2 or share(claim.terms, evidence.terms) >= 0.3)


def _said(candidate: Candidate, claims: Sequence[Statement], place: Statement | None) -> str:
    """Without emphasis; and, inside a record, without what would end its string."""
    text = " ".join(f"{capitalise(candidate.edited(one).replace('**', ''))}." for one in claims)
    return text.replace('"', "”").replace("'", "’").replace("\\", "/") if place and place.sentence.path else text
