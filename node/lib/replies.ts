/** What a client gives, as one whole reply: a stream is read to its end, and an exception may hold an answer. */

import { encode, isObject } from "./json.js";
import { native } from "./native.js";

function isStream(reply: unknown): reply is AsyncIterable<unknown> {
  return isObject(reply) && Symbol.asyncIterator in reply;
}

export async function whole(reply: unknown): Promise<unknown> {
  // Bedrock's ConverseStream has its events in a member.
  const stream = isObject(reply) && !isStream(reply) ? reply.stream : reply;
  if (!isStream(stream)) return reply;
  const chunks: unknown[] = [];
  for await (const chunk of stream) {
    // An SDK's helper goes on to change the first events, into the whole reply.
    chunks.push(typeof chunk === "string" ? chunk : JSON.parse(encode(chunk)));
  }
  return chunks.length > 0 && chunks.every((chunk) => typeof chunk === "string") ? chunks.join("") : chunks;
}

/** Groq checks an answer itself, and puts it into the body of its error. That answer is paid for. */
export function rejectedReply(thrown: unknown): unknown {
  const error = isObject(thrown) ? thrown.error : undefined;
  if (!isObject(error)) return undefined;
  const body = "error" in error ? error : { error };
  return native.hasRejectedAnswer(encode(body)) ? body : undefined;
}
