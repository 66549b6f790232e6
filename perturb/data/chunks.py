"""One retrieved object as a passage: all that the answering model could have read, without the bookkeeping."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from perturb.data.values import SECRET_NAME, as_json, is_missing, keyed, objects, snake_case, structure

LONGEST_NAME, LONGEST_DESCRIPTION = 12, 60  # words
TEXT_KEYS = ("text", "page_content", "pagecontent", "content", "chunk_text", "passage", "chunk", "document", "body")
ID_KEYS = ("id", "doc_id", "chunk_id", "source_id", "document.id")
# Where stores and frameworks put a hit's own fields, and what is attached to them.
_WRAPPERS = ("node", "payload", "_source", "kwargs", "document", "entity", "fields", "retrieved_context", "rag_chunk")
_ATTACHED = re.compile(r"metadata|meta|attributes|(?:\w+_)?location|web")
_FILE = re.compile(r"file_?name|file_?path|file|source|source_?(?:file|page)|(?:doc|document|source)_name|doc|document")
_TITLE = re.compile(r"(?:(?:doc|document|source|page|section)_)?title|heading|section|header_?\d")
_LINK = re.compile(r"(?:.*[_.])?(?:url|uri|link|path)")
_FILE_NAME = re.compile(r"(?:\S+ ){0,4}\S+\.(?:pdf|md|txt|html?|docx?|csv|json|pptx|xlsx)(?:#\S*)?", re.IGNORECASE)
_ADDRESS = re.compile(r"(?=.*[A-Za-z])(?=.*(?:[_/]|-?\d))[\w./:#?=&%@+~-]{4,}|\[[\d, ]+\]", re.ASCII)

# Only a retriever writes these.
_MATCH = re.compile(
    r".*embeddings?|(?:.*_)?vector|sparse_values|(?:similarity|relevance|rerank(?:er)?|retrieval)(?:_?score)?|@search\..*"
    r"|_(?:score|distance)"
)
_IDS_AND_SETTINGS = re.compile(
    r"(?:(?:doc|document|source|file|node|parent|page|section|chunk|ref_doc|corpus|point|vector)[_.]?)?(?:id_?|ids|uuid)"
    r"|_.*|.*(?:hash|template|sep[ae]rator|mime_?type|metadata_keys)|x_amz_bedrock_kb_(?!source_uri).*|lc|class_name"
    r"|relationships|(?:content|file)_type|namespace|file_search_store|(?:indexed|retrieved)_at"
)
_FACT_OF_A_RECORD = re.compile(r"distance|rank|position|start|end|pages")
# These are bookkeeping only where they hold a number: a `start` of "9:00" is a fact.
_SCORES_AND_OFFSETS = re.compile(
    rf"{_FACT_OF_A_RECORD.pattern}|score|offset|index|idx|(?:start|end)_(?:index|offset|char|char_idx)|tokens"
    r"|(?:total_)?(?:page|chunk)s?(?:_(?:number|num|no|label|index|idx|size|span))?|token_count|file_size|values|loc"
)
_OBJECT_TYPES = ("document", "text", "constructor", "search_result", "row", "s3", "web")
# These describe a text. Any other fact beside it makes the object a record.
_DESCRIBES = re.compile(
    rf"{_LINK.pattern}|lang|language|type|label|version|collection|(?:created|updated)_?at|last_\w+ed"
)


class Field(NamedTuple):
    name: str
    key: str
    value: Any
    attached: bool  # it lies in the metadata


def is_address(text: str) -> bool:
    """Whether a text is only an id, a link or a file's name."""
    return bool(_ADDRESS.fullmatch(text.strip()) or _FILE_NAME.fullmatch(text.strip()))


def id_of(entry: dict[Any, Any]) -> str | None:
    fields = {str(name).lower(): value for name, value in entry.items()}
    own = (str(fields[key]) for key in ID_KEYS if isinstance(fields.get(key), str | int | float))
    inner = (id_of(fields[key]) for key in (*_WRAPPERS, "metadata") if _holds_the_text(fields.get(key)))
    return next(own, None) or next(inner, None)


def _holds_the_text(value: Any) -> bool:
    return isinstance(value, dict) and any(field.key in TEXT_KEYS for field in _fields(value))


