"""The real LettuceDetect on RAGTruth's real hallucinations, by size and by type, from scores that others recorded.

python -m benchmarks.recorded DATA
"""

import tempfile
from collections import defaultdict
from pathlib import Path

import click

import perturb
from benchmarks.shapes import path_of
from benchmarks.sheets import markdown

CHECKPOINTS = ("base", "large")


def type_of(case: perturb.Case) -> str:
    conflicts = {"Conflict" in (span.label or "") for span in case.spans}
    return "both" if len(conflicts) > 1 else "only a conflict" if True in conflicts else "only added content"


def table(data: Path) -> str:
    scores = data / "ragtruth/lettucedetect_scores.csv"
    detectors = [f"recorded file={scores} column={name} name={name} high=unsupported" for name in CHECKPOINTS]
    with tempfile.TemporaryDirectory() as folder:
        run = perturb.run(data=path_of(data, "QA"), kinds="natural", n="all", detectors=detectors, out=folder)
    counts = defaultdict(list)  # by row of the table, for each checkpoint
    for result in run.summary["results"]:
        counts["all real hallucinations"].append((result["caught"], result["eligible"]))
    for result in run.summary["by_size"]:
        counts[f"of {result['band']} characters"].append((result["caught"], result["eligible"]))
    errors = [case for case in run.cases if case.expect == "flag"]
    for name in CHECKPOINTS:
        caught = {case["id"] for case in run.show(detector=name, only="caught")}
        for sort in ("only added content", "only a conflict", "both"):
            ids = {case.id for case in errors if type_of(case) == sort}
            counts[f"with {sort}"].append((len(ids & caught), len(ids)))
    for detector in run.summary["detectors"]:
        counts["good answers flagged"].append((detector["false_alarms"]["count"], detector["false_alarms"]["n"]))
    rows = [[name, *(f"{count}/{n}, {count / n:.0%}" for count, n in cells)] for name, cells in counts.items()]
    return markdown(["caught", *(f"`{name}`, recorded" for name in CHECKPOINTS)], rows)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    print(table(data))


if __name__ == "__main__":
    main()
