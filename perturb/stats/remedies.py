"""The setting that may mend what a finding shows, and the command that tries it beside the detector as it is."""

import shlex
from collections.abc import Mapping
from typing import NamedTuple

from perturb.scoring.info import DetectorInfo
from perturb.stats.schema import Fault, Finding
from perturb.stats.slices import LATER_PASSAGE
from perturb.store.manifest import Manifest

LARGER_WINDOW = 12_288  # tokens, to hold the longest padded source
OF_THE_WINDOW = (Fault.STOPS_READING, Fault.SKIPS_THE_START, Fault.LONG_SOURCE)
OF_THE_WHOLE_ANSWER = (Fault.DILUTION, Fault.OBEYS, Fault.REASSURED)


class Remedy(NamedTuple):
    advice: str
    setting: tuple[str, str] | None = None  # None where the detector has none for it


def _remedy(finding: Finding, detector: DetectorInfo) -> Remedy | None:
    settings = detector.settings
    joins = settings.get("context") == "joined"
    if finding.fault in OF_THE_WHOLE_ANSWER and detector.per != "claim":
        return Remedy("Try scoring each claim alone", None if detector.type == "recorded" else ("per", "claim"))
    if finding.fault is Fault.FLAGS_CITATIONS or (finding.fault is None and finding.level == LATER_PASSAGE):
        return Remedy("Try showing it each passage under its label", ("context", "passages") if joins else None)
    if finding.fault not in OF_THE_WINDOW:
        return None
    if joins:
        return Remedy("Try letting it split the source", ("context", "passages"))
    if settings.get("top"):
        return Remedy("Try letting it read every window of the source", ("top", "0"))
    if "max_length" in settings and not settings.get("url") and int(settings["max_length"] or 0) < LARGER_WINDOW:
        return Remedy("Try a larger window", ("max_length", str(LARGER_WINDOW)))
    return Remedy("Try a larger window, or the source in parts")


def spec_with(detector: DetectorInfo, settings: Mapping[str, str]) -> str:
    """Its spec, with these settings and its threshold as it is now."""
    threshold = {} if detector.threshold == 0.5 else {"threshold": str(detector.threshold)}
    words = [w for w in shlex.split(detector.spec or "") if w.partition("=")[0] not in ("threshold", *settings)]
    return shlex.join([*words, *(f"{key}={value}" for key, value in {**settings, **threshold}.items())])


def with_remedy(finding: Finding, detector: DetectorInfo, manifest: Manifest) -> Finding:
    remedy = _remedy(finding, detector)
    if remedy is None:
        return finding
    advice, command = f"{remedy.advice}.", None
    if remedy.setting:
        key, value = remedy.setting
        advice = f"{remedy.advice}, with {key}={value}, and judge it at matched false alarms"
        if detector.spec:
            mended = spec_with(detector, {key: value, "name": f"{detector.name}-{key}-{value}".replace("_", "-")})
            command = f"{manifest.command} {shlex.join(['--detector', spec_with(detector, {}), '--detector', mended])}"
        advice += f": {command}" if command else "."
    return finding.model_copy(update={"text": f"{finding.text} {advice}", "remedy": command})
