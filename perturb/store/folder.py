"""Reading and writing a run's folder."""

import json
import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel
from pydantic_core import from_json, to_json

from perturb.errors import BadInput, Unavailable
from perturb.paths import PARTIAL_SUFFIX, write_atomically
from perturb.records import Case, Decline, Reply, Side, VariedCase, Verdict
from perturb.store import migrations
from perturb.store.contents import Contents, Verdicts
from perturb.store.labels import Label, Review, append_labels, latest, read_labels
from perturb.store.lines import append_lines, read_lines, write_lines
from perturb.store.manifest import FORMAT, Manifest

MANIFEST, CASES, UNTOUCHED, BORROWED, VARIED, DECLINES, REPLIES, VERDICTS, REVIEWS, LABELS, SUMMARY = FILES = (
    "manifest.json",
    "cases.jsonl",
    "untouched.jsonl",
    "baseline-cases.jsonl",
    "varied.jsonl.xz",  # Padded sources repeat the same passages thousands of times.
    "declines.jsonl",
    "replies.jsonl",
    "verdicts.jsonl",
    "reviews.jsonl",
    "labels.jsonl",
    "summary.json",
)
LOCK = ".lock"
AnyCase = TypeVar("AnyCase", bound=Case)


class VerdictLine(Verdict):
    detector: str
    case_id: str
    side: Side


def _verdict_lines(detector: str, verdicts: Verdicts) -> Iterator[str]:
    for (case_id, side), verdict in verdicts.items():
        fields = {name: getattr(verdict, name) for name in Verdict.model_fields}
        yield to_json({"detector": detector, "case_id": case_id, "side": side, **fields}).decode()


def _record_lines(records: Iterable[BaseModel]) -> Iterator[str]:
    return (record.model_dump_json() for record in records)


