"""A judge in this process, scored from the logits of "yes" and "no"."""

from collections.abc import Sequence
from typing import Any

from perturb.errors import BadInput, Unavailable
from perturb.records import Input, Verdict, digest
from perturb.scoring import pairs
from perturb.scoring.remedies import larger_window
from perturb_detectors.causal import PrefixModel
from perturb_detectors.judge.settings import DEFAULT_MODEL, JudgeSettings
from perturb_detectors.models import DECIMALS, LocalModel, token_windows
from perturb_detectors.templates import fields, fill_text

RELATIVE_POSITIONS_WINDOW = 2048  # T5 has no fixed limit; Flan-T5 was tuned on inputs of up to this length
LEAST_SOURCE_TOKENS = 16


class EmbeddedJudge(LocalModel):
    """A language model run on this machine, asked whether the source supports the answer."""

    def __init__(self, settings: JudgeSettings) -> None:
        super().__init__(settings.model, settings.device, rules_version=1)
        self.settings, self.template = settings, settings.message_templates()[0]["content"]
        self.version = f"{self.version}/prompt-{digest(self.template)}"
        self.remedies = larger_window(settings.max_length)
        self.sees_passage_labels = settings.shows_labels()
        self.note = "small baseline" if settings.model == DEFAULT_MODEL else None

    def load(self) -> None:
        from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

        config = self.pretrained(AutoConfig.from_pretrained)
        loader = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
        self.tokenizer = self.pretrained(AutoTokenizer.from_pretrained)
        self.network = self.place(self.pretrained(loader.from_pretrained))
        self.reader = None if config.is_encoder_decoder else PrefixModel(self.network)
        self.window = self.settings.max_length or getattr(config, "max_position_embeddings", RELATIVE_POSITIONS_WINDOW)
        words = self.settings.supported or "yes", self.settings.unsupported or "no"
        yes, no = map(self._first_tokens, words)
        self.yes, self.no = sorted(yes - no), sorted(no - yes)
        if not self.yes or not self.no:
            raise Unavailable(f"The tokenizer of {self.model} cannot tell {' from '.join(words)} by one token.")
        if self.settings.prompt and not self.settings.supported:
            self._settle_yes()

    def _settle_yes(self) -> None:
        """Find out from the plain pairs what "yes" means in reply to the user's own prompt."""
        direction = pairs.direction([verdict.score for verdict in self.score(pairs.INPUTS)], "unsupported")
        if direction == "unclear":
            raise BadInput(
                f"Plain pairs did not show what Yes means in reply to {self.settings.prompt}. Say it with "
                "supported=Yes unsupported=No, or the reverse."
            )
        if direction == "inverted":
            self.yes, self.no = self.no, self.yes
        self.adaptations = [f"plain pairs showed that Yes means {'' if direction == 'right' else 'un'}supported"]

    def _first_tokens(self, word: str) -> set[int]:
        spellings = [space + form for form in (word, word.lower(), word.title()) for space in ("", " ")]
        return {self.tokenizer(spelling, add_special_tokens=False)["input_ids"][0] for spelling in spellings}

    def score(self, inputs: Sequence[Input]) -> list[Verdict]:
        return [self._score(one) for one in inputs]

    def _encode(self, values: dict[str, Any]) -> list[int]:
        """The prompt's tokens. A control token spelled out in an answer stays text."""

        def encode(text: str, **options: bool) -> list[int]:
            return list(self.tokenizer(text, verbose=False, **options)["input_ids"])

        prompt = fill_text(self.template, values)
        if not self.reader or not self.tokenizer.chat_template:
            return encode(prompt, split_special_tokens=True)
        turn = [{"role": "user", "content": "<<prompt>>"}]
        chat = self.tokenizer.apply_chat_template(
            turn, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        before, after = (encode(part, add_special_tokens=False) for part in chat.split("<<prompt>>"))
        return before + encode(prompt, add_special_tokens=False, split_special_tokens=True) + after

    def _score(self, one: Input) -> Verdict:
        import torch

        values = fields(one)
        ids = self._encode(values)
        if truncated := len(ids) > self.window:
            sources = ("source", "context", "passages")
            room = self.window - len(self._encode(values | dict.fromkeys(sources, ""))) - 4
            if room < LEAST_SOURCE_TOKENS:
                return Verdict(error=f"the answer alone fills the window of {self.window} tokens; raise max_length=")
            cut = {
                name: next(token_windows(self.tokenizer, fill_text(f"{{{{{name}}}}}", values), room))
                for name in sources
            }
            ids = self._encode(values | cut)
        if self.reader:
            logits = self.reader.logits(ids, [len(ids) - 1])[0]
        else:
            start = torch.tensor([[self.network.generation_config.decoder_start_token_id]], device=self.device)
            with torch.inference_mode():
                output = self.network(input_ids=torch.tensor([ids], device=self.device), decoder_input_ids=start)
            logits = output.logits[0, 0].float()
        no = (logits[self.no].logsumexp(0) - logits[self.yes].logsumexp(0)).sigmoid().item()
        return Verdict(score=round(no, DECIMALS), tokens=len(ids), truncated=truncated)
