/** How right a run is. */

import { orThrow } from "./errors.js";
import { decode, encode } from "./json.js";
import { native } from "./native.js";
import { optionalTextsOf, type Schema } from "./schemas.js";
import type { Doubt } from "./types.js";

/** A result of `fill` or `validate` with a `label` is one. A refused document has no `value`. */
export interface ScoredDocument {
  id?: unknown;
  label: unknown;
  value?: unknown;
  doubts?: Doubt[] | undefined;
  voters?: number[] | undefined;
  baseline?: unknown;
}

interface Estimate {
  accuracy: number | null;
  interval: [low: number, high: number];
}

interface Accuracy extends Estimate {
  right: number;
  wrong: number;
  missed: number;
  invented: number;
}

/** The reply of /score. It prints as a table, the worst field first. */
export interface Score {
  documents: number;
  totals: Accuracy;
  fields: (Accuracy & { field: string })[];
  mistakes: {
    document: number;
    id: unknown;
    verdict: "wrong" | "missed" | "invented";
    pointer: string;
    value: unknown;
    label: unknown;
    doubt?: number;
    unanimous?: true;
  }[];
  review?: (Estimate & { doubt: number; reviewed: number; caught: number })[];
  change?: Estimate & { fixed: number; broken: number };
  /** One file with the table, the mistakes, and a plot of what it gains to check doubts. */
  html(): string;
}

/** Measures a run against labels. The schema says which fields are generated, and so left out. */
export function score(documents: Iterable<ScoredDocument>, schema?: Schema | null): Score {
  const texts = Array.from(documents, ({ id, label, value, doubts, voters, baseline }) =>
    encode({ id, label, value, doubts, voters, baseline }),
  );
  const { reply, table, page } = orThrow(native.score(optionalTextsOf(schema), texts));
  return Object.defineProperties(decode<Score>(reply), {
    html: { value: () => page },
    toString: { value: () => table },
    [Symbol.for("nodejs.util.inspect.custom")]: { value: () => table },
  });
}
