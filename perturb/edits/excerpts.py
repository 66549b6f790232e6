"""An answer cut down to one claim, so that the rest cannot give its edit away. The excerpt is still supported."""

import re
from collections.abc import Iterator

from perturb.edits.lexicon.words import EITHER_WAY_ADVICE
from perturb.facts.citations import cited_spans
from perturb.facts.clauses import FINITE, Clause, clause_of
from perturb.facts.reading import Reading
from perturb.facts.statements import ATTRIBUTION, Statement
from perturb.facts.words import NEGATOR, any_of, capitalise, stems

# What may be cut off, since the first clause holds without it. A condition may not.
SECOND_CLAUSE = re.compile(
    r",? (?:while|whereas|but|because|although|so that|due to|despite|in order to)\b"
    r"|, (?:which|where|as|so|with|making|causing|resulting|leading|allowing|including|especially|such as)\b"
    r"|, (?:thereby |thus )?[a-z]+ing (?!and |or )"
    r"|, and (?:it|they|the|this)\b|,? and (?:is|are|can|has|have|it|they|may|should)\b| \((?=[^()]*\)$)"
)
FIRST_CLAUSE = re.compile(r"(?:despite|although|while|after|following|since|because|due to)\b.*, ", re.IGNORECASE)
CONDITIONS = any_of("if when unless only except once until provided as_long_as")
NARROWS = any_of("if when unless only avoid except for")
POINTS_BACK = re.compile(
    r"(?!it(?: is|['’]s)(?: \w+){1,2} (?:to|that) )(?:\w+ly,? )?(?:I|it|its|they|their|he|she|his|her|both|each)\b"
    r"|.*\b(?:this|these|those|such(?! as)|above|below|following|former|latter|here|them|the same)\b",
    re.IGNORECASE,
)
BARE_STEP = re.compile(
    r"(?P<verb>\w+) (?:with )?(?:(?:the|your|an?) )?"
    r"(?!(?:it|them|this|these|with|in|on|and|to|\w+ly)\b)[a-z-]+(?: [a-z]+){0,2}?"
    r"(?: with (?:an? |the )?[a-z-]+(?: [a-z]+){0,2}?)?"
    r"(?=$|,| (?:and|to|until|for|with|in|into|on|under|at|by|before|after"
    r"|over|using|well|\w+ly|so|or|from|that|like|such|as)\b)"
)
LEAST_WORDS = 3  # content words that a first clause must keep


def shorter_forms(reading: Reading, part: Statement) -> list[str]:
    """A statement without its 'also', and then its main clause alone, which it entails."""
    clause, text = clause_of(reading, part), part.text
    leading = text[: clause.subject.left_edge.idx] if clause.subject is not None else ""
    start = len(leading) if FIRST_CLAUSE.fullmatch(leading) and not CONDITIONS.search(leading) else 0
    end = min((at for at in _cuts(clause) if len(stems(text[start:at])) >= LEAST_WORDS), default=len(text))
    main = text[start:] if CONDITIONS.search(text, end) else text[start:end].rstrip(" ,")
    forms = (form for form in dict.fromkeys([text, main]) if not cited_spans(form) and form.count("**") % 2 == 0)
    return [re.sub(r"\b(?:also|already) ", "", form) for form in forms]


def _cuts(clause: Clause) -> list[int]:
    """Where a statement could end: before a second clause or verb, or after the first of a list of objects."""
    text, verb = clause.statement.text, clause.verb
    joints = [match.start() for match in SECOND_CLAUSE.finditer(text, verb.idx if clause.is_statement else 0)]
    joints += [t.idx - 1 for t in clause.children("cc") if t.i > verb.i + 1 and t.lower_ == "and"]
    joints += [t.idx - 1 for t in clause.doc[verb.i :] if t.lower_ in ("after", "as", "since") and t.dep_ == "mark"]
    objects = (noun for noun in clause.children("dobj") if len(noun.conjuncts) > 1)
    joints += [noun.idx + len(noun) for noun in objects if text.startswith(",", noun.idx + len(noun))]
    first = 0 if clause.warning else verb.idx
    return [at for at in joints if "," not in text[first : at - 1]]  # after a comma, it may lie inside a list


