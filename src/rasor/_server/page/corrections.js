// The visitor's corrections. Each keeps its document's text, so it outlasts its file and its column.

import { byId, counted, download, reporting } from "./dom.js";
import { Shelf } from "./kept.js";

const shelf = await Shelf.open("corrections");

const otherTabs = new BroadcastChannel(`rasor corrections ${new URL(".", location).pathname}`);

export const correctionChanges = new EventTarget();

// Otherwise this tab's next correction of a file would overwrite the other's.
otherTabs.onmessage = async () => {
  const stored = await Shelf.open("corrections");
  shelf.clear();
  for (const [id, corrected] of stored) shelf.set(id, corrected);
  count();
  correctionChanges.dispatchEvent(new Event("change"));
};

/** The right answers, which are none if the document has no answer; undefined if the cell is not corrected. */
export const correctionOf = (file, field) => shelf.get(file.id)?.answers.get(field.keys.question);

export async function correct(file, field, answers, text) {
  const all = new Map(shelf.get(file.id)?.answers);
  if (answers) all.set(field.keys.question, answers);
  else all.delete(field.keys.question);
  const written = all.size ? shelf.put({ id: file.id, name: file.name, text, answers: all }) : shelf.remove([file.id]);
  count();
  await written;
  otherTabs.postMessage(null);
}

function count() {
  const total = [...shelf.values()].reduce((sum, { answers }) => sum + answers.size, 0);
  byId("corrections").hidden = !total;
  byId("download-corrections").textContent = `Download ${counted(total, "correction")} for training`;
}

/** In SQuAD 2.0's format. The ids differ between documents, so that several downloads can be joined. */
function labelledQuestions() {
  const article = ({ id, name, text, answers }) => {
    const qas = [...answers].map(([question, right]) => ({
      id: `${id} ${question}`,
      question,
      answers: right.map((answer) => ({ text: answer.text, answer_start: answer.start })),
      is_impossible: !right.length,
    }));
    return { title: name, paragraphs: [{ context: text, qas }] };
  };
  return { version: "v2.0", data: [...shelf.values()].map(article) };
}

const forget = reporting("table-status", async () => {
  if (!confirm("Forget all your corrections? Download them first if you need them.")) return;
  const written = shelf.remove([...shelf.keys()]);
  count();
  correctionChanges.dispatchEvent(new Event("change"));
  await written;
  otherTabs.postMessage(null);
});

byId("download-corrections").addEventListener("click", () => download("corrections.json", JSON.stringify(labelledQuestions())));
byId("forget-corrections").addEventListener("click", forget);
count();
