// The files as the server holds them for this browser. It asks for a file whenever it does not have it.

import { post } from "./api.js";
import { randomName } from "./digest.js";
import { contentOf, fileChanges, fileWithId } from "./files.js";

const DESK = `rasor desk ${new URL(".", location).pathname}`;
const MOST_TRIES = 4;
const MOST_REMEMBERED = 24;

const desk = localStorage.getItem(DESK) ?? randomName();
localStorage.setItem(DESK, desk);

const [sending, remembered] = [new Map(), new Map()];

export function send(file, for_table = false) {
  if (!sending.has(file.id)) {
    const query = { desk, document: file.id, name: file.name, for_table };
    const sent = post("review/add", { file: contentOf(file), query });
    sending.set(
      file.id,
      sent.finally(() => sending.delete(file.id)),
    );
  }
  return sending.get(file.id);
}

export async function atDesk(route, json, signal) {
  for (let tries = 1; ; tries++) {
    try {
      return await post(`review/${route}`, { json: { desk, ...json }, signal });
    } catch (error) {
      if (!error.missing) throw error;
      if (tries === MOST_TRIES)
        throw new Error(
          "The server cannot hold all the checked files at once. Download the table, and go on with rasor extract --examples.",
        );
      for (const id of error.missing) {
        signal?.throwIfAborted();
        if (!fileWithId(id)) throw new Error("That file has been removed.");
        await send(fileWithId(id));
      }
    }
  }
}

function remembering(key, fetched) {
  const promise = remembered.get(key) ?? fetched();
  remembered.delete(key);
  remembered.set(key, promise);
  promise.catch(() => remembered.delete(key));
  if (remembered.size > MOST_REMEMBERED) remembered.delete(remembered.keys().next().value);
  return promise;
}

/** A file as the viewer needs it. Asking early makes the next page show at once. */
export function sourceOf({ id }) {
  const ask = (route, json, as) =>
    remembering(JSON.stringify([id, route, json]), async () => (await atDesk(route, { document: id, ...json }))[as]());
  return {
    read: (near) => ask("document", { near: near - (near % 10_000) }, "json"),
    words: (page) => ask("words", { page }, "json"),
    picture: (page, width) => ask("picture", { page, width }, "blob"),
  };
}

// If the server cannot be told, it forgets within an hour.
fileChanges.addEventListener(
  "change",
  ({ removed }) => removed?.length && atDesk("forget", { documents: removed }).catch(() => {}),
);
