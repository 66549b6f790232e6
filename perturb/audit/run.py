"""A saved run, as the API hands it out."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from perturb.errors import BadInput, unknown
from perturb.paths import write_atomically
from perturb.records import Case, Side, Verdict
from perturb.report import formats
from perturb.report.cases import CaseFilter, case_record
from perturb.stats.compare import Comparison, between, within
from perturb.stats.figures import Summary
from perturb.stats.gate import Gate
from perturb.stats.summary import summarise, with_thresholds
from perturb.store.folder import FILES, SUMMARY, Contents, Folder

PathLike = str | os.PathLike[str]
TABLES = ("html", "md", "csv")


@dataclass(frozen=True)
class Run:
    """One audit. Reading it loads no model and changes no file."""

    path: Path
    _contents: Contents = field(repr=False)
    _gate: Gate = field(default_factory=Gate, repr=False)

    @property
    def cases(self) -> list[Case]:
        return list(self._contents.cases)

    @property
    def manifest(self) -> dict[str, Any]:
        return self._contents.manifest.model_dump(mode="json")

    @cached_property
    def _ungated(self) -> Summary:
        return summarise(self._contents)

    @cached_property
    def _summary(self) -> Summary:
        summary = self._ungated
        if not self._gate:
            return summary
        absent = [f"{d.name} was not run" for d in summary.detectors if d.not_run and d.default and not d.checks]
        absent += ["the demo data stands in for RAGTruth"] * bool(summary.data.fallback)
        checks = self._gate.checks(self._contents, summary)
        return summary.model_copy(update={"gate": checks, "incomplete": summary.incomplete + absent})

    @property
    def summary(self) -> dict[str, Any]:
        """The figures, as in `summary.json`."""
        return self._summary.model_dump(mode="json")

    @property
    def failures(self) -> list[str]:
        """Why the audit is incomplete or its gate is shut. Empty when all is well."""
        shut = [f"{c.detector}, {c.name}: {c.message}" for c in self._summary.gate or () if not c.passed]
        return self._summary.incomplete + shut

    @property
    def exit_status(self) -> int:
        return 3 if self._summary.incomplete else 1 if self.failures else 0

    def verdict(self, detector: str, case_id: str, side: Side) -> Verdict | None:
        if not self._contents.manifest.detector(detector):
            raise unknown("detector", detector, (d.name for d in self._contents.manifest.detectors))
        return self._contents.verdicts[detector].get((case_id, side))

    def with_thresholds(self, thresholds: Mapping[str, float]) -> "Run":
        """The same scores, flagged at other thresholds, by detector."""
        return replace(self, _contents=with_thresholds(self._contents, thresholds))

    def with_gate(
        self,
        *,
        min_catch: Mapping[str, float] | None = None,
        max_false_alarms: float | None = None,
        baseline: "Run | PathLike | None" = None,
    ) -> "Run":
        return replace(self, _gate=gate_of(min_catch, max_false_alarms, baseline))

    def report(self, *, format: str = "table", out: PathLike | None = None, no_text: bool = False) -> str:
        """The report as table, md, csv, json, html or junit; also written to `out`, if given."""
        text = formats.render(format, self._summary, self._contents, no_text=no_text)
        if out is not None:
            write_output(out, text, self._contents)
        return text

    def show(
        self,
        case_id: str | None = None,
        *,
        kind: str | None = None,
        detector: str | None = None,
        size: str | None = None,
        only: str | None = None,
    ) -> list[dict[str, Any]]:
        """Cases with every detector's verdicts. `only` is missed, caught, errors or false-alarms."""
        chosen = CaseFilter(case_id, kind, detector, size, only).apply(self._contents)
        return [case_record(self._contents, case) for case in chosen]

    def compare(self, other: "Run | PathLike | None" = None) -> dict[str, Any]:
        """This run's detectors against each other, or `other` against this run."""
        return self._compare(other).model_dump(mode="json")

    def _compare(self, other: "Run | PathLike | None") -> Comparison:
        return within(self._contents) if other is None else between(self._contents, _run(other)._contents)

    @property
    def tables(self) -> Path:
        """The folder of `report.html`, `report.md` and `report.csv`."""
        path = self.path if self.path.parent.name == "runs" else self.path.resolve()
        beside = self._contents.manifest.tables_in_reports and path.parent.name == "runs"
        return path.parent.parent / "reports" / path.name if beside else self.path

    def _refresh(self) -> None:
        """Bring the derived files up to date, if there are any. A report without text stays so."""
        if (self.path / SUMMARY).exists():
            page = self.tables / "report.html"
            self._save(no_text=page.exists() and 'id="data"' not in page.read_text(encoding="utf-8"))

    def _save(self, *, no_text: bool = False) -> None:
        """`summary.json` never holds a gate's result: that is not derived from the run's files alone."""
        write_atomically(self.path / SUMMARY, formats.render("json", self._ungated, self._contents))
        self.tables.mkdir(parents=True, exist_ok=True)
        for name in TABLES:
            write_atomically(self.tables / f"report.{name}", self.report(format=name, no_text=no_text))


def load_run(path: PathLike) -> Run:
    """Open a saved run."""
    return Run(Path(path), Folder(path).read())


def _run(run: Run | PathLike) -> Run:
    return run if isinstance(run, Run) else load_run(run)


def gate_of(
    min_catch: Mapping[str, float] | None, max_false_alarms: float | None, baseline: Run | PathLike | None
) -> Gate:
    return Gate(min_catch or {}, max_false_alarms, None if baseline is None else _run(baseline)._contents)


def write_output(out: PathLike, text: str, contents: Contents) -> None:
    """Write a file that the user named, unless it is part of a run, or one that this run read."""
    path, manifest = Path(out), contents.manifest
    read = [manifest.data.name, *(value for info in manifest.detectors for value in info.settings.values())]
    if path.is_file() and any(isinstance(name, str) and Path(name).name == path.name for name in read):
        raise BadInput(f"{path} has the name of a file that this run read. Name another file.")
    if path.is_dir() or (path.name in FILES and Folder(path.parent).holds_a_run):
        raise BadInput(f"{path} is a folder, or one of a run's own files. Name another file.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and (path.is_symlink() or not path.is_file()):
            path.write_text(text, encoding="utf-8")  # a link, a pipe or a device must not be replaced
        else:
            write_atomically(path, text)
    except OSError as error:
        raise BadInput(f"Cannot write {path} ({error.strerror}).") from error
