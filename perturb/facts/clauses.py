"""The main clause of a statement: its subject, its verb and its sign."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from perturb.facts.parsing import parse
from perturb.facts.reading import MOST_EVIDENCE, SUPPORTED, Reading
from perturb.facts.statements import Statement
from perturb.facts.words import is_negated, share, stems

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

SHORT_ANSWER_CLAIMS = 3
FINITE = frozenset({"MD", "VBZ", "VBP", "VBD"})


def verb_forms(word: str) -> dict[str, tuple[str, ...]]:
    """By tag, the forms of a verb in the dictionary; nothing for a word that is not one."""
    from lemminflect import getAllInflections

    return dict(getAllInflections(word.lower(), upos="VERB"))


@dataclass(frozen=True)
class Clause:
    reading: Reading
    statement: Statement

    @cached_property
    def doc(self) -> "Doc":
        return parse(self.statement.text)

    @cached_property
    def verb(self) -> "Token":
        return next(token for token in self.doc if token.dep_ == "ROOT")

    def children(self, *relations: str) -> list["Token"]:
        return [child for child in self.verb.children if child.dep_ in relations]

    @cached_property
    def subject(self) -> "Token | None":
        return next((token for token in self.children("nsubj", "nsubjpass", "expl") if token.i < self.verb.i), None)

    @cached_property
    def finite(self) -> "Token":
        """The word that carries the tense: the first auxiliary, or the verb itself."""
        return next((token for token in self.children("aux", "auxpass") if token.i < self.verb.i), self.verb)

    @property
    def negator(self) -> "Token | None":
        return next((t for t in self.doc if t.dep_ == "neg" and t.head in (self.verb, self.finite)), None)

    @property
    def subject_text(self) -> str:
        return self.statement.text[self.subject.left_edge.idx : self.finite.idx] if self.subject else ""

    @property
    def predicate(self) -> frozenset[str]:
        return stems(self.statement.text[0 if self.warning or self.is_imperative else self.finite.idx :])

    @cached_property
    def is_imperative(self) -> bool:
        """spaCy takes the first word of "Season the fillet" for a noun, so the dictionary is asked too."""
        words = [token for token in self.doc if token.is_alpha]
        if len(words) < 2 or (self.subject is None and self.verb.tag_ == "VB"):
            return len(words) > 1
        takes_an_object = words[1].tag_ in ("DT", "PRP$", "PRP", "RP", "CD") or words[0].tag_ == "VB"
        disagrees = (
            self.subject is not None and self.subject.tag_ in ("NN", "NNP") and self.finite.tag_ in ("VBP", "VBD")
        )
        # In "Place cod fillets on a rack", the plural noun passes for the verb.
        is_listed = (self.reading.cut_from or self.statement).sentence.role == "item"
        after = self.doc[min(self.verb.i + 1, len(self.doc) - 1)]
        object_as_verb = (
            self.verb.tag_ == "VBZ" and (self.verb.i > 1 or is_listed) and after.pos_ in ("ADP", "PUNCT", "SCONJ")
        )
        is_verb = words[0].lower_ in verb_forms(words[0].text).get("VB", ())
        is_lexical = self.finite == self.verb and self.verb.lemma_ != "be"
        return is_verb and (takes_an_object or (is_lexical and (disagrees or object_as_verb)))

    @property
    def is_statement(self) -> bool:
        one_sentence = sum(token.dep_ == "ROOT" for token in self.doc) == 1
        has_verb = self.verb.pos_ in ("VERB", "AUX") and self.finite.tag_ in FINITE
        return one_sentence and has_verb and self.subject is not None and self.subject.i < self.finite.i

    @property
    def is_negated(self) -> bool:
        return is_negated(self.statement.text)

    @property
    def warning(self) -> re.Match[str] | None:
        """The words that open 'Do not take it with alcohol' or 'Never freeze it'."""
        match = re.match(r"(?:do not|don['’]t|never) (?=([a-z]+)\b)", self.statement.text, re.IGNORECASE)
        return match if match and match[1] in verb_forms(match[1]).get("VB", ()) else None

    @cached_property
    def agreeing(self) -> list[Statement]:
        """The source's sentences that hold its predicate, with the same sign."""
        own, predicate = self.statement, self.predicate or self.statement.stems
        said = own.terms - stems(own.opener) or own.terms

        def holds_it(one: Statement) -> bool:
            shared = said & one.terms
            # A shared negation is itself a sign that the two say the same.
            enough = share(said, one.terms) >= (
                0.4 if len(shared) >= 4 or (self.is_negated and len(shared) > 1) else SUPPORTED
            )
            return one.is_prose and enough and (share(predicate, one.stems) >= 0.4 or bool(shared - own.stems))

        near = (one for one in self.reading.nearest(own) if holds_it(one) and not one.text.endswith("?"))
        found = list(
            islice((one for one in near if is_negated(_closest_part(one, own).text) == self.is_negated), MOST_EVIDENCE)
        )
        most = max((len(said & one.terms) for one in found), default=0)
        return [
            one for one in found if len(said & one.terms) == most or share(said, one.terms) >= 0.75
        ] or self._paraphrased

    @property
    def _paraphrased(self) -> list[Statement]:
        """In a short answer, the one sentence that is clearly the closest to the claim and the question."""
        reading, own = self.reading, self.statement
        if len(reading.all_claims) > SHORT_ANSWER_CLAIMS:
            return []
        topic = own.entire.terms | stems(reading.question)
        ranked = sorted(((len(one.terms & topic), one) for one in reading.nearest(own)), key=lambda row: -row[0])
        if not ranked or ranked[0][0] < 3 or (len(ranked) > 1 and ranked[1][0] == ranked[0][0]):
            return []
        best = ranked[0][1]
        agrees = best.is_prose and is_negated(_closest_part(best, own).text) == self.is_negated
        return [best] if agrees and best.stems & self.predicate else []


def _closest_part(one: Statement, claim: Statement) -> Statement:
    return max(one.parts, key=lambda part: len(part.stems & claim.stems))


@lru_cache(maxsize=256)
def clause_of(reading: Reading, statement: Statement) -> Clause:
    """One for a statement, so that what it has worked out is shared."""
    return Clause(reading, statement)
