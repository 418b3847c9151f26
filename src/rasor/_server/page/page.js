// The choice of what to read.

import { settings } from "./api.js";
import { forgetAnswers } from "./asking.js";
import { byId } from "./dom.js";
import { offerEntities } from "./entities.js";
import { addDropped, files } from "./files.js";
import "./table.js";

const sources = byId("form").elements.source;

function choose(source) {
  sources.value = source;
  byId("text").hidden = source !== "text";
  byId("drop").hidden = byId("tabulating").hidden = source !== "files";
  offerEntities(source);
  forgetAnswers();
}

for (const radio of sources) radio.addEventListener("change", () => choose(sources.value));

document.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  choose("files");
  addDropped(event.dataTransfer);
  byId("question").focus();
});

byId("index-choice").hidden = !settings.index;
const isUntouched = sources.value === "text" && !byId("text").value;
choose(!isUntouched ? sources.value : files().length ? "files" : settings.index ? "index" : "text");
document.body.dataset.ready = "";
