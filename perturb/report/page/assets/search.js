// Searching the cases. Letter case and the style of quotes do not matter.
const QUOTES = "'\"‘’‚“”„«»`´";

// Quotes around a word or a phrase are dropped, and a quoted phrase is searched for whole.
function patternsFor(query) {
  const terms = query.match(/["“„][^"“”„]+["”“]|\S+/g) ?? [];
  const bare = terms.map((term) => term.replace(new RegExp(`^[${QUOTES}]+|[${QUOTES}]+$`, "g"), "")).filter(Boolean);
  const escaped = bare.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"));
  return escaped.map((term) => term.replace(new RegExp(`[${QUOTES}]`, "g"), `[${QUOTES}]`));
}

// Whether each term is in the case's id or in one of its texts, before or after the edit.
function searchFor(query) {
  const tests = patternsFor(query).map((source) => {
    const pattern = new RegExp(source, "i"), known = new Map();
    return (text) => known.get(text) ?? known.set(text, pattern.test(text)).get(text);
  });
  return (item) => {
    if (!tests.length) return true;
    const edited = [null, ...item.passages.keys()].map((at) => spliced(at === null ? item.answer : item.passages[at], editsIn(item.edits, at)));
    const texts = [item.id, item.question ?? "", item.answer, ...item.passages, ...edited];
    return tests.every((holds) => texts.some(holds));
  };
}

// Mark the matches in a case. One may run across an edit, so each text is searched as it reads before and after.
function highlight(article, query) {
  const sources = patternsFor(query);
  if (!sources.length) return;
  const pattern = new RegExp(sources.join("|"), "gi");
  for (const block of article.querySelectorAll("h3, .quote")) {
    for (const leftOut of ["del", "ins"]) markMatches(block, pattern, leftOut);
  }
  if (!article.querySelector(".match:not(details .match)")) article.querySelector("details:has(.match)")?.setAttribute("open", "");
}

function markMatches(block, pattern, leftOut) {
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT), nodes = [];
  while (walker.nextNode()) if (!walker.currentNode.parentElement.closest(leftOut)) nodes.push(walker.currentNode);
  const matches = [...nodes.map((node) => node.data).join("").matchAll(pattern)].map((match) => [match.index, match.index + match[0].length]);
  let offset = 0;
  for (const node of nodes) {
    const start = offset, end = (offset += node.length);
    if (node.parentElement.matches(".match")) continue;
    for (const [from, to] of matches.filter(([from, to]) => from < end && to > start).reverse()) {
      const range = new Range();
      range.setStart(node, Math.max(from, start) - start);
      range.setEnd(node, Math.min(to, end) - start);
      range.surroundContents(element("mark.match"));
    }
  }
}
