/** The engine's successes as JavaScript objects, and the page on which a person checks them. */

import { readFileSync } from "node:fs";
import { orThrow } from "./errors.js";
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
  file?: string;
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

function pairsOf(results: Results): [id: string, evidence: Evidence][] {
  if (Symbol.asyncIterator in results) throw new TypeError("Collect the run first, with `for await`.");
  const pairs = Symbol.iterator in results ? (results as Iterable<[unknown, object]>) : Object.entries(results);
  return Array.from(pairs, ([id, result]) => [encode(id ?? null), evidenceOf(result) ?? asStored(result)]);
}

/** A route's reply, or a result that was stored. */
function asStored(result: object): Evidence {
  const { context, ...reply }: Record<string, unknown> =
    result instanceof Error ? { error: { ...result } } : { ...result };
  if (!("error" in reply || ("value" in reply && ("doubts" in reply || "valid" in reply)))) {
    throw new TypeError("A result is that of `fill`, `fillMany` or `validate`. A bare value has lost its doubts.");
  }
  return { reply: encode(reply), schema: undefined, context, offsets: undefined };
}

/**
 * One page for a whole run, such as that of `fillMany`. Labels are saved under its ids. With `whole`, the reviewer checks
 * all of each document, as a score needs, and not only its doubts.
 */
export function review(results: Results, { whole = false }: { whole?: boolean } = {}): string {
  const documents = pairsOf(results).map(([id, { reply, schema, context, file, offsets = "utf16" }]) => {
    return {
      id,
      reply,
      schema: optionalTextsOf(schema),
      context: encode(context) ?? "",
      offsets,
      ...(file && { file }),
    };
  });
  return orThrow(native.reviewPage(documents, whole));
}

/** A line that the reviewer's page saves. */
export interface Label {
  id: unknown;
  value: unknown;
  context?: string;
  checked?: string[];
}

export interface Row {
  id: unknown;
  status: "accepted" | "reviewed" | "pending" | "refused";
  [field: string]: unknown;
}

export interface ExportOptions {
  /** The lines, or their file. */
  labels?: Iterable<Label> | string | URL;
  /** A list, such as "/lines". Each of its items gets a row. */
  rows?: string;
}

/** A row for each document. One that is pending or refused has no values. */
export function exportRows(results: Results, { labels = [], rows }: ExportOptions = {}): Row[] {
  const isFile = typeof labels === "string" || labels instanceof URL;
  const lines = isFile
    ? readFileSync(labels, "utf8")
        .split("\n")
        .map((line) => line.trim())
    : Array.from(labels, encode);
  const replies = pairsOf(results).map(([id, { reply }]): [string, string] => [id, reply]);
  return orThrow(native.exportRows(replies, lines.filter(Boolean), rows)).map((row) => decode<Row>(row));
}
