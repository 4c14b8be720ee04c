// Runs of many documents: files, lessons, and the table at the end.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { exportRows, fill, fillMany, learn, prepare, read, review, validate } from "fillplan";
import { z } from "zod";

const BILL = "examples/invoices/harlow-1041.pdf";
const Invoice = z.object({ supplier: z.string(), total: z.number() });
const create = () => '{"supplier": "Harlow Paper", "total": 1284.5}';

test("a folder is read as the run goes, and only what is sure is exported", async () => {
  const results = [];
  for await (const pair of fillMany(create, Invoice, "examples/invoices")) results.push(pair);
  assert.deepEqual(
    exportRows(results).map(({ id, status, total }) => [basename(id), status, total]),
    [
      ["harlow-1041.pdf", "accepted", 1284.5],
      ["harlow-1042.pdf", "pending", undefined],
      ["reed-207.pdf", "pending", undefined],
    ],
  );
  assert.equal(review(results).match(/data:image\/jpeg/g).length, 3);
});

test("a file's name is never the source, and a file that is none is named", async () => {
  await assert.rejects(fill(create, Invoice, { context: BILL }), /name of a file/);
  await assert.rejects(read("package.json"), /package.json: it is no PDF/);
});

test("Amazon's SDK gets a page as bytes, and JSON gets it as Base64", async () => {
  const context = await read(BILL);
  const { request } = prepare(Invoice, { target: "bedrock", context, show: "images" });
  assert.ok(request.messages[0].content.find((part) => part.image).image.source.bytes instanceof Uint8Array);
  assert.ok(JSON.stringify(request).includes(context.pages[0].image.split(",")[1]));
});

test("a failed call costs one document, and the order stays", async () => {
  const flaky = async ({ messages }) => {
    if (messages[1].content.includes("second")) throw new Error("down");
    return create();
  };
  const run = fillMany(flaky, Invoice, { a: "first", b: "second", c: "third" });
  const seen = [];
  for await (const [id, result] of run) seen.push([id, result.detail?.[0].code]);
  assert.deepEqual(
    [seen, run.refused],
    [
      [
        ["a", undefined],
        ["b", "provider_error"],
        ["c", undefined],
      ],
      1,
    ],
  );
});

test("lessons from results route the next run", () => {
  const text = (name) => readFileSync(`examples/receipts/${name}`, "utf8");
  const lines = (name) =>
    text(name)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const schema = JSON.parse(text("schema.json"));
  const run = (name, more) =>
    new Map(lines(name).map(({ id, ...members }) => [id, validate(null, schema, { ...members, ...more })]));
  const first = run("answers.jsonl");
  const { lessons, totals } = learn(
    lines("labels.jsonl").map(({ id, value }) => ({ label: value, value: first.get(id) })),
    schema,
  );
  const rows = exportRows(run("week-2.jsonl", { lessons }), { labels: "examples/receipts/corrections.jsonl" });
  assert.deepEqual(
    [totals.accuracy, new Set(rows.map((row) => row.status))],
    [0.98, new Set(["accepted", "reviewed"])],
  );
});
