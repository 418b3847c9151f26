// The work that version 1 of the storage holds. It knew a file by its name, size and time, and a column by its question.

import { digestOf, digestOfText } from "./digest.js";

export const FIRST_SHELVES = ["fields", "rows", "corrections"];

const NUMBER = /^-?\d+(\.\d+)?$/;
const SHAPES = { date: /^\d{4}-\d\d-\d\d$/, money: NUMBER, number: NUMBER, percent: NUMBER };

/** Selected words had no value, and a value may be from before its column's type was changed. Those are read later. */
function checkedItem({ value, flag, ...item }, type) {
  const fits = type !== "text" && value && (SHAPES[type]?.test(value) ?? true);
  return { ...item, values: fits ? { [type]: { value, flag } } : {} };
}

/** Each shelf's new records, or null if there is nothing to upgrade. */
export async function upgraded(stored) {
  const [[latest], rows, corrections] = await Promise.all(FIRST_SHELVES.map(stored));
  const files = (await stored("files")).filter((file) => !file.digest);
  if (!(latest || rows.length || corrections.length || files.length)) return null;
  for (const file of files) {
    const digest = file.content ? digestOf(new Uint8Array(await file.content.arrayBuffer())) : file.id;
    Object.assign(file, { digest, given: file.name });
  }
  const columns = (latest?.fields ?? []).map((field, position) => ({ ...field, id: `first ${position}`, position }));
  const cells = rows.map(({ id, error, warnings, answers }) => {
    const read = columns.map(({ id, keys }) => [id, { asks: JSON.stringify(keys), answers: answers.get(JSON.stringify(keys)) }]);
    return { id, error, warnings, cells: new Map(read.filter(([, cell]) => cell.answers)) };
  });
  const [checks, texts, digests] = [[], [], new Map(files.map(({ id, digest }) => [id, digest]))];
  for (const { id, name, text, answers } of corrections) {
    texts.push({ id: digestOfText(text), text });
    const about = { document: digests.get(id) ?? id, name, text: texts.at(-1).id, rejected: [], isWhole: true };
    for (const [question, right] of answers) {
      const asking = () => columns.filter(({ keys }) => keys.question === question);
      if (!asking().length) {
        const [position, keys] = [columns.length, { question, type: "text", many: right.length > 1 }];
        columns.push({ id: `first ${position}`, position, name: "", keys, isRemoved: true });
      }
      for (const { id: column, keys } of asking()) {
        const items = right.map((answer) => checkedItem(answer, keys.type));
        checks.push({ ...about, id: `${about.document} ${column}`, column, question, items });
      }
    }
  }
  return { files, columns, cells, checks, texts };
}
