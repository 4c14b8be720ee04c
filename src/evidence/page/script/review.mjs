// One document under review: its parts, and what the reviewer has done with each.

import { asText, dig, parseJson, toJson } from "./json.mjs";
import { Parts } from "./parts.mjs";

/** @import { Json } from "./json.mjs" */
/** @import { Part, Reply, Stretch, Task } from "./parts.mjs" */
/** @import { Plan } from "./plan.mjs" */
/** @import { Store } from "./store.mjs" */

/** @typedef {{ id: string, key: string, asked: string, plan: number | null, isRefused: boolean, highest: number, sum: number }} Entry */
/** @typedef {{ image: string, words: number[] }} Sheet */
/** @typedef {"open" | "later" | "checked" | "whole"} Standing */

/** What is known of a document without reading it, since a page may hold thousands. */
export class Listing {
  /**
   * @param {Entry} entry
   * @param {Element} data
   * @param {number} position
   * @param {Store} store
   * @param {boolean} isSample It must be checked whole, even if its doubts were settled on another page.
   */
  constructor(entry, data, position, store, isSample) {
    this.isSample = isSample;
    this.entry = entry;
    this.data = data;
    this.store = store;
    /** As JSON text. */
    this.id = entry.id === "null" ? String(position + 1) : entry.id;
    this.name = asText(parseJson(this.id));
  }

  /** @returns {Standing} To have settled other doubts than these does not finish it. */
  get standing() {
    const state = this.get("state");
    if (state === `checked ${this.entry.asked}` && !this.isSample) return "checked";
    return state === "whole" || state === "later" ? state : "open";
  }

  set standing(standing) {
    const state = standing === "checked" ? `checked ${this.entry.asked}` : standing;
    this.set("state", standing === "open" ? undefined : state);
    this.set("saved", undefined);
  }

  get isFinished() {
    return this.standing === "checked" || this.standing === "whole";
  }

  get hasEdits() {
    return [...this.store.of(this.entry.key).keys()].some((name) => name.includes(":"));
  }

  /** @type {(name: string) => string | undefined} */
  get(name) {
    return this.store.of(this.entry.key).get(name);
  }

  /** @type {(name: string, value: string | undefined) => void} */
  set(name, value) {
    if (value !== this.get(name)) this.store.set(this.entry.key, name, value);
  }

  /** @type {(kind: string) => string[]} The keys of the parts that have an edit of this kind. */
  keysWith(kind) {
    const names = [...this.store.of(this.entry.key).keys()].filter((name) => name.startsWith(`${kind}:`));
    return names.map((name) => name.slice(kind.length + 1)).sort();
  }
}

export class Review {
  /**
   * @param {Listing} listing
   * @param {Plan} plan
   */
  constructor(listing, plan) {
    const text = listing.data.textContent ?? "";
    /** @type {{ reply: Reply, offsets: string, context: string, pages: Sheet[] }} */
    const { reply, offsets, context, pages } = JSON.parse(text);
    const exact = parseJson(text);
    this.listing = listing;
    this.plan = plan;
    this.reply = reply;
    this.offsets = offsets;
    this.source = context;
    this.pages = pages;
    this.parts = new Parts(plan, reply, dig(exact, "reply"), dig(exact, "draft"));
    for (const key of listing.keysWith("added")) this.#addPart(key);
  }

  /** To settle its doubts is not enough. A scan without words, which one model has read, has none whatever is wrong. */
  get needsWholeCheck() {
    const { error, grounding, warnings = [], voters = [], confidence, to_check } = this.reply;
    const lacksWords = !grounding && warnings.some(({ code }) => code === "nothing_to_ground");
    const isUnwitnessed = lacksWords && voters.length < 2 && !confidence && !to_check;
    return this.listing.isSample || error !== undefined || isUnwitnessed;
  }

  /** Whether another tab has added a row. */
  get isStale() {
    return this.listing.keysWith("added").some((key) => !this.parts.byKey.has(key) && this.#holderOf(key));
  }

  /** @type {(key: string) => Part | undefined} */
  #holderOf(key) {
    return this.parts.byKey.get(key.slice(0, key.lastIndexOf("/")));
  }

