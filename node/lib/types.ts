/** The members of the routes' replies, as openapi.yaml declares them. */

import type { components } from "./described.js";
import type { Body } from "./members.js";

export type Described = components["schemas"];

export type Box = Described["Box"];
export type Call = Described["Call"];
export type Confidence = Described["Confidence"];
export type Document = Described["Document"];
export type Doubt = Described["Doubt"];
export type Grounded = Described["Grounded"];
export type Place = Described["Place"];
export type Problem = Described["Problem"];
export type Repair = Described["Repair"];
export type Rival = Described["Rival"];
export type Usage = Described["Usage"];
export type Reason = Doubt["reasons"][number];
export type Refusal = Described["Error"];
export type Result = Described["Answer"];

/** What `learn` gives. Store it as it is. */
export type Lessons = Record<string, unknown>;

/** In UTF-16 units, so that `context.slice(start, end)` works. */
export type Span = Pick<Place, "start" | "end">;

export interface Prepared {
  /** Absent with `split`. */
  request: Body;
  pieces?: (Span & { request: Body })[];
  warnings: Problem[];
}
