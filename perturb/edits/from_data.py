"""The cases that the data itself brings: its labelled hallucinations, and the user's own pairs."""

import random
from collections.abc import Callable, Iterable, Sequence

from perturb.edits.tally import Tally
from perturb.errors import BadInput
from perturb.records import GIVEN, NATURAL, Case, Decline, Entry, Item, KindInfo
from perturb.records.edit import edits_between
from perturb.records.kind import NO_LABELS, UNTOUCHED


def seeded_order(entries: Sequence[Entry], seed: int) -> tuple[list[int], list[int]]:
    """The positions of the hallucinated answers and of the clean ones, in the order that every sample follows."""
    rng = random.Random(seed)
    hallucinated = [at for at, entry in enumerate(entries) if entry.hallucinated]
    clean = [at for at, entry in enumerate(entries) if not entry.hallucinated]
    rng.shuffle(hallucinated)  # in this order, as the CodeCut experiment drew its sample
    rng.shuffle(clean)
    return hallucinated, clean


def untouched(items: Sequence[Item], entries: Sequence[Entry], *, n: int | None, seed: int) -> list[Case]:
    """The clean answers on which false alarms are counted. No kind has a say in which they are."""
    return [Case.of(items[at], UNTOUCHED, [], expect="pass") for at in seeded_order(entries, seed)[1][:n]]


def natural(hallucinated: Sequence[Item], clean: Iterable[Item], entries: Sequence[Entry]) -> Tally:
    tally = Tally(KindInfo(name=NATURAL, wording="real hallucinations", paired=False))
    if not hallucinated:
        unlabelled = all(entry.hallucinated is None for entry in entries)
        tally.declines[NO_LABELS if unlabelled else "no answer is labelled as hallucinated"] = len(entries)
        return tally
    for item in hallucinated:
        size = len({at for span in item.spans for at in range(span.start, span.end)})
        tally.add([Case.of(item, NATURAL, [], size=size or None, spans=item.spans)])
    for item in clean:
        tally.add([Case.of(item, NATURAL, [], expect="pass")])
    return tally


def given(items: Iterable[Item], n: int | None, on_decline: Callable[[Decline], None] = lambda _: None) -> list[Tally]:
    tallies: dict[str, Tally] = {}
    for item in items:
        name = f"{GIVEN}:{item.kind}" if item.kind else GIVEN if item.expect == "flag" else f"{GIVEN}:pass"
        pool = GIVEN if item.expect == "flag" else None
        tally = tallies.setdefault(name, Tally(KindInfo(name=name, expect=item.expect, pool=pool)))
        if item.expect != tally.info.expect:
            raise BadInput(f"The pairs of the kind {item.kind!r} expect both flag and pass. Give each its own kind.")
        if tally.answers == n:
            continue
        if item.edited_answer in (None, item.answer):
            reason = "no edited_answer" if item.edited_answer is None else "edited_answer equals the answer"
            tally.add(reason)
            on_decline(Decline(item_id=item.id, kind=name, reason=reason))
        elif item.edited_answer:
            tally.add([Case.of(item, name, edits_between(item.answer, item.edited_answer), expect=item.expect)])
    if not any(tally.cases for tally in tallies.values()):
        raise BadInput(
            "--kind given needs supported answers with an edited_answer column; see --column edited_answer=NAME."
        )
    return [tallies[name] for name in sorted(tallies)]