  /** @type {(key: string) => Part | undefined} */
  #addPart(key) {
    const [holder, { name, passage }] = [this.#holderOf(key), JSON.parse(this.listing.get(`added:${key}`) ?? "{}")];
    const count = holder?.children.filter((child) => child.origin === "added").length ?? 0;
    return holder && this.parts.add(holder, key, name ?? `added ${count + 1}`, passage);
  }

  /** @type {(holder: Part, name: string | undefined, passage?: Stretch) => Part | undefined} Only an entry has a name. */
  add(holder, name, passage) {
    // Rows stay in the order in which they were added, and those of two tabs never meet.
    const key = `${holder.key}/~+${Date.now().toString(36)}${Math.random().toString(36).slice(2, 6)}`;
    this.listing.set(
      `added:${key}`,
      JSON.stringify({ name, passage: passage && { start: passage.start, end: passage.end } }),
    );
    return this.#addPart(key);
  }

  /** @type {(part: Part) => Json | undefined} */
  current(part) {
    const edited = this.listing.get(`value:${part.key}`);
    return edited === undefined ? part.given : parseJson(edited);
  }

  /** @type {(part: Part) => boolean} */
  isCorrected(part) {
    return this.listing.get(`value:${part.key}`) !== undefined;
  }

  /** @type {(part: Part, value: Json) => void} */
  set(part, value) {
    this.listing.set(`value:${part.key}`, toJson(value) === toJson(part.given ?? null) ? undefined : toJson(value));
    this.setDraft(part, undefined);
    this.settle(part);
  }

  /** @type {(part: Part) => string | undefined} What was typed, and is not entered yet. */
  draft(part) {
    return this.listing.get(`draft:${part.key}`);
  }

  /** @type {(part: Part, text: string | undefined) => void} */
  setDraft(part, text) {
    this.listing.set(`draft:${part.key}`, text);
  }

  /** @type {(subject: Part | Task) => void} */
  settle({ key }) {
    this.listing.set(`ok:${key}`, "1");
  }

  /** @type {(subject: Part | Task) => boolean} */
  isSettled({ key }) {
    return this.listing.get(`ok:${key}`) !== undefined;
  }

  /** @type {(part: Part) => void} Back to what the model wrote, with its doubt open again. */
  undo({ key }) {
    for (const kind of ["value", "draft", "ok"]) this.listing.set(`${kind}:${key}`, undefined);
  }

  /** @type {(part: Part) => boolean} */
  isRemoved(part) {
    return (this.listing.get(`removed:${part.key}`) ?? String(part.origin === "offered")) === "true";
  }

  /** @type {(part: Part, isRemoved: boolean) => void} */
  setRemoved(part, isRemoved) {
    this.listing.set(`removed:${part.key}`, String(isRemoved));
    if (part.origin === "offered") this.settle(part);
  }

  /** @type {(part: Part | undefined) => boolean} It is removed, or inside what is removed or replaced. */
  isLeftOut(part) {
    if (!part) return false;
    return (
      this.isRemoved(part) ||
      (part.parent !== undefined && this.isCorrected(part.parent)) ||
      this.isLeftOut(part.parent)
    );
  }

  /** @type {(task: Task) => boolean} */
  isOpen(task) {
    const { part } = task;
    return task.isAsked && !this.isSettled(task) && !this.isLeftOut(part.origin === "offered" ? part.parent : part);
  }

  /** @type {(task: Task) => void} */
  putOff({ key }) {
    this.listing.set(`later:${key}`, String(Date.now()));
  }

  /** The highest doubt first, and those that were put off last. */
  openTasks() {
    /** @type {(task: Task) => number} */
    const putOffAt = ({ key }) => Number(this.listing.get(`later:${key}`) ?? 0);
    return this.parts.tasks.filter((task) => this.isOpen(task)).sort((a, b) => putOffAt(a) - putOffAt(b));
  }
}
