/** The engine's refusals as JavaScript errors. */

import type { Failure } from "./engine.js";
import { decode, isObject } from "./json.js";
import type { Problem, Refusal, Usage } from "./types.js";

/** A refusal, with the members of the route's `error` as properties. */
export class FillplanError extends Error implements Refusal {
  declare readonly type: Refusal["type"];
  declare readonly status: number;
  declare readonly detail: Problem[];
  declare readonly raw_text?: string;
  declare readonly retry_prompt?: string;
  declare readonly guess?: unknown;
  declare readonly partial?: unknown;
  declare readonly so_far?: unknown;
  /** From `fill`: the client's own replies, and their tokens. */
  declare readonly replies?: unknown[];
  declare readonly usage?: Usage;
  /** From `fill`: the error of each call of the model, this one last. */
  readonly attempts: FillplanError[];

  constructor(refusal: Refusal, message: string = refusal.type, attempts: FillplanError[] = []) {
    super(message);
    Object.assign(this, refusal);
    this.name = "FillplanError";
    this.attempts = attempts;
  }
}

/** @internal */
export function errorOf({ refusal, message, attempts }: Failure): FillplanError {
  return new FillplanError(decode<{ error: Refusal }>(refusal).error, message, attempts.map(errorOf));
}

/** @internal */
export function orThrow<T>(result: T | Failure): T {
  if (isObject(result) && "refusal" in result) throw errorOf(result as unknown as Failure);
  return result as T;
}
