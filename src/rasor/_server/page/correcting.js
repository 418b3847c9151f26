// The panel beside a document, in which one of its cells is checked or corrected.

import { cellParts, certainty, percent, placeOf, scoreOf, valueParts } from "./answers.js";
import { cellOf, overlap, rowsOf, valueOf } from "./cells.js";
import { checkOf, itemOf, keepCheck, readValue } from "./checks.js";
import { byName, categoriesOf, columns, isJudged, isVerdict, keysFor } from "./columns.js";
import { atDesk, sourceOf } from "./desk.js";
import { button, byId, clipped, counted, element, reporting, say, sentence } from "./dom.js";
import { isAt, itemsTable } from "./items.js";
import { view } from "./viewer.js";

const MOST_OPTIONS = 5;
const PAUSE = 150; // milliseconds in typing or selecting, after which the words are read

const HINTS = {
  yes_no: "To quote other evidence, first select its words. Or type yes or no",
  category: "To quote other evidence, first select its words. Or type the category",
  clause: "Or select some words of the right clause, or type its number or title",
};

let open = null;

/** Nothing can be vouched for before it is on the screen. */
const acting = (act) => reporting("value-status", (...given) => open?.text !== undefined && act(open, ...given));

/**
 * `onDone` gets the checks that an action replaced, each with its column, and whether the cell is now settled.
 * Of line items, `target` is the one to correct.
 */
export async function correct(file, column, onDone, onChoose, target) {
  const cells = new Map(
    columns()
      .map((each) => [each, cellOf(file, each)])
      .filter(([, cell]) => cell),
  );
  const cell = cellOf(file, column) ?? { answers: [], reason: "" };
  const own = (open = { file, column, cell, cells, onDone, target, keys: keysFor(target ?? {}, column) });
  const kindOf = (answer) =>
    target && !isAt(answer, target)
      ? "faint"
      : answer.values
        ? "checked"
        : cell.reason && !column.keys.rows
          ? "unsure"
          : certainty(answer);
  const others = [...cells].filter(([{ id }]) => id !== column.id);
  const marks = [
    ...cell.answers
      .map((answer) => ({ ...answer, kind: kindOf(answer) }))
      .sort((one, other) => (one.kind === "faint") - (other.kind === "faint")),
    ...others.flatMap(([, { answers }]) => answers.map((answer) => ({ ...answer, kind: "faint" }))),
  ];
  const place = cell.answers.length ? placeOf(cell.answers[0]) : "";
  const shown = view({ title: file.name, place, source: sourceOf(file), marks, onSelect: (selected) => choose({ selected }) });
  byId("viewer").lastCell = { file, column };
  drawPanel(own, onChoose);
  byId("document").focus({ preventScroll: true });
  own.text = await shown;
  if (open === own && own.text !== undefined && !column.keys.many && !column.keys.rows) await drawOptions(own).catch(() => {});
  return open === own;
}

function drawPanel(own, onChoose) {
  const { file, column, cell, cells, target } = own;
  const { many, question, rows } = column.keys;
  byId("cell-name").textContent = column.name;
  byId("cell-question").textContent = question === column.name ? "" : question;
  const parts = cellParts(cell, column, checkOf(file, column));
  byId("cell-value").className = cell.isChecked ? "corrected" : cell.reason ? "unsure" : "sure";
  byId("cell-value").replaceChildren(
    ...(many && cell.answers.length ? [element("ul", {}, ...cell.answers.map(listItem))] : parts),
  );
  if (rows) {
    const onTarget = (chosen) => correct(file, column, own.onDone, onChoose, chosen);
    const onRemove = acting((_, row) => keepLines(own, (answer) => answer.row !== row));
    byId("cell-value").append(...itemsTable(cell, column, target, onTarget, onRemove));
  }
  byId("valuing").hidden = !own.keys;
  byId("empty-part").hidden = !(target && cell.answers.some((answer) => isAt(answer, target)));
  byId("confirm").firstChild.textContent = many || rows ? "All these are right, and there are no more" : "It is right";
  byId("confirm").hidden = !cell.answers.length;
  byId("absent").hidden = Boolean(target);
  byId("absent").ariaKeyShortcuts = cell.answers.length ? "N" : "N Enter";
  byId("undo").hidden = !checkOf(file, column);
  byId("use-value").firstChild.textContent = many ? "Add it to the list" : "Use this value";
  byId("value").value = "";
  byId("value-hint").textContent = HINTS[column.keys.type] ?? "Or select the right words, or type the value";
  byId("value-names").replaceChildren(...categoriesOf(column.keys).map(([name]) => new Option(name)));
  byId("options").replaceChildren();
  say("value-status", "");
  showChosen(false);
  const entry = ([each, { answers, isChecked, reason }]) => {
    const value = element(
      "span",
      { dir: "auto" },
      each.keys.rows ? counted(rowsOf(answers).size, "line") : clipped(answers.map(valueOf).join(", "), 80) || "nothing",
    );
    const state = element("span", { className: "score" }, isChecked ? "checked" : reason ? "check this" : "");
    const made = button(() => onChoose(each), element("span", { className: "small" }, each.name), value, state);
    return element(
      "li",
      {},
      Object.assign(made, { className: isChecked ? "corrected" : reason ? "unsure" : "", ariaCurrent: each.id === column.id }),
    );
  };
  byId("row").hidden = cells.size < 2;
  byId("row-cells").replaceChildren(...[...cells].map(entry));
}

