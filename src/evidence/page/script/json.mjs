// JSON that keeps each number's digits and each object's order. `JSON.parse` would round a long number in a label.

/** @typedef {Json[]} JsonList */
/** @typedef {Map<string, Json>} JsonObject */
/** @typedef {null | boolean | string | Numeral | JsonList | JsonObject} Json */

export class Numeral {
  /** @param {string} digits */
  constructor(digits) {
    this.digits = digits;
  }
}

/**
 * @param {string} text Valid JSON.
 * @returns {Json}
 */
export function parseJson(text) {
  const token = /[\s,:]*([[\]{}"]|[^\s,\]}]+)/y;
  const next = () => token.exec(text)?.[1] ?? "";
  /** @type {(first: string) => Json} */
  const read = (first) => {
    if (first === "[") {
      const items = [];
      for (let mark = next(); mark !== "]"; mark = next()) items.push(read(mark));
      return items;
    }
    if (first === "{") {
      const members = new Map();
      for (let mark = next(); mark !== "}"; mark = next()) members.set(read(mark), read(next()));
      return members;
    }
    if (first !== '"') return /^[-\d]/.test(first) ? new Numeral(first) : JSON.parse(first);
    let end = token.lastIndex;
    while (text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
    const string = JSON.parse(text.slice(token.lastIndex - 1, end + 1));
    token.lastIndex = end + 1;
    return string;
  };
  return read(next());
}

/**
 * @param {Json} value
 * @returns {string}
 */
export function toJson(value) {
  if (value instanceof Numeral) return value.digits;
  if (Array.isArray(value)) return `[${value.map(toJson).join(", ")}]`;
  if (!(value instanceof Map)) return JSON.stringify(value);
  return `{${Array.from(value, ([name, member]) => `${JSON.stringify(name)}: ${toJson(member)}`).join(", ")}}`;
}

/**
 * @param {Json | undefined} value
 * @param {...(string | number)} steps
 * @returns {Json | undefined}
 */
export function dig(value, ...steps) {
  let reached = value;
  for (const step of steps) {
    if (reached instanceof Map) reached = reached.get(String(step));
    else reached = Array.isArray(reached) ? reached[Number(step)] : undefined;
  }
  return reached;
}

/**
 * As a person reads and types it.
 * @param {Json | undefined} value
 * @returns {string}
 */
export function asText(value) {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : toJson(value);
}
