// The table: showing it, sorting it, and taking it away.

import { certainty, scoreOf } from "./answers.js";
import { post } from "./api.js";
import { readFile } from "./asking.js";
import { correct, correctionChanges, correctionOf } from "./corrections.js";
import { button, byId, counted, download, element, reporting, say, sentence } from "./dom.js";
import { byName, checkedFields, fieldChanges, fields } from "./fields.js";
import { fileChanges, files } from "./files.js";
import { fill, forgetRemovedFiles, hasRows, rowOf, unfilled } from "./filling.js";
import { view } from "./viewer.js";

const [FILE, LOWEST] = [Symbol(), Symbol()];
const NO_SCORE = 2; // after every score

const table = byId("table");
const drawnRows = new Map();
let order = { by: FILE, sign: 1 };
let running = null;

/** A correction outlasts a change of its column's type, so it has a value only if the model read the same words. */
function answersOf(file, field) {
  const read = rowOf(file).answers.get(field.id);
  const valued = (right) => {
    const { value, flag } = read?.find(({ start, end }) => start === right.start && end === right.end) ?? {};
    return { ...right, value, flag };
  };
  return correctionOf(file, field)?.map(valued) ?? read;
}

/** Without what a table does not show, so that thousands of rows fit in one request. */
const forDownload = (answer) => ({ ...Object.fromEntries(Object.entries(answer).filter(([, value]) => value !== null)), sentence: "" });

function lowestScore(file, some) {
  const answers = some.flatMap((field) => answersOf(file, field) ?? []);
  return Math.min(NO_SCORE, ...answers.map(({ score }) => score));
}

function sortedFiles(all) {
  if (order.by === FILE) return order.sign > 0 ? files() : files().reverse();
  const some = all.filter(({ name }) => order.by === LOWEST || name === order.by);
  const scored = files().map((file) => [lowestScore(file, some), file]);
  const rank = (score) => (score === NO_SCORE ? NO_SCORE : order.sign * score);
  return scored.sort(([one], [other]) => rank(one) - rank(other)).map(([, file]) => file);
}

function heading(label, by, column) {
  const sort = () => {
    order = { by, sign: order.by === by ? -order.sign : 1 };
    drawTable();
    table.tHead.rows[0].cells[column].firstChild.focus();
  };
  const ariaSort = order.by !== by ? null : order.sign > 0 ? "ascending" : "descending";
  return element("th", { scope: "col", ariaSort }, button(sort, label));
}

function answerParts(answer, isCorrected) {
  const value = answer.value && answer.value !== answer.text && element("span", { className: "small" }, answer.value);
  return [element("span", { dir: "auto" }, answer.text), value, !isCorrected && scoreOf(answer)];
}

function cell(file, field, column) {
  const [answers, isCorrected] = [answersOf(file, field), Boolean(correctionOf(file, field))];
  if (!answers) return element("td", { className: "small" }, rowOf(file).error ? "" : "not read yet");
  const save = reporting("table-status", (right, text) => {
    const written = correct(file, field, right, text);
    drawRow(file);
    drawnRows.get(file.id)?.cells[column]?.querySelector("button")?.focus();
    return written;
  });
  const correcting = { ...field.keys, isCorrected, correct: save };
  const open = () => view({ title: file.name, read: readFile(file), marks: answers, cell: correcting });
  const parts = answers.flatMap((answer) => answerParts(answer, isCorrected));
  if (!answers.length) parts.push(element("span", { className: "small" }, isCorrected ? "absent" : "none found"));
  if (isCorrected) parts.push(element("span", { className: "score" }, "Checked by you"));
  const isUnsure = answers.some((answer) => certainty(answer) === "unsure");
  const className = isCorrected ? "corrected" : isUnsure ? "unsure" : answers.length ? "sure" : "";
  return element("td", {}, Object.assign(button(open, ...parts), { className }));
}

