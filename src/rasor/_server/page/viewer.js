// The dialog that shows answers in their document: on its own pages if it has them, or else in its text.

import { certainty } from "./answers.js";
import { byId, reporting, say, sentence } from "./dom.js";
import { Layout } from "./layout.js";
import { PageView, pictureWidth } from "./pageview.js";
import { TextView } from "./textview.js";
import { addView } from "./views.js";

const [dialog, sheet] = [byId("viewer"), byId("document")];
let shown = null;
let prefersText = false;

const noteOn = ({ type, confidence }) => `${type} ${Math.round(100 * confidence)}%`.trim();

function kindOf(mark) {
  if ("confidence" in mark) return { kind: certainty({ score: mark.confidence }), note: noteOn(mark) };
  return { kind: mark.kind ?? ("sentence" in mark ? certainty(mark) : "near") };
}

/** A cell that an earlier release filled may have other offsets, so with `mayHaveMoved` its words are looked for. */
function placed(mark, layout, mayHaveMoved) {
  let [start, end] = [mark.start, mark.end].map(layout.toUnits);
  if (start === end) return [];
  if (layout.text.slice(start, end) !== mark.text) {
    if (!mayHaveMoved) throw new Error("The document has changed since. Ask again.");
    const found = [layout.text.indexOf(mark.text, start), layout.text.lastIndexOf(mark.text, start)].filter((at) => at >= 0);
    if (!found.length) return [];
    [start] = found.sort((one, other) => Math.abs(one - start) - Math.abs(other - start));
    end = start + mark.text.length;
  }
  return [{ start, end, boxes: mark.boxes, isOffThePage: Boolean(mark.aside) && !mark.boxes?.length, ...kindOf(mark) }];
}

/**
 * `source.read` fetches the document, and `marks` are answers, passages or entities in it. A cell has `onSelect`, which
 * gets the selected offsets. The result is the document's text once it is shown, or undefined if it is not.
 */
export async function view({ title, place = "", source, marks, onSelect }) {
  shown?.pages?.stop();
  const own = (shown = { onSelect });
  byId("viewer-title").textContent = title;
  byId("viewer-place").textContent = place;
  byId("find").value = "";
  byId("correcting").hidden = !onSelect;
  if (!onSelect) dialog.lastCell = null;
  sheet.ariaBusy = true;
  say("viewer-status", "");
  if (!dialog.open) {
    sheet.replaceChildren("Reading…");
    byId("paging").hidden = byId("as-text").hidden = true;
    dialog.showModal();
    addView();
  }
  try {
    const read = await source.read(nearOf(marks));
    if (shown !== own) return;
    const layout = new Layout(read);
    Object.assign(own, {
      layout,
      marks: marks.flatMap((mark) => placed(mark, layout, Boolean(onSelect))),
      text: new TextView(sheet, layout),
    });
    own.pages = read.page_sizes?.length ? new PageView(sheet, layout, source, read.page_sizes, select) : null;
    await show(prefersText || own.marks.some(({ kind, note, isOffThePage }) => note || (isOffThePage && kind !== "faint")));
    return shown === own ? layout.text : undefined;
  } catch (error) {
    if (shown !== own) return;
    sheet.replaceChildren();
    say("viewer-status", sentence(error.message), true);
  } finally {
    if (shown === own) sheet.ariaBusy = false;
  }
}

const nearOf = (marks) => marks.find(({ kind }) => kind !== "faint")?.start ?? 0;

/** Fetches what `view` will need for these marks. */
export async function prepare(source, marks) {
  const page = marks[0]?.boxes?.[0]?.[0] ?? 1;
  if ((await source.read(nearOf(marks))).page_sizes.length)
    await Promise.all([source.picture(page, pictureWidth()), source.words(page)]);
}

async function show(asText) {
  const own = shown;
  own.pages?.stop();
  own.asText = asText || !own.pages;
  byId("paging").hidden = own.asText;
  Object.assign(byId("as-text"), { hidden: !own.pages, textContent: own.asText ? "Page" : "Text" });
  const marks = own.found ? [own.found, ...own.marks] : own.marks;
  if (own.asText) return own.text.show(marks);
  await own.pages.show(marks).catch((error) => {
    if (shown !== own) return;
    say("viewer-status", `The page cannot be drawn, so this is its text. ${error.message}`, true);
    return show(true);
  });
}

function select({ start, end }) {
  shown.onSelect?.([start, end].map(shown.layout.toPoints));
}

const findNext = reporting("viewer-status", async () => {
  const words = byId("find").value.trim().split(/\s+/);
  if (!shown?.layout || !words[0]) return;
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("\\s+"), "giu");
  pattern.lastIndex = shown.found?.words === pattern.source ? shown.found.end : 0;
  const match = pattern.exec(shown.layout.text) ?? pattern.exec(shown.layout.text); // the second starts at the top
  shown.found = match && { start: match.index, end: pattern.lastIndex, kind: "found", words: pattern.source };
  if (!match) throw new Error("Those words are not in this document.");
  say("viewer-status", "");
  select(shown.found);
  await show(shown.asText);
});

function onPagesClick(id, act) {
  const guarded = reporting("viewer-status", () => shown.pages && !shown.asText && act(shown.pages));
  byId(id).addEventListener("click", guarded);
}

onPagesClick("page-before", (pages) => pages.turn(-1));
onPagesClick("page-after", (pages) => pages.turn(1));
onPagesClick("zoom-out", (pages) => pages.zoomBy(-1));
onPagesClick("zoom-in", (pages) => pages.zoomBy(1));
byId("as-text").addEventListener("click", () => show((prefersText = !shown.asText)));
byId("close-viewer").addEventListener("click", () => dialog.close());
byId("finding").addEventListener("submit", (event) => {
  event.preventDefault();
  findNext();
});

// The last selection stays in force, since pressing a button may clear the browser's own.
document.addEventListener("selectionchange", () => {
  const range = dialog.open && shown.asText && shown.text.selected();
  if (range) select(range);
});

// A button's key is its `aria-keyshortcuts`. In a box for typing, and on another button, keys keep their meaning.
dialog.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input") || (key === "Enter" && target.matches("button")))
    return;
  const meant = [...dialog.querySelectorAll("[aria-keyshortcuts]")].find(
    (each) => each.ariaKeyShortcuts.toLowerCase().split(" ").includes(key.toLowerCase()) && each.checkVisibility(),
  );
  if (!meant) return;
  event.preventDefault();
  if (meant.matches("input")) {
    meant.focus();
    meant.select();
  } else if (!event.repeat) meant.click();
});
