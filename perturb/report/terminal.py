"""Tables and cases for a terminal. All text goes in as `Text`, so that none is read as markup."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from perturb.records import Case, Edit, Side, Verdict
from perturb.report import tables
from perturb.report.escape import printable
from perturb.stats.figures import Summary
from perturb.stats.scores import outcome
from perturb.store.folder import Contents

CONTEXT = 80  # characters of a passage shown around an edit to it
OUTCOME_STYLES = {
    "caught": "green",
    "passed": "green",
    "missed": "red",
    "flipped": "red",
    "false alarm": "red",
    "error": "yellow",
}


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


def table(source: tables.Table) -> RenderableType:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, name in enumerate(source.header):
        narrow = max((len(row[number]) for row in source.rows), default=0) <= 20
        grid.add_column(
            plain(name),
            justify="left" if number < source.labels else "right",
            overflow="fold",
            no_wrap=narrow and number == 0,
        )
    for row in source.rows:
        grid.add_row(*map(plain, row))
    return Group(plain(source.title, "bold"), *[grid] * bool(source.rows), *map(plain, source.notes), Text())


def report(summary: Summary) -> RenderableType:
    warnings = [*summary.notices, *(f"Incomplete: {problem}." for problem in summary.incomplete)]
    return Group(
        plain(tables.title(summary), "bold"),
        *(plain(notice, "yellow") for notice in warnings),
        Text(),
        *map(table, tables.brief_tables(summary)),
        *(plain(line, "dim") for line in (tables.legend(summary) if summary.detectors else ())),
    )


def diff(text: str, edits: Iterable[Edit], *, around: int | None = None) -> Text:
    """As `git diff --word-diff` writes it, so that it reads without colour too."""

    def kept(start: int, end: int) -> str:
        if around is None or end - start <= 2 * around:
            return text[start:end]
        return text[start : start + around] * (start > 0) + " … " + text[end - around : end] * (end < len(text))

    shown, position = Text(), 0
    for edit in sorted(edits, key=lambda e: e.start):
        shown.append(printable(kept(position, edit.start)))
        shown.append(f"[-{printable(edit.old)}-]" * bool(edit.old), "bold red")
        shown.append(f"{{+{printable(edit.new)}+}}" * bool(edit.new), "bold green")
        position = edit.end
    return shown.append(printable(kept(position, len(text))))


def _rows(case: Case, *, whole_source: bool, edited: bool) -> Iterator[tuple[str, Text]]:
    edits: Sequence[Edit] = case.edits if edited else ()
    if case.question:
        yield "question", plain(case.question)
    yield "answer", diff(case.answer, [edit for edit in edits if edit.passage is None])
    for span in case.spans if not case.paired else ():
        yield "labelled", plain(case.answer[span.start : span.end], "red")
    for found in case.evidence if edited else ():
        yield (
            f"evidence {case.passage_ids[found.passage]}",
            plain(case.passages[found.passage][found.start : found.end], "cyan"),
        )
    for number, text in enumerate(case.passages):
        own = [edit for edit in edits if edit.passage == number]
        if own or whole_source or not case.evidence:
            yield (
                f"passage {case.passage_ids[number]}",
                diff(text, own, around=CONTEXT if own and not whole_source else None),
            )


def case_view(
    case: Case, contents: Contents | None, *, whole_source: bool = False, side: Side = "edited"
) -> RenderableType:
    """With no `contents`, the verdicts stay hidden."""
    grid = Grid.grid(padding=(0, 2))
    grid.add_column(style="dim", overflow="fold", max_width=20)
    grid.add_column(overflow="fold")
    for name, text in _rows(case, whole_source=whole_source, edited=side == "edited"):
        grid.add_row(plain(name), text)
    for detector in contents.manifest.detectors if contents else ():
        verdicts = contents.verdicts[detector.name] if contents else {}
        result, sides = outcome(detector, case, verdicts), [verdicts.get((case.id, own)) for own in case.sides]
        line = plain(result, OUTCOME_STYLES.get(result, ""))
        if any(sides):
            line.append(printable(f"  {' → '.join(map(_score, sides))}"), "default")
        if last := sides[-1]:
            answer = case.edited_answer or case.answer
            quoted = ", ".join(repr(answer[span.start : span.end][:60]) for span in (last.spans or ())[:5])
            line.append(
                printable("".join(f"  {part}" for part in (last.reason, quoted and f"at {quoted}") if part)),
                "dim default",
            )
        grid.add_row(plain(detector.name), line)
    about = f"expect {case.expect}" + (f", size {case.size}" if case.size else "")
    heading = Text.assemble(plain(case.id, "bold"), f"  ({about})") if side == "edited" else plain(case.item_id, "bold")
    return Group(heading, Padding(grid, (0, 0, 1, 2), expand=False))


def _score(verdict: Verdict | None) -> str:
    return (
        tables.DASH
        if verdict is None
        else f"error: {verdict.error}"
        if verdict.score is None
        else f"{verdict.score:.3g}"
    )
