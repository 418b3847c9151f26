// The table's columns: their editor, and the TOML file in which `rasor extract` takes them too.

import { postForJson, settings } from "./api.js";
import { byId, download, reporting, say } from "./dom.js";
import { Shelf } from "./kept.js";

const shelf = await Shelf.open("fields");
const list = byId("fields");
const otherKeys = new WeakMap(); // those of an opened file that the editor does not show

export const fieldChanges = new EventTarget();

const control = (item, name) => item.querySelector(`[name="${name}"]`);

function fieldOf(item) {
  const value = (name) => control(item, name).value.trim();
  const type = value("type");
  const keys = { question: value("question"), type, many: control(item, "many").checked };
  const { decimal, min_score } = otherKeys.get(item);
  if (type === "choice") keys.choices = value("choices").split(/\s*;\s*/).filter(Boolean);
  if (type === "pattern") keys.pattern = control(item, "pattern").value;
  if (type === "date" && value("date_order")) keys.date_order = value("date_order");
  if (decimal && type === otherKeys.get(item).type) keys.decimal = decimal;
  if (min_score !== undefined) keys.min_score = min_score;
  return { name: value("name"), keys };
}

/** Each has a `name`, its `keys`, and an `id` that changes with whatever may change its answers. */
export const fields = () =>
  [...list.children]
    .map(fieldOf)
    .filter(({ name, keys }) => name || keys.question)
    .map(({ name, keys }) => ({ name: name || keys.question.slice(0, 100), keys, id: JSON.stringify(keys) }));

export const byName = (some) => Object.fromEntries(some.map(({ name, keys }) => [name, keys]));

function toml(some) {
  const lines = ({ name, keys }) => [
    `[${JSON.stringify(name)}]`,
    ...Object.entries(keys).map(([key, value]) => `${key} = ${JSON.stringify(value)}`),
  ];
  return some.map((field) => `${lines(field).join("\n")}\n`).join("\n");
}

/** The fields, once the server has found no mistake in them. */
export async function checkedFields() {
  const all = fields();
  if (!all.length) throw new Error("Write a question for at least one column.");
  const twice = all.find(({ name }, index) => all.findIndex((other) => other.name === name) < index);
  if (twice) throw new Error(`Two columns have the heading “${twice.name}”. Give one another.`);
  await postForJson("fields", { file: new Blob([toml(all)]) });
  return all;
}

function showType(item) {
  for (const label of item.querySelectorAll("[data-type]")) label.hidden = label.dataset.type !== control(item, "type").value;
}

function addField({ name = "", keys = {} } = {}) {
  const item = byId("field").content.firstElementChild.cloneNode(true);
  control(item, "type").append(...settings.types.map((type) => new Option(type)));
  const { question = "", type = "text", pattern = "", date_order = "", choices = [] } = keys;
  const shown = { name, question, type, pattern, date_order, choices: choices.join("; ") };
  for (const [key, value] of Object.entries(shown)) control(item, key).value = value;
  control(item, "many").checked = Boolean(keys.many);
  otherKeys.set(item, keys);
  item.querySelector("button").addEventListener("click", () => {
    item.remove();
    byId("add-field").focus();
    changed();
  });
  showType(item);
  list.append(item);
  return item;
}

function showAndKeep() {
  [...list.children].forEach(showType);
  fieldChanges.dispatchEvent(new Event("change"));
  return shelf.put({ id: "latest", fields: [...list.children].map(fieldOf) });
}

const changed = reporting("table-status", showAndKeep);

const openFile = reporting("table-status", async ({ target }) => {
  const [file] = target.files;
  target.value = "";
  const opened = await postForJson("fields", { file });
  list.replaceChildren();
  for (const [name, keys] of Object.entries(opened.fields)) addField({ name, keys });
  await showAndKeep();
  say("table-status", `Opened ${file.name}.`);
});

list.addEventListener("input", changed);
byId("add-field").addEventListener("click", () => control(addField(), "question").focus());
byId("open-fields").addEventListener("change", openFile);
byId("save-fields").addEventListener(
  "click",
  reporting("table-status", async () => download("fields.toml", toml(await checkedFields()))),
);
const latest = shelf.get("latest")?.fields;
for (const field of latest?.length ? latest : [{}]) addField(field);
