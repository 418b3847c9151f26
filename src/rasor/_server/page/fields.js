// The editor of the columns, and the TOML file in which `rasor extract` takes them too.

import { postForJson, Refused, settings } from "./api.js";
import { checksIn } from "./checks.js";
import {
  allColumns,
  blankColumn,
  categoriesOf,
  columnChanges,
  columns,
  headingOf,
  isJudged,
  isVerdict,
  keepColumn,
  replaceColumns,
  tidy,
  toml,
} from "./columns.js";
import { button, byId, counted, download, element, reporting, say, sentence } from "./dom.js";

const LONGEST_NAME = 200; // of a heading or a choice
const TYPE_NAMES = { yes_no: "yes or no", rows: "line items" };

const list = byId("fields");
const justRemoved = new Set();
let lastChecked = null;

const FIRST_PARTS = [
  { name: "description", keys: { question: "What is the item?", type: "text" } },
  { name: "amount", keys: { question: "What is the line's amount?", type: "money" } },
];

const shownIn = new WeakMap(); // each item's column, with the keys that the editor does not show
const control = (item, name) => item.querySelector(`:scope > label > [name="${name}"]`);
const partsIn = (item) => item.querySelector(".parts ul");
const keep = reporting("table-status", keepColumn);

const linesOf = (text) => text.split(/\s*\n\s*/).filter(Boolean);

function typedCategories(text) {
  const described = linesOf(text).map((line) => line.match(/^(.+?)(?:\s+=\s*(.*))?$/s).slice(1));
  return described.some(([, description]) => description)
    ? Object.fromEntries(described.map(([name, description = ""]) => [name, description]))
    : described.map(([name]) => name);
}

function edited(item) {
  const [column, value] = [shownIn.get(item), (name) => control(item, name).value.trim()];
  const parts = [...partsIn(item).children].map(edited).filter(headingOf);
  const keys = {
    ...column.keys,
    ...Object.fromEntries(["question", "type", "date_order", "equals"].map((name) => [name, value(name)])),
    many: control(item, "many").checked,
    choices: linesOf(value("choices")),
    categories: typedCategories(value("categories")),
    pattern: control(item, "pattern").value,
    rows: parts.map((part) => ({ id: part.id, name: headingOf(part), keys: part.keys })),
  };
  return { ...column, name: value("name"), keys: tidy(keys) };
}

function showType(item) {
  const [type, isPart] = [control(item, "type").value, item.parentElement !== list];
  for (const each of item.querySelectorAll(":scope > [data-types]")) each.hidden = !each.dataset.types.split(" ").includes(type);
  control(item, "many").parentElement.hidden = isPart || type === "rows" || isVerdict({ type });
  control(item, "equals").parentElement.hidden ||= isPart;
  control(item, "question").parentElement.hidden = type === "rows";
  control(item, "name").placeholder = type === "rows" ? "items" : "optional";
}

/** A part of line items is edited like a column, within its column's item. */
function addField(column, within = list) {
  const item = byId("field").content.firstElementChild.cloneNode(true);
  const types = within === list ? [...settings.types, "rows"] : settings.types.filter((type) => !isJudged({ type }));
  control(item, "type").append(...types.map((type) => new Option(TYPE_NAMES[type] ?? type, type)));
  const { question, type, pattern = "", date_order = "", equals = "", choices = [], rows = [] } = column.keys;
  const shown = { name: column.name, question, type, pattern, date_order, equals, choices: choices.join("\n") };
  shown.categories = categoriesOf(column.keys)
    .map((pair) => pair.filter(Boolean).join(" = "))
    .join("\n");
  for (const [key, value] of Object.entries(shown)) control(item, key).value = value;
  control(item, "many").checked = Boolean(column.keys.many);
  shownIn.set(item, column);
  within.append(item);
  rows.forEach((part) => addField(part, partsIn(item)));
  showType(item);
  item.addEventListener("input", () => {
    if (control(item, "type").value === "rows" && !partsIn(item).children.length) {
      FIRST_PARTS.forEach((part) => addField({ ...blankColumn(), ...part }, partsIn(item)));
      control(item, "name").value ||= "items";
    }
    showType(item);
    if (within === list) keep(edited(item));
  });
  item
    .querySelector(".parts > button")
    .addEventListener("click", () => control(addField(blankColumn(), partsIn(item)), "question").focus());
  item.querySelector("button").addEventListener("click", () => remove(item, within));
  return item;
}

function remove(item, within) {
  item.remove();
  if (within === list) {
    justRemoved.add(shownIn.get(item).id);
    keep({ ...edited(item), isRemoved: true });
  } else keep(edited(within.closest("li")));
  (within === list ? byId("add-field") : within.nextElementSibling).focus();
}

