// One case: its answer, its evidence as the checkers saw it, its twin, and each checker's scores.
const AROUND = 100; // characters shown on each side of a change to a passage
const OUTCOMES = {
  caught: ["good", "caught"], passed: ["good", "passed"], missed: ["bad", "missed"], flipped: ["bad", "wrongly flagged"],
  "twin flagged": ["bad", "flagged even when right"], "false alarm": ["bad", "wrongly flagged"],
  "flagged before": ["plain", "flagged before the edit"], error: ["warn", "failed"],
};
const asChange = (old, added) => [old && element("del", old), added && element("ins", added)];
const asSeen = (old, added) => [added ? element("ins", added) : element("span.gap", "(text removed here)")];
const asBefore = (old) => [old && element("del", old)];
const asMarked = (old) => [element("mark", old)];

// The characters `from` to `to` of a text, with `draw` at each of `marks`, which are in order.
function passage(text, marks, draw, [from, to] = [0, Infinity]) {
  const letters = Array.from(text), cut = (start, end) => letters.slice(start, end).join(""), parts = [];
  let position = from;
  for (const [start, end, added] of marks.filter(([start, end]) => start <= to && end >= from)) {
    parts.push(cut(position, start), ...draw(cut(Math.max(start, position), end), added));
    position = Math.max(position, end);
  }
  return element("p.quote", ...parts, cut(position, to));
}

// The stretches of a passage around its edits, joined where they meet.
function around(edits) {
  const stretches = [];
  for (const [start, end] of edits) {
    if (stretches.length && start - AROUND <= stretches.at(-1)[1]) stretches.at(-1)[1] = end + AROUND;
    else stretches.push([Math.max(start - AROUND, 0), end + AROUND]);
  }
  return stretches;
}

function excerpt(text, edits, draw, range) {
  const shown = passage(text, edits, draw, range);
  if (range[0] > 0) shown.prepend("… ");
  if (range[1] < Array.from(text).length) shown.append(" …");
  return shown;
}

// Each edit with the rest of the words that it touches, so that 14 to 16 does not read as 146.
function inWholeWords(text, edits) {
  const letters = Array.from(text), isInWord = (letter) => /[\p{L}\p{N}]/u.test(letter ?? "");
  let taken = 0;
  return edits.map(([start, end, added], at) => {
    const changed = [letters.slice(start, end), Array.from(added)];
    let from = start, to = end;
    if (changed.some((side) => isInWord(side[0]))) while (from > taken && isInWord(letters[from - 1])) from--;
    if (changed.some((side) => isInWord(side.at(-1)))) while (to < (edits[at + 1]?.[0] ?? Infinity) && isInWord(letters[to])) to++;
    taken = to;
    return [from, to, letters.slice(from, start).join("") + added + letters.slice(end, to).join("")];
  });
}

// In a list, a long answer is cut down to the words around its edits.
function answerOf(item, isWhole) {
  const edits = inWholeWords(item.answer, editsIn(item.edits, null));
  const ranges = isWhole || item.answer.length < 5 * AROUND ? [[0, Infinity]] : around(edits);
  const title = edits.length ? ["Answer: ", element("del", "original"), " and ", element("ins", "edited"), " words"] : ["Answer"];
  return [
    ...(item.question === null ? [] : [element("h4", "Question"), element("p.quote", item.question)]),
    element("h4", ...title),
    ...(edits.length ? ranges.map((range) => excerpt(item.answer, edits, asChange, range)) : [passage(item.answer, item.spans, asMarked)]),
  ];
}

