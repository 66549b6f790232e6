"""How many of each shape's held-out supported answers each kind edits.

python -m benchmarks.coverage DATA
"""

from pathlib import Path
from statistics import median

import click

from benchmarks.shapes import SHAPES, held_out_cases, part_of
from benchmarks.sheets import markdown
from perturb.edits.catalogue import catalogue

MAIN_KINDS = ("numbers", "negation", "insertion")


@click.command()
@click.argument("data", type=click.Path(path_type=Path))
def main(data: Path) -> None:
    made = {shape: held_out_cases(data, shape) for shape in SHAPES}
    supported = [sum(not item.hallucinated for item in part_of(data, shape, held_out=True)) for shape in SHAPES]
    rows = [["supported answers", *supported]]
    for name in catalogue():
        edited = (len({case.item_id for case in made[shape] if case.kind == name}) for shape in SHAPES)
        rows.append([f"`{name}`", *edited])
    print(markdown(["answers edited", *SHAPES], rows))
    for name in MAIN_KINDS:
        own = [case for cases in made.values() for case in cases if case.kind == name]
        twins, excerpts = sum(bool(case.twin_passages) for case in own), sum(case.excerpt for case in own)
        several = len({case.item_id for case in own if case.factors.get("places") == "several"})
        print(
            f"{name}: {len(own)} cases of {len({case.item_id for case in own})} answers, {twins} with a twin, "
            f"{excerpts} excerpts, {several} answers edited in several places, "
            f"median size {median(case.size or 0 for case in own)}"
        )


if __name__ == "__main__":
    main()
