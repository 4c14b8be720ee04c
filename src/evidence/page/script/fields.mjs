// The values as cards: one for each row, and one for all that stands outside rows. Doubted cards come first.

import { button, counted, decision, element, quote } from "./dom.mjs";
import { explain } from "./doubts.mjs";
import { earlierNotice } from "./earlier.mjs";
import { asText, toJson } from "./json.mjs";
import { cannotBeEmptied, REQUIRED } from "./label.mjs";
import { isRow } from "./parts.mjs";

/** @import { Json } from "./json.mjs" */
/** @import { Part, Problem, Stretch, Task } from "./parts.mjs" */
/** @import { Reading } from "./plan.mjs" */
/** @import { Review } from "./review.mjs" */
/** @import { SourceView } from "./source.mjs" */
/** @typedef {{ head: Part, fields: Part[], rank: number, box?: HTMLElement }} Card */

const CARDS_AT_ONCE = 100;
const NOTES = 20;

/** @type {(part: Part | undefined, head?: Part) => string[]} The names that lead to a part. */
const namesOf = (part, head) => (part?.parent && part !== head ? [...namesOf(part.parent, head), part.name] : []);

/** @type {(problem: Problem) => HTMLElement} Rows count from 1 here, as on the cards. */
function noteOf({ loc, msg }) {
  const place = loc.filter((step) => step !== "output").map((step) => (typeof step === "number" ? step + 1 : step));
  return element("li", {}, quote(place.join(" › ")), " ", element("bdi", {}, msg));
}

export class FieldsView {
  /** @type {Card[]} */
  #cards = [];
  /** @type {Map<Part, Card>} */
  #cardOf = new Map();
  /** @type {Map<Part | Task, HTMLElement>} What takes the focus. */
  #controls = new Map();
  /** @type {Map<Part, string>} Why what was typed is not taken. */
  #faults = new Map();
  /** @type {(() => void)[]} */
  #refreshers = [];
  #more = button("Show more", () => this.#showMore());
  #form = element("fieldset", { ariaLabel: "Values" });
  box = element("section", { className: "fields", ariaLabel: "Values" });
  /** @type {Task | undefined} The doubt that the focus was last in. */
  task;

  /**
   * @param {Review} review
   * @param {SourceView} source
   * @param {{ changed: () => void, done: (task: Task) => void }} owner
   */
  constructor(review, source, { changed, done }) {
    this.review = review;
    this.source = source;
    this.changed = changed;
    this.done = done;
    this.#collect(review.parts.root);
    this.#cards.sort((a, b) => b.rank - a.rank);
    this.#form.append(earlierNotice(review, changed), this.#more);
    this.box.append(...this.#notes(), this.#form);
    this.#showMore();
    new IntersectionObserver((seen) => seen.some((entry) => entry.isIntersecting) && this.#showMore()).observe(
      this.#more,
    );
  }

  /** The cards that the reviewer has not scrolled to. */
  get unseen() {
    return this.#cards.filter((card) => !card.box).length;
  }

  refresh() {
    this.#form.disabled = this.review.listing.isFinished;
    for (const refresh of this.#refreshers) refresh();
  }

  /** @type {(subject: Part | Task) => void} */
  goTo(subject) {
    const part = "part" in subject ? subject.part : subject;
    const card = this.#cardOf.get(part);
    if (card && !card.box) this.#more.before(this.#drawCard(card));
    const controls = [subject, ...part.tasks, part].flatMap((one) => this.#controls.get(one) ?? []);
    controls.find((control) => control.offsetParent && !control.matches(":disabled"))?.focus();
    if ("part" in subject) this.task = subject;
  }

  /** @type {(part: Part, fault: string) => void} */
  complain(part, fault) {
    this.#faults.set(part, fault);
    this.goTo(part);
    this.refresh();
  }

  /** @type {(holder: Part, passage?: Stretch, name?: string) => void} */
  addRow(holder, passage, name) {
    const [part, known] = [this.review.add(holder, name, passage), this.#cards.length];
    if (!part) return;
    this.#collect(part);
    const earlier = holder.children.filter((child) => child.origin === "added" && child !== part).pop();
    this.#cardOf.get(earlier ?? holder)?.box?.after(...this.#cards.slice(known).map((card) => this.#drawCard(card)));
    this.changed();
    this.goTo(part);
  }

  #notes() {
    const { error, warnings = [] } = this.review.reply;
    // Those that are about one value stand at that value, as its doubt.
    const notes = error?.detail ?? warnings.filter(({ code }) => code !== "out_of_place");
    const title = error
      ? `Refused: ${error.type.replaceAll("_", " ")}. Check every field.`
      : counted(notes.length, "note");
    const list = element("ul", {}, ...notes.slice(0, NOTES).map(noteOf));
    const boxes = [
      element(
        "details",
        { className: error ? "refused" : "", open: Boolean(error), hidden: notes.length === 0 },
        element("summary", {}, title),
        list,
      ),
    ];
    if (error?.raw_text)
      boxes.push(
        element("details", {}, element("summary", {}, "What the model wrote"), element("pre", {}, error.raw_text)),
      );
    return boxes;
  }

  /** @type {(part: Part, card?: Card) => void} */
  #collect(part, outer) {
    const isApart =
      part.kind === "list" ||
      isRow(part) ||
      part.origin ||
      (part.kind === "object" && (part.tasks.length > 0 || part.node?.entries));
    const card = outer && !isApart ? outer : { head: part, fields: [], rank: 0 };
    if (card !== outer) this.#cards.push(card);
    this.#cardOf.set(part, card);
    // An added row stands with its list, and both above the rows that nothing is known against.
    const hasAdded = part.children.some((child) => child.origin === "added");
    const besideList = part.origin === "added" ? (outer?.rank ?? 0) : hasAdded ? Number.MIN_VALUE : 0;
    card.rank = Math.max(card.rank, besideList, ...part.tasks.map((task) => task.doubt.doubt));
    if (part.kind === "scalar") card.fields.push(part);
    for (const child of part.children) this.#collect(child, card);
  }

  #showMore() {
    const hidden = this.#cards.filter((card) => !card.box);
    for (const card of hidden.slice(0, CARDS_AT_ONCE)) this.#more.before(this.#drawCard(card));
    this.#more.hidden = hidden.length <= CARDS_AT_ONCE;
  }

  /** @type {(refresh: () => void) => void} */
  #keepFresh(refresh) {
    this.#refreshers.push(refresh);
    refresh();
  }

