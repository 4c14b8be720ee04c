// Builds the native half for this machine, into native/. FILLPLAN_PROFILE names Cargo's profile.
// With --declarations, it also has napi write lib/engine.d.ts anew.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** @typedef {{ target?: { name: string }, filenames?: string[] }} CargoMessage */

const profile = process.env.FILLPLAN_PROFILE ?? "release";
const typeDefDir = fileURLToPath(new URL("../target/napi/", import.meta.url));
mkdirSync(typeDefDir, { recursive: true });
const env = { ...process.env, NAPI_TYPE_DEF_TMP_FOLDER: typeDefDir };
// Beside the crate's tests, each dependency has the features that `cargo test` has built it with already.
const shared = profile === "dev" ? ["--package", "fillplan", "--lib", "--tests"] : [];
const wanted = ["--package", "fillplan-node", ...shared, "--profile", profile];
const printed = execFileSync("cargo", ["build", "--locked", ...wanted, "--message-format=json-render-diagnostics"], {
  env,
  encoding: "utf8",
  stdio: ["ignore", "pipe", "inherit"],
  maxBuffer: Number.POSITIVE_INFINITY,
});
/** @type {CargoMessage[]} */
const messages = printed
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const files = messages
  .filter((message) => message.target?.name === "fillplan_node")
  .flatMap((one) => one.filenames ?? []);
const library = files.find((file) => /\.(so|dylib|dll)$/.test(file));
if (!library) throw new Error("Cargo built no library.");

const folder = new URL("native/", import.meta.url);
mkdirSync(folder, { recursive: true });
copyFileSync(library, new URL(`${process.platform}-${process.arch}.node`, folder));

if (process.argv.includes("--declarations")) {
  const { generateTypeDef } = await import("@napi-rs/cli");
  const dtsHeader = "// Written by `node node/build.mjs --declarations`, from node/src.\n";
  const { dts } = await generateTypeDef({ typeDefDir, dtsHeader, cwd: process.cwd() });
  writeFileSync(new URL("lib/engine.d.ts", import.meta.url), dts);
}
