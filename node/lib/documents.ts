/** PDFs and scans as sources. */

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { orThrow } from "./errors.js";
import { encode } from "./json.js";
import { native } from "./native.js";
import type { Document } from "./types.js";

export interface ReadOptions {
  /** The file's words: the file that Tesseract (TSV), Textract or Docling (JSON) wrote, or such JSON as an object. */
  ocr?: string | URL | object;
  images?: boolean;
}

const LONGEST_PATH = 4096;
const pathOf = (file: string | URL): string => (file instanceof URL ? fileURLToPath(file) : file);

/** A PDF, PNG or JPEG as a document, to be given as `context`. */
export async function read(file: string | URL, { ocr, images = true }: ReadOptions = {}): Promise<Document> {
  const isFile = typeof ocr === "string" || ocr instanceof URL;
  const words = isFile ? await readFile(ocr, "utf8") : ocr && encode(ocr);
  return JSON.parse(orThrow(await native.read(pathOf(file), words, images)));
}

/**
 * What a result keeps of its source. A file is read again for the page, so that a long run holds no images.
 * @internal
 */
export interface KeptSource {
  context: unknown;
  file?: string;
}

/**
 * What the engine takes as `context`, and what a result keeps of it.
 * @internal
 */
export async function opened(context: unknown, show: string | undefined): Promise<[unknown, KeptSource]> {
  if (!(context instanceof URL)) return [context, { context }];
  const document: Document = JSON.parse(orThrow(await native.readForModel(pathOf(context), show)));
  return [document, { context: document.text, file: pathOf(context) }];
}

/** @internal */
export async function filesIn(folder: string | URL): Promise<[string, URL][]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const names = entries.filter((entry) => !entry.isDirectory() && !entry.name.startsWith(".")).map(({ name }) => name);
  return names
    .sort()
    .map((name) => join(pathOf(folder), name))
    .map((path) => [path, pathToFileURL(path)]);
}

/** @internal */
export function encodeMembers(members: { context?: unknown }): string {
  const { context } = members;
  if (context instanceof Uint8Array || context instanceof URL || context instanceof Promise) {
    throw new TypeError("`context` is a text or a document. For a PDF or an image, pass `await read(path)`.");
  }
  if (typeof context === "string" && context.length < LONGEST_PATH) orThrow(native.checkIsNoFileName(context));
  return encode(members);
}
