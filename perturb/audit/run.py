"""A saved run, as the API hands it out."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from math import isfinite
from pathlib import Path
from typing import Any

from perturb.audit import validation
from perturb.audit.handover import gate_settings, with_choice
from perturb.audit.keywords import takes
from perturb.audit.outputs import PathLike, write_output
from perturb.errors import BadInput, Unavailable
from perturb.options import Costs, Gate, Scoring
from perturb.paths import write_atomically
from perturb.records import Case, Input, Side, Verdict
from perturb.report import formats
from perturb.report.blocks import with_folder
from perturb.report.cases import CaseFilter, case_records, chosen_declines
from perturb.report.escape import csv_text
from perturb.report.frame import case_frame, summary_frame
from perturb.report.wording import comparison
from perturb.report.wording.summary import worded
from perturb.scoring.plan import blind_id, is_absent, jobs
from perturb.stats import ranking
from perturb.stats.combining import combined
from perturb.stats.curve import Curve, curves_of
from perturb.stats.decide.decision import decide
from perturb.stats.decide.record import Decision, NoDecision
from perturb.stats.gate.checks import checks
from perturb.stats.gate.ruling import Check
from perturb.stats.gate.stopping import so_far
from perturb.stats.summary import Summary, summarise
from perturb.stats.table import RunTable, State
from perturb.store.contents import Contents
from perturb.store.folder import SUMMARY, Folder


@dataclass(frozen=True)
class Run:
    """One audit. Reading it loads no model and changes no file."""

    path: Path
    _contents: Contents = field(repr=False)
    _baseline: "Run | None" = field(default=None, repr=False)
    _gate_was_asked: bool = field(default=False, repr=False)  # A gate that is only remembered sets no exit status.

    @cached_property
    def _table(self) -> RunTable:
        """The run with its combinations, and only as far as it went if it stopped early."""
        contents, look = combined(self._contents), self._contents.manifest.stopped_early
        return RunTable(so_far(contents, look) if look else contents)

    @cached_property
    def _curves(self) -> dict[str, Curve]:
        return curves_of(self._table)

    @cached_property
    def _figures(self) -> Summary:
        return summarise(self._table, self._curves)

    @cached_property
    def _checks(self) -> list[Check] | None:
        gate, baseline = self._contents.manifest.gate, self._baseline
        if gate.baseline is not None and baseline is None:
            with suppress(BadInput):  # It has been moved, so the gate cannot tell.
                baseline = load_run(self.path / gate.baseline)
        return (
            checks(gate, self._table, self._figures.detectors, baseline._table if baseline else None) if gate else None
        )

    @cached_property
    def _decision(self) -> Decision | NoDecision | None:
        costs = self._contents.manifest.costs
        decision = decide(self._table, costs) if costs else None
        if isinstance(decision, Decision):
            return decision.model_copy(update={"toml": gate_settings(self._contents, decision)})
        return decision

    def _worded(self, figures: Summary, no_text: bool | None) -> Summary:
        part = "decision" if isinstance(self._decision, Decision) else "no_decision"
        whole = figures.model_copy(update={"gate": self._checks, part: self._decision})
        return worded(whole, no_text=self._contents.manifest.no_text if no_text is None else no_text)

    @cached_property
    def _summary(self) -> Summary:
        return self._worded(self._figures, no_text=False)

    def _repr_html_(self) -> str:
        return formats.for_a_notebook(self._worded(self._figures, None))

    @property
    def cases(self) -> list[Case]:
        return list(self._contents.cases)

    @property
    def varied(self) -> list[Case]:
        """The cases that `--vary` made. Each has `base_id`, `factor` and `level` too."""
        return list(self._contents.varied)

    @property
    def manifest(self) -> dict[str, Any]:
        return self._contents.manifest.as_json()

    @property
    def summary(self) -> dict[str, Any]:
        """The figures, as in `summary.json`."""
        return self._summary.model_dump(mode="json")

    @property
    def tables(self) -> Path:
        """The folder of `report.html`, `report.md` and `report.csv`."""
        return self._contents.manifest.tables_of(self.path)

    @property
    def failures(self) -> list[str]:
        """Why the audit is incomplete or its gate is shut. It is empty when all is well."""
        asked = self._summary.gate if self._gate_was_asked else None
        return self._summary.incomplete + [f"{c.detector}, {c.name}: {c.message}" for c in asked or () if not c.passed]

    @property
    def exit_status(self) -> int:
        return 3 if self._summary.incomplete else 1 if self.failures else 0

    def table(self, *, counts: bool = False) -> Any:
        """Return the first screen's table as a pandas frame of rates. With `counts`, each has `caught` and `of` too."""
        return summary_frame(self._summary, counts=counts)

    def frame(self, *, untouched: bool = False) -> Any:
        """Return a pandas frame with a row for each case and detector. `untouched` gives the good answers instead."""
        return case_frame(self._table.good if untouched else self._table.cases, self._contents.manifest.data)

    def errors(self, detector: str) -> list[str]:
        """Return the distinct messages of a detector's failed calls."""
        validation.check_names("detector", [detector], self._table.manifest.detector_names)
        table, at = self._table.everything, self._table.everything.position(detector)
        return list(dict.fromkeys(verdict.error for verdict in table.verdicts[at][table.states[at] == State.FAILED]))

    def verdict(self, detector: str, case_id: str, side: Side) -> Verdict | None:
        """Return None for a text that is not scored yet, and for a twin that has no recorded score."""
        validation.check_names("detector", [detector], self._table.manifest.detector_names)
        verdict = self._table.contents.verdicts[detector].get((case_id, side))
        return None if verdict and side == "twin" and is_absent(verdict) else verdict

    def _changed(self, **fields: Any) -> "Run":
        return replace(self, _contents=self._contents.changed(**fields))

    def with_thresholds(self, thresholds: Mapping[str, float]) -> "Run":
        """Return the same scores, flagged at other thresholds, by detector."""
        manifest = self._contents.manifest
        validation.check_names("detector in --threshold:", thresholds, manifest.detector_names)
        if wrong := [name for name, threshold in thresholds.items() if not isfinite(threshold)]:
            raise BadInput(f"The threshold of {wrong[0]} must be a finite number.")
        return self._changed(detectors=manifest.with_thresholds(thresholds).detectors)

    def by(self, columns: Sequence[str] | str) -> "Run":
        """Return the same scores, broken down by these columns of the data too."""
        return replace(self, _contents=validation.with_columns(self._contents, Scoring.among({"by": columns}).by))

    def combine(self, combinations: Sequence[str] | str) -> "Run":
        """Return the same scores, with derived detectors such as "any regex nli" too."""
        manifest, specs = self._contents.manifest, Scoring.among({"combine": combinations}).combine
        return self._changed(
            combinations=validation.combinations(manifest.combinations, specs, manifest.detector_names)
        )

    @takes(Gate)
    def with_gate(self, **options: Any) -> "Run":
        """Return the same scores, held to this gate in place of any that the run remembers."""
        if not (gate := Gate.among(options)):
            return self
        baseline, manifest = None if gate.baseline is None else as_run(gate.baseline), self._table.manifest
        validation.check_gate(gate, manifest.kinds, manifest.detector_names)
        if baseline and manifest.detectors:
            validation.check_comparable(baseline._table.scored, manifest.detector_names)
        named = replace(gate, baseline=baseline and str(baseline.path.resolve()))
        return replace(self._changed(gate=named), _baseline=baseline, _gate_was_asked=True)

    @takes(Costs)
    def with_costs(self, **options: Any) -> "Run":
        """Return the same scores, with a decision in the summary. Without the two costs, the run's own are used."""
        manifest, costs = self._contents.manifest, Costs.among(options)
        if manifest.costs and costs.miss_cost is None and costs.alarm_cost is None:
            costs = replace(
                manifest.costs, **{name: value for name, value in vars(costs).items() if value not in (None, {})}
            )
        if not costs or costs == manifest.costs:
            return self
        kinds = [kind for kind in manifest.kinds if len(self._table.kinds[kind.name])]
        validation.check_costs(costs, kinds, manifest.detector_names)
        changed = self._changed(costs=costs)
        vars(changed)["_table"] = self._table  # Costs have no part in it.
        return changed

    @takes(Costs)
    def decide(self, **options: Any) -> dict[str, Any]:
        """Return what to run, for these costs or else for those that the run was given."""
        run = self.with_costs(**options)
        if lack := run._summary.no_decision:
            message = with_folder(lack.text, self.path)
            raise BadInput(message) if lack.lacks == "error rate" else Unavailable(message)
        if not (run._summary.decision and isinstance(run._decision, Decision)):
            raise BadInput(validation.COSTS_NEEDED)
        return run._summary.decision.model_dump(mode="json") | {"toml": run._decision.toml}

    def report(
        self,
        *,
        format: str = "table",
        out: PathLike | None = None,
        no_text: bool | None = None,
        full: bool = False,
        force: bool = False,
    ) -> str:
        """Return the report as table, md, csv, json, html or junit. Also write it to `out`, if given."""
        validation.check_names("format", [format], formats.FORMATS)
        no_text = self._contents.manifest.no_text if no_text is None else no_text
        if format == "html":
            text = self._page(no_text)
        else:
            summary = self._worded(self._figures, no_text) if no_text else self._summary
            text = formats.render(format, summary, folder=str(self.path), full=full)
        if out is not None:
            write_output(out, format, text, force=force)
        return text

    def _page(self, no_text: bool) -> str:
        """The page opens at the thresholds of any decision, so that it does not contradict its own advice."""
        from perturb.report.page.render import page

        shown = self
        if isinstance(self._decision, Decision) and self._decision.choice.thresholds:
            shown = Run(self.path, with_choice(self._contents, self._decision.choice))
        return page(
            self._worded(shown._figures, no_text), shown._table, shown._curves, folder=str(self.path), no_text=no_text
        )

    def show(
        self,
        case_id: str | None = None,
        *,
        kind: str | None = None,
        detector: str | None = None,
        size: str | None = None,
        only: str | None = None,
        level: str | None = None,
        limit: int | None = None,
    ) -> list[dict[str, Any]]:
        """Return cases with every detector's verdicts. `only` is missed, caught, errors, false-alarms or twins-flagged.

        `level` chooses those behind a row of `by_factor`, as "position=last". A factor alone gives all its levels.
        """
        tables = CaseFilter(case_id, kind, detector, size, only, level).apply(self._table)
        return list(islice(chain.from_iterable(case_records(self._table, table) for table in tables), limit))

    def count(self, case_id: str | None = None, **filters: str | None) -> int:
        """Return how many cases `show` has for the same arguments."""
        return sum(map(len, CaseFilter(case_id, **filters).apply(self._table)))

    def declined(self, item_id: str | None = None, *, kind: str | None = None) -> list[dict[str, Any]]:
        """Return why kinds made no case of answers, as in `declines.jsonl`."""
        chosen = chosen_declines(self._contents, Folder(self.path).declines(), item_id, kind)
        return [decline.model_dump(mode="json") for decline in chosen]

    def export(self, *, out: PathLike | None = None, blind: bool = False, force: bool = False) -> str:
        """Return each distinct text with an id, as JSON lines. Also write them to `out`, as CSV if it ends in .csv.

        The order is that of the texts' hashes, so it does not tell which are edits.
        """
        inputs = [job.input for job in sorted(jobs(self._contents.everything), key=lambda job: job.key)]
        rows = [text.model_dump(mode="json") | {"id": blind_id(text) if blind else text.id} for text in inputs]
        if is_csv := Path(out or "").suffix.lower() == ".csv":
            cells = (
                [json.dumps(v, ensure_ascii=False) if isinstance(v, list) else v for v in row.values()] for row in rows
            )
            text = csv_text([list(Input.model_fields), *cells])
        else:
            text = "".join(json.dumps(row) + "\n" for row in rows)
        if out is not None:
            write_output(out, "csv" if is_csv else "jsonl", text, force=force)
        return text

    def compare(self, other: "Run | PathLike | None" = None) -> dict[str, Any]:
        """Set this run's detectors against each other, or `other` against this run."""
        if not self._table.scored:
            raise BadInput("No detector has scored this run. Add one with `perturb score RUN --detector regex`.")
        if other is None:
            compared = ranking.within(self._table, self._figures.ranking)
        else:
            second = as_run(other)._table
            validation.check_comparable(self._table.scored, second.scored)
            if not (compared := ranking.between(self._table, second)).differences:
                raise BadInput("The runs have no kind of case in common. Make both with the same --kind.")
        return compared.model_dump(mode="json") | {"notices": comparison.notices(compared)}


def save_reports(run: Run) -> None:
    """Write `summary.json`, which holds neither a gate nor a decision, and the reports, which hold both."""
    figures = worded(run._figures, no_text=run._contents.manifest.no_text)
    write_atomically(run.path / SUMMARY, formats.render("json", figures))
    run.tables.mkdir(parents=True, exist_ok=True)
    for name in ("html", "md", "csv"):
        write_atomically(run.tables / f"report.{name}", run.report(format=name))


def load_run(path: PathLike) -> Run:
    """Open a saved run."""
    return Run(Path(path), Folder(path).read())


def as_run(run: Run | PathLike) -> Run:
    return run if isinstance(run, Run) else load_run(run)


def folder_of(run: Run | PathLike) -> Folder:
    return Folder(run.path if isinstance(run, Run) else run)
