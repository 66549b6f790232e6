"""A writer's drafts of one type, as a kind."""

from collections.abc import Mapping

from perturb.edits.candidate import Candidate
from perturb.edits.checks import first_objection
from perturb.edits.checks.text import TEXT_CHECKS
from perturb.edits.kind import LONGEST_QUOTED, Context
from perturb.edits.twins import twin_passages
from perturb.edits.written.drafts import Draft, Drafts, Refusal
from perturb.edits.written.types import ErrorType
from perturb.facts.reading import Reading
from perturb.records import Case, Decline, Family, Item


class WrittenKind:
    """`drafts` are by item id. Those of a fixed benchmark are not `checked` again, so that they never change."""

    def __init__(self, of: ErrorType, drafts: Mapping[str, Drafts], *, checked: bool = True) -> None:
        self.type, self.drafts = of, drafts
        self.checks = (TEXT_CHECKS, *of.checks) if checked else ()
        self.name, self.expect, self.family, self.wording = of.kind, of.expect, of.family, of.wording
        self.takes_twins, self.caveat = of.expect == "flag", of.caveat

    def cases(self, item: Item, context: Context) -> list[Case] | str:
        every = self.drafts[item.id]
        own = [one for one in every if one.type == self.type.name.lower()] or [one for one in every if one.type is None]
        outcomes = [self._outcome(one, context.reading) if isinstance(one, Draft) else one for one in own]
        if made := {one.id: one for one in outcomes if isinstance(one, Case)}:
            return [*made.values()][: context.per_answer]
        refusals = [one for one in outcomes if isinstance(one, Refusal)]
        for _, reason, text in refusals:
            proposal = text and text[:LONGEST_QUOTED]
            context.declines.append(Decline(item_id=item.id, kind=self.name, reason=reason, proposal=proposal))
        return refusals[0].reason if refusals else "the writer has none"

    def _outcome(self, draft: Draft, reading: Reading) -> Case | Refusal:
        edit = draft.edit
        claim = Candidate(reading, [edit]).located(edit)
        candidate = Candidate(reading, [edit], claim)
        if reason := first_objection(self.checks, candidate):
            return Refusal(draft.type, reason, f"{edit.old} → {edit.new}")
        return Case.of(
            reading.item,
            self.name,
            [edit],
            expect=self.expect,
            evidence=[draft.evidence],
            spans=[claim.span] if claim and self.family != Family.ADDED else [],
            twin_passages=twin_passages(reading.item, draft.twin) if self.takes_twins and draft.twin else None,
        )
