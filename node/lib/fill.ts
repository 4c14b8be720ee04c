/** The loop around the caller's client. The engine says what to send, and when to ask again. */

import { calling, rethrow } from "./errors.js";
import { decode, encode, encodeMembers, given, isObject } from "./json.js";
import { type Conversation, native } from "./native.js";
import { Offsets } from "./offsets.js";
import { faultsIn, type Schema, textOf, typeOf, type ValueOf } from "./schemas.js";
import type { Asking, Body, Checks, Confidence, Grounded, Problem, Result } from "./types.js";

/** A member that is not fillplan's, such as `model`, goes into each request's body. */
export interface FillOptions extends Asking, Checks {
  retries?: number;
  /** How many pieces of a long source are asked about at once. */
  concurrency?: number;
  [other: string]: unknown;
}

export interface Filled<Value, Reply = unknown> {
  value: Value;
  /** Empty without `context`. */
  grounding: Grounded[];
  /** Empty where the provider gives no log-probabilities. */
  confidence: Confidence[];
  warnings: Problem[];
  /** The client's own, for their usage. */
  replies: Reply[];
  /** One file that loads nothing: the values beside the source, each marked in it. */
  html(): string;
}

const OURS = new Set(native.conversationMembers());
const TURNS = ["messages", "contents", "input"];
const PROMPT = [...TURNS, "system", "systemInstruction"];

/** Has a model fill `schema`, from the text `context` or from your `messages`. A long text takes `split: 8000`. */
export async function fill<S extends Schema, Reply>(
  create: (body: Body) => Reply | PromiseLike<Reply>,
  schema: S,
  fillOptions: FillOptions = {},
): Promise<Filled<ValueOf<S>, Reply>> {
  if (!isObject(fillOptions) || fillOptions instanceof Uint8Array) {
    throw new TypeError("The source's text goes in an object: `fill(create, schema, { context: text })`.");
  }
  const { concurrency = native.CONCURRENT_REQUESTS, ...options } = fillOptions;
  const members = Object.fromEntries(Object.entries(options).filter(([name]) => OURS.has(name)));
  const settings = Object.fromEntries(Object.entries(options).filter(([name]) => !OURS.has(name)));
  const taken = PROMPT.find((name) => name in settings);
  if (taken) throw new TypeError(`fillplan writes \`${taken}\` itself. Pass \`instructions\` or \`messages\`.`);

  if (!Number.isInteger(concurrency) || concurrency < 1)
    throw new RangeError("`concurrency` must be a positive integer.");

  const [conversation, type, replies] = [new native.Conversation(), typeOf(schema), [] as Reply[]];
  const send = async (body: Record<string, unknown>): Promise<Reply> => {
    const reply = await create(merged(withOwnTurns(body, options.messages ?? []), settings));
    replies.push(reply);
    return reply;
  };
  try {
    await conversation.start(textOf(schema), encodeMembers(members), { isBare: false, hasType: !!type });
    for (;;) {
      await Promise.all(Array.from({ length: options.split ? concurrency : 1 }, () => sendAll(conversation, send)));
      const json = await conversation.answer();
      if (json === null) continue;
      const source = options.context ?? "";
      const {
        value,
        grounding = [],
        confidence = [],
        warnings,
      } = new Offsets(source).resultInUnits(decode<Result>(json));
      const verdict = type ? await type.validate(value) : { value };
      const html = (): string => calling(() => native.reviewPage(json, source));
      if (!verdict.issues)
        return { value: verdict.value as ValueOf<S>, grounding, confidence, warnings, replies, html };
      await conversation.askAgain(faultsIn(verdict.issues));
    }
  } catch (thrown) {
    return rethrow(thrown);
  } finally {
    // This also stops the other senders, at their next step.
    await conversation.close();
  }
}

async function sendAll(
  conversation: Conversation,
  send: (body: Record<string, unknown>) => Promise<unknown>,
): Promise<void> {
  for (let next = await conversation.nextRequest(); next !== null; next = await conversation.nextRequest()) {
    const [id, body]: [number, Record<string, unknown>] = JSON.parse(next);
    await conversation.receive(id, given(await send(body)));
  }
}

/** As the caller's own objects: to JSON, the bytes of an image are only text. */
function withOwnTurns(body: Record<string, unknown>, own: readonly object[]): Record<string, unknown> {
  const byText = new Map(own.map((turn) => [encode(turn), turn]));
  for (const name of own.length > 0 ? TURNS : []) {
    const turns = body[name];
    if (Array.isArray(turns)) body[name] = turns.map((turn: unknown) => byText.get(JSON.stringify(turn)) ?? turn);
  }
  return body;
}

/** The caller's settings win. One beside a schema or a grammar, at any depth, must not take its place. */
function merged(ours: unknown, theirs: unknown): unknown {
  if (theirs === undefined || (theirs === null && isObject(ours))) return ours;
  if (!isObject(ours) || !isObject(theirs) || Array.isArray(theirs)) return theirs;
  return {
    ...ours,
    ...Object.fromEntries(Object.entries(theirs).map(([name, value]) => [name, merged(ours[name], value)])),
  };
}
