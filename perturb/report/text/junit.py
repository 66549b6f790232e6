"""A gate's result as JUnit XML."""

from collections.abc import Sequence
from xml.etree import ElementTree

from perturb.errors import BadInput
from perturb.report.escape import printable
from perturb.stats.gate.ruling import CheckResult
from perturb.stats.summary import Summary

JUNIT_TAGS = {
    CheckResult.PASS: None,
    CheckResult.FAIL: "failure",
    CheckResult.CANNOT_TELL: "failure",
    CheckResult.TOO_FEW: "skipped",
}


def as_junit(summary: Summary) -> str:
    if summary.gate is None:
        raise BadInput("JUnit XML reports a gate. Add --min-catch, --max-false-alarms or --baseline.")
    results = [(c.detector, c.name, JUNIT_TAGS[c.result], c.message) for c in summary.gate]
    results += [("audit", f"complete {n}", "error", problem) for n, problem in enumerate(summary.incomplete, 1)]
    return _test_suite(results)


def stopped_junit(why: str) -> str:
    return _test_suite([("audit", "complete", "error", f"the audit stopped: {why}")])


def _test_suite(results: Sequence[tuple[str, str, str | None, str]]) -> str:
    """Each result is a detector, a name, a tag unless it passed, and a message."""
    tags = [tag for _, _, tag, _ in results]
    totals = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    counts = {total: str(tags.count(tag)) for total, tag in totals.items()}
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
