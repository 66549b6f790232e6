"""One digit changes."""

import random
from collections.abc import Iterator, Sequence

from perturb.edits.candidate import Candidate
from perturb.edits.checks.amounts import FIGURE_CHECKS, claimed_figure
from perturb.edits.checks.values import NEW_DIGITS
from perturb.edits.kind import Context, RuleKind, shuffled
from perturb.edits.twins import renumbered
from perturb.facts.figures import Figure, figures
from perturb.facts.reading import Reading
from perturb.records import Edit, Family

NO_FIGURE = "no number in a claim"
LONGEST_NUMERAL = 15  # characters; a longer one is a serial number


def numerals(reading: Reading, rng: random.Random) -> list[Figure]:
    own = (f for f in figures(reading) if f.quantity.form != "spelled" and f.quantity.value)
    return shuffled((figure for figure in own if len(figure.quantity.text) <= LONGEST_NUMERAL), rng)


def one_digit_changes(text: str, rng: random.Random) -> list[str]:
    changed = (text[:at] + new + text[at + 1 :] for at, old in enumerate(text) if old.isdigit() for new in "0123456789")
    return shuffled((new for new in changed if new != text and (new[0] != "0" or text[0] == "0")), rng)


class Numbers(RuleKind):
    """One digit changes, to a value that the source does not contain."""

    name = "numbers"
    family = Family.NUMBERS
    wording = "changed digits"
    nothing_to_edit = NO_FIGURE
    takes_twins = True
    checks = (FIGURE_CHECKS, NEW_DIGITS)

    def propose(self, context: Context, rng: random.Random) -> Iterator[Candidate]:
        for figure in numerals(context.reading, rng):
            for new in one_digit_changes(figure.quantity.text, rng):
                edits, factors = [figure.changed_to(new)], {"changed": "answer"}
                yield Candidate(context.reading, edits, figure.statement, figure.evidence, size=1, factors=factors)

    def twin(self, candidate: Candidate) -> Sequence[Edit]:
        (figure,) = claimed_figure(candidate)
        return renumbered(figure, candidate.edits[0].new)
