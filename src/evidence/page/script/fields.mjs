// The values as cards: one for each row, and one for all that stands outside rows. Doubted cards come first.

import { button, element, quote } from "./dom.mjs";
import { asText, toJson } from "./json.mjs";

/** @import { Json } from "./json.mjs" */
/** @import { Part, Review } from "./review.mjs" */
/** @import { SourceView } from "./source.mjs" */
/** @typedef {{ head: Part, fields: Part[], doubt: number, box?: HTMLElement }} Card */

const CARDS_AT_ONCE = 100;

/** @type {Record<string, string>} */
const REASONS = {
  missing: "The source does not have this value.",
  out_of_place: "The source has this value only in another row.",
  repeated: "This row may have been given twice.",
  unlikely: "The model was not sure of this value.",
};

/** @type {(part: Part | undefined, head?: Part) => string[]} The names that lead to a part. */
const namesOf = (part, head) => (part?.parent && part !== head ? [...namesOf(part.parent, head), part.name] : []);

export class FieldsView {
  /** @type {Card[]} */
  #cards = [];
  /** @type {Map<Part, Card>} */
  #cardOf = new Map();
  /** @type {Map<Part, { focus: HTMLElement, refresh: () => void }>} */
  #controls = new Map();
  #more = button("Show more", () => this.#showMore());

  /**
   * @param {Review} review
   * @param {SourceView} source
   * @param {() => void} changed
   */
  constructor(review, source, changed) {
    this.review = review;
    this.source = source;
    this.changed = changed;
    this.box = element("section", { className: "fields", ariaLabel: "Values" });
    const { error, warnings = [] } = review.reply;
    if (error) this.box.append(element("h2", { className: "refused" }, `Refused: ${error.type}`));
    for (const { loc, msg } of (error?.detail ?? warnings).slice(0, 20))
      this.box.append(element("p", { className: "note" }, quote(loc.slice(1).join(" › ")), " ", msg));
    this.#collect(review.root);
    this.#cards.sort((a, b) => b.doubt - a.doubt);
    this.box.append(this.#more);
    this.#showMore();
  }

  /** @type {(part: Part, card?: Card) => void} */
  #collect(part, outer) {
    let card = outer;
    if (
      !card ||
      part.kind === "list" ||
      part.parent?.kind === "list" ||
      part.isOffered ||
      (part.kind === "object" && (part.doubt || part.node?.entries))
    ) {
      card = { head: part, fields: [], doubt: 0 };
      this.#cards.push(card);
    }
    this.#cardOf.set(part, card);
    card.doubt = Math.max(card.doubt, part.doubt?.doubt ?? 0);
    if (part.kind === "scalar") card.fields.push(part);
    for (const child of part.children) this.#collect(child, card);
  }

