/** The engine. Each string is JSON text, but for a model's text, a source and a page. */

export interface Given {
  text?: string;
  response?: string;
  pieces?: string;
}

export interface Wanted {
  isBare: boolean;
  hasType: boolean;
}

export interface Fault {
  path: (string | number)[];
  message: string;
}

export interface Answer {
  json(): string;
  settle(faults: Fault[]): void;
}

export interface Conversation {
  start(schema: string, members: string, wanted: Wanted): Promise<null>;
  nextRequest(): Promise<string | null>;
  receive(id: number, reply: Given): Promise<null>;
  answer(): Promise<string | null>;
  askAgain(faults: Fault[]): Promise<null>;
  close(): Promise<null>;
}

export interface Stream {
  feed(chunk: Given): string;
  finish(): Answer;
  restarts(): number;
}

interface Native {
  CONCURRENT_REQUESTS: number;
  Conversation: new () => Conversation;
  Stream: new (schema: string | undefined, members: string, wanted: Wanted) => Stream;
  conversationMembers(): string[];
  loads(text: string): string;
  validate(reply: Given, schema: string | undefined, members: string, wanted: Wanted): Answer;
  compile(body: string): string;
  prepare(body: string): string;
  reviewPage(reply: string, source: string): string;
}

function load(): Native {
  const machine = `${process.platform}-${process.arch}`;
  try {
    return require(`../native/${machine}.node`);
  } catch (cause) {
    const advice = "Install it from its git repository, which builds the engine with Rust. Keep it out of bundles.";
    throw new Error(`This copy of fillplan has no engine that loads on ${machine}. ${advice}`, { cause });
  }
}

export const native: Native = load();
