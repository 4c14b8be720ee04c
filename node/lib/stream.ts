/** A reply that is read while it arrives. */

import { encodeMembers } from "./documents.js";
import type { Stream as NativeStream } from "./engine.js";
import { orThrow } from "./errors.js";
import { decode, encode, given, isObject } from "./json.js";
import type { Checks } from "./members.js";
import { native } from "./native.js";
import { optionalTextsOf, type Schema, settled, typeOf, type ValueOf } from "./schemas.js";

/** A value so far. Any part of it may be yet to come, and nothing in it is checked. */
export type Preview<Value> = Value extends readonly (infer Item)[]
  ? Preview<Item>[]
  : Value extends object
    ? { [Name in keyof Value]?: Preview<Value[Name]> }
    : Value;

/** A restart, more text for the last string, or a new value. */
type Change = null | string | [depth: number, key: string | null, value: unknown];
type Holder = Record<string | number, unknown>;

/** Shows the answer while the model writes it. The members are those of `parse`. */
export class Stream<S extends Schema = object> {
  readonly #native: NativeStream;
  readonly #schema: S | null | undefined;
  /** What `finish` gave. */
  #finished: { value: unknown } | undefined;
  /** Without a chunk that was refused, the rest is not what the model wrote. */
  #failure: unknown;
  /** What holds the root under the key 0, and then the last container at each depth. */
  #holders: Holder[] = [{}];
  #lastAdded: [Holder, string | number] = [{}, 0];

  constructor(schema?: S | null, members: Checks = {}) {
    this.#native = orThrow(native.openStream(optionalTextsOf(schema), encodeMembers(members)));
    this.#schema = schema;
  }

  /** Takes text or a provider's chunk, and gives the value so far. That is the same object each time, grown. */
  feed(chunk: unknown): Preview<ValueOf<S, "input">> | undefined {
    if (this.#failure) throw this.#failure;
    try {
      for (const change of decode<Change[]>(this.#changes(chunk))) this.#apply(change);
    } catch (failure) {
      this.#failure = failure;
      this.#native.close();
      throw failure;
    }
    return this.#holders[0]?.[0] as Preview<ValueOf<S, "input">> | undefined;
  }

  /** What `parse` gives for the whole reply. */
  finish(): ValueOf<S> {
    if (this.#failure) throw this.#failure;
    try {
      this.#finished ??= { value: settled(orThrow(this.#native.finish()), typeOf(this.#schema)).value() };
    } catch (failure) {
      this.#failure = failure;
      throw failure;
    } finally {
      this.#native.close();
    }
    return this.#finished.value as ValueOf<S>;
  }

  /** How often the value so far turned out not to be the beginning of the answer. */
  get restarts(): number {
    return this.#native.restarts();
  }

  #changes(chunk: unknown): string {
    if (chunk instanceof Uint8Array) return orThrow(this.#native.feedBytes(chunk));
    // Half of a surrogate pair crosses only as an escape in JSON.
    const isCut = typeof chunk === "string" && !chunk.isWellFormed();
    return orThrow(this.#native.feed(isCut ? { response: encode(chunk) } : given(chunk)));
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
