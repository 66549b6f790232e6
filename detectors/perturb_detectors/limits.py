"""The sizes that a service takes. A text beyond them gets an error, and is never cut to fit."""

from pydantic import PositiveInt

from perturb.chat.settings import json_setting
from perturb.errors import BadInput
from perturb.records import Input
from perturb.scoring.detector import Settings
from perturb.scoring.spec import validated


class Limits(Settings):
    """Each is a number of characters, unless its name says otherwise."""

    question: PositiveInt | None = None
    answer: PositiveInt | None = None
    context: PositiveInt | None = None  # all passages together
    passage: PositiveInt | None = None
    passage_count: PositiveInt | None = None
    answer_words: PositiveInt | None = None
    prompt_tokens: PositiveInt | None = None

    @classmethod
    def read(cls, setting: str) -> "Limits":
        limits = json_setting(setting, "limits")
        if not isinstance(limits, dict):
            raise BadInput("""limits= must be a JSON object, such as '{"answer": 5000}'.""")
        return validated(cls, limits, "limits")

    def exceeded(self, one: Input, prompt_tokens: int = 0) -> str | None:
        """Return the error for an input that is too large. Without a server's count, a word counts as one token."""
        context = "\n\n".join(one.passages)
        sizes = {
            "question": len(one.question or ""),
            "answer": len(one.answer),
            "context": len(context),
            "passage": max(map(len, one.passages)),
            "passage_count": len(one.passages),
            "answer_words": len(one.answer.split()),
            "prompt_tokens": prompt_tokens or len(f"{context} {one.answer}".split()),
        }
        for name, limit in self.model_dump(exclude_none=True).items():
            if sizes[name] > limit:
                return f"too large for this checker: {name} is {sizes[name]:,}, and limits= allows {limit:,}"
        return None
