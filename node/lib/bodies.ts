/** A request's body as the SDKs for Node.js take it. To JSON it stays the provider's own. */

import { encode, isObject } from "./json.js";
import type { Body, Target } from "./members.js";

const TURNS = ["messages", "contents", "input"];

/** Adds what an SDK would look for under other names, and else drop in silence. */
export function forSdks(body: Body, target: Target | undefined): Body {
  const format = body.response_format?.json_schema;
  if (format) {
    // Mistral's. It is not enumerable, so no other client meets it.
    const { schema, ...others } = format;
    const value = { type: "json_schema", jsonSchema: { ...others, schemaDefinition: schema } };
    Object.defineProperty(body, "responseFormat", { value, writable: true, configurable: true });
  }
  if (target?.toLowerCase() === "bedrock") {
    // Amazon's SDK encodes an image itself. To JSON it stays Base64.
    for (const source of (body.messages ?? [])
      .flatMap((turn: Body) => turn.content ?? [])
      .map((part: Body) => part.image?.source)) {
      const data: unknown = source?.bytes;
      if (typeof data === "string")
        source.bytes = Object.defineProperty(Buffer.from(data, "base64"), "toJSON", { value: () => data });
    }
  }
  if (target?.toLowerCase() === "gemini") {
    // Gemini's SDK reads only `config`. Without it the prompt would be lost, so this must survive `{ ...body }`.
    const { systemInstruction, generationConfig, tools, toolConfig, config } = body;
    body.config = merged({ systemInstruction, tools, toolConfig, ...generationConfig }, config);
    Object.defineProperty(body.config, "toJSON", { value: () => undefined });
  }
  return body;
}

/** As the caller's own objects: SDKs encode an image's bytes themselves, and would encode our Base64 again. */
export function withOwnTurns(body: Body, own: readonly object[] | undefined): Body {
  if (!Array.isArray(own) || own.length === 0) return body;
  const byText = new Map(own.map((turn) => [encode(turn), turn]));
  const bytes = new Map(bytesIn(own).map((one) => [Buffer.from(one).toString("base64"), one]));
  for (const name of TURNS.filter((name) => Array.isArray(body[name]))) {
    body[name] = body[name].map((turn: unknown) => {
      const text = JSON.stringify(turn);
      return (
        byText.get(text) ??
        JSON.parse(text, (_, member: unknown) => (typeof member === "string" && bytes.get(member)) || member)
      );
    });
  }
  return body;
}

function bytesIn(value: unknown): Uint8Array[] {
  if (value instanceof Uint8Array) return [value];
  return isObject(value) ? Object.values(value).flatMap(bytesIn) : [];
}

/** The caller's settings win. One beside a schema or a grammar, at any depth, must not take its place. */
export function merged(ours: unknown, theirs: unknown): unknown {
  if (theirs === undefined || (theirs === null && isObject(ours))) return ours;
  if (!isObject(ours) || !isObject(theirs) || Array.isArray(theirs)) return theirs;
  return {
    ...ours,
    ...Object.fromEntries(Object.entries(theirs).map(([name, value]) => [name, merged(ours[name], value)])),
  };
}
