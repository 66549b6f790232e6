"""The cost of the choice that `label` and `decide` lead to, against the labels spent.

    python -m benchmarks.choosing DATA [--trials 100]

DATA is the folder of reference data. Each trial splits a set's sources into a pool and the rest, hides the pool's
labels, and reveals those that are asked for. The choice is then scored on the rest.
"""

import logging
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

import perturb
from benchmarks.choosing.checkers import PANEL
from perturb.options import Costs
from perturb.stats.decide.choosing import Choice, choose, is_settled
from perturb.stats.decide.pool import Pool
from perturb.stats.table import EDITED, RunTable, Table

SETS = {  # each with the least size of its pool
    "QA": ("ragtruth/qa_dev.parquet", 250),
    "news": ("shapes/news.jsonl", 250),
    "records": ("shapes/records.jsonl", 200),
    "panel": ("ragtruth/qa_test.parquet", 250),
    "chat": ("shapes/chat.jsonl", 200),
}
RECORDED = ("lettucedetect", "lexical", "numeric", "names", "embedding", "entailment")
BUDGETS, MAIN_BUDGET = (25, 50, 100, 200), 50


def scored_set(data: Path, name: str) -> RunTable:
    """The recorded panel has no scores for edits."""
    scores = data / "ragtruth/panel_scores.csv"
    recorded = [f"recorded file={scores} column={column} name={column} high=unsupported" for column in RECORDED]
    options = {"kinds": "natural", "detectors": recorded}
    if name != "panel":
        options = {"kinds": "numbers,negation,insertion", "detectors": PANEL}
    with tempfile.TemporaryDirectory() as folder:
        return perturb.run(data=data / SETS[name][0], n="all", out=folder, **options)._table


def hidden(run: RunTable, items: set[str]) -> RunTable:
    """Return the run that these answers would give if the data had no labels."""
    answers = [case for case in run.answers.cases if case.item_id in items]
    untouched = [case.model_copy(update={"expect": "pass", "hallucinated": None}) for case in answers]
    edits = [case for case in run.contents.cases if case.paired and case.item_id in items]
    data = run.manifest.data.model_copy(update={"items": len(items), "hallucinated": 0, "unlabelled": len(items)})
    kinds = tuple(kind for kind in run.manifest.kinds if kind.paired)
    return RunTable(replace(run.contents.changed(data=data, kinds=kinds), cases=edits, untouched=untouched))


def labelled_pools(pool: Pool, truth: np.ndarray, rng: np.random.Generator) -> Iterator[tuple[str, int, Pool]]:
    """Yield the pool after each budget of labels. Chosen ones are asked for in rounds of five."""
    order, chosen = rng.permutation(len(truth)), pool
    for budget in BUDGETS:
        yield "random", budget, replace(pool, labels=np.where(order < budget, truth, np.nan))
        while chosen.errors + chosen.supported < budget and (rows := chosen.next_to_label(5, set())):
            labels = chosen.labels.copy()
            labels[rows] = truth[rows]
            chosen = replace(chosen, labels=labels)
        yield "chosen", budget, chosen


def cost_of(flagged: np.ndarray, truth: np.ndarray, miss_cost: float) -> np.ndarray:
    return miss_cost * (~flagged @ truth) + flagged @ (1 - truth)


def best_single(fitted_on: Table, scored_on: Table, miss_cost: float) -> float:
    """Return the cost, on some answers, of the one checker and threshold that are cheapest on others."""
    options = []
    for fitted, scored in zip(fitted_on.scores[:, :, EDITED], scored_on.scores[:, :, EDITED], strict=True):
        thresholds = np.r_[-np.inf, np.unique(fitted)]
        costs = cost_of(fitted > thresholds[:, None], labels_of(fitted_on), miss_cost)
        options.append((costs.min(), cost_of(scored > thresholds[costs.argmin()], labels_of(scored_on), miss_cost)))
    return min(options)[1]


def labels_of(answers: Table) -> np.ndarray:
    return np.array([case.hallucinated for case in answers.cases], dtype=float)


def flags_of(choice: Choice, answers: Table) -> np.ndarray:
    candidate, stop = choice.winner.candidate, choice.winner.stop
    if not candidate.detectors:
        return np.full(len(answers), bool(candidate.catch[0]))
    return candidate.outcomes(answers, candidate.thresholds[stop].tolist()).flagged