function listFields() {
  const present = allColumns().filter((column) => !column.isRemoved);
  list.replaceChildren();
  (present.length ? present : [blankColumn()]).forEach((column) => addField(column));
}

function listRemoved() {
  const offer = (column) => {
    const count = checksIn(column);
    const bringBack = () => {
      keep({ ...column, isRemoved: false });
      listFields();
      control(itemOf(column), "name").focus();
    };
    return button(bringBack, `Bring back “${headingOf(column)}”${count ? `, with ${counted(count, "check")}` : ""}`);
  };
  const removed = allColumns().filter(
    (each) => each.isRemoved && headingOf(each) && (justRemoved.has(each.id) || checksIn(each)),
  );
  byId("removed").replaceChildren(...removed.map(offer));
}

const itemOf = ({ id }) => [...list.querySelectorAll("li")].find((item) => shownIn.get(item).id === id);

/** The control that is at fault, and why. */
function mistakeIn(column, all) {
  const { question, choices, categories, pattern, rows } = column.keys;
  if (rows?.length === 0) return ["name", "Add a column to the line items."];
  if (!rows && !/[\p{L}\p{N}]/u.test(question)) return ["question", "Write what to ask."];
  if (all.find(({ name }) => name === column.name) !== column)
    return ["name", "Another column has this heading. Change one of them."];
  if (column.name.length > LONGEST_NAME) return ["name", `A heading has at most ${LONGEST_NAME} characters.`];
  if (choices?.length === 0) return ["choices", "Write the choices, one on each line."];
  if (choices?.some((each) => each.length > LONGEST_NAME)) return ["choices", `A choice has at most ${LONGEST_NAME} characters.`];
  if (categories && categoriesOf(column.keys).length < 2) return ["categories", "Write at least two categories, one on each line."];
  if (pattern === "") return ["pattern", "Write the regular expression, or choose another type."];
}

/** The server names the field in its message. */
function refusedIn({ name, keys }, message) {
  if (message.endsWith(`rename the field ${name}`))
    return ["name", "The downloaded table has a column of that name already. Choose another heading."];
  if (!message.startsWith(`field ${name}: `)) return;
  const cause = message.slice(`field ${name}: `.length);
  const at = ["pattern", "equals", "categories"].find((key) => keys[key]) ?? (keys.rows ? "name" : "question");
  return [at, sentence(cause[0].toUpperCase() + cause.slice(1))];
}

function requireNoMistake(all, mistakeOf) {
  for (const column of all) {
    const [name, words] = mistakeOf(column) ?? [];
    if (!name) continue;
    const item = itemOf(column);
    item.append(element("p", { className: "mistake error", id: "mistake", role: "alert" }, words));
    byId("columns").open = true;
    control(item, name).setAttribute("aria-describedby", "mistake");
    control(item, name).focus();
    item.scrollIntoView({ block: "nearest" });
    throw new Error(`Mend the column “${column.name}” first.`);
  }
}

function clearMistake() {
  byId("mistake")?.remove();
  list.querySelector("[aria-describedby]")?.removeAttribute("aria-describedby");
}

/** The columns, once there is no mistake in them. One that there is, is shown beside its cause. */
export async function checkedColumns() {
  const all = columns();
  if (!all.length) throw new Error("Write a question for at least one column.");
  if (toml(all) === lastChecked) return all;
  clearMistake();
  requireNoMistake(all, (column) => mistakeIn(column, all));
  for (const {
    keys: { rows = [] },
  } of all)
    requireNoMistake(rows, (part) => mistakeIn(part, rows));
  try {
    await postForJson("review/columns", { file: new Blob([toml(all)]) });
  } catch (error) {
    if (error instanceof Refused) requireNoMistake(all, (column) => refusedIn(column, error.message));
    throw error;
  }
  lastChecked = toml(all);
  return all;
}

async function use(given, done) {
  columns().forEach(({ id }) => justRemoved.add(id));
  await replaceColumns(given);
  say("table-status", done);
}

const openFile = reporting("table-status", async ({ target }) => {
  const [file] = target.files;
  target.value = "";
  await use(await postForJson("review/columns", { file }), `Opened ${file.name}.`);
});

for (const [name, given] of Object.entries(settings.ready)) {
  byId("ready").append(
    button(
      reporting("table-status", () => use(given, `These are the columns for ${name}s.`)),
      `${name[0].toUpperCase()}${name.slice(1)}s`,
    ),
  );
}
byId("add-field").addEventListener("click", () => control(addField(blankColumn()), "question").focus());
byId("open-fields").addEventListener("change", openFile);
byId("save-fields").addEventListener(
  "click",
  reporting("table-status", async () => download("fields.toml", toml(await checkedColumns()))),
);
columnChanges.addEventListener("replace", listFields);
columnChanges.addEventListener("change", listRemoved);
columnChanges.addEventListener("change", clearMistake);
listFields();
listRemoved();
