/** Turns a schema into the request for a language model, and recovers and validates the reply. */

export { type ReadOptions, read } from "./documents.js";
export { FillplanError, FillplanError as Error } from "./errors.js";
export { type Documents, fill, fillMany, type Run } from "./fill.js";
export type * from "./members.js";
export type * from "./plan.js";
export { type ExportOptions, exportRows, type Filled, type Label, type Results, type Row, review } from "./results.js";
export { compile, loads, parse, prepare, validate } from "./routes.js";
export type { Schema, ValueOf } from "./schemas.js";
export { type Learned, learn, type Score, type ScoredDocument, score } from "./score.js";
export { type Preview, Stream } from "./stream.js";
export type * from "./types.js";
