// What the schema's plan says of each place in a value, and whether a correction fits there.

import { asText, dig, Numeral, parseJson, toJson } from "./json.mjs";

/** @import { Json } from "./json.mjs" */

/**
 * @typedef {object} PlanNode
 * @property {"field" | "object" | "array" | "const" | "union" | "ref"} kind
 * @property {string} pointer
 * @property {boolean} required
 * @property {boolean} nullable
 * @property {string} [description]
 * @property {number} [field]
 * @property {{ name: string, node: PlanNode }[]} [properties]
 * @property {{ value: PlanNode }[]} [entries]
 * @property {PlanNode[]} [prefix]
 * @property {PlanNode | null} [item]
 * @property {PlanNode[]} [variants]
 * @property {string} [target]
 * @property {unknown} [value]
 */

/** @typedef {{ minimum?: number, maximum?: number, exclusiveMinimum?: number, exclusiveMaximum?: number, minLength?: number, maxLength?: number, pattern?: string, enum?: unknown[] }} Constraints */
/** @typedef {{ type: string, format?: string, levels?: number[], constraints?: Constraints }} PlanField */
/** @typedef {{ value: Json } | { fault: string }} Reading */

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

export class Plan {
  /** @param {string | undefined} text JSON. Without it, the schema says nothing. */
  constructor(text) {
    /** @type {{ tree: PlanNode, fields: PlanField[] } | undefined} */
    const plain = text && JSON.parse(text);
    this.root = plain?.tree;
    this.fields = plain?.fields ?? [];
    /** The same, with its numbers as written. */
    this.exact = text && parseJson(text);
    /** @type {Map<string, PlanNode>} */
    this.byPointer = new Map();
    for (const open = this.root ? [this.root] : []; open.length > 0; ) {
      const node = /** @type {PlanNode} */ (open.pop());
      this.byPointer.set(node.pointer, node);
      const members = [
        ...(node.properties ?? []).map((one) => one.node),
        ...(node.entries ?? []).map((one) => one.value),
      ];
      open.push(...members, ...(node.prefix ?? []), ...(node.variants ?? []), ...(node.item ? [node.item] : []));
    }
  }

  /**
   * Follows a reference, and takes the variant of a union that a list or an object is.
   * @param {PlanNode | undefined} node
   * @param {Json | undefined} value
   * @returns {PlanNode | undefined}
   */
  shapeOf(node, value) {
    if (!(value instanceof Map || Array.isArray(value))) return node;
    if (node?.kind === "ref") return this.shapeOf(this.byPointer.get(node.target ?? ""), value);
    if (node?.kind !== "union") return node;
    const variants = (node.variants ?? []).map((variant) => this.shapeOf(variant, value));
    return variants.find((variant) => {
      if (Array.isArray(value)) return variant?.kind === "array";
      return variant?.properties?.every(({ name, node: member }) => {
        const own = value.get(name);
        return own === undefined
          ? !member.required
          : member.kind !== "const" || toJson(own) === JSON.stringify(member.value);
      });
    });
  }

  /** @type {(node: PlanNode | undefined) => "scalar" | "object" | "list" | undefined} Undefined if it may be any. */
  kindOf(node) {
    if (node?.kind === "object") return "object";
    if (node?.kind === "array") return "list";
    const type = this.fields[node?.field ?? -1]?.type ?? "";
    return ["string", "number", "integer", "boolean"].includes(type) ? "scalar" : undefined;
  }

  /**
   * @param {PlanNode | undefined} node
   * @param {Json | undefined} value
   * @returns {Json[] | undefined} The values to choose from, if they are few.
   */
  optionsOf(node, value) {
    if (node?.kind === "const") return [parseJson(JSON.stringify(node.value))];
    const type = this.fields[node?.field ?? -1]?.type;
    if (type === "boolean" || (!node && typeof value === "boolean")) return [true, false];
    const listed =
      dig(this.exact, "fields", node?.field ?? -1, "options") ?? dig(this.exact, "fields", node?.field ?? -1, "levels");
    return Array.isArray(listed) ? listed.filter((option) => option !== null) : undefined;
  }

