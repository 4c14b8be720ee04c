/** One document's conversation with the caller's clients. The engine says what to send, and when it is done. */

import type { Job } from "./clients.js";
import { encodeMembers, type KeptSource, opened } from "./documents.js";
import type { Failure, Progress, Request } from "./engine.js";
import { errorOf, FillplanError, orThrow } from "./errors.js";
import { decode, given, isObject } from "./json.js";
import { native } from "./native.js";
import { rejectedReply } from "./replies.js";
import { type Filled, filled, remember } from "./results.js";
import { faultsIn, madeUp, textsOf, typeOf, type Verdict } from "./schemas.js";
import type { Usage } from "./types.js";

/** A `context` that was left out. `undefined` is not the same: it is what a failed lookup gives. */
export const NO_SOURCE = Symbol("no source");

/** @internal */
export class Dialogue {
  readonly replies: unknown[] = [];
  usage: Usage = { input: 0, output: 0 };
  hasStarted = false;
  readonly #conversation = new native.Conversation();
  #source: KeptSource;
  #underWay = 0;
  #value: unknown;
  /** The reply of /fill. */
  #done: string | undefined;
  /** The first. No more is then sent, but what is under way is paid for, and so still received. */
  #failure: { thrown: unknown } | undefined;
  /** The engine takes one call at a time. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    readonly job: Job,
    context: unknown,
  ) {
    this.#source = { context };
  }

  get isOver(): boolean {
    return this.#underWay === 0 && (this.#done !== undefined || this.#failure !== undefined);
  }

  /** Undefined if there is nothing to send for now. */
  async nextRequest(): Promise<Request | undefined> {
    try {
      if (!this.hasStarted && !this.#failure) await this.#start();
      while (this.#done === undefined && !this.#failure) {
        const wasIdle = this.#underWay === 0;
        const next = await this.#engine(() => this.#conversation.step());
        if (next.send) {
          this.#underWay += 1;
          return next.send;
        }
        this.#done = next.done;
        if (next.check !== undefined) await this.#check(next.check, next.isLeftToType);
        else if (!wasIdle) break;
        else if (next.done === undefined) throw new Error("The conversation waits for a reply that is not under way.");
      }
    } catch (thrown) {
      this.#failure ??= { thrown };
    }
    return undefined;
  }

  /** The reply is in the journal when this resolves, whether or not anyone still waits for it. It never rejects. */
  async exchange(request: Request): Promise<void> {
    try {
      const reply = await this.job
        .send(request)
        .catch((thrown: unknown) => rejectedReply(thrown) ?? Promise.reject(thrown));
      this.replies.push(reply);
      await this.#engine(() => this.#conversation.receive(request.id, given(reply)));
    } catch (thrown) {
      this.#failure ??= { thrown };
    } finally {
      this.#underWay -= 1;
    }
  }

  /** Once it is over. */
  async result(): Promise<Filled<unknown>> {
    await this.#conversation.close();
    if (this.#done === undefined) throw this.withReplies(this.#failure?.thrown);
    return this.withEvidence(filled(this.#value, this.#done, this.usage, this.replies), this.#done);
  }

  /** What was paid for goes with any exception, the client's own too. */
  withReplies<T>(thrown: T): T {
    for (const [name, value] of Object.entries({ replies: this.replies, usage: this.usage })) {
      if (isObject(thrown) && (thrown instanceof FillplanError || !(name in thrown))) Reflect.set(thrown, name, value);
    }
    return thrown;
  }

  withEvidence<T extends object>(result: T, reply: string): T {
    const { schema, options } = this.job;
    return remember(result, { reply, schema, ...this.#source, offsets: options.offsets });
  }

  async #start(): Promise<void> {
    const { schema, members, described, options } = this.job;
    const { context: named } = this.#source;
    if (named == null) {
      throw errorOf(native.unusableSource(`\`context\` is ${named}, so the model would invent every value.`));
    }
    const [context, kept] = await opened(named === NO_SOURCE ? undefined : named, options.show);
    this.#source = kept;
    const text = encodeMembers({ ...members, context });
    await this.#engine(() => this.#conversation.start(textsOf(schema), text, described, options.journal));
    this.hasStarted = true;
  }

  async #check(text: string, isLeftToType: boolean): Promise<void> {
    const { schema } = this.job;
    const type = typeOf(schema);
    let verdict: Verdict = type ? await type.validate(decode(text)) : { value: decode(text) };
    if (isLeftToType && !verdict.issues) verdict = madeUp(schema, text) ?? verdict;
    if (!verdict.issues) this.#value = verdict.value;
    await this.#engine(() => this.#conversation.settle(faultsIn(verdict)));
  }

  async #engine(work: () => Promise<Progress | Failure>): Promise<Progress> {
    const outcome = this.#turn.then(work);
    this.#turn = outcome.catch(() => undefined);
    const result = await outcome;
    if ("refusal" in result)
      this.usage = decode<{ error: { usage?: Usage } }>(result.refusal).error.usage ?? this.usage;
    const progress = orThrow(result);
    this.usage = { input: progress.inputTokens, output: progress.outputTokens };
    return progress;
  }
}
