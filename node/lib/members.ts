/** The members of the routes' requests. openapi.yaml describes each. */

import type { Document, Lessons, Span } from "./types.js";

export type Target =
  | "openai"
  | "openai-responses"
  | "anthropic"
  | "bedrock"
  | "gemini"
  | "ollama"
  | "llama.cpp"
  | "vllm"
  | "sglang"
  | "deepseek"
  | "systemone";

export type Source = string | Document;

/** What reading a reply and asking for one have in common. */
interface Shared {
  context?: Source;
  grounding?: "report" | "require";
  target?: Target;
  /** Here the default is "utf16". */
  offsets?: "code_points" | "bytes" | "utf16";
}

export interface Checks extends Shared {
  finish_reason?: string;
  repair?: boolean;
  coerce?: "none" | "default" | "lenient";
  salvage?: string[];
  pick?: "first" | "last" | "only" | "all";
  warnings?: "safe" | "report" | "refuse";
  formats?: boolean;
  lessons?: Lessons;
  threshold?: number;
}

interface ModelReply {
  output?: string;
  response?: unknown;
  finish_reason?: string;
}

export interface Piece extends Span, ModelReply {}

export interface Answer extends ModelReply {
  pieces?: Piece[];
  target?: Target;
}

export interface ValidateMembers extends Checks {
  /** In place of the reply, which is then null. */
  pieces?: Piece[];
  /** The same. */
  answers?: Answer[];
}

export interface Asking extends Shared {
  instructions?: string;
  examples?: { context: string; value: unknown }[];
  messages?: readonly object[];
  use?: "format" | "tools";
  split?: number;
  show?: "text" | "images" | "both";
  logprobs?: boolean;
}

export interface PrepareMembers extends Asking {
  target: Target;
}

/** A provider's request body. It fits the parameter of any SDK, whose types fillplan does not know. */
// biome-ignore lint/suspicious/noExplicitAny: see above
export type Body = any;

/** Sends a request to the model, and gives its reply. */
export type Create<Reply = unknown> = (body: Body, options: { signal?: AbortSignal }) => Reply | PromiseLike<Reply>;

/** A further answer. Its other members, such as `model`, go into its requests. */
export interface Opinion {
  create?: Create;
  target?: Target;
  [other: string]: unknown;
}

/** A member that is not fillplan's, such as `model`, goes into each request's body. */
export interface FillOptions extends Omit<Asking & Checks, "context"> {
  /** A `file:` URL is read as a document. */
  context?: Source | URL;
  retries?: number;
  /** How many independent answers to get, or the further ones. */
  opinions?: number | Opinion[];
  /** A file that keeps each reply, so that none is paid for twice. */
  journal?: string;
  /** How many requests are under way at once. */
  concurrency?: number;
  signal?: AbortSignal;
  [other: string]: unknown;
}
