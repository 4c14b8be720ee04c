/** A model's answer, with all that is known about it: for one document, or for many. */

import { Job } from "./clients.js";
import { Dialogue, NO_SOURCE } from "./dialogue.js";
import { inOrder } from "./dispatch.js";
import { filesIn } from "./documents.js";
import { errorOf, FillplanError } from "./errors.js";
import { encode, isObject } from "./json.js";
import type { Create, FillOptions, Source } from "./members.js";
import { native } from "./native.js";
import type { Filled } from "./results.js";
import type { Schema, ValueOf } from "./schemas.js";
import type { Usage } from "./types.js";

/** Has a model fill `schema`, from the text `context` or from your `messages`. A long text takes `split: 8000`. */
export async function fill<S extends Schema, Reply>(
  create: Create<Reply>,
  schema: S,
  options: FillOptions = {},
): Promise<Filled<ValueOf<S>, Reply>> {
  const job = new Job(create, schema, options);
  const dialogue = new Dialogue(job, "context" in options ? options.context : NO_SOURCE);
  try {
    await inOrder(job, [dialogue]).next();
  } catch (aborted) {
    throw dialogue.withReplies(aborted);
  }
  return (await dialogue.result()) as Filled<ValueOf<S>, Reply>;
}

type Entry<Id> = readonly [Id, Source | URL] | { id: Id; context: Source | URL };

/** `{ id: source }`, a `Map`, such pairs, records `{ id, context }`, or the path of a folder of files. */
export type Documents<Id> =
  Iterable<Entry<Id>> | AsyncIterable<Entry<Id>> | Record<string, Source | URL> | string | URL;

/** Gives `[id, result or error]` for each document, in their order. It asks only while you iterate, and keeps no results. */
export interface Run<Id, Value> extends AsyncIterable<[Id, Filled<Value> | FillplanError]> {
  usage: Usage;
  finished: number;
  refused: number;
}

/** `fill` for each document, several at a time. One refusal or client's error does not end the run. */
export function fillMany<S extends Schema, Id = string>(
  create: Create,
  schema: S,
  documents: Documents<Id>,
  options: FillOptions = {},
): Run<Id, ValueOf<S>> {
  if ("context" in options) throw new TypeError("`fillMany` takes each source from `documents`, and no `context`.");
  const job = new Job(create, schema, options);
  const run = { usage: { input: 0, output: 0 }, finished: 0, refused: 0, [Symbol.asyncIterator]: () => outcomes };
  const outcomes = outcomesOf<Id>(job, documents, run);
  return run as Run<Id, ValueOf<S>>;
}

class Document<Id> extends Dialogue {
  constructor(
    job: Job,
    readonly id: Id,
    context: unknown,
  ) {
    super(job, context);
  }
}

async function* dialoguesOf<Id>(job: Job, given: Documents<Id>): AsyncGenerator<Document<Id>> {
  const documents = typeof given === "string" || given instanceof URL ? await filesIn(given) : given;
  const isListed = !isObject(documents) || Symbol.iterator in documents || Symbol.asyncIterator in documents;
  for await (const entry of isListed ? (documents as AsyncIterable<unknown>) : Object.entries(documents)) {
    if (Array.isArray(entry) && entry.length === 2) yield new Document(job, entry[0], entry[1]);
    else if (isObject(entry) && "id" in entry) yield new Document(job, entry.id as Id, entry.context);
    else
      throw new TypeError(
        "Each document needs an id. Pass `{ id: text }`, `texts.entries()`, or records `{ id, context }`.",
      );
  }
}

type Counts = Pick<Run<unknown, unknown>, "usage" | "finished" | "refused">;

async function* outcomesOf<Id>(job: Job, documents: Documents<Id>, counts: Counts): AsyncGenerator<[Id, unknown]> {
  const guard = new native.RunGuard();
  try {
    for await (const document of inOrder(job, dialoguesOf(job, documents))) {
      const outcome = await document.result().catch((thrown: unknown) => refusalOf(document, thrown));
      const error = outcome instanceof FillplanError ? outcome : undefined;
      counts.finished += 1;
      counts.refused += Number(error !== undefined);
      counts.usage.input += document.usage.input;
      counts.usage.output += document.usage.output;
      show(
        `\r${counts.finished} documents, ${counts.refused} refused, ${counts.usage.input + counts.usage.output} tokens`,
      );
      if (guard.endsRun(error?.type ?? "", error?.detail[0]?.code ?? "")) throw error?.cause ?? error;
      yield [document.id, outcome];
    }
  } finally {
    show("\n");
  }
}

function refusalOf(document: Dialogue, thrown: unknown): FillplanError {
  let error = thrown as FillplanError;
  if (!(thrown instanceof FillplanError)) {
    const failure = document.hasStarted ? native.clientFailure(String(thrown)) : native.unusableSource(String(thrown));
    error = document.withReplies(Object.assign(errorOf(failure), { cause: thrown }));
  }
  // On the reviewer's page, a person can still fill it in.
  const { type, status, detail, raw_text, guess, partial, so_far } = error;
  return document.withEvidence(error, encode({ error: { type, status, detail, raw_text, guess, partial, so_far } }));
}

function show(progress: string): void {
  if (process.stderr.isTTY) process.stderr.write(progress);
}
