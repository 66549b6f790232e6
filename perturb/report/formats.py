"""A summary in each format that can be asked for by name."""

import io
from collections.abc import Iterator
from xml.etree import ElementTree

from rich.console import Console

from perturb.errors import BadInput, unknown
from perturb.report import tables, terminal
from perturb.report.escape import csv_text, markdown, printable
from perturb.stats.figures import Result, Summary
from perturb.store.folder import Contents

FORMATS = ("table", "md", "csv", "json", "html", "junit")
WITHHELD = "the reason is left out"


def render(name: str, summary: Summary, contents: Contents, *, no_text: bool = False) -> str:
    if name not in FORMATS:
        raise unknown("format", name, FORMATS)
    if no_text:
        summary = _without_text(summary)
    if name == "html":
        from perturb.report.html import page

        return page(summary, None if no_text else contents)
    return {"table": _table, "md": _markdown, "csv": _csv, "json": _json, "junit": _junit}[name](summary)


def _without_text(summary: Summary) -> Summary:
    """A summary's only way to quote the user is in why a detector stopped: a server may echo its input."""
    reasons = [d.not_run for d in summary.detectors if d.not_run and not d.default]
    detectors = [d.model_copy(update={"not_run": WITHHELD}) if d.not_run in reasons else d for d in summary.detectors]
    notices = [next((n.replace(r, WITHHELD) for r in reasons if r in n), n) for n in summary.notices]
    return summary.model_copy(update={"detectors": detectors, "notices": notices})


def _table(summary: Summary) -> str:
    buffer = io.StringIO()
    Console(file=buffer, width=80, color_system=None, force_jupyter=False).print(terminal.report(summary))
    return buffer.getvalue()


def _json(summary: Summary) -> str:
    return summary.model_dump_json(indent=2) + "\n"


def _markdown(summary: Summary) -> str:
    def table(one: tables.Table) -> Iterator[str]:
        yield f"## {markdown(one.title)}"
        if one.rows:
            rule = ["---" if number < one.labels else "--:" for number in range(len(one.header))]
            lines = [map(markdown, one.header), rule, *(map(markdown, row) for row in one.rows)]
            yield "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        yield from map(markdown, one.notes)

    def listed(lines: list[str]) -> str:
        return "\n".join(f"- {markdown(line)}" for line in lines)

    blocks = [
        f"# {markdown(tables.title(summary))}",
        *(f"> {markdown(notice)}" for notice in [*summary.notices, *(f"Incomplete: {p}." for p in summary.incomplete)]),
        listed([" ".join(finding) for finding in tables.findings(summary)]),
        *(block for one in tables.all_tables(summary) for block in table(one)),
        "## Key",
        listed(tables.legend(summary)),
        "## To repeat it",
        "    " + " ".join(printable(tables.command(summary)).splitlines()),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _csv(summary: Summary) -> str:
    """A row for each detector and kind, with an empty `band`; then a row for each band."""
    detectors = {detector.name: detector for detector in summary.detectors}

    def flat(row: Result) -> dict[str, object]:
        cells: dict[str, object] = {}
        for name, value in row.model_dump(exclude={"slipped"}).items():
            if name.endswith("interval"):
                cells[f"{name}_low"], cells[f"{name}_high"] = value or (None, None)
            else:
                cells[name] = value
        detector = detectors[row.detector]
        about = {"model": detector.model, "threshold": detector.threshold, "data": summary.data.name}
        return (
            cells
            | {"slipped_rate": row.slipped and row.slipped.rate, "false_alarm_rate": detector.false_alarms.rate}
            | about
        )

    rows = [flat(row) for row in [*summary.results, *summary.by_size]]
    return csv_text([list(rows[0]), *([*row.values()] for row in rows)] if rows else [["detector", "kind"]])


def _junit(summary: Summary) -> str:
    if summary.gate is None:
        raise BadInput("JUnit XML reports a gate. Add --min-catch, --max-false-alarms or --baseline.")
    results = [(c.detector, c.name, None if c.passed else "failure", c.message) for c in summary.gate]
    results += [("audit", f"complete {n}", "error", problem) for n, problem in enumerate(summary.incomplete, 1)]
    counts = {f"{tag}s": str(sum(result[2] == tag for result in results)) for tag in ("failure", "error")}
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", {"name": "perturb", "tests": str(len(results)), **counts})
    for detector, name, tag, message in results:
        case = ElementTree.SubElement(
            suite, "testcase", classname=printable(f"perturb.{detector}"), name=printable(name)
        )
        ElementTree.SubElement(
            case, tag or "system-out", {"message": printable(message)} if tag else {}
        ).text = printable(message)
    ElementTree.indent(suites)
    return ElementTree.tostring(suites, encoding="unicode", xml_declaration=True) + "\n"
