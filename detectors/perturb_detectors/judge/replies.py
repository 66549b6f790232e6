"""Reading a judge's reply. What cannot be read for certain is an error, never a score."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from perturb_detectors.judge.settings import JudgeSettings
from perturb_detectors.reply_path import ReplyPath

YES_NO = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
PASS_FAIL = {"pass": 1.0, "fail": 0.0}
NUMBER = r"-?\d+(?:\.\d+)?"
NUMBER_FIELDS = "score|rating"
WORD_FIELDS = f"{NUMBER_FIELDS}|verdict|answer|label|result|judge?ment|decision|conclusion|supported"
REASON_FIELDS = ("reason", "reasoning", "explanation")

_MARKS = r"[\s*`\"']*"
_THINKING = re.compile(r"<(think|thinking)>.*?</\1>|^.*?</think(?:ing)?>", re.DOTALL | re.IGNORECASE)
_BEFORE_A_VERDICT = re.compile(rf"(?:\b(?:{WORD_FIELDS}){_MARKS}:|<\w+>){_MARKS}$", re.IGNORECASE)
_REASON_OPENS = re.compile(r'\{\s*"reason"\s*:', re.IGNORECASE)
_REASON = re.compile(r'"reason"\s*:\s*"(.*?)"\s*(?:,\s*"\w+"\s*:|\}[^}]*$)', re.DOTALL | re.IGNORECASE)
_HEDGED = re.compile(r"(?:\b(?:not|no|never|cannot|partly|partially|if|whether)|n['’]t)(?:\W+\w+){0,3}\W+$", re.I)


class Unreadable(ValueError):
    """A reply that holds no verdict."""


class Reading(NamedTuple):
    """A reply's verdict. For the kind "supported", 1 means just that; a "yes" or a "number" may run either way."""

    kind: Literal["supported", "yes", "number"]
    value: float
    reason: str | None = None


class ReplyReader:
    """Finds the verdict where the settings say that it is, or else where judges commonly put it."""

    def __init__(self, settings: JudgeSettings) -> None:
        self.settings, self.path = settings, ReplyPath(settings.score, "score") if settings.score else None
        self.words = YES_NO | PASS_FAIL
        if settings.supported and settings.unsupported:
            self.words = {settings.supported.lower(): 1.0, settings.unsupported.lower(): 0.0}
        self.field = "supported" if settings.scale == "binary" else "score"  # what the built-in prompt asks for

    def read(self, content: str, *, cut_off: bool = False) -> Reading:
        text = _without_thinking(content)
        objects, rest = _objects(text)
        readings = self._readings(text, objects, rest, cut_off)
        if not readings:
            raise Unreadable(f"the reply holds no {self._wanted()}")
        if len({reading.value for reading in readings}) > 1:
            raise Unreadable("the reply holds verdicts that disagree")
        return readings[-1]._replace(reason=_reason(objects, rest))

    def _wanted(self) -> str:
        settings = self.settings
        if settings.score or settings.verdict:
            return f"verdict at score={settings.score}" if settings.score else f"match for verdict={settings.verdict}"
        if not settings.has_own_prompt:
            return f'"{self.field}" verdict'
        return (
            "verdict that can be read. Say where it is with score=PATH or verdict=REGEX, and name its words with "
            "supported=WORD unsupported=WORD"
        )

    def _readings(self, text: str, objects: list[dict[str, Any]], rest: str, cut_off: bool) -> list[Reading]:
        if self.path:
            values = (self.path.search(fields) for fields in objects)
            return [self._meaning(_only(value)) for value in values if value not in (None, [])]
        if self.settings.verdict:
            return [self._meaning(value) for value in re.findall(self.settings.verdict, text)]
        if not self.settings.supported:
            broken = _in_broken_json(rest, self.field)
            if _REASON_OPENS.search(rest) and not broken and not self.settings.has_own_prompt:
                return []  # An object inside an unfinished reason is only quoted.
            if values_asked_for := [*_fields(objects, self.field), *broken]:
                return [self._meaning(value, is_supported=self.field == "supported") for value in values_asked_for]
        return [self._meaning(value) for value in next(filter(None, self._candidates(text, objects, cut_off)), [])]

    def _candidates(self, text: str, objects: list[dict[str, Any]], cut_off: bool) -> Iterator[list[Any]]:
        """Yield what stands in each place where a verdict may be, from the surest place to the least sure."""

        def find(pattern: str, within: str = text) -> list[Any]:
            return re.findall(pattern, within, re.IGNORECASE)

        longest_first = sorted(self.words, key=len, reverse=True)
        word = "|".join(map(re.escape, longest_first))
        number = NUMBER + (r"(?:\s*/\s*5)?" if self.settings.scale == "0-5" else "")
        alone = rf"^{_MARKS}({word}|{number})[\s*`\"'.!]*$"
        yield find(alone)
        if not self.settings.has_own_prompt and not self.settings.supported:
            word, number = "pass|fail", "(?!)"  # Beyond that, the built-in prompt gets no benefit of the doubt.
        if word_fields := [(name, value) for each in objects for name, value in each.items() if _is(word, value)]:
            if len(names := sorted({name for name, _ in word_fields})) > 1:
                raise Unreadable(f"the reply has several fields that may be its verdict; name one, as score={names[0]}")
            yield [value for _, value in word_fields]
        yield [value for value in _fields(objects, NUMBER_FIELDS) if _is(number, value)]
        yield find(rf"(?:<\w+>|\[\[)\s*({word}|{number})\s*(?:</\w+>|\]\])")
        ends = r"(?=[ \t*`\"']*(?:[;}\r\n]|[.,](?!\d)|$))"
        yield find(rf"\b(?:{WORD_FIELDS}){_MARKS}[:=]{_MARKS}({word}){ends}")
        yield find(rf"\b(?:{NUMBER_FIELDS}){_MARKS}[:=]{_MARKS}({number}){ends}")
        opening = find(rf"^{_MARKS}({word})[ *`\"']*(?:[.,:!\r\n–—]|- )(?!\W*I (?:can|won|will not|am not|am unable))")
        if cut_off or "{" in text:
            yield opening
            return
        yield opening + [value for value in find(alone, text.splitlines()[-1]) if _is(word, value)]
        yield self._in_prose(text, word)

    def _in_prose(self, text: str, word: str) -> list[str]:
        """Return the stated words, or PASS and FAIL in capitals, unless one is denied. Yes and no do not count."""
        matches = [
            match
            for match in re.finditer(rf"(?<![\w-])(?:{word})(?![\w-])", text, re.IGNORECASE)
            if match[0].lower() not in YES_NO and (self.settings.supported or match[0].isupper())
        ]
        is_hedged = any(_HEDGED.search(text[max(0, match.start() - 80) : match.start()]) for match in matches)
        return [] if is_hedged else [match[0] for match in matches]

    def _meaning(self, value: Any, *, is_supported: bool = False) -> Reading:
        """With `is_supported`, the value stands in a field whose name says what "yes" means."""
        word = str(value).strip().lower()
        if word in self.words and self.settings.scale == "binary":
            is_certain = is_supported or self.settings.supported or word in PASS_FAIL
            return Reading("supported" if is_certain else "yes", self.words[word])
        number = re.fullmatch(rf"({NUMBER})(?:\s*/\s*5)?", word)
        if self.settings.scale == "0-5":
            if not number or not 0 <= float(number[1]) <= 5:
                raise Unreadable(f"the score {value!r} is not a number from 0 to 5")
        elif self.settings.supported:
            raise Unreadable(f"the verdict {value!r} is neither {' nor '.join(self.words)}")
        elif not number or not (self.settings.has_own_prompt or self.path):
            advice = "; name its words with supported=WORD unsupported=WORD" if self.settings.has_own_prompt else ""
            raise Unreadable(f"the verdict {value!r} is neither true nor false{advice}")
        return Reading("number", float(number[1]))

    def softened(self, reading: Reading, tokens: Any) -> Reading:
        """Replace a 0 or 1 with the chance of 1 at the verdict's token, if the server's logprobs show that token."""

        def word_of(token: dict[str, Any]) -> str:
            return str(token["token"].strip(' \n":').lower())

        try:
            before, at_verdict = "", None
            for token in tokens:
                word = word_of(token)
                lead = before + token["token"][: token["token"].lower().find(word)]
                if word in self.words and (
                    _BEFORE_A_VERDICT.search(lead[-40:]) or not _THINKING.sub("", before).strip()
                ):
                    at_verdict = token if self.words[word] == reading.value else None
                before += token["token"]
            if at_verdict is None or reading.kind == "number":
                return reading
            mass = {1.0: 0.0, 0.0: 0.0}
            for option in {each["token"]: each for each in [at_verdict, *at_verdict["top_logprobs"]]}.values():
                if word_of(option) in self.words:
                    mass[self.words[word_of(option)]] += math.exp(option["logprob"])
            chance = mass[1.0] / (mass[1.0] + mass[0.0])
        except (KeyError, TypeError, AttributeError, ArithmeticError):
            return reading
        return reading._replace(value=chance) if math.isfinite(chance) else reading


