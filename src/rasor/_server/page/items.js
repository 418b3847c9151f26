// A cell of line items, as a small table in the panel. Each of its answers has the number of its `row` and the id of its `part`.

import { certainty } from "./answers.js";
import { rowsOf, valueOf } from "./cells.js";
import { button, element } from "./dom.js";

export const isAt = (answer, target) => answer.row === target?.row && answer.part === target?.part;

/** `onTarget` gets the row and the part to correct, which may be of a new row. `onRemove` gets a row's number. */
export function itemsTable({ answers }, { keys: { rows: parts } }, target, onTarget, onRemove) {
  const rows = rowsOf(answers);
  if (target && !rows.has(target.row)) rows.set(target.row, new Map());
  const cell = (row, position, own, { id: part, name }) => {
    const answer = own.get(part);
    const made = button(
      () => onTarget({ row, part }),
      element("span", { className: "unseen" }, `${name} of row ${position}: `),
      answer ? valueOf(answer) : "–",
    );
    const className = !answer ? "" : answer.values ? "corrected" : certainty(answer) === "sure" ? "" : "unsure";
    return element("td", {}, Object.assign(made, { className, dir: "auto", ariaCurrent: isAt({ row, part }, target) }));
  };
  const line = ([row, own], at) => {
    const remove = Object.assign(
      button(() => onRemove(row), "×"),
      { ariaLabel: `Remove row ${at + 1}` },
    );
    return element("tr", {}, ...parts.map((part) => cell(row, at + 1, own, part)), element("td", {}, remove));
  };
  const head = element("thead", {}, element("tr", {}, ...parts.map(({ name }) => element("th", { scope: "col" }, name))));
  const table = element("table", { id: "items" }, head, element("tbody", {}, ...[...rows].map(line)));
  const add = button(() => onTarget({ row: Math.max(-1, ...answers.map(({ row }) => row)) + 1, part: parts[0].id }), "Add a row");
  return [element("div", { className: "scrolling" }, table), add];
}