function evidenceOf(item) {
  return item.passages.flatMap((text, at) => {
    const edits = editsIn(item.edits, at), spans = editsIn(item.evidence, at);
    const touching = ([from, to]) => edits.filter(([start, end]) => start <= to && end >= from);
    const others = edits.filter((edit) => !spans.some((span) => touching(span).includes(edit)));
    const quoted = (title, range, quote) => {
      const inside = touching(range);
      const whole = [Math.min(range[0], ...inside.map((edit) => edit[0])), Math.max(range[1], ...inside.map((edit) => edit[1]))];
      const seen = [element("h4", `${title}, as the checkers saw it`), quote(text, inside, asSeen, whole)];
      if (!inside.length) return seen;
      const before = element("details", element("summary", "Before the edit"), quote(text, inside, asBefore, whole));
      before.open = whole[1] - whole[0] <= 3 * AROUND;
      return [...seen, before];
    };
    return [
      ...spans.flatMap((span) => quoted(`Evidence in passage ${item.labels[at]}`, span, passage)),
      ...around(others).flatMap((range) => quoted(`Passage ${item.labels[at]}`, range, excerpt)),
    ];
  });
}

function sourceOf(item) {
  const evidence = evidenceOf(item);
  const passages = item.passages.flatMap((text, at) => [element("h4", `Passage ${item.labels[at]}`), passage(text, editsIn(item.edits, at), asSeen)]);
  const whole = element("details", element("summary", "The whole source, as the checkers saw it"), ...passages);
  whole.open = !evidence.length;
  return [...evidence, whole];
}

function twinOf(item) {
  const changed = item.passages.flatMap((text, at) => {
    const edits = editsIn(item.twinEdits, at);
    return around(edits).flatMap((range) => [element("p.note", `Passage ${item.labels[at]}`), excerpt(text, edits, asChange, range)]);
  });
  const title = element("h4", "Twin: the edited answer with a source that supports it, which should pass");
  return element("div.twin", title, ...(changed.length ? changed : [element("p.quote", "Its source is the untouched one.")]));
}

// As few digits as leave the score on its own side of the threshold.
function shortScore(score, threshold) {
  const rounded = [3, 6, 9].map((digits) => Number(score.toPrecision(digits)));
  return String(rounded.find((value) => Math.sign(value - threshold) === Math.sign(score - threshold)) ?? score);
}

function scoreOf(label, side, answer, column) {
  if (!side) return element("div", element("dt", label), element("dd", "no score"));
  const letters = Array.from(answer), quoted = side.spans.map(([start, end]) => `“${letters.slice(start, end).join("")}”`).join(", ");
  const value = side.score === null ? ["failed"] : [element("b", shortScore(side.score, thresholdOf(column))), isFlagged(column, side) ? ", flagged" : ", passed"];
  const notes = [side.remark, quoted && `at ${quoted}`, side.truncated && "It read only part of the text."].filter(Boolean);
  return element("div", element("dt", label), element("dd", ...value, ...notes.map((note) => element("small", note))));
}

function badgeOf(item, column) {
  const outcome = outcomeOf(item, column), [tone, words] = OUTCOMES[outcome] ?? ["plain", outcome];
  return [element("strong", column.name), " ", element(`b.badge.${tone}`, words)];
}

function verdictOf(item, column) {
  const [original, last, twin] = verdictBy(item, column).sides, edited = spliced(item.answer, editsIn(item.edits, null));
  const rule = `flags ${column.high === "unsupported" ? "above" : "below"} `;
  const scores = element("dl",
    element("div", element("dt", "Threshold"), element("dd", rule, element("b", String(thresholdOf(column))))),
    item.paired && scoreOf("Original", original, item.answer, column),
    scoreOf(item.paired ? "Edited" : "Score", last, edited, column),
    item.twinEdits && scoreOf("Twin", twin, edited, column),
  );
  return element("div.verdict", element("p", ...badgeOf(item, column)), outcomeOf(item, column) !== "not applicable" && scores);
}

function article(item, shownColumns, href, isWhole) {
  const link = Object.assign(element("a", item.id), { href });
  return element("article",
    element("h3", link),
    element("p", ...shownColumns.flatMap((column) => [...badgeOf(item, column), " "])),
    element("p.note", [data().kinds.get(item.kind), ...item.factors.map((factor) => factor.join(": "))].join(" · ")),
    element("div.sides", element("div", ...answerOf(item, isWhole)), element("div", ...sourceOf(item), item.twinEdits && twinOf(item))),
    ...shownColumns.map((column) => verdictOf(item, column)),
  );
}
