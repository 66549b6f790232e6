"""A yes-or-no question as the two statements that would answer it."""

import re
from typing import NamedTuple

from perturb.facts.clauses import verb_forms
from perturb.facts.parsing import parse
from perturb.facts.sentences import sentences
from perturb.facts.words import any_of, word_set

MODALS = word_set("can could will would should must")
DO_FORMS = {"do": "VB", "does": "VBZ", "did": "VBD"}
# The asker's 'I' is the answer's 'you', and the asker's 'you' is the answer's 'we'.
PERSONS = {"i": "you", "me": "you", "my": "your", "mine": "yours", "myself": "yourself", "i'm": "you're",
           "i've": "you've", "we": "you", "our": "your", "you": "we", "your": "our"}  # fmt: skip
AGREEING_WITH_YOU = {"am": "are", "was": "were"}
_PERSON = any_of(frozenset(PERSONS))
_UNFIT = re.compile(
    r"\b(?:or|and|not|any\w*|ever|still|only|also|too|really|as well|just)\b|n['’]t\b|[,;:()\"]", re.IGNORECASE
)


class Answers(NamedTuple):
    yes: str
    no: str


def answers_to(question: str) -> Answers | None:
    """'Can I lock my card?' gives 'you can lock your card' and 'you cannot lock your card'."""
    asked = [one.text for one in sentences(question) if one.text.endswith("?")]
    text = re.sub(r"(?: yet)?\s*\?+$", "", asked[0]) if len(asked) == 1 else ""
    first, _, rest = text.partition(" ")
    auxiliary = first.lower()
    if (
        not rest
        or _UNFIT.search(text)
        or auxiliary not in (*MODALS, *DO_FORMS, "is", "are", "am", "was", "were", "has", "have")
    ):
        return None
    if there := re.match(r"there (an? )?(?=\w)", rest):
        thing = _turned(rest[there.end() :])
        fits = there[1] or (auxiliary == "are" and not re.match(r"(?:other|some|many|more|different)\b", thing))
        return Answers(f"there {auxiliary} {there[1] or ''}{thing}", f"there {auxiliary} no {thing}") if fits else None
    split = _end_of_subject(text, auxiliary)
    if split is None:
        return None
    subject, predicate = _turned(text[len(first) + 1 : split].strip()), _turned(text[split:].strip())
    auxiliary = AGREEING_WITH_YOU.get(auxiliary, auxiliary) if subject == "you" else auxiliary
    no = f"{subject} {'cannot' if auxiliary == 'can' else f'{auxiliary} not'} {predicate}"
    if auxiliary not in DO_FORMS:
        return Answers(f"{subject} {auxiliary} {predicate}", no)
    verb = predicate.split()[0]
    forms = verb_forms(verb).get(DO_FORMS[auxiliary])
    return Answers(f"{subject} {forms[0]}{predicate[len(verb) :]}", no) if forms else None


def _turned(text: str) -> str:
    return _PERSON.sub(lambda match: PERSONS[match[0].lower().replace("’", "'")], text)


def _end_of_subject(text: str, auxiliary: str) -> int | None:
    """Where the predicate begins, if the parser and the dictionary agree on it."""
    doc = parse(text)
    if doc[1].pos_ == "PRON" and doc[1].tag_ != "PRP$":
        following = doc[2]
    else:
        subject = next((token for token in doc if token.dep_ in ("nsubj", "nsubjpass")), None)
        if subject is None or subject.left_edge.i != 1 or subject.right_edge.i + 2 >= len(doc):
            return None
        following = doc[subject.right_edge.i + 1]
    forms = verb_forms(following.lemma_)
    if auxiliary in ("has", "have"):
        fits = following.lower_ in (*forms.get("VBN", ()), *forms.get("VBD", ()))
    elif auxiliary in (*MODALS, *DO_FORMS):
        fits = following.lower_ in verb_forms(following.text).get("VB", ())
    else:
        fits = following.pos_ in ("ADJ", "ADP", "DET") or following.tag_ in ("VBN", "VBG")
    return following.idx if fits else None
