/** The members of the routes' replies. openapi.yaml describes each. */

import type { Body } from "./members.js";

/** In UTF-16 units, so that `context.slice(start, end)` works. */
export interface Span {
  start: number;
  end: number;
}

/** Left, top, right and bottom, in fractions of the page. */
export type Box = [number, number, number, number];

/** A place in the source. In a document it has a box for each line that it covers. Pages count from 1. */
export interface Place extends Span {
  boxes?: { page: number; box: Box }[];
}

/** A source that came from paper, as `read` makes it. Its words are counted in code points. */
export interface Document {
  text: string;
  pages: { image?: string; words: (Span & { box: Box })[] }[];
}

/** What `learn` gives. Store it as it is. */
export interface Lessons {
  format: number;
  threshold: number;
}

export interface Problem {
  loc: (string | number)[];
  code: string;
  msg: string;
  line?: number;
  column?: number;
}

export interface Grounded extends Partial<Place> {
  pointer: string;
  status: "exact" | "normalized" | "missing";
  near?: Place;
  page?: number;
  others?: number;
}

export type Reason =
  "disputed" | "missing" | "out_of_place" | "repeated" | "omitted" | "broken_rule" | "unlikely" | "unusual";

/** What another answer, piece or attempt has. */
export interface Rival extends Partial<Place> {
  value: unknown;
  answers: number[];
  piece?: number;
  attempt?: number;
  closing?: true;
  reasons?: Reason[];
  probability?: number;
  refused?: true;
}

/** A field that a person should check. */
export interface Doubt {
  pointer: string;
  doubt: number;
  reasons: Reason[];
  rivals?: Rival[];
  /** The value lacks something here: a field or row that was voted out, or omitted rows. */
  absent?: true;
  passages?: Place[];
  rules?: string[];
  why?: string[];
}

/** In tokens. */
export interface Usage {
  input: number;
  output: number;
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
  answer?: number;
}

export interface Refusal {
  type: string;
  status: number;
  detail: Problem[];
  raw_text?: string;
  retry_prompt?: string;
  guess?: unknown;
  usage?: Usage;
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
  doubts?: Doubt[];
  voters?: number[];
  to_check?: string[];
  call?: { id?: string; name: string };
  calls?: Call[];
}

export interface Call extends Partial<Omit<Result, "valid" | "call" | "calls">> {
  id?: string;
  name: string;
  error?: Refusal;
}

export interface Prepared {
  /** Absent with `split`. */
  request: Body;
  pieces?: (Span & { request: Body })[];
  warnings: Problem[];
}
