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
export function typeOf(schema: Schema | null | undefined): Standard | undefined {
  const standard = (schema as { "~standard"?: Standard } | null | undefined)?.["~standard"];
  // What `z.toJSONSchema` gives has that member too, but is a JSON Schema, which its author may have changed.
  return standard && !Object.hasOwn(schema as object, "$schema") ? standard : undefined;
}

export function textOf(schema: Schema): string {
  const standard = typeOf(schema);
  if (!standard) return JSON.stringify(schema);
  if (!standard.jsonSchema) {
    throw new TypeError("This schema cannot give its JSON Schema. Use Zod 4.2 or later, or pass the JSON Schema.");
  }
  // The input form is what the schema accepts. Its output form requires defaults and knows no transforms.
  const text = TEXTS.get(schema as object) ?? JSON.stringify(standard.jsonSchema.input({ target: "draft-2020-12" }));
  TEXTS.set(schema as object, text);
  return text;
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
