"""Loading the answers that an audit draws from."""

import logging

from perturb.data.corpus import Corpus
from perturb.data.load import load
from perturb.errors import BadInput, Unavailable
from perturb.options import Selection
from perturb.records import Case, DataInfo, Item
from perturb.stats.sources import links_of
from perturb.store.folder import Folder

log = logging.getLogger(__name__)


def load_answers(options: Selection, *, keep: tuple[str, ...] = (), strict: bool) -> tuple[Corpus, DataInfo]:
    """`keep` names columns to keep. Unless `strict`, default data that is out of reach gives way to the demo."""
    reading = {name: getattr(options, name) for name in ("columns", "task", "skip_bad_rows", "encoding")}
    try:
        corpus, info = load("ragtruth" if options.data is None else options.data, keep=keep, **reading)
    except Unavailable as error:
        if strict or options.data is not None or options.task or options.columns:
            raise
        log.warning("Using the demo data in place of RAGTruth: %s", error)
        corpus, info = load("demo")
        info = info.model_copy(update={"fallback": str(error)})
    return (corpus, info) if options.unseen is None else _unseen(corpus, info, Folder(options.unseen))


def _source_keys(row: Item | Case) -> set[int]:
    links = links_of(row)
    return {links.passages, links.bodies, links.chunk, links.group} - {0}


def _unseen(corpus: Corpus, info: DataInfo, earlier: Folder) -> tuple[Corpus, DataInfo]:
    """Keep the answers that share no source, main passage or group with a case of the earlier run."""
    contents = earlier.read()
    used = {case.item_id: case for case in (*contents.cases, *contents.borrowed, *contents.untouched)}
    seen, unseen = set().union(*map(_source_keys, used.values())), Corpus()
    for item in corpus:
        if seen.isdisjoint(_source_keys(item)):
            unseen.add(item)
    if not unseen:
        raise BadInput(
            f"{earlier.path} used every source of {info.name}. Give more data, or make that run with a lower --n."
        )
    labels = [entry.hallucinated for entry in unseen.entries]
    log.info("%d of the %d answers have a source that %s did not use.", len(unseen), len(corpus), earlier.path)
    counts = {"items": len(unseen), "hallucinated": labels.count(True), "unlabelled": labels.count(None)}
    return unseen, info.model_copy(update={"hash": unseen.hash, **counts})
