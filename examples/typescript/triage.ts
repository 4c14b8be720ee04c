// Plans and validates with a Zod schema. `npm start` generates fillplan.d.ts from openapi.yaml.

import createClient from "openapi-fetch";
import { z } from "zod";
import type { components, paths } from "./fillplan.d.ts";

type Schemas = components["schemas"];

const Ticket = z.object({
  title: z.string(),
  urgency: z.int().min(1).max(5),
  contact: z.discriminatedUnion("by", [
    z.object({ by: z.literal("email"), address: z.email() }),
    z.object({ by: z.literal("phone"), number: z.string() }),
  ]),
});

const fillplan = createClient<paths>({ baseUrl: process.env.FILLPLAN_URL ?? "http://127.0.0.1:7411" });
const schema = z.toJSONSchema(Ticket);

function failure({ error }: Schemas["Refusal"]): Error {
  return new Error(`${error.type}: ${error.detail.map((problem) => problem.msg).join(" ")}`);
}

function outline(node: Schemas["Node"], fields: Schemas["Field"][]): string {
  switch (node.kind) {
    case "field":
      return `${fields[node.field]?.mode}`;
    case "const":
      return JSON.stringify(node.value);
    case "ref":
      return `again ${node.target}`;
    case "union":
      return node.variants.map((variant) => outline(variant, fields)).join(" | ");
    case "array":
      return `[${[...(node.prefix ?? []), ...(node.item ? [node.item] : [])].map((slot) => outline(slot, fields))}]`;
    case "object":
      return `{${node.properties.map(({ name, node }) => `${name}: ${outline(node, fields)}`).join(", ")}}`;
  }
}

const plan = await fillplan.POST("/compile", { body: { schema, profile: "extended" } });
if (plan.error) throw failure(plan.error);
console.log(outline(plan.data.tree, plan.data.fields));

const output = `Sure! {title: 'Printer jams', urgency: "4", contact: {by: 'Phone', number: '555-0100'},}`;
const answer = await fillplan.POST("/validate", { body: { schema, output, coerce: "lenient" } });
if (answer.error) throw failure(answer.error);
console.log(JSON.stringify(Ticket.parse(answer.data.value)));
