"""A saved choice as a function, for use in a program. It imports nothing that only an audit needs."""

import os
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from perturb.config import read_settings
from perturb.data.cells import as_shown, item_of
from perturb.errors import BadInput, Unavailable
from perturb.options import Scoring
from perturb.records import Input, Verdict
from perturb.scoring.claims import ByClaim
from perturb.scoring.combination import Combination, is_flagged
from perturb.scoring.detector import trait
from perturb.scoring.local import load, score_batch
from perturb.scoring.plan import Job
from perturb.scoring.spec import Prepared, prepare


@dataclass(frozen=True)
class Judgement:
    flagged: bool  # Block the answer.
    scores: dict[str, float]  # by checker. A pair's second one runs only if the first leaves the verdict open.


@dataclass(frozen=True)
class Checker:
    members: list[Prepared]
    needs_all: bool

    def __call__(self, question: str | None, passages: Sequence[Any] | str, answer: str) -> Judgement:
        """Read the texts as an audit does. A failed call raises `PerturbError`, and never passes an answer."""
        try:
            item = as_shown(
                item_of({"question": question, "passages": passages, "answer": answer}, "answer", split=False)
            )
        except ValueError as error:
            raise BadInput(f"The answer cannot be checked: {error}.") from None
        text, scores = Input(**item.model_dump(include=set(Input.model_fields))), {}
        for member in self.members:
            verdict = _score(member, text)
            if verdict.score is None:
                raise Unavailable(f"{member.info.name} gave no score: {verdict.error}")
            scores[member.info.name] = verdict.score
            if is_flagged(member.info, verdict) != self.needs_all:
                return Judgement(not self.needs_all, scores)
        return Judgement(self.needs_all, scores)

    def close(self) -> None:
        for member in self.members:
            member.close()


def _score(member: Prepared, text: Input) -> Verdict:
    if member.info.per == "answer":
        return score_batch(member.detector, [text])[0]
    claims = ByClaim(member.info, [Job(text, text.key)])
    verdicts = score_batch(member.detector, [job.input for job in claims.jobs.values()])
    return next(claims.finished_by(dict(zip(claims.jobs, verdicts, strict=True))))[1]


def load_checker(path: str | os.PathLike[str] = "perturb.toml") -> Checker:
    """Load the choice that `decide` saved, as a function of `(question, passages, answer)`.

    A file that a checker names is looked for in the current folder, and then beside the saved choice.
    """
    settings = read_settings(Path(path))
    scoring = Scoring.among({"detectors": settings.get("detector"), "combine": settings.get("combine")})
    try:
        members = [prepare(spec) for spec in scoring.detectors]
    except BadInput:
        with chdir(Path(path).parent):
            members = [prepare(spec) for spec in scoring.detectors]
    pairs = [Combination.read(spec) for spec in scoring.combine]
    names = {member.info.name for member in members}
    if not (len(members) == 1 and not pairs) and [set(pair.members) for pair in pairs] != [names]:
        raise BadInput(f"{path} names no single checker or pair. `perturb decide RUN --save {path}` writes one.")
    for member in members:
        if trait(member.detector, "free"):
            raise BadInput(
                f"{member.info.name} holds recorded scores, so it cannot check a new answer. Name the checker itself."
            )
        load(member)
    return Checker(members, needs_all=any(pair.rule == "all" for pair in pairs))
