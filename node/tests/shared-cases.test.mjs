// The cases that the Python package runs too, so that the two cannot drift apart.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fill, loads, parse, Stream, score } from "fillplan";

const lines = readFileSync(new URL("../../tests/cases/packages.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n");

async function resultOf({ call, given, schema, members }, calls) {
  if (call === "parse") return schema === null ? loads(given, members) : parse(given, schema, members);
  if (call === "score") return score(given, schema).totals.accuracy;
  if (call === "fill") return (await fill((body) => given[calls.push(body) - 1], schema, members)).value;
  const stream = new Stream(schema, members);
  for (const chunk of given) stream.feed(chunk);
  return stream.finish();
}

for (const one of lines.map((line) => JSON.parse(line))) {
  test(one.id, async () => {
    const [calls, { message = "", ...expected }] = [[], one.expect];
    const outcome = await resultOf(one, calls).then(
      (value) => ({ value }),
      (error) => {
        assert.ok(error.message.includes(message), error.message);
        return { error: error.type ?? error.name, guess: error.guess };
      },
    );
    outcome.calls = calls.length;
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, outcome[name]])), expected);
  });
}
