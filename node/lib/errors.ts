/** The engine's refusals as JavaScript errors. */

import { decode } from "./json.js";
import type { Problem, Refusal } from "./types.js";

const PROBLEMS_SHOWN = 8;
/** A key that the model wrote must not steer the terminal. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}]/gu;

/** A refusal, with the members of the route's `error` as properties. */
export class FillplanError extends Error implements Refusal {
  declare readonly type: string;
  declare readonly status: number;
  declare readonly detail: Problem[];
  declare readonly raw_text?: string;
  declare readonly retry_prompt?: string;
  declare readonly partial?: unknown;
  declare readonly so_far?: unknown;
  /** From `fill`: the error of each call of the model, this one last. */
  readonly attempts: FillplanError[];

  constructor(refusal: Refusal, attempts: FillplanError[] = []) {
    const problems = refusal.detail.slice(0, PROBLEMS_SHOWN).map(described);
    if (refusal.detail.length > PROBLEMS_SHOWN) problems.push(`and ${refusal.detail.length - PROBLEMS_SHOWN} more`);
    super(`${refusal.type}: ${problems.join("\n  ")}`);
    Object.assign(this, refusal);
    this.name = "FillplanError";
    this.attempts = attempts;
  }
}

function described({ loc, msg }: Problem): string {
  const line = loc.length > 0 ? `at ${loc.join("/")}: ${msg}` : msg;
  return line.replace(UNPRINTABLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** The native half throws a refusal as its body, and then those of its attempts, in the message. */
export function rethrow(thrown: unknown): never {
  const message = (thrown as { message?: unknown } | null)?.message;
  if (typeof message !== "string" || !message.startsWith('[{"error"')) throw thrown;
  const [last, ...attempts] = decode<[{ error: Refusal }, ...{ error: Refusal }[]]>(message);
  throw new FillplanError(
    last.error,
    attempts.map(({ error }) => new FillplanError(error)),
  );
}

export function calling<T>(work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    rethrow(thrown);
  }
}
