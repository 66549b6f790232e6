"""What each check alone rejects: the edits that would become cases without it.

    python -m benchmarks.checks DATA [--kind negation] [--show 8]

It reads only the rows that rules are developed on. With `--show`, it prints a sample of those edits for each check, to
be labelled. A check that stops no invalid edit is not worth keeping.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import click

from benchmarks.shapes import SHAPES, part_of
from perturb.edits.candidate import Candidate
from perturb.edits.catalogue import catalogue
from perturb.edits.kind import MOST_PLACES, Context, RuleKind
from perturb.facts.reading import Reading
from perturb.records import splice

CONTEXT = 150  # characters shown on each side of an edit


def objections(kind: RuleKind, candidate: Candidate) -> Iterator[str]:
    for checks in kind.checks_for(candidate):
        for subject in checks.view(candidate):
            yield from (rule.id for rule in checks.rules if rule(subject))


def sole_objection(kind: RuleKind, candidate: Candidate) -> str | None:
    try:
        ids = list(islice(objections(kind, candidate), 2))
    except (IndexError, ValueError):  # a later check needs what an earlier one found missing, such as the evidence
        return None
    return ids[0] if len(ids) == 1 else None


def shown(candidate: Candidate) -> str:
    first, item = candidate.edits[0], candidate.reading.item
    marked = [edit.model_copy(update={"new": f"⟦{edit.old}⇒{edit.new}⟧"}) for edit in candidate.edits]
    text = splice(item.answer if first.passage is None else item.passages[first.passage], marked, first.passage)
    return " ".join(text[max(text.index("⟦") - CONTEXT, 0) : text.index("⟧") + CONTEXT].split())


@click.command()
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--kind", "names", multiple=True)
@click.option("--answers", default=300, help="Supported answers of each shape.")
@click.option("--show", default=0, help="Edits to print for each check.")
def main(data: Path, names: Sequence[str], answers: int, show: int) -> None:
    kinds = [kind for name, kind in catalogue().items() if isinstance(kind, RuleKind) and name in (names or [name])]
    rejected: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by check, one edit of each answer
    for shape in SHAPES:
        items = [item for item in part_of(data, shape, held_out=False) if not item.hallucinated]
        for item in random.Random(0).sample(items, min(answers, len(items))):
            context = Context(0, 1, Reading(item), [item], [item.entry], {item.source_id: [0]})
            for kind in kinds if context.reading.english and context.reading.claims else ():
                searches = kind.searches(context, context.random(kind.name))
                proposals = (proposal for search in searches for proposal in islice(search, MOST_PLACES))
                for candidate in (proposal for proposal in proposals if isinstance(proposal, Candidate)):
                    for rule in (rule for checks in kind.checks_for(candidate) for rule in checks.rules):
                        rejected.setdefault(rule.id, {})
                    if check_id := sole_objection(kind, candidate):
                        rejected[check_id].setdefault(f"{shape}/{item.id}", f"{kind.name}: {shown(candidate)}")
    for check_id, edits in sorted(rejected.items()):
        print(f"{check_id}: {len(edits)} answers")
        for edit in random.Random(0).sample(list(edits.values()), min(show, len(edits))):
            print(f"    {edit}")


if __name__ == "__main__":
    main()
