// What a reload does not lose. It stays in this browser.

const SHELVES = ["files", "rows", "corrections", "fields"];

const finished = (source, success, failure) =>
  new Promise((resolve, reject) => {
    source.addEventListener(success, () => resolve(source.result));
    source.addEventListener(failure, () => reject(source.error));
  });

async function open() {
  const request = indexedDB.open(`rasor ${new URL(".", location).pathname}`, 1);
  request.onupgradeneeded = () => SHELVES.forEach((name) => request.result.createObjectStore(name, { keyPath: "id" }));
  return finished(request, "success", "error");
}

const database = await open().catch(() => null);

// Leaving the page aborts the writes that are under way, so the browser should ask first.
let writesUnderWay = 0;
addEventListener("beforeunload", (event) => {
  if (writesUnderWay) event.preventDefault();
});

/** A map by id. A change counts at once, and its promise fails if the browser could not store it. */
export class Shelf extends Map {
  static async open(name) {
    const stored = database && (await finished(database.transaction(name).objectStore(name).getAll(), "success", "error"));
    return Object.assign(new Shelf(stored?.map((each) => [each.id, each])), { name });
  }

  put(item) {
    this.set(item.id, item);
    return this.#write((store) => store.put(item));
  }

  remove(ids) {
    ids.forEach((id) => this.delete(id));
    return this.#write((store) => ids.forEach((id) => store.delete(id)));
  }

  async #write(change) {
    writesUnderWay++;
    try {
      const transaction = database.transaction(this.name, "readwrite");
      change(transaction.objectStore(this.name));
      await finished(transaction, "complete", "abort");
    } catch {
      throw new Error("This browser's storage is full or switched off, so download your work before you reload.");
    } finally {
      writesUnderWay--;
    }
  }
}
