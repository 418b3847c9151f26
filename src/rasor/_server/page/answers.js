// How an answer's score and place are shown.

import { settings } from "./api.js";
import { valueOf } from "./cells.js";
import { isVerdict } from "./columns.js";
import { clipped, counted, element } from "./dom.js";

export const percent = (score) => (score < 0.01 ? "under 1%" : `${Math.floor(100 * score)}%`);

export const certainty = ({ score, flag }) => (score >= settings.sure && !flag ? "sure" : "unsure");

export function scoreOf(answer) {
  const words = `${certainty(answer) === "sure" ? "Sure" : "Check this"}: ${percent(answer.score)} likely`;
  return element("span", { className: "score" }, answer.flag ? `${words}; ${answer.flag}` : words);
}

const MOST_ITEMS = 6; // of a list, in a cell

/** A verdict stands above its evidence, and any other value under its words. */
export function valueParts(answer, keys) {
  const [text, value] = [clipped(answer.text), valueOf(answer)];
  const [first, second] = isVerdict(keys) ? [value, text && `“${text}”`] : [text, value];
  const below = second && value !== answer.text && element("span", { className: "small value" }, second);
  return [element("span", { dir: "auto" }, first), below].filter(Boolean);
}

const wordsOf = (question) =>
  question
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

function stateOf({ answers, isChecked, reason }, { keys }, check) {
  const why = reason.replace(/^low score(, and )?/, "").replace(/^./, "; $&");
  if (isChecked)
    return `Checked by you${wordsOf(check.question) === wordsOf(keys.question) ? "" : `, for “${check.question}”`}${why}`;
  if (keys.many || keys.rows || !answers.length) return reason && `Check this: ${reason}`;
  return `${reason ? "Check this" : "Sure"}: ${percent(answers[0].score)} likely${why}`;
}

export function cellParts(cell, column, check) {
  const { answers, isChecked, was } = cell;
  const small = (words, className = "") => element("span", { className: `small ${className}` }, words);
  const lines = column.keys.rows && new Set(answers.map(({ row }) => row)).size;
  if (lines) {
    const state = element("span", { className: "score" }, stateOf(cell, column, check));
    return [element("span", {}, counted(lines, "line")), state, ...(was === undefined ? [] : [small("Changed", "was")])];
  }
  return [
    ...answers.slice(0, MOST_ITEMS).flatMap((answer) => valueParts(answer, column.keys)),
    answers.length > MOST_ITEMS && small(`and ${answers.length - MOST_ITEMS} more`),
    !answers.length && small(column.keys.type === "yes_no" ? "not stated" : isChecked ? "absent" : "none found"),
    element("span", { className: "score" }, stateOf(cell, column, check)),
    was !== undefined && small(`Changed from ${was ? `“${was.slice(0, 100)}”` : "nothing"}`, "was"),
  ].filter(Boolean);
}

export function placeOf({ page, slide, sheet, cell, line, section }) {
  const known = Object.entries({ page, slide, sheet, cell, line }).filter(([, value]) => value);
  const parts = known.map(([name, value]) => `${name} ${value}`);
  return [...parts, ...(section?.length ? [`under “${section.at(-1)}”`] : [])].join(", ");
}

/** Each path with as many of its folders as tell it from the others, and at least one. */
export function shortNames(paths) {
  const ending = (path, count) => path.split(/[\\/]/).slice(-count).join("/");
  const distinct = [...new Set(paths)];
  const name = (path, count = 2) =>
    count < 99 && distinct.some((other) => other !== path && ending(other, count) === ending(path, count))
      ? name(path, count + 1)
      : ending(path, count);
  return new Map(distinct.map((path) => [path, name(path)]));
}

for (const legend of document.querySelectorAll(".legend")) {
  legend.textContent = `A score is the chance that the answer is right. Check those under ${percent(settings.sure)}.`;
}
