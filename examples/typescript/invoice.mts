// Fills a Zod schema with the Node.js package, which asks again when it refuses the reply.

import { fill } from "fillplan";
import OpenAI from "openai";
import { z } from "zod";

const text = "Invoice from Harlow Paper, issued 5 March 2031. Total due: EUR 1,284.50. Not yet paid.";
const Invoice = z.object({
  supplier: z.string(),
  issued: z.iso.date(),
  total: z.number(),
  status: z.enum(["paid", "open"]),
});

const client = new OpenAI({
  baseURL: process.env.MODEL_URL ?? "http://127.0.0.1:8000/v1",
  apiKey: process.env.MODEL_API_KEY ?? "none",
});
const model = process.env.MODEL ?? (await client.models.list()).data[0]?.id;
const { value, grounding } = await fill((body) => client.chat.completions.create(body), Invoice, {
  context: text,
  model,
  grounding: "require",
});

console.log(value.supplier, value.total.toFixed(2));
for (const { pointer, start, end } of grounding) console.log(pointer, text.slice(start, end));
