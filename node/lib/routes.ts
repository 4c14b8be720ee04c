/** The engine's operations. The last argument has the members of the route's request. */

import { forSdks, withOwnTurns } from "./bodies.js";
import { encodeMembers } from "./documents.js";
import type { Given } from "./engine.js";
import { orThrow } from "./errors.js";
import { decode, encode, given, wellFormed } from "./json.js";
import type { PrepareMembers, ValidateMembers } from "./members.js";
import { native } from "./native.js";
import type { Plan } from "./plan.js";
import { remember } from "./results.js";
import { optionalTextsOf, type Schema, settled, textForPlan, textsOf, type ValueOf } from "./schemas.js";
import type { Prepared, Result } from "./types.js";

/** The JSON value in a model's text. What would be a guess is refused. */
export function loads(text: string, members?: ValidateMembers): unknown {
  if (members || typeof text !== "string") return bareValue(text, null, members ?? {});
  return decode(orThrow(native.loads(wellFormed(text))));
}

/** The value in a reply, as the schema's own type. What would be a guess is refused. */
export function parse<S extends Schema>(reply: unknown, schema: S, members: ValidateMembers = {}): ValueOf<S> {
  return bareValue(reply, schema, members) as ValueOf<S>;
}

/** Finds, repairs and checks the JSON in a reply: text, or an SDK's response object. */
export function validate(reply: unknown, schema?: Schema | null, members: ValidateMembers = {}): Result {
  const [output, options] = outputAndOptions(reply, members);
  const { reply: text } = settled(orThrow(native.validate(output, optionalTextsOf(schema), options)), schema);
  return remember(decode<Result>(text), { reply: text, schema, context: members.context, offsets: members.offsets });
}

/** The body to send to the `target`, but for `model`. */
export function prepare(schema: Schema, members: PrepareMembers): Prepared {
  const prepared = decode<Prepared>(orThrow(native.prepare(textsOf(schema), encodeMembers(members ?? {}))));
  for (const { request } of prepared.pieces ?? [prepared]) {
    // Other SDKs, and plain HTTP, take an image in Base64.
    if (members.target.toLowerCase() === "bedrock") withOwnTurns(request, members.messages);
    forSdks(request, members.target);
  }
  return prepared;
}

/** The fill plan. Most Zod schemas need `profile: "extended"`. */
export function compile(schema: Schema, members: { profile?: "strict" | "extended" } = {}): Plan {
  return decode(orThrow(native.compile(textForPlan(schema), encode(members))));
}

function bareValue(reply: unknown, schema: Schema | null, members: ValidateMembers): unknown {
  const [output, options] = outputAndOptions(reply, members);
  return settled(orThrow(native.parse(output, schema === null ? {} : textsOf(schema), options)), schema).value();
}

function outputAndOptions(reply: unknown, { pieces, answers, ...members }: ValidateMembers): [Given, string] {
  if ([reply, pieces, answers].filter((one) => one != null).length > 1) {
    throw new TypeError("Pass a reply, `pieces` or `answers`: only one of them.");
  }
  const options = encodeMembers(members);
  if (pieces) return [{ pieces: encode(pieces) }, options];
  return [answers ? { answers: encode(answers) } : given(reply), options];
}
