// A document as rasor read it: its headings, paragraphs and tables. Offsets count UTF-16 units.

import { button } from "./dom.js";
import { draw, selectedIn } from "./drawing.js";

const PARTS_AT_A_TIME = 200;

export class TextView {
  constructor(sheet, layout) {
    Object.assign(this, { sheet, layout, first: 0, last: 0 });
  }

  /** Brings the first mark into view. */
  show(marks) {
    const part = this.layout.partAt(marks[0]?.start ?? 0);
    Object.assign(this, { marks, first: Math.max(0, part - PARTS_AT_A_TIME), last: part + PARTS_AT_A_TIME });
    this.#draw();
    this.sheet.scrollTop = 0;
    const kind = marks[0]?.kind;
    if (kind !== "faint") this.sheet.querySelector(`mark.${kind}`)?.scrollIntoView({ block: "center", inline: "center" });
  }

  selected = () => selectedIn(this.sheet, this.layout.text);

  #draw() {
    const { sheet, layout, first, last } = this;
    sheet.replaceChildren(draw(layout, first, last, this.marks));
    if (first) sheet.prepend(button(() => this.#readOn({ first: Math.max(0, first - PARTS_AT_A_TIME) }), "Show earlier text"));
    if (last < layout.parts.length) sheet.append(button(() => this.#readOn({ last: last + PARTS_AT_A_TIME }), "Show later text"));
  }

  #readOn(range) {
    const { sheet } = this;
    const [top, height] = [sheet.scrollTop, sheet.scrollHeight];
    Object.assign(this, range);
    this.#draw();
    sheet.scrollTop = top + ("first" in range ? sheet.scrollHeight - height : 0);
    sheet.focus({ preventScroll: true });
  }
}
