"""The one reader of retrieved documents: from a cell, a retriever's reply or a tool's result to passages."""

import re
from collections.abc import Iterable
from typing import Any

from perturb.data.chunks import TEXT_KEYS, chunk_text, id_of, is_address, record_of
from perturb.data.values import Spelt, as_json, keyed, opened, structure, text_of

# The surest first: `sources` may hold only what the answer cites.
PASSAGE_KEYS = (
    *("retrieved_contexts", "retrieved_context", "retrieval_context", "contexts", "context", "passages"),
    *("source_documents", "retrieved_documents", "retrieved_docs", "documents", "docs", "retrieved_chunks", "chunks"),
    *("source_nodes", "nodes", "sources", "retrieval_results", "search_results"),
)
_HIT_KEYS = (*PASSAGE_KEYS, "output", "result", "results", "matches", "hits", "points", "data", "value", "citations")
# What a search service says about its reply, beside the hits.
_ENVELOPE = re.compile(
    r"object|(?:search_)?query|intent|has_more|next_\w+|response_metadata|guardrail_action|namespace|usage|status|took"
    r"|timed_out|_shards|max_score|total|count|@.*|ids|metadatas|distances|embeddings|included|all_retrieved_documents"
)
_LIST = re.compile(r"""\s*\[\s*(?:["']|\{\s*["']|\(?Document\(\w+=)""")
# What `str()` makes of a LangChain Document.
_PRINTED = re.compile(r"page_content='(?P<page_content>.*?)'(?: metadata=(?P<metadata>\{.*\}))?", re.DOTALL)


class NoText(ValueError):
    """The source names its documents, but does not hold them."""


def passages_of(value: Any, *, split: bool = False) -> tuple[list[str], list[str | None]]:
    """Return the passages and their ids. A string is one passage, unless `split` says that blank lines part them."""
    parsed = _hits(structure(value), retrieved=False)
    if isinstance(parsed, list | tuple):
        passages = [_passage(entry) for entry in parsed]
    elif not isinstance(parsed, dict):
        if isinstance(parsed, str) and _LIST.match(parsed):
            raise ValueError("the passages look like a list, but one that is cut off or malformed")
        parts = parsed.split("\n\n") if split and isinstance(parsed, str) else [parsed]
        passages = [_passage(text) for text in parts]
    elif chunk_text(parsed) is not None or record_of(parsed) != parsed:
        passages = [_passage(parsed)]
    elif isinstance(value, str):
        passages = [_passage(value)]
    elif _texts_by_id(parsed):
        passages = [(_passage(text)[0], str(name)) for name, text in parsed.items()]
    else:
        passages = [(as_json(parsed), None)]
    texts = [text for text, _ in passages]  # An empty one keeps its place, for citations' sake.
    entries = parsed if isinstance(parsed, list | tuple) else [parsed]
    if not any(texts) and not any(keyed(entry) for entry in entries):
        raise ValueError("there are no passages")
    if all(not text or is_address(text) for text in texts) or (entries is parsed and {*map(type, entries)} == {int}):
        raise NoText("the passages are only ids or links: the retriever logged no text")
    return texts, [name for _, name in passages]


def _passage(entry: Any) -> tuple[str, str | None]:
    if isinstance(entry, str) and entry.startswith("Document("):
        entry = structure(entry)
    elif isinstance(entry, str) and (printed := _PRINTED.fullmatch(entry)):
        entry = printed.groupdict()
    if isinstance(entry, list | tuple) and [isinstance(part, dict) for part in entry] == [True, False]:
        entry = entry[0]  # a hit and its score
    if not isinstance(entry, dict):
        return text_of(entry, "passages") or "", None
    text = chunk_text(entry)
    return text_of(as_json(record_of(entry)) if text is None else text, "passages") or "", id_of(entry)


def _texts_by_id(entry: dict[Any, Any]) -> bool:
    """Whether an object maps ids to passages: its keys are numbered or name files, or its values are all prose."""
    texts = list(entry.values())
    if not all(isinstance(text, str) and not isinstance(text, Spelt) for text in texts):
        return False
    if keyed(entry).keys() & set(TEXT_KEYS):
        return False
    named = all(re.search(r"\d|\.\w|^[A-Z]$", str(name)) for name in entry)
    return named or all(len(text.split()) > 7 or re.search(r"\s.*[.!?]\s*$", text, re.DOTALL) for text in texts)


def _hits(reply: Any, *, retrieved: bool) -> Any:
    """Return the hits inside a search's reply. Unless it is known to be `retrieved`, it may be a record, kept whole."""
    fields = keyed(reply) if isinstance(reply, dict) else {}
    name = next((name for name in _HIT_KEYS if name in fields), None)
    if name is None or (name in ("data", "value", "citations") and not isinstance(fields[name], list)):
        return reply
    hits = _hits(opened(fields[name]), retrieved=retrieved)
    if isinstance(hits, list) and len(hits) == 1 and isinstance(hits[0], list):  # Chroma has a list for each query.
        hits, attached = hits[0], documents(fields.get("metadatas"))
        if len(attached) == len(hits):
            hits = [{"text": text, "metadata": metadata} for text, metadata in zip(hits, attached, strict=True)]
    if retrieved:
        return hits
    is_chunks = isinstance(hits, list) and all(
        chunk_text(hit) is not None if isinstance(hit, dict) else name in PASSAGE_KEYS for hit in hits
    )
    return hits if is_chunks and all(_ENVELOPE.fullmatch(key) for key in fields.keys() - {name}) else reply


def documents(output: Any, *, retrieved: bool = True) -> list[Any]:
    """Return what a retriever or a tool returned, as a list of documents."""
    hits = _hits(opened(output), retrieved=retrieved)
    if isinstance(hits, list):
        return documents(hits[0]) if retrieved and len(hits) == 1 and isinstance(hits[0], list) else hits
    return [hits] if keyed(hits) or (isinstance(hits, str) and hits.strip()) else []


def has_text(source: Any) -> bool:
    """Whether a source is more than ids. One that is malformed counts, and is reported with its row."""
    try:
        return bool(passages_of(source))
    except ValueError as error:
        return not isinstance(error, NoText) and bool(source) and isinstance(source, str)


def passages_in(*payloads: Any) -> Any:
    """Return what lies under a name for passages, in any of the payloads or one level down. Texts go before ids."""
    holders = [keyed(payload) for payload in payloads]
    holders += [keyed(holder.get(name)) for holder in holders for name in ("kwargs", "output", "input", "metadata")]
    named = [opened(holder[key]) for key in PASSAGE_KEYS for holder in holders if key in holder]
    sources = [source for source in named if "span_id" not in keyed(source)]  # OpenTelemetry's `context`
    return next(filter(has_text, sources), None) or next(filter(None, sources), None)


def merged(searches: Iterable[list[Any]]) -> list[Any]:
    """Return the documents of several searches, less those that an earlier search found. Texts go before ids."""
    searches = [search for search in searches if search]
    if len(searches) == 1:
        return searches[0]
    kept: list[Any] = []
    for search in list(filter(has_text, searches)) or searches:
        earlier = {as_json(as_cited([document], None)) for document in kept}
        kept += [document for document in search if as_json(as_cited([document], None)) not in earlier]
    return kept


def as_cited(passages: Any, answer: str | None) -> Any:
    """Return passages without their store's ids, unless the answer cites those: [2] then means the second passage."""
    try:
        texts, ids = passages_of(passages)
    except ValueError:
        return passages
    cited = " ".join(re.findall(r"[\[(【]([^\])】]+)", answer or ""))
    by_id = any(name and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", cited) for name in ids)
    return passages if by_id else texts
