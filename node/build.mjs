// Builds the native half for this machine, into native/. FILLPLAN_PROFILE names Cargo's profile.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";

/** @typedef {{ target?: { name: string }, filenames?: string[] }} CargoMessage */

const profile = process.env.FILLPLAN_PROFILE ?? "release";
const printed = execFileSync(
  "cargo",
  ["build", "--locked", "--package", "fillplan-node", "--profile", profile, "--message-format=json-render-diagnostics"],
  { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: Number.POSITIVE_INFINITY },
);
/** @type {CargoMessage[]} */
const messages = printed
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const files = messages.findLast((message) => message.target?.name === "fillplan_node")?.filenames;
const library = files?.find((file) => /\.(so|dylib|dll)$/.test(file));
if (!library) throw new Error("Cargo built no library.");

const folder = new URL("native/", import.meta.url);
mkdirSync(folder, { recursive: true });
copyFileSync(library, new URL(`${process.platform}-${process.arch}.node`, folder));
