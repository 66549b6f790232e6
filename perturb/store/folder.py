"""Reading and writing a run. Files are replaced whole or appended to, so a run survives a kill at any moment."""

import json
import os
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from perturb.errors import BadInput, Unavailable
from perturb.paths import PARTIAL_SUFFIX, write_atomically
from perturb.records import Case, Decline, Reply, Side, VariedCase, Verdict
from perturb.scoring.info import DetectorInfo
from perturb.scoring.plan import applies
from perturb.store.manifest import FORMAT, Manifest, Review
from perturb.store.migrations import migrated

MANIFEST, CASES, UNTOUCHED, BORROWED, VARIED, DECLINES, REPLIES, VERDICTS, REVIEWS, SUMMARY = FILES = (
    "manifest.json",
    "cases.jsonl",
    "untouched.jsonl",
    "baseline-cases.jsonl",
    "varied.jsonl",
    "declines.jsonl",
    "replies.jsonl",
    "verdicts.jsonl",
    "reviews.jsonl",
    "summary.json",
)
LOCK = ".lock"

Verdicts = dict[tuple[str, Side], Verdict]  # by case id and side
Model = TypeVar("Model", bound=BaseModel)


class VerdictLine(Verdict):
    detector: str
    case_id: str
    side: Side


@dataclass
class Contents:
    """All that a summary is derived from."""

    manifest: Manifest
    cases: list[Case]
    verdicts: defaultdict[str, Verdicts] = field(default_factory=lambda: defaultdict(dict))  # by detector
    reviews: dict[tuple[str, Side], Review] = field(default_factory=dict)
    untouched: list[Case] = field(default_factory=list)  # the sample on which false alarms are counted
    borrowed: list[Case] = field(default_factory=list)  # a baseline's cases, scored only to be compared with it
    varied: list[VariedCase] = field(default_factory=list)  # they count only in `by_factor`

    @property
    def everything(self) -> list[Case]:
        return [*self.cases, *self.untouched, *self.borrowed, *self.varied]

    def asked_of(self, detector: DetectorInfo) -> list[Case]:
        """The cases that a detector is to score."""
        return [case for case in self.everything if applies(detector, self.manifest.kind(case.kind))]

    def has_scores(self, detector: str) -> bool:
        return any(verdict.error is None for verdict in self.verdicts[detector].values())

    def drop_detectors(self, names: Collection[str]) -> None:
        kept = tuple(info for info in self.manifest.detectors if info.name not in names)
        self.manifest = self.manifest.model_copy(update={"detectors": kept})
        for name in names:
            self.verdicts.pop(name, None)