/** Enter takes the chosen words, once there are any. */
function showChosen(isChosen) {
  byId("use-value").disabled = !isChosen;
  byId("use-value").ariaKeyShortcuts = isChosen ? "Enter" : null;
  byId("confirm").ariaKeyShortcuts = isChosen ? null : "Enter";
  if (isChosen) byId("absent").ariaKeyShortcuts = "N";
}

function listItem(answer) {
  const judge = (label, isRight) => {
    const judged = acting((own) => judgeItem(own, answer, isRight));
    return Object.assign(button(judged, label), { ariaLabel: `${label}: ${answer.text}` });
  };
  const state = answer.values ? element("span", { className: "score" }, "Checked by you") : scoreOf(answer);
  const about = element("div", { className: answer.values ? "corrected" : certainty(answer) }, ...valueParts(answer), state);
  return element("li", {}, about, !answer.values && judge("Right", true), judge("Remove", false));
}

async function drawOptions(own) {
  const { file, column, cell } = own;
  const best = await (await atDesk("options", { document: file.id, fields: byName(columns()), name: column.name })).json();
  if (open !== own) return;
  const isNew = (answer) => !cell.answers.some((each) => valueOf(each) === valueOf(answer));
  const others = column.keys.type === "yes_no" ? best : best.filter(isNew); // so that yes is always 1, and no 2
  const option = (answer, rank) => {
    const about = [percent(answer.score), answer.page && `page ${answer.page}`].filter(Boolean).join(", ");
    const made = button(
      acting(() => (isVerdict(own.keys) && own.words?.selected ? useWords(own, { ...own.words, typed: valueOf(answer) }) : use(own, answer))),
      ...valueParts(answer, own.keys),
      element("span", { className: "small" }, about),
    );
    return element("li", {}, Object.assign(made, { ariaKeyShortcuts: `${rank + 1}` }));
  };
  byId("options").replaceChildren(...others.slice(0, MOST_OPTIONS).map(option));
}

function keep(own, verdicts, isSettled = true) {
  const { file, text } = own;
  const replaced = verdicts.map(([column]) => [column, checkOf(file, column)]);
  const writes = verdicts.map(([column, verdict]) => keepCheck(file, column, verdict, text));
  own.text = undefined;
  own.onDone({ file, column: own.column, replaced, text }, isSettled);
  return reporting(byId("viewer").open ? "viewer-status" : "table-status", () => Promise.all(writes))();
}

const lacksValue = ({ value, flag }) => Boolean(flag) && (value ?? null) === null;

const allOf = ({ answers }, column) => ({
  items: answers.map((answer) => itemOf(answer, column)),
  parts: column.keys.rows?.map(({ id }) => id),
});

/** The other answers stay as they were, checked or not. So do those of a part that the column no longer has. */
function keepLines(own, stays, added = []) {
  const { items = own.cell.answers, isWhole = false, parts } = checkOf(own.file, own.column) ?? {};
  const verdict = { items: [...items.filter(stays), ...added], isWhole: isWhole && items.length > 0, parts: parts ?? [] };
  return keep(own, [[own.column, verdict]], false);
}

/** Words that are no value of the type are kept only if the visitor insists. */
function requireValue(own, answer) {
  if (lacksValue(answer) && isJudged(own.keys)) throw new Error(whyNoValue(answer, own.keys));
  if (!lacksValue(answer) || own.warnedOf === answer.text) return;
  own.warnedOf = answer.text;
  throw new Error(`${whyNoValue(answer, own.keys ?? keysFor(answer, own.column))} Choose it again to keep just the words.`);
}

