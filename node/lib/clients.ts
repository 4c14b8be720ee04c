/** The options of `fill`, sorted into the engine's members and each client's settings. */

import { forSdks, merged, withOwnTurns } from "./bodies.js";
import { isObject } from "./json.js";
import type { Body, Create, FillOptions, Target } from "./members.js";
import { native } from "./native.js";

const MEMBERS = new Set(native.fillMembers());

/** The caller's `create`, with their own members for each request. */
export class Client {
  constructor(
    readonly create: Create,
    readonly target: Target | undefined,
    readonly settings: Record<string, unknown>,
  ) {
    const fault = native.checkClientSettings(Object.keys(settings), Object.keys(settings.config ?? {}));
    if (fault) throw new TypeError(fault);
  }

  async send(text: string, { messages, signal }: FillOptions): Promise<unknown> {
    const body: Body = merged(withOwnTurns(JSON.parse(text), messages), this.settings);
    return await this.create(forSdks(body, this.target), signal ? { signal } : {});
  }
}

/** The members of /fill, and a client for the first opinion and for each that is listed. */
export function sorted(create: Create, options: FillOptions): [members: FillOptions, clients: Client[]] {
  const { journal: _journal, concurrency: _concurrency, signal: _signal, ...request } = options;
  const members: FillOptions = Object.fromEntries(Object.entries(request).filter(([name]) => MEMBERS.has(name)));
  const settings = Object.fromEntries(Object.entries(request).filter(([name]) => !MEMBERS.has(name)));
  const clients = [new Client(create, options.target, settings)];
  if (!Array.isArray(options.opinions)) return [members, clients];

  members.opinions = [];
  for (const opinion of options.opinions) {
    if (!isObject(opinion)) throw new TypeError("Each of `opinions` is an object, such as { create, target, model }.");
    const { create: own = create, target = options.target, ...others } = opinion;
    // Another kind of server would refuse the first one's settings.
    const isSameKind = (target ?? "openai") === (options.target ?? "openai");
    clients.push(new Client(own, target, isSameKind ? { ...settings, ...others } : others));
    members.opinions.push(target ? { target } : {});
  }
  return [members, clients];
}
