// A document's value as a tree of parts, with the places and the doubts that belong to each.

import { dig, toJson } from "./json.mjs";

/** @import { Json } from "./json.mjs" */
/** @import { Plan, PlanNode } from "./plan.mjs" */

/** @import { components } from "../../../../node/lib/described.js" */

/** @typedef {components["schemas"]} Described */
/** @typedef {{ start: number, end: number }} Stretch */
/** @typedef {Described["Grounded"]} Grounded */
/** @typedef {Described["Problem"]} Problem */
/** @typedef {Omit<Described["Rival"], "value"> & { value: Json }} Rival */
/** @typedef {Omit<Described["Doubt"], "rivals"> & { rivals?: Rival[] }} Doubt */

/**
 * That of /validate or /fill, a refusal too. `checked` is what an earlier label has settled.
 * @typedef {Omit<Partial<Described["Answer"]>, "doubts" | "calls"> & Partial<Described["Refusal"]> & { doubts?: Doubt[], calls?: Reply[], checked?: string[] }} Reply
 */

/**
 * @typedef {object} Part
 * @property {string} key Its pointer in the model's value, or a name with "~" for what that lacks. Edits are kept under it.
 * @property {string} name
 * @property {"scalar" | "object" | "list"} kind
 * @property {PlanNode | undefined} node
 * @property {Json | undefined} given
 * @property {Part[]} children
 * @property {Task[]} tasks
 * @property {Part} [parent]
 * @property {Grounded} [grounded]
 * @property {Stretch} [passage] Where a row stands that the value lacks.
 * @property {number} [probability]
 * @property {"offered" | "added"} [origin] An offered part was voted out, and counts only if the reviewer takes it.
 */

/**
 * A doubt, as something for the reviewer to settle.
 * @typedef {object} Task
 * @property {string} key
 * @property {Part} part
 * @property {Doubt} doubt
 * @property {boolean} isAboutRows It asks which rows a list has, and not what is in them.
 * @property {boolean} isAsked False for one below the threshold.
 */

/** @type {(name: string) => string} */
export const pointerStep = (name) => `/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`;

/** @type {(part: Part) => boolean} */
export const isRow = ({ parent, node }) => parent?.kind === "list" && !(node && parent.node?.prefix?.includes(node));

export class Parts {
  /** @type {Map<string, Part>} */
  byKey = new Map();
  /** @type {Task[]} The highest doubt first. */
  tasks = [];

  /**
   * @param {Plan} plan
   * @param {Reply} reply
   * @param {Json | undefined} exact The reply with its numbers as written.
   * @param {Json | undefined} draft What the model wrote, if that was refused.
   */
  constructor(plan, reply, exact, draft) {
    this.plan = plan;
    const { calls } = reply;
    // The plan of several tools is not that of one call's arguments.
    const given = calls?.map((_, index) => dig(exact, "calls", index, "value") ?? null);
    this.root = this.#build("", "", calls ? undefined : plan.root, given ?? dig(exact, "value") ?? draft ?? undefined);
    for (const [index, answer] of (calls ?? [reply]).entries()) {
      this.#attach(answer, calls ? dig(exact, "calls", index) : exact, calls ? `/${index}` : "");
    }
    this.tasks.sort((a, b) => b.doubt.doubt - a.doubt.doubt);
  }

  /** @type {(holder: Part, key: string, name: string, passage: Stretch | undefined) => Part} A row or an entry. */
  add(holder, key, name, passage) {
    const slot = (holder.kind === "list" ? holder.node?.item : holder.node?.entries?.[0]?.value) ?? undefined;
    const model = holder.children[0]?.given;
    // Where the plan does not say which members a row has, it gets those of the first.
    const shape = this.plan.shapeOf(slot, model);
    const given =
      !shape && model instanceof Map ? new Map(Array.from(model.keys(), (member) => [member, null])) : undefined;
    const part = this.#build(key, name, shape, given, holder);
    holder.children.push(Object.assign(part, { origin: "added", passage }));
    return part;
  }

