/** How right a run is, and what its labels teach. */

import type { Report } from "./engine.js";
import { orThrow } from "./errors.js";
import { decode, encode, isObject } from "./json.js";
import type { Source } from "./members.js";
import { native } from "./native.js";
import { evidenceOf } from "./results.js";
import { optionalTextsOf, type Schema } from "./schemas.js";
import type { Confidence, Described, Doubt, Grounded, Lessons } from "./types.js";

/** `value` may be a whole result of `fill` or `validate`, which brings its doubts, or the error of a refused document. */
export interface ScoredDocument {
  id?: unknown;
  label: unknown;
  value?: unknown;
  doubts?: Doubt[] | undefined;
  voters?: number[] | undefined;
  baseline?: unknown;
  /** The pointers that a person settled, unless they vouched for the whole label. */
  checked?: string[] | undefined;
  /** These are for `learn`. A whole result brings its own. */
  context?: Source | undefined;
  grounding?: Grounded[] | undefined;
  confidence?: Confidence[] | undefined;
  offsets?: string | undefined;
}

interface Printable {
  /** One file with the table, the mistakes, and a plot of what it gains to check doubts. */
  html(): string;
}

/** The reply of /score. It prints as a table, the worst field first. */
export type Score = Described["Score"] & Printable;

/** The reply of /learn. Its figures are for documents that the lessons had not seen. */
export type Learned = Described["Learned"] & Printable & { lessons: Lessons };

/** A whole result or a refusal may stand where its value would. */
function outcomeOf(value: unknown): Partial<ScoredDocument> | undefined {
  if (value instanceof Error) return {};
  // A transform may have changed the result's own value, and a label is what the model should have written.
  const evidence = evidenceOf(value);
  if (evidence)
    return { ...decode<object>(evidence.reply), context: evidence.context as Source, offsets: evidence.offsets };
  if (!isObject(value) || !("value" in value)) return undefined;
  const isResult = typeof value.html === "function" || (value.valid === true && Array.isArray(value.repairs));
  return isResult ? value : undefined;
}

/** Measures a run against labels. The schema says which fields are generated, and so left out. */
export function score(documents: Iterable<ScoredDocument>, schema?: Schema | null): Score {
  const texts = Array.from(documents, (document) => {
    const { id, label, baseline, checked } = document;
    const { value, doubts, voters } = outcomeOf(document.value) ?? document;
    const before = outcomeOf(baseline);
    return encode({ id, label, checked, value, doubts, voters, baseline: before ? (before.value ?? null) : baseline });
  });
  return printing(orThrow(native.score(optionalTextsOf(schema), texts)));
}

/** Takes the documents of `score`. The threshold is meant to leave the unchecked fields as right as `accuracy`, by default 0.99. */
export function learn(
  documents: Iterable<ScoredDocument>,
  schema: Schema,
  { accuracy }: { accuracy?: number } = {},
): Learned {
  const texts = Array.from(documents, (document) => {
    const { id, label, checked } = document;
    const {
      value,
      doubts,
      voters,
      grounding,
      confidence,
      offsets,
      context = document.context,
    } = outcomeOf(document.value) ?? document;
    return encode({
      id,
      label,
      checked,
      value,
      doubts,
      voters,
      grounding,
      confidence,
      offsets,
      context: isObject(context) ? context.text : context,
    });
  });
  return printing(orThrow(native.learn(optionalTextsOf(schema), texts, accuracy)));
}

function printing<T>({ reply, table, page }: Report): T {
  return Object.defineProperties(decode<T>(reply), {
    html: { value: () => page },
    toString: { value: () => table },
    [Symbol.for("nodejs.util.inspect.custom")]: { value: () => table },
  });
}
