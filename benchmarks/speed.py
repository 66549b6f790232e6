"""The figures of docs/evidence.md, side by side. Run it with nothing else running.

python benchmarks/speed.py qa_test.parquet [--n 2 | --sweep 6] [--only lettuce --only nli ...]
"""

import json
import logging
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import click

import perturb
from perturb.data.load import load
from perturb.paths import cache_folder
from perturb.scoring.spec import prepare
from perturb.store.folder import Folder

ROOT = Path(__file__).resolve().parent.parent
PERTURB = str(Path(sys.executable).with_name("perturb"))
LATENCY, CONCURRENCY = 0.2, 32
Rows = Iterator[tuple[str, str]]


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def in_new_process(*words: object) -> tuple[float, float]:
    """Seconds, and peak memory in GB. GNU time's way, since a child of this process would inherit its peak."""
    probe = "import resource as r, subprocess as s, sys, time; t = time.perf_counter(); "
    probe += "s.run(sys.argv[1:], check=True, capture_output=True); "
    probe += "print(time.perf_counter() - t, r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9)"
    seconds, memory = subprocess.check_output([sys.executable, "-c", probe, *map(str, words)]).split()
    return float(seconds), float(memory)


def against_plain(data: str, n: int | None, build: Callable[[], Any], specs: dict[str, str]) -> Rows:
    """Both sides load their model on the clock. Ours also keeps the run and writes its reports."""
    runs = {name: perturb.generate(data=data, kinds="all", n=n, out=name.replace(" ", "-")) for name in specs}
    info = prepare(next(iter(specs.values()))).info
    contents = Folder(next(iter(runs.values())).path).read()
    slots = [(case, side) for case in contents.asked_of(info) for side in case.sides_with_twin]
    base, scores = timed(lambda: [*map(build(), (case.input(side) for case, side in slots))])
    distinct = len({case.input(side).key for case, side in slots})
    for name, spec in specs.items():
        seconds, run = timed(lambda: perturb.score(runs[name], detectors=spec))  # noqa: B023
        verdicts = [run.verdict(info.name, case.id, side) for case, side in slots]
        gap = max(abs(verdict.score - score) for verdict, score in zip(verdicts, scores, strict=True))
        calls = f"{distinct} of {len(slots)} calls; scores within {gap:.0e}"
        yield name, f"{base / seconds:.2f}x: {seconds:.0f} s against {base:.0f} s; {calls}"
        if info.name == "lettuce":
            own = {
                case.input(side).key: verdict for (case, side), verdict in zip(slots, verdicts, strict=True)
            }.values()
            rate = (
                sum(modernbert_flop(verdict.tokens) for verdict in own) / sum(verdict.seconds for verdict in own) / 1e9
            )
            yield (
                f"{name}, arithmetic",
                f"{rate:.0f} GFLOP/s, {rate / matmul_rate():.0%} of the best fp32 matrix product",
            )
    again, _ = timed(
        lambda: perturb.run(data=data, kinds="all", n=n, detectors=spec, max_calls=0, out=f"{info.name}-again")
    )
    left = perturb.load_run(f"{info.name}-again").summary["detectors"][0]["unscored"]
    yield f"{info.name}, again", f"{again:.1f} s with no call allowed, and {left} texts left unscored"


def modernbert_flop(tokens: int) -> float:
    """22 layers of width 768; every third attends to all tokens, the others to 128."""
    dense = 22 * (4 * 768 * 768 + 3 * 768 * 1152) + 768 * 768
    return 2 * tokens * (dense + 2 * 768 * (8 * tokens + 14 * min(tokens, 128)))


def matmul_rate() -> float:
    import torch

    from perturb_detectors.models import _use_onednn

    layer, x = torch.nn.Linear(768, 2304), torch.randn(512, 768)
    _use_onednn(layer)
    with torch.inference_mode():
        best = min(timed(lambda f=f: [f(x) for _ in range(20)])[0] for f in [layer, lambda x: x @ layer.weight.T] * 3)
    return 20 * 2 * 512 * 768 * 2304 / best / 1e9


def lettuce(data: str, n: int | None) -> Rows:
    import baselines

    folder = baselines.stand_in_checkpoint(Path("modernbert").resolve())
    spec = f"lettuce model={folder} context=joined"  # as the plain loop calls it
    specs = {"lettuce": spec, "lettuce onnx": f"{spec} backend=onnx"}
    yield "lettuce onnx, export", f"{timed(prepare(specs['lettuce onnx']).detector.load)[0]:.0f} s, once"
    yield from against_plain(data, n, lambda: baselines.plain_lettuce(folder), specs)


def nli(data: str, n: int | None) -> Rows:
    import baselines

    return against_plain(data, n, baselines.plain_nli, {"nli": "nli"})


def logprob(data: str, n: int | None) -> Rows:
    import baselines

    return against_plain(data, n, baselines.plain_logprob, {"logprob": "logprob"})


