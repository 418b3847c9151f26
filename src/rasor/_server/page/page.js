// The choice of what to read.

import { settings } from "./api.js";
import { forgetAnswers } from "./asking.js";
import { readCheckedWords } from "./checks.js";
import { columns } from "./columns.js";
import { byId } from "./dom.js";
import "./downloads.js";
import { offerEntities } from "./entities.js";
import { addDropped, files } from "./files.js";
import { ofThisTab } from "./kept.js";
import { addView, setView, viewChanges } from "./views.js";

const sources = byId("form").elements.source;
let chosen = null;

/** False if it was chosen already. */
function choose(source) {
  if (chosen === source) return false;
  chosen = sources.value = source;
  byId("text").hidden = source !== "text";
  byId("drop").hidden = byId("tabulating").hidden = source !== "files";
  offerEntities(source);
  forgetAnswers();
  return true;
}

for (const radio of sources) radio.addEventListener("change", () => choose(sources.value) && addView());
viewChanges.addEventListener("change", ({ source }) => choose(source));

document.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  if (choose("files")) addView();
  addDropped(event.dataTransfer);
  byId("question").focus();
});

for (const id of ["text", "question"]) {
  byId(id).value ||= ofThisTab.get(id) ?? "";
  byId(id).addEventListener("input", () => ofThisTab.set(id, byId(id).value));
}

byId("index-choice").hidden = !settings.index;
const last = history.state?.source === "index" && !settings.index ? null : history.state?.source;
choose(last ?? (byId("text").value ? "text" : files().length ? "files" : settings.index ? "index" : "text"));
setView(chosen);
readCheckedWords(columns()).catch(() => {}); // a download tries again, and tells what fails
document.body.dataset.ready = "";
