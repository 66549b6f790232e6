"""A hedge that the source makes becomes a certainty. Never the reverse: a weaker claim is still supported."""

import random
import re
from collections.abc import Iterator

from perturb.edits.candidate import Candidate, replaced
from perturb.edits.checks.hedges import HEDGE_CHECKS, hedging
from perturb.edits.kind import Context, RuleKind, shuffled
from perturb.edits.lexicon.words import FREQUENCIES
from perturb.facts.phrases import Phrase, phrases
from perturb.facts.words import any_of
from perturb.records import Family

# After these, "can" is a chance. Elsewhere it is mostly an ability or a permission, which is no hedge.
EFFECTS = any_of("""
    cause lead_to result_in reduce increase decrease lower raise improve prevent damage trigger relieve help soothe
    promote boost contribute_to protect interfere irritate aid harm weaken strengthen worsen ease alleviate
    shorten contaminate kill slow enhance disrupt impair spread be_harmful be_toxic be_fatal be_painful
""")
HEDGE = re.compile(
    rf"{FREQUENCIES.pattern}|\b(?-i:may|might|tends? to)\b|(?<!you )\b(?-i:can)(?= {EFFECTS.pattern})"
    r"|\b(?:some|most|many)\b(?= [a-z]+)"
    r"|(?<=is )(?:recommended|optional)\b|(?<=are )(?:recommended|optional)\b",
    re.IGNORECASE,
)
PEOPLE = re.compile(r" (?:people|women|men|children|[a-z]{3,}s)\b")


def stronger(phrase: Phrase) -> str | None:
    word = phrase.text.lower()
    if word in ("may", "might", "can", "tend to", "tends to"):
        if re.match(r" (?:also|then|still|well|have (?:\w+ly )?(?:been|had|\w+e[dn])|be \w+ing)\b", phrase.after):
            return None  # a guess at one event, or a word that 'always' cannot stand before
        permits = re.search(
            r"\b(?:you|employees|customers|staff|users|members|patients) $", phrase.before, re.IGNORECASE
        )
        happens = re.match(r" (?:be|have|feel|experience|notice|see|get|develop|receive)\b", phrase.after)
        if word == "may" and re.match(
            r" be (?:returned|exchanged|cancell?ed|refunded|transferred|redeemed|paid)\b", phrase.after
        ):
            return "must"
        return "must" if permits and word == "may" and not happens else "will always"
    if word in ("recommended", "optional"):
        return "mandatory"
    if word in ("some", "most", "many"):
        return "all" if re.search(r"(?:^|, |\bthat |\bin )$", phrase.before) and PEOPLE.match(phrase.after) else None
    compared = re.search(r"\b(?:most|more|less|as|how|very|so|too|quite|and) $|^$|, $", phrase.before.lower())
    return None if compared or not re.match(r" [a-z]", phrase.after) else "always"


class Certainty(RuleKind):
    """May to must, some to all, usually to always."""

    name = "certainty"
    family = Family.OVERSTATEMENT
    wording = "overstated claims"
    takes_twins = True
    nothing_to_edit = "no hedge in a claim"
    checks = (HEDGE_CHECKS,)

    def propose(self, context: Context, rng: random.Random) -> Iterator[Candidate]:
        for phrase in shuffled(phrases(context.reading, HEDGE), rng):
            if new := stronger(phrase):
                yield replaced(phrase, new, evidence=hedging(phrase))
