// What a reload does not lose. It stays in this browser, and all its tabs see it.

import { say } from "./dom.js";
import { FIRST_SHELVES, upgraded } from "./upgrading.js";

const NAME = `rasor ${new URL(".", location).pathname}`;
const SHELVES = ["files", "columns", "cells", "checks", "texts", "reports", ...FIRST_SHELVES];

const finished = (source, success = "success", failure = "error") =>
  new Promise((resolve, reject) => {
    source.addEventListener(success, () => resolve(source.result));
    source.addEventListener(failure, () => reject(source.error));
  });

async function open() {
  const request = indexedDB.open(NAME, 2);
  request.onblocked = () => say("status", "Another tab has an older version of this page. Close it to go on.", true);
  request.onupgradeneeded = () => {
    const missing = SHELVES.filter((name) => !request.result.objectStoreNames.contains(name));
    missing.forEach((name) => request.result.createObjectStore(name, { keyPath: "id" }));
  };
  const opened = await finished(request);
  opened.onversionchange = () => opened.close();
  return opened;
}

const database = await open().catch(() => null);
const stored = (name) => (database ? finished(database.transaction(name).objectStore(name).getAll()) : []);

// Leaving the page aborts the writes that are under way, so the browser should ask first.
let writesUnderWay = 0;
addEventListener("beforeunload", (event) => {
  if (writesUnderWay) event.preventDefault();
});

async function write(names, change) {
  writesUnderWay++;
  try {
    const transaction = database.transaction(names, "readwrite");
    change(transaction);
    await finished(transaction, "complete", "abort");
  } catch {
    throw new Error("This browser's storage is full or switched off, so download your work before you reload.");
  } finally {
    writesUnderWay--;
  }
}

/** All at once or not at all. What could not be stored is returned, to be shown nonetheless. */
async function upgrade() {
  const made = await upgraded(stored);
  if (!made) return {};
  const change = (transaction) => {
    for (const [name, items] of Object.entries(made)) items.forEach((item) => transaction.objectStore(name).put(item));
    FIRST_SHELVES.forEach((name) => transaction.objectStore(name).clear());
  };
  return write(SHELVES, change).then(
    () => ({}),
    () => made,
  );
}

const unstored = await upgrade();

/** A map by id. A change counts at once, and its promise fails if the browser could not store it. */
export class Shelf extends Map {
  /** `onOtherTab` gets the ids of what another tab has changed, once this shelf has it too. */
  static async open(name, onOtherTab = () => {}) {
    const shelf = Object.assign(new Shelf(), { name, otherTabs: new BroadcastChannel(`${NAME} ${name}`) });
    for (const item of [...(await stored(name)), ...(unstored[name] ?? [])]) shelf.set(item.id, item);
    shelf.otherTabs.onmessage = async ({ data: ids }) => {
      const store = database.transaction(name).objectStore(name);
      const items = await Promise.all(ids.map((id) => finished(store.get(id))));
      ids.forEach((id, at) => (items[at] ? shelf.set(id, items[at]) : shelf.delete(id)));
      onOtherTab(ids);
    };
    return shelf;
  }

  put(...items) {
    items.forEach((item) => this.set(item.id, item));
    return this.#write(
      items.map(({ id }) => id),
      (store) => items.forEach((item) => store.put(item)),
    );
  }

  remove(ids) {
    ids.forEach((id) => this.delete(id));
    return this.#write(ids, (store) => ids.forEach((id) => store.delete(id)));
  }

  async #write(ids, change) {
    if (!ids.length) return;
    await write(this.name, (transaction) => change(transaction.objectStore(this.name)));
    this.otherTabs.postMessage(ids);
  }
}

/** What a reload of this tab does not lose, and closing it does. */
export const ofThisTab = {
  get: (name) => JSON.parse(sessionStorage.getItem(`${NAME} ${name}`)),
  set(name, value) {
    sessionStorage.removeItem(`${NAME} ${name}`);
    try {
      sessionStorage.setItem(`${NAME} ${name}`, JSON.stringify(value));
    } catch {
      // It is larger than the browser keeps.
    }
  },
};
