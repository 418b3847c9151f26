// Going from cell to cell: through all that need a look, or through one document's.

import { cellOf, needsALook, rowUrgency } from "./cells.js";
import { keepCheck } from "./checks.js";
import { columns } from "./columns.js";
import { correct } from "./correcting.js";
import { sourceOf } from "./desk.js";
import { byId, counted, reporting } from "./dom.js";
import { files } from "./files.js";
import { report } from "./filling.js";
import { prepare } from "./viewer.js";

const dialog = byId("viewer");

/** Null while a single cell is open. */
let round = null;

const keyOf = (file, column) => `${file.id} ${column.id}`;

function waitingIn(file, all) {
  const isWanted = (cell) => (round.only ? file.id === round.only.id && cell && !cell.isChecked : needsALook(cell));
  return all.filter((column) => isWanted(cellOf(file, column)) && !round.skipped.has(keyOf(file, column)));
}

/** The rest of this document comes first, then the documents that would teach the most, then the most doubtful. */
function waiting(current) {
  const [all, suggested] = [columns(), report().next.map(([id]) => id)];
  const rank = (file) => {
    if (file.id === current?.id) return -100;
    if (file.id === round.prepared?.id) return -99;
    return suggested.includes(file.id) ? suggested.indexOf(file.id) - 90 : rowUrgency(file, all);
  };
  const ranked = files()
    .map((file) => [rank(file), file])
    .sort(([one], [other]) => one - other);
  return ranked.flatMap(([, file]) => waitingIn(file, all).map((column) => ({ file, column })));
}

async function show(file, column) {
  const left = round && waiting(file);
  byId("reviewing").hidden = !round;
  if (round) {
    round.current = { file, column };
    byId("left").textContent = `${counted(left.length, "cell")} left`;
    byId("step-back").disabled = !round.done.length;
  }
  const isShown = correct(file, column, afterAction, (other) => show(file, other));
  const next = left?.find((each) => each.file.id !== file.id);
  if (round) round.prepared = next?.file;
  if (!(await isShown) || !left) return;
  const following = left.find((each) => each.file.id === file.id && each.column.id !== column.id);
  for (const each of [following, next].filter(Boolean)) {
    await prepare(sourceOf(each.file), cellOf(each.file, each.column)?.answers ?? []).catch(() => {});
  }
}

function goOn() {
  const [next] = waiting(round.current?.file);
  if (next) show(next.file, next.column);
  else dialog.close();
}

function afterAction(action, isSettled) {
  round?.done.push(action);
  if (!isSettled) show(action.file, action.column);
  else if (round) goOn();
  else dialog.close();
}

function begin(only) {
  round = { only, skipped: new Set(), done: [] };
  goOn();
}

export const reviewAll = () => begin(null);
export const reviewRow = (file) => begin(file);

export function openCell(file, column) {
  round = null;
  show(file, column);
}

function skip() {
  const { file, column } = round.current;
  round.skipped.add(keyOf(file, column));
  round.done.push({ file, column, replaced: [] });
  goOn();
}

const stepBack = reporting("viewer-status", () => {
  const { file, column, replaced, text } = round.done.pop();
  const writes = replaced.map(([each, check]) => keepCheck(file, each, check, text));
  round.skipped.delete(keyOf(file, column));
  show(file, column);
  return Promise.all(writes);
});

byId("skip").addEventListener("click", skip);
byId("step-back").addEventListener("click", stepBack);