def judge(data: str, n: int | None) -> Rows:
    sys.path.append(str(ROOT))
    from tests.server import MockServer

    run = perturb.generate(data=data, kinds="all", n=100, out="judge")
    with MockServer() as server:
        server.script[0].delay = LATENCY
        spec = f"judge url={server.url} model=mock concurrency={CONCURRENCY}"
        whole, _ = in_new_process(PERTURB, "score", run.path, "--detector", spec)
        calls, busy = len(server.times), server.times[-1] - server.times[0] + LATENCY
    ideal = calls * LATENCY / CONCURRENCY
    yield (
        "judge",
        f"{ideal / busy:.0%} of the ideal rate over {calls} calls; {ideal / whole:.0%} with start-up and reports",
    )


def generating(data: str, n: int | None) -> Rows:
    """Each side in a new process, so that neither finds the other's words already looked up."""
    start = f"""if True:
        import time
        from perturb.data.load import load
        from perturb.edits.catalogue import catalogue
        from perturb.edits.generate import make_cases
        from perturb.facts.pipeline import pipeline
        corpus, kinds, nlp = load({data!r})[0], catalogue(), pipeline()
        clean = [item for item in corpus if not item.hallucinated]
        texts = list(dict.fromkeys(text for item in clean for text in (item.answer, *item.passages)))
        started = time.perf_counter()
    """
    ours, spacy = (
        float(
            subprocess.check_output([sys.executable, "-c", f"{start}    {work}; print(time.perf_counter() - started)"])
        )
        for work in ("make_cases(corpus, corpus.entries, kinds, n=None, seed=0)", "list(nlp.pipe(texts))")
    )
    yield "generating every kind", f"{ours / spacy:.2f}x spaCy's parse: {ours:.1f} s against {spacy:.1f} s"


def starting(data: str, n: int | None) -> Rows:
    commands = ([PERTURB, "--help"], [sys.executable, "-c", "import click"])
    ours, floor = (median(in_new_process(*words)[0] for _ in range(15)) for words in commands)
    yield "perturb --help", f"{ours / floor:.2f}x importing click: {ours * 1000:.0f} ms against {floor * 1000:.0f} ms"


def copies(data: str) -> Iterator[str]:
    """The clean answers over and over, each round with its own ids and sources, so that no text repeats."""
    clean = [item for item in load(data)[0] if not item.hallucinated]
    for number, item in zip(count(), cycle(clean)):
        mark = f" (Copy {number // len(clean)}.)"
        row = {"id": number, "question": item.question, "passages": [text + mark for text in item.passages]}
        yield json.dumps(row | {"answer": item.answer}) + "\n"


def scale(data: str, n: int | None) -> Rows:
    results = []
    for answers in (360, 3_600):
        with Path("many.jsonl").open("w") as file:
            file.writelines(islice(copies(data), answers))
        words = ["--data", "many.jsonl", "--kind", "all", "--n", "all", "--per-answer", 5, "--detector", "regex"]
        seconds, memory = in_new_process(PERTURB, "run", *words, "--out", f"n{answers}")
        cases = sum(kind["cases"] for kind in json.loads(Path(f"n{answers}/manifest.json").read_text())["kinds"])
        results.append(seconds)
        yield f"{cases:,} cases with regex", f"{seconds:.0f} s ({seconds / results[0]:.1f}x), {memory:.2f} GB"


def large_file(data: str, n: int | None) -> Rows:
    with Path("large.jsonl").open("w") as file:
        rows = copies(data)
        while file.tell() < 1e9:
            file.writelines(islice(rows, 1000))
    seconds, memory = in_new_process(PERTURB, "run", "--data", "large.jsonl", "--detector", "regex", "--out", "large")
    yield "--n 100 from a 1 GB file", f"{seconds:.0f} s, {memory:.2f} GB"


MEASURES = {m.__name__: m for m in (starting, generating, judge, lettuce, nli, logprob, scale, large_file)}


@click.command()
@click.argument("data", type=click.Path(exists=True, resolve_path=True))
@click.option("--n", default=2, help="Answers for each kind, where a model runs.")
@click.option("--sweep", type=int, help="In place of --n: every kind of every answer, on so many random answers.")
@click.option("--only", multiple=True, type=click.Choice(list(MEASURES)))
def main(data: str, n: int | None, sweep: int | None, only: tuple[str, ...]) -> None:
    from perturb.facts.pipeline import pipeline

    pipeline()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path("spacy").symlink_to(cache_folder() / "spacy")
        os.environ["PERTURB_CACHE"] = scratch  # cold
        if sweep:
            rows = (item.model_dump_json() + "\n" for item in random.Random(0).sample(list(load(data)[0]), sweep))
            Path("sweep.jsonl").write_text("".join(rows), encoding="utf-8")
            data, n = "sweep.jsonl", None
        print("| measure | result |\n|---|---|")
        for name in only or MEASURES:
            for label, result in MEASURES[name](data, n):
                print(f"| {label} | {result} |", flush=True)


if __name__ == "__main__":
    main()
