// What `tsc` must accept and refuse. It is never run.

import { compile, fill, parse, Stream } from "fillplan";
import OpenAI from "openai";
import { z } from "zod";

const Invoice = z.object({ total: z.number(), due: z.string().transform((text) => new Date(text)) });
const client = new OpenAI();
const { value, replies } = await fill((body) => client.chat.completions.create(body), Invoice, {
  context: "",
  model: "m",
});

value.due satisfies Date;
replies[0]?.usage?.total_tokens satisfies number | undefined;
new Stream(Invoice).finish().total satisfies number;
const { tree, fields } = compile(Invoice);
if (tree.kind === "field") fields[tree.field]?.on_null satisfies string | undefined;
// @ts-expect-error A total is no string.
parse("", Invoice).total satisfies string;
// @ts-expect-error A JSON Schema has no type.
parse("", { type: "number" }) satisfies number;
