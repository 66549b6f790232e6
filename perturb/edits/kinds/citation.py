"""A claim cites a passage that does not support it, or that does not exist."""

import random
import re
from collections.abc import Iterator
from unicodedata import normalize

from perturb.edits.candidate import Candidate, Obstacle, Place, Proposal
from perturb.edits.checks import Checks, check, itself
from perturb.edits.kind import Context, RuleKind, shuffled
from perturb.facts.citations import citations, passage_name, written_like
from perturb.facts.words import share, stems
from perturb.records import Family, Item

UNRELATED = 0.3  # the share of a claim's words that a passage may hold and still not support it
COUNTS_THE_PASSAGES = re.compile(r"\b(?:two|three|four|five|\d+) (?:\w+ )?(?:passages|sources|documents)\b", re.I)


@check("citation.the-cited-passage-is-not-the-evidence")
def the_cited_passage_is_not_the_evidence(candidate: Candidate) -> bool:
    """The citation was wrong, or cannot be shown to be right, before the edit."""
    return not candidate.evidence


@check("citation.that-passage-could-support-it")
def that_passage_could_support_it(candidate: Candidate) -> bool:
    """It holds a good part of the claim's words."""
    reading, (edit,) = candidate.reading, candidate.edits
    cited = [number for number, label in enumerate(_labels(edit.old, reading.item)) if label == edit.new]
    own = reading.own_stems(candidate.claim) if candidate.claim else frozenset()
    return any(share(own, stems(reading.item.passages[number])) > UNRELATED for number in cited)


class Citation(RuleKind):
    """A citation points to a passage that does not support the claim, or to none."""

    name = "citation"
    family = Family.CITATIONS
    wording = "wrong citations"
    needs_passage_labels = True
    nothing_to_edit = "no claim with a citation"
    checks = (Checks(itself, (the_cited_passage_is_not_the_evidence, that_passage_could_support_it)),)

    def propose(self, context: Context, rng: random.Random) -> Iterator[Proposal]:
        reading, item = context.reading, context.reading.item
        for claim in shuffled(reading.claims, rng):
            cited = citations(claim.sentence.text, item.passage_ids, item.passages)
            if len(cited) > 1:
                yield Obstacle("cites several passages", Place.of(claim))
            if len(cited) != 1:
                continue
            start, end, label, passage = cited[0]
            evidence = [one for one in reading.evidence(claim, 0.5) if one.passage == passage]
            labels = _labels(label, item)
            choices = [(new, "wrong-passage") for new in labels if new and new.casefold() != label.casefold()]
            if label.isdigit() and not COUNTS_THE_PASSAGES.search(item.answer):
                beyond = max(int(normalize("NFKC", number)) for number in labels) + 1
                choices.append((written_like(label, str(beyond)), "no-such-passage"))
            for new, variant in shuffled(choices, rng):
                edit = claim.edit_at(claim.sentence.start + start, claim.sentence.start + end, new)
                yield Candidate(reading, [edit], claim, evidence, variant)


def _labels(cited: str, item: Item) -> list[str]:
    """How each passage is written in a citation like `cited`: by its number, its id or its title."""
    if cited.isdigit():
        in_ids = (re.fullmatch(r"[A-Za-z]{0,8}[-_ ]?(\d{1,3})", name) for name in item.passage_ids)
        return [written_like(cited, match[1] if match else str(place)) for place, match in enumerate(in_ids, 1)]
    if cited.casefold() in map(str.casefold, item.passage_ids):
        return list(item.passage_ids)
    return [passage_name(passage) for passage in item.passages]