  #showMore() {
    const hidden = this.#cards.filter((card) => !card.box);
    for (const card of hidden.slice(0, CARDS_AT_ONCE)) this.#more.before(this.#drawCard(card));
    this.#more.hidden = hidden.length <= CARDS_AT_ONCE;
  }

  /** @type {(part: Part) => void} */
  goTo(part) {
    const card = this.#cardOf.get(part);
    if (card && !card.box) this.#more.before(this.#drawCard(card));
    this.#controls.get(part)?.focus.focus();
  }

  /** The doubts that are not settled, the highest first. */
  openDoubts() {
    const open = [...this.#cardOf.keys()].filter((part) => this.review.isOpen(part));
    return open.sort((a, b) => (b.doubt?.doubt ?? 0) - (a.doubt?.doubt ?? 0));
  }

  /** @type {(part: Part) => void} */
  #settled(part) {
    this.#refresh(part);
    this.changed();
  }

  /** @type {(part: Part) => void} */
  #refresh(part) {
    this.#controls.get(part)?.refresh();
    for (const child of part.children) this.#refresh(child);
  }

  /** @type {(card: Card) => HTMLElement} */
  #drawCard(card) {
    const { head, fields } = card;
    const title = element("h2", {}, quote(namesOf(head).join(" › ") || "The document"));
    const box = element("article", {}, title);
    card.box = box;
    const isRow =
      head.isOffered ||
      (head.parent?.kind === "list" && !head.parent.node?.prefix?.includes(/** @type {never} */ (head.node)));
    const toggle = button("", () => {
      this.review.setRemoved(head, !this.review.isRemoved(head));
      this.#settled(head);
    });
    if (isRow || (head.parent && head.kind !== "scalar" && head.doubt)) title.append(toggle);
    const why = element("div", { className: "why" });
    if (head.kind !== "scalar" || head.isOffered) box.append(why);
    for (const field of fields) box.append(this.#drawField(field, namesOf(field, head).join(" › ") || "value"));
    if (head.kind === "list" ? head.node?.item !== null : head.node?.entries) box.append(this.#drawAdder(head, box));
    box.hidden = box.children.length === 2 && fields.length === 0 && head.kind === "object" && !head.doubt && !isRow;

    const own = this.#controls.get(head);
    if (head.doubt && (head.kind !== "scalar" || head.isOffered)) why.append(...this.#explain(head));
    const refresh = () => {
      own?.refresh();
      const isRemoved = this.review.isRemoved(head);
      toggle.textContent = isRemoved ? (head.isOffered ? "Take it" : "Put back") : "Remove";
      box.classList.toggle("removed", this.review.isLeftOut(head));
      why.classList.toggle("open", this.review.isOpen(head));
      // A rival that is taken for a whole object or list stands in place of its fields.
      box.classList.toggle("replaced", head.kind !== "scalar" && head.key in this.review.edits.values);
    };
    this.#controls.set(head, {
      focus:
        why.querySelector("button") ??
        own?.focus ??
        box.querySelector("textarea, select") ??
        box.querySelector("button") ??
        box,
      refresh,
    });
    refresh();
    return box;
  }

  /** @type {(holder: Part, box: HTMLElement) => HTMLElement} */
  #drawAdder(holder, box) {
    const name = element("input", {
      ariaLabel: "The new entry's name",
      placeholder: "name",
      hidden: holder.kind === "list",
    });
    const add = () => {
      const wanted = holder.kind === "list" ? "added" : name.value.trim();
      if (holder.kind !== "list" && (!wanted || holder.children.some((child) => child.name === wanted)))
        return name.focus();
      const [part, known] = [this.review.add(holder, wanted), this.#cards.length];
      if (!part) return;
      this.#collect(part);
      box.after(...this.#cards.slice(known).map((card) => this.#drawCard(card)));
      this.goTo(part);
      this.changed();
    };
    return element("p", {}, name, button(holder.kind === "list" ? "Add a row" : "Add an entry", add));
  }

  /** @type {(part: Part, label: string) => HTMLElement} */
  #drawField(part, label) {
    const { review } = this;
    const known = review.plan.optionsOf(part.node, part.given);
    /** @type {Json[] | undefined} */
    const options = known && [
      ...new Map([null, ...known, part.given ?? null].map((option) => [toJson(option), option])).values(),
    ];
    const input = options
      ? element("select", {}, ...options.map((option) => element("option", {}, asText(option))))
      : element("textarea", { rows: 1, dir: "auto", spellcheck: false });
    const [state, fault] = [element("small", {}), element("p", { className: "fault", role: "alert" })];
    const box = element(
      "div",
      { className: "field" },
      element("label", { title: part.node?.description ?? "" }, quote(label), state, input),
      fault,
    );
    const why = element("div", { className: "why" }, ...(part.isOffered ? [] : this.#explain(part)));
    box.append(why);

    let shown = "";
    const refresh = () => {
      const value = review.current(part) ?? null;
      if (options && input instanceof HTMLSelectElement)
        input.selectedIndex = options.findIndex((option) => toJson(option) === toJson(value));
      else if (!fault.textContent) input.value = asText(value);
      // A text area changes line ends, and that must not count as a correction.
      if (!fault.textContent) shown = input.value;
      input.disabled = review.isLeftOut(part);
      const isCorrected = part.key in review.edits.values;
      state.textContent = isCorrected
        ? `corrected from ${asText(part.given) || "nothing"}`
        : review.edits.confirmed[part.key]
          ? "confirmed"
          : "";
      for (const one of [box, why]) one.classList.toggle("open", review.isOpen(part));
    };
    /** @type {() => boolean} */
    const commit = () => {
      /** @type {import("./plan.mjs").Reading} */
      let reading = { value: review.current(part) ?? null };
      if (options && input instanceof HTMLSelectElement) reading = { value: options[input.selectedIndex] ?? null };
      else if (input.value !== shown)
        reading = input.value.trim() ? review.plan.read(part.node, input.value, part.given) : { value: null };
      fault.textContent = "fault" in reading ? reading.fault : "";
      input.ariaInvalid = String("fault" in reading);
      if ("value" in reading) review.set(part, reading.value);
      this.#settled(part);
      return "value" in reading;
    };
    input.onchange = commit;
    input.onkeydown = (event) => {
      if (event.key === "Escape") {
        fault.textContent = "";
        input.ariaInvalid = "false";
        this.#settled(part);
      }
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      const wasOpen = review.isOpen(part);
      const [next] = commit() && wasOpen ? this.openDoubts() : [];
      if (next) this.goTo(next);
    };
    box.addEventListener("focusin", () => {
      this.box.querySelector(".field.chosen")?.classList.remove("chosen");
      box.classList.add("chosen");
      this.source.show(part);
    });
    this.#controls.set(part, { focus: input, refresh });
    refresh();
    return box;
  }

  /** @type {(part: Part) => HTMLElement[]} Why a part is doubted, in words, and what can be done about it. */
  #explain(part) {
    const { doubt, grounded } = part;
    const wording = this.source.wording(part);
    const page = grounded?.page ? ` On page ${grounded.page}.` : "";
    if (!doubt)
      return grounded?.status === "normalized" && wording
        ? [element("p", {}, "The source writes ", quote(wording), `.${page}`)]
        : [];
    const lines = doubt.reasons
      .filter((reason) => reason in REASONS)
      .map((reason) => element("p", {}, REASONS[reason]));
    /** @type {(value: Json) => HTMLElement} */
    const taker = (value) =>
      button("Take it", () => {
        this.review.set(part, value);
        this.#settled(part);
      });
    if (wording) {
      const reading = grounded?.near && this.review.plan.read(part.node, wording, part.given);
      lines.push(
        element(
          "p",
          {},
          grounded?.near ? "The nearest passage is " : "The source writes ",
          quote(wording),
          `.${page} `,
          reading && "value" in reading ? taker(reading.value) : "",
        ),
      );
    }
    for (const { value, count } of doubt.rivals) {
      const who = count === 1 ? "Another answer has" : `${count} other answers have`;
      if (part.isOffered) lines.push(element("p", {}, `${who} this, but it was voted out.`));
      else if (value === null)
        lines.push(element("p", {}, `${who} nothing here. `, part.kind === "scalar" ? taker(null) : ""));
      else lines.push(element("p", {}, `${who} `, quote(asText(value)), ". ", taker(value)));
    }
    const confirm = button(part.isOffered ? "Leave it out" : "Confirm", () => {
      if (part.isOffered) this.review.setRemoved(part, true);
      else this.review.confirm(part);
      this.#settled(part);
    });
    return [...lines, element("p", {}, confirm, ` Doubt ${doubt.doubt}`)];
  }
}
