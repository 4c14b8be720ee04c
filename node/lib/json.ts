/** JavaScript's values as JSON text, and back. */

import type { Given } from "./engine.js";

/** A shorter integer is always safe. */
const MANY_DIGITS = /[\d.]{16}/;
/** A pattern for a whole string would overflow the stack on one with millions of escapes. */
const QUOTE_ESCAPE_OR_NUMBER = /"|\\["\\]|-?\d[\d.eE+-]*/g;
const INTEGER = /^(-?\d+)(?:\.0+)?$/;
const WITH_EXPONENT = /^(-?\d+)(?:\.(\d+))?[eE]\+?(\d+)$/;
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** As `JSON.parse`, but an integer that a number cannot hold exactly becomes a `bigint`. */
export function decode<T = unknown>(text: string): T {
  const rounded: unknown = JSON.parse(text);
  if (!MANY_DIGITS.test(text)) return rounded as T;
  let isInString = false;
  const quoted = text.replace(QUOTE_ESCAPE_OR_NUMBER, (token) => {
    if (token === '"') isInString = !isInString;
    if (isInString || token.length < 16) return token;
    const digits = INTEGER.exec(token)?.[1] ?? digitsLostToRounding(token);
    return digits === undefined || Number.isSafeInteger(Number(digits)) ? token : `"${digits}"`;
  });
  return (quoted.length === text.length ? rounded : exact(rounded, JSON.parse(quoted))) as T;
}

/** `9.007199254740993e15` gives each digit of an integer, and a number would change one. `6.02e23` is a measure. */
function digitsLostToRounding(token: string): string | undefined {
  const [, whole, fraction = "", exponent] = WITH_EXPONENT.exec(token) ?? [];
  if (Number(exponent) !== fraction.length) return undefined;
  const [digits, rounded] = [`${whole}${fraction}`, Number(token)];
  return Number.isFinite(rounded) && BigInt(rounded) === BigInt(digits) ? undefined : digits;
}

/** The two are the same value, but `quoted` has each long integer as a string. */
function exact(rounded: unknown, quoted: unknown): unknown {
  if (typeof rounded === "number" && typeof quoted === "string") return BigInt(quoted);
  if (isObject(rounded) && isObject(quoted)) {
    // Each key is the object's own, so even `__proto__` is set as data.
    for (const key of Object.keys(rounded)) rounded[key] = exact(rounded[key], quoted[key]);
  }
  return rounded;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** Bytes, such as an image's, are written in Base64, and a long `bigint` as its digits. */
export function encode(value: unknown): string {
  return JSON.stringify(value, function (this: Record<string, unknown>, key: string, member: unknown): unknown {
    const own = this[key];
    if (typeof own === "bigint") return Number.isSafeInteger(Number(own)) ? Number(own) : own.toString();
    return own instanceof Uint8Array ? Buffer.from(own).toString("base64") : member;
  });
}

/**
 * A reply is text, its bytes, or a provider's object.
 * @internal
 */
export function given(reply: unknown): Given {
  if (typeof reply === "string") return { text: wellFormed(reply) };
  if (reply instanceof Uint8Array) return { text: UTF8.decode(reply) };
  if (reply instanceof Promise) throw new TypeError("The reply is a promise. Put `await` before it.");
  if (reply instanceof Response) throw new TypeError("The reply is a `Response`. Pass `await response.json()`.");
  return { response: encode(reply ?? null) };
}

/** On the way to UTF-8, half of a surrogate pair would become U+FFFD in silence. */
export function wellFormed(text: string): string {
  if (!text.isWellFormed()) throw new TypeError("The text has half of a surrogate pair, so it is not Unicode.");
  return text;
}
