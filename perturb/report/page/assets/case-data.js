// The cases, read when they are first needed, and what became of each at the page's thresholds.
let parsed;

function read() {
  const stored = JSON.parse(byId("data").textContent), values = [];
  const named = (numbers) => numbers.map((number) => values[number]);
  for (const entry of stored.values) values.push(Array.isArray(entry) ? named(entry) : entry?.p ? named(entry.p).join("\n\n") : entry);
  const sideOf = (side) => {
    if (!side) return null;
    const [remark, spans, truncated] = values[side[1]];
    return { score: side[0], remark, spans, truncated };
  };
  const cases = stored.cases.map(([id, ...fields]) => {
    const verdicts = fields.pop().map(([trouble, ...sides]) => ({ trouble, sides: sides.map(sideOf) }));
    const [[kind, expect, paired, size], question, answer, passages, labels, edits, twinEdits, evidence, spans, factors] = named(fields);
    return { id, kind, expect, paired, size, question, answer, passages, labels, edits, twinEdits, evidence, spans, factors, verdicts };
  });
  return { ...stored, cases, kinds: new Map(stored.kinds) };
}

const data = () => (parsed ??= read());
const verdictBy = (item, column) => item.verdicts[data().detectors.indexOf(column.name)];

// The errors or the good answers behind a level of a factor or, with neither, behind the main table.
function listOf(factor = null, level = null, areGood = false) {
  const list = data().lists.find((entry) => entry[0] === factor && entry[1] === level);
  return list?.[areGood ? 3 : 2].map((number) => data().cases[number]) ?? [];
}

// An edit is [passage or null for the answer, start, end, new text]. Offsets count code points, as Python's do.
const editsIn = (edits, passage) => edits.filter((edit) => edit[0] === passage).map((edit) => edit.slice(1));

function spliced(text, edits) {
  if (!edits.length) return text;
  const letters = Array.from(text), kept = (from, to) => letters.slice(from, to).join("");
  return kept(0, edits[0][0]) + edits.map(([, end, added], n) => added + kept(end, edits[n + 1]?.[0])).join("");
}

function isFlagged(column, side) {
  if (!side || side.score === null) return false;
  return column.high === "unsupported" ? side.score > thresholdOf(column) : side.score < thresholdOf(column);
}

// The sides are the original, the edit and the twin. `outcomes` names each combination of these five bits.
function outcomeOf(item, column) {
  const { trouble, sides } = verdictBy(item, column);
  const bits = [item.expect === "flag", item.paired, ...[0, 1, 2].map((at) => isFlagged(column, sides[at]))];
  return trouble || data().outcomes[bits.reduce((number, bit) => 2 * number + Number(bit), 0)];
}
