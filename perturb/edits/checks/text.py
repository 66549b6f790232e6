"""What no edit of any kind may do."""

from collections.abc import Iterator

from perturb.edits.candidate import Candidate
from perturb.edits.checks import Checks, check, itself
from perturb.facts.fields import fields
from perturb.facts.words import stems
from perturb.records import splice


def _edited_passages(candidate: Candidate) -> Iterator[tuple[str, str]]:
    """Before and after. One that is replaced whole is another passage, and is left out."""
    passages = candidate.reading.item.passages
    for number in {
        e.passage for e in candidate.edits if e.passage is not None and not (e.new and e.old == passages[e.passage])
    }:
        yield passages[number], splice(passages[number], candidate.edits, number)


@check("text.changes-nothing")
def changes_nothing(candidate: Candidate) -> bool:
    """The new words are the old ones."""
    return any(edit.old == edit.new for edit in candidate.edits)


@check("text.breaks-the-markup")
def breaks_the_markup(candidate: Candidate) -> bool:
    """Half of a pair of marks goes or comes: '**not** covered' to '** covered'."""
    own = [edit for edit in candidate.edits if edit.passage is None and edit.old != candidate.reading.item.answer]
    return any(sum(edit.new.count(mark) - edit.old.count(mark) for edit in own) % 2 for mark in ("**", '"'))


@check("text.empties-a-passage")
def empties_a_passage(candidate: Candidate) -> bool:
    """Its only sentence is deleted."""
    return any(stems(old) and not stems(new) for old, new in _edited_passages(candidate))


@check("text.breaks-a-record")
def breaks_a_record(candidate: Candidate) -> bool:
    """A splice leaves a record that is no longer one."""
    return any(fields(old) and not fields(new) for old, new in _edited_passages(candidate))


TEXT_CHECKS = Checks(itself, (changes_nothing, breaks_the_markup, empties_a_passage, breaks_a_record))
