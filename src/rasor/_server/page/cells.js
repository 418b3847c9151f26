// A cell of the table: what was read, under what the visitor has checked.

import { settings } from "./api.js";
import { answerOf, checkOf } from "./checks.js";
import { keysFor } from "./columns.js";
import { Shelf } from "./kept.js";

const NOTHING_TO_CHECK = 2;

/** Its events have the `ids` of the files whose rows have changed. */
export const rowChanges = new EventTarget();

const tell = (ids) => rowChanges.dispatchEvent(Object.assign(new Event("change"), { ids }));
const shelf = await Shelf.open("cells", tell);

export const hasRows = () => shelf.size > 0;

/** `cells` go by their columns' ids, and `taught` names the checks that the row has learned from. */
export const rowOf = ({ id }) => shelf.get(id) ?? { id, error: null, warnings: [], cells: new Map() };

export function keepRows(rows) {
  const written = shelf.put(...rows);
  tell(rows.map(({ id }) => id));
  return written;
}

export const forgetRows = (ids) => shelf.remove(ids);

export function readCell(file, column) {
  const cell = rowOf(file).cells.get(column.id);
  return cell?.asks === column.asks ? cell : undefined;
}

export const overlap = (one, other) => one.start < other.end && other.start < one.end;

export const valueOf = ({ value, text }) => (typeof value === "boolean" ? (value ? "yes" : "no") : (value ?? text));

/** Line items by their rows' numbers, in order, each with its answers by their parts' ids. */
export function rowsOf(answers) {
  const rows = new Map();
  for (const answer of answers.toSorted((one, other) => one.row - other.row))
    rows.set(answer.row, (rows.get(answer.row) ?? new Map()).set(answer.part, answer));
  return rows;
}

/** A cell as the server takes it, with each answer turned into what `as` makes of it. */
export function inShape({ answers }, { keys: { rows: parts } }, as) {
  if (!parts) return answers.map(as);
  const named = (row) => new Map(parts.filter(({ id }) => row.has(id)).map(({ id, name }) => [name, as(row.get(id))]));
  return [...rowsOf(answers).values()].map(named);
}

/** Version 1 of the storage has no reasons. */
const ownDoubt = (answers) =>
  answers.find(({ flag }) => flag)?.flag ?? (answers.some(({ score }) => score < settings.sure) ? "low score" : "");

/**
 * Undefined if it is not read yet. `reason` says why it needs a look, and `was` is what it held before it was taught.
 * In a list that is not checked as a whole, an answer that is has `values`.
 */
export function cellOf(file, column) {
  const [read, check] = [readCell(file, column), checkOf(file, column)];
  const right = check?.items.filter((item) => keysFor(item, column)).map((item) => answerOf(item, column)) ?? [];
  const hasNewParts = check?.items.length && check.isWhole && column.keys.rows?.some(({ id }) => !check.parts.includes(id));
  if (hasNewParts) return { answers: right, isChecked: false, reason: "the lines have a new column since you checked them" };
  if (check && !check.isWhole && column.keys.rows)
    return { answers: right, isChecked: false, reason: "only some items are checked" };
  if (check?.isWhole) return { answers: right, isChecked: true, reason: read?.ofCheck || ownDoubt(right) };
  if (!read && !check) return undefined;
  const judged = [...right, ...(check?.rejected ?? [])];
  const others = read?.answers.filter((answer) => !judged.some((each) => overlap(each, answer))) ?? [];
  const answers = [...right, ...others].sort((one, other) => one.start - other.start);
  const reason = check
    ? "only some items are checked"
    : (read.check ?? ownDoubt(answers)) || (column.keys.many ? "the list may lack items" : "");
  return { answers, isChecked: false, reason, was: check ? undefined : read.was };
}

export const needsALook = (cell) => Boolean(cell && !cell.isChecked && cell.reason);

/** The lowest comes first: a flag that is not about the score, then by the score. An empty cell counts as a poor one. */
export function urgencyOf(cell) {
  if (!cell || cell.isChecked) return NOTHING_TO_CHECK;
  const score = cell.answers.length ? Math.min(...cell.answers.map(({ score }) => score)) : cell.reason ? 0.3 : 1;
  if (!cell.reason) return 1 + score / 2;
  return cell.answers.some(({ flag }) => flag) ? 0 : score;
}

export const rowUrgency = (file, some) =>
  rowOf(file).error ? -1 : Math.min(NOTHING_TO_CHECK, ...some.map((column) => urgencyOf(cellOf(file, column))));
