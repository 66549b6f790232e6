"""The shapes of data that the edits are measured on, and the cases that today's rules make of them."""

import zlib
from collections.abc import Container, Iterable
from functools import cache
from pathlib import Path

from perturb import Case, Item
from perturb.data.load import load
from perturb.edits.catalogue import catalogue, resolve
from perturb.edits.generate import make_cases

HELPDESK = Path(__file__).with_name("helpdesk.jsonl")  # model-written, with no sight of the rules
REFERENCE = {
    "QA": "ragtruth/qa_test.parquet",
    **{name: f"shapes/{name}.jsonl" for name in ("chat", "news", "records", "business", "support")},
}
SHAPES = (*REFERENCE, "helpdesk")
NOT_SPLIT = ("news", "records")  # the rules were developed on all their rows, so none is held out
DEVELOPMENT = "ragtruth/qa_dev.parquet"


def path_of(data: Path, shape: str) -> Path:
    return data / REFERENCE[shape] if shape in REFERENCE else HELPDESK


@cache
def items_of(path: Path) -> list[Item]:
    return list(load(path)[0])


def part_of(data: Path, shape: str, *, held_out: bool) -> list[Item]:
    """The rows of a shape that rules are developed on, or those that they are measured on.

    No source is in both parts, except in the shapes that are not split.
    """
    if shape in NOT_SPLIT:
        return items_of(path_of(data, shape))
    if shape == "QA":
        return items_of(path_of(data, shape) if held_out else data / DEVELOPMENT)
    return [item for item in items_of(path_of(data, shape)) if _is_held_out(item) == held_out]


def _is_held_out(item: Item) -> bool:
    return zlib.crc32("".join(item.passages).encode()) % 2 == 1


def cases_of(
    path: Path, kinds: Iterable[str] = (), n: int | None = None, among: Container[str] | None = None
) -> list[Case]:
    items, asked = items_of(path), resolve(list(kinds) or catalogue())
    return make_cases(items, [item.entry for item in items], asked, n=n, seed=0, among=among)[0]


def held_out_cases(data: Path, shape: str, kinds: Iterable[str] = (), n: int | None = None) -> list[Case]:
    return cases_of(path_of(data, shape), kinds, n, {item.id for item in part_of(data, shape, held_out=True)})
