/** The engine's successes as JavaScript objects, and the page on which a person checks them. */

import { decode, encode } from "./json.js";
import { native } from "./native.js";
import { optionalTextsOf, type Schema } from "./schemas.js";
import type { Confidence, Doubt, Grounded, Problem, Result, Usage } from "./types.js";

export interface Filled<Value, Reply = unknown> {
  value: Value;
  /** The fields that a person should check, the most doubtful first. */
  doubts: Doubt[];
  /** The doubts at or above the threshold, if there is one. Where it is empty, nobody need open the document. */
  to_check: string[] | undefined;
  /** Empty without `context`. */
  grounding: Grounded[];
  /** Empty where the provider gives no log-probabilities. */
  confidence: Confidence[];
  warnings: Problem[];
  /** The opinions that took part in a vote. */
  voters: number[];
  usage: Usage;
  /** The client's own. */
  replies: Reply[];
  /** One file that loads nothing: the values beside the source, for a person to confirm or correct. */
  html(): string;
}

/** What a result was made from. The reply is the route's, and so has the value as the model wrote it. */
export interface Evidence {
  reply: string;
  schema: Schema | null | undefined;
  context: unknown;
  offsets: string | undefined;
}

/** A longer reply is read only when it is looked at, since that holds up the event loop. */
const EAGER_CHARACTERS = 1_000_000;
const EVIDENCE = new WeakMap<object, Evidence>();

/** @internal */
export function remember<T extends object>(result: T, evidence: Evidence): T {
  EVIDENCE.set(result, evidence);
  return result;
}

/** @internal */
export function evidenceOf(result: unknown): Evidence | undefined {
  return EVIDENCE.get(result as object);
}

/** @internal */
export function filled(value: unknown, reply: string, usage: Usage, replies: unknown[]): Filled<unknown> {
  let members: Result | undefined;
  const read = (): Result => {
    members ??= decode<Result>(reply);
    return members;
  };
  const lazy = {
    value,
    get doubts() {
      return read().doubts ?? [];
    },
    get to_check() {
      return read().to_check;
    },
    get grounding() {
      return read().grounding ?? [];
    },
    get confidence() {
      return read().confidence ?? [];
    },
    get warnings() {
      return read().warnings;
    },
    get voters() {
      return read().voters ?? [];
    },
    usage,
    replies,
    html: (): string => review([[null, result]]),
  };
  const result: Filled<unknown> = reply.length > EAGER_CHARACTERS ? lazy : { ...lazy };
  return result;
}

/** `{ id: result }`, a `Map` or such pairs. A result is that of `fill`, `fillMany` or `validate`, or an error of a run. */
export type Results = Iterable<readonly [unknown, object]> | Record<string, object>;

/** @internal */
export function pairsOf(results: Results): (readonly [unknown, object])[] {
  if (Symbol.asyncIterator in results) throw new TypeError("Collect the run first, with `for await`.");
  return Symbol.iterator in results ? Array.from(results as Iterable<[unknown, object]>) : Object.entries(results);
}

/** @internal */
export function replyOf(result: object): string {
  return evidenceOf(result)?.reply ?? encode(result instanceof Error ? { error: { ...result } } : result);
}

/** One page for a whole run of one schema, such as that of `fillMany`. Labels are saved under its ids. */
export function review(results: Results): string {
  let schema: Evidence["schema"];
  const documents = pairsOf(results).map(([id, result]) => {
    const evidence = evidenceOf(result);
    schema ??= evidence?.schema;
    const source = typeof evidence?.context === "string" ? evidence.context : "";
    return { id: encode(id ?? null), reply: replyOf(result), source, offsets: evidence?.offsets ?? "utf16" };
  });
  return native.reviewPage(optionalTextsOf(schema), documents);
}