  /** @type {(key: string, name: string, slot: PlanNode | undefined, written: Json | undefined, parent?: Part) => Part} */
  #build(key, name, slot, written, parent) {
    const node = this.plan.shapeOf(slot, written);
    const writtenKind = Array.isArray(written) ? "list" : written instanceof Map ? "object" : "scalar";
    const kind = this.plan.kindOf(node) ?? writtenKind;
    // A refused answer may have a text where an object belongs.
    const given = kind === "scalar" || kind === writtenKind || written === null ? written : undefined;
    /** @type {Part} */
    const part = { key, name, kind, node, given, children: [], tasks: [], parent };
    this.byKey.set(key, part);
    if (kind === "list") {
      const items = Array.isArray(given) ? given : (node?.prefix ?? []).map(() => undefined);
      part.children = items.map((item, index) =>
        this.#build(`${key}/${index}`, String(index + 1), node?.prefix?.[index] ?? node?.item ?? undefined, item, part),
      );
    } else if (kind === "object") {
      // A field that the model left out is shown too, so that it can be filled in.
      const slots = new Map((node?.properties ?? []).map((property) => [property.name, property.node]));
      for (const member of new Set([...slots.keys(), ...(given instanceof Map ? given.keys() : [])])) {
        const own = slots.get(member) ?? node?.entries?.[0]?.value;
        part.children.push(this.#build(key + pointerStep(member), member, own, dig(given, member), part));
      }
    }
    return part;
  }

  /** @type {(answer: Reply, exact: Json | undefined, prefix: string) => void} */
  #attach(answer, exact, prefix) {
    for (const grounded of answer.grounding ?? [])
      Object.assign(this.byKey.get(prefix + grounded.pointer) ?? {}, { grounded });
    for (const { pointer, probability } of answer.confidence ?? [])
      Object.assign(this.byKey.get(prefix + pointer) ?? {}, { probability });
    const asked = answer.to_check && new Set(answer.to_check);
    for (const [index, doubt] of (answer.doubts ?? []).entries()) {
      for (const [at, rival] of (doubt.rivals ?? []).entries())
        rival.value = dig(exact, "doubts", index, "rivals", at, "value") ?? null;
      const part = this.#partFor(doubt, prefix + doubt.pointer);
      const isAboutRows = Boolean(doubt.absent) && part.kind === "list" && !part.origin;
      const task = {
        key: isAboutRows ? `${part.key}/-` : part.key,
        part,
        doubt,
        isAboutRows,
        isAsked: asked?.has(doubt.pointer) ?? true,
      };
      part.tasks.push(task);
      this.tasks.push(task);
    }
  }

  /** @type {(doubt: Doubt, pointer: string) => Part} What was voted out has no place in the value yet, and gets one. */
  #partFor(doubt, pointer) {
    const cut = pointer.lastIndexOf("/");
    const [own, holder] = [this.byKey.get(pointer), cut < 0 ? undefined : this.byKey.get(pointer.slice(0, cut))];
    const rival = doubt.rivals?.find(({ value }) => value !== null);
    const isLostRow = doubt.absent && holder?.kind === "list" && rival && (!own || isRow(own));
    if (own && !isLostRow) return own;
    if (!holder || holder.kind === "scalar")
      return this.#partFor({ ...doubt, absent: undefined }, pointer.slice(0, Math.max(cut, 0)));
    const name = pointer
      .slice(cut + 1)
      .replaceAll("~1", "/")
      .replaceAll("~0", "~");
    let key = `${holder.key}/~${name}${toJson(rival?.value ?? null).slice(0, 200)}`;
    while (this.byKey.has(key)) key += "~";
    const slot = (holder.kind === "list" ? holder.node?.item : holder.node?.entries?.[0]?.value) ?? undefined;
    const part = this.#build(key, isLostRow ? "left out" : name, slot, rival?.value, holder);
    Object.assign(part, { origin: "offered", passage: rival?.end === undefined ? undefined : rival });
    // A row that is taken stands where it would have stood.
    holder.children.splice(own ? holder.children.indexOf(own) : holder.children.length, 0, part);
    return part;
  }
}
