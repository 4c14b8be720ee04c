// A document's label: its value with the reviewer's edits, and the places that they settled.

import { asText, Numeral, toJson } from "./json.mjs";
import { isRow, pointerStep } from "./parts.mjs";

/** @import { Json } from "./json.mjs" */
/** @import { Part } from "./parts.mjs" */
/** @import { Review } from "./review.mjs" */

export const REQUIRED = "This field is required. If the source lacks it, put the document off.";

/** @type {(part: Part) => boolean} */
const needsValue = ({ node }) => node?.required === true && !node.nullable;

/** @type {(part: Part) => boolean} Whether it needs a value, whatever becomes of the others. A row is removed whole. */
export const cannotBeEmptied = (part) =>
  needsValue(part) && !part.origin && (!part.parent || isRow(part) || cannotBeEmptied(part.parent));

/** @type {(value: Json | undefined) => boolean} */
function isEmpty(value) {
  if (value instanceof Map || Array.isArray(value)) return [...value.values()].every(isEmpty);
  return value === undefined || value === null;
}

export class Label {
  /** @type {Map<Part, Json | undefined>} Undefined for what is left out. */
  #values = new Map();

  /** @param {Review} review */
  constructor(review) {
    this.review = review;
    this.value = this.#corrected(review.parts.root) ?? null;
  }

  get isEmpty() {
    return isEmpty(this.value);
  }

  /** Its line in the file of labels. */
  line() {
    const { listing, source } = this.review;
    const checked = listing.standing === "whole" ? "" : `, "checked": ${toJson(this.checked())}`;
    return `{"id": ${listing.id}, "context": ${toJson(source)}, "value": ${toJson(this.value)}${checked}}\n`;
  }

  /** Pointers into the label. One that ends in "/-" says that the reviewer settled which rows a list has. */
  checked() {
    const { review } = this;
    const [earlier, pointers] = [new Set(review.reply.checked), new Set()];
    /** @type {(part: Part, pointer: string) => void} */
    const visit = (part, pointer) => {
      if (review.isSettled(part) || part.origin === "added" || earlier.has(part.key)) pointers.add(pointer);
      const hasChangedRows = part.children.some((child) =>
        child.origin === "offered" ? review.isSettled(child) : review.isRemoved(child) || child.origin,
      );
      const areRowsSettled =
        hasChangedRows ||
        earlier.has(`${part.key}/-`) ||
        part.tasks.some((task) => task.isAboutRows && review.isSettled(task));
      if (part.kind === "list" && areRowsSettled) pointers.add(`${pointer}/-`);
      let index = 0;
      for (const child of review.isCorrected(part) ? [] : part.children) {
        if (part.kind !== "list") visit(child, pointer + pointerStep(child.name));
        else if (this.#values.get(child) !== undefined) visit(child, `${pointer}/${index++}`);
      }
    };
    visit(review.parts.root, "");
    return /** @type {string[]} */ ([...pointers]);
  }

  /** @returns {[Part, string] | undefined} The first field that keeps it from being a label, and why. */
  fault() {
    const { review } = this;
    for (const part of review.parts.byKey.values()) {
      if (part.kind !== "scalar" || review.isLeftOut(part)) continue;
      if (review.draft(part) !== undefined)
        return [part, "This is not entered yet. Press Enter to take it, or Esc to drop it."];
      const [value, isInUse] = [this.#values.get(part), !part.parent || !isEmpty(this.#values.get(part.parent))];
      const isLacking =
        isEmpty(value) && value !== "" && needsValue(part) && (cannotBeEmptied(part) || (isInUse && !isRow(part)));
      if (isLacking) return [part, REQUIRED];
      const misfit = review.reply.error && value !== undefined && value !== null && this.#misfit(part, value);
      if (misfit) return [part, misfit];
    }
    return undefined;
  }

  /** @type {(part: Part, value: Json) => string | undefined} A refused answer may have anything in any field. */
  #misfit(part, value) {
    const reading = this.review.plan.read(part.node, asText(value), value);
    if ("fault" in reading) return reading.fault;
    const isOfOtherType =
      typeof reading.value !== typeof value || value instanceof Numeral !== reading.value instanceof Numeral;
    return part.node && isOfOtherType ? "The model wrote this as another type. Press Enter if it is right." : undefined;
  }

  /** @type {(part: Part) => Json | undefined} */
  #corrected(part) {
    const value = this.review.isRemoved(part) ? undefined : this.#assembled(part);
    this.#values.set(part, value);
    return value;
  }

  /** @type {(part: Part) => Json | undefined} */
  #assembled(part) {
    const { review } = this;
    const isInTuple = part.parent?.kind === "list" && !isRow(part);
    const needsNull = isInTuple || (part.parent?.kind === "object" && part.node?.required && part.node.nullable);
    const nothing = needsNull || (part.given === null && !part.origin) ? null : undefined;
    if (part.kind === "scalar" || review.isCorrected(part)) return review.current(part) ?? nothing;
    /** @type {[string, Json][]} */
    const members = [];
    for (const child of part.children) {
      const value = this.#corrected(child);
      if (value !== undefined) members.push([child.name, value]);
    }
    const value = part.kind === "list" ? members.map(([, item]) => item) : new Map(members);
    const wasNothing = part.given === undefined || part.given === null || part.origin === "added";
    const isEmptied = part.kind === "object" && !isEmpty(part.given);
    const mustStay = !part.parent || (needsValue(part) && !isRow(part) && !part.origin);
    return isEmpty(value) && (wasNothing || isEmptied) && !mustStay ? nothing : value;
  }
}
