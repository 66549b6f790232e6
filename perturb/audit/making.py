"""The first stage: from data to cases, made anew or found in the folder of an earlier attempt."""

import logging
import os
import shlex
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from typing import Any, NamedTuple, TypeVar

from perturb.audit.progress import progress_bar
from perturb.audit.sample import load_answers
from perturb.audit.validation import with_columns
from perturb.audit.writing import Writing
from perturb.edits.catalogue import DEFAULT_KINDS, describe, resolve
from perturb.edits.from_data import untouched
from perturb.edits.generate import make_cases
from perturb.edits.kind import Kind
from perturb.edits.varying.factors import resolve_factors, vary
from perturb.edits.written.types import is_written
from perturb.errors import BadInput, PerturbError
from perturb.options import Sampling, Scoring
from perturb.records import GIVEN, NATURAL, Case, Decline, KindInfo
from perturb.store.contents import Contents
from perturb.store.folder import Folder
from perturb.store.manifest import Manifest

LIBRARIES = ("perturb-audit", "spacy", "lemminflect", "transformers", "torch", "lettucedetect", "numpy", "scipy")
SAMPLED_BY = ("seed", "n", "per_answer", "twins")
AnyCase = TypeVar("AnyCase", bound=Case)

log = logging.getLogger(__name__)


class Edited(NamedTuple):
    cases: list[Case]
    kinds: list[KindInfo]
    declines: list[Decline]