def _verdict_lines(detector: str, verdicts: Verdicts) -> Iterator[str]:
    for (case_id, side), verdict in verdicts.items():
        yield json.dumps({"detector": detector, "case_id": case_id, "side": side, **verdict.model_dump(mode="json")})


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

    def manifest(self) -> Manifest:
        path = self.path / MANIFEST
        if not self.holds_a_run:
            raise BadInput(f"{self.path} is not a run: it has no {MANIFEST}. `perturb list runs` shows the runs.")
        try:
            fields = json.loads(path.read_bytes())
            if fields["format"] > FORMAT:
                raise BadInput(
                    f"{self.path} is a run in format {fields['format']}; "
                    f"this perturb reads up to format {FORMAT}. Upgrade it."
                )
            return migrated(fields, self.path)
        except (ValueError, KeyError, TypeError) as error:
            raise BadInput(f"{path} is damaged, or is not the manifest of a perturb run.") from error

    def check_has_cases(self) -> None:
        if not self.has_cases:
            command = f"{self.manifest().command} --out {shlex.quote(str(self.path))}"
            raise BadInput(
                f"{self.path} has no {CASES}. Repeat the command that began it, with any --detector: {command}"
            )

    def read(self) -> Contents:
        self.check_has_cases()
        contents = Contents(self.manifest(), [])
        texts: dict[object, object] = {}  # many cases repeat an item's texts: keep one copy
        for file, cases, made in (
            (CASES, contents.cases, sum(kind.cases for kind in contents.manifest.kinds)),
            (UNTOUCHED, contents.untouched, contents.manifest.untouched),
            (BORROWED, contents.borrowed, None),
        ):
            for case in self._lines(file, Case):
                shared = {name: texts.setdefault(text := getattr(case, name), text) for name in ("passages", "answer")}
                cases.append(case.model_copy(update=shared))
            if made not in (None, len(cases)):
                raise BadInput(f"{self.path / file} is damaged: it holds {len(cases)} of the run's {made} cases.")
        contents.varied = self._varied(contents.manifest, texts)
        for line in self._lines(VERDICTS, VerdictLine):
            contents.verdicts[line.detector][line.case_id, line.side] = line
        contents.reviews = {(review.case_id, review.side): review for review in self._lines(REVIEWS, Review)}
        return contents

    def _varied(self, manifest: Manifest, texts: dict[object, object]) -> list[VariedCase]:
        """Those of a factor that the manifest lacks were being added when the process died."""
        made, found = {factor.name: factor.cases for factor in manifest.factors}, []
        for case in self._lines(VARIED, VariedCase):
            sources = {name: getattr(case, name) for name in ("passages", "edited_passages", "twin_passages")}
            shared = {name: tuple(texts.setdefault(text, text) for text in own) for name, own in sources.items() if own}
            if case.factor in made:
                found.append(case.model_copy(update=shared))
        if len(found) != (total := sum(made.values())):
            raise BadInput(f"{self.path / VARIED} is damaged: it holds {len(found)} of the run's {total} cases.")
        return found

    def declines(self) -> list[Decline]:
        if not (self.path / DECLINES).is_file():
            raise BadInput(
                f"{self.path} has no {DECLINES}: older runs kept only the count of each reason, which `perturb report` "
                "shows. For each answer's reasons, make the cases again in a new folder with `perturb generate`."
            )
        return list(self._lines(DECLINES, Decline))

    def replies(self) -> list[Reply]:
        return list(self._lines(REPLIES, Reply))

    def _lines(self, name: str, model: type[Model]) -> Iterator[Model]:
        path = self.path / name
        if not path.exists():
            return
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    if line.strip():
                        yield model.model_validate_json(line)
                except ValidationError as error:
                    if line.endswith(b"\n"):  # otherwise it is the last one, torn as it was written
                        raise BadInput(f"{path}, line {number} is damaged. Restore it, or delete the line.") from error

    def write_manifest(self, manifest: Manifest) -> None:
        write_atomically(self.path / MANIFEST, manifest.model_dump_json(indent=2) + "\n")

    def begin_without_cases(self, manifest: Manifest) -> None:
        if self.has_cases:
            raise BadInput(f"Another process has just begun a run in {self.path}. Use another --out.")
        self.write_manifest(manifest)

    def begin(self, contents: Contents, declines: Iterable[Decline]) -> None:
        """The manifest goes first, so that the folder is known as a run whenever we die; the cases complete it."""
        self.begin_without_cases(contents.manifest)
        self._write(DECLINES, declines)
        self._write(UNTOUCHED, contents.untouched)
        if contents.varied:
            self._write(VARIED, contents.varied)
        self._write(CASES, contents.cases)

    def extend(self, contents: Contents) -> None:
        """Save the factors and columns that `contents` has gained since it was read."""
        old, new = self.manifest(), contents.manifest
        if new.factors != old.factors:
            self._write(VARIED, contents.varied)
        if (new.factors, new.by) != (old.factors, old.by):
            self.write_manifest(contents.manifest)

    def update(self, contents: Contents, **fields: object) -> None:
        """Change some fields of the manifest."""
        if (changed := contents.manifest.model_copy(update=fields)) != contents.manifest:
            contents.manifest = changed
            self.write_manifest(changed)

    def borrow(self, contents: Contents, cases: Sequence[Case], baseline: Manifest) -> None:
        """Add a baseline's cases. They may have twins, whose verdicts format 1 cannot hold."""
        lacking = {case.kind for case in cases if not contents.manifest.kind(case.kind)}
        kinds = (*contents.manifest.borrowed_kinds, *(kind for kind in baseline.kinds if kind.name in lacking))
        self.update(contents, format=FORMAT, borrowed_kinds=kinds)
        contents.borrowed += cases
        self._write(BORROWED, contents.borrowed)

    def _write(self, name: str, records: Iterable[BaseModel]) -> None:
        write_atomically(self.path / name, (record.model_dump_json() + "\n" for record in records))

    def add_verdicts(self, detector: str, verdicts: Verdicts) -> None:
        self._append(VERDICTS, _verdict_lines(detector, verdicts))

    def drop_detectors(self, contents: Contents, names: Collection[str]) -> None:
        """Verdicts go first: a kill in between leaves a detector unscored, never old scores under a free name."""
        if any(contents.manifest.detector(name) for name in names):
            contents.drop_detectors(names)
            kept = (_verdict_lines(name, verdicts) for name, verdicts in contents.verdicts.items())
            write_atomically(self.path / VERDICTS, (f"{line}\n" for lines in kept for line in lines))
            self.write_manifest(contents.manifest)

    def add_replies(self, replies: Iterable[Reply]) -> None:
        self._append(REPLIES, (reply.model_dump_json() for reply in replies))

    def add_reviews(self, reviews: Iterable[Review]) -> None:
        self._append(REVIEWS, (review.model_dump_json() for review in reviews))

    def _append(self, name: str, lines: Iterable[str]) -> None:
        with (self.path / name).open("a+b") as file:
            if size := file.seek(0, os.SEEK_END):
                file.seek(size - 1)
                if file.read(1) != b"\n":
                    file.seek(0)
                    last = [line for line in file if not line.endswith(b"\n")][-1]
                    try:
                        json.loads(last)
                        file.write(b"\n")
                    except ValueError:
                        file.truncate(size - len(last))
            file.writelines(f"{line}\n".encode() for line in lines)