  /** @type {(card: Card) => HTMLElement} */
  #drawCard(card) {
    const [{ head, fields }, { review }] = [card, this];
    const name = namesOf(head).join(" › ") || "The document";
    const title = element("h2", {}, quote(name));
    const box = element("article", { ariaLabel: name, tabIndex: -1 }, title);
    card.box = box;
    const toggle = decision("", () => {
      review.setRemoved(head, !review.isRemoved(head));
      this.changed();
    });
    if (isRow(head) || head.origin) title.append(toggle);
    const replaced = element("p", {});
    if (head.kind !== "scalar" || head.origin === "offered")
      box.append(...head.tasks.map((task) => this.#drawTask(task)), replaced);
    for (const field of fields) box.append(this.#drawField(field, namesOf(field, head).join(" › ") || "value", name));
    if (head.kind === "list" ? head.node?.item !== null : head.node?.entries) box.append(this.#drawAdder(head, name));
    box.hidden = head.kind === "object" && head.tasks.length === 0 && !box.querySelector("button, textarea, select");
    if (head.kind !== "scalar") this.#controls.set(head, box.querySelector("textarea, select") ?? box);
    this.#keepFresh(() => {
      toggle.textContent = review.isRemoved(head) ? "Put back" : "Remove";
      toggle.ariaLabel = `${toggle.textContent} ${name}`;
      toggle.hidden = head.origin === "offered" && head.tasks.some((task) => !review.isSettled(task));
      box.classList.toggle("removed", review.isLeftOut(head) && !toggle.hidden);
      const isReplaced = head.kind !== "scalar" && review.isCorrected(head);
      replaced.replaceChildren(
        ...(isReplaced ? ["Replaced by ", quote(asText(review.current(head))), " ", this.#undoer(head)] : []),
      );
    });
    return box;
  }

  /** @type {(task: Task) => HTMLElement} */
  #drawTask(task) {
    const box = explain(task, {
      review: this.review,
      source: this.source,
      done: this.done,
      addRow: (list, passage) => this.addRow(list, passage),
    });
    // The focus rests on the doubt and on none of its buttons, so that Enter decides nothing unseen.
    if (task.part.kind !== "scalar" || task.part.origin === "offered")
      this.#controls.set(task, Object.assign(box, { tabIndex: -1 }));
    box.addEventListener("focus", () =>
      task.doubt.passages ? this.source.showPlace(task.doubt.passages[0]) : this.source.show(task.part),
    );
    box.addEventListener("focusin", () => {
      this.task = task;
    });
    this.#keepFresh(() => {
      box.classList.toggle("open", this.review.isOpen(task));
      const isRemoved = task.part.origin !== "offered" && this.review.isLeftOut(task.part);
      box.hidden = isRemoved || (this.review.isSettled(task) && !task.isAboutRows);
    });
    return box;
  }