def _without_thinking(content: str) -> str:
    whole = content.strip()
    # Some servers drop the opening tag. But a tag inside a JSON string is only a quotation.
    quoted = sum(json.dumps(fields).count("</think") for fields in _objects(whole)[0]) == whole.count("</think")
    text = whole if quoted else _THINKING.sub("", whole).strip()
    if re.match(r"<think(?:ing)?>", text, re.IGNORECASE) or re.search(r"<think(?:ing)?>", text.partition("{")[0]):
        raise Unreadable("the reply ends inside <think>; raise max_tokens=, or turn thinking off with extra=")
    if not text:
        raise Unreadable("the reply is empty")
    return text


def _objects(text: str) -> tuple[list[dict[str, Any]], str]:
    """Return the JSON objects in a text, and the text without them."""
    decoder, objects, rest, position = json.JSONDecoder(strict=False), [], "", 0
    while (start := text.find("{", position)) >= 0:
        try:
            fields, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            rest, position = rest + text[position : start + 1], start + 1
        else:
            objects.append(fields)
            rest, position = rest + text[position:start], end
    return objects, rest + text[position:]


def _is(pattern: str, value: Any) -> bool:
    return bool(re.fullmatch(pattern, str(value).strip(), re.IGNORECASE))


def _fields(objects: list[dict[str, Any]], names: str) -> list[Any]:
    return [value for fields in objects for name, value in fields.items() if _is(names, name)]


def _only(value: Any) -> Any:
    """A path with a filter gives a list."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _in_broken_json(text: str, name: str) -> list[str]:
    """Return a field's values in a closed object, such as {"reason": "it says "ten"", "supported": false}."""
    return re.findall(rf'[{{,]\s*"{name}"\s*:\s*"?([\w.]+)"?\s*(?=[,}}])', text[: text.rfind("}") + 1], re.IGNORECASE)


def _reason(objects: list[dict[str, Any]], rest: str) -> str | None:
    reasons = [reason for reason in _fields(objects, "|".join(REASON_FIELDS)) if reason is not None]
    if reasons:
        return " ".join(map(str, reasons[-1])) if isinstance(reasons[-1], list) else str(reasons[-1])
    broken = _REASON.search(rest[: rest.rfind("}") + 1])
    return broken[1] if broken else None
