// Further SDKs and frameworks, each with its real package against a server on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { createOpenAI } from "@ai-sdk/openai";
import { GoogleGenAI } from "@google/genai";
import { Mistral } from "@mistralai/mistralai";
import { generateText, streamText } from "ai";
import { fill, prepare, Stream } from "fillplan";
import { z } from "zod";

const Order = z.object({ supplier: z.string(), boxes: z.int() });
const [context, order] = ["Harlow Paper sent 4 boxes.", { supplier: "Harlow Paper", boxes: 4 }];
const RIGHT = JSON.stringify(order);
const ENVELOPE = { id: "1", created: 0, model: "m" };

function chat(content, finish_reason = "stop") {
  const choices = [{ index: 0, finish_reason, message: { role: "assistant", content } }];
  return {
    ...ENVELOPE,
    object: "chat.completion",
    choices,
    usage: { prompt_tokens: 9, completion_tokens: 2, total_tokens: 11 },
  };
}

/** It gives these replies in turn, and keeps the requests. A list is a stream. */
async function provider(t, ...replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const reply = replies[requests.push(await json(request)) - 1];
    response.setHeader("content-type", Array.isArray(reply) ? "text/event-stream" : "application/json");
    response.end(
      Array.isArray(reply)
        ? reply.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("")
        : JSON.stringify(reply),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

test("Gemini's SDK gets the prompt and the schema, and plain JSON gets no config", async (t) => {
  const reply = { candidates: [{ content: { role: "model", parts: [{ text: RIGHT }] }, finishReason: "STOP" }] };
  const { url, requests } = await provider(t, reply, reply);
  const { models } = new GoogleGenAI({ apiKey: "none", httpOptions: { baseUrl: url } });
  const filled = await fill((body) => models.generateContent(body), Order, {
    context,
    target: "gemini",
    model: "m",
    config: { seed: 7 },
  });
  const { request } = prepare(Order, { context, target: "gemini" });
  await models.generateContent({ ...request, model: "m" });
  assert.deepEqual([filled.value, requests[0].generationConfig.seed], [order, 7]);
  for (const sent of requests)
    assert.ok(sent.systemInstruction.parts[0].text.includes("boxes") && sent.generationConfig.responseJsonSchema);
  assert.deepEqual(Object.keys(JSON.parse(JSON.stringify({ ...request }))), [
    "systemInstruction",
    "contents",
    "generationConfig",
  ]);
});

test("Mistral's SDK gets the schema, and its stop word is read", async (t) => {
  const { url, requests } = await provider(t, chat(RIGHT), chat(RIGHT.slice(0, -1), "length"));
  const client = new Mistral({ apiKey: "none", serverURL: url });
  const filling = () => fill((body) => client.chat.complete(body), Order, { context, model: "m" });
  assert.deepEqual((await filling()).usage, { input: 9, output: 2 });
  assert.ok(requests[0].response_format.json_schema.schema.properties.boxes);
  await assert.rejects(filling(), { type: "truncated_output" });
});

test("the Vercel AI SDK", async (t) => {
  const chunk = (content, finish_reason) => ({
    ...ENVELOPE,
    choices: [{ index: 0, delta: { content }, finish_reason }],
  });
  const { url } = await provider(t, chat("Hm."), chat(RIGHT), chat(RIGHT, "content_filter"), [
    chunk(RIGHT.slice(0, 9)),
    chunk(RIGHT.slice(9), "stop"),
  ]);
  const model = createOpenAI({ apiKey: "none", baseURL: url }).chat("m");
  const create = ({ messages: [system, ...messages] }) => generateText({ model, system: system.content, messages });
  const { value, usage } = await fill(create, Order, { context });
  assert.deepEqual([value, usage], [order, { input: 18, output: 4 }]);
  await assert.rejects(fill(create, Order, { context }), { type: "refused" });
  const stream = new Stream(Order);
  for await (const part of streamText({ model, prompt: "Go." }).fullStream) stream.feed(part);
  assert.deepEqual(stream.finish(), order);
});

test("a request is no stricter than Zod, and has none of its clutter", () => {
  const schema = z.object({
    code: z.string().regex(/^inv-\d+$/i),
    count: z.int(),
    day: z.iso.date(),
    at: z.iso.datetime({ local: true }),
  });
  const sent = JSON.stringify(prepare(schema, { target: "openai" }).request);
  for (const part of ["inv-", "9007199254740991", '"date-time"']) assert.ok(!sent.includes(part), part);
});
