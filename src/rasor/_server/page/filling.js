// Reading the files for the table, and filling it again with what each check teaches. A cancelled run can go on.

import { forThePage, Refused, written } from "./api.js";
import { cellOf, inShape, keepRows, readCell, rowOf, valueOf } from "./cells.js";
import { checkChanges, readCheckedWords } from "./checks.js";
import { byName, columns } from "./columns.js";
import { atDesk, send } from "./desk.js";
import { digestOfText } from "./digest.js";
import { byId, counted, reporting, say } from "./dom.js";
import { checkedColumns } from "./fields.js";
import { fileChanges, files, requireUnchanged } from "./files.js";
import { Shelf } from "./kept.js";

const TAUGHT_AT_A_TIME = 25;
const MOST_EXAMPLES = 200;
const MOST_COLUMNS_LEFT_OPEN = 3; // more would push the table off the screen

export const runChanges = new EventTarget();

const tell = () => runChanges.dispatchEvent(new Event("change"));
const reports = await Shelf.open("reports", tell);
const studied = new Map(); // the columns for which the server has read each file, as far as this tab knows
let running = null;

export const isRunning = () => Boolean(running);

/** `accuracy` goes by the columns' ids, and `next` has the files to check next, each with the reason. */
export const report = () => reports.get("latest") ?? { accuracy: new Map(), next: [], warnings: [] };

const isFilled = (file, all) => all.every((column) => readCell(file, column));
const isReadable = (file) => file.content && !rowOf(file).error;

function lessonsOf(all) {
  const examples = new Map();
  for (const file of files().filter(isReadable)) {
    const checked = all.filter((column) => cellOf(file, column)?.isChecked);
    const fields = new Map(checked.map((column) => [column.name, inShape(cellOf(file, column), column, valueOf)]));
    if (checked.length && examples.size < MOST_EXAMPLES) examples.set(file.digest, { document: file.id, fields });
  }
  const given = [...examples.values()];
  const name = given.length ? digestOfText(written(given)) : undefined;
  return { name, request: { fields: byName(all), examples: given } };
}

const shown = (answers) => answers.map(valueOf).join(", ");

/** Under a check, the cell keeps what was read, for an undo. */
function filledCell(file, column, { answers: found, places, check }, isExample) {
  const answers = found.map((answer, at) =>
    places[at] ? { ...answer, row: places[at][0], part: column.keys.rows[places[at][1]].id } : answer,
  );
  const earlier = readCell(file, column);
  if (isExample)
    return { asks: column.asks, answers: [], check: "it is not read yet", isUnread: true, ...earlier, ofCheck: check };
  const was = earlier?.isUnread ? undefined : (earlier?.was ?? (earlier && shown(earlier.answers)));
  return { asks: column.asks, answers, check, was: was === shown(answers) ? undefined : was };
}

function filledRow(file, all, { error, warnings, cells }, lessons) {
  const row = { id: file.id, error: error && forThePage(error), warnings: warnings.map(forThePage), taught: lessons.name };
  const example = lessons.request.examples.find(({ document }) => document === file.id);
  const filled = error
    ? []
    : all.map((column, at) => [column.id, filledCell(file, column, cells[at], example?.fields.has(column.name))]);
  return { ...row, cells: new Map([...rowOf(file).cells, ...filled]) };
}

/** A file that cannot be sent gets its row at once. */
async function isSent(file) {
  try {
    await requireUnchanged(file);
    return Boolean(await send(file, true));
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    keepRows([{ ...rowOf(file), error: error.message }]).catch(() => {});
    return false;
  }
}

/** Returns the writing of their rows. */
async function fillRows(some, all, lessons, signal) {
  const ready = await Promise.all(some.map((file) => (rowOf(file).cells.size && isReadable(file)) || isSent(file)));
  const sent = some.filter((_, at) => ready[at]);
  const rows = await (await atDesk("rows", { ...lessons.request, documents: sent.map(({ id }) => id) }, signal)).json();
  signal.throwIfAborted();
  return { stored: keepRows(sent.map((file, at) => filledRow(file, all, rows[at], lessons))) };
}

