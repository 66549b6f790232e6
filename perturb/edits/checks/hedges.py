"""When a hedge may become a certainty."""

import re

from perturb.edits.checks import Checks, check
from perturb.edits.checks.phrases import inside_a_quotation, negated_sentence, old_words
from perturb.facts.phrases import Phrase
from perturb.facts.statements import Statement
from perturb.facts.words import any_of, share, stems

ANY_HEDGE = any_of("""
    usually often typically generally sometimes commonly frequently normally may might can could some most many tend
    tends likely recommend recommends recommended optional
""")
LEAVES_ROOM = any_of("""
    may might can could usually often typically generally sometimes some most many other others but although though
    while however depending depend depends vary varies possibly potentially likely
    even always occasionally rare rarely certain unless except average eventually up_to if
""")
OTHER_SUBJECT = re.compile(r",? whereas |, while ")
SPLITS_A_GROUP = any_of("some most many other others it they")
NO_HEDGES = ("you can", "the recommended")
WISHES = any_of(
    "want wish like prefer choose consider be_able be_possible be_required be_needed be_necessary need have_to find"
)


def hedging(phrase: Phrase) -> list[Statement]:
    """The source's sentences that make the same claim with this hedge or another."""
    return phrase.evidence or [one for one in phrase.reading.evidence(phrase.claim, 0.4) if ANY_HEDGE.search(one.text)]


@check("hedge.source-does-not-hedge")
def source_does_not_hedge(phrase: Phrase) -> bool:
    """The 'usually' is the answer's own."""
    return not hedging(phrase)


@check("hedge.source-hedges-something-else")
def source_hedges_something_else(phrase: Phrase) -> bool:
    """'A reset may fix it', from 'you can reset it to fix it'."""
    hedged = stems(phrase.after) or stems(phrase.before)
    scopes = (one.text[m.end() :] if phrase.after else one.text for one in hedging(phrase) for m in _hedges(one.text))
    return not any(hedged & stems(scope) for scope in scopes)


def _hedges(text: str) -> list[re.Match[str]]:
    return [m for m in ANY_HEDGE.finditer(text) if not text[: m.end()].lower().endswith(NO_HEDGES)]


@check("hedge.inside-another-clause")
def inside_another_clause(phrase: Phrase) -> bool:
    """'The aid that you may receive'; 'if it often fails'."""
    return bool(re.search(r"\b(?:that|who|if|whether|any)\b[^,]{0,25}$", phrase.before, re.IGNORECASE))


@check("hedge.still-hedged")
def still_hedged(phrase: Phrase) -> bool:
    """'It usually takes 3 days, but can take 5'; 'some do, while others do not'."""
    following = phrase.claim.neighbour(1)
    turns = following and re.match(r"(?:However|But|Other|Some|In some|If|Alternatively)", following.sentence.text)
    before, after = OTHER_SUBJECT.split(phrase.before), OTHER_SUBJECT.split(phrase.after)
    compared = " ".join(before[:-1] + after[1:])  # "flu is often sudden, while colds are often slow": two claims
    return bool(turns or LEAVES_ROOM.search(f"{before[-1]} {after[0]}") or SPLITS_A_GROUP.search(compared))


@check("hedge.hedged-elsewhere")
def hedged_elsewhere(phrase: Phrase) -> bool:
    """'In all toothpastes', in an answer that also says 'in some toothpastes', or lists exceptions."""
    reading, own = phrase.reading, phrase.reading.own_stems(phrase.claim)
    alike = (one for one in reading.answer if one is not phrase.claim and share(own, one.stems) >= 0.4)
    softens = (
        r"\b(?:exceptions?|guidelines?|also recommended)\b" if phrase.text == "recommended" else r"\bexceptions?\b"
    )
    return bool(re.search(softens, reading.item.answer)) or any(ANY_HEDGE.search(one.text) for one in alike)


@check("hedge.a-wish-or-an-example")
def a_wish_or_an_example(phrase: Phrase) -> bool:
    """'You may want to rest'; 'Some examples are ...'."""
    return bool(
        WISHES.match(phrase.after.lstrip()) or re.search(r"\b(?:examples?|includes?|ways|tips)\b", phrase.after)
    )


@check("hedge.source-is-certain-elsewhere")
def source_is_certain_elsewhere(phrase: Phrase) -> bool:
    """One passage says 'usually takes a week', another 'takes a week'."""
    return any(not ANY_HEDGE.search(one.text) for one in phrase.reading.evidence(phrase.claim))


CERTAINTY_RULES = (
    source_does_not_hedge,
    source_hedges_something_else,
    inside_a_quotation,
    negated_sentence,
    inside_another_clause,
    still_hedged,
    hedged_elsewhere,
    a_wish_or_an_example,
    source_is_certain_elsewhere,
)
HEDGE_CHECKS = Checks(old_words, CERTAINTY_RULES)
