/** Keeps some requests under way at once. They start only while the caller iterates, so none does after `break`. */

import type { Job } from "./clients.js";
import type { Dialogue } from "./dialogue.js";
import { native } from "./native.js";

/**
 * Each dialogue, in order, once it is over.
 * @internal
 */
export async function* inOrder<D extends Dialogue>(
  job: Job,
  dialogues: AsyncIterable<D> | Iterable<D>,
): AsyncGenerator<D> {
  const dispatcher = new Dispatcher<D>(job, dialogues);
  try {
    for (let over = await dispatcher.next(); over; over = await dispatcher.next()) yield over;
  } finally {
    await dispatcher.close();
  }
}

class Dispatcher<D extends Dialogue> {
  readonly #waiting: AsyncGenerator<D>;
  readonly #started: D[] = [];
  readonly #underWay = new Set<Promise<void>>();
  /** A reply may arrive while the engine works, after its dialogue was last asked for a request. */
  #hasNews = false;
  /** What the caller's documents threw. Those before it are paid for, and so are given first. */
  #failure: { thrown: unknown } | undefined;

  constructor(
    readonly job: Job,
    dialogues: AsyncIterable<D> | Iterable<D>,
  ) {
    this.#waiting = (async function* () {
      yield* dialogues;
    })();
  }

  async next(): Promise<D | undefined> {
    for (;;) {
      this.#hasNews = false;
      await this.#sendMore();
      const [first] = this.#started;
      if (!first && this.#failure) throw this.#failure.thrown;
      if (!first || first.isOver) return this.#started.shift();
      if (!this.#hasNews) await unlessAborted(Promise.race(this.#underWay), this.job.options.signal);
    }
  }

  async close(): Promise<void> {
    const { journal, signal } = this.job.options;
    // A run that resumes at once then finds these replies.
    if (journal != null && !signal?.aborted) await Promise.all(this.#underWay);
    await this.#waiting.return(undefined);
  }

  get #hasRoom(): boolean {
    this.job.options.signal?.throwIfAborted();
    return this.#underWay.size < this.job.concurrency;
  }

  async #sendMore(): Promise<void> {
    for (const dialogue of this.#started) await this.#sendFor(dialogue);
    while (this.#hasRoom && this.#started.length < native.DOCUMENTS_AHEAD * this.job.concurrency) {
      const next = await this.#waiting.next().catch((thrown: unknown) => {
        this.#failure = { thrown };
      });
      if (!next || next.done) return;
      this.#started.push(next.value);
      await this.#sendFor(next.value);
    }
  }

  async #sendFor(dialogue: D): Promise<void> {
    while (this.#hasRoom) {
      const request = await dialogue.nextRequest();
      if (!request) return;
      this.job.options.signal?.throwIfAborted();
      const exchange = dialogue.exchange(request).then(() => {
        this.#underWay.delete(exchange);
        this.#hasNews = true;
      });
      this.#underWay.add(exchange);
    }
  }
}

/** A client may ignore the signal, so nobody waits for it. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}
