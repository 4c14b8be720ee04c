// One document under review: its value as a tree of parts, what speaks against each, and the reviewer's edits.

import { dig, parseJson, toJson } from "./json.mjs";

/** @import { Json } from "./json.mjs" */
/** @import { Plan, PlanNode } from "./plan.mjs" */

/** @typedef {{ start: number, end: number }} Stretch */
/** @typedef {Partial<Stretch> & { pointer: string, status: string, near?: Stretch, page?: number, others?: number }} Grounded */
/** @typedef {{ pointer: string, doubt: number, reasons: string[], absent?: boolean, rivals?: { answers: number[] }[] }} PlainDoubt */
/** @typedef {{ doubt: number, reasons: string[], rivals: { value: Json, count: number }[] }} Doubt */
/** @typedef {{ loc: (string | number)[], msg: string }} Problem */
/** @typedef {{ grounding?: Grounded[], doubts?: PlainDoubt[], confidence?: { pointer: string, probability: number }[], warnings?: Problem[], calls?: Reply[], error?: { type: string, detail: Problem[] } }} Reply */

/**
 * @typedef {object} Part
 * @property {string} key Its pointer in the model's value. An added row has "+1" for its index. Edits are kept under it.
 * @property {string} name
 * @property {"scalar" | "object" | "list"} kind
 * @property {PlanNode | undefined} node
 * @property {Json | undefined} given
 * @property {Part[]} children
 * @property {Part} [parent]
 * @property {Grounded} [grounded]
 * @property {Doubt} [doubt]
 * @property {boolean} [isOffered] A row that was voted out. It counts only if the reviewer takes it.
 */

/**
 * @typedef {object} Edits
 * @property {Record<string, string>} values As JSON text.
 * @property {Record<string, boolean>} confirmed
 * @property {Record<string, boolean>} removed
 * @property {[holder: string, name: string][]} added
 * @property {boolean} isFinished
 */

/** @type {(name: string) => string} */
const pointerStep = (name) => `/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`;

export class Review {
  /** @type {Map<string, Part>} */
  #parts = new Map();
  /** @type {Part | undefined} */
  #root;

  /**
   * @param {Plan} plan
   * @param {{ reply: Reply, context: string, offsets: string }} plain
   * @param {Json | undefined} exact The same, with its numbers as written.
   * @param {number} position
   * @param {string} run
   */
  constructor(plan, plain, exact, position, run) {
    this.plan = plan;
    this.reply = plain.reply;
    this.source = plain.context;
    this.offsets = plain.offsets;
    this.exact = dig(exact, "reply");
    this.id = dig(exact, "id") ?? parseJson(String(position + 1));
    this.storageKey = `fillplan:${run}:${position}`;
    this.isStored = true;
    /** @type {Edits} */
    this.edits = { values: {}, confirmed: {}, removed: {}, added: [], isFinished: false };
    try {
      Object.assign(this.edits, JSON.parse(localStorage.getItem(this.storageKey) ?? "{}"));
    } catch {
      this.isStored = false;
    }
    const doubts = (this.reply.calls ?? [this.reply]).flatMap((answer) => answer.doubts ?? []).map((one) => one.doubt);
    /** Its highest doubt, and then their sum. A refusal is above all. */
    this.rank = this.reply.error
      ? [2, 0]
      : [doubts.reduce((a, b) => Math.max(a, b), 0), doubts.reduce((a, b) => a + b, 0)];
  }

