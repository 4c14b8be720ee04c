/** The options of `fill`, sorted into the engine's members and each client's settings. */

import { forSdks, merged, withOwnTurns } from "./bodies.js";
import type { Request } from "./engine.js";
import { encode, isObject } from "./json.js";
import type { Body, Create, FillOptions, Target } from "./members.js";
import { native } from "./native.js";
import { whole } from "./replies.js";
import type { Schema } from "./schemas.js";

const MEMBERS = new Set(native.fillMembers());

/** The caller's `create`, with their own members for each request. */
interface Client {
  create: Create;
  target: Target | undefined;
  settings: Record<string, unknown>;
}

/**
 * All of a call but its source, so that the documents of a run share it.
 * @internal
 */
export class Job {
  readonly members: FillOptions;
  readonly concurrency: number;
  /** The clients as JSON, for the engine, which holds the rules on their settings. */
  readonly described: string;
  readonly #clients: Client[];

  constructor(
    create: Create,
    readonly schema: Schema,
    readonly options: FillOptions,
  ) {
    if (!isObject(options) || options instanceof Uint8Array) {
      throw new TypeError("The source's text goes in an object: `fill(create, schema, { context: text })`.");
    }
    const { journal, concurrency = native.CONCURRENT_REQUESTS, signal: _signal, ...request } = options;
    if (!Number.isInteger(concurrency) || concurrency < 1) {
      throw new RangeError("`concurrency` must be a positive integer.");
    }
    this.concurrency = concurrency;
    this.members = Object.fromEntries(Object.entries(request).filter(([name]) => MEMBERS.has(name)));
    const settings = Object.fromEntries(Object.entries(request).filter(([name]) => !MEMBERS.has(name)));
    this.#clients = [{ create, target: options.target, settings }];
    if (Array.isArray(options.opinions)) {
      const further = options.opinions.map((opinion) => furtherClient(opinion, create, options.target));
      this.#clients.push(...further);
      this.members.opinions = further.map(({ target }) => (target ? { target } : {}));
    }

    this.described = encode(this.#clients.map((client) => ({ ...client, is_own: client.create !== create })));
    const inherited = native.inheritedSettings(this.described, journal != null);
    if (typeof inherited === "string") throw new TypeError(inherited);
    for (const [position, client] of this.#clients.entries()) {
      const shared = (inherited[position] ?? []).map((name) => [name, settings[name]]);
      client.settings = { ...Object.fromEntries(shared), ...client.settings };
    }
  }

  async send({ opinion, body: text }: Request): Promise<unknown> {
    // Opinions that are only counted have no client of their own.
    const { create, target, settings } = this.#clients[opinion] ?? (this.#clients[0] as Client);
    const { messages, signal } = this.options;
    const body: Body = merged(withOwnTurns(JSON.parse(text), messages), settings);
    return await whole(await create(forSdks(body, target), signal ? { signal } : {}));
  }
}

function furtherClient(opinion: unknown, firstCreate: Create, firstTarget: Target | undefined): Client {
  if (!isObject(opinion)) throw new TypeError("Each of `opinions` is an object, such as { create, target, model }.");
  const { create = firstCreate, target = firstTarget, ...settings } = opinion;
  return { create: create as Create, target: target as Target | undefined, settings };
}
