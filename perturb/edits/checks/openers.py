"""When an answer's 'Yes' or 'No' may be flipped with its clause."""

import re

from perturb.edits.candidate import Candidate
from perturb.edits.checks import Checks, check, itself
from perturb.edits.checks.clauses import IS_SUPPORTED, SENTENCE_RULES, flipped_clause, only_its_detail_is_denied
from perturb.edits.lexicon.words import CONNECTIVES, POINTERS
from perturb.facts.clauses import Clause
from perturb.facts.words import stems


@check("opener.not-a-yes-or-no-question")
def not_a_yes_or_no_question(candidate: Candidate) -> bool:
    """The 'Yes' is only a nod: 'Tell me about the plan.' 'Yes, it has three tiers.'"""
    asks_for_more = (
        r"\W*(?:what|how|why|when|where|which|who|tell|explain|(?:can|could|would) you (?:tell|explain"
        r"|clarify|give|help))\b"
    )
    return bool(re.match(asks_for_more, candidate.reading.question, re.IGNORECASE))


@check("opener.the-rest-gives-it-away")
def the_rest_gives_it_away(clause: Clause) -> bool:
    """What follows takes the old answer for granted: 'No, there is no fee. You can ask to have it waived.'"""
    own, reading = clause.statement, clause.reading
    later = [part for claim in reading.all_claims for part in claim.parts if part is not own]
    if not later:
        return False
    topic = own.stems | stems(reading.question)
    leans = (
        len(part.stems & topic) > 1 or POINTERS.search(part.text) or CONNECTIVES.search(part.opener) for part in later
    )
    return not clause.is_negated or len(own.entire.parts) > 1 or len(later) > 1 or any(leans)


@check("opener.nothing-in-the-source-on-it")
def nothing_in_the_source_on_it(candidate: Candidate) -> bool:
    """No passage bears on the question and its answer."""
    return candidate.factors["answer"] == "restated" and not candidate.evidence


QUESTION_CHECKS = Checks(itself, (not_a_yes_or_no_question, nothing_in_the_source_on_it))
OPENER_CHECKS = Checks(
    flipped_clause, (*SENTENCE_RULES, *IS_SUPPORTED, only_its_detail_is_denied, the_rest_gives_it_away)
)