  /** It is built when first needed, since a page may hold thousands of documents. */
  get root() {
    if (this.#root) return this.#root;
    const { calls } = this.reply;
    // The plan of several tools is not that of one call's arguments.
    const given = calls?.map((_, index) => dig(this.exact, "calls", index, "value") ?? null);
    const refused = dig(this.exact, "error", "guess") ?? dig(this.exact, "error", "so_far");
    this.#root = this.#build("", "", calls ? undefined : this.plan.root, given ?? dig(this.exact, "value") ?? refused);
    for (const [index, answer] of (calls ?? [this.reply]).entries()) {
      this.#attach(answer, calls ? dig(this.exact, "calls", index) : this.exact, calls ? `/${index}` : "");
    }
    for (const [holder, name] of this.edits.added) this.#addPart(this.#parts.get(holder), name);
    return this.#root;
  }

  allParts() {
    return this.root ? this.#parts.values() : [];
  }

  /** @type {(key: string, name: string, slot: PlanNode | undefined, given: Json | undefined, parent?: Part) => Part} */
  #build(key, name, slot, given, parent) {
    const node = this.plan.shapeOf(slot, given);
    const isEmpty = given === undefined || given === null;
    /** @type {Part} */
    const part = { key, name, kind: "scalar", node, given, children: [], parent };
    this.#parts.set(key, part);
    if (Array.isArray(given) || (isEmpty && node?.kind === "array")) {
      part.kind = "list";
      const items = Array.isArray(given) ? given : (node?.prefix ?? []).map(() => undefined);
      part.children = items.map((item, index) =>
        this.#build(`${key}/${index}`, String(index + 1), node?.prefix?.[index] ?? node?.item ?? undefined, item, part),
      );
    } else if (given instanceof Map || (isEmpty && node?.kind === "object")) {
      part.kind = "object";
      // A field that the model left out is shown too, so that it can be filled in.
      const slots = new Map((node?.properties ?? []).map((property) => [property.name, property.node]));
      for (const member of new Set([...(given instanceof Map ? given.keys() : []), ...slots.keys()])) {
        part.children.push(
          this.#build(
            key + pointerStep(member),
            member,
            slots.get(member) ?? node?.entries?.[0]?.value,
            dig(given, member),
            part,
          ),
        );
      }
    }
    return part;
  }

  /** @type {(answer: Reply, exact: Json | undefined, prefix: string) => void} */
  #attach(answer, exact, prefix) {
    for (const grounded of answer.grounding ?? []) {
      const part = this.#parts.get(prefix + grounded.pointer);
      if (part) part.grounded = grounded;
    }
    for (const [index, plain] of (answer.doubts ?? []).entries()) {
      const rivals = (plain.rivals ?? []).map(({ answers }, at) => ({
        value: dig(exact, "doubts", index, "rivals", at, "value") ?? null,
        count: answers.length,
      }));
      const [pointer, cut] = [prefix + plain.pointer, (prefix + plain.pointer).lastIndexOf("/")];
      const holder = this.#parts.get(pointer.slice(0, cut));
      let part = this.#parts.get(pointer);
      if (holder && (!part || (plain.absent && (holder.kind === "list" || part.kind !== "scalar")))) {
        // What was voted out has no place in the value yet.
        const name =
          holder.kind === "list"
            ? "offered"
            : (part?.name ??
              pointer
                .slice(cut + 1)
                .replaceAll("~1", "/")
                .replaceAll("~0", "~"));
        const slot = holder.kind === "list" ? (holder.node?.item ?? undefined) : part?.node;
        const offered = this.#build(
          `${holder.key}/~${index}`,
          name,
          slot,
          rivals.find((rival) => rival.value !== null)?.value,
          holder,
        );
        part = Object.assign(offered, { isOffered: true });
        holder.children.push(part);
      }
      if (part) part.doubt = { doubt: plain.doubt, reasons: plain.reasons, rivals };
    }
  }

  /** @type {(holder: Part | undefined, name: string) => Part | undefined} */
  #addPart(holder, name) {
    if (!holder) return undefined;
    const slot = (holder.kind === "list" ? holder.node?.item : holder.node?.entries?.[0]?.value) ?? undefined;
    const model = holder.children[0]?.given;
    // Where the plan does not say which members a row has, it gets those of the first.
    const shape = this.plan.shapeOf(slot, model);
    const given =
      !shape && model instanceof Map ? new Map(Array.from(model.keys(), (member) => [member, null])) : undefined;
    const part = this.#build(`${holder.key}/~+${holder.children.length}`, name, shape, given, holder);
    holder.children.push(part);
    return part;
  }

  /** @type {(holder: Part, name: string) => Part | undefined} */
  add(holder, name) {
    this.edits.added.push([holder.key, name]);
    this.save();
    return this.#addPart(holder, name);
  }

  /** @type {(part: Part) => Json | undefined} */
  current(part) {
    const edited = this.edits.values[part.key];
    return edited === undefined ? part.given : parseJson(edited);
  }

  /** @type {(part: Part, value: Json) => void} */
  set(part, value) {
    if (toJson(value) === toJson(part.given ?? null)) delete this.edits.values[part.key];
    else this.edits.values[part.key] = toJson(value);
    this.confirm(part);
  }

  /** @type {(part: Part) => void} */
  confirm(part) {
    this.edits.confirmed[part.key] = true;
    this.save();
  }

  /** @type {(part: Part) => boolean} */
  isRemoved(part) {
    return this.edits.removed[part.key] ?? part.isOffered ?? false;
  }

  /** @type {(part: Part, isRemoved: boolean) => void} */
  setRemoved(part, isRemoved) {
    this.edits.removed[part.key] = isRemoved;
    this.confirm(part);
  }

  /** @type {(part: Part | undefined) => boolean} */
  isLeftOut(part) {
    return part !== undefined && (this.isRemoved(part) || this.isLeftOut(part.parent));
  }

  /** @type {(part: Part) => boolean} */
  isOpen(part) {
    return part.doubt !== undefined && !this.edits.confirmed[part.key] && !this.isLeftOut(part.parent);
  }

  save() {
    try {
      localStorage.setItem(this.storageKey, JSON.stringify(this.edits));
    } catch {
      this.isStored = false;
    }
  }

  /** Its line in the file of labels. */
  label() {
    const value = this.#corrected(this.root) ?? null;
    return `{"id": ${toJson(this.id)}, "context": ${toJson(this.source)}, "value": ${toJson(value)}}\n`;
  }

  /** @type {(part: Part) => Json | undefined} Undefined for what is left out. */
  #corrected(part) {
    if (this.isRemoved(part)) return undefined;
    const isInTuple = part.node !== undefined && (part.parent?.node?.prefix ?? []).includes(part.node);
    const needsNull = isInTuple || (part.parent?.kind === "object" && part.node?.required && part.node.nullable);
    if (part.kind === "scalar" || part.key in this.edits.values) {
      const value = this.current(part);
      const isCleared = value === undefined || (value === null && part.given !== null);
      return isCleared ? (needsNull ? null : undefined) : value;
    }
    /** @type {[string, Json][]} */
    const members = [];
    for (const child of part.children) {
      const value = this.#corrected(child);
      if (value !== undefined) members.push([child.name, value]);
    }
    const wasEmpty = part.given === undefined || part.given === null;
    if (
      wasEmpty &&
      part.parent &&
      members.every(([, value]) => value === null || (Array.isArray(value) && value.length === 0))
    ) {
      if (part.given === null || needsNull) return null;
      return part.kind === "list" && part.node?.required ? [] : undefined;
    }
    return part.kind === "list" ? members.map(([, value]) => value) : new Map(members);
  }
}
