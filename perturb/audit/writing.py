"""The `written:` kinds of one command, and where their drafts come from."""

import logging
from collections.abc import Collection

from perturb.audit.calls import Calls
from perturb.data.corpus import Corpus
from perturb.edits.from_data import seeded_order
from perturb.edits.written.drafts import Drafts, is_usable
from perturb.edits.written.kind import WrittenKind
from perturb.edits.written.types import chosen_types, is_written
from perturb.errors import BadInput
from perturb.options import Calling, Sampling, Selection
from perturb.records import Item, Reply, WriterInfo
from perturb.writers.base import StoredWriter
from perturb.writers.spec import Writer, prepare_writer

log = logging.getLogger(__name__)


class Writing:
    def __init__(self, writer: Writer, options: Sampling) -> None:
        self.writer, self.options, self.described = writer, options, options.errors
        self.types, self.drafts = chosen_types(options.kinds, self.described), dict[str, Drafts]()
        self.kinds = {
            error.kind: WrittenKind(error, self.drafts, checked=not writer.info.filtered) for error in self.types
        }
        self.calls: Calls | None = None

    @classmethod
    def of(cls, options: Sampling) -> "Writing | None":
        if options.writer is not None:
            return cls(prepare_writer(options.writer), options)
        if written := next(filter(is_written, options.kinds), None):
            raise BadInput(f'The kind {written} needs --writer: "chat url=URL model=NAME", say, or ragtruth.')
        if options.errors:
            log.warning("With no --writer, the errors that you described are not made: %s.", ", ".join(options.errors))
        return None

    @property
    def info(self) -> WriterInfo:
        made = self.calls.info() if self.calls else self.writer.info
        unusable = sum(not is_usable(drafts) for drafts in self.drafts.values()) - made.failed
        return made.model_copy(update={"errors": self.described, "asked": len(self.drafts), "unusable": unusable})

    def prepare(self, corpus: Corpus, saved: Collection[Reply], calling: Calling) -> None:
        if isinstance(self.writer, StoredWriter):
            self.drafts |= _stored_drafts(self.writer, corpus)
        else:
            self.calls = Calls(self.writer, self.types, answers_to_ask(corpus, self.options), self.options, calling)
            self.calls.recall(saved)

    def gathered(self) -> Collection[str]:
        """The ids of the answers that have drafts by now."""
        self.drafts |= self.calls.drafts() if self.calls else {}
        return self.drafts


def answers_to_ask(corpus: Corpus, options: Selection) -> list[Item]:
    return [corpus[at] for at in seeded_order(corpus.entries, options.seed)[1][: options.n]]


def _stored_drafts(writer: StoredWriter, corpus: Corpus) -> dict[str, Drafts]:
    entries = enumerate(corpus.entries)
    items = (corpus[at] for at, entry in entries if entry.id in writer.ids and not entry.hallucinated)
    found = {item.id: drafts for item in items if (drafts := writer.drafts(item)) is not None}
    if not found:
        raise BadInput(f"--writer {writer.info.type} has edits for {writer.covers}, and none for this data's answers.")
    if strangers := [name for name in writer.ids if name not in found]:
        log.warning(
            "%d of the writer's %d ids, such as %r, name no supported answer of this data, and are left out.",
            len(strangers),
            len(writer.ids),
            strangers[0],
        )
    return found
