"""promptfoo's results, as JSON, JSONL or CSV. Blank lines part the passages of a `context` variable."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from perturb.data.exports.base import OWN_FIELDS, Export, each, has
from perturb.data.files import Row
from perturb.data.messages import answer_in, question_in
from perturb.data.passages import as_cited, passages_in
from perturb.data.paths import paragraphs
from perturb.data.values import keyed, objects

_OUTPUT = re.compile(r"\[([^\]]+)\] .*", re.DOTALL)  # the heading "[provider] prompt"
_STATUS = re.compile(r"\A\[(PASS|FAIL|ERROR)\] (?:\(\d\.\d\d[^)]*\) )?")  # inside the cell, in older releases
_REASON = re.compile(r"\n+(?:Pass|Fail) Reason: .*", re.DOTALL)


def _result(row: Row) -> Iterator[Row]:
    result = keyed(row.fields)
    test, response, provider = (keyed(result.get(name)) for name in ("test_case", "response", "provider"))
    variables = keyed(test.get("vars")) | keyed(result.get("vars"))
    graded = [
        keyed(part).get("metadata") for part in objects(keyed(result.get("grading_result")).get("component_results"))
    ]
    answer = answer_in(response.get("output"))
    passages = passages_in(*graded, variables, response.get("output"), response.get("metadata"))
    found = {
        "id": result.get("id"),
        "question": question_in(variables),
        "answer": answer,
        "passages": as_cited(paragraphs(passages), answer),
        "metadata": {"provider": provider.get("label", provider.get("id"))} | variables,
    }
    yield row._replace(found=found)


def _outputs(row: Row) -> Iterator[Row]:
    """A row of the table has an answer for each provider and prompt."""
    variables = {name: cell for name, cell in row.fields.items() if not _OUTPUT.fullmatch(name)}
    for (name, cell), (_, following) in pairwise([*row.fields.items(), ("", "")]):
        if heading := _OUTPUT.fullmatch(name):
            status = _STATUS.match(str(cell))
            text = _REASON.sub("", str(cell)[status.end() :]) if status else cell
            failed = (status[1] if status else following) == "ERROR"
            answer = None if failed else answer_in(text)
            found = {
                "question": question_in(variables),
                "answer": answer,
                "passages": as_cited(paragraphs(passages_in(variables, text)), answer),
                "metadata": {"provider": heading[1]},
            }
            yield Row(row.where, variables, found=found)


def _is_table(sample: Sequence[Row]) -> bool:
    outputs = [cell for name, cell in sample[0].fields.items() if _OUTPUT.fullmatch(name)]
    return bool(outputs) and (has("status", "score")(sample) or bool(_STATUS.match(str(outputs[0]))))


def _is_results(sample: Sequence[Row]) -> bool:
    return any(has(name, other)(sample) for name in ("vars", "testcase") for other in ("response", "success"))


RESULTS = Export("promptfoo results", _is_results, OWN_FIELDS, rows=each(_result), traces=True)
TABLES = (Export("a promptfoo table", _is_table, OWN_FIELDS, rows=each(_outputs), traces=True),)
