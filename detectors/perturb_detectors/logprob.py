"""A causal model's surprise at the answer's numbers and names, given the source."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from perturb.facts import READING_EDITION
from perturb.facts.names import names
from perturb.facts.quantities import quantities
from perturb.records import Input, Span, Verdict
from perturb.scoring import detector
from perturb_detectors.causal import PrefixModel, shared_length
from perturb_detectors.models import LocalModel, labelled_source

HALFWAY = math.log(100)  # a token with a chance of 1 in 100 scores 0.5


def prompt(one: Input) -> str:
    question = f"Question: {one.question}\n\n" if one.question else ""
    return f"{labelled_source(one)}\n\n{question}Answer, using only the passages above:\n"


def watched(answer: str) -> list[tuple[int, int]]:
    return [*((q.start, q.end) for q in quantities(answer) if q.form != "spelled"), *names(answer)]


def to_score(log_probability: float) -> float:
    """Surprisal s as s / (s + ln 100): the same order, on a scale where the default threshold means something."""
    return round(-log_probability / (HALFWAY - log_probability), 4) + 0.0


class Logprob(LocalModel):
    """A language model's surprise at the numbers and names in an answer, once it has read the source."""

    tested = "yes"

    class Settings(detector.Settings):
        model: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
        aggregate: Literal["min", "mean"] = "min"
        device: str = "auto"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.model, settings.device, rules_version=READING_EDITION)
        self.settings = settings
        self.ids: list[int] = []
        self.known: dict[int, float] = {}  # log-probabilities of `ids`, by position

    def load(self) -> None:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self.tokenizer = self.pretrained(AutoTokenizer.from_pretrained)
        self.reader = PrefixModel(self.place(self.pretrained(AutoModelForCausalLM.from_pretrained)))
        self.window = getattr(self.reader.network.config, "max_position_embeddings", 2048)

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self._score(one) for one in inputs]

    def _score(self, one: Input) -> Verdict:
        answer = self.tokenizer(one.answer, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        spans = watched(one.answer)
        tokens = {
            n: (start, end)
            for n, (start, end) in enumerate(answer["offset_mapping"])
            if any(start < stop and begin < end for begin, stop in spans)
        }
        if not tokens:
            return Verdict(score=0.0, spans=(), reason="no number or name to check", tokens=0)
        context = self.tokenizer(prompt(one), verbose=False)["input_ids"]
        room = self.window - len(answer["input_ids"])
        if room < 32:
            return Verdict(error=f"the answer alone fills the model's window of {self.window} tokens")
        truncated, context = len(context) > room, context[-room:]
        ids = context + answer["input_ids"]
        found = dict(zip(tokens.values(), self._read(ids, [len(context) + n for n in tokens]), strict=True))
        (start, end), lowest = min(found.items(), key=lambda pair: pair[1])
        value = lowest if self.settings.aggregate == "min" else fmean(found.values())
        return Verdict(
            score=to_score(value),
            spans=(Span(start=start, end=end, score=to_score(lowest)),),
            reason=f"least likely token: {one.answer[start:end]!r}",
            raw={"logprob": round(value, 3)},
            tokens=len(ids),
            truncated=truncated,
        )

    def _read(self, ids: list[int], positions: list[int]) -> list[float]:
        shared = shared_length(self.ids, ids)
        self.ids, self.known = ids, {p: value for p, value in self.known.items() if p < shared}
        if missing := [position for position in positions if position not in self.known]:
            rows = self.reader.logits(ids, [position - 1 for position in missing]).log_softmax(-1)
            self.known |= {position: row[ids[position]].item() for position, row in zip(missing, rows, strict=True)}
        return [self.known[position] for position in positions]
