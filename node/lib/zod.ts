/** Zod's JSON Schema, mended where the engine or a model would read it otherwise than Zod means it. */

interface Definition {
  type?: string;
  format?: string;
  pattern?: RegExp;
  local?: boolean;
  check?: string;
  coerce?: boolean;
  transform?: (given: unknown, context: object) => unknown;
  in?: ZodNode;
  out?: ZodNode;
  innerType?: ZodNode;
  element?: ZodNode;
  valueType?: ZodNode;
  shape?: Record<string, ZodNode>;
  checks?: ZodNode[];
}

export interface ZodNode {
  _zod: { def: Definition };
}

/** What Zod's `override` is given for each node. */
export interface Override {
  zodSchema: ZodNode;
  jsonSchema: Record<string, unknown>;
}

/** Each says all that its long pattern does. */
const PLAIN_FORMATS = new Set(["date", "email", "uuid", "ipv4", "ipv6"]);

/** For a request. What is left out here, Zod still checks. */
export function tidy({ zodSchema, jsonSchema }: Override): void {
  const { def } = zodSchema._zod;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  for (const { pattern, format, local } of [def, ...(def.checks ?? []).map((check) => check._zod.def)]) {
    // Without its flags, a pattern would refuse what Zod takes.
    if (pattern && (/[ims]/.test(pattern.flags) || PLAIN_FORMATS.has(format ?? "")))
      dropPattern(jsonSchema, pattern.source);
    // The format "date-time" demands a zone.
    if (format === "datetime" && local) jsonSchema.format = "iso-date-time";
  }
}

function dropPattern(jsonSchema: Record<string, unknown>, source: string): void {
  if (jsonSchema.pattern === source) delete jsonSchema.pattern;
  if (!Array.isArray(jsonSchema.allOf)) return;
  const others = jsonSchema.allOf.filter((part: { pattern?: string }) => part.pattern !== source);
  if (others.length > 0) jsonSchema.allOf = others;
  else delete jsonSchema.allOf;
}

/** All that the schema may take through the caller's own code. What `z.coerce` makes up, as 0 of null, stays out. */
export function widen(node: Override): void {
  tidy(node);
  const { def } = node.zodSchema._zod;
  if (def.type === "pipe" && def.in?._zod.def.type === "transform") {
    for (const keyword of Object.keys(node.jsonSchema)) delete node.jsonSchema[keyword];
  }
  // After `trim()` or `toLowerCase()`, its constraints count for another text than the model's.
  if (def.checks?.some((check) => check._zod.def.check === "overwrite")) {
    for (const keyword of ["pattern", "format", "minLength", "maxLength", "allOf"]) delete node.jsonSchema[keyword];
  }
  // Widened, several variants may take one value.
  if (node.jsonSchema.oneOf) {
    node.jsonSchema.anyOf = node.jsonSchema.oneOf;
    delete node.jsonSchema.oneOf;
  }
}

type Path = (string | number)[];

/** Where `z.coerce` would change the meaning of a value that a `z.preprocess` around it has left as the model wrote it. */
export function coercedWithLoss(schema: ZodNode, value: unknown): Path[] {
  const [written, found] = [new Set(scalarsIn(value)), [] as Path[]];
  const visit = (node: ZodNode | undefined, given: unknown, path: Path): void => {
    const def = node?._zod.def;
    if (!def || (given === null && def.type === "nullable")) return;
    if (def.coerce && written.has(given) && !losesNothing(def.type, given)) found.push(path);
    const preprocess = def.in?._zod.def.transform;
    if (preprocess) visit(def.out, preprocess(given, { issues: [], addIssue: () => undefined }), path);
    else visit(def.in ?? def.innerType, given, path);
    for (const [key, member] of typeof given === "object" ? Object.entries(given ?? {}) : []) {
      visit(def.shape?.[key] ?? def.element ?? def.valueType, member, [...path, def.element ? Number(key) : key]);
    }
  };
  visit(schema, value, []);
  return found;
}

function scalarsIn(value: unknown): unknown[] {
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(scalarsIn) : [value];
}

function losesNothing(type: string | undefined, given: unknown): boolean {
  if (type === "boolean") return typeof given === "boolean" || given === "true";
  if (type === "string") return given !== null;
  return typeof given === "string" ? given.trim() !== "" : typeof given === "number" || typeof given === "bigint";
}
