"""`run`, `generate` and `score`. Their options mirror the command line's flags."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from perturb.audit.making import Request, cases_for
from perturb.audit.run import PathLike, Run, gate_of
from perturb.audit.scoring import DEFAULT_DETECTORS, Lineup, Scorer, estimates
from perturb.data.load import Data
from perturb.edits.kind import Kind
from perturb.errors import BadInput, PerturbError, unknown
from perturb.paths import cache_folder
from perturb.scoring.spec import DetectorLike
from perturb.stats.gate import Gate
from perturb.store.folder import Contents, Folder
from perturb.store.manifest import Manifest

Kinds = Sequence[str | Kind] | str | None
Detectors = Sequence[DetectorLike] | str | None


def generate(
    *,
    out: PathLike,
    kinds: Kinds = None,
    data: Data | None = None,
    n: int | str | None = 100,
    seed: int = 0,
    per_answer: int = 1,
    columns: Mapping[str, str] | None = None,
    task: str | None = None,
    skip_bad_rows: bool = False,
    progress: bool = False,
) -> Run:
    """Make the cases, and score nothing."""
    request, folder = Request(data, kinds, n, seed, per_answer, columns, task, skip_bad_rows), Folder(out)
    contents, new = cases_for(request, folder, strict=False, progress=progress)
    if new:
        with folder.writing():
            _begin(folder, contents)
    return Run(folder.path, contents)


def run(
    *,
    kinds: Kinds = None,
    detectors: Detectors = None,
    data: Data | None = None,
    n: int | str | None = 100,
    seed: int = 0,
    out: PathLike | None = None,
    per_answer: int = 1,
    columns: Mapping[str, str] | None = None,
    task: str | None = None,
    skip_bad_rows: bool = False,
    cache: bool = True,
    max_calls: int | None = None,
    scheduler: str | None = None,
    min_catch: Mapping[str, float] | None = None,
    max_false_alarms: float | None = None,
    baseline: Run | PathLike | None = None,
    drop: Sequence[str] | str = (),
    no_text: bool = False,
    progress: bool = False,
) -> Run:
    """Make the cases, score them and write the tables. An `out` that holds the same run is resumed."""
    request = Request(data, kinds, n, seed, per_answer, columns, task, skip_bad_rows)
    gate = gate_of(min_catch, max_false_alarms, baseline)
    lineup = _lineup(detectors, None, (), strict=bool(gate))
    folder = None if out is None else Folder(out)
    # A run that exists is held from before it is read; a new one gets its folder only once its input is known good.
    held = folder is not None and folder.holds_a_run
    with folder.writing() if folder and held else nullcontext():
        contents, new = cases_for(request, folder, strict=bool(gate), progress=progress)
        gate.check_kinds(contents.manifest.kinds)
        drop = _names(drop)
        kept = [info.name for info in contents.manifest.detectors if info.name not in drop]
        gate.check_baseline(contents.cases, [*kept, *(prepared.info.name for prepared in lineup.ready)])
        lineup.check_names(contents, drop)
        folder = folder or _new_folder()
        with nullcontext() if held else folder.writing():
            if new:
                _begin(folder, contents)
            folder.drop_detectors(contents, drop)
            scorer = Scorer(folder, contents, cache=cache, max_calls=max_calls, scheduler=scheduler, progress=progress)
            return _finish(scorer, lineup, gate, no_text=no_text)


def score(
    run: Run | PathLike,
    *,
    detectors: Detectors = None,
    drop: Sequence[str] | str = (),
    cache: bool = True,
    max_calls: int | None = None,
    scheduler: str | None = None,
    no_text: bool = False,
    progress: bool = False,
) -> Run:
    """Take the detectors in `drop` out of a run, and add others. With none to add: resume, and retry what failed."""
    folder = Folder(run.path if isinstance(run, Run) else run)
    manifest, drop = folder.manifest(), _names(drop)
    for name in (name for name in drop if not manifest.detector(name)):
        raise unknown("detector to drop:", name, (info.name for info in manifest.detectors))
    lineup = _lineup(detectors, manifest, drop, strict=False)
    with folder.writing():
        contents = folder.read()
        lineup.check_names(contents, drop)
        folder.drop_detectors(contents, drop)
        scorer = Scorer(folder, contents, cache=cache, max_calls=max_calls, scheduler=scheduler, progress=progress)
        return _finish(scorer, lineup, Gate(), no_text=no_text)


def dry_run(
    request: Request | None,
    out: PathLike | None,
    *,
    detectors: Detectors,
    drop: Sequence[str],
    cache: bool,
    scheduler: str | None,
) -> dict[str, Any]:
    """What `run` (with a request) or `score` (without) would do. It calls no detector and writes no run."""
    folder = None if out is None else Folder(out)
    contents = cases_for(request, folder, strict=False, progress=True)[0] if request else Folder(out or "").read()
    lineup = _lineup(detectors, None if request else contents.manifest, drop, strict=False)
    lineup.check_names(contents, drop)
    contents.drop_detectors(drop)
    return {
        "cases": len(contents.cases),
        "detectors": [one.model_dump() for one in estimates(contents, lineup, cache=cache, scheduler=scheduler)],
        "cache": str(cache_folder()) if cache else None,
    }


def _names(names: Sequence[str] | str) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _lineup(detectors: Detectors, manifest: Manifest | None, drop: Sequence[str], *, strict: bool) -> Lineup:
    if detectors:
        listed = detectors if isinstance(detectors, Sequence) and not isinstance(detectors, str) else [detectors]
        return Lineup.of((recipe, False) for recipe in listed)
    if manifest and manifest.detectors:
        if not drop and not any(info.spec for info in manifest.detectors):
            raise BadInput(
                "This run's detectors were passed from Python. Pass them again, or name one with --detector."
            )
        own = ((info.spec, info.default) for info in manifest.detectors if info.spec and info.name not in drop)
        return replace(Lineup.of(own), resumed=True)
    return Lineup.of((name, not strict) for name in DEFAULT_DETECTORS)


def _new_folder() -> Folder:
    stamp = datetime.now(UTC).strftime("%Y%m%d-%H%M%S")
    for attempt in count(1):
        path = Path("runs") / (stamp if attempt == 1 else f"{stamp}-{attempt}")
        try:
            path.mkdir(parents=True)
            break
        except FileExistsError:
            continue
        except OSError as error:
            raise BadInput(f"Cannot make {path} ({error.strerror}). Name another folder with --out.") from error
    return Folder(path)


def _begin(folder: Folder, contents: Contents) -> None:
    if folder.has_cases:
        raise BadInput(f"Another process has just begun a run in {folder.path}. Use another --out.")
    folder.write_manifest(contents.manifest)  # first, so that the folder is known as a run whenever we die
    folder.write_cases(contents.cases)


def _finish(scorer: Scorer, lineup: Lineup, gate: Gate, *, no_text: bool) -> Run:
    path = scorer.folder.path
    try:
        scorer.score(lineup)
    except (PerturbError, KeyboardInterrupt) as error:
        how = "Add the corrected --detector to" if isinstance(error, BadInput) else "Go on with"
        error.add_note(f"What was scored is saved in {path}. {how} `perturb score {path}`.")
        if isinstance(error, PerturbError):
            Run(path, scorer.contents)._save(no_text=no_text)
        raise
    try:
        done = Run(path, scorer.contents, gate)
        done._save(no_text=no_text)
    except BadInput:  # a baseline that cannot be compared must not cost the run its tables
        Run(path, scorer.contents)._save(no_text=no_text)
        raise
    return done
