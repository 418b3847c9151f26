// Requests to the server, with refusals in words for the person at the page. Addresses are relative, for proxies.

import { byId } from "./dom.js";

const TOKEN = `rasor token ${new URL(".", location).pathname}`;
const MOST_RETRIES = 30;

export const settings = await (await fetch("page-settings")).json();
export const sizeLimit = `${Math.floor(settings.mostBytes / 2 ** 20)} MiB`;

/** The server cannot use what this request holds. Other requests may still work. */
export class Refused extends Error {}

byId("token-row").hidden = !settings.token;
byId("token").value = sessionStorage.getItem(TOKEN) ?? "";
byId("token").addEventListener("input", () => sessionStorage.setItem(TOKEN, byId("token").value));

function tokenFault(message) {
  byId("token-row").hidden = false;
  byId("token").focus();
  return new Error(message);
}

export function authorisation() {
  const token = byId("token").value.trim();
  const [odd] = token.match(/[^!-~]/u) ?? [];
  if (odd) throw tokenFault(`The token has the character “${odd}”, which no token has. Was it changed in copying?`);
  return token ? { Authorization: `Bearer ${token}` } : {};
}

export function unreached(error) {
  throw error.name === "AbortError" ? error : new Error("The server did not reply. Is it still running?");
}

/** As JSON, with a map as an object in the map's order. */
export function written(value) {
  if (Array.isArray(value)) return `[${value.map(written)}]`;
  if (!(value instanceof Object)) return JSON.stringify(value);
  const entries = (value instanceof Map ? [...value] : Object.entries(value)).filter(([, each]) => each !== undefined);
  return `{${entries.map(([key, each]) => `${JSON.stringify(key)}:${written(each)}`)}}`;
}

/** Sends `json`, or else `file` with `query`, and waits its turn if the server is busy. */
export async function post(route, { json, file, query, signal }) {
  const body = file ?? new Blob([written(json)]);
  if (body.size > settings.mostBytes) throw new Refused(`That is more than the ${sizeLimit} that this server takes.`);
  const headers = { "Content-Type": file ? "application/octet-stream" : "application/json", ...authorisation() };
  const address = query ? `${route}?${new URLSearchParams(query)}` : route;
  for (let retries = 0; ; retries++) {
    const response = await fetch(address, { method: "POST", headers, body, signal }).catch(unreached);
    if (response.ok) return response;
    const wait = response.status === 503 && Number(response.headers.get("Retry-After"));
    if (!wait || retries === MOST_RETRIES) throw await refusal(response, "Authorization" in headers);
    await new Promise((resolve) => setTimeout(resolve, 1000 * wait));
  }
}

export const postForJson = async (route, request) => (await post(route, request)).json();

async function refusal(response, hadToken) {
  if (response.status === 401) {
    return tokenFault(hadToken ? "That token is wrong." : "Enter the token that the server was started with.");
  }
  if (response.status === 413) return new Refused("That is too large for this server. Split it into smaller parts.");
  const { error = `The server, or a proxy before it, replied with status ${response.status}.`, missing } = await response
    .json()
    .catch(() => ({}));
  return response.status === 422 ? new Refused(forThePage(error)) : Object.assign(new Error(error), { missing });
}

/** Leaves out the advice that only someone with a command line can follow. */
export function forThePage(message) {
  const cause = message.replace(/, or name its --encoding|; (?:(?!, or name)[^;])* --[a-z][^;]*/g, "");
  return message.includes("--ocr") ? `${cause}; this server is not set up to read scans` : cause;
}
