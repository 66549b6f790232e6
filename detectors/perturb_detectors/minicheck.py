"""MiniCheck's Flan-T5, DeBERTa and RoBERTa models: a claim scores as the chunk of the source that supports it best."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar

from perturb.errors import Unavailable
from perturb.records import Input, Verdict
from perturb.scoring import detector
from perturb_detectors.models import DECIMALS, LocalModel, token_windows

CHUNK_WORDS, CHUNK_TOKENS = 500, 400  # for Flan-T5, and for the others
WINDOW, ROBERTA_WINDOW = 2048, 512
T5_LABELS = [3, 209]  # the first tokens of "0" and "1"
SPARE_TOKENS = 16  # for the prefix and the special tokens
_SENTENCE = re.compile(r".+?(?:[.!?][\"')\]]*\s+(?![a-z])|\n\s*|$)", re.DOTALL)


def chunks(source: str, size: int, length: Callable[[str], int]) -> Iterator[str]:
    """Yield whole sentences, as many at a time as fit in `size`. A longer sentence is a chunk by itself."""
    chunk, used = "", 0
    for sentence in _SENTENCE.findall(source):
        needed = length(sentence.strip())
        if used and used + needed > size:
            yield chunk.strip()
            chunk, used = "", 0
        chunk, used = chunk + sentence, used + needed
    yield chunk.strip()


class MiniCheck(LocalModel):
    """A model in MiniCheck's format, which checks a claim against each chunk of the source."""

    high = "supported"
    sees_passage_labels = False
    preset: ClassVar = {"per": "claim"}
    tested = "no: stand-ins"

    class Settings(detector.Settings):
        model: str = "lytang/MiniCheck-Flan-T5-Large"
        device: str = "auto"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.model, settings.device, rules_version=1)
        self.settings = settings

    def load(self) -> None:
        from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, AutoTokenizer

        config = self.pretrained(AutoConfig.from_pretrained)
        self.is_t5 = config.model_type == "t5"
        is_classifier = any(name.endswith("ForSequenceClassification") for name in config.architectures or [])
        if not self.is_t5 and not (is_classifier and config.num_labels == 2):
            raise Unavailable(f"{self.model} is neither a T5 model nor a classifier with two labels. Check model=.")
        loader = AutoModelForSeq2SeqLM if self.is_t5 else AutoModelForSequenceClassification
        self.tokenizer = self.pretrained(AutoTokenizer.from_pretrained)
        self.network = self.place(self.pretrained(loader.from_pretrained))
        self.window = ROBERTA_WINDOW if config.model_type == "roberta" else WINDOW

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self._score(one) for one in inputs]

    def _tokens(self, text: str) -> int:
        return len(self.tokenizer(text, add_special_tokens=False, verbose=False).input_ids)

    def _score(self, one: Input) -> Verdict:
        room = self.window - self._tokens(one.answer) - SPARE_TOKENS
        if room < SPARE_TOKENS:
            return Verdict(error=f"the claim alone fills the model's window of {self.window} tokens")
        source = "\n\n".join(one.passages)
        if self.is_t5:
            parts = chunks(source, CHUNK_WORDS, lambda sentence: len(sentence.split()))
        else:
            parts = chunks(source, CHUNK_TOKENS, self._tokens)
        # MiniCheck itself would cut the claim off the end of a chunk that overfills the window. Here it is split.
        windows = [window for part in parts for window in token_windows(self.tokenizer, part, room)]
        prefix = "predict: " if self.is_t5 else ""
        texts = [f"{prefix}{window}{self.tokenizer.eos_token}{one.answer}" for window in windows]
        encoded = self.tokenizer(texts, verbose=False).input_ids
        return Verdict(score=round(max(map(self._support, encoded)), DECIMALS), tokens=sum(map(len, encoded)))

    def _support(self, ids: list[int]) -> float:
        import torch

        given = torch.tensor([ids], device=self.device)
        with torch.inference_mode():
            if self.is_t5:
                start = torch.zeros((1, 1), dtype=torch.long, device=self.device)
                logits = self.network(input_ids=given, decoder_input_ids=start).logits[0, 0, T5_LABELS]
            else:
                logits = self.network(input_ids=given).logits[0]
        return float(logits.float().softmax(-1)[1])