function rowElement(file, all) {
  const [{ error, warnings }, lowest] = [rowOf(file), lowestScore(file, all)];
  const notes = [
    error && element("span", { className: "small error" }, sentence(error)),
    ...warnings.map((warning) => element("span", { className: "small" }, sentence(warning))),
  ];
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, file.name, ...notes),
    ...all.map((field, index) => cell(file, field, index + 1)),
    element("td", { className: "small" }, lowest !== NO_SCORE && `${Math.floor(100 * lowest)}%`),
  );
}

function drawRow(file) {
  const drawn = rowElement(file, fields());
  drawnRows.get(file.id)?.replaceWith(drawn);
  drawnRows.set(file.id, drawn);
}

function drawTable() {
  const all = fields();
  byId("filled").hidden = !(running || hasRows()) || !all.length || !files().length;
  drawnRows.clear();
  if (byId("filled").hidden) return;
  const columns = [["File", FILE], ...all.map(({ name }) => [name, name]), ["Lowest score", LOWEST]];
  table.tHead.replaceChildren(element("tr", {}, ...columns.map(([label, by], column) => heading(label, by, column))));
  for (const file of sortedFiles(all)) drawnRows.set(file.id, rowElement(file, all));
  table.tBodies[0].replaceChildren(...drawnRows.values());
}

function showRunning(controller) {
  const hadFocus = [byId("fill"), byId("cancel")].includes(document.activeElement);
  running = controller;
  byId("fill").hidden = Boolean(running);
  byId("cancel").hidden = byId("progress").hidden = !running;
  if (hadFocus) byId(running ? "cancel" : "fill").focus();
}

const fillTable = reporting("table-status", async () => {
  if (!files().length) throw new Error("Choose or drop some files first.");
  const all = await checkedFields();
  if (running) return;
  const [waiting, progress] = [files().filter((file) => unfilled(file, all).length), byId("progress")];
  showRunning(new AbortController());
  Object.assign(progress, { max: waiting.length || 1, value: 0 });
  say("table-status", `Reading ${counted(waiting.length, "file")}…`);
  drawTable();
  try {
    await fill(waiting, all, running.signal, (file) => {
      say("table-status", `Read ${++progress.value} of ${counted(waiting.length, "file")}…`);
      drawRow(file);
    });
  } finally {
    running.abort(); // after a failure, the other request must not go on
    showRunning(null);
  }
  const failed = files().filter((file) => rowOf(file).error).length;
  say("table-status", `The table is filled.${failed ? ` ${counted(failed, "file")} could not be read.` : ""}`);
  if (order.by !== FILE) drawTable();
});

function cancel() {
  if (!running) return;
  running.abort();
  say("table-status", "Cancelled. “Fill the table” goes on from here.");
}

function recordOf(file, all) {
  const { error, warnings } = rowOf(file);
  const known = all.filter((field) => answersOf(file, field));
  const missing = known.length < all.length ? (error ?? "not every column was read") : null;
  const answers = Object.fromEntries(known.map((field) => [field.name, answersOf(file, field).map(forDownload)]));
  return { source: file.name, error: missing, warnings, fields: answers };
}

const downloadTable = reporting("table-status", async ({ target: { dataset: { format } } }) => {
  const all = await checkedFields();
  const records = sortedFiles(all).map((file) => recordOf(file, all));
  download(`table.${format}`, await (await post("table", { json: { fields: byName(all), records, format } })).blob());
});

const filesChanged = reporting("table-status", () => {
  cancel();
  const written = forgetRemovedFiles();
  drawTable();
  return written;
});

byId("fields-form").addEventListener("submit", (event) => {
  event.preventDefault();
  fillTable();
});
byId("cancel").addEventListener("click", cancel);
for (const each of document.querySelectorAll("[data-format]")) each.addEventListener("click", downloadTable);
fileChanges.addEventListener("change", filesChanged);
fieldChanges.addEventListener("change", drawTable);
correctionChanges.addEventListener("change", drawTable);
drawTable();
