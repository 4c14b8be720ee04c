// Written by `node node/build.mjs --declarations`, from node/src.

export declare class Conversation {
  constructor()
  /** `described` is the JSON that describes the clients. */
  start(schema: SchemaText, members: string, described: string, journal?: string | undefined | null): Promise<Progress | Failure>
  step(): Promise<Progress | Failure>
  /** Takes the type's verdict on the value that the last step gave. */
  settle(faults: Array<Fault>): Promise<Progress | Failure>
  receive(id: string, reply: Given): Promise<Progress | Failure>
  /** Frees the source and the answers, whose size V8's collector cannot see. */
  close(): Promise<Progress | Failure>
}

export declare class Pending {
  /** The value, or the arguments of each call. */
  texts(): Array<string>
  /** Whether the schema refuses one of them, so that only the caller's own code may take it. */
  isLeftToType(): boolean
  /** The reply of /validate. It frees the answer, whose size V8's collector cannot see. */
  settle(faults: Array<Array<Fault>>): string | Failure
}

export declare class RunGuard {
  constructor()
  endsRun(kind: string, code: string): boolean
}

export declare class Stream {
  /** An array of changes: null for a restart, a string to append, or `[depth, key, value]` to add. */
  feed(chunk: Given): string | Failure
  feedBytes(bytes: Uint8Array): string | Failure
  finish(): Pending | Failure
  /** Frees the text, whose size V8's collector cannot see. */
  close(): void
  restarts(): number
}

export declare function checkIsNoFileName(context: string): Failure | null

export declare function clientFailure(message: string): Failure

export declare function compile(schema: SchemaText, members: string): string | Failure

export declare const CONCURRENT_REQUESTS: number

export declare const DOCUMENTS_AHEAD: number

/** Each result is its id and its reply. */
export declare function exportRows(results: Array<[string, string]>, labels: Array<string>, rows?: string | undefined | null): Array<string> | Failure

export interface Failure {
  /** The route's reply. */
  refusal: string
  message: string
  attempts: Array<Failure>
}

/** What a Standard Schema has against a value. */
export interface Fault {
  path: Array<number | string>
  message: string
}

export declare function fillMembers(): Array<string>

/** One of its members is set. All but `text` are JSON. */
export interface Given {
  text?: string
  response?: string
  pieces?: string
  answers?: string
}

export declare function hasRejectedAnswer(body: string): boolean

/** For each client, the names of the first one's settings that it gets too. Else what is wrong with them. */
export declare function inheritedSettings(described: string, hasJournal: boolean): Array<Array<string>> | string

export declare function learn(schema: SchemaText, documents: Array<string>, accuracy?: number | undefined | null): Report | Failure

/** The usual call, with nothing to convert but the text. */
export declare function loads(text: string): string | Failure

export declare function openStream(schema: SchemaText, members: string): Stream | Failure

export declare function parse(reply: Given, schema: SchemaText, members: string): Pending | Failure

export declare function prepare(schema: SchemaText, members: string): string | Failure

/** At most one of `send`, `check` and `done` is set. */
export interface Progress {
  send?: Request
  /** A value for the caller's type. */
  check?: string
  /** The schema refuses that value, so only the caller's own code may take it. */
  isLeftToType: boolean
  /** The reply of /fill. */
  done?: string
  inputTokens: number
  outputTokens: number
}

export declare function read(path: string, ocr: string | undefined | null, hasImages: boolean): Promise<string | Failure>

export declare function readForModel(path: string, show?: string | undefined | null): Promise<string | Failure>

export interface Report {
  /** Of /score or /learn. */
  reply: string
  table: string
  page: string
}

export interface Request {
  id: string
  opinion: number
  body: string
}

export declare function reviewPage(documents: Array<Shown>, isWhole: boolean): string | Failure

/** As JSON text. */
export interface SchemaText {
  /** Absent if there is no schema. */
  text?: string
  /** Set if a Standard Schema checks each value too: the wider schema of all that it may take. */
  tolerated?: string
}

export declare function score(schema: SchemaText, documents: Array<string>): Report | Failure

/** A document of the reviewer's page. */
export interface Shown {
  id: string
  reply: string
  schema: SchemaText
  context: string
  /** The file that `context` is the text of. It is read again for its images. */
  file?: string
  offsets: string
}

export declare function unusableSource(message: string): Failure

export declare function validate(reply: Given, schema: SchemaText, members: string): Pending | Failure
