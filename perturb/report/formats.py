"""A summary in each format of text that can be asked for by name."""

from perturb.paths import sealed
from perturb.report.escape import csv_text, printable
from perturb.report.text.junit import as_junit
from perturb.report.text.markdown import as_markdown
from perturb.report.text.terminal import Document, as_text
from perturb.report.wording import documents
from perturb.stats.metrics import Result
from perturb.stats.summary import Summary

FORMATS = ("table", "md", "csv", "json", "html", "junit")


def render(name: str, summary: Summary, *, folder: str = "RUN", full: bool = False) -> str:
    """Return any format but the page, which needs the cases too."""
    if name == "table":
        return as_text(Document(documents.report(summary, full=full, run=folder)))
    if name == "md":
        return sealed(as_markdown(documents.report(summary, full=True, run=folder)), "<!-- {} -->")
    if name == "json":
        return summary.model_dump_json(indent=2) + "\n"
    return as_junit(summary) if name == "junit" else _csv(summary)


def for_a_notebook(summary: Summary) -> str:
    """Return what a terminal shows, as HTML with no script."""
    from markdown_it import MarkdownIt

    text = as_markdown(documents.report(summary, full=False))
    return str(MarkdownIt("commonmark", {"html": False}).enable("table").render(text))


def _csv(summary: Summary) -> str:
    """Write a row for each detector and kind, with an empty `band`, and then a row for each band."""

    def cells(row: Result) -> dict[str, object]:
        flat: dict[str, object] = {}
        for name, value in row.model_dump(mode="json", exclude={"slipped"}).items():
            if name.endswith("interval"):
                flat[f"{name}_low"], flat[f"{name}_high"] = value or (None, None)
            else:
                flat[name] = value
        detector = summary.detector(row.detector)
        flat |= {"slipped_rate": row.slipped and row.slipped.rate, "false_alarm_rate": detector.false_alarms.rate}
        flat |= {"model": detector.model, "threshold": detector.threshold, "data": summary.data.name}
        return {name: printable(value) if isinstance(value, str) else value for name, value in flat.items()}

    rows = [cells(row) for row in (*summary.results, *summary.by_size)]
    return csv_text([list(rows[0]), *(list(row.values()) for row in rows)] if rows else [["detector", "kind", "band"]])
