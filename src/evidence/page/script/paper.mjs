// The images of a document's pages, with boxes where its values stand.

import { bringIntoView, element, partitionPoint } from "./dom.mjs";

/** @import { Stretch } from "./parts.mjs" */
/** @import { Sheet } from "./review.mjs" */

/** A word is its start, its end, and its left, top, right and bottom in thousandths of the page. */
const NUMBERS_PER_WORD = 6;
const ZOOMS = ["100%", "150%", "220%"];

export class PaperView {
  #zoom = 0;
  #sheets = element("div", {});
  box = element("section", { className: "paper", ariaLabel: "The pages", tabIndex: 0 }, this.#sheets);

  /**
   * @param {Sheet[]} pages
   * @param {string} text
   */
  constructor(pages, text) {
    this.text = text;
    this.pages = pages.map(({ image, words }, index) => {
      const picture = image
        ? element("img", { src: image, alt: `Page ${index + 1}` })
        : element("p", {}, `Page ${index + 1} has no image.`);
      return { words: image ? words : [], figure: this.#sheets.appendChild(element("figure", {}, picture)) };
    });
    // Until then the pages have no height.
    const images = Array.from(this.box.querySelectorAll("img"));
    this.loaded = Promise.all(
      images.map((image) => new Promise((done) => Object.assign(image, { onload: done, onerror: done }))),
    );
  }

  zoom() {
    this.#zoom = (this.#zoom + 1) % ZOOMS.length;
    this.#sheets.style.width = ZOOMS[this.#zoom];
    this.reveal();
  }

  /** @type {(stretch: Stretch, className: string, onclick?: () => void) => void} One box for each line that it covers. */
  draw({ start, end }, className, onclick) {
    for (const { words, figure } of this.pages) {
      if (!(words[0] < end && words[words.length - NUMBERS_PER_WORD + 1] > start)) continue;
      /** @type {number[][]} */
      const lines = [];
      const first =
        NUMBERS_PER_WORD *
        partitionPoint(words.length / NUMBERS_PER_WORD, (index) => words[NUMBERS_PER_WORD * index + 1] <= start);
      for (let at = first; words[at] < end; at += NUMBERS_PER_WORD) {
        const sides = words.slice(at + 2, at + NUMBERS_PER_WORD);
        const startsLine = at === first || this.text.slice(words[at - NUMBERS_PER_WORD + 1], words[at]).includes("\n");
        const line = (startsLine ? undefined : lines.pop()) ?? sides;
        lines.push(sides.map((side, index) => (index < 2 ? Math.min : Math.max)(side, line[index])));
      }
      for (const [left, top, right, bottom] of lines) {
        const box = figure.appendChild(element("span", { className, onclick }));
        box.style.inset = [top, 1000 - right, 1000 - bottom, left].map((side) => `${side / 10}%`).join(" ");
      }
    }
  }

  /** @type {(stretch: Stretch | undefined, className: string) => void} */
  point(stretch, className) {
    for (const old of this.box.querySelectorAll(".chosen, .landmark")) old.remove();
    if (stretch) this.draw(stretch, className);
    this.reveal();
  }

  async reveal() {
    await this.loaded;
    const box = this.box.querySelector(".chosen, .landmark");
    if (box) bringIntoView(box, this.box);
  }
}
