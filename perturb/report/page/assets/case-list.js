// The dialog shows the list or the case that the address names, a page at a time.
const PAGE = 25;
const FILTERS = new Map(Object.entries({
  counted: ["caught", "missed", "twin flagged", "passed", "flipped", "false alarm"],
  missed: ["missed", "twin flagged"],
  caught: ["caught", "flipped", "false alarm"],
  alarm: ["false alarm", "flagged before"],
  twin: ["twin flagged"],
  error: ["error"],
}));
const LIST_FIELDS = ["list", "detector", "kind"];
const dialog = byId("cases");
let shownPlace = null, listed = null;

const withoutCase = (fields) => [...fields].filter(([name]) => name !== "case");
const askedColumns = (fields) => columns.filter(({ name }) => !fields.has("detector") || name === fields.get("detector"));

// What the checker got wrong comes first. A search of all the cases reaches the varied ones too.
function casesFor(fields) {
  const { kind, size, factor, level, only, q = "" } = Object.fromEntries(fields), wanted = FILTERS.get(only), asked = askedColumns(fields);
  const fares = (item, outcomes) => asked.some((column) => outcomes.includes(outcomeOf(item, column)));
  const all = fields.has("list") ? data().cases : listOf(factor, level, kind === "unchanged");
  const inCell = all.filter((item) => (!kind || item.kind === kind) && (!size || item.size === size));
  const cases = inCell.filter((item) => !wanted || fares(item, wanted)).filter(searchFor(q));
  const wrong = new Set(cases.filter((item) => fares(item, ["missed", "twin flagged", "flipped", "false alarm"])));
  return [...wrong, ...cases.filter((item) => !wrong.has(item))];
}

function titleFor(fields) {
  const { detector, kind, size, factor, level } = Object.fromEntries(fields), [column] = askedColumns(fields);
  const checker = detector && column && !column.members.length ? `${detector} at ${thresholdOf(column)}` : detector;
  return [checker, data().kinds.get(kind), size && `size ${size}`, factor && `${factor}: ${level}`].filter(Boolean).join(" · ") || "All cases";
}

function tallyOf(cases, column) {
  const counts = new Map();
  for (const outcome of cases.map((item) => outcomeOf(item, column))) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  return [...counts].map(([outcome, count]) => `${count.toLocaleString("en")} ${OUTCOMES[outcome]?.[1] ?? outcome}`).join(", ");
}

function articlesFor(cases, fields) {
  const asked = askedColumns(fields), ordered = [...new Set([...asked, ...columns])].filter((column) => !isStale(column));
  return cases.map((item) => {
    const made = article(item, ordered, `#${new URLSearchParams([...withoutCase(fields), ["case", item.id]])}`, fields.has("case") || fields.has("q"));
    highlight(made, fields.get("q") ?? "");
    return made;
  });
}

function showMore() {
  const articles = articlesFor(listed.cases.slice(listed.shown, (listed.shown += PAGE)), listed.fields);
  byId("list").append(...articles);
  byId("more").hidden = listed.shown >= listed.cases.length;
  return articles[0];
}

// Coming back from a case, the list is as it was left.
function showList(fields) {
  const isReturn = listed?.left && String(listed.fields) === String(fields);
  const { cases, shown, scroll } = isReturn ? { ...listed, ...listed.left } : { cases: casesFor(fields), shown: PAGE, scroll: 0 };
  listed = { fields, cases, shown: 0 };
  byId("cases-title").textContent = titleFor(fields);
  byId("filter").value = FILTERS.has(fields.get("only")) ? fields.get("only") : "";
  byId("search").value = fields.get("q") ?? "";
  byId("count").textContent = `${cases.length.toLocaleString("en")} ${cases.length === 1 ? "case" : "cases"}`;
  const asked = askedColumns(fields);
  byId("tally").textContent = asked.length === 1 ? tallyOf(cases, asked[0]) : "";
  byId("list").replaceChildren(...(cases.length ? [] : [element("p", "No case matches.")]));
  do showMore();
  while (listed.shown < shown);
  return scroll;
}

function showCase(fields) {
  if (listed && !listed.left) listed.left = { scroll: dialog.scrollTop };
  const articles = articlesFor(data().cases.filter((item) => item.id === fields.get("case")), fields);
  byId("cases-title").textContent = "One case";
  byId("list").replaceChildren(...(articles.length ? articles : [element("p", "The page has no such case.")]));
  byId("more").hidden = true;
  return 0;
}

followers.push((fields) => {
  const hasList = LIST_FIELDS.some((name) => fields.has(name)), hasCase = fields.has("case");
  if (!hasList && !hasCase) return dialog.close();
  if (dialog.open && shownPlace === String(fields)) return;
  shownPlace = String(fields);
  const scroll = hasCase ? showCase(fields) : showList(fields);
  byId("narrowing").hidden = hasCase;
  byId("close").textContent = hasCase && hasList ? "Back to the list" : "Close";
  if (!dialog.open) dialog.showModal();
  if (!dialog.contains(document.activeElement)) byId("close").focus();
  if (fields.has("list") && !hasCase && !scroll) byId("search").focus();
  dialog.scrollTop = scroll;
});

function leave(event) {
  event.preventDefault();
  go(address().has("case") ? withoutCase(address()) : sliderFields());
}

byId("filter").addEventListener("change", (event) => amend("only", event.target.value));
byId("search").addEventListener("input", (event) => amend("q", event.target.value));
byId("more").addEventListener("click", () => showMore().querySelector("a").focus());
byId("close").addEventListener("click", leave);
dialog.addEventListener("keydown", (event) => event.key === "Escape" && leave(event));
dialog.addEventListener("cancel", leave);
