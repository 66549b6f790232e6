// The page has one set of thresholds: each column's `at`. All that shows a figure is drawn from it.
const columns = JSON.parse(byId("stops").textContent).map((column, position) => ({
  ...column,
  at: column.start,
  parts: [...document.querySelectorAll(`[data-column="${position}"]`)],
  stops: column.stops.map(([threshold, cells, finding, point]) => ({ threshold, cells, finding, point })),
}));
const thresholdOf = (column) => column.stops[column.at].threshold;
const isMoved = (column) => column.at !== column.start;
// A combination's figures hold only while its members stand where they began.
const isStale = (column) => columns.some((other) => column.members.includes(other.name) && isMoved(other));
const asPercent = (share) => `${Math.round(100 * share)}%`;

function fill(part, selector, text) {
  const target = part.querySelector(selector);
  if (target) target.textContent = text;
  return target;
}

function drawCell(column, part) {
  const cellAt = (at) => column.cells[column.stops[at].cells[part.dataset.row]];
  const [counts, percent, likely, share] = isStale(column) ? ["reset the sliders", "", "", null] : cellAt(column.at);
  const [countsBefore, percentBefore] = cellAt(column.start);
  fill(part, ".count", counts);
  fill(part, ".percent", percent);
  fill(part, ".likely", likely);
  const was = fill(part, ".was", `was ${countsBefore} ${percentBefore}`);
  if (was) was.hidden = counts === countsBefore;
  part.classList.toggle("blank", share === null);
  part.style.setProperty("--share", share ?? 0);
}

function draw(column) {
  const { threshold, finding, point } = column.stops[column.at];
  const [x, y] = point ?? [];
  for (const part of column.parts) {
    if (part.dataset.row) drawCell(column, part);
    fill(part, ".threshold", threshold);
    fill(part, ".finding", isStale(column) ? "" : column.findings[finding]);
    if (point) fill(part, ".position", isStale(column) ? "" : `catches ${asPercent(y)}, flags ${asPercent(x)}`);
    if (part.matches(".mark")) {
      part.style.cssText = `--x: ${x}; --y: ${y}`;
      part.hidden = isStale(column);
    }
    const slider = part.querySelector("input");
    if (slider) {
      slider.value = column.at;
      slider.setAttribute("aria-valuetext", threshold);
      part.querySelector(".reset").hidden = !isMoved(column);
    }
  }
}

function drawAll() {
  columns.forEach(draw);
  const moved = columns.some(isMoved);
  document.querySelectorAll("#moved, #advice-moved").forEach((part) => (part.hidden = !moved));
  byId("details")?.toggleAttribute("hidden", moved);
  const quoted = (word) => (/^[\w.=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const flags = columns.filter((column) => !column.members.length).map((column) => `--threshold ${quoted(`${column.name}=${thresholdOf(column)}`)}`);
  fill(document, "#moved code", `perturb report RUN --full ${flags.join(" ")}`);
}

for (const column of columns) {
  const slider = column.parts[0].querySelector("input");
  const remember = (at) => amend(`at.${column.name}`, at === column.start ? "" : column.stops[at].threshold);
  slider?.addEventListener("input", () => {
    column.at = slider.valueAsNumber;
    columns.forEach(draw);
  });
  slider?.addEventListener("change", () => remember(slider.valueAsNumber));
  column.parts[0].querySelector(".reset")?.addEventListener("click", () => {
    remember(column.start);
    slider.focus();
  });
}

// An address may name any threshold. The slider goes to the nearest stop, and shows that one.
followers.push((fields) => {
  for (const column of columns) {
    const wanted = parseFloat(fields.get(`at.${column.name}`));
    const distances = column.stops.map(({ threshold }) => Math.abs(threshold - wanted));
    column.at = Number.isFinite(wanted) ? distances.indexOf(Math.min(...distances)) : column.start;
  }
  drawAll();
});