def chunk_text(entry: dict[Any, Any]) -> str | None:
    """Return a chunk's file name, title, text and other facts, a line each. It is empty if the chunk has no text.

    An object that states facts of its own and shows no sign of retrieval is a record, for which this returns None.
    """
    fields = list(_fields(entry))
    holders = (field for key in TEXT_KEYS for field in fields if field.key == key and _plain_text(field.value))
    holder = next(holders, None)
    text = _plain_text(holder.value) if holder else ""
    unread = [name for field in fields if field.key == "excluded_llm_metadata_keys" for name in _listed(field.value)]
    unread += ["version"] if "payload" in entry else []  # Qdrant's count of updates
    others = [field for field in fields if field is not holder and field.name not in unread]
    readable = [field for field in others if not _is_bookkeeping(field, text)]
    headings = [*filter(_names_a_file, readable), *filter(_is_a_title, readable)]
    facts = [field for field in readable if field not in headings]
    if not holder:
        return "" if _only_points(fields, facts) else None
    if own_facts := [field for field in facts if not field.attached and not _DESCRIBES.fullmatch(field.key)]:
        if not any(map(_shows_retrieval, fields)):
            return None
        measures = [field for field in others if _FACT_OF_A_RECORD.fullmatch(field.key) and field not in facts]
        facts += [field for field in measures if not _shows_retrieval(field)]
        # Figures beside a short description are a record's fields, which edits can use as evidence only in JSON.
        if len(text.split()) <= LONGEST_DESCRIPTION and any(re.search(r"\d", str(fact.value)) for fact in own_facts):
            kept = [*headings, *facts, holder._replace(value=text)]
            if len(record := {field.name: field.value for field in kept}) == len(kept):
                return as_json(record)
    titles = dict.fromkeys(str(field.value).strip() for field in headings)
    above = [title for title in titles if not re.match(rf"[\s#*]*{re.escape(title)}(?!\w)", text)]
    below = [f"{name}: {value if isinstance(value, str) else as_json(value)}" for name, _, value, _ in facts]
    return "\n".join([*above, text, *below])


def _only_points(fields: Sequence[Field], facts: Sequence[Field]) -> bool:
    """Whether an object with no text gives only a document's place, name and tags."""
    located = any(_shows_retrieval(field) or _names_a_file(field) or _LINK.fullmatch(field.key) for field in fields)
    has_id = any(_IDS_AND_SETTINGS.fullmatch(field.key) for field in fields)

    def is_a_tag(fact: Field) -> bool:
        is_a_name = located and re.fullmatch(r"name|.*_id", fact.key)
        return bool(is_a_name or _DESCRIBES.fullmatch(fact.key) or (fact.attached and str(fact.value).isalpha()))

    return not fields or ((located or has_id) and all(map(is_a_tag, facts)))


def record_of(entry: dict[Any, Any]) -> dict[Any, Any]:
    """Return a record without its embedding and the retriever's score."""
    return {
        name: record_of(value) if isinstance(value, dict) else value
        for name, value in entry.items()
        if not _MATCH.fullmatch(snake_case(str(name))) or str(value).isalpha()
    }


def _fields(entry: dict[Any, Any], attached: bool = False) -> Iterator[Field]:
    """Yield the filled fields of an object and of its wrappers."""
    for name, value in entry.items():
        key = snake_case(str(name)).removeprefix("document.")
        wraps = key in _WRAPPERS and isinstance(value, dict)
        if (wraps or _ATTACHED.fullmatch(key)) and isinstance(inner := structure(value), dict):
            yield from _fields(inner, attached or not wraps)
        elif not is_missing(value, words=False) and value not in ([], {}):
            yield Field(str(name), key, value, attached)


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


def _plain_text(value: Any) -> str:
    """Return a text that stands alone or in typed parts. Bedrock gives a table's row as its columns."""
    if not isinstance(value, dict | list | tuple):
        return str(value)
    parts = [keyed(part) for part in _listed(value)]
    if all("text" in part and part.keys() <= {"type", "text"} for part in parts):
        return "\n".join(str(part["text"]) for part in parts)
    columns = map(keyed, objects(parts[0].get("row")))
    return "\n".join(f"{column.get('column_name')}: {column.get('column_value', '')}" for column in columns)


def _names_a_file(field: Field) -> bool:
    name = field.value if isinstance(field.value, str) else ""
    if _FILE.fullmatch(field.key):
        return 0 < len(name.split()) <= LONGEST_NAME and not name.endswith(".")
    may_name = field.key == "name" or (_LINK.fullmatch(field.key) and not name.startswith("http"))
    return bool(may_name and _FILE_NAME.fullmatch(name))


def _is_a_title(field: Field) -> bool:
    return bool(_TITLE.fullmatch(field.key)) and not isinstance(field.value, dict | list)


def _shows_retrieval(field: Field) -> bool:
    if field.key in ("score", "distance"):
        return bool(re.fullmatch(r"0\.\d+", str(field.value)))
    return bool(_MATCH.fullmatch(field.key) or re.fullmatch(r"page_?content|passage|chunk.*|.*_char_idx", field.key))


def _is_bookkeeping(field: Field, text: str) -> bool:
    """Ids, scores, offsets, embeddings and secrets are, and so is a second copy of the text or of its sentences."""
    key, value = field.key, field.value
    if _MATCH.fullmatch(key) or _IDS_AND_SETTINGS.fullmatch(key) or SECRET_NAME.fullmatch(key):
        return True
    if _SCORES_AND_OFFSETS.fullmatch(key) and (isinstance(value, dict) or re.fullmatch(r"[-\de.,'\[\] ]+", str(value))):
        return not re.match(r"\d+-\d", str(value))  # a date
    if key == "type":
        return str(value).lower() in _OBJECT_TYPES
    if key.endswith("uri"):
        return not (str(value).startswith("http") or _names_a_file(field))
    pieces = _listed(value)
    repeats = all(isinstance(piece, str) and piece.strip() in text for piece in pieces)
    return repeats and not _TITLE.fullmatch(key) and (value == text or len(" ".join(pieces).split()) > 3)