  /** @type {(part: Part) => HTMLElement} */
  #undoer(part) {
    const undo = () => {
      this.review.undo(part);
      this.#faults.delete(part);
      this.changed();
      this.goTo(part);
    };
    return button("Undo", undo, { ariaLabel: `Undo ${namesOf(part).join(" › ")}`, className: "quiet" });
  }

  /** @type {(holder: Part, title: string) => HTMLElement} */
  #drawAdder(holder, title) {
    if (holder.kind === "list")
      return element(
        "p",
        {},
        decision("Add a row", () => this.addRow(holder), { ariaLabel: `Add a row to ${title}` }),
      );
    const name = element("input", { ariaLabel: "The new entry's name", placeholder: "name" });
    const add = () => {
      const wanted = name.value.trim();
      if (!wanted || holder.children.some((child) => child.name === wanted)) return name.focus();
      name.value = "";
      return this.addRow(holder, undefined, wanted);
    };
    return element("p", {}, name, decision("Add an entry", add));
  }

  /** @type {(part: Part, label: string, card: string) => HTMLElement} */
  #drawField(part, label, card) {
    const { review } = this;
    const known = review.plan.optionsOf(part.node, part.given);
    const options = known && [
      ...new Map([null, ...known, part.given ?? null].map((option) => [toJson(option), option])).values(),
    ];
    const input = options
      ? element("select", {}, ...options.map((option) => element("option", { value: toJson(option) }, asText(option))))
      : element("textarea", { rows: 1, dir: "auto", spellcheck: false });
    input.ariaLabel = `${label}, in ${card}`;
    const [state, fault, undo] = [
      element("small", {}),
      element("p", { className: "fault", role: "alert" }),
      this.#undoer(part),
    ];
    undo.tabIndex = -1;
    const box = element(
      "div",
      { className: "field" },
      element("label", { title: part.node?.description ?? "" }, quote(label), state, input),
      undo,
      fault,
    );
    if (part.origin !== "offered") box.append(...part.tasks.map((task) => this.#drawTask(task)));
    /** A text area changes line ends, and that must not count as a correction. */
    const shown = () =>
      options ? toJson(review.current(part) ?? null) : asText(review.current(part)).replace(/\r\n?/g, "\n");

    this.#keepFresh(() => {
      const text = review.draft(part) ?? shown();
      if (input.value !== text) input.value = text;
      input.disabled = review.isLeftOut(part);
      input.ariaInvalid = String(this.#faults.has(part));
      if (fault.textContent !== (this.#faults.get(part) ?? "")) fault.textContent = this.#faults.get(part) ?? "";
      state.textContent = this.#stateOf(part);
      undo.hidden = !review.isSettled(part) || part.origin === "offered";
    });
    const enter = () => {
      const reading = this.#readingOf(
        part,
        input.value === shown() && !review.reply.error ? undefined : input.value,
        options,
      );
      if ("fault" in reading) this.#faults.set(part, reading.fault);
      else {
        this.#faults.delete(part);
        review.set(part, reading.value);
      }
      this.changed();
      return "value" in reading;
    };
    input.oninput = () => {
      review.setDraft(part, input.value === shown() ? undefined : input.value);
      state.textContent = this.#stateOf(part);
    };
    input.onchange = () => review.draft(part) !== undefined && enter();
    input.onkeydown = (event) => {
      if (event.key === "Escape") {
        if (review.draft(part) === undefined && part.origin !== "offered") review.undo(part);
        review.setDraft(part, undefined);
        this.#faults.delete(part);
        this.changed();
      }
      if (
        event.key !== "Enter" ||
        event.shiftKey ||
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        event.isComposing
      )
        return;
      event.preventDefault();
      const task = part.tasks.find((one) => review.isOpen(one));
      if (!enter()) return;
      if (task) this.done(task);
      else this.#goToFieldAfter(input);
    };
    input.onfocus = () => {
      this.task = part.tasks[0] ?? this.task;
      this.source.show(part);
    };
    this.#controls.set(part, input);
    return box;
  }

  /** @type {(part: Part, text: string | undefined, options: Json[] | undefined) => Reading} Undefined if nothing was typed. */
  #readingOf(part, text, options) {
    if (text === undefined) return { value: this.review.current(part) ?? null };
    const isBlank = options ? text === "null" : !text.trim();
    if (isBlank)
      return cannotBeEmptied(part)
        ? { fault: isRow(part) ? "Remove the row in place of emptying it." : REQUIRED }
        : { value: null };
    const chosen = options?.find((option) => toJson(option) === text);
    return chosen !== undefined ? { value: chosen } : this.review.plan.read(part.node, text, part.given);
  }

  /** @type {(part: Part) => string} */
  #stateOf(part) {
    const { review } = this;
    if (review.draft(part) !== undefined) return "not entered yet";
    if (review.isCorrected(part)) return `corrected from ${asText(part.given).slice(0, 80) || "nothing"}`;
    return review.isSettled(part) ? "confirmed" : "";
  }

  /** @type {(input: HTMLElement) => void} */
  #goToFieldAfter(input) {
    const inputs = /** @type {HTMLElement[]} */ (
      Array.from(this.box.querySelectorAll(":is(textarea, select):enabled"))
    );
    inputs[inputs.indexOf(input) + 1]?.focus();
  }
}