  /**
   * @param {PlanNode | undefined} node
   * @param {string} text What a person typed. It is not blank.
   * @param {Json | undefined} before Without a plan, a number stays a number.
   * @returns {Reading}
   */
  read(node, text, before) {
    if (node?.kind === "union") {
      const readings = (node.variants ?? []).map((variant) => this.read(variant, text, before));
      const values = readings.flatMap((reading) => ("value" in reading ? [reading.value] : []));
      // Of "12" and 12, take the kind that the field had.
      const value = values.find((one) => typeof one === typeof before) ?? values[0];
      return value === undefined ? (readings[0] ?? { fault: "This fits no variant." }) : { value };
    }
    const options = this.optionsOf(node, before);
    if (options) {
      const value = options.find((option) => asText(option) === text.trim());
      return value === undefined ? { fault: `Write one of ${options.map(asText).join(", ")}.` } : { value };
    }
    const field = node ? this.fields[node.field ?? -1] : { type: before instanceof Numeral ? "number" : "string" };
    if (field?.type === "number" || field?.type === "integer") return readNumber(field, text.trim());
    if (field?.type === "string") return readString(field, text.trim());
    try {
      JSON.parse(text);
    } catch {
      return field?.type === "any" ? { value: text.trim() } : { fault: "Write this value as JSON." };
    }
    const value = parseJson(text);
    return field || value instanceof Map || Array.isArray(value) ? { value } : { fault: "Write an object or a list." };
  }
}

/**
 * @param {PlanField} field
 * @param {string} text
 * @returns {Reading}
 */
function readNumber({ type, constraints = {} }, text) {
  // "1,284" is a thousand to some and one to others, so it is not guessed at.
  if (!NUMBER.test(text)) return { fault: "Write a number with digits and a point only, such as 1284.5." };
  const number = Number(text);
  if (type === "integer" && !Number.isInteger(number)) return { fault: "Write a whole number." };
  const {
    minimum = -Infinity,
    maximum = Infinity,
    exclusiveMinimum = -Infinity,
    exclusiveMaximum = Infinity,
  } = constraints;
  if (number < minimum) return { fault: `This must be at least ${minimum}.` };
  if (number > maximum) return { fault: `This must be at most ${maximum}.` };
  if (number <= exclusiveMinimum) return { fault: `This must be more than ${exclusiveMinimum}.` };
  if (number >= exclusiveMaximum) return { fault: `This must be less than ${exclusiveMaximum}.` };
  return { value: new Numeral(text) };
}

/**
 * @param {PlanField} field
 * @param {string} text
 * @returns {Reading}
 */
function readString({ format = "", constraints = {} }, text) {
  if (format === "date" && !isDate(text)) return { fault: "Write a day that exists, as 2031-03-05." };
  if (format.endsWith("date-time") && !(isDate(text.slice(0, 10)) && /^.{10}[T ]\d\d:\d\d/i.test(text))) {
    return { fault: "Write a date and a time as 2031-03-05T14:30:00Z." };
  }
  const { minLength = 0, maxLength = Infinity, pattern, enum: options } = constraints;
  const { length } = [...text];
  if (length < minLength) return { fault: `This must have at least ${minLength} characters.` };
  if (length > maxLength) return { fault: `This must have at most ${maxLength} characters.` };
  if (options && !options.includes(text)) return { fault: "This is none of the field's options." };
  if (pattern && !matches(pattern, text)) return { fault: `This must match ${pattern}.` };
  return { value: text };
}

/** @type {(text: string) => boolean} */
function isDate(text) {
  const date = new Date(`${text}T00:00:00Z`);
  return !Number.isNaN(date.getTime()) && date.toISOString().slice(0, 10) === text;
}

/** @type {(pattern: string, text: string) => boolean} */
function matches(pattern, text) {
  try {
    return new RegExp(pattern, "u").test(text);
  } catch {
    // A pattern in Python's dialect must not keep a person from correcting a value.
    return true;
  }
}