def _sharing_texts(cases: Iterable[AnyCase]) -> Iterator[AnyCase]:
    """Yield the cases with one copy in memory of each text that they repeat."""
    texts: dict[Any, Any] = {}

    def shared(value: Any) -> Any:
        value = tuple(map(shared, value)) if isinstance(value, tuple) else value
        return texts.setdefault(value, value)

    fields = ("question", "answer", "edited_answer", "passages", "edited_passages", "twin_passages", "passage_ids")
    return (case.model_copy(update={name: shared(getattr(case, name)) for name in fields}) for case in cases)


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)

    @property
    def holds_a_run(self) -> bool:
        return (self.path / MANIFEST).is_file()

    @property
    def has_cases(self) -> bool:
        return (self.path / CASES).is_file()

    def check_usable(self) -> None:
        """A run goes into a new folder, an empty one, or its own."""
        if self.path.exists() and not self.path.is_dir():
            raise BadInput(f"{self.path} is a file. Give --out a new or empty folder.")
        if self.path.is_dir() and not self.holds_a_run:
            others = [p.name for p in self.path.iterdir() if p.name != LOCK and not p.name.endswith(PARTIAL_SUFFIX)]
            if others:
                raise BadInput(f"{self.path} holds other files ({min(others)}). Give --out a new or empty folder.")

    def check_has_cases(self) -> None:
        if not self.has_cases:
            command = f"{self.manifest().command} --out {shlex.quote(str(self.path))}"
            raise BadInput(
                f"{self.path} has no {CASES}. Repeat the command that began it, with any --detector: {command}"
            )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the run against other processes. The system releases it when a process dies."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / LOCK)
            lock.acquire(blocking=False)
        except Timeout:
            raise BadInput(f"Another process is working on {self.path}. Wait for it, or use another --out.") from None
        except OSError as error:
            raise BadInput(f"Cannot write to {self.path} ({error.strerror}). Choose another folder.") from error
        try:
            yield
        except OSError as error:
            raise Unavailable(
                f"Writing {error.filename or self.path} failed ({error.strerror}). "
                f"What was scored is saved; repeat the command with --out {self.path} to go on."
            ) from error
        finally:
            lock.release()

    def _stored_manifest(self) -> tuple[int, Manifest]:
        """Return the format of the files, and the manifest in today's format."""
        path = self.path / MANIFEST
        if not self.holds_a_run:
            raise BadInput(f"{self.path} is not a run: it has no {MANIFEST}. `perturb list runs` shows the runs.")
        try:
            fields = json.loads(path.read_bytes())
            if (stored := fields["format"]) > FORMAT:
                raise BadInput(
                    f"{self.path} is a run in format {stored}; this perturb reads up to format {FORMAT}. Upgrade it."
                )
            return stored, migrations.migrate_manifest(fields, self.path)
        except (ValueError, KeyError, TypeError) as error:
            raise BadInput(f"{path} is damaged, or is not the manifest of a perturb run.") from error

    def manifest(self) -> Manifest:
        return self._stored_manifest()[1]

    def read(self) -> Contents:
        """Open the run. An older one is migrated in memory, and its files stay as they are."""
        self.check_has_cases()
        stored_format, manifest = self._stored_manifest()
        contents = Contents(
            manifest,
            self._read_cases(CASES, sum(kind.cases for kind in manifest.kinds)),
            untouched=self._read_cases(UNTOUCHED, manifest.untouched or None),
            borrowed=self._read_cases(BORROWED, None),
            varied=self._read_varied(VARIED if stored_format == FORMAT else migrations.PLAIN_VARIED, manifest),
            labels=read_labels(self.path / LABELS),
        )
        for line in read_lines(self.path / VERDICTS, VerdictLine.model_validate_json):
            contents.verdicts[line.detector][line.case_id, line.side] = line
        reviews = list(read_lines(self.path / REVIEWS, from_json))
        of_edits = (Review.model_validate(review) for review in reviews if review.get("side") != "original")
        contents.reviews = {review.case_id: review for review in of_edits}
        return contents if stored_format == FORMAT else migrations.migrate_contents(contents, reviews)

    def _read_cases(self, name: str, expected: int | None) -> list[Case]:
        cases = list(_sharing_texts(read_lines(self.path / name, Case.model_validate_json)))
        self._check_count(name, len(cases), expected)
        return cases

    def _read_varied(self, name: str, manifest: Manifest) -> list[VariedCase]:
        """The cases of a factor that the manifest lacks were being added when the process died."""
        counts = {factor.name: factor.cases for factor in manifest.factors}
        stored = _sharing_texts(read_lines(self.path / name, VariedCase.model_validate_json))
        cases = [case for case in stored if case.factor in counts]
        self._check_count(name, len(cases), sum(counts.values()))
        return cases

    def _check_count(self, name: str, count: int, expected: int | None) -> None:
        if expected not in (None, count):
            raise BadInput(f"{self.path / name} is damaged: it holds {count} of the run's {expected} cases.")

    def declines(self) -> list[Decline]:
        if not (self.path / DECLINES).is_file():
            raise BadInput(
                f"{self.path} has no {DECLINES}: older runs kept only the count of each reason, which `perturb report "
                "--full` shows. For each answer's reasons, make the cases in a new folder with `perturb generate`."
            )
        return list(read_lines(self.path / DECLINES, Decline.model_validate_json))

    def replies(self) -> list[Reply]:
        return list(read_lines(self.path / REPLIES, Reply.model_validate_json))

    def upgrade(self, contents: Contents) -> None:
        """Store what the migration of an older run has added. Call it before any other change to the run."""
        stored_format, _ = self._stored_manifest()
        if stored_format < FORMAT:
            write_lines(self.path / LABELS, _record_lines(contents.labels.values()))
            if not (self.path / UNTOUCHED).exists():
                write_lines(self.path / UNTOUCHED, _record_lines(contents.untouched))
            if contents.varied:
                write_lines(self.path / VARIED, _record_lines(contents.varied))
            self.write_manifest(contents.manifest)
            (self.path / migrations.PLAIN_VARIED).unlink(missing_ok=True)

    def write_manifest(self, manifest: Manifest) -> None:
        write_atomically(self.path / MANIFEST, to_json(manifest.as_json(), indent=2).decode() + "\n")

    def begin(self, manifest: Manifest) -> None:
        """The manifest goes first, so that the folder is known as a run whenever we die."""
        if self.has_cases:
            raise BadInput(f"Another process has just begun a run in {self.path}. Use another --out.")
        self.write_manifest(manifest)

    def write_declines(self, declines: Iterable[Decline]) -> None:
        write_lines(self.path / DECLINES, _record_lines(declines))

    def write_cases(self, contents: Contents) -> None:
        """`cases.jsonl` goes last, since it marks a new run as complete."""
        write_lines(self.path / UNTOUCHED, _record_lines(contents.untouched))
        if contents.borrowed:
            write_lines(self.path / BORROWED, _record_lines(contents.borrowed))
        if contents.varied:
            write_lines(self.path / VARIED, _record_lines(contents.varied))
        write_lines(self.path / CASES, _record_lines(contents.cases))

    def add_verdicts(self, detector: str, verdicts: Verdicts) -> None:
        append_lines(self.path / VERDICTS, _verdict_lines(detector, verdicts))

    def remove_verdicts(self, detector: str) -> None:
        lines = read_lines(self.path / VERDICTS, from_json)
        write_lines(self.path / VERDICTS, (to_json(line).decode() for line in lines if line["detector"] != detector))

    def add_replies(self, replies: Iterable[Reply]) -> None:
        append_lines(self.path / REPLIES, _record_lines(replies))

    def add_reviews(self, contents: Contents, reviews: list[Review]) -> None:
        append_lines(self.path / REVIEWS, _record_lines(reviews))
        contents.reviews |= {review.case_id: review for review in reviews}

    def add_labels(self, contents: Contents, labels: list[Label]) -> None:
        append_labels(self.path / LABELS, labels)
        contents.labels = latest([*contents.labels.values(), *labels])
