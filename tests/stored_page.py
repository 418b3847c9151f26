"""The page of a server of its own, and what the browser stores for it, as JSON."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
OFFLINE = [
    "--disable-quic",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

DUMP = """async () => {
  const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const plain = async (value) => {
    if (value instanceof Blob) {
      const bytes = btoa(String.fromCharCode(...new Uint8Array(await value.arrayBuffer())));
      return { $file: bytes, name: value.name, type: value.type, lastModified: value.lastModified };
    }
    if (value instanceof Map) return { $map: await plain([...value]) };
    if (Array.isArray(value)) return Promise.all(value.map(plain));
    return value instanceof Object ? Object.fromEntries(await plain(Object.entries(value))) : value;
  };
  const database = await result(indexedDB.open("rasor /"));
  const shelves = {};
  for (const name of database.objectStoreNames) {
    shelves[name] = await plain(await result(database.transaction(name).objectStore(name).getAll()));
  }
  return { name: database.name, version: database.version, shelves };
}"""

RESTORE = """(json) => new Promise((resolve) => {
  const { name, version, shelves } = JSON.parse(json, (_, value) => {
    if (value?.$map) return new Map(value.$map);
    if (value?.$file === undefined) return value;
    const bytes = Uint8Array.from(atob(value.$file), (each) => each.charCodeAt(0));
    return value.name ? new File([bytes], value.name, value) : new Blob([bytes], value);
  });
  const request = indexedDB.open(name, version);
  request.onupgradeneeded = () => {
    for (const [shelf, items] of Object.entries(shelves)) {
      const store = request.result.createObjectStore(shelf, { keyPath: "id" });
      items.forEach((item) => store.put(item));
    }
  };
  request.onsuccess = () => resolve(request.result.close());
})"""


@contextmanager
def _served():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, "-m", "rasor", "serve", "--port", str(port)]) as server:
        try:
            while not _is_listening(port):
                assert server.poll() is None, "the server stopped"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def opened(stored=None):
    """`stored` is the JSON of what `DUMP` gave."""
    with _served() as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE).new_page()
        page.set_default_timeout(60_000)
        if stored:
            page.goto(f"{address}/health")  # the same origin, with none of the page's scripts
            page.evaluate(RESTORE, stored)
        page.goto(address)
        page.wait_for_selector("body[data-ready]")
        yield page
