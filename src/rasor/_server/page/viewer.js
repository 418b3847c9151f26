// The dialog that shows an answer in its document, and in which a cell is corrected.

import { certainty, placeOf } from "./answers.js";
import { button, byId, reporting, say } from "./dom.js";
import { draw, selectedIn } from "./drawing.js";
import { Layout } from "./layout.js";

const PARTS_AT_A_TIME = 200;

const [dialog, sheet] = [byId("viewer"), byId("document")];
let shown = null;

/**
 * `read` fetches the document, and `marks` are answers, passages or entities in it. For a table's cell, `cell` has
 * its `question`, `many`, `isCorrected`, and `correct(answers, text)`, to which null undoes the correction.
 */
export const view = reporting("viewer-status", async ({ title, read, marks, cell }) => {
  const own = (shown = { answers: marks, cell });
  byId("viewer-title").textContent = title;
  byId("viewer-place").textContent = [cell?.question, marks.length && placeOf(marks[0])].filter(Boolean).join(" — ");
  byId("correcting").hidden = true;
  byId("find").value = "";
  sheet.replaceChildren();
  say("viewer-status", "Reading…");
  dialog.showModal();
  const layout = new Layout(await read(marks[0]?.start ?? 0));
  if (shown !== own) return;
  own.marks = marks.map((mark) => {
    const [start, end] = [mark.start, mark.end].map(layout.toUnits);
    if (layout.text.slice(start, end) !== mark.text) throw new Error("The document has changed since. Ask again.");
    if ("confidence" in mark) return { start, end, kind: certainty({ score: mark.confidence }), note: noteOn(mark) };
    return { start, end, kind: "sentence" in mark ? certainty(mark) : "near" };
  });
  own.layout = layout;
  select(null);
  goTo(own.marks[0]?.start ?? 0, "mark");
  if (!cell) return;
  byId("correcting").hidden = false;
  byId("add-words").hidden = !cell.many;
  byId("confirm").hidden = !marks.length || cell.isCorrected;
  byId("undo").hidden = !cell.isCorrected;
});

const noteOn = ({ type, confidence }) => `${type} ${Math.round(100 * confidence)}%`.trim();

function goTo(offset, selector) {
  const part = shown.layout.partAt(offset);
  Object.assign(shown, { first: Math.max(0, part - PARTS_AT_A_TIME), last: part + PARTS_AT_A_TIME });
  redraw();
  sheet.scrollTop = 0;
  sheet.querySelector(selector)?.scrollIntoView({ block: "center", inline: "center" });
}

function redraw() {
  const { layout, first, last, marks, found } = shown;
  sheet.replaceChildren(draw(layout, first, last, found ? [found, ...marks] : marks));
  if (first) sheet.prepend(button(() => readOn({ first: Math.max(0, first - PARTS_AT_A_TIME) }), "Show earlier text"));
  if (last < layout.parts.length) sheet.append(button(() => readOn({ last: last + PARTS_AT_A_TIME }), "Show later text"));
}

function readOn(range) {
  const [top, height] = [sheet.scrollTop, sheet.scrollHeight];
  Object.assign(shown, range);
  redraw();
  sheet.scrollTop = top + ("first" in range ? sheet.scrollHeight - height : 0);
  sheet.focus({ preventScroll: true });
}

/** The last selection stays in force, since pressing a button may clear the browser's own. */
function select(range) {
  const { layout, cell } = shown;
  const part = range && layout.parts[layout.partAt(range.start)];
  const isInOne = (within) => within.start <= range.start && range.end <= within.end;
  const crosses = range && !(part?.table ? part.cells.some(isInOne) : part && isInOne(part));
  shown.selected = crosses ? null : range;
  byId("use-words").disabled = byId("add-words").disabled = !shown.selected;
  if (!cell) say("viewer-status", "");
  else if (crosses) say("viewer-status", "Select words within one paragraph or one cell.", true);
  else if (range) say("viewer-status", `Selected: “${layout.text.slice(range.start, range.end).slice(0, 200)}”`);
  else say("viewer-status", "To correct this cell, select the right words, or type them under “Find words”.");
}

function findNext() {
  const words = byId("find").value.trim().split(/\s+/);
  if (!shown?.layout || !words[0]) return;
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("\\s+"), "giu");
  pattern.lastIndex = shown.found?.words === pattern.source ? shown.found.end : 0;
  const match = pattern.exec(shown.layout.text) ?? pattern.exec(shown.layout.text); // the second starts at the top
  shown.found = match && { start: match.index, end: pattern.lastIndex, kind: "found", words: pattern.source };
  select(shown.found);
  if (match) goTo(match.index, "mark.found");
  else say("viewer-status", "Those words are not in this document.", true);
}

function correct(answers) {
  const { cell, layout } = shown;
  dialog.close();
  cell.correct(answers, layout.text);
}

const selectedAnswer = () => shown.layout.answerAt(shown.selected.start, shown.selected.end);
const vouchedFor = () => shown.answers.map((answer) => ({ ...answer, score: 1 }));

function addWords() {
  const added = selectedAnswer();
  const others = vouchedFor().filter(({ start, end }) => end <= added.start || added.end <= start);
  correct([...others, added].sort((one, other) => one.start - other.start));
}

document.addEventListener("selectionchange", () => {
  const range = dialog.open && shown.layout && selectedIn(sheet, shown.layout.text);
  if (range) select(range);
});
byId("finding").addEventListener("submit", (event) => {
  event.preventDefault();
  findNext();
});
byId("close-viewer").addEventListener("click", () => dialog.close());
byId("use-words").addEventListener("click", () => correct([selectedAnswer()]));
byId("add-words").addEventListener("click", addWords);
byId("confirm").addEventListener("click", () => correct(vouchedFor()));
byId("absent").addEventListener("click", () => correct([]));
byId("undo").addEventListener("click", () => correct(null));
