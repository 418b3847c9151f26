// What the visitor has checked. A check belongs to a document's content and a column's id, and outlasts both.
//
// Its `items` are right. If it `isWhole` there are no others, so with no items it says "not there". Of a list that is
// not whole yet, `rejected` are wrong. An item keeps its `values`, one for each type that its column has had. Line items
// that are not whole yet hold the unchecked answers too, which have no `values`; whole ones name the `parts` that were seen.

import { isJudged, keysFor } from "./columns.js";
import { atDesk } from "./desk.js";
import { digestOfText } from "./digest.js";
import { fileChanges, files } from "./files.js";
import { Shelf } from "./kept.js";

/** Its events have the `documents` that are concerned, or null for any, and `isOwn` if this tab made the change. */
export const checkChanges = new EventTarget();

const tell = (documents, isOwn) => checkChanges.dispatchEvent(Object.assign(new Event("change"), { documents, isOwn }));
const shelf = await Shelf.open("checks", () => tell(null, false));
const texts = await Shelf.open("texts");

const idOf = (document, column) => `${document} ${column}`;

/** Line items, verdicts and clauses have nothing in common with a quoted value, so a column keeps the checks of each. */
const slotOf = ({ id, keys }) => (keys.rows || isJudged(keys) ? `${id} ${keys.type}` : id);

export const isOfAQuotedValue = ({ column }) => !/ (rows|yes_no|category|clause)$/.test(column);

export const allChecks = () => [...shelf.values()];
export const checkOf = (file, column) => shelf.get(idOf(file.digest, slotOf(column)));
export const checksIn = (column) => allChecks().filter((check) => check.column === slotOf(column)).length;
export const textOf = (check) => texts.get(check.text)?.text;

/** An answer that the visitor vouches for. A flag stays only where it stands in for a value. */
export function itemOf({ value = null, flag = null, values, ...answer }, column) {
  const { type } = keysFor(answer, column);
  return { ...answer, score: 1, aside: "", values: { ...values, [type]: { value, flag: value === null ? flag : null } } };
}

export const answerOf = (item, column) =>
  item.values ? { ...item, value: null, flag: null, ...item.values[keysFor(item, column).type] } : item;

/** Without a `verdict`, the cell is unchecked again. `text` is the document's, for training. */
export function keepCheck(file, column, verdict, text) {
  const [id, writes] = [idOf(file.digest, slotOf(column)), []];
  if (verdict) {
    const about = { document: file.digest, column: slotOf(column), name: file.name, question: column.keys.question };
    const check = { id, ...about, text: digestOfText(text), rejected: [], isWhole: true, ...verdict };
    if (!texts.has(check.text)) writes.push(texts.put({ id: digestOfText(text), text }));
    writes.push(shelf.put(check));
  } else writes.push(shelf.remove([id]));
  const needed = new Set(allChecks().map((check) => check.text));
  writes.push(texts.remove([...texts.keys()].filter((each) => !needed.has(each))));
  tell([file.digest], true);
  return Promise.all(writes);
}

export function forgetChecks() {
  const writes = [shelf.remove([...shelf.keys()]), texts.remove([...texts.keys()])];
  tell(null, true);
  return Promise.all(writes);
}

/** What the server makes of `typed` or `selected` words, by their document's conventions. */
export const readValue = async (file, { equals, ...keys }, words) =>
  (await atDesk("value", { document: file.id, fields: { value: keys }, ...words })).json();

const isUnread = (item, column) => Boolean(item.values && keysFor(item, column)) && !item.values[keysFor(item, column).type];

async function valued(item, file, column) {
  if (!isUnread(item, column)) return item;
  const keys = keysFor(item, column);
  const inPlace = !item.typed && (await readValue(file, keys, { selected: [item.start, item.end] }).catch(() => null));
  const isStillThere = inPlace && (inPlace.text.includes(item.text) || item.text.includes(inPlace.text));
  const { value, flag } = isStillThere ? inPlace : await readValue(file, keys, { typed: item.typed ?? item.text });
  return { ...item, values: { ...item.values, [keys.type]: { value, flag: value === null ? flag : null } } };
}

/** Reads the checked words that have no value of their column's type yet. No value that they have is changed. */
export async function readCheckedWords(some) {
  for (const file of files().filter(({ content }) => content)) {
    for (const column of some) {
      const check = checkOf(file, column);
      if (!check?.items.some((item) => isUnread(item, column))) continue;
      const items = [];
      for (const item of check.items) items.push(await valued(item, file, column));
      if (checkOf(file, column) !== check) continue;
      const written = shelf.put({ ...check, items });
      tell([file.digest], false);
      await written;
    }
  }
}

// The first version of the storage knew a removed file only by its stamp.
fileChanges.addEventListener("change", async () => {
  const digests = new Map(files().map(({ stamp, digest }) => [stamp, digest]));
  const found = allChecks().filter(
    ({ document, column }) => digests.has(document) && !shelf.has(idOf(digests.get(document), column)),
  );
  if (!found.length) return;
  const moved = found.map((check) => ({ ...check, document: digests.get(check.document) }));
  await shelf.put(...moved.map((check) => ({ ...check, id: idOf(check.document, check.column) })));
  await shelf.remove(found.map(({ id }) => id));
  tell(null, false);
});
