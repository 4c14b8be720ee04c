// Times the Node.js package's `loads` on damaged texts of 1 KB, against `JSON.parse(jsonrepair(text))`.

import assert from "node:assert/strict";
import { loads } from "fillplan";
import { jsonrepair } from "jsonrepair";

const ROUNDS = 15;
const CALLS = 2000;
const rows = Array.from({ length: 14 }, (_, row) => ({
  item: `Brass hinge, model ${row}`,
  quantity: row + 1,
  price: 4.5 + row,
  paid: true,
}));
const value = { supplier: "Harlow Paper", rows };
const clean = JSON.stringify(value);
const texts = {
  "a fence and a trailing comma": `\`\`\`json\n${clean.slice(0, -1)},}\n\`\`\``,
  "Python's syntax": clean.replaceAll('"', "'").replaceAll("true", "True"),
  "bare keys": clean.replace(/"(\w+)":/g, "$1: "),
};

/** @param {() => unknown} call @returns {number} */
function micros(call) {
  const started = performance.now();
  for (let count = 0; count < CALLS; count++) call();
  return ((performance.now() - started) * 1000) / CALLS;
}

console.log("| damage | bytes | `loads`, µs | jsonrepair, µs | ratio |");
for (const [damage, text] of Object.entries(texts)) {
  const [ours, theirs] = [() => loads(text), () => JSON.parse(jsonrepair(text))];
  assert.deepEqual([ours(), theirs()], [value, value]);
  let [fast, slow] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
  for (let round = 0; round < ROUNDS; round++)
    [fast, slow] = [Math.min(fast, micros(ours)), Math.min(slow, micros(theirs))];
  console.log(`| ${damage} | ${text.length} | ${fast.toFixed(1)} | ${slow.toFixed(1)} | ${(slow / fast).toFixed(1)} |`);
}
