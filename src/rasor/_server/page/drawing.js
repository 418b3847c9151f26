// Some of a layout's parts as elements, and the way back from a selection in them to offsets.

import { element } from "./dom.js";

/** Each piece holds one text node, and knows its offset. Of two marks on the same words, the earlier shows. */
function pieces(text, { start, end }, all) {
  const marks = all.filter((mark) => mark.start < end && start < mark.end);
  const inside = marks.flatMap((mark) => [mark.start, mark.end]).filter((edge) => start < edge && edge < end);
  const edges = [...new Set([start, ...inside, end])].sort((one, other) => one - other);
  return edges.slice(1).map((right, index) => {
    const left = edges[index];
    const mark = marks.find((each) => each.start <= left && right <= each.end);
    const piece = element(mark ? "mark" : "span", mark && { className: mark.kind }, text.slice(left, right));
    piece.dataset.start = left;
    if (mark?.note && right === mark.end) piece.dataset.note = mark.note;
    return piece;
  });
}

function tableRow(text, row, columns, marks) {
  const [made, tag] = [element("tr"), row.table.header?.includes(row) ? "th" : "td"];
  let done = 0;
  for (const cell of row.cells) {
    const [first, after] = cell.columns.map((edge) => columns.filter((column) => column < edge).length);
    if (first > done) made.append(element("td", { colSpan: first - done }));
    made.append(element(tag, { colSpan: after - first }, ...pieces(text, cell, marks)));
    done = after;
  }
  return made;
}

export function draw(layout, first, last, marks) {
  const drawn = document.createDocumentFragment();
  let [page, table, body, columns] = [];
  for (const part of layout.parts.slice(first, last)) {
    if (page !== (page = layout.pageAt(part.start)) && page) {
      drawn.append(element("p", { className: "page small" }, `Page ${page}`));
      table = null;
    }
    if (part.table && part.table !== table) {
      columns = [...part.table.columns];
      // A long table keeps its header in sight, wherever the shown part begins.
      const header = (part.table.header ?? []).filter((row) => row.start < part.start);
      body = element("tbody", {}, ...header.map((row) => tableRow(layout.text, row, columns, marks)));
      drawn.append(element("div", { className: "scrolling" }, element("table", {}, body)));
    }
    table = part.table;
    if (table) body.append(tableRow(layout.text, part, columns, marks));
    else drawn.append(element(part.kind === "heading" ? "h3" : "p", { dir: "auto" }, ...pieces(layout.text, part, marks)));
  }
  return drawn;
}

/** The offsets of what is selected within this element, without white space at its ends; or null. */
export function selectedIn(container, text) {
  const selection = getSelection();
  if (selection.isCollapsed || !container.contains(selection.anchorNode)) return null;
  const range = selection.getRangeAt(0);
  const stretches = [...container.querySelectorAll("[data-start]")]
    .filter((piece) => range.intersectsNode(piece.firstChild))
    .map(({ firstChild: node, dataset }) => [
      Number(dataset.start) + (node === range.startContainer ? range.startOffset : 0),
      Number(dataset.start) + (node === range.endContainer ? range.endOffset : node.length),
    ])
    .filter(([start, end]) => text.slice(start, end).trim());
  if (!stretches.length) return null;
  const [start, end] = [stretches[0][0], stretches.at(-1)[1]];
  const words = text.slice(start, end);
  return { start: end - words.trimStart().length, end: start + words.trimEnd().length };
}
