"""The API's stages. Their keywords are the options of `perturb.options`, and mirror the command line's flags."""

import json
import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from perturb.audit import validation
from perturb.audit.estimating import estimate_for
from perturb.audit.keywords import takes
from perturb.audit.labelling import take_shared_labels
from perturb.audit.lineup import Lineup
from perturb.audit.making import Making
from perturb.audit.outputs import PathLike, write_output
from perturb.audit.run import Run, as_run, folder_of, save_reports
from perturb.audit.sample import load_answers
from perturb.audit.scoring import Scorer
from perturb.audit.writing import answers_to_ask
from perturb.edits.written.prompt import prompt
from perturb.edits.written.types import chosen_types
from perturb.errors import BadInput, PerturbError
from perturb.options import Calling, Costs, Gate, Sampling, Scoring, Selection
from perturb.paths import cache_folder
from perturb.scoring.combination import Combination
from perturb.stats.gate.baseline import cases_to_borrow
from perturb.store.contents import Contents
from perturb.store.folder import Folder


def _sampling(options: dict[str, Any]) -> Sampling:
    unseen = options.get("unseen")
    return Sampling.among(options | {"unseen": unseen.path if isinstance(unseen, Run) else unseen})


def _hold_if_a_run(holding: ExitStack, folder: Folder | None) -> bool:
    """A run that exists is held from before it is read. A new one gets its folder only once its input is known good."""
    if folder and folder.holds_a_run:
        holding.enter_context(folder.writing())
        return True
    return False


@takes(Sampling, Calling)
def generate(*, out: PathLike, by: Sequence[str] | str = (), **options: Any) -> Run:
    """Make the cases, and score nothing."""
    folder = Folder(out)
    with ExitStack() as holding:
        held = _hold_if_a_run(holding, folder)
        making = Making(_sampling(options), Scoring.among(options | {"by": by}), folder, strict=False)
        if not held:
            holding.enter_context(folder.writing())
        making.save(folder)
    return Run(folder.path, making.contents)


@takes(Selection)
def prompts(*, out: PathLike | None = None, force: bool = False, **options: Any) -> str:
    """Return what a writer would be asked, as JSON lines with `id` and `prompt`. Also write them to `out`, if given."""
    selection = _sampling(options)
    types = chosen_types(selection.kinds, selection.errors)
    items = answers_to_ask(load_answers(selection, strict=True)[0], selection)
    text = "".join(
        json.dumps({"id": item.id, "prompt": prompt(item, types, selection.per_answer)}) + "\n" for item in items
    )
    if out is not None:
        write_output(out, "jsonl", text, force=force)
    return text


@takes(Sampling, Scoring, Gate, Costs)
def run(*, out: PathLike | None = None, stop_early: bool = False, **options: Any) -> Run:
    """Make the cases, score them and write the reports. An `out` that holds the same run is resumed."""
    sampling, scoring, gate, costs = (
        _sampling(options),
        Scoring.among(options),
        Gate.among(options),
        Costs.among(options),
    )
    if stop_early and not gate.has_bars:
        raise BadInput("--stop-early stops once a gate's bars are settled. Add --min-catch or --max-false-alarms.")
    baseline = None if gate.baseline is None else as_run(gate.baseline)
    lineup = Lineup.of(scoring, None, strict=bool(gate))
    folder = None if out is None else Folder(out)
    with ExitStack() as holding:
        held = _hold_if_a_run(holding, folder)
        making = Making(sampling, scoring, folder, strict=bool(gate))
        manifest = making.contents.manifest
        names = lineup.names_with(manifest)
        combined = [
            Combination.read(s).name for s in validation.combinations(manifest.combinations, scoring.combine, names)
        ]
        validation.check_gate(gate, manifest.kinds, [*names, *combined])
        validation.check_costs(
            costs, [kind for kind in manifest.kinds if kind.cases or making.awaits_the_writer], names
        )
        if baseline:
            validation.check_baseline(baseline._table, making.contents, [*names, *combined])
        if scoring.labels is not None and not Path(scoring.labels).is_file():
            raise BadInput(f"There is no file of labels at {scoring.labels}. `perturb label` makes it.")
        lineup.plan(making.contents, gated=bool(gate))
        folder = folder or _new_folder()
        if not held:
            holding.enter_context(folder.writing())
        making.save(folder)
        contents, calls_made = making.contents, making.calls_made
        del making  # It holds the data and the declines, which are large.
        if baseline and _borrow(contents, baseline):
            folder.write_manifest(contents.manifest)
            folder.write_cases(contents)
        if scoring.max_calls is not None:
            scoring = replace(scoring, max_calls=scoring.max_calls - calls_made)
        contents.manifest = contents.manifest.changed(costs=costs or contents.manifest.costs)
        if baseline:
            gate = replace(gate, baseline=os.path.relpath(baseline.path, folder.path))
        return _score(Run(folder.path, contents, baseline, bool(gate)), lineup, scoring, gate, stop_early=stop_early)