def _later_verbs(reading: Reading, part: Statement) -> Iterator[str]:
    """The subject with each of its later verbs: 'It ships fast but is not insured' gives 'It is not insured'."""
    clause = clause_of(reading, part)
    for verb in clause.verb.conjuncts if clause.is_statement and not CONDITIONS.search(part.text) else ():
        first = min([verb, *(child for child in verb.lefts if child.dep_.startswith("aux"))], key=lambda t: t.i)
        is_plain = not any(child.dep_.startswith("nsubj") for child in verb.children) and not verb.conjuncts[1:]
        if is_plain and first.tag_ in FINITE and first.pos_ == "AUX" and verb.i > clause.verb.i:
            yield re.sub(r"\balso ", "", clause.subject_text + part.text[first.idx :])


def is_narrowed(claim: Statement) -> bool:
    """Whether its label or the heading above it says when it holds, as 'If you rent:' does."""
    above = (one.text for one in reversed(claim.row[: claim.index]) if one.announces)
    frames = [next(above, ""), claim.opener.strip("* ") if ":" in claim.opener else ""]
    return any(NEGATOR.search(frame) or NARROWS.match(frame) for frame in frames)


def _introduction(part: Statement, text: str) -> str | None:
    """What must stay before a form of a part: who said it, or the sentence that it points back to.

    None where the part cannot be cut out.
    """
    entire, previous = part.entire, part.neighbour(-1)
    before = entire.text[: part.start - entire.start]
    is_reported = bool(ATTRIBUTION.search(before))
    if CONDITIONS.search(before) or (is_reported and part is not entire.parts[1]):
        return None
    kept = capitalise(before) if is_reported else ""
    if not POINTS_BACK.match(kept or text):
        return kept
    if (before and not kept) or not part.text.startswith(text[:10]):  # it may point to the words that were cut off
        return None
    if previous is None or previous.not_a_claim or not previous.is_prose or POINTS_BACK.match(previous.text):
        return None
    return f"{capitalise(previous.text)}. {kept}"


def _steps_up_to(reading: Reading, step: Statement) -> Iterator[tuple[Reading, Statement]]:
    """The answer as far as a step's verb and its object, since a step makes no answer by itself."""
    bare = BARE_STEP.match(step.text)
    if bare and bare["verb"].lower() in EITHER_WAY_ADVICE and not CONDITIONS.search(step.text.replace("until", "")):
        shorter = reading.cut_to(f"{reading.item.answer[: step.start]}{bare[0]}.", step)
        if shorter.claims and (last := shorter.claims[-1].parts[-1]).start == step.start:
            yield shorter, last


def excerpts(reading: Reading, part: Statement) -> Iterator[tuple[Reading, Statement]]:
    """Each way to cut the answer down to a part of a claim, with that part as it stands in the excerpt."""
    clause = clause_of(reading, part)
    if clause.is_imperative and not clause.is_negated:
        yield from _steps_up_to(reading, part)
        return
    forms = [] if is_narrowed(part) else [*reversed(shorter_forms(reading, part)), *_later_verbs(reading, part)]
    for text in forms:
        if (introduction := _introduction(part, text)) is None:
            continue
        opens_a_sentence = not introduction or introduction.endswith(". ")
        excerpt = f"{introduction}{capitalise(text) if opens_a_sentence else text}."
        alone = reading.cut_to(excerpt, part)
        if excerpt != reading.item.answer and alone.claims and alone.claims == alone.answer:
            last = alone.claims[-1].parts[-1]
            if last.start == len(introduction):
                yield alone, last
