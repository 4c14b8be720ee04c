/** The reply of /compile. docs/plans.md describes each member. */

import type { Problem } from "./types.js";

export interface Plan {
  fields: Field[];
  arrays: (Place & Lengths & { path: Step[] })[];
  fingerprint: string;
  tree: PlanNode;
  phases: { parallel: string[]; generate: string[] };
  schema_fingerprint: string;
  questions: Record<string, string>;
  computed: string[];
  warnings: Problem[];
}

/** A name, null for each item, a tuple's index, or a step into a union or a map. */
export type Step =
  string | number | null | { which?: boolean; as?: string; key?: string | null; value?: string | null };

interface Place {
  pointer: string;
  required: boolean;
}

interface Described extends Place {
  nullable: boolean;
  title?: string;
  description?: string;
}

interface Lengths {
  min_items: number;
  max_items: number | null;
  unique_items: boolean;
}

export interface Field extends Described {
  path: Step[];
  mode: string;
  type: string;
  on_null: "null" | "omit" | "forbid";
  format?: string;
  options?: unknown[];
  option_descriptions?: (string | null)[];
  levels?: number[];
  level_labels?: (string | null)[];
  null_outcome?: boolean;
  max_new_tokens?: number;
  constraints?: Record<string, unknown>;
}

export type PlanNode = Described & { default?: unknown } & (
    | { kind: "field"; field: number; fingerprint: string }
    | { kind: "object"; properties: { name: string; node: PlanNode }[]; entries?: { key: PlanNode; value: PlanNode }[] }
    | ({ kind: "array"; prefix?: PlanNode[]; item: PlanNode | null } & Lengths)
    | { kind: "const"; value: unknown }
    | { kind: "union"; selector: PlanNode; variants: PlanNode[] }
    | { kind: "ref"; target: string }
  );
