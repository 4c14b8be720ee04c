// `fill`, through OpenAI's SDK on loopback and through plain functions.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { fill, score } from "fillplan";
import OpenAI from "openai";
import { z } from "zod";

const context = "😀 Harlow Paper sent 4 boxes.";
const Order = z.object({
  supplier: z.string(),
  boxes: z.int().refine(async (count) => count % 2 === 0, "Must be even."),
  note: z.string().optional(),
});
const answer = (boxes) => `{"supplier": "Harlow Paper", "boxes": ${boxes}, "note": null}`;

test("the model is asked again with Zod's own message", async (t) => {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(await json(request));
    const message = { role: "assistant", content: answer(2 + requests.length) };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ index: 0, finish_reason: "stop", message }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const client = new OpenAI({ baseURL: `http://127.0.0.1:${server.address().port}`, apiKey: "none", maxRetries: 0 });

  const filled = await fill((body) => client.chat.completions.create(body), Order, { context, model: "m" });
  assert.deepEqual([filled.value, filled.replies.length], [{ supplier: "Harlow Paper", boxes: 4 }, 2]);
  assert.deepEqual(
    filled.grounding.map(({ start, end }) => context.slice(start, end)),
    ["Harlow Paper", "4"],
  );
  assert.ok(filled.html().includes(context));
  assert.match(requests[1].messages.at(-1).content, /Must be even/);
  assert.equal(requests[1].model, "m");
});

test("the last error lists the attempts, and the client's own errors pass through", async () => {
  const refused = await fill(() => "No.", Order, { context, retries: 1 }).catch((error) => error);
  assert.deepEqual(refused.replies, ["No.", "No."]);
  assert.deepEqual(
    refused.attempts.map(({ type }) => type),
    ["no_json", "no_json"],
  );
  await assert.rejects(
    fill(() => "", Order, { context, split: 9, concurrency: Number.NaN }),
    /positive integer/,
  );
  const own = new RangeError("No credit.");
  await assert.rejects(
    fill(() => Promise.reject(own), Order, { context }),
    own,
  );
  await assert.rejects(
    fill(() => "", Order, { context: Buffer.from("%PDF") }),
    /await read/,
  );
  await assert.rejects(
    fill(() => answer(4), Order, context),
    /goes in an object/,
  );
});

test("Zod makes nothing up of a value that the model left blank", async () => {
  const Paid = z.object({ name: z.string(), total: z.coerce.number() });
  for (const blank of ['""', '" "', "null", "false"]) {
    const create = () => `{"name": "Ann", "total": ${blank}}`;
    await assert.rejects(fill(create, Paid, { context: "Ann paid 12", retries: 0 }), { type: "schema_violation" });
  }
  assert.equal((await fill(() => '{"name": "Ann", "total": "12"}', Paid, { context: "Ann paid 12" })).value.total, 12);
});

test("a signal ends it at once, and a journal then resumes it", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "fillplan-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const [controller, options] = [
    new AbortController(),
    { context, model: "m", journal: join(folder, "run"), opinions: 2, concurrency: 1 },
  ];
  let calls = 0;
  const create = (_, { signal }) => {
    if (++calls !== 2) return answer(4);
    assert.equal(signal, controller.signal);
    controller.abort();
    return new Promise(() => {});
  };
  await assert.rejects(fill(create, Order, { ...options, signal: controller.signal }), {
    name: "AbortError",
    replies: [answer(4)],
  });
  assert.deepEqual([(await fill(create, Order, options)).voters, calls], [[0, 1], 3]);
});

test("a further opinion has its own client and model", async () => {
  const other = (body) => `{"supplier": "Harlow Paper", "boxes": ${body.model === "b" && body.max_tokens ? 6 : 4}}`;
  const { value, doubts } = await fill(() => answer(4), Order, {
    context,
    model: "a",
    opinions: [{ create: other, target: "anthropic", model: "b" }],
  });
  assert.deepEqual(
    [value.boxes, doubts.map(({ rivals }) => rivals)],
    [4, [[{ value: 6, answers: [1], reasons: ["missing"] }]]],
  );
});

test("the engine's steps wait for the event loop, and do not run in its turn", async () => {
  let calls = 0;
  const create = () => answer(2 * ++calls);
  const filling = fill(create, Order, { context });
  for (let turn = 0; turn < 1000; turn++) await Promise.resolve();
  assert.equal(calls, 0);
  assert.equal((await filling).value.boxes, 2);
});

test("a hosted model is asked for no logprobs", async () => {
  const create = (body) => (body.logprobs ? Promise.reject(new Error("Unsupported: logprobs")) : answer(4));
  assert.equal((await fill(create, Order, { context })).value.boxes, 4);
});

test("the caller's turns and settings reach the client as they are", async () => {
  const turn = { role: "user", content: [{ image: { format: "png", source: { bytes: Uint8Array.of(1, 2) } } }] };
  let sent;
  const create = (body) => {
    sent = body;
    return '{"supplier": "a", "boxes": 2}';
  };
  await fill(create, Order, { target: "bedrock", messages: [turn], outputConfig: { effort: "low" } });
  assert.equal(sent.messages[0], turn);
  assert.deepEqual(Object.keys(sent.outputConfig), ["textFormat", "effort"]);
  await fill(create, Order, { target: "bedrock", messages: [turn], outputConfig: null });
  assert.deepEqual(Object.keys(sent.outputConfig), ["textFormat"]);
});

test("a long source is asked about in pieces, a bounded number at once", { timeout: 60_000 }, async (t) => {
  const names = Array.from({ length: 200 }, (_, number) => `Guest${number}`);
  let [underWay, most] = [0, 0];
  const create = async (body) => {
    most = Math.max(most, ++underWay);
    while (most < 4) await setImmediate(undefined, { signal: t.signal });
    underWay--;
    return JSON.stringify({ value: body.messages[1].content.match(/Guest\d+/g) });
  };
  const filled = await fill(create, z.array(z.string()), { context: names.join(" came.\n"), split: 200 });
  assert.deepEqual([filled.value, most], [names, 4]);
});

test("a whole result or a refusal can be scored as it is", async () => {
  const [label, filled] = [{ supplier: "Harlow Paper", boxes: 4 }, await fill(() => answer(6), Order, { context })];
  const refused = await fill(() => "No.", Order, { context }).catch((error) => error);
  const { totals, mistakes } = score([filled, refused].map((value) => ({ label, value })));
  assert.deepEqual([totals.right, totals.wrong, totals.missed, totals.invented, mistakes[0].doubt], [1, 1, 2, 0, 0.5]);
});
