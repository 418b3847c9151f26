// The files that the visitor has added. Each is copied, so that its answers and its text always agree.

import { Refused, settings, sizeLimit } from "./api.js";
import { button, byId, counted, element, reporting, say } from "./dom.js";
import { Shelf } from "./kept.js";

const MOST_FILES = 5000;
const NOT_DOCUMENT = /^(\.|~\$|__MACOSX|(desktop\.ini|(eh)?thumbs\.db|\$recycle\.bin|Icon\r)$)/i;

const shelf = await Shelf.open("files");
const originals = new Map();
const byName = new Intl.Collator("en", { numeric: true }).compare;

export const fileChanges = new EventTarget();
export const files = () => [...shelf.values()].sort((one, other) => byName(one.name, other.name));

export function contentOf({ name, content }) {
  if (!content) throw new Refused(`${name} is larger than the ${sizeLimit} that this server takes. Split it up.`);
  return content;
}

/** A browser cannot read a file again once it has been edited. */
export async function requireUnchanged({ id, name }) {
  try {
    await originals.get(id)?.slice(0, 1).arrayBuffer();
  } catch {
    throw new Refused(`${name} was changed or moved after you added it. Add it again.`);
  }
}

async function add(named) {
  const wanted = named.filter(([name]) => name.split("/").every((part) => !NOT_DOCUMENT.test(part)));
  const earlier = new Map(files().map(({ name, id }) => [name, id]));
  if (!wanted.length) throw new Error("There is no document in that. Hidden files are passed over.");
  if (new Set([...earlier.keys(), ...wanted.map(([name]) => name)]).size > MOST_FILES) {
    throw new Error(`The page holds at most ${counted(MOST_FILES, "file")}. Add them in parts.`);
  }
  const [replaced, unread, writes] = [[], [], []];
  for (const [done, [name, file]] of wanted.entries()) {
    say("files-status", `Adding file ${done + 1} of ${wanted.length}…`);
    const id = JSON.stringify([name, file.size, file.lastModified]);
    try {
      const content = file.size > settings.mostBytes ? null : new Blob([await file.arrayBuffer()]);
      if (earlier.has(name) && earlier.get(name) !== id) replaced.push(earlier.get(name));
      earlier.set(name, id);
      originals.set(id, file);
      writes.push(shelf.put({ id, name, content }).catch((error) => error));
    } catch {
      unread.push(name);
    }
  }
  writes.push(remove(replaced).catch((error) => error));
  const failure = (await Promise.all(writes)).find(Boolean);
  const notes = [
    `Added ${counted(wanted.length - unread.length, "file")}.`,
    replaced.length && `That replaced ${counted(replaced.length, "file")} of the same name.`,
    unread.length && `The browser cannot read ${unread.join(", ")}.`,
    failure?.message,
  ];
  say("files-status", notes.filter(Boolean).join(" "), Boolean(unread.length || failure));
}

async function remove(ids) {
  const written = shelf.remove(ids);
  list();
  fileChanges.dispatchEvent(new Event("change"));
  await written;
}

const removeNow = reporting("files-status", async (ids) => {
  byId("file").focus();
  await remove(ids);
  say("files-status", `Removed ${counted(ids.length, "file")}.`);
});

function list() {
  const [all, details] = [files(), byId("files")];
  const item = ({ id, name }) =>
    element("li", {}, name, Object.assign(button(() => removeNow([id]), "Remove"), { ariaLabel: `Remove ${name}` }));
  details.hidden = !all.length;
  details.querySelector("summary").textContent = all.length === 1 ? all[0].name : counted(all.length, "file");
  details.querySelector("ul").replaceChildren(...all.map(item));
}

const calledBack = (call) => new Promise((resolve, reject) => call(resolve, reject));

async function* within(entry) {
  if (NOT_DOCUMENT.test(entry.name)) return;
  if (entry.isFile) {
    const unreadable = { size: 0, arrayBuffer: () => Promise.reject() };
    yield [entry.fullPath.slice(1), await calledBack(entry.file.bind(entry)).catch(() => unreadable)];
  } else {
    const reader = entry.createReader();
    // Each call gives only the next hundred or so.
    for (let batch; (batch = await calledBack(reader.readEntries.bind(reader))).length; ) {
      for (const inner of batch) yield* within(inner);
    }
  }
}

export const addDropped = reporting("files-status", async (transfer) => {
  // A drop's items can be had only until the first await.
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const named = [];
  for (const [entry, file] of items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()])) {
    if (!entry?.isDirectory) named.push([file.name, file]);
    else for await (const found of within(entry)) if (named.push(found) > MOST_FILES) break;
  }
  await add(named);
});

const addChosen = reporting("files-status", ({ target }) => {
  const named = [...target.files].map((file) => [file.webkitRelativePath || file.name, file]);
  target.value = ""; // so that the same file can be chosen again
  return add(named);
});

byId("file").addEventListener("change", addChosen);
byId("folder").addEventListener("change", addChosen);
byId("remove-files").addEventListener("click", () => removeNow([...shelf.keys()]));
list();
