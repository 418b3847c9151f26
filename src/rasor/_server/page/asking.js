// One question, asked of the pasted text, the files or the index.

import { certainty, placeOf, scoreOf, shortNames } from "./answers.js";
import { forThePage, postForJson, settings, sizeLimit } from "./api.js";
import { button, byId, counted, element, reporting, say, sentence } from "./dom.js";
import { contentOf, fileChanges, files, requireUnchanged } from "./files.js";
import { view } from "./viewer.js";

const MOST_ANSWERS = 5;
const LEAST_SCORE = 0.1; // of an answer after the first
const CONTEXT = 120; // characters on either side of an answer

let running = null;

export function forgetAnswers() {
  running?.abort();
  byId("results").hidden = byId("as-typed").hidden = true;
  byId("answers").replaceChildren();
  say("status", "");
}

/** Returns a signal that ends this work when other work begins, or the documents change. */
export function startOver() {
  forgetAnswers();
  running = new AbortController();
  return running.signal;
}

const inBase64 = (content) =>
  new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: () => reject(reader.error) });
    reader.onload = () => resolve(reader.result.slice(reader.result.indexOf(",") + 1));
    reader.readAsDataURL(content);
  });

export const readText = (context) => (near) => postForJson("read", { json: { context, near } });

export const readFile = (file) => (near) =>
  postForJson("read/file", { file: contentOf(file), query: { name: file.name, near } });

// Each sends the question, and says how to read the document with some number.
const SOURCES = {
  async text(asked, signal) {
    const context = byId("text").value;
    if (!context.trim()) throw new Error("Paste some text first.");
    return [await postForJson("ask", { json: { ...asked, context }, signal }), () => readText(context)];
  },
  async index(asked, signal) {
    const read = (document) => (near) => postForJson("read/index", { json: { document, near } });
    return [await postForJson("ask/index", { json: asked, signal }), read];
  },
  async files(asked, signal) {
    const all = files();
    if (!all.length) throw new Error("Choose or drop a file first.");
    await Promise.all(all.map(requireUnchanged));
    const [contents, read] = [all.map(contentOf), (number) => readFile(all[number])];
    if (all.length === 1) {
      return [await postForJson("ask/file", { file: contents[0], query: { ...asked, name: all[0].name }, signal }), read];
    }
    const bytes = contents.reduce((sum, each) => sum + (each.size * 4) / 3, 0);
    if (bytes > settings.mostBytes || all.length > settings.mostDocuments) {
      const limits = `${counted(settings.mostDocuments, "file")} and about ${sizeLimit}`;
      throw new Error(`One question can go to ${limits}. Fill a table instead, which reads one file at a time.`);
    }
    const context = await Promise.all(all.map(async ({ name, content }) => ({ name, content: await inBase64(content) })));
    return [await postForJson("ask", { json: { ...asked, context }, signal }), read];
  },
};

const ask = reporting("status", async (asTyped = false) => {
  const signal = startOver();
  const options = { top_k: MOST_ANSWERS, allow_no_answer: !byId("always").checked, as_typed: asTyped };
  say("status", "Reading…");
  const source = SOURCES[byId("form").elements.source.value];
  const [reply, read] = await source({ question: byId("question").value, ...options }, signal);
  signal.throwIfAborted();
  show(reply, read);
});

function show({ answers, excerpts, nearest, corrected, warnings }, read) {
  const likely = answers.filter((answer, rank) => !rank || answer.score >= LEAST_SCORE || byId("always").checked);
  const results = likely.length ? likely : nearest;
  const names = shortNames(results.map(({ source }) => source).filter(Boolean));
  const items = results.map((result) => {
    const name = names.get(result.source) ?? (result.id === null ? "" : String(result.id));
    const whereabouts = [name, placeOf(result)].filter(Boolean).join(", ");
    const open = () => view({ title: name || "Your text", read: read(result.document), marks: [result] });
    const parts = likely.length ? answerParts(result, excerpts) : [element("span", { className: "passage" }, result.text)];
    const item = button(open, ...parts, element("span", { className: "small" }, whereabouts));
    return element("li", {}, Object.assign(item, { className: likely.length ? certainty(result) : "near" }));
  });
  const notes = warnings.map((warning) => `Note: ${sentence(forThePage(warning))}`);
  say("status", [summary(likely, nearest), ...notes].join(" "));
  byId("answers").replaceChildren(...items);
  byId("results").hidden = !items.length;
  byId("answers-legend").hidden = !likely.length;
  byId("as-typed").hidden = !corrected;
  (items[0] ?? byId("status")).scrollIntoView({ block: "nearest" });
}

function summary([best, ...others], nearest) {
  if (!best) return nearest.length ? "No answer found. These passages come nearest." : "No answer found.";
  const first = certainty(best) === "sure" ? "Found an answer" : "Found an unsure answer";
  return others.length ? `${first}, and ${counted(others.length, "less likely one")}.` : `${first}.`;
}

function answerParts(answer, excerpts) {
  const holds = (each) => each.document === answer.document && each.start <= answer.start;
  const excerpt = excerpts.filter(holds).sort((one, other) => other.start - one.start)[0];
  const characters = Array.from(excerpt.text); // offsets count code points, and JavaScript's strings do not
  const [start, end] = [answer.start - excerpt.start, answer.end - excerpt.start];
  const before = characters.slice(Math.max(0, start - CONTEXT), start).join("");
  const after = characters.slice(end, end + CONTEXT).join("");
  const around = [
    start > CONTEXT ? before.replace(/^\S*/, "…") : before,
    element("mark", {}, answer.text),
    end + CONTEXT < characters.length ? after.replace(/\S*$/, "…") : after,
  ];
  return [element("strong", {}, answer.text), scoreOf(answer), element("span", { dir: "auto" }, ...around)];
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
byId("always").addEventListener("change", () => byId("question").value && ask());
byId("as-typed").addEventListener("click", () => {
  byId("question").focus();
  ask(true);
});
byId("text").addEventListener("input", forgetAnswers);
fileChanges.addEventListener("change", forgetAnswers);
