/** Loads the engine. Each string that crosses is JSON text, but for a model's text, a source and a page. */

import type * as Engine from "./engine.js";

function load(): typeof Engine {
  const machine = `${process.platform}-${process.arch}`;
  try {
    return require(`../native/${machine}.node`);
  } catch (cause) {
    const advice = "Install it from its git repository, which builds the engine with Rust. Keep it out of bundles.";
    throw new Error(`This copy of fillplan has no engine that loads on ${machine}. ${advice}`, { cause });
  }
}

/** @internal */
export const native: typeof Engine = load();