@takes(Scoring)
def score(run: Run | PathLike, **options: Any) -> Run:
    """Take the detectors in `drop` out of a run, and add others. With none to add, resume it and retry what failed."""
    scoring, folder = Scoring.among(options), folder_of(run)
    folder.check_has_cases()
    manifest = folder.manifest()
    validation.check_names("detector to drop:", scoring.drop, manifest.detector_names)
    lineup = Lineup.of(scoring, manifest, strict=False)
    with folder.writing():
        contents = validation.with_columns(folder.read(), scoring.by)
        validation.combinations((), scoring.combine, lineup.names_with(contents.manifest))
        lineup.plan(contents, gated=False)
        folder.upgrade(contents)
        return _score(Run(folder.path, contents), lineup, scoring, contents.manifest.gate, stop_early=False)


@takes(Sampling, Scoring, Gate, Costs)
def estimate(
    run: Run | PathLike | None = None,
    *,
    scoring: bool = True,
    out: PathLike | None = None,
    stop_early: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Return what `run(...)` or `score(run, ...)` would cost; without `scoring`, what `generate(...)` would.

    It makes no call and writes no run.
    """
    asked, gate, writer = Scoring.among(options), Gate.among(options), None
    if run is None:
        making = Making(_sampling(options), asked, None if out is None else Folder(out), strict=False)
        contents, writer = making.contents, making.writing and making.writing.calls
    else:
        contents = validation.with_columns(folder_of(run).read(), asked.by)
    if gate.baseline is not None:
        _borrow(contents, as_run(gate.baseline))
    lineup = Lineup.of(asked, None if run is None else contents.manifest, strict=False) if scoring else Lineup()
    lineup.plan(contents, gated=bool(gate))
    contents.drop_detectors(lineup.replaced)
    absent = [f"{info.name}: not run: {info.not_run}" for info in lineup.idle if info.not_run]
    return {
        "cases": len(contents.cases),
        "factors": [factor.model_dump(mode="json") for factor in contents.manifest.factors],
        "detectors": [estimate_for(prepared, contents, asked) for prepared in lineup.ready],
        "writer": writer and writer.estimate(),
        "cache": str(cache_folder()) if asked.cache else None,
        "notices": [*contents.manifest.data.notices, *absent],
    }


def _borrow(contents: Contents, baseline: Run) -> bool:
    """Add the baseline's cases that the run needs in order to be compared with it. Return whether there are any."""
    cases = cases_to_borrow(baseline._table, contents)
    lacking = {case.kind for case in cases if not contents.manifest.kind(case.kind)}
    kinds = [kind for kind in baseline._table.manifest.kinds if kind.name in lacking]
    contents.manifest = contents.manifest.changed(borrowed_kinds=(*contents.manifest.borrowed_kinds, *kinds))
    contents.borrowed = [*contents.borrowed, *cases]
    return bool(cases)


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


def _score(run: Run, lineup: Lineup, scoring: Scoring, gate: Gate, *, stop_early: bool) -> Run:
    """The gate is recorded last, so that a run that stops on the way shows no pass from earlier scores."""
    folder, contents = Folder(run.path), run._contents
    take_shared_labels(folder, contents, scoring.labels)
    names, manifest = lineup.names_with(contents.manifest), contents.manifest
    scorer = Scorer(folder, contents, lineup, scoring)
    scorer.update(
        combinations=validation.combinations(
            manifest.combinations, scoring.combine, [*manifest.detector_names, *names]
        ),
        no_text=manifest.no_text if scoring.no_text is None else scoring.no_text,
        stopped_early=None,
        gate=Gate(),
    )
    try:
        if stop_early:
            scorer.score_until_settled(lambda part: replace(run, _contents=part.changed(gate=gate))._checks or [])
        else:
            scorer.score()
    except (PerturbError, KeyboardInterrupt) as error:
        how = "Add the corrected --detector to" if isinstance(error, BadInput) else "Go on with"
        error.add_note(f"What was scored is saved in {run.path}. {how} `perturb score {run.path}`.")
        if isinstance(error, PerturbError):
            save_reports(Run(run.path, folder.read() if scorer.outgoing else contents))
        raise
    scorer.update(
        gate=gate, combinations=validation.combinations(contents.manifest.combinations, (), [*names, *scorer.outgoing])
    )
    save_reports(run)
    return run
