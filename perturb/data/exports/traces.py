"""From the spans of a trace, whoever recorded them, to one row."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from perturb.data.corpus import Spool
from perturb.data.files import Row
from perturb.data.messages import answer_in, earlier_results, question_in, results_in, returned
from perturb.data.metadata import names_a_group
from perturb.data.passages import as_cited, documents, has_text, merged, passages_in
from perturb.data.values import keyed, opened

MODELS = ("llm", "chat_model", "generation")
STEPS = ("retriever", "reranker", "embedding", "tool", "prompt", "parser", "guardrail", "evaluator", "event")


class Step(NamedTuple):
    """A span, run or observation."""

    trace: Any = None
    id: Any = None
    parent: Any = None
    kind: str = ""  # in lower case
    start: Any = None
    input: Any = None
    output: Any = None
    metadata: Any = None
    documents: Any = None  # where the tool records them apart from the output


def joined(steps_of: Callable[[dict[str, Any]], list[Step]]) -> Callable[[Iterator[Row]], Iterator[Row]]:
    """A reader that joins rows by trace id. They wait in a temporary file, as a trace's rows may lie far apart."""

    def read(rows: Iterator[Row]) -> Iterator[Row]:
        places: dict[str, list[int]] = {}
        waiting = Spool[tuple[Row, list[Step]]]()
        for row in rows:
            steps = [] if row.problem else [_with_text_ids(step) for step in steps_of(row.fields)]
            trace = str(steps[0].trace) if steps and steps[0].trace else row.where
            places.setdefault(trace, []).append(len(waiting))
            waiting.append((row._replace(found={}), steps))
        for positions in places.values():
            members = [(row, step) for row, steps in map(waiting.__getitem__, positions) for step in steps]
            yield _trace(members) if members else waiting[positions[0]][0]

    return read


def _with_text_ids(step: Step) -> Step:
    trace, name, parent = (None if value is None else str(value) for value in (step.trace, step.id, step.parent))
    return step._replace(trace=trace, id=name, parent=parent)


def _trace(members: Sequence[tuple[Row, Step]]) -> Row:
    """The outermost call gives the question and the answer; failing that, the last model call after retrieval."""
    if all(step.start for _, step in members):
        members = sorted(members, key=lambda member: str(member[1].start))
    steps = [step for _, step in members]
    by_id = {step.id: step for step in steps if step.id}
    searches = [step for step in steps if step.kind == "retriever"]
    tops = [step for step in steps if step.parent not in by_id and step.kind not in STEPS]
    around = [outer for search in searches for outer in _enclosing(search, by_id)]
    roots = [top for top in tops if top.id == top.trace or top in around or top.kind == "chain" or len(steps) == 1]
    root = max(roots, key=lambda top: (top.id == top.trace, top in around), default=(tops or steps)[-1])
    later = steps[steps.index(searches[-1]) :] if searches and searches[-1].start else steps
    speakers = [step for step in reversed(later) if step.kind in MODELS or step in tops]
    answers = (answer_in(step.output) for step in ([root, *speakers] if roots else speakers))
    askers = [root, *searches] if roots else [*searches, root]
    questions = (question_in(step.input) for step in (askers if searches else [root, *speakers]))
    answer, row = next(filter(None, answers), None), members[steps.index(root)][0]
    passages = _source(steps, by_id, passages_in(root.output, root.input, root.metadata, row.fields))
    if not has_text(passages):
        payloads = [opened(payload) for step in (*speakers[:1], root) for payload in (step.output, step.input)]
        passages = merged(results_in(payloads)) or passages
    elif earlier := [result for step in speakers[:1] for result in earlier_results(step.input)]:
        passages = merged([documents(passages, retrieved=False), *earlier])
    # Any span may carry the conversation's id.
    ids = {name: value for step in steps for name, value in keyed(step.metadata).items() if names_a_group(name)}
    metadata = opened(root.metadata)
    if any(map(_is_broken, [answer, *(opened(step.output) for step in searches)])):
        return row._replace(problem="the JSON of an output in its trace is cut off or malformed")
    found = {
        "id": root.trace,
        "question": next(filter(None, questions), None),
        "answer": answer,
        "passages": as_cited(passages, answer),
        "metadata": (metadata if isinstance(metadata, dict) else {}) | ids,
    }
    return row._replace(found=found)


def _is_broken(value: Any) -> bool:
    """Whether it begins as JSON, and is text still after it was opened. Tools cut long values short."""
    return isinstance(value, str) and bool(re.match(r'"?\[?\s*\{\s*\\*"|"?\[\s*\\*"', value))


def _enclosing(step: Step, by_id: Mapping[Any, Step]) -> list[Step]:
    found: list[Step] = []
    while step.parent in by_id and len(found) < len(by_id):  # parents could form a ring
        step = by_id[step.parent]
        found.append(step)
    return found


def _source(steps: Sequence[Step], by_id: Mapping[Any, Step], named: Any) -> Any:
    """Return what was retrieved, or else the passages that were `named` as such; and what other tools returned."""
    finders = [step for step in steps if step.kind in ("retriever", "reranker") or step.documents]
    # A retriever inside another has been filtered by it.
    outer = [step for step in finders if all(other.kind != "retriever" for other in _enclosing(step, by_id))]
    reranked = [step for step in outer if step.kind == "reranker" and step.documents]
    searches = reranked or [step for step in outer if step.kind != "reranker"]
    retrieved = merged(documents(step.documents or step.output) for step in searches)
    tools = [step for step in steps if step.kind == "tool" and step not in finders]
    tools = [tool for tool in tools if not any(other in tools for other in _enclosing(tool, by_id))]
    searching = [tool for tool in tools if any(tool in _enclosing(finder, by_id) for finder in finders)]
    source = next(filter(has_text, (retrieved, named)), None)
    source = source or merged(returned(tool.output) for tool in searching) or retrieved or (None if searches else named)
    results = [returned(tool.output) for tool in tools if tool not in searching]
    if not results or (source and not has_text(source)):
        return source
    return merged([documents(source, retrieved=False), *results])