def trial(run: RunTable, size: int, seed: int) -> Iterator[tuple[tuple[str, str], dict[str, float]]]:
    """Yield the figures of each way to choose, at each price of a miss."""
    answers, rng = (
        run.answers.take([case.hallucinated is not None for case in run.answers.cases]),
        np.random.default_rng(seed),
    )
    sources = np.unique([case.group or case.source_id for case in answers.cases], return_inverse=True)[1]
    order = rng.permutation(sources.max() + 1)
    in_pool = np.isin(sources, order[: np.searchsorted(np.bincount(sources)[order].cumsum(), size) + 1])
    rest, truth, rate = answers.take(~in_pool), labels_of(answers.take(~in_pool)), labels_of(answers).mean()
    unlabelled = hidden(run, {case.item_id for case in answers.cases[in_pool]})
    pool = Pool.of(unlabelled)
    ways = [("edits alone", pool, {"mix": {"edits": 1}, "error_rate": rate})] if len(unlabelled.cases) else []
    for way, budget, labelled in labelled_pools(pool, labels_of(answers.take(in_pool)), rng):
        ways.append((f"{budget} {way}", labelled, {"error_rate": rate}))
        ways += [(f"{budget} {way}, rate estimated", labelled, {})] if budget == MAIN_BUDGET else []
    for price, miss_cost in (("break-even", (1 - rate) / rate), ("20 to 1", 20)):
        best, hindsight = (best_single(fitted_on, rest, miss_cost) for fitted_on in (answers, rest))
        trivial = min(miss_cost * truth.sum(), (1 - truth).sum())
        yield (
            (price, "no labels, no checker"),
            {"cost": trivial, "best": best, "hindsight": hindsight, "size": len(rest)},
        )
        for way, labelled, options in ways:
            figures = {"cost": trivial, "best": best, "hindsight": hindsight, "size": len(rest), "no choice": 1}
            choice = choose(unlabelled, labelled, Costs(miss_cost=miss_cost, alarm_cost=1, **options))
            if isinstance(choice, Choice):
                flagged, members = flags_of(choice, rest), len(choice.winner.candidate.detectors)
                (low, high), caught = choice.winner.intervals[0], flagged @ truth / max(truth.sum(), 1)
                figures |= {"cost": cost_of(flagged, truth, miss_cost), "no choice": 0, "pair": members == 2}
                if members and truth.any():
                    figures |= {"ranges": 1, "held": low <= caught <= high, "width": high - low}
                if way == f"{MAIN_BUDGET} chosen" and is_settled(labelled, choice):
                    figures |= {"settled": 1, "settled cost": figures["cost"], "settled best": best}
            yield (price, way), figures


def table(title: str, totals: dict[str, dict], price: str, figure, digits: str = ".2f") -> None:
    """The mean leaves out chat, whose best cost is near 0."""
    print(f"\n| {title}, {price} | {' | '.join(totals)} | mean without chat |\n|---|{'--:|' * (len(totals) + 1)}")
    for way in dict.fromkeys(way for sums in totals.values() for _, way in sums):
        values = {name: figure(sums[price, way]) for name, sums in totals.items() if (price, way) in sums}
        values = {name: value for name, value in values.items() if np.isfinite(value)}
        averaged = [value for name, value in values.items() if name != "chat"]
        if averaged:
            cells = " | ".join(format(values[name], digits) if name in values else "–" for name in totals)
            print(f"| {way} | {cells} | {np.mean(averaged):{digits.replace('2', '3')}} |")


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--trials", default=100)
@click.option(
    "--first", default=100, help="The first seed. The method was developed on seeds under 100 and from 1000 up."
)
def main(data: Path, trials: int, first: int) -> None:
    logging.disable(logging.WARNING)
    totals = {name: defaultdict(lambda: defaultdict(np.float64)) for name in SETS}
    for name, (_, size) in SETS.items():
        run = scored_set(data, name)
        for seed in range(first, first + trials):
            for key, figures in trial(run, size, seed):
                for figure, value in figures.items():
                    totals[name][key][figure] += value
    np.seterr(invalid="ignore", divide="ignore")
    for price in ("break-even", "20 to 1"):
        table("cost over the best", totals, price, lambda sums: sums["cost"] / sums["best"])
        table("cost over the best in hindsight", totals, price, lambda sums: sums["cost"] / sums["hindsight"])
        table("cost of 100 answers", totals, price, lambda sums: 100 * sums["cost"] / sums["size"], ".1f")
        table("the range holds", totals, price, lambda sums: sums["held"] / sums["ranges"], ".0%")
        table("the range's width", totals, price, lambda sums: sums["width"] / sums["ranges"], ".0%")
        for figure in ("pair", "no choice", "settled"):
            table(figure, totals, price, lambda sums, figure=figure: sums[figure] / trials, ".0%")
        table("cost where settled", totals, price, lambda sums: sums["settled cost"] / sums["settled best"])


if __name__ == "__main__":
    main()
