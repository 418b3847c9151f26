// The table: showing it, and sorting it.

import { cellParts } from "./answers.js";
import { cellOf, forgetRows, hasRows, needsALook, rowChanges, rowOf, rowUrgency } from "./cells.js";
import { checkChanges, checkOf } from "./checks.js";
import { columnChanges, columns } from "./columns.js";
import { button, byId, counted, element, reporting, sentence } from "./dom.js";
import { fileChanges, files, fileWithId } from "./files.js";
import { isRunning, report, runChanges } from "./filling.js";
import { ofThisTab } from "./kept.js";
import { openCell, reviewAll, reviewRow } from "./review.js";

const [FILE, NEED] = ["file", "need"];
const MOST_SUGGESTED = 3;

const table = byId("table");
const drawnRows = new Map();
let order = ofThisTab.get("order") ?? { by: FILE, sign: 1 };

export function sortedFiles() {
  if (order.by === FILE) return order.sign > 0 ? files() : files().reverse();
  const some = columns().filter(({ id }) => order.by === NEED || id === order.by);
  const ranked = files().map((file) => [order.sign * rowUrgency(file, some), file]);
  return ranked.sort(([one], [other]) => one - other).map(([, file]) => file);
}

function accuracyOf({ right, checked, right_untaught, low, high }) {
  const share = `${Math.floor(100 * low)}% to ${Math.ceil(100 * high)}%`;
  const title = `Each checked cell was filled from the others alone, so about ${share} of the column is right. Without your checks, ${right_untaught} of them would be.`;
  return element("span", { className: "small accuracy", title }, `${right} of ${checked} right`);
}

function heading(label, by, column) {
  const sort = () => {
    ofThisTab.set("order", (order = { by, sign: order.by === by ? -order.sign : 1 }));
    drawTable();
    table.tHead.rows[0].cells[column].firstChild.focus();
  };
  const ariaSort = order.by !== by ? null : order.sign > 0 ? "ascending" : "descending";
  const accuracy = report().accuracy.get(by);
  return element("th", { scope: "col", ariaSort }, button(sort, label), accuracy && accuracyOf(accuracy));
}

function cell(file, column) {
  const own = cellOf(file, column);
  if (!own) return element("td", { className: "small" }, rowOf(file).error ? "" : "not read yet");
  const className = own.isChecked ? "corrected" : own.reason ? "unsure" : own.answers.length ? "sure" : "";
  const made = Object.assign(
    button(() => openCell(file, column), ...cellParts(own, column, checkOf(file, column))),
    { className },
  );
  made.classList.toggle("changed", own.was !== undefined);
  return element("td", {}, made);
}

function rowElement(file, all) {
  const { error, warnings } = rowOf(file);
  const notes = [
    error && element("span", { className: "small error" }, sentence(error)),
    ...warnings.map((warning) => element("span", { className: "small" }, sentence(warning))),
  ];
  const left = all.filter((column) => needsALook(cellOf(file, column))).length;
  const cells = all.map((column) => cell(file, column));
  const need = element("td", { className: "small" }, left && `${left}`);
  return Object.assign(element("tr", {}, element("th", { scope: "row" }, file.name, ...notes), ...cells, need), { left });
}

/** The focus stays in its place. */
function replace(old, drawn) {
  const focused = [...(old?.cells ?? [])].findIndex((each) => each.contains(document.activeElement));
  old?.replaceWith(drawn);
  drawn.cells[focused]?.querySelector("button")?.focus({ preventScroll: true });
}

function drawRows(some) {
  if (byId("filled").hidden) return drawTable();
  const all = columns();
  for (const file of some.filter((each) => drawnRows.has(each?.id))) {
    const drawn = rowElement(file, all);
    replace(drawnRows.get(file.id), drawn);
    drawnRows.set(file.id, drawn);
  }
  drawLeft();
}

function drawLeft() {
  const left = [...drawnRows.values()].reduce((sum, row) => sum + row.left, 0);
  byId("review").textContent = left ? `Review ${counted(left, "cell")}` : "No cell needs a look";
  byId("review").disabled = !left;
}

function drawReport() {
  const headings = [["File", FILE], ...columns().map(({ name, id }) => [name, id]), ["To check", NEED]];
  const drawn = element("tr", {}, ...headings.map(([label, by], column) => heading(label, by, column)));
  if (table.tHead.rows.length) replace(table.tHead.rows[0], drawn);
  else table.tHead.append(drawn);
  const { next, warnings } = report();
  const suggested = next.filter(([id]) => fileWithId(id)).slice(0, MOST_SUGGESTED);
  const offer = ([id, why]) =>
    element(
      "li",
      {},
      button(() => reviewRow(fileWithId(id)), `Check ${fileWithId(id).name}`),
      element("span", { className: "small" }, why),
    );
  byId("next").hidden = !suggested.length;
  byId("next")
    .querySelector("ul")
    .replaceChildren(...suggested.map(offer));
  byId("lesson-notes").replaceChildren(...warnings.map((warning) => element("li", {}, sentence(warning))));
}

function drawTable() {
  const all = columns();
  byId("filled").hidden = !(isRunning() || hasRows()) || !all.length || !files().length;
  drawnRows.clear();
  if (byId("filled").hidden) return;
  for (const file of sortedFiles()) drawnRows.set(file.id, rowElement(file, all));
  table.tBodies[0].replaceChildren(...drawnRows.values());
  drawReport();
  drawLeft();
}

const filesChanged = reporting("table-status", ({ removed = [] }) => {
  const written = forgetRows(removed);
  drawTable();
  return written;
});

byId("review").addEventListener("click", reviewAll);
byId("viewer").addEventListener("close", ({ target: { lastCell } }) => {
  const column = columns().findIndex(({ id }) => id === lastCell?.column.id);
  if (!byId("viewer").open && column >= 0) drawnRows.get(lastCell.file.id)?.cells[column + 1].querySelector("button")?.focus();
});
fileChanges.addEventListener("change", filesChanged);
columnChanges.addEventListener("change", drawTable);
rowChanges.addEventListener("change", ({ ids }) => drawRows(ids.map(fileWithId)));
checkChanges.addEventListener("change", ({ documents }) =>
  drawRows(files().filter(({ digest }) => documents?.includes(digest) ?? true)),
);
runChanges.addEventListener("change", () => (byId("filled").hidden || !hasRows() ? drawTable() : drawReport()));
drawTable();
