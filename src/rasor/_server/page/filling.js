// Reading the files for the table. A cell that is filled is not read again, so a cancelled run can go on.

import { forThePage, postForJson, Refused } from "./api.js";
import { byName } from "./fields.js";
import { contentOf, files, requireUnchanged } from "./files.js";
import { Shelf } from "./kept.js";

const FILES_AT_A_TIME = 2;
const LONGEST_QUERY = 5000; // proxies refuse a long address

const shelf = await Shelf.open("rows");

export const hasRows = () => shelf.size > 0;

/** `answers` holds a list for each field's id. */
export const rowOf = ({ id }) => shelf.get(id) ?? { id, error: null, warnings: [], answers: new Map() };

export const unfilled = (file, fields) => fields.filter(({ id }) => !rowOf(file).answers.has(id));

export function forgetRemovedFiles() {
  const present = new Set(files().map(({ id }) => id));
  return shelf.remove([...shelf.keys()].filter((id) => !present.has(id)));
}

function inBatches(fields) {
  const batches = [];
  const fits = (batch) => encodeURIComponent(JSON.stringify(byName(batch))).length < LONGEST_QUERY;
  for (const field of fields) {
    if (batches.length && fits([...batches.at(-1), field])) batches.at(-1).push(field);
    else batches.push([field]);
  }
  return batches;
}

async function read(file, fields, signal) {
  const row = { ...structuredClone(rowOf(file)), error: null };
  try {
    await requireUnchanged(file);
    for (const batch of inBatches(unfilled(file, fields))) {
      const query = { name: file.name, fields: JSON.stringify(byName(batch)) };
      const [record] = (await postForJson("extract/file", { file: contentOf(file), query, signal })).records;
      if (record.error) throw new Refused(forThePage(record.error));
      row.warnings = record.warnings.map(forThePage);
      for (const { id, name } of batch) row.answers.set(id, [record.fields[name] ?? []].flat());
    }
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    row.error = error.message;
  }
  signal.throwIfAborted();
  return row;
}

/** Calls `onRow` after each file. It goes on if the browser cannot store a row, and then fails at the end. */
export async function fill(some, fields, signal, onRow) {
  const waiting = [...some];
  let failure = null;
  async function work() {
    for (let file; (file = waiting.shift()); ) {
      const written = shelf.put(await read(file, fields, signal));
      onRow(file);
      await written.catch((error) => (failure = error));
    }
  }
  await Promise.all(Array.from({ length: FILES_AT_A_TIME }, work));
  if (failure) throw failure;
}
