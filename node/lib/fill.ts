/** The loop around the caller's client. The engine says what to send, and when it is done. */

import { type Client, sorted } from "./clients.js";
import type { Failure, Progress, Request } from "./engine.js";
import { FillplanError, orThrow } from "./errors.js";
import { decode, encode, encodeMembers, given, isObject } from "./json.js";
import type { Create, FillOptions } from "./members.js";
import { native } from "./native.js";
import { faultsIn, type Schema, textsOf, typeOf, type ValueOf } from "./schemas.js";
import type { Confidence, Doubt, Grounded, Problem, Result, Usage } from "./types.js";

export interface Filled<Value, Reply = unknown> {
  value: Value;
  /** The fields that a person should check, the most doubtful first. */
  doubts: Doubt[];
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

/** A longer reply is read only when it is looked at, since that holds up the event loop. */
const EAGER_CHARACTERS = 1_000_000;

type Arrival = { id: string; reply: unknown } | { id: string; thrown: unknown };

/** Has a model fill `schema`, from the text `context` or from your `messages`. A long text takes `split: 8000`. */
export async function fill<S extends Schema, Reply>(
  create: Create<Reply>,
  schema: S,
  options: FillOptions = {},
): Promise<Filled<ValueOf<S>, Reply>> {
  if (!isObject(options) || options instanceof Uint8Array) {
    throw new TypeError("The source's text goes in an object: `fill(create, schema, { context: text })`.");
  }
  const [members, clients] = sorted(create, options);
  const dialogue = new Dialogue(schema, options, clients);
  const [value, reply] = await dialogue.run(encodeMembers(members));
  let result: Result | undefined;
  const read = (): Result => {
    result ??= decode<Result>(reply);
    return result;
  };
  const filled = {
    value: value as ValueOf<S>,
    get doubts() {
      return read().doubts ?? [];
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
    usage: dialogue.usage,
    replies: dialogue.replies as Reply[],
    html: (): string => native.reviewPage(textsOf(schema), reply, options.context ?? "", options.offsets ?? "utf16"),
  };
  return reply.length > EAGER_CHARACTERS ? filled : { ...filled };
}

class Dialogue {
  readonly replies: unknown[] = [];
  usage: Usage = { input: 0, output: 0 };
  readonly #conversation = new native.Conversation();
  readonly #underWay = new Map<string, Promise<Arrival>>();
  readonly #concurrency: number;

  constructor(
    readonly schema: Schema,
    readonly options: FillOptions,
    readonly clients: Client[],
  ) {
    this.#concurrency = options.concurrency ?? native.CONCURRENT_REQUESTS;
    if (!Number.isInteger(this.#concurrency) || this.#concurrency < 1)
      throw new RangeError("`concurrency` must be a positive integer.");
  }

  /** The value as the type makes it, and the reply of /fill. */
  async run(members: string): Promise<[unknown, string]> {
    try {
      const settings = this.clients.map((client) => encode(client.settings));
      await this.#engine(this.#conversation.start(textsOf(this.schema), members, settings, this.options.journal));
      return await this.#converse();
    } catch (thrown) {
      // Those under way are paid for, so they still go into `replies` and the journal.
      while (this.#underWay.size > 0 && !this.options.signal?.aborted) await this.#receiveOne().catch(() => undefined);
      for (const [name, value] of Object.entries({ replies: this.replies, usage: this.usage })) {
        if (isObject(thrown) && (thrown instanceof FillplanError || !(name in thrown)))
          Reflect.set(thrown, name, value);
      }
      throw thrown;
    } finally {
      await this.#conversation.close();
    }
  }

  async #converse(): Promise<[unknown, string]> {
    const type = typeOf(this.schema);
    let value: unknown;
    for (;;) {
      this.options.signal?.throwIfAborted();
      const next = this.#underWay.size < this.#concurrency ? await this.#engine(this.#conversation.step()) : undefined;
      if (next?.done) return [value, next.done];
      if (next?.send) {
        this.#underWay.set(next.send.id, this.#send(next.send));
      } else if (next?.check) {
        const verdict = type ? await type.validate(decode(next.check)) : { value: decode(next.check) };
        if (!verdict.issues) value = verdict.value;
        await this.#engine(this.#conversation.settle(faultsIn(verdict)));
      } else {
        await this.#receiveOne();
      }
    }
  }

  async #engine(work: Promise<Progress | Failure>): Promise<Progress> {
    const progress = orThrow(await work);
    this.usage = { input: progress.inputTokens, output: progress.outputTokens };
    return progress;
  }

  async #send({ id, opinion, body }: Request): Promise<Arrival> {
    // Opinions that are only counted have no client of their own.
    const client = this.clients[opinion] ?? this.clients[0];
    try {
      this.options.signal?.throwIfAborted();
      return { id, reply: await client?.send(body, this.options) };
    } catch (thrown) {
      return { id, thrown };
    }
  }

  async #receiveOne(): Promise<void> {
    const arrival = await unlessAborted(Promise.race(this.#underWay.values()), this.options.signal);
    this.#underWay.delete(arrival.id);
    if ("reply" in arrival) {
      this.replies.push(arrival.reply);
      await this.#engine(this.#conversation.receive(arrival.id, given(arrival.reply)));
      return;
    }
    // A provider may refuse an answer itself, and put it into the body of its error.
    const body = isObject(arrival.thrown) ? arrival.thrown.error : undefined;
    try {
      await this.#engine(
        this.#conversation.receive(arrival.id, given(isObject(body) && "error" in body ? body : { error: body ?? "" })),
      );
    } catch {
      throw arrival.thrown;
    }
    this.replies.push(body);
  }
}

/** A client may ignore the signal, so `fill` does not wait for it. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}
