// Runs the examples of the API's page, and shows each as a command.

import { authorisation, settings, unreached } from "./api.js";
import { download, element } from "./dom.js";

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function requestOf(form) {
  const address = new URL(`.${form.dataset.path}`, location);
  address.search = new URLSearchParams(new FormData(form));
  return { address, method: form.dataset.method, body: form.querySelector("textarea")?.value };
}

function showCommand(form) {
  const { address, body } = requestOf(form);
  const token = settings.token ? ['-H "Authorization: Bearer $RASOR_TOKEN"'] : [];
  const sent = body === undefined ? [] : [...token, `-H 'Content-Type: ${form.dataset.media}'`, `--data-raw ${quoted(body)}`];
  form.querySelector(".command").textContent = [`curl ${quoted(address.href)}`, ...sent].join(" \\\n  ");
}

async function run(form) {
  const { address, ...request } = requestOf(form);
  const headers = { "Content-Type": form.dataset.media, ...authorisation() };
  const response = await fetch(address, { ...request, headers }).catch(unreached);
  const type = response.headers.get("Content-Type") ?? "";
  const status = `Status ${response.status}\n`;
  if (type.includes("json")) return status + JSON.stringify(await response.json(), null, 2);
  if (type.startsWith("text/")) return status + (await response.text());
  download("table.xlsx", await response.blob());
  return `${status}The reply was downloaded.`;
}

for (const form of document.querySelectorAll(".example")) {
  showCommand(form);
  form.addEventListener("input", () => showCommand(form));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const reply = await run(form).catch((error) => error.message);
    form.querySelector("output").replaceChildren(element("pre", { tabIndex: 0 }, reply));
  });
}
