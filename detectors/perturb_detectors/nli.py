"""An NLI cross-encoder, claim by claim over windows of the source."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic import Field

from perturb.errors import Unavailable
from perturb.facts import READING_EDITION
from perturb.facts.claims import statement, why_not_a_claim
from perturb.facts.sentences import sentences
from perturb.facts.words import stems
from perturb.records import Input, Span, Verdict
from perturb.scoring import detector
from perturb.scoring.remedies import Remedy, Weakness
from perturb_detectors.models import DECIMALS, Batcher, LocalModel, token_windows

Pair = tuple[str, str]  # a window of the source, and a claim
CLAIM_TOKENS = 160
CPU_BATCH = 4  # On a CPU, batches of 16 take a gigabyte more at their peak.
REMEMBERED_PAIRS = 50_000


def label_order(id2label: dict[int, str]) -> tuple[int, int | None]:
    """Which outputs are entailment and, if the model has one, contradiction."""
    labels = {int(index): label.lower() for index, label in id2label.items()}
    entailment = [index for index, label in labels.items() if label.startswith("entail")]
    if len(entailment) != 1:
        raise Unavailable(f"The model's labels ({', '.join(labels.values())}) name no entailment. Use an NLI model.")
    return entailment[0], next((index for index, label in labels.items() if label.startswith("contradict")), None)


def project_positions_once(network: Any) -> None:
    """DeBERTa projects the same 512 position embeddings in every layer of every pass: as much work as 85 tokens."""

    def remembering(project: Callable[[Any], Any], rows: int) -> Callable[[Any], Any]:
        known: list[Any] = []

        def forward(x: Any) -> Any:
            if x.shape[:2] != (1, rows):
                return project(x)
            if not known or not known[0].equal(x):
                known[:] = x, project(x)
            return known[1]

        return forward

    for attention in (module for module in network.modules() if getattr(module, "share_att_key", False)):
        for layer in (attention.query_proj, attention.key_proj):
            layer.forward = remembering(layer.forward, 2 * getattr(attention, "pos_ebd_size", 0))


class Nli(LocalModel):
    """An entailment model that reads each claim against the source, and scores an answer as its worst claim."""

    tested = "yes"
    splits_claims = True
    batch_size = 8
    sees_passage_labels = False

    class Settings(detector.Settings):
        model: str = "cross-encoder/nli-deberta-v3-small"
        window: int = Field(256, ge=16)  # tokens of source in a window
        top: int = Field(2, ge=0)  # windows read for a claim, by shared words; 0 reads all
        neutral: float = Field(0.4, ge=0, le=1)  # the score of a claim neither entailed nor contradicted
        batch_size: int = Field(16, ge=1)
        device: str = "auto"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.model, settings.device, rules_version=READING_EDITION)
        self.settings, self.batcher = settings, Batcher(settings.batch_size)
        if settings.top:
            every_window = Remedy(advice="Try letting it read every window of the source", settings={"top": "0"})
            self.remedies = {Weakness.WINDOW: every_window}
        self.known: dict[Pair, tuple[float, float, int]] = {}  # entailment, contradiction, tokens

    def load(self) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self.tokenizer = self.pretrained(AutoTokenizer.from_pretrained)
        self.network = self.place(self.pretrained(AutoModelForSequenceClassification.from_pretrained))
        project_positions_once(self.network)
        self.entailment, self.contradiction = label_order(self.network.config.id2label)
        limit = min(self.tokenizer.model_max_length, getattr(self.network.config, "max_position_embeddings", 512)) - 16
        if self.device == "cpu" and "batch_size" not in self.settings.model_fields_set:
            self.batcher.size = CPU_BATCH
        self.claim_tokens = min(CLAIM_TOKENS, limit // 3)
        self.window = min(self.settings.window, limit - self.claim_tokens)

    def claims(self, one: Input) -> list[tuple[Span, list[Pair]]]:
        """Each claim with the windows that it is read against. A long claim or passage is split, never cut."""
        windows = [window for text in one.passages for window in token_windows(self.tokenizer, text, self.window)]
        found = []
        for sentence in sentences(one.answer):
            if not why_not_a_claim(sentence):
                start, end = statement(sentence)
                for claim in token_windows(self.tokenizer, sentence.text[start:end] + ".", self.claim_tokens):
                    shared = {window: len(stems(window) & stems(sentence.text)) for window in windows}
                    nearest = sorted(shared, key=lambda w: (-shared[w], w))[: self.settings.top or None]
                    found.append((Span(start=sentence.start, end=sentence.end), [(w, claim) for w in nearest]))
        return found

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        if len(self.known) > REMEMBERED_PAIRS:
            self.known.clear()
        claims = [self.claims(one) for one in inputs]
        new = list(dict.fromkeys(p for one in claims for _, pairs in one for p in pairs if p not in self.known))
        encoded = [self.tokenizer(*pair) for pair in new]
        self.known.update(zip(new, self.batcher.map(self._run, encoded, lambda e: len(e["input_ids"])), strict=True))
        return [self._verdict(one) for one in claims]

    def _run(self, encoded: list[Any]) -> list[tuple[float, float, int]]:
        import torch

        with torch.inference_mode():
            batch = self.tokenizer.pad(encoded, return_tensors="pt").to(self.device)
            rows = self.network(**batch).logits.float().softmax(-1).tolist()
        # A model with two labels cannot tell contradiction from silence, so both count in full.
        return [
            (row[self.entailment], 1.0 if self.contradiction is None else row[self.contradiction], len(e["input_ids"]))
            for row, e in zip(rows, encoded, strict=True)
        ]

    def _verdict(self, claims: list[tuple[Span, list[Pair]]]) -> Verdict:
        if not claims:
            return Verdict(score=0.0, spans=(), reason="no claim to check", tokens=0)
        neutral, scored = self.settings.neutral, []
        for span, pairs in claims:
            entailed, contradicted = max(self.known[pair][0] for pair in pairs), self.known[pairs[0]][1]
            score = round((1 - entailed) * (neutral + (1 - neutral) * contradicted), DECIMALS)
            scored.append((score, entailed, contradicted, span.model_copy(update={"score": score})))
        worst, entailed, contradicted, _ = max(scored, key=lambda row: row[0])
        return Verdict(
            score=worst,
            spans=tuple(span for score, _, _, span in scored if score > 0.5 or score == worst),
            reason=f"worst claim: entailment {entailed:.2f}, contradiction {contradicted:.2f}",
            tokens=sum(self.known[pair][2] for _, pairs in claims for pair in pairs),
        )
