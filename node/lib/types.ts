/** The members of the routes' requests and replies. openapi.yaml describes each. */

export type Target =
  "openai" | "openai-responses" | "anthropic" | "bedrock" | "gemini" | "ollama" | "llama.cpp" | "vllm" | "sglang";

/** In UTF-16 units, so that `context.slice(start, end)` works. */
export interface Span {
  start: number;
  end: number;
}

export interface Problem {
  loc: (string | number)[];
  code: string;
  msg: string;
  line?: number;
  column?: number;
}

export interface Grounded extends Partial<Span> {
  pointer: string;
  status: "exact" | "normalized" | "missing";
  near?: Span;
}

export interface Confidence {
  pointer: string;
  probability: number;
}

export interface Repair {
  kind: string;
  line?: number;
  column?: number;
  count?: number;
  pointer?: string;
  piece?: number;
}

export interface Refusal {
  type: string;
  status: number;
  detail: Problem[];
  raw_text?: string;
  retry_prompt?: string;
  partial?: unknown;
  so_far?: unknown;
}

export interface Result {
  valid: boolean;
  value?: unknown;
  truncated: boolean;
  repairs: Repair[];
  warnings: Problem[];
  grounding?: Grounded[];
  confidence?: Confidence[];
  call?: { id?: string; name: string };
  calls?: Call[];
}

export interface Call extends Partial<Omit<Result, "valid" | "call" | "calls">> {
  id?: string;
  name: string;
  error?: Refusal;
}

export interface Piece extends Span {
  output?: string;
  response?: unknown;
  finish_reason?: string;
}

/** What reading a reply and asking for one have in common. */
interface Shared {
  context?: string;
  grounding?: "report" | "require";
  target?: Target;
}

export interface Checks extends Shared {
  repair?: boolean;
  coerce?: "none" | "default" | "lenient";
  warnings?: "report" | "refuse";
  formats?: boolean;
}

export interface ValidateMembers extends Checks {
  finish_reason?: string;
  salvage?: string[];
  pick?: "first" | "last" | "only" | "all";
  /** In place of the reply, which is then null. */
  pieces?: Piece[];
}

export interface Asking extends Shared {
  instructions?: string;
  examples?: { context: string; value: unknown }[];
  messages?: readonly object[];
  split?: number;
  logprobs?: boolean;
}

export interface PrepareMembers extends Asking {
  target: Target;
  use?: "format" | "tools";
}

/** A provider's request body. It fits the parameter of any SDK, whose types fillplan does not know. */
// biome-ignore lint/suspicious/noExplicitAny: see above
export type Body = any;

export interface Prepared {
  /** Absent with `split`. */
  request: Body;
  pieces?: (Span & { request: Body })[];
  warnings: Problem[];
}
