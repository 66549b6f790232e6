"""LettuceDetect: its own prompt, tokenising and model, with score and spans read from one forward pass."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from itertools import groupby
from statistics import fmean
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from perturb.errors import Unavailable
from perturb.records import Input, Span, Verdict
from perturb.scoring import detector
from perturb.scoring.remedies import Remedy, Weakness, larger_window
from perturb_detectors.models import Batcher, LocalModel


def ragtruth_prompt(passages: Sequence[str], question: str) -> str:
    """Return RAGTruth's own prompt, on which the model was trained. The library's differs in small ways."""
    from num2words import num2words

    numbered = "".join(f"passage {number}:{text}\n\n" for number, text in enumerate(passages, 1))
    return (
        f"Briefly answer the following question:\n{question}\n"
        f"Bear in mind that your response should be strictly based on the following {num2words(len(passages))} "
        f"passages:\n{numbered}In case the passages do not contain the necessary information to answer the question, "
        'please reply with: "Unable to answer based on given passages."\noutput:'
    )


class Chunk(NamedTuple):
    ids: list[int]
    answer_start: int
    offsets: list[list[int]]  # of the answer's tokens, and of the closing one, which the library scores too
    truncated: bool


def spans_of(offsets: Sequence[Sequence[int]], probabilities: Sequence[float]) -> tuple[Span, ...]:
    """Runs of tokens more likely hallucinated than not, each with its highest probability."""
    tokens = [(start, end, p) for (start, end), p in zip(offsets, probabilities, strict=True) if start != end]
    runs = [list(run) for flagged, run in groupby(tokens, key=lambda token: token[2] > 0.5) if flagged]
    return tuple(Span(start=run[0][0], end=run[-1][1], score=max(p for _, _, p in run)) for run in runs)


class Lettuce(LocalModel):
    """A token classifier run by LettuceDetect, which marks the unsupported words of an answer."""

    tested = "no: a stand-in"
    batch_size = 8

    class Settings(detector.Settings):
        model: str = "KRLabsOrg/lettucedect-base-modernbert-en-v1"
        aggregate: Literal["max", "mean"] = "max"
        context: Literal["passages", "joined", "ragtruth"] = "passages"
        lang: Literal["en", "de", "fr", "es", "it", "pl", "cn", "hu"] = "en"  # of the library's prompt
        max_length: int = Field(4096, ge=16)
        backend: Literal["torch", "onnx"] = "torch"
        device: str = "auto"

        @model_validator(mode="after")
        def _ragtruth_is_english(self) -> Self:
            if self.context == "ragtruth" and self.lang != "en":
                raise ValueError("context=ragtruth is a prompt in English, so it takes no lang=")
            return self

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.model, settings.device, rules_version=1)
        self.settings = settings
        self.version = f"{self.version}/lettucedetect-{version('lettucedetect')}"
        self.sees_passage_labels = settings.context != "joined"
        self.remedies = larger_window(settings.max_length)
        if settings.context == "joined":
            apart = Remedy(advice="Try showing it each passage under its label", settings={"context": "passages"})
            self.remedies = {Weakness.WINDOW: apart, Weakness.CITATIONS: apart}

    def load(self) -> None:
        from lettucedetect.detectors.transformer import TransformerDetector
        from transformers import AutoConfig

        config = self.pretrained(AutoConfig.from_pretrained)
        if not any(name.endswith("ForTokenClassification") for name in config.architectures or []):
            raise Unavailable(f"{self.model} is not a token classifier, so its scores would be noise. Check model=.")
        self.max_length = min(self.settings.max_length, getattr(config, "max_position_embeddings", 1 << 20))
        self.library = self.pretrained(
            TransformerDetector, max_length=self.max_length, device="cpu", lang=self.settings.lang
        )
        self.forward: Callable[[Any, Any], Any]
        if self.settings.backend == "onnx":
            from perturb_detectors.onnx_backend import exported

            self.device, self.forward = "cpu", exported(self.library.model, self.model, self.revision)
        else:
            network = self.place(self.library.model)
            self.forward = lambda ids, mask: network(input_ids=ids, attention_mask=mask).logits
        self.batcher = Batcher(1 if self.device == "cpu" else self.batch_size)  # one answer already fills a CPU

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        chunked = [self._chunks(one) for one in inputs]
        rows = iter(self.batcher.map(self._run, [c for chunks in chunked for c in chunks], lambda c: len(c.ids)))
        verdicts = []
        for chunks in chunked:
            # As in the library, a token counts as supported only if every chunk supports it.
            probabilities = [max(column) for column in zip(*[next(rows) for _ in chunks], strict=True)]
            verdict = Verdict(
                score=max(probabilities) if self.settings.aggregate == "max" else fmean(probabilities),
                spans=spans_of(chunks[0].offsets, probabilities),
                tokens=sum(len(chunk.ids) for chunk in chunks),
                truncated=any(chunk.truncated for chunk in chunks),
            )
            verdicts.append(verdict)
        return verdicts

    def _chunks(self, one: Input) -> list[Chunk]:
        from lettucedetect.datasets.hallucination_dataset import HallucinationDataset
        from lettucedetect.detectors.prompt_utils import PromptUtils

        # Always a list: the library would read a string as one passage per character.
        context = ["\n\n".join(one.passages)] if self.settings.context == "joined" else list(one.passages)
        tokenizer, chunks = self.library.tokenizer, []
        for group in self.library._group_passages_into_chunks(context, one.question, one.answer):
            if self.settings.context == "ragtruth" and one.question is not None:
                prompt = ragtruth_prompt(group, one.question)
            else:
                prompt = PromptUtils.format_context(group, one.question, self.library.lang)
            encoding, _, offsets, start = HallucinationDataset.prepare_tokenized_input(
                tokenizer, prompt, one.answer, self.max_length
            )
            ids = encoding["input_ids"][0].tolist()
            cut = len(ids) == self.max_length < len(tokenizer(prompt, one.answer, verbose=False)["input_ids"])
            chunks.append(Chunk(ids, start, offsets[start:].tolist(), cut))
        return chunks

    def _run(self, chunks: list[Chunk]) -> list[list[float]]:
        import torch

        batch = self.library.tokenizer.pad({"input_ids": [c.ids for c in chunks]}, return_tensors="pt").to(self.device)
        with torch.inference_mode():
            rows = self.forward(batch["input_ids"], batch["attention_mask"]).float().softmax(-1)[..., 1]
        return [row[chunk.answer_start : len(chunk.ids)].tolist() for row, chunk in zip(rows, chunks, strict=True)]
