"""What a reader must know before believing a figure."""

from collections.abc import Iterator

from perturb.records import WriterInfo
from perturb.records.kind import NOT_ENGLISH
from perturb.report.wording.names import kind_name
from perturb.report.wording.numbers import count_of
from perturb.stats.checkers import DetectorSummary
from perturb.stats.summary import Cause, Notice, Summary


def sentence(notice: Notice) -> str:
    return ": ".join(filter(None, [notice.detector, notice.text, notice.quote]))


def notices(summary: Summary) -> Iterator[Notice]:
    yield from _of_run(summary)
    for detector in summary.detectors:
        for cause, text, quote in _of_detector(summary, detector):
            yield Notice(cause=cause, detector=detector.name, text=text, quote=quote)
    made = [kind for kind in summary.kinds if kind.caveat and kind.cases and summary.detectors]
    for caveat in dict.fromkeys(kind.caveat for kind in made):
        names = ", ".join(kind_name(summary, kind.name) for kind in made if kind.caveat == caveat)
        yield Notice(cause=Cause.CAVEAT, text=f"{names[0].upper()}{names[1:]}: {caveat}")


def _of_run(summary: Summary) -> Iterator[Notice]:
    data = summary.data
    if look := summary.stopped_early:
        text = (
            f"The run stopped early, once its gate was settled: every figure rests on {look.sources} of its {look.of} "
            "sources. `perturb score RUN` scores the rest."
        )
        yield Notice(cause=Cause.STOPPED_EARLY, text=text)
    if data.fallback:
        yield Notice(cause=Cause.FALLBACK, text=f"The demo data stands in for RAGTruth: {data.fallback}")
    if data.skipped_rows:
        yield Notice(cause=Cause.SKIPPED_ROWS, text=f"{data.skipped_rows} bad rows of the data were skipped.")
    yield from (Notice(cause=Cause.DATA, text=text) for text in data.notices)
    if summary.writer:
        yield from _of_writer(summary.writer)
    elif foreign := max((kind.declines.get(NOT_ENGLISH, 0) for kind in summary.kinds), default=0):
        text = f"The rules edit only English, and declined {foreign} of the answers. --writer edits any language."
        yield Notice(cause=Cause.NOT_ENGLISH, text=text)


def _of_writer(writer: WriterInfo) -> Iterator[Notice]:
    checked = (
        "and model-labelled as valid; no person has checked them"
        if writer.filtered
        else "and only as sound as that model. Label a sample with `perturb review RUN --sample 30`"
    )
    yield Notice(cause=Cause.WRITER, text=f"The written: kinds are model-written ({writer.name}), {checked}.")
    if writer.failed:
        text = f"The writer failed on {writer.failed} of {writer.asked} answers"
        yield Notice(cause=Cause.WRITER, text=text, quote=writer.failure)
    if writer.unusable:
        text = (
            f"{writer.unusable} of the writer's {writer.asked} replies were refusals, cut off, or not wholly the JSON "
            "asked for. `perturb show RUN --declined` has them; a run with a new --out asks for them again."
        )
        yield Notice(cause=Cause.WRITER, text=text)
    yield from (Notice(cause=Cause.ADAPTATION, text=f"For the writer, {change}.") for change in writer.adaptations)


def _of_detector(summary: Summary, detector: DetectorSummary) -> Iterator[tuple[Cause, str, str | None]]:
    if detector.not_run:
        yield (
            (Cause.STOPPED, "stopped", detector.not_run)
            if detector.checks
            else (Cause.NOT_RUN, "not run", detector.not_run)
        )
    if detector.errors and not detector.is_incomplete:
        failed = count_of(detector.errors, "call")
        yield Cause.FAILED, f"{failed} failed, and count in no rate. See `perturb show RUN --errors`.", None
    if detector.varied_errors:
        failed = f"{detector.varied_errors} of {detector.varied_checks} checks of varied cases failed"
        yield Cause.VARIED, f"{failed}, and count in no level. See `perturb show RUN --errors`.", None
    if detector.truncated:
        yield Cause.TRUNCATED, f"it read only part of {count_of(detector.truncated, 'text')}.", None
    low, high = detector.score_range or (0, 1)
    if detector.threshold == 0.5 and (low < 0 or high > 1):
        another = f"For another: perturb report RUN --threshold {detector.name}=VALUE."
        yield Cause.SCALE, f"its scores run from {low:g} to {high:g}, and its threshold is 0.5. {another}", None
    yield from ((Cause.ADAPTATION, f"{change}.", None) for change in detector.adaptations)
    yield from ((Cause.WARNING, f"{warning.removesuffix('.')}.", None) for warning in detector.warnings)
    unrecorded = "are not checked, as they have no recorded score, so its"
    if twins := sum(row.twins_not_checked or 0 for row in summary.results if row.detector == detector.name):
        text = f"{twins} twins {unrecorded} catches may rest on wording alone. `perturb export` lists them."
        yield Cause.NOT_CHECKED, text, None
    if answers := detector.untouched_not_checked:
        text = f"{answers} untouched answers {unrecorded} false alarms cover only {detector.false_alarms.n}."
        yield Cause.NOT_CHECKED, f"{text} `perturb export` lists them.", None


def incomplete(summary: Summary) -> Iterator[str]:
    if not any(kind.cases for kind in summary.kinds):
        yield (
            "the run has NO CASE, so nothing was measured. Every answer was declined: "
            "`perturb show RUN --declined` says why"
        )
        return
    for detector in summary.detectors:
        if detector.is_incomplete and detector.unscored:
            yield f"{detector.name} has {detector.unscored} texts left to score"
        elif detector.is_incomplete:
            yield f"{detector.name} failed on {detector.errors} of {detector.checks} texts"
        elif summary.gate is not None and detector.gave_way:
            yield f"{detector.name} was not run"
    if summary.gate is not None and summary.data.fallback:
        yield "the demo data stands in for RAGTruth"
