"""The loop that people write today: each library's plain call, giving the same score as our detector."""

from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

import torch
import transformers

from perturb import Input
from perturb.scoring.spec import prepare
from perturb_detectors import logprob

Plain = Callable[[Input], float]


def stand_in_checkpoint(folder: Path) -> Path:
    """ModernBERT-base under a random head. It costs what LettuceDetect's base model costs; its scores mean nothing."""
    name = "answerdotai/ModernBERT-base"
    torch.manual_seed(0)
    transformers.AutoModelForTokenClassification.from_pretrained(name, num_labels=2).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    return folder


def plain_lettuce(folder: Path) -> Plain:
    from lettucedetect import HallucinationDetector

    library = HallucinationDetector(method="transformer", model_path=str(folder))
    return lambda one: max(t["prob"] for t in library.predict(["\n\n".join(one.passages)], one.answer, one.question))


def plain_nli() -> Plain:
    """The same claims against the same windows, in one padded batch an answer."""
    ours = prepare("nli").detector
    ours.load()
    network = transformers.AutoModelForSequenceClassification.from_pretrained(ours.model).eval()
    plain = SimpleNamespace(**vars(ours) | {"network": network})

    def score(one: Input) -> float:
        claims = ours.claims(one)
        pairs = [pair for _, own in claims for pair in own]
        rows = type(ours)._run(plain, [ours.tokenizer(*pair) for pair in pairs]) if pairs else []
        ours.known = dict(zip(pairs, rows, strict=True))
        return ours._verdict(claims).score

    return score


def plain_logprob() -> Plain:
    """One forward pass over the prompt and the answer. Like ours, it skips an answer with no number or name."""
    name = logprob.Logprob.Settings().model
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    network = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()

    def score(one: Input) -> float:
        context = tokenizer(logprob.prompt(one))["input_ids"]
        answer, spans = (
            tokenizer(one.answer, add_special_tokens=False, return_offsets_mapping=True),
            logprob.watched(one.answer),
        )
        at = [
            len(context) + n
            for n, (a, b) in enumerate(answer["offset_mapping"])
            if any(a < y and x < b for x, y in spans)
        ]
        if not at:
            return 0.0
        ids = context + answer["input_ids"]
        with torch.inference_mode():
            rows = network(torch.tensor([ids])).logits[0].log_softmax(-1)
        return logprob.to_score(min(rows[n - 1, ids[n]].item() for n in at))

    return score
