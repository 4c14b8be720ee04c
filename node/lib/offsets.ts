/** The engine counts code points, and JavaScript UTF-16 units. They differ by the surrogate pairs before an offset. */

import type { Result, Span } from "./types.js";

const PAIR = /[\uD800-\uDBFF][\uDC00-\uDFFF]/g;

export class Offsets {
  /** Where each pair starts, in units. */
  readonly #pairs: number[];

  constructor(source = "") {
    this.#pairs = Array.from(source.matchAll(PAIR), (match) => match.index);
  }

  spanInUnits<S extends Partial<Span>>(span: S): S {
    return moved(span, (offset) => offset + this.#countPairs((start, earlier) => start - earlier < offset));
  }

  spanInCodePoints<S extends Span>(span: S): S {
    return moved(span, (offset) => offset - this.#countPairs((start) => start < offset));
  }

  resultInUnits(result: Result): Result {
    for (const answer of this.#pairs.length > 0 ? [result, ...(result.calls ?? [])] : []) {
      answer.grounding &&= answer.grounding.map((one) =>
        one.near ? { ...one, near: this.spanInUnits(one.near) } : this.spanInUnits(one),
      );
    }
    return result;
  }

  /** How many of the first pairs come before some offset. */
  #countPairs(isBefore: (start: number, earlier: number) => boolean): number {
    let [low, high] = [0, this.#pairs.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (isBefore(this.#pairs[middle] ?? 0, middle)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function moved<S extends Partial<Span>>(span: S, move: (offset: number) => number): S {
  const { start, end } = span;
  return start === undefined || end === undefined ? span : { ...span, start: move(start), end: move(end) };
}