async function keepReport(all, lessons, signal) {
  const { accuracy, check_next, warnings } = await (
    await atDesk("progress", { ...lessons.request, documents: [] }, signal)
  ).json();
  await reports.put({
    id: "latest",
    accuracy: new Map(accuracy.map((each, at) => [all[at].id, each])),
    next: check_next,
    warnings,
  });
}

/** Goes on until every row has learned from the latest checks. If the browser cannot store a row, it fails at the end. */
async function work(run) {
  const [tried, { signal }] = [new Set(), run.controller];
  let [failure, reported] = [null, null];
  for (;;) {
    const all = await (run.columns ??= checkedColumns()); // not those that are being typed meanwhile
    await readCheckedWords(all);
    signal.throwIfAborted();
    const [lessons, asks] = [lessonsOf(all), written(byName(all))];
    const isBehind = (file) => rowOf(file).cells.size && isReadable(file) && rowOf(file).taught !== lessons.name;
    const isDue = (file) => run.readsAll && !tried.has(file.id) && (rowOf(file).error || !isFilled(file, all));
    const waiting = files().filter((file) => isBehind(file) || isDue(file));
    if (!waiting.length) {
      if (reported === lessons.name) break;
      await keepReport(all, lessons, signal);
      reported = lessons.name;
      continue;
    }
    const quick = waiting.filter((file) => isBehind(file) && studied.get(file.id) === asks);
    const some = quick.length ? quick.slice(0, TAUGHT_AT_A_TIME) : waiting.slice(0, waiting.length > 20 ? 4 : 1);
    showProgress(waiting.length, waiting.some(isDue));
    if (run.readsAll && !tried.size && all.length > MOST_COLUMNS_LEFT_OPEN) byId("columns").open = false;
    const { stored } = await fillRows(some, all, lessons, signal);
    stored.catch((error) => (failure = error));
    for (const { id } of some) {
      tried.add(id);
      studied.set(id, asks);
    }
  }
  if (failure) throw failure;
}

function showProgress(left, isReading) {
  const total = files().length;
  Object.assign(byId("progress"), { max: total, value: total - left });
  say("table-status", isReading ? `Read ${total - left} of ${counted(total, "file")}…` : "Learning from your checks…");
}

function outcome() {
  const [all, every] = [columns(), files()];
  const failed = every.filter((file) => rowOf(file).error).length;
  const unread = every.filter((file) => !rowOf(file).error && !all.every((column) => cellOf(file, column))).length;
  const changed = every.flatMap((file) => all.filter((column) => cellOf(file, column)?.was !== undefined)).length;
  if (failed === every.length) return "No file could be read.";
  const parts = [
    unread
      ? `${counted(unread, "row")} of the table ${unread === 1 ? "is" : "are"} not filled yet. “Fill the table” goes on from here.`
      : "The table is filled.",
    failed && `${counted(failed, "file")} could not be read.`,
    changed && `Your checks have changed ${counted(changed, "other cell")}.`,
  ];
  return parts.filter(Boolean).join(" ");
}

function showRunning(run) {
  const hadFocus = [byId("fill"), byId("cancel")].includes(document.activeElement);
  running = run;
  byId("fill").hidden = Boolean(run);
  byId("cancel").hidden = byId("progress").hidden = !run;
  if (hadFocus) byId(run ? "cancel" : "fill").focus();
  tell();
}

const start = reporting("table-status", async (readsAll) => {
  if (!files().length) throw new Error("Choose or drop some files first.");
  if (running) return Object.assign(running, { readsAll: running.readsAll || readsAll, columns: null });
  const run = { readsAll, controller: new AbortController() };
  showRunning(run);
  try {
    await work(run);
  } finally {
    if (running === run) showRunning(null);
  }
  run.controller.signal.throwIfAborted();
  say("table-status", outcome());
});

function cancel() {
  if (!running) return;
  running.controller.abort();
  showRunning(null);
  say("table-status", "Cancelled. “Fill the table” goes on from here.");
}

byId("fields-form").addEventListener("submit", (event) => {
  event.preventDefault();
  start(true);
});
byId("cancel").addEventListener("click", cancel);
checkChanges.addEventListener("change", ({ isOwn }) => isOwn && files().length && columns().length && start(false));
fileChanges.addEventListener("change", ({ removed }) => {
  if (removed?.length) cancel();
  else if (!running) say("table-status", "");
  if (!files().length) reports.remove(["latest"]).catch(() => {});
});
