"""A state is reversed: approved and denied, on and off, a tick in a table, a boolean of a record."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from perturb.edits.candidate import Candidate, Obstacle, Proposal, replaced
from perturb.edits.checks import Checks, itself
from perturb.edits.checks.states import NEGATED_SWITCH_CHECKS, STATE_CHECKS, SWITCH_CHECKS, the_answer_goes_on_about_it
from perturb.edits.flips import flipped
from perturb.edits.kind import Context, RuleKind, shuffled
from perturb.edits.lexicon.states import FALSE_STATES, STATE_WORDS, TICKS, TRUE_STATES, opposite
from perturb.facts.fields import truth
from perturb.facts.layout import Cell
from perturb.facts.parsing import parse
from perturb.facts.phrases import Phrase, phrases
from perturb.facts.reading import Reading
from perturb.facts.statements import Statement
from perturb.facts.switches import Switch, switches
from perturb.facts.words import is_a_word, is_negated, match_case, share, stems
from perturb.records import Edit, Family


def _toggled(one: Statement, cell: Cell) -> Edit:
    old = cell.text.strip("*\ufe0f")
    start = cell.start + cell.text.index(old)
    return one.edit_at(start, start + len(old), match_case(TICKS[old.lower()], old[0]))


def _toggles(some: Iterable[Switch]) -> list[Edit]:
    return [_toggled(switch.statement, switch.cell) for switch in some]


def _words(reading: Reading) -> Iterator[Candidate]:
    """'Approved' to 'denied'. The source may give the state as a word, as a field's value or as a boolean."""
    for phrase in phrases(reading, STATE_WORDS):
        if not (new := opposite(phrase)):
            continue
        agreeing = [s for s in switches(reading) if phrase.text in (TRUE_STATES if s.is_on else FALSE_STATES)]
        if named := [switch for switch in agreeing if switch.named_in(phrase.before[-40:])]:
            yield replace(replaced(phrase, new, "word", [s.statement for s in named]), twin=_toggles(named))
        elif fields := [one for one in phrase.evidence if one.sentence.role == "field"]:
            own = [one for one in fields if one.stems & stems("status state") or _key_is_named(one, phrase)][:1]
            twin = [one.edit_at(one.sentence.cells[0].start, one.sentence.cells[0].end, new) for one in own]
            yield replace(replaced(phrase, new, "word", own if len(fields) == 1 else []), twin=twin)
        else:
            stating = (one for one in phrase.evidence if one.is_prose and not (is_negated(one.text) or one.in_a_review))
            yield replaced(phrase, new, "word", [one for one in stating if share(phrase.claim.stems, one.stems) >= 0.4])


def _key_is_named(one: Statement, phrase: Phrase) -> bool:
    cell = one.sentence.cells[0]
    return bool(Switch(one, cell, cell.label).named_in(phrase.after[:20]))


def _ticks(reading: Reading) -> Iterator[Candidate]:
    """A Yes, a No, a tick or a cross in the answer's table."""
    for claim in reading.claims:
        for cell in (cell for cell in claim.sentence.cells if truth(cell) is not None):
            subject = stems(f"{claim.sentence.cells[0].text} {cell.label}")
            own = [switch for switch in switches(reading) if switch.subject == subject]
            if len(own) == 1 and own[0].is_on == truth(cell):
                yield Candidate(reading, [_toggled(claim, cell)], claim, [own[0].statement], "tick", twin=_toggles(own))


def _options(reading: Reading) -> Iterator[Candidate]:
    """'Street parking' to 'valet parking', where the record has the one true and the other false."""
    options = [
        s
        for s in switches(reading)
        if s.statement.sentence.role == "field" and len(s.statement.sentence.path) > 1 and s.name.isalpha()
    ]
    for claim, switch in ((claim, switch) for claim in reading.claims for switch in options if switch.is_on):
        match = switch.named_in(claim.text)
        if (
            not match
            or match[0] != switch.name
            or is_negated(claim.text)
            or not _qualifies_a_noun(claim, match.start())
        ):
            continue
        group = [s for s in options if s.statement.sentence.path[:-1] == switch.statement.sentence.path[:-1]]
        for other in (s for s in group if not s.is_on and is_a_word(s.name) and not s.named_in(claim.text)):
            edit = claim.reworded(*match.span(), other.name)
            yield Candidate(reading, [edit], claim, [other.statement], "option", twin=_toggles([switch, other]))


def _qualifies_a_noun(claim: Statement, at: int) -> bool:
    return any(token.idx == at and token.dep_ in ("amod", "compound") for token in parse(claim.text))


def _negations(reading: Reading) -> Iterator[Proposal]:
    """'It takes reservations' to 'does not take', where the record says true."""
    fields = [switch for switch in switches(reading) if switch.statement.sentence.role == "field"]
    for part in (part for claim in reading.claims if claim.is_prose for part in claim.parts):
        named = [switch for switch in fields if switch.named_in(part.text)]
        if len(named) == 1 and named[0].is_on != is_negated(part.text):
            found = flipped(reading, part, "boolean")
            evidence = [switch.statement for switch in named]
            yield (
                found
                if isinstance(found, Obstacle)
                else replace(found, evidence=evidence, twin=_toggles(named), factors={})
            )


class Status(RuleKind):
    """Approved for denied, off for on; a tick in a table, or what a record's boolean says."""

    name = "status"
    version = 2
    family = Family.POLARITY
    wording = "reversed states"
    takes_twins = True
    nothing_to_edit = "no state or boolean in a claim"

    def checks_for(self, candidate: Candidate) -> Sequence[Checks[Any]]:
        by_variant = {
            "word": STATE_CHECKS,
            "tick": (Checks(itself, (the_answer_goes_on_about_it,)),),
            "option": (SWITCH_CHECKS,),
            "boolean": NEGATED_SWITCH_CHECKS,
        }
        return by_variant[candidate.variant or "word"]

    def propose(self, context: Context, rng: random.Random) -> Iterator[Proposal]:
        for proposals in shuffled([_words, _ticks, _options, _negations], rng):
            yield from shuffled(proposals(context.reading), rng)
