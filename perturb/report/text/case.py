"""One case for a terminal: its edit, its evidence, its twin and the verdicts."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from perturb.records import Case, Edit, Sourced
from perturb.report.escape import printable
from perturb.report.text.terminal import plain
from perturb.report.wording.numbers import DASH
from perturb.stats.outcomes import Outcome

CONTEXT = 80  # characters of a passage shown around an edit to it
WORD = re.compile(r"\w+(?:[.,'’]\w+)*")
OUTCOME_STYLES: dict[str, str] = {
    Outcome.CAUGHT: "green",
    Outcome.PASSED: "green",
    Outcome.MISSED: "red",
    Outcome.FLIPPED: "red",
    Outcome.FALSE_ALARM: "red",
    Outcome.TWIN_FLAGGED: "red",
    "flagged": "red",
    Outcome.ERROR: "yellow",
}


def whole_words(text: str, edits: Iterable[Edit]) -> list[Edit]:
    """Widen each edit to the words that it cuts, and join those that then meet."""
    word_at = {at: match.span() for match in WORD.finditer(text) for at in range(match.start(), match.end() + 1)}
    widened: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        start, end = edit.start, edit.end
        if start in word_at and any(
            changed[:1].isalnum() for changed in (edit.old + text[end:], edit.new + text[end:])
        ):
            start = word_at[start][0]
        if end in word_at and any(
            changed[-1:].isalnum() for changed in (text[: edit.start] + edit.old, text[: edit.start] + edit.new)
        ):
            end = word_at[end][1]
        head = text[start : edit.start]
        if widened and start < widened[-1].end:
            previous = widened.pop()
            start, head = previous.start, previous.new[: len(previous.new) - (previous.end - edit.start)]
        widened.append(Edit(start=start, end=end, old=text[start:end], new=head + edit.new + text[edit.end : end]))
    return widened


def diff(text: str, edits: Iterable[Edit], *, around: int | None = None) -> Text:
    """As `git diff --word-diff` writes it, so that it reads without colour too."""

    def kept(start: int, end: int) -> str:
        if around is None or end - start <= 2 * around:
            return text[start:end]
        head = text[start : start + around] if start > 0 else ""
        tail = text[end - around : end] if end < len(text) else ""
        return f"{head} … {tail}"

    shown, position = Text(), 0
    for edit in whole_words(text, edits):
        shown.append(printable(kept(position, edit.start)))
        if edit.old:
            shown.append(f"[-{printable(edit.old)}-]", "bold red")
        if edit.new:
            shown.append(f"{{+{printable(edit.new)}+}}", "bold green")
        position = edit.end
    return shown.append(printable(kept(position, len(text))))


def _rows(case: Case, *, whole_source: bool) -> Iterator[tuple[str, Text]]:
    around = None if whole_source else CONTEXT
    if case.question:
        yield "question", plain(case.question)
    yield "answer", diff(case.answer, [edit for edit in case.edits if edit.passage is None])
    for span in case.spans if not case.paired else ():
        yield "labelled", plain(case.answer[span.start : span.end], "red")
    for evidence in case.evidence:
        quoted = case.passages[evidence.passage][evidence.start : evidence.end]
        yield f"evidence {case.passage_ids[evidence.passage]}", plain(quoted, "cyan")
    for number, text in enumerate(case.passages):
        changes = [edit for edit in case.edits if edit.passage == number]
        if changes or whole_source or not case.evidence:
            yield f"passage {case.passage_ids[number]}", diff(text, changes, around=around if changes else None)


def _making(case: Case, *, whole_source: bool) -> Iterator[tuple[str, Text]]:
    edits = case.twin_edits()
    for number, text in enumerate(case.passages):
        if changes := [edit for edit in edits if edit.passage == number]:
            yield (
                f"twin's passage {case.passage_ids[number]}",
                diff(text, changes, around=None if whole_source else CONTEXT),
            )
    if case.twin_passages and not edits:
        yield "twin", plain("the edited answer, with the untouched source")
    if case.factors:
        yield "factors", plain(", ".join(f"{name}: {level}" for name, level in case.factors.items()))


def _score(verdict: Mapping[str, Any] | None) -> str:
    if verdict is None:
        return DASH
    return f"error: {verdict['error']}" if verdict["score"] is None else f"{verdict['score']:.3g}"


def _verdict_line(outcome: str, sides: list[Mapping[str, Any] | None], answer: str) -> Text:
    line = plain(outcome, OUTCOME_STYLES.get(outcome, ""))
    if any(sides):
        line.append(printable(f"  {' → '.join(map(_score, sides))}"), "default")
    if last := sides[-1]:
        quoted = ", ".join(repr(answer[span["start"] : span["end"]][:60]) for span in (last["spans"] or ())[:5])
        parts = (last["reason"], quoted and f"at {quoted}")
        line.append(printable("".join(f"  {part}" for part in parts if part)), "dim default")
    return line


def _verdict_rows(case: Case, verdicts: Mapping[str, Any]) -> Iterator[tuple[str, Text]]:
    answer = case.edited_answer or case.answer
    for name, record in verdicts.items():
        yield name, _verdict_line(record["outcome"], [record.get(side) for side in case.sides], answer)
        if "twin_outcome" in record:
            yield f"{name}, twin", _verdict_line(record["twin_outcome"], [record.get("twin")], answer)


def case_view(case: Case, verdicts: Mapping[str, Any] | None, *, whole_source: bool) -> RenderableType:
    """With no `verdicts` it is for a reviewer, who is not told how the case was made either."""
    rows = [*_rows(case, whole_source=whole_source)]
    if verdicts is not None:
        rows += [*_making(case, whole_source=whole_source), *_verdict_rows(case, verdicts)]
    if case.untouched and not case.paired:
        heading = Text.assemble(plain(case.item_id, "bold"), "  (untouched)")
    else:
        size = f", size {case.size}" if case.size else ""
        heading = Text.assemble(plain(case.id, "bold"), f"  (expect {case.expect}{size})")
    return _laid_out(heading, rows)


def answer_view(answer: Sourced) -> RenderableType:
    """Show an answer under its source, for a person to label."""
    rows = [(f"passage {label}", plain(text)) for label, text in zip(answer.passage_ids, answer.passages, strict=True)]
    rows += [("question", plain(answer.question))] if answer.question else []
    return _laid_out(plain(answer.id, "bold"), [*rows, ("answer", plain(answer.answer, "bold cyan"))])


def _laid_out(heading: Text, rows: Iterable[tuple[str, Text]]) -> RenderableType:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", overflow="fold", max_width=20)
    grid.add_column(overflow="fold")
    for name, text in rows:
        grid.add_row(plain(name), text)
    return Group(heading, Padding(grid, (0, 0, 1, 2), expand=False))
