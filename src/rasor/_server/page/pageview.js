// A document's own pages, one at a time, with boxes on its words. Offsets count UTF-16 units.

import { byId, element } from "./dom.js";

const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3, 4];
const LEAST_WIDTH = 640; // a narrower page cannot be read
const WIDTH_STEP = 400;
const MOST_WIDTH = 4000;
const REACH = 0.01; // of the page's width: a click so near a word is on it
const TOP_SHARE = 0.85; // of the view: a box within it is shown with the top of its page
const TRAILING = /[,;:]+$/;

let zoom = 1; // it stays from one document to the next

const shownWidth = () => zoom * Math.max(LEAST_WIDTH, byId("document").offsetWidth - 20);

export const pictureWidth = () => Math.min(MOST_WIDTH, WIDTH_STEP * Math.ceil((shownWidth() * devicePixelRatio) / WIDTH_STEP));

export class PageView {
  /** `sizes` are those of the pages, in the units of the boxes. */
  constructor(sheet, layout, source, sizes, onSelect) {
    Object.assign(this, { sheet, layout, source, sizes, onSelect, marks: [], words: [], page: 1 });
    this.canvas = element("canvas", { role: "img", ariaLabel: "The page. “Text” shows its words." });
    this.boxes = element("div");
    this.paper = element("div", { className: "paper" }, this.canvas, this.boxes);
    this.paper.addEventListener("pointerdown", (event) => this.#press(event));
    this.paper.addEventListener("pointermove", (event) => this.#drag(event));
    this.paper.addEventListener("pointerup", () => this.#release());
    this.paper.addEventListener("pointercancel", () => this.#choose((this.dragged = null)));
  }

  /** Brings the first mark into view. */
  async show(marks) {
    const [first] = (this.marks = marks).filter(({ kind }) => kind !== "faint");
    const page = first ? (first.boxes?.[0]?.[0] ?? this.layout.pageAt(first.start) ?? 1) : this.page;
    this.chosen = null;
    if (await this.#turnTo(page)) this.#reveal();
  }

  async turn(by) {
    const page = this.page + by;
    if (page < 1 || page > this.sizes.length || !(await this.#turnTo(page))) return;
    this.#reveal();
  }

  async zoomBy(steps) {
    zoom = ZOOMS[ZOOMS.indexOf(zoom) + steps] ?? zoom;
    if (await this.#turnTo(this.page)) this.#reveal();
  }

  /** False if something else has been asked for meanwhile. */
  async #turnTo(page) {
    const turn = (this.latest = {});
    const picture = this.source.picture(page, pictureWidth()).then(createImageBitmap);
    const [bitmap, words] = await Promise.all([picture, this.source.words(page)]);
    if (turn !== this.latest) return false;
    const { toUnits } = this.layout;
    this.page = page;
    this.words = words.map(([start, end, ...sides]) => ({ start: toUnits(start), end: toUnits(end), sides }));
    Object.assign(this.canvas, { width: bitmap.width, height: bitmap.height }).getContext("2d").drawImage(bitmap, 0, 0);
    bitmap.close();
    Object.assign(this.paper.style, { width: `${shownWidth()}px`, aspectRatio: this.sizes[page - 1].join(" / ") });
    if (!this.paper.isConnected) this.sheet.replaceChildren(this.paper);
    byId("page-number").textContent = `Page ${page} of ${this.sizes.length}`;
    byId("zoom").textContent = `${100 * zoom}%`;
    this.#drawBoxes();
    return true;
  }

  stop() {
    this.latest = null;
  }

  #reveal() {
    const box = this.boxes.querySelector(":not(.faint)");
    box?.scrollIntoView({ block: "center", inline: "center" });
    if (!box || box.offsetTop + box.offsetHeight < TOP_SHARE * this.sheet.clientHeight) this.sheet.scrollTop = 0;
  }

  #sidesOf({ boxes, start, end }) {
    if (boxes?.length) return boxes.filter(([page]) => page === this.page).map(([, ...sides]) => sides);
    return this.words.filter((word) => word.start < end && start < word.end).map(({ sides }) => sides);
  }

  #drawBoxes() {
    const [width, height] = this.sizes[this.page - 1];
    const box = ([left, top, right, bottom], { kind }) => {
      const made = element("div", { className: `box ${kind}` });
      const shares = { left: left / width, top: top / height, width: (right - left) / width, height: (bottom - top) / height };
      for (const [side, share] of Object.entries(shares)) made.style[side] = `${100 * share}%`;
      return made;
    };
    const marks = this.chosen
      ? [{ ...this.chosen, kind: "found" }, ...this.marks.filter(({ kind }) => kind !== "found")]
      : this.marks;
    this.boxes.replaceChildren(...marks.flatMap((mark) => this.#sidesOf(mark).map((sides) => box(sides, mark))));
  }

  #wordAt({ clientX, clientY }) {
    const [[width, height], shown] = [this.sizes[this.page - 1], this.paper.getBoundingClientRect()];
    const [x, y] = [((clientX - shown.left) * width) / shown.width, ((clientY - shown.top) * height) / shown.height];
    let [nearest, least] = [null, REACH * width];
    for (const word of this.words) {
      const [left, top, right, bottom] = word.sides;
      const distance = Math.hypot(Math.max(left - x, x - right, 0), Math.max(top - y, y - bottom, 0));
      if (distance < least) [nearest, least] = [word, distance];
    }
    return nearest;
  }

  #choose(word) {
    const { anchor } = this;
    this.chosen = word && { start: Math.min(anchor.start, word.start), end: Math.max(anchor.end, word.end) };
    this.#drawBoxes();
  }

  /** With Shift, the selection reaches from the last word to this one. */
  #press(event) {
    if (event.button || !(this.dragged = this.#wordAt(event))) return;
    if (!(event.shiftKey && this.anchor)) this.anchor = this.dragged;
    this.paper.setPointerCapture(event.pointerId);
    this.#choose(this.dragged);
  }

  #drag(event) {
    const word = this.dragged && this.#wordAt(event);
    if (word && word !== this.dragged) this.#choose((this.dragged = word));
  }

  #release() {
    if (!this.dragged) return;
    const { start, end } = this.chosen;
    this.dragged = null;
    this.onSelect({ start, end: start + (this.layout.text.slice(start, end).replace(TRAILING, "").length || end - start) });
  }
}
