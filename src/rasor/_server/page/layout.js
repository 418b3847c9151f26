// A document from the server, as a list of parts to show. Offsets here count UTF-16 units, as JavaScript's strings do.

const HAS_WORDS = /[\p{L}\p{N}]/u;
const LONGEST_PLAIN_PART = 3000;
const MOST_HEADER_ROWS = 5;

/** How many of these rising numbers are under the limit. */
function countUnder(numbers, limit) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = numbers[middle] < limit ? [middle + 1, high] : [low, middle];
  }
  return low;
}

export class Layout {
  constructor({ text, blocks, pages }) {
    this.text = text;
    this.wideUnits = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), (match) => match.index);
    this.widePoints = this.wideUnits.map((unit, before) => unit - before);
    this.pages = pages.map(([offset, page]) => [this.toUnits(offset), page]);
    this.blocks = blocks.map((block) => ({ ...block, start: this.toUnits(block.start), end: this.toUnits(block.end) }));
    this.parts = [];
    for (const block of this.blocks) if (block.start < block.end) this.#add(block);
    this.#addPlain(text.length);
  }

  toUnits = (offset) => offset + countUnder(this.widePoints, offset);

  toPoints = (offset) => offset - countUnder(this.wideUnits, offset);

  pageAt = (offset) => this.pages.findLast(([start]) => start <= offset)?.[1] || null;

  partAt = (offset) =>
    Math.max(
      0,
      this.parts.findLastIndex((part) => part.start <= offset),
    );

  #add(block) {
    const { kind, start, end, row } = block;
    if (row === null || this.parts.at(-1)?.row !== row) {
      this.#addPlain(start);
      this.parts.push({ kind, start, end, row, cells: [], table: kind === "cell" ? this.#tableFor(block) : null });
    }
    const part = Object.assign(this.parts.at(-1), { end });
    if (!part.table) return;
    const next = part.cells.at(-1)?.columns[1] ?? 0; // an older index knows no columns
    const cell = { start, end, columns: block.columns ?? [next, next + 1] };
    const { rows, columns } = part.table;
    if (!part.cells.length) rows.push(part);
    part.cells.push(cell);
    columns.add(cell.columns[0]);
    if (block.has_headings) part.table.header ??= rows.slice(0, Math.min(rows.length - 1, MOST_HEADER_ROWS));
  }

  #tableFor({ start }) {
    const last = this.parts.at(-1);
    const goesOn = last?.table && !/\n\s*\n/.test(this.text.slice(last.end, start));
    return goesOn ? last.table : { rows: [], columns: new Set(), header: null };
  }

  /** What no block covers is shown too, unless it is only markup, such as a table's rules. */
  #addPlain(until) {
    for (let start = this.parts.at(-1)?.end ?? 0, end; start < until; start = end) {
      const reach = start + LONGEST_PLAIN_PART;
      end = until <= reach ? until : Math.min(until, this.text.indexOf("\n", reach) + 1 || until);
      if (HAS_WORDS.test(this.text.slice(start, end))) this.parts.push({ kind: "paragraph", start, end });
    }
  }
}
