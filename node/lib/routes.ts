/** The engine's operations. The last argument has the members of the route's request. */

import { calling } from "./errors.js";
import { decode, encode, encodeMembers, given, wellFormed } from "./json.js";
import { native } from "./native.js";
import { Offsets } from "./offsets.js";
import type { Plan } from "./plan.js";
import { type Schema, settled, textOf, typeOf, type ValueOf } from "./schemas.js";
import type { Prepared, PrepareMembers, Result, ValidateMembers } from "./types.js";

/** The JSON value in a model's text. What would be a guess is refused. */
export function loads(text: string, members?: ValidateMembers): unknown {
  if (members || typeof text !== "string") return checked(text, null, members ?? {}, "value")[1];
  return decode(calling(() => native.loads(wellFormed(text))));
}

/** The value in a reply, as the schema's own type. What would be a guess is refused. */
export function parse<S extends Schema>(reply: unknown, schema: S, members: ValidateMembers = {}): ValueOf<S> {
  return checked(reply, schema, members, "value")[1] as ValueOf<S>;
}

/** Finds, repairs and checks the JSON in a reply: text, or an SDK's response object. */
export function validate(reply: unknown, schema?: Schema | null, members: ValidateMembers = {}): Result {
  const [result] = checked(reply, schema ?? null, members, "report");
  return new Offsets(members.context ?? "").resultInUnits(result);
}

/** The body to send to the `target`, but for `model`. */
export function prepare(schema: Schema, members: PrepareMembers): Prepared {
  const prepared = decode<Prepared>(calling(() => native.prepare(body(schema, members))));
  if (prepared.pieces) {
    const offsets = new Offsets(members.context);
    prepared.pieces = prepared.pieces.map((piece) => offsets.spanInUnits(piece));
  }
  return prepared;
}

/** The fill plan. Most Zod schemas need `profile: "extended"`. */
export function compile(schema: Schema, members: { profile?: "strict" | "extended" } = {}): Plan {
  return decode(calling(() => native.compile(body(schema, members))));
}

function checked(
  reply: unknown,
  schema: Schema | null,
  { pieces, ...members }: ValidateMembers,
  wanted: "value" | "report",
): [Result, unknown] {
  if (pieces && reply != null) throw new TypeError("Pass a reply or `pieces`, not both.");
  const options = encodeMembers(members);
  const offsets = pieces && new Offsets(members.context);
  const output = offsets ? { pieces: encode(pieces.map((piece) => offsets.spanInCodePoints(piece))) } : given(reply);
  const text = schema === null ? undefined : textOf(schema);
  const type = members.pick === "all" ? undefined : typeOf(schema);
  const answer = calling(() => native.validate(output, text, options, { isBare: wanted === "value", hasType: !!type }));
  return settled(answer, type);
}

function body(schema: Schema, members: object = {}): string {
  const others = encodeMembers(members).slice(1, -1);
  return `{"schema":${textOf(schema)}${others && ","}${others}}`;
}
