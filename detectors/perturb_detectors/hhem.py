"""Vectara's HHEM-2.1-Open. Its weights are a plain T5 token classifier, so none of its repository's code is run."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from perturb import hub
from perturb.errors import Unavailable
from perturb.records import Input, Verdict
from perturb.scoring import detector
from perturb.scoring.remedies import larger_window
from perturb_detectors.models import DECIMALS, LocalModel

# The model was trained on this prompt, which is that of its configuration_hhem_v2.py.
PROMPT = "<pad> Determine if the hypothesis is true given the premise?\n\nPremise: {source}\n\nHypothesis: {answer}"
FOUNDATION = "google/flan-t5-base"
PREFIX = "t5."
EMBEDDINGS = ("transformer.shared.weight", "transformer.encoder.embed_tokens.weight")  # tied, so saved only once


class Hhem(LocalModel):
    """A classifier in the format of Vectara's HHEM-2.1-Open, which reads the whole source and the whole answer."""

    high = "supported"
    sees_passage_labels = False
    tested = "no: a stand-in"

    class Settings(detector.Settings):
        model: str = "vectara/hallucination_evaluation_model"
        max_length: int = Field(8192, ge=16)  # The model has no limit, but memory grows with the length squared.
        device: str = "auto"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.model, settings.device, rules_version=1)
        self.settings, self.remedies = settings, larger_window(settings.max_length)

    def load(self) -> None:
        from safetensors.torch import load_file
        from transformers import AutoConfig, AutoTokenizer, T5ForTokenClassification
        from transformers.utils import cached_file

        saved = load_file(self.pretrained(cached_file, filename="model.safetensors"))
        weights = {name.removeprefix(PREFIX): value for name, value in saved.items() if name.startswith(PREFIX)}
        embeddings = [weights[name] for name in EMBEDDINGS if name in weights]
        if not embeddings:
            raise Unavailable(f"{self.model} does not hold the weights of an HHEM-2.1 model. Check model=.")
        config = json.loads(Path(self.pretrained(cached_file, filename="config.json")).read_bytes())
        foundation = config.get("foundation", FOUNDATION)
        self.tokenizer = _from_foundation(AutoTokenizer.from_pretrained, foundation)
        network = T5ForTokenClassification(_from_foundation(AutoConfig.from_pretrained, foundation))
        network.load_state_dict(weights | dict.fromkeys(EMBEDDINGS, embeddings[0]))
        self.network = self.place(network)

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self._score(one) for one in inputs]

    def _score(self, one: Input) -> Verdict:
        import torch

        ids = self.tokenizer(
            PROMPT.format(source="\n\n".join(one.passages), answer=one.answer), verbose=False
        ).input_ids
        if len(ids) > self.settings.max_length:
            return Verdict(error=f"the input has {len(ids)} tokens; raise max_length= (now {self.settings.max_length})")
        with torch.inference_mode():
            logits = self.network(input_ids=torch.tensor([ids], device=self.device)).logits
        return Verdict(score=round(logits[0, 0].float().softmax(-1)[1].item(), DECIMALS), tokens=len(ids))


def _from_foundation(loader: Callable[..., Any], foundation: str) -> Any:
    """HHEM's repository has no tokenizer and no T5 configuration. They come from the model that it was built on."""
    try:
        return loader(foundation, local_files_only=True)
    except OSError:
        with hub.explained(foundation):
            return loader(foundation)
