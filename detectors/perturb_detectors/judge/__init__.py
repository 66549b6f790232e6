"""A language model asked whether the source supports the answer: embedded, or behind an OpenAI-compatible URL."""

from perturb.scoring.detector import Detector
from perturb_detectors.judge.settings import JudgeSettings


class Judge:
    """A language model as judge: embedded, or with url= any OpenAI-compatible server."""

    Settings = JudgeSettings
    tested = "yes"

    def __new__(cls, settings: JudgeSettings) -> Detector:  # type: ignore[misc]
        from perturb_detectors.judge.embedded import EmbeddedJudge
        from perturb_detectors.judge.server import ServerJudge

        return ServerJudge(settings) if settings.url else EmbeddedJudge(settings)
