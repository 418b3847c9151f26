// The entities that the server's tagger finds in the pasted text or in each file.

import { forThePage, postForJson, Refused, settings } from "./api.js";
import { sourceOfText, startOver } from "./asking.js";
import { sourceOf } from "./desk.js";
import { button, byId, counted, element, reporting, say, sentence } from "./dom.js";
import { contentOf, files, requireUnchanged } from "./files.js";
import { view } from "./viewer.js";

const MOST_SHOWN = 8; // of each type, in a document's summary

function documents(signal) {
  if (byId("form").elements.source.value === "text") {
    const text = byId("text").value;
    if (!text.trim()) throw new Error("Paste some text first.");
    return [{ title: "Your text", source: sourceOfText(text), tag: () => postForJson("tag", { json: { text }, signal }) }];
  }
  if (!files().length) throw new Error("Choose or drop a file first.");
  return files().map((file) => ({
    title: file.name,
    source: sourceOf(file),
    async tag() {
      await requireUnchanged(file);
      return postForJson("tag/file", { file: contentOf(file), query: { name: file.name }, signal });
    },
  }));
}

function summary(entities) {
  const byType = new Map();
  for (const { type, text } of entities) byType.set(type, (byType.get(type) ?? new Set()).add(text));
  return [...byType].map(([type, texts]) => {
    const more = texts.size > MOST_SHOWN ? `, and ${texts.size - MOST_SHOWN} more` : "";
    return element("span", { dir: "auto" }, `${type || "Untyped"}: ${[...texts].slice(0, MOST_SHOWN).join(", ")}${more}`);
  });
}

const findEntities = reporting("status", async () => {
  const signal = startOver();
  const [all, notes] = [documents(signal), []];
  let found = 0;
  for (const [number, { title, source, tag }] of all.entries()) {
    say("status", all.length > 1 ? `Reading file ${number + 1} of ${all.length}…` : "Reading…");
    const { entities, warnings } = await tag().catch((error) => {
      if (all.length === 1 || !(error instanceof Refused)) throw error;
      return { entities: [], warnings: [`skipped ${title}: ${error.message}`] };
    });
    signal.throwIfAborted();
    notes.push(...warnings.map((warning) => `Note: ${sentence(forThePage(warning))}`));
    if (!entities.length) continue;
    found += entities.length;
    const item = button(() => view({ title, source, marks: entities }), element("strong", {}, title), ...summary(entities));
    byId("answers").append(element("li", {}, Object.assign(item, { className: "near" })));
    byId("results").hidden = false;
    byId("answers-legend").hidden = true;
  }
  const total = found ? `Found ${counted(found, "mention")}. Choose a document to see them marked.` : "No entity found.";
  say("status", [total, ...notes].join(" "));
});

export const offerEntities = (source) => (byId("find-entities").hidden = !settings.tagger || source === "index");

byId("find-entities").addEventListener("click", () => findEntities());
