"""Walking the data in seeded order until each kind has its answers."""

from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import closing

from perturb.edits.catalogue import describe
from perturb.edits.from_data import given, natural, seeded_order
from perturb.edits.kind import Kind
from perturb.edits.tally import Tally
from perturb.edits.walk import Editor, walk
from perturb.records import GIVEN, NATURAL, Case, Decline, Entry, Item, KindInfo


def make_cases(
    items: Sequence[Item],
    entries: Sequence[Entry],
    kinds: Mapping[str, Kind | None],
    *,
    n: int | None,
    seed: int,
    per_answer: int = 1,
    twins: bool = True,
    among: Container[str] | None = None,
    on_decline: Callable[[Decline], None] = lambda _: None,
    on_item: Callable[[], None] = lambda: None,
) -> tuple[list[Case], list[KindInfo]]:
    """`n` answers a kind, or all, of those whose ids are `among`. The kinds walk one order, so they share originals."""
    hallucinated, clean = seeded_order(entries, seed)
    clean = [at for at in clean if among is None or entries[at].id in among]
    tallies = {name: Tally(describe(kind)) for name, kind in kinds.items() if kind}

    def wanting() -> list[Kind]:
        return [kind for name, kind in kinds.items() if kind and tallies[name].answers != n]

    def share_done() -> float:
        return min(tally.answers for tally in tallies.values()) / n if n else 0.0

    with closing(walk(Editor.of(items, entries, seed, per_answer), clean, wanting, share_done)) as answers:
        for outcomes in answers:
            for kind in wanting():
                made, declines = outcomes[kind.name]
                for decline in declines:
                    on_decline(decline)
                if not twins and not isinstance(made, str):
                    made = [case.model_copy(update={"twin_passages": None}) for case in made]
                tallies[kind.name].add(made)
            on_item()

    groups = {name: [tally] for name, tally in tallies.items()}
    if NATURAL in kinds:
        labelled = [at for at in clean if entries[at].hallucinated is False] or clean
        groups[NATURAL] = [natural([items[at] for at in hallucinated[:n]], (items[at] for at in labelled[:n]), entries)]
    if GIVEN in kinds:
        groups[GIVEN] = given((items[at] for at in clean), n, on_decline)
    ordered = [tally for name in kinds for tally in groups[name]]
    return [case for tally in ordered for case in tally.cases], [tally.result() for tally in ordered]
