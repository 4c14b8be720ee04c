/** A schema's JSON text, and the verdict of a Standard Schema (standardschema.dev), such as Zod's. */

import type { Fault, Pending, SchemaText } from "./engine.js";
import { orThrow } from "./errors.js";
import { decode } from "./json.js";
import { coercedWithLoss, type Override, tidy, widen, type ZodNode } from "./zod.js";

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

export type Verdict<Output = unknown> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

interface Standard<Output = unknown> {
  readonly vendor: string;
  readonly validate: (value: unknown) => Verdict<Output> | Promise<Verdict<Output>>;
  readonly jsonSchema?: {
    readonly input: (options: {
      readonly target: "draft-2020-12";
      readonly libraryOptions?: Record<string, unknown>;
    }) => object;
  };
}

/** A JSON Schema, a provider's envelope around one, or a Standard Schema. */
export type Schema = object | boolean;

/** What a Standard Schema gives or takes. A JSON Schema has no type. */
export type ValueOf<S, Side extends "input" | "output" = "output"> = S extends {
  readonly "~standard": { readonly types?: Record<Side, infer Value> | undefined };
}
  ? Value
  : unknown;

const TEXTS = new WeakMap<object, SchemaText>();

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

/** @internal */
export function optionalTextsOf(schema: Schema | null | undefined): SchemaText {
  return schema == null ? {} : textsOf(schema);
}

/** @internal */
export function textsOf(schema: Schema): SchemaText {
  const standard = typeOf(schema);
  if (!standard) return { text: plainText(schema) };
  const texts = TEXTS.get(schema as object) ?? { text: exported(standard, tidy), tolerated: exported(standard, widen) };
  TEXTS.set(schema as object, texts);
  return texts;
}

/**
 * Callers store a plan's fingerprints, so for a plan a schema is taken as its library writes it.
 * @internal
 */
export function textForPlan(schema: Schema): SchemaText {
  const standard = typeOf(schema);
  return { text: standard ? exported(standard) : plainText(schema) };
}

function exported({ vendor, jsonSchema }: Standard, override?: (node: Override) => void): string {
  if (!jsonSchema) {
    throw new TypeError(
      "This schema cannot give its JSON Schema. Use Zod 4.2 or later, or pass the JSON Schema, as from Zod Mini's `z.toJSONSchema`.",
    );
  }
  const libraryOptions = vendor === "zod" && override ? { override } : {};
  // The input form is what the schema accepts. Its output form requires defaults and knows no transforms.
  return JSON.stringify(jsonSchema.input({ target: "draft-2020-12", libraryOptions }));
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

/** @internal */
export function faultsIn({ issues = [] }: Verdict): Fault[] {
  return issues.map(({ message, path = [] }) => {
    const keys = path.map((step) => (typeof step === "object" ? step.key : step));
    return { message, path: keys.map((key) => (typeof key === "number" ? key : String(key))) };
  });
}

/**
 * The reply of /validate, and the first value as the type makes it. Throws if the type refuses the answer.
 * @internal
 */
export function settled(pending: Pending, schema: unknown): { reply: string; value: () => unknown } {
  const [type, texts] = [typeOf(schema), pending.texts()];
  const verdicts = (type ? texts : []).map((text) => {
    const verdict = verdictOn(decode(text), type as Standard);
    return !verdict.issues && pending.isLeftToType() ? (madeUp(schema, text) ?? verdict) : verdict;
  });
  const reply = orThrow(pending.settle(verdicts.map(faultsIn)));
  const [first] = verdicts;
  return { reply, value: () => (first && !first.issues ? first.value : decode(texts[0] ?? "null")) };
}

/**
 * A refusal of what Zod would make up behind the caller's own code, such as 0 of null.
 * @internal
 */
export function madeUp(schema: unknown, text: string): Verdict | undefined {
  const paths = typeOf(schema)?.vendor === "zod" ? coercedWithLoss(schema as ZodNode, decode(text)) : [];
  return paths.length > 0
    ? { issues: paths.map((path) => ({ path, message: "This has the wrong type." })) }
    : undefined;
}

function verdictOn(value: unknown, type: Standard): Verdict {
  const verdict = type.validate(value);
  if (verdict instanceof Promise)
    throw new TypeError("This schema has an asynchronous check, which only `fill` can await.");
  return verdict;
}
