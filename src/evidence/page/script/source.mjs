// The source, with each value marked in it. Marks are drawn only near the view, so that a long table stays quick.

import { bringIntoView, DIRECTION_MARKS, element, partitionPoint } from "./dom.mjs";
import { asText, Numeral } from "./json.mjs";
import { PaperView } from "./paper.mjs";
import { isRow } from "./parts.mjs";

/** @import { Json } from "./json.mjs" */
/** @import { Part, Stretch } from "./parts.mjs" */
/** @import { Review } from "./review.mjs" */
/** @typedef {Stretch & { part?: Part }} Mark In the units of JavaScript. */
/** @typedef {Stretch & { box: HTMLElement, marks: Mark[] }} Block */

const BLOCK_LINES = 100;
/** A line this long is no row of a table. */
const PROSE_CHARACTERS = 1000;
/** With more values than this, only the doubted ones have a box on the pages. */
const BOXES = 2000;
const RIGHT_TO_LEFT = /[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC\u202A-\u202E\u2066-\u2069]/;

export class SourceView {
  /** @type {Map<Part, Mark>} */
  #marks = new Map();
  /** @type {Block[]} */
  #blocks = [];
  /** @type {Mark | undefined} What is pointed at. */
  #pointed;
  /** A landmark only says where to look. */
  #pointedAs = "chosen";
  box = element("section", { className: "source", ariaLabel: "The source's text", tabIndex: 0 });

  /**
   * @param {Review} review
   * @param {(part: Part) => void} choose Called when a mark is clicked.
   */
  constructor(review, choose) {
    this.review = review;
    this.text = review.source;
    this.choose = choose;
    this.inUnits = converter(this.text, review.offsets);
    this.paper = review.pages.length > 0 ? new PaperView(review.pages, this.text) : undefined;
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
    if (!this.text.trim()) this.box.append("There is no text to check the values against.");
    for (const part of review.parts.byKey.values()) {
      const own = this.#converted(part.passage ?? part.grounded?.near ?? part.grounded);
      const omitted = part.tasks
        .flatMap((task) => task.doubt.passages ?? [])
        .map((passage) => this.#converted(passage));
      if (own) this.#marks.set(part, own);
      for (const mark of [own, ...omitted]) if (mark) this.#add(Object.assign(mark, { part }), part);
    }
  }

  /** @type {(mark: Mark, part: Part) => void} */
  #add(mark, part) {
    for (const block of this.#blocksOf(mark)) block.marks.push(mark);
    if (part.tasks.length > 0 || this.review.parts.byKey.size <= BOXES) {
      this.paper?.draw(mark, part.tasks.length > 0 ? "doubted" : "", () => this.choose(part));
    }
  }

  /** @type {(stretch: Partial<Stretch> | undefined) => Mark | undefined} */
  #converted({ start, end } = {}) {
    return start === undefined || end === undefined
      ? undefined
      : { start: this.inUnits(start), end: this.inUnits(end) };
  }

  /** @type {(stretch: Partial<Stretch> | undefined) => string} The source's own words, as one line. */
  wording(stretch) {
    const mark = this.#converted(stretch);
    return mark ? this.text.slice(mark.start, mark.end).replace(DIRECTION_MARKS, "").replace(/\s+/g, " ").trim() : "";
  }

  /** @type {(part: Part) => void} Points at where a part's value stands now, or else at its row. */
  show(part) {
    const { review } = this;
    const landmark = this.#landmarkOf(part);
    const isSought = part.kind === "scalar" && (review.isCorrected(part) || !part.grounded);
    const isOwn = this.#marks.has(part) && !part.grounded?.near;
    const own = isSought ? this.#find(review.current(part), landmark) : isOwn ? landmark : undefined;
    this.#point(own ?? landmark, own ? "chosen" : "landmark");
  }

  /** @type {(stretch: Partial<Stretch>) => void} For a rival or a passage. */
  showPlace(stretch) {
    this.#point(this.#converted(stretch), "chosen");
  }

  reveal() {
    this.#point(this.#pointed, this.#pointedAs);
  }

  /** @type {(part: Part | undefined) => Mark | undefined} */
  #landmarkOf(part) {
    if (!part) return undefined;
    // A row that was added has its passage, but no mark.
    const own =
      this.#marks.get(part) ??
      this.#converted(part.passage) ??
      (isRow(part) ? part.children.map((child) => this.#marks.get(child)).find(Boolean) : undefined);
    return own ?? (isRow(part) ? undefined : this.#landmarkOf(part.parent));
  }

  /** @type {(value: Json | undefined, near: Mark | undefined) => Mark | undefined} What a person typed, in any case and spacing. */
  #find(value, near) {
    const words = asText(value).trim().slice(0, PROSE_CHARACTERS).split(/\s+/);
    if (!words[0] || typeof value === "boolean") return undefined;
    const [whole, fraction = ""] = words[0].replace("-", "").split(".");
    const numeral = `(?<![\\d.,])${whole.replace(/\B(?=(\d{3})+$)/g, "[.,' ]?")}${fraction ? `[.,]${fraction}0*` : "(?:[.,]0+)?"}(?![.,]?\\d)`;
    const literal = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("\\s+");
    /** @type {Mark | undefined} */
    let best;
    const from = near?.start ?? 0;
    for (const { index, 0: found } of this.text.matchAll(
      new RegExp(value instanceof Numeral ? numeral : `(?<![a-z\\d])${literal}(?![a-z\\d])`, "gi"),
    )) {
      if (best && Math.abs(index - from) >= Math.abs(best.start - from)) break;
      best = { start: index, end: index + found.length };
    }
    return best;
  }

  /** @type {(mark: Mark | undefined, className: string) => void} */
  #point(mark, className) {
    const changed = new Set([...this.#blocksOf(this.#pointed), ...this.#blocksOf(mark)]);
    [this.#pointed, this.#pointedAs] = [mark, className];
    for (const block of changed) this.#draw(block);
    const first = this.box.querySelector(".chosen, .landmark");
    if (first) bringIntoView(first, this.box);
    this.paper?.point(mark, className);
  }

  /** @type {(stretch: Stretch | undefined) => Block[]} */
  #blocksOf(stretch) {
    if (!stretch) return [];
    const blocks = this.#blocks;
    const first = partitionPoint(blocks.length, (index) => blocks[index].end <= stretch.start);
    return blocks.slice(
      first,
      partitionPoint(blocks.length, (index) => blocks[index].start < stretch.end),
    );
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
      const own = [...new Set([...marks, this.#pointed ?? { start, end: start }])].filter(
        (mark) => mark.start < at + line.length && mark.end > at,
      );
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
      if (over.length === 0) {
        holder.append(text);
        continue;
      }
      // Another click leads to the next value at the same place.
      const parts = over.flatMap((mark) => mark.part ?? []);
      const next = parts[(parts.indexOf(/** @type {Part} */ (this.#pointed?.part)) + 1) % parts.length];
      const mark = element("mark", { onclick: () => next && this.choose(next) }, text);
      mark.classList.toggle(this.#pointedAs, this.#pointed !== undefined && over.includes(this.#pointed));
      mark.classList.toggle(
        "doubted",
        parts.some((part) => part.tasks.length > 0),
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
