/** A reply that is read while it arrives. */

import { calling } from "./errors.js";
import { decode, encodeMembers, given, isObject, wellFormed } from "./json.js";
import { type Stream as NativeStream, native } from "./native.js";
import { type Schema, settled, textOf, typeOf, type ValueOf } from "./schemas.js";
import type { ValidateMembers } from "./types.js";

/** A value so far. Any part of it may be yet to come, and nothing in it is checked. */
export type SoFar<Value> = Value extends readonly (infer Item)[]
  ? SoFar<Item>[]
  : Value extends object
    ? { [Name in keyof Value]?: SoFar<Value[Name]> }
    : Value;

/** A restart, more text for the last string, or a new value. */
type Change = null | string | [depth: number, key: string | null, value: unknown];
type Holder = Record<string | number, unknown>;

const FIRST_HALF_AT_END = /[\uD800-\uDBFF]$/;

/** Shows the answer while the model writes it. The members are those of `parse`. */
export class Stream<S extends Schema = object> {
  readonly #native: NativeStream;
  readonly #schema: S | null | undefined;
  readonly #bytes = new TextDecoder("utf-8", { fatal: true });
  /** Of a surrogate pair that the last chunk cut. */
  #firstHalf = "";
  /** Without a chunk that was refused, the rest is not what the model wrote. */
  #failure: unknown;
  /** What holds the root under the key 0, and then the last container at each depth. */
  #holders: Holder[] = [{}];
  #lastAdded: [Holder, string | number] = [{}, 0];

  constructor(schema?: S | null, members: ValidateMembers = {}) {
    const [text, wanted] = [schema == null ? undefined : textOf(schema), { isBare: true, hasType: !!typeOf(schema) }];
    this.#native = calling(() => new native.Stream(text, encodeMembers(members), wanted));
    this.#schema = schema;
  }

  /** Takes text or a provider's chunk, and gives the value so far. That is the same object each time, grown. */
  feed(chunk: unknown): SoFar<ValueOf<S, "input">> | undefined {
    if (this.#failure) throw this.#failure;
    try {
      const changes = calling(() => this.#native.feed(given(this.#whole(chunk))));
      for (const change of decode<Change[]>(changes)) this.#apply(change);
    } catch (failure) {
      this.#failure = failure;
      throw failure;
    }
    return this.#holders[0]?.[0] as SoFar<ValueOf<S, "input">> | undefined;
  }

  /** What `parse` gives for the whole reply. */
  finish(): ValueOf<S> {
    if (this.#failure) throw this.#failure;
    const answer = calling(() => this.#native.finish());
    // Each throws if the stream ended in the middle of a character.
    this.#bytes.decode();
    wellFormed(this.#firstHalf);
    return settled(answer, typeOf(this.#schema))[1] as ValueOf<S>;
  }

  /** How often the value so far turned out not to be the beginning of the answer. */
  get restarts(): number {
    return this.#native.restarts();
  }

  /** Text and bytes may end in the middle of a character, whose start then waits for the next chunk. */
  #whole(chunk: unknown): unknown {
    if (chunk instanceof Uint8Array) return this.#bytes.decode(chunk, { stream: true });
    if (typeof chunk !== "string") return chunk;
    const text = this.#firstHalf + chunk;
    this.#firstHalf = FIRST_HALF_AT_END.exec(text.slice(-1))?.[0] ?? "";
    return text.slice(0, text.length - this.#firstHalf.length);
  }

  #apply(change: Change): void {
    if (change === null) {
      this.#holders = [{}];
    } else if (typeof change === "string") {
      const [holder, key] = this.#lastAdded;
      holder[key] += change;
    } else {
      const [depth, name, value] = change;
      const holder = this.#holders[depth] ?? {};
      const key = name ?? (Array.isArray(holder) ? holder.length : 0);
      // To assign `__proto__` would set the prototype.
      if (key === "__proto__")
        Object.defineProperty(holder, key, { writable: true, enumerable: true, configurable: true });
      holder[key] = value;
      this.#holders.length = depth + 1;
      if (isObject(value)) this.#holders.push(value);
      this.#lastAdded = [holder, key];
    }
  }
}
