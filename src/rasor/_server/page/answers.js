// How an answer's score and place are shown.

import { settings } from "./api.js";
import { element } from "./dom.js";

const percent = (score) => (score < 0.01 ? "under 1%" : `${Math.floor(100 * score)}%`);

export const certainty = ({ score, flag }) => (score >= settings.sure && !flag ? "sure" : "unsure");

export function scoreOf(answer) {
  const words = `${certainty(answer) === "sure" ? "Sure" : "Check this"}: ${percent(answer.score)} likely`;
  return element("span", { className: "score" }, answer.flag ? `${words}; ${answer.flag}` : words);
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
