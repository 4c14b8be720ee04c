/** A schema's JSON text, and the verdict of a Standard Schema (standardschema.dev), such as Zod's. */

import { calling } from "./errors.js";
import { decode } from "./json.js";
import type { Answer, Fault } from "./native.js";
import type { Result } from "./types.js";

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

export type Verdict<Output = unknown> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

interface Standard<Output = unknown> {
  readonly vendor: string;
  readonly validate: (value: unknown) => Verdict<Output> | Promise<Verdict<Output>>;
  readonly jsonSchema?: { readonly input: (options: { readonly target: "draft-2020-12" }) => object };
}

/** A JSON Schema, a provider's envelope around one, or a Standard Schema. */
export type Schema = object | boolean;

/** What a Standard Schema gives or takes. A JSON Schema has no type. */
export type ValueOf<S, Side extends "input" | "output" = "output"> = S extends {
  readonly "~standard": { readonly types?: Record<Side, infer Value> | undefined };
}
  ? Value
  : unknown;

const TEXTS = new WeakMap<object, string>();

/** What judges the value after the engine. */
export function typeOf(schema: unknown): Standard | undefined {
  const standard = (schema as { "~standard"?: Standard } | null | undefined)?.["~standard"];
  return standard && !isExported(schema as object, standard) ? standard : undefined;
}

/** What `z.toJSONSchema` gives has `~standard` too, but is a JSON Schema, which its author may have changed. */
function isExported(schema: object, { vendor }: Standard): boolean {
  const isPlain = Object.getPrototypeOf(schema) === Object.prototype;
  const hidesStandard = !Object.prototype.propertyIsEnumerable.call(schema, "~standard");
  return Object.hasOwn(schema, "$schema") || (vendor === "zod" && isPlain && hidesStandard);
}

export function textOf(schema: Schema): string {
  const standard = typeOf(schema);
  if (!standard) return plainText(schema);
  if (!standard.jsonSchema) {
    throw new TypeError(
      "This schema cannot give its JSON Schema. Use Zod 4.2 or later, or pass the JSON Schema, as from Zod Mini's `z.toJSONSchema`.",
    );
  }
  // The input form is what the schema accepts. Its output form requires defaults and knows no transforms.
  const text = TEXTS.get(schema as object) ?? JSON.stringify(standard.jsonSchema.input({ target: "draft-2020-12" }));
  TEXTS.set(schema as object, text);
  return text;
}

/** What is refused here would be written as a schema that checks less than it seems to, or nothing. */
function plainText(schema: unknown): string {
  if (schema === undefined || typeof schema === "function" || schema instanceof Promise || schema instanceof Map) {
    throw new TypeError(`Expected a JSON Schema or a Zod schema, and got ${Object.prototype.toString.call(schema)}.`);
  }
  return JSON.stringify(schema, function (this: Record<string, unknown>, key: string, member: unknown): unknown {
    if (!typeOf(this[key])) return member;
    throw new TypeError(
      `${JSON.stringify(key)} holds a Zod or other Standard Schema, which cannot stand inside a JSON Schema or a tool. Put its JSON Schema there, as from \`z.toJSONSchema\`.`,
    );
  });
}

export function faultsIn(issues: readonly Issue[]): Fault[] {
  return issues.map(({ message, path = [] }) => {
    const keys = path.map((step) => (typeof step === "object" ? step.key : step));
    return { message, path: keys.map((key) => (typeof key === "number" ? key : String(key))) };
  });
}

/** The reply of /validate, and the value as the schema's type makes it. Throws if the type refuses it. */
export function settled(answer: Answer, type: Standard | undefined): [Result, unknown] {
  const result = decode<Result>(answer.json());
  const verdict = type ? type.validate(result.value) : { value: result.value };
  if (verdict instanceof Promise)
    throw new TypeError("This schema has an asynchronous check, which only `fill` can await.");
  calling(() => answer.settle(verdict.issues ? faultsIn(verdict.issues) : []));
  return [result, verdict.issues ? undefined : verdict.value];
}
