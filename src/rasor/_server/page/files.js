// The files that the visitor has added. Each is copied, so that its answers and its text always agree.

import { Refused, settings, sizeLimit } from "./api.js";
import { digestOf } from "./digest.js";
import { button, byId, counted, element, reporting, say } from "./dom.js";
import { Shelf } from "./kept.js";

const MOST_FILES = 5000;
const NOT_DOCUMENT = /^(\.|~\$|__MACOSX|(desktop\.ini|(eh)?thumbs\.db|\$recycle\.bin|Icon\r)$)/i;

const shelf = await Shelf.open("files", () => changed());
const originals = new Map();
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** Its events have the ids of the files that this tab has `removed`. */
export const fileChanges = new EventTarget();
export const files = () => [...shelf.values()].sort((one, other) => byName(one.name, other.name));

export const fileWithId = (id) => shelf.get(id);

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

function freeName(name, taken) {
  for (let number = 1; ; number++) {
    const free = number === 1 ? name : name.replace(/(\.[^./]*)?$/, ` (${number})$1`);
    if (!taken.has(free)) return free;
  }
}

/** The same content under the same name is the same file. Other content under that name is another. */
async function add(named) {
  const wanted = named.filter(([name]) => name.split("/").every((part) => !NOT_DOCUMENT.test(part)));
  const byOwnName = new Map(files().map((file) => [file.name, file]));
  const known = new Map(files().map(({ digest, given, id }) => [`${digest} ${given}`, id]));
  if (!wanted.length) throw new Error("There is no document in that. Hidden files are passed over.");
  if (new Set([...byOwnName.keys(), ...wanted.map(([name]) => name)]).size > MOST_FILES) {
    throw new Error(`The page holds at most ${counted(MOST_FILES, "file")}. Add them in parts.`);
  }
  const [renamed, unread, large, writes] = [[], [], [], []];
  for (const [done, [given, file]] of wanted.entries()) {
    say("files-status", `Adding file ${done + 1} of ${wanted.length}…`);
    const stamp = JSON.stringify([given, file.size, file.lastModified]);
    const bytes = file.size > settings.mostBytes ? null : await file.arrayBuffer().catch(() => undefined);
    if (!bytes) (bytes === null ? large : unread).push(given);
    if (bytes === undefined) continue;
    const digest = bytes ? digestOf(new Uint8Array(bytes)) : `${file.size} bytes`;
    const id = known.get(`${digest} ${given}`) ?? `${digest} ${given}`;
    originals.set(id, file);
    if (shelf.has(id)) continue;
    originals.delete(byOwnName.get(given)?.id); // its copy now stands for itself
    const added = { id, name: freeName(given, byOwnName), given, digest, stamp, content: bytes && new Blob([bytes]) };
    if (added.name !== given) renamed.push(added.name);
    byOwnName.set(added.name, added);
    writes.push(shelf.put(added).catch((error) => error));
  }
  changed();
  const failure = (await Promise.all(writes)).find(Boolean);
  const again = wanted.length - unread.length - writes.length;
  const notes = [
    `Added ${counted(writes.length, "file")}.`,
    again && `${counted(again, "file")} ${again === 1 ? "was" : "were"} here already.`,
    renamed.length && `Other files had the same name, so these have a number: ${renamed.slice(0, 10).join(", ")}.`,
    large.length && `This server takes files of up to ${sizeLimit}, so it cannot read ${large.join(", ")}.`,
    unread.length && `The browser cannot read ${unread.join(", ")}.`,
    failure?.message,
  ];
  say("files-status", notes.filter(Boolean).join(" "), Boolean(unread.length || large.length || failure));
}

function changed(removed) {
  list();
  fileChanges.dispatchEvent(Object.assign(new Event("change"), { removed }));
}

const removeNow = reporting("files-status", async (ids) => {
  byId("file").focus();
  const written = shelf.remove(ids);
  changed(ids);
  await written;
  say("files-status", `Removed ${counted(ids.length, "file")}.`);
});

function list() {
  const [all, details] = [files(), byId("files")];
  const item = ({ id, name }) =>
    element(
      "li",
      {},
      name,
      Object.assign(
        button(() => removeNow([id]), "Remove"),
        { ariaLabel: `Remove ${name}` },
      ),
    );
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
    for (let batch; (batch = await calledBack(reader.readEntries.bind(reader))).length;) {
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
