// The source, with each value marked in it. Marks are drawn only near the view, so that a long table stays quick.

import { element } from "./dom.mjs";

/** @import { Part, Review, Stretch } from "./review.mjs" */
/** @typedef {Stretch & { part: Part }} Mark */
/** @typedef {Stretch & { box: HTMLElement, marks: Mark[] }} Block */

const BLOCK_LINES = 100;
/** A line this long is no row of a table. */
const PROSE_CHARACTERS = 1000;
const RIGHT_TO_LEFT = /[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC\u202A-\u202E\u2066-\u2069]/;
const DIRECTION_MARKS = /[\u200E\u200F\u202A-\u202E\u2066-\u2069]/g;

export class SourceView {
  /** @type {Map<Part, Mark>} */
  #marks = new Map();
  /** @type {Block[]} */
  #blocks = [];
  /** @type {Part | undefined} */
  #chosen;
  /** @type {Part | undefined} Whose mark is kept in view. */
  #landmark;

  /**
   * @param {Review} review
   * @param {(part: Part) => void} choose Called when a mark is clicked.
   */
  constructor(review, choose) {
    this.text = review.source;
    this.choose = choose;
    this.box = element("section", { className: "source", ariaLabel: "Source", tabIndex: 0 });
    const lines = this.text.split(/(?<=\n)/);
    this.box.classList.toggle(
      "wraps",
      lines.some((line) => line.length > PROSE_CHARACTERS),
    );
    const observer = new IntersectionObserver((entries) => this.#drawSeen(entries), {
      root: this.box,
      rootMargin: "100%",
    });
    for (let first = 0, start = 0; first < lines.length; first += BLOCK_LINES) {
      const text = lines.slice(first, first + BLOCK_LINES).join("");
      const box = element("div", {}, text);
      this.#blocks.push({ start, end: start + text.length, box, marks: [] });
      this.box.append(box);
      observer.observe(box);
      start += text.length;
    }
    const inUnits = converter(this.text, review.offsets);
    for (const part of review.allParts()) {
      const { start, end } = part.grounded?.near ?? part.grounded ?? {};
      if (start === undefined || end === undefined) continue;
      const mark = { start: inUnits(start), end: inUnits(end), part };
      this.#marks.set(part, mark);
      for (const block of this.#blocksOf(mark)) block.marks.push(mark);
    }
  }

  /** @type {(part: Part) => string | undefined} The source's own words for a value. */
  wording(part) {
    const mark = this.#marks.get(part);
    return mark && this.text.slice(mark.start, mark.end);
  }

  /** @type {(part: Part) => void} */
  show(part) {
    // A value that the source lacks is to be looked for in its row.
    const inRow = part.parent?.parent?.kind === "list" ? part.parent.children : [];
    const landmark = [part, ...inRow].find((one) => this.#marks.has(one));
    const changed = [this.#chosen, landmark].flatMap((one) => this.#blocksOf(one && this.#marks.get(one)));
    [this.#chosen, this.#landmark] = [part, landmark];
    for (const mark of this.box.querySelectorAll(".landmark")) mark.classList.remove("landmark");
    for (const block of new Set(changed)) this.#draw(block);
    const mark = this.box.querySelector(".landmark")?.getBoundingClientRect();
    if (!mark) return;
    const view = this.box.getBoundingClientRect();
    if (mark.top < view.top || mark.bottom > view.bottom - 16)
      this.box.scrollTop += mark.top - view.top - view.height / 2;
    if (mark.left < view.left || mark.right > view.right) this.box.scrollLeft += mark.left - view.left - view.width / 4;
  }

  /** @type {(stretch: Stretch | undefined) => Block[]} */
  #blocksOf(stretch) {
    if (!stretch) return [];
    let [low, high] = [0, this.#blocks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#blocks[middle].end <= stretch.start) low = middle + 1;
      else high = middle;
    }
    for (high = low; high < this.#blocks.length && this.#blocks[high].start < stretch.end; ) high++;
    return this.#blocks.slice(low, high);
  }

  /** @type {(entries: IntersectionObserverEntry[]) => void} */
  #drawSeen(entries) {
    const seen = new Set(entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target));
    for (const block of this.#blocks) if (seen.has(block.box) && block.box.children.length === 0) this.#draw(block);
  }

  /** @type {(block: Block) => void} */
  #draw({ start, end, box, marks }) {
    const drawn = document.createDocumentFragment();
    let at = start;
    for (const line of this.text.slice(start, end).split(/(?<=\n)/)) {
      const own = marks.filter((mark) => mark.start < at + line.length && mark.end > at);
      // A browser would turn a row of right-to-left cells around. So each cell is set apart, at the width of its columns.
      const cells = RIGHT_TO_LEFT.test(line) ? line.split(/([ \t]{2,}|\t|\r?\n)/) : [line];
      for (const [index, cell] of cells.entries()) {
        const isApart = cells.length > 1 && index % 2 === 0;
        const holder = element(isApart ? "bdi" : "span", {});
        if (isApart && cells.length > 3)
          holder.style.cssText = `display: inline-block; width: ${cell.replace(DIRECTION_MARKS, "").length}ch`;
        this.#fill(holder, { start: at, end: at + cell.length }, own);
        drawn.append(holder);
        at += cell.length;
      }
    }
    box.replaceChildren(drawn);
  }

  /** @type {(holder: HTMLElement, stretch: Stretch, marks: Mark[]) => void} Marks may overlap, so it cuts at each edge. */
  #fill(holder, { start, end }, marks) {
    const edges = new Set([
      start,
      end,
      ...marks.flatMap((mark) => [mark.start, mark.end]).filter((edge) => start < edge && edge < end),
    ]);
    const sorted = [...edges].sort((a, b) => a - b);
    const waiting = marks.toSorted((a, b) => b.start - a.start);
    /** @type {Mark[]} */
    let over = [];
    for (const [index, from] of sorted.slice(0, -1).entries()) {
      while (waiting.length > 0 && waiting[waiting.length - 1].start <= from)
        over.push(/** @type {Mark} */ (waiting.pop()));
      over = over.filter((mark) => mark.end > from);
      const text = this.text.slice(from, sorted[index + 1]).replace(DIRECTION_MARKS, "");
      const parts = over.map((mark) => mark.part);
      if (parts.length === 0) {
        holder.append(text);
        continue;
      }
      // Another click leads to the next value at the same place.
      const position = this.#chosen ? parts.indexOf(this.#chosen) : -1;
      const mark = element("mark", { onclick: () => this.choose(parts[(position + 1) % parts.length]) }, text);
      mark.classList.toggle("chosen", position >= 0);
      mark.classList.toggle("landmark", this.#landmark !== undefined && parts.includes(this.#landmark));
      mark.classList.toggle(
        "doubted",
        parts.some((part) => part.doubt),
      );
      holder.append(mark);
    }
  }
}

/** @type {(text: string, unit: string) => (offset: number) => number} From the reply's unit to that of JavaScript. */
function converter(text, unit) {
  if (unit === "utf16" || !/[\u0080-\uFFFF]/.test(text)) return (offset) => offset;
  const places = new Uint32Array((unit === "bytes" ? 3 : 1) * text.length + 1);
  let [counted, at] = [0, 0];
  for (const character of text) {
    const code = character.codePointAt(0) ?? 0;
    counted += unit === "bytes" ? 1 + Number(code > 0x7f) + Number(code > 0x7ff) + Number(code > 0xffff) : 1;
    at += character.length;
    places[counted] = at;
  }
  return (offset) => places[offset];
}
