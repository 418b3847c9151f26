// Taking the work away: the table, and the checks as training data.

import { post } from "./api.js";
import { cellOf, inShape, rowOf } from "./cells.js";
import { allChecks, checkChanges, forgetChecks, isOfAQuotedValue, readCheckedWords, textOf } from "./checks.js";
import { byName } from "./columns.js";
import { byId, counted, download, reporting } from "./dom.js";
import { checkedColumns } from "./fields.js";
import { sortedFiles } from "./table.js";

/** Without what a table does not show, so that thousands of rows fit in one request. */
function forTheTable({ boxes, values, typed, row, part, ...answer }) {
  return { ...Object.fromEntries(Object.entries(answer).filter(([, value]) => value !== null)), sentence: "" };
}

function recordOf(file, all) {
  const { error, warnings } = rowOf(file);
  const known = all.map((column) => [column.name, cellOf(file, column), column]).filter(([, cell]) => cell);
  return {
    source: file.name,
    error: known.length < all.length ? (error ?? "not every column was read") : null,
    warnings,
    fields: new Map(known.map(([name, cell, column]) => [name, inShape(cell, column, forTheTable)])),
    check: new Map(known.map(([name, { reason }]) => [name, reason])),
    checked: known.filter(([, cell]) => cell.isChecked).map(([name]) => name),
  };
}

const downloadTable = reporting(
  "table-status",
  async ({
    target: {
      dataset: { format },
    },
  }) => {
    const all = await checkedColumns();
    await readCheckedWords(all);
    const records = sortedFiles().map((file) => recordOf(file, all));
    const sheets = format === "csv" ? all.filter(({ keys }) => keys.rows).map(({ name }) => name) : [];
    for (const sheet of ["", ...sheets]) {
      const name = ["table", sheet.replace(/[[\]\\/:*?'"<>|]/g, "_").slice(0, 31), format].filter(Boolean).join("."); // as rasor extract names it
      download(name, await (await post("table", { json: { fields: byName(all), records, format, sheet } })).blob());
    }
  },
);

/** The reader learns only quoted values, and one that its document does not state has no words to learn. */
const forTraining = () =>
  allChecks().filter(
    (check) => check.isWhole && isOfAQuotedValue(check) && textOf(check) && check.items.every(({ start, end }) => start < end),
  );

/** In SQuAD 2.0's format. The ids differ between documents, so that several downloads can be joined. */
function labelledQuestions() {
  const articles = new Map();
  for (const check of forTraining()) {
    if (!articles.has(check.text))
      articles.set(check.text, { title: check.name, paragraphs: [{ context: textOf(check), qas: [] }] });
    articles.get(check.text).paragraphs[0].qas.push({
      id: check.id,
      question: check.question,
      answers: check.items.map(({ text, start }) => ({ text, answer_start: start })),
      is_impossible: !check.items.length,
    });
  }
  return { version: "v2.0", data: [...articles.values()] };
}

function count() {
  byId("corrections").hidden = !allChecks().length;
  byId("download-corrections").textContent = `Download ${counted(forTraining().length, "correction")} for training`;
}

const forget = reporting("table-status", async () => {
  if (confirm("Forget all your corrections? Download them first if you need them.")) await forgetChecks();
});

for (const each of document.querySelectorAll("[data-format]")) each.addEventListener("click", downloadTable);
byId("download-corrections").addEventListener("click", () => download("corrections.json", JSON.stringify(labelledQuestions())));
byId("forget-corrections").addEventListener("click", forget);
checkChanges.addEventListener("change", count);
count();