const whyNoValue = ({ text, flag }, keys) =>
  isJudged(keys)
    ? sentence(flag[0].toUpperCase() + flag.slice(1))
    : `“${text.slice(0, 100)}”: ${sentence(flag)} Type the value${keys.type === "date" ? ", such as 2031-04-03" : ""}.`;

/** The other items stay as they were, checked or not. */
function judgeItem(own, answer, isRight) {
  const { file, column } = own;
  const { items = [], rejected = [], isWhole = false } = checkOf(file, column) ?? {};
  const isOther = (each) => !overlap(each, answer) && (each.start < each.end || each.text !== answer.text);
  const verdict = { items: items.filter(isOther), rejected: rejected.filter(isOther), isWhole };
  if (isRight) verdict.items = [...verdict.items, itemOf(answer, column)].sort((one, other) => one.start - other.start);
  else verdict.rejected.push({ start: answer.start, end: answer.end });
  return keep(own, [[column, verdict]], false);
}

function use(own, answer) {
  requireValue(own, answer);
  if (own.target) return keepLines(own, (each) => !isAt(each, own.target), [itemOf({ ...answer, ...own.target }, own.column)]);
  if (own.column.keys.many) return judgeItem(own, answer, true);
  return keep(own, [[own.column, allOf({ answers: [answer] }, own.column)]]);
}

function choose(words) {
  const own = open;
  if (!own.keys) return say("viewer-status", "First choose the cell of the line that you want to correct.");
  own.words = words;
  showChosen(Boolean(words.typed?.trim() ?? words.selected));
  clearTimeout(own.timer);
  if (byId("use-value").disabled) return say("value-status", "");
  own.timer = setTimeout(
    reporting("value-status", () => preview(own, words)),
    PAUSE,
  );
}

/** Words that are selected alone are other evidence for the verdict that the cell has. */
function meantBy({ file, keys, cell: { answers } }, { typed, selected }) {
  const standing = isVerdict(keys) && answers.length ? valueOf(answers[0]) : undefined;
  return readValue(file, keys, { selected, typed: typed ?? standing });
}

async function preview(own, words) {
  const answer = await meantBy(own, words);
  if (open !== own || own.words !== words || own.warnedOf === answer.text) return;
  if (isVerdict(own.keys)) {
    if (lacksValue(answer)) return say("value-status", whyNoValue(answer, own.keys));
    return say("value-status", `It is ${valueOf(answer)}${answer.text && `, because of “${clipped(answer.text)}”`}.`);
  }
  if (words.typed === undefined && !isJudged(own.keys)) byId("value").value = valueOf(answer).replace(/\s+/g, " ");
  const read =
    valueOf(answer) === answer.text
      ? `“${clipped(answer.text)}”`
      : `“${clipped(answer.text)}” is read as ${valueOf(answer)}`;
  if (lacksValue(answer)) say("value-status", whyNoValue(answer, own.keys ?? keysFor(answer, own.column)), true);
  else say("value-status", answer.start < answer.end ? `${read}.` : `${read}. The document does not state it.`);
}

async function useWords(own, words) {
  const answer = await meantBy(own, words);
  if (open === own && own.text !== undefined) await use(own, { ...answer, typed: words.typed });
}

const useChosen = acting((own) => !byId("use-value").disabled && useWords(own, own.words));

const confirm = acting((own) => {
  if (!own.cell.isChecked)
    own.cell.answers
      .filter(lacksValue)
      .slice(0, 1)
      .forEach((answer) => requireValue(own, answer));
  return keep(own, [[own.column, allOf(own.cell, own.column)]]);
});

/** As the panel shows them. Lists, line items and words that have no value need a look of their own. */
const confirmRow = acting((own) => {
  const isPlain = ([column, cell]) => !cell.isChecked && !column.keys.many && !column.keys.rows && !cell.answers.some(lacksValue);
  return keep(
    own,
    [...own.cells].filter(isPlain).map(([column, cell]) => [column, allOf(cell, column)]),
  );
});

byId("value").addEventListener("input", ({ target }) => choose({ selected: open.words?.selected, typed: target.value }));
byId("valuing").addEventListener("submit", (event) => {
  event.preventDefault();
  useChosen();
});
byId("confirm").addEventListener("click", confirm);
byId("confirm-row").addEventListener("click", confirmRow);
byId("absent").addEventListener(
  "click",
  acting((own) => keep(own, [[own.column, allOf({ answers: [] }, own.column)]])),
);
byId("empty-part").addEventListener(
  "click",
  acting((own) => keepLines(own, (answer) => !isAt(answer, own.target))),
);
byId("undo").addEventListener(
  "click",
  acting((own) => keep(own, [[own.column, null]])),
);
