// Taking the answers to one question away.

import { placeOf } from "./answers.js";
import { post } from "./api.js";
import { valueOf } from "./cells.js";
import { byId, download, reporting, say } from "./dom.js";

let offered = null;

export function offer(question, answers, isYesOrNo) {
  const stated = answers.filter(({ value }) => !isYesOrNo || value !== null);
  offered = { keys: { question, type: isYesOrNo ? "yes_no" : "text" }, answers: stated };
  byId("sharing").hidden = !stated.length;
}

/** In quotation marks, so that a spreadsheet takes none for a formula. */
const line = (answer) =>
  [typeof answer.value === "boolean" && valueOf(answer), `“${answer.text}”`, answer.source, placeOf(answer)]
    .filter(Boolean)
    .join(", ")
    .replace(/\s+/g, " ");

const copy = reporting("status", async () => {
  if (!navigator.clipboard)
    throw new Error("The browser lets only a page at localhost or with HTTPS copy. Download them instead.");
  await navigator.clipboard.writeText(offered.answers.map(line).join("\n"));
  say("status", "Copied.");
});

const save = reporting("status", async () => {
  const records = offered.answers.map((answer) => ({ source: answer.source, id: answer.id, fields: { answer } }));
  download("answers.csv", await (await post("table", { json: { fields: { answer: offered.keys }, records } })).blob());
});

byId("copy-answers").addEventListener("click", copy);
byId("download-answers").addEventListener("click", save);
