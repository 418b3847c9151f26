// One question, asked of the pasted text, the files or the index.

import { certainty, placeOf, scoreOf, shortNames } from "./answers.js";
import { forThePage, postForJson, Refused, settings } from "./api.js";
import { valueOf } from "./cells.js";
import { sourceOf } from "./desk.js";
import { button, byId, counted, element, reporting, say, sentence } from "./dom.js";
import { contentOf, fileChanges, files, requireUnchanged } from "./files.js";
import { offer } from "./sharing.js";
import { view } from "./viewer.js";

const [FEWEST_ANSWERS, MOST_ANSWERS] = [5, 50]; // to ask for: one for each file
const NEAREST = 3;
const LEAST_SCORE = 0.1; // of an answer after the first
const CONTEXT = 120; // characters on either side of an answer

let running = null;

export function forgetAnswers() {
  running?.abort();
  byId("results").hidden = byId("as-typed").hidden = byId("sharing").hidden = true;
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

export const sourceOfText = (context) => ({ read: (near) => postForJson("read", { json: { context, near } }) });

/** A rebuilt index numbers its documents anew. */
const sourceInIndex = ({ document, source }) => ({
  async read(near) {
    const read = await postForJson("read/index", { json: { document, near } });
    if (read.source !== source) throw new Error("The index has been built again since. Ask again.");
    return read;
  },
});

/** As many files as fit in one request, in which each takes a third more room. */
function inBatches(some) {
  const batches = [];
  for (const file of some) {
    const [last, size] = [batches.at(-1), (file.content.size * 4) / 3 + 6 * file.name.length + 50];
    if (last && last.length < settings.mostDocuments && (last.room -= size) >= 0) last.push(file);
    else batches.push(Object.assign([file], { room: settings.mostBytes - size - 100_000 }));
  }
  return batches;
}

async function askBatch(batch, asked, signal) {
  if (batch.length === 1)
    return postForJson("ask/file", { file: contentOf(batch[0]), query: { ...asked, name: batch[0].name }, signal });
  const context = await Promise.all(batch.map(async ({ name, content }) => ({ name, content: await inBase64(content) })));
  return postForJson("ask", { json: { ...asked, context }, signal });
}

/** The replies as one. Of several files, one that cannot be read is passed over with a note. */
async function askFiles(all, asked, signal) {
  const whole = { answers: [], excerpts: [], nearest: [], warnings: [], corrected: null };
  const passOver = (error) => {
    if (all.length === 1 || !(error instanceof Refused)) throw error;
    whole.warnings.push(`skipped: ${error.message}`);
  };
  const usable = [];
  for (const file of all)
    await requireUnchanged(file)
      .then(() => contentOf(file) && usable.push(file))
      .catch(passOver);
  for (const batch of inBatches(usable)) {
    const reply = await askBatch(batch, asked, signal).catch(passOver);
    if (!reply) continue;
    const renumbered = (each) => ({ ...each, document: all.indexOf(batch[each.document]) });
    for (const key of ["answers", "excerpts", "nearest"]) whole[key].push(...reply[key].map(renumbered));
    whole.warnings.push(...reply.warnings.filter((warning) => !whole.warnings.includes(warning)));
    whole.corrected ??= reply.corrected;
    whole.yes_no = reply.yes_no;
  }
  for (const key of ["answers", "nearest"]) whole[key].sort((one, other) => other.score - one.score);
  return whole;
}

// Each sends the question, and says where a result's document is.
const SOURCES = {
  async text(asked, signal) {
    const context = byId("text").value;
    if (!context.trim()) throw new Error("Paste some text first.");
    return [await postForJson("ask", { json: { ...asked, context }, signal }), () => sourceOfText(context)];
  },
  index: async (asked, signal) => [await postForJson("ask/index", { json: asked, signal }), sourceInIndex],
  async files(asked, signal) {
    const all = files();
    if (!all.length) throw new Error("Choose or drop a file first.");
    const top_k = Math.min(MOST_ANSWERS, Math.max(FEWEST_ANSWERS, all.length));
    const reply = await askFiles(all, { ...asked, top_k }, signal);
    if (all.length > 1 && !reply.answers.length && !reply.nearest.length && asked.allow_no_answer) {
      // No passage shares a word with the question, so the nearest are those with the model's best guesses.
      const { answers, excerpts } = await askFiles(all, { ...asked, allow_no_answer: false }, signal);
      const passages = new Map(answers.map((answer) => [excerptOf(answer, excerpts), answer]).reverse());
      reply.nearest = [...passages]
        .reverse()
        .slice(0, NEAREST)
        .map(([{ document, start, text }, { source, id, page }]) => ({
          document,
          source,
          id,
          page,
          start,
          text,
          end: start + [...text].length,
        }));
    }
    return [reply, ({ document }) => sourceOf(all[document])];
  },
};

const ask = reporting("status", async (asTyped = false) => {
  const [signal, question] = [startOver(), byId("question").value];
  const options = { top_k: FEWEST_ANSWERS, allow_no_answer: !byId("always").checked, as_typed: asTyped };
  say("status", "Reading…");
  const [reply, sourceFor] = await SOURCES[byId("form").elements.source.value]({ question, ...options }, signal);
  signal.throwIfAborted();
  show(question, reply, sourceFor);
});

function show(question, { answers, excerpts, nearest, corrected, warnings, yes_no }, sourceFor) {
  const likely = answers.filter((answer, rank) => !rank || answer.score >= LEAST_SCORE || byId("always").checked);
  const results = likely.length ? likely : nearest;
  const names = shortNames(results.map(({ source }) => source).filter(Boolean));
  const items = results.map((result) => {
    const name = names.get(result.source) ?? (result.id === null ? "" : String(result.id));
    const whereabouts = [name, placeOf(result)].filter(Boolean).join(", ");
    const open = () => view({ title: name || "Your text", place: placeOf(result), source: sourceFor(result), marks: [result] });
    const parts = likely.length ? answerParts(result, excerpts, yes_no) : [element("span", { className: "passage" }, result.text)];
    const item = button(open, ...parts, element("span", { className: "small" }, whereabouts));
    return element("li", {}, Object.assign(item, { className: likely.length ? certainty(result) : "near" }));
  });
  const notes = warnings.map((warning) => `Note: ${sentence(forThePage(warning))}`);
  say("status", [summary(likely, nearest, yes_no), ...notes].join(" "));
  offer(question, likely, yes_no);
  byId("answers").replaceChildren(...items);
  byId("results").hidden = !items.length;
  byId("answers-legend").hidden = !likely.length;
  byId("as-typed").hidden = !corrected;
  (items[0] ?? byId("status")).scrollIntoView({ block: "nearest" });
}

function summary([best, ...others], nearest, isYesOrNo) {
  const none = isYesOrNo ? "Not stated." : "No answer found.";
  if (!best || (isYesOrNo && best.value === null)) return best || nearest.length ? `${none} These passages come nearest.` : none;
  const first = certainty(best) === "sure" ? "Found an answer" : "Found an unsure answer";
  return others.length ? `${first}, and ${others.length.toLocaleString("en")} more.` : `${first}.`;
}

function excerptOf(answer, excerpts) {
  const holds = (each) => each.document === answer.document && each.start <= answer.start;
  return excerpts.filter(holds).sort((one, other) => other.start - one.start)[0];
}

function answerParts(answer, excerpts, isYesOrNo) {
  const excerpt = excerptOf(answer, excerpts);
  const characters = Array.from(excerpt.text); // offsets count code points, and JavaScript's strings do not
  const [start, end] = [answer.start - excerpt.start, answer.end - excerpt.start];
  const before = characters.slice(Math.max(0, start - CONTEXT), start).join("");
  const after = characters.slice(end, end + CONTEXT).join("");
  const around = [
    start > CONTEXT ? before.replace(/^\S*/, "…") : before,
    element("mark", {}, answer.text),
    end + CONTEXT < characters.length ? after.replace(/\S*$/, "…") : after,
  ];
  const said = !isYesOrNo ? answer.text : answer.value === null ? "not stated" : valueOf(answer);
  return [element("strong", {}, said), scoreOf(answer), element("span", { dir: "auto" }, ...around)];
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
