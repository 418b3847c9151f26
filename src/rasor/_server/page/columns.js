// The table's columns. Each has an id of its own, which outlasts any change of its heading or its question.

import { randomName } from "./digest.js";
import { Shelf } from "./kept.js";

/** "change" is for any change, and "replace" for one that the editor does not show yet. */
export const columnChanges = new EventTarget();

const tell = (...kinds) => kinds.forEach((kind) => columnChanges.dispatchEvent(new Event(kind)));
const shelf = await Shelf.open("columns", () => tell("replace", "change"));

export const headingOf = ({ name, keys }) => name || keys.question.slice(0, 100);

/** As they are stored: also those that are blank or removed. */
export const allColumns = () => [...shelf.values()].sort((one, other) => one.position - other.position);

/** `asks` changes with whatever may change a column's answers. */
export const columns = () =>
  allColumns()
    .filter((column) => !column.isRemoved && headingOf(column))
    .map((column) => ({ ...column, name: headingOf(column), asks: JSON.stringify(column.keys) }));

/** A map, since an object would put a heading such as 2031 first. The `rows` of line items are columns too: its parts. */
export const byName = (some) => new Map(some.map(({ name, keys }) => [name, { ...keys, rows: keys.rows && byName(keys.rows) }]));

/** Those of the part that holds this answer, if the column has parts. */
export const keysFor = ({ part }, { keys }) => (keys.rows ? keys.rows.find(({ id }) => id === part)?.keys : keys);

/** Its value is picked from a few, and its words are only the evidence. */
export const isVerdict = (keys) => ["yes_no", "category"].includes(keys?.type);

/** Its answer is no value that stands in the document. */
export const isJudged = (keys) => isVerdict(keys) || keys?.type === "clause";

/** Each name with its description. They are kept as a list of names, or as an object if some are described. */
export const categoriesOf = ({ categories = [] }) =>
  Array.isArray(categories) ? categories.map((name) => [name, ""]) : Object.entries(categories);

export const blankColumn = () => ({ id: randomName(), position: Date.now(), name: "", keys: { question: "", type: "text" } });

const asPart = ({ id, name, keys: { many, equals, ...keys } }) => ({ id, name, keys });

/** In one order, and without what does not go with the type. */
export function tidy({ question, type, many = false, choices, pattern, date_order, decimal, min_score, equals, rows, categories }) {
  if (type === "rows") return { question, type, ...(min_score !== undefined && { min_score }), rows: rows.map(asPart) };
  const isNumeric = ["money", "number", "percent"].includes(type);
  const keys = {
    ...{ question, type, many: many && !isVerdict({ type }) },
    ...(type === "category" && { categories }),
    ...(type === "choice" && { choices }),
    ...(type === "pattern" && { pattern }),
    ...(type === "date" && date_order && { date_order }),
    ...(isNumeric && decimal && { decimal }),
    min_score,
    ...(isNumeric && equals && { equals }),
  };
  return Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined));
}

export function keepColumn(column) {
  const written = shelf.put(column);
  tell("change");
  return written;
}

/** A column with the heading of an earlier one, or else its question and type, is that column, and is taken from `left`. */
function identified(given, left) {
  const take = (isIt) => [...left].find((column) => isIt(column) && left.delete(column));
  const named = given.map(({ name }) => take((column) => headingOf(column) === name));
  return given.map(({ name, keys }, at) => {
    const asksAlike = (column) => keys.question && column.keys.question === keys.question && column.keys.type === keys.type;
    const earlier = named[at] ?? take(asksAlike) ?? blankColumn();
    return { id: earlier.id, name, keys: tidy({ ...keys, rows: identified(keys.rows, new Set(earlier.keys.rows)) }) };
  });
}

export function replaceColumns(given) {
  const left = new Set(allColumns().sort((one, other) => Boolean(one.isRemoved) - Boolean(other.isRemoved)));
  const kept = identified(given, left).map((column, position) => ({ ...column, position }));
  const written = shelf.put(...kept, ...[...left].map((column) => ({ ...column, isRemoved: true })));
  tell("replace", "change");
  return written;
}

function inToml(value) {
  if (!(value instanceof Object) || Array.isArray(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map((pair) => pair.map(inToml).join(" = "));
  return `{ ${pairs.join(", ")} }`;
}

export function toml(some, within = "") {
  const table = ({ name, keys: { rows = [], ...keys } }) => {
    const lines = Object.entries(keys).map(([key, value]) => `${key} = ${inToml(value)}\n`);
    return `[${within}${JSON.stringify(name)}]\n${lines.join("")}\n${toml(rows, `${JSON.stringify(name)}.rows.`)}`;
  };
  return some.map(table).join("");
}