class Making:
    """A run's `contents`. No call is made, and nothing is written, before `save`.

    Until then, a new run lacks the edits that its writer has yet to be asked for.
    """

    def __init__(self, sampling: Sampling, scoring: Scoring, folder: Folder | None, *, strict: bool) -> None:
        self.sampling, self.scoring, self.in_own_folder = sampling, scoring, folder is not None
        named = [kind for kind in sampling.kinds if not is_written(kind)]
        rules = resolve(named or DEFAULT_KINDS) if named or not sampling.kinds else {}
        self.factors, self.writing = resolve_factors(sampling.vary), Writing.of(sampling)
        if folder:
            folder.check_usable()
        earlier = folder.manifest() if folder and folder.holds_a_run else None
        columns = (*scoring.by, *(earlier.by if earlier else ()))
        self.corpus, self.data = load_answers(sampling, keep=columns, strict=strict or bool(self.writing))
        if folder and earlier:
            self._check_same(folder, earlier, {**rules, **(self.writing.kinds if self.writing else {})})
        self.stored = folder.read() if folder and earlier and folder.has_cases else None
        if folder and self.stored:
            log.info("Resuming %s.", folder.path)
            self.writing, self.contents = None, self._completed(self._with_fresh_columns(self.stored))
            return
        if self.writing:
            self.writing.prepare(self.corpus, folder.replies() if folder else (), scoring)
        has_real_errors = NATURAL in rules or self.data.hallucinated
        self.by_rules = self._edited({name: kind for name, kind in rules.items() if name != NATURAL})
        self.real_errors = self._edited({NATURAL: None} if has_real_errors else {})
        self._assemble()

    @property
    def awaits_the_writer(self) -> bool:
        return bool(self.writing and self.writing.calls and self.writing.calls.waiting)

    @property
    def calls_made(self) -> int:
        return self.writing.calls.made if self.writing and self.writing.calls else 0

    def save(self, folder: Folder) -> None:
        """Call the writer, if need be, and write the run. The folder must be held."""
        if stored := self.stored:
            folder.upgrade(stored)
            if stored.everything != self.contents.everything:
                folder.write_cases(self.contents)
            folder.write_manifest(self.contents.manifest)
            return
        folder.begin(self.contents.manifest)
        if self.writing and self.writing.calls:
            awaited = self.awaits_the_writer
            try:
                self.writing.calls.make(folder)
            except (PerturbError, KeyboardInterrupt) as error:
                out = shlex.quote(str(folder.path))
                error.add_note(f"Any replies so far are saved. Repeat the command with --out {out} to go on.")
                raise
            if awaited:
                self._assemble()
                folder.write_manifest(self.contents.manifest)
        folder.write_declines(self.declines)
        folder.write_cases(self.contents)

    def _recorded(self) -> Sampling:
        """Return the options as a manifest can hold them, with a name in place of each Python object."""
        data, writer = self.sampling.data, self.writing.info if self.writing else None
        return replace(
            self.sampling,
            data=os.fspath(data) if isinstance(data, str | os.PathLike) else self.data.name,
            kinds=tuple(kind if isinstance(kind, str) else kind.name for kind in self.sampling.kinds),
            unseen=self.sampling.unseen and os.fspath(self.sampling.unseen),
            writer=writer and (writer.spec or writer.type),
            errors=writer.errors if writer else {},
            vary=(),
        )

    def _check_same(self, folder: Folder, old: Manifest, kinds: Mapping[str, Kind | None]) -> None:
        """The same request resumes a run with the cases that it has, even if an upgrade would now make others."""
        new, writer = self._recorded(), self.writing.info if self.writing else None
        versions = {GIVEN if kind.name.startswith(f"{GIVEN}:") else kind.name: kind.version for kind in old.kinds}
        changed = [name for name, kind in kinds.items() if kind and describe(kind).version != versions.get(name)]
        own_changed = any(kind.name in changed for kind in self.sampling.kinds if not isinstance(kind, str))
        same_kinds = {*versions, NATURAL} == {*kinds, NATURAL} or set(old.sampling.kinds) == set(new.kinds)
        writers = [info and (info.fingerprint, info.errors) for info in (old.writer, writer)]
        agrees = {
            "data": old.data.is_same(self.data) and bool(old.sampling.unseen) == bool(new.unseen),
            **{
                f"--{Sampling.flags()[name].name}": getattr(old.sampling, name) == getattr(new, name)
                for name in SAMPLED_BY
            },
            "--writer, or its file": writers[0] == writers[1] or not folder.has_cases,
            "kinds": same_kinds and not own_changed,
        }
        if different := [name for name, same in agrees.items() if not same]:
            raise BadInput(
                f"{folder.path} holds another run, which differs in {', '.join(different)}. Choose a new --out, "
                f"or go on with that one: perturb score {shlex.quote(str(folder.path))}"
            )
        if changed and folder.has_cases:
            log.warning(
                "%s keeps its cases. A new --out would get today's cases of %s.", folder.path, ", ".join(changed)
            )

    def _edited(self, kinds: Mapping[str, Kind | None], among: Container[str] | None = None) -> Edited:
        options = {name: getattr(self.sampling, name) for name in SAMPLED_BY}
        declines: list[Decline] = []
        with progress_bar("Editing answers", None, shown=self.scoring.progress and any(kinds.values())) as advance:
            cases, infos = make_cases(
                self.corpus,
                self.corpus.entries,
                kinds,
                among=among,
                on_decline=declines.append,
                on_item=lambda: advance(1),
                **options,
            )
        return Edited(cases, infos, declines)

    def _assemble(self) -> None:
        sampling, corpus, writing = self.sampling, self.corpus, self.writing
        written = [self._edited(writing.kinds, writing.gathered())] if writing else []
        parts = [self.by_rules, *written, self.real_errors]
        cases = [case for part in parts for case in part.cases]
        sample = (
            untouched(corpus, corpus.entries, n=sampling.n, seed=sampling.seed)
            if cases or self.awaits_the_writer
            else []
        )
        manifest = Manifest(
            sampling=self._recorded(),
            untouched=len(sample),
            data=self.data,
            kinds=tuple(kind for part in parts for kind in part.kinds),
            writer=writing.info if writing else None,
            libraries=_versions(),
            tables_in_reports=not self.in_own_folder,
        )
        self.declines = [decline for part in parts for decline in part.declines]
        self.contents = self._completed(Contents(manifest, cases, untouched=sample))

    def _with_fresh_columns(self, contents: Contents) -> Contents:
        """Read each case's group and other columns from the data again, since they may have been corrected."""
        wanted = {case.item_id for case in contents.everything}
        items = (self.corpus[at] for at, entry in enumerate(self.corpus.entries) if entry.id in wanted)
        columns = {item.id: {"group": item.group, "metadata": item.metadata} for item in items}

        def fresh(cases: list[AnyCase]) -> list[AnyCase]:
            return [case.model_copy(update=columns.get(case.item_id)) for case in cases]

        parts: dict[str, Any] = {
            name: fresh(getattr(contents, name)) for name in ("cases", "untouched", "borrowed", "varied")
        }
        return replace(contents, **parts)

    def _completed(self, contents: Contents) -> Contents:
        """Add the columns and the factors that the run lacks. The factors that it has keep their cases."""
        contents = with_columns(contents, self.scoring.by) if contents.cases else contents
        manifest, n = contents.manifest, self.sampling.vary_n
        if other := [info.name for info in manifest.factors if info.name in self.factors and info.n != n]:
            raise BadInput(f"The run varies {', '.join(other)} with another --vary-n. Choose a new --out.")
        new = [factor for factor in self.factors if factor not in {info.name for info in manifest.factors}]
        if not new:
            return contents
        log.info("Varying %s, on %s cases of each kind.", ", ".join(new), "all" if n is None else f"up to {n}")
        varied, infos = vary(contents.cases, self.corpus, new, n=n, seed=self.sampling.seed)
        factors = (*manifest.factors, *infos)
        sampling = replace(manifest.sampling, vary=tuple(info.name for info in factors), vary_n=n)
        return replace(contents.changed(factors=factors, sampling=sampling), varied=[*contents.varied, *varied])


def _versions() -> dict[str, str]:
    versions = {}
    for name in LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions
