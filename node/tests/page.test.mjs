// The reviewer's page in a real browser. CHROMIUM names the browser, if `chromium` is not on the path.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const BINARY = resolve(process.env.FILLPLAN_BINARY ?? "target/debug/fillplan");
const MARKUP = '</script><img src=x onerror="document.title=1">';
const folder = mkdtempSync(join(tmpdir(), "fillplan-"));
const executablePath =
  process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const object = (properties) => ({ type: "object", properties });
const row = object({ item: { type: "string" }, n: { type: "integer", minimum: 1 } });
const SCHEMA = object({
  firm: { type: "string" },
  ref: { type: "integer" },
  total: { type: "number" },
  paid: { type: "boolean" },
  due: { type: "string", format: "date" },
  rows: { type: "array", items: row },
});
const context = "😀 Harlow Paper, ref 9007199254740993\noak   2\nelm   5\nash   7\nNet 10, total 12";
const answer = (total, rows) => ({
  output: `{"firm": "Harlow Paper", "ref": 9007199254740993, "total": ${total}, "paid": true, "rows": ${JSON.stringify(rows)}}`,
});
const [oak, elm, ash] = [
  { item: "oak", n: 2 },
  { item: "elm", n: 5 },
  { item: "ash", n: 7 },
];
const RUN = [
  { id: "sure", context, ...answer(12, [oak]) },
  { id: "doubted", context, answers: [answer(10, [oak, { ...elm, n: 99 }]), answer(12, [oak, elm, ash])] },
];

function run(files, ...words) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return spawnSync(BINARY, words, { cwd: folder, encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY }).stdout;
}

async function open(t, lines, schema = SCHEMA, viewport = { width: 1280, height: 720 }) {
  const files = { log: lines.map((line) => JSON.stringify(line)).join("\n"), schema: JSON.stringify(schema) };
  writeFileSync(
    join(folder, "page.html"),
    run(files, "validate", "--lines", "log", "--schema", "schema", "--format", "html"),
  );
  const [page, trouble] = [await browser.newPage({ viewport }), []];
  page.on("pageerror", (error) => trouble.push(error));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.url().endsWith("page.html") || trouble.push(request.url()));
  t.after(() => page.close());
  t.after(() => assert.deepEqual(trouble, []));
  await page.goto(pathToFileURL(join(folder, "page.html")).href);
  return page;
}

const press = (scope, name) => scope.getByRole("button", { name }).first().click();
const card = (page, title) =>
  page.locator("article", { has: page.locator("h2 bdi").getByText(title, { exact: true }) });
const field = (scope, name) =>
  scope.locator(".field", { has: scope.page().locator("label > bdi").getByText(name, { exact: true }) });
const focused = (page) => page.evaluate(() => document.activeElement.value);
const chosen = async (page) => (await page.locator("mark.chosen").allTextContents()).join("");

async function labels(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save labels")]);
  return readFileSync(await download.path(), "utf8");
}

test("corrections survive a reload, and only finished documents become labels that score", async (t) => {
  const page = await open(t, RUN);
  const head = card(page, "The document");
  assert.match(await field(head, "total").innerText(), /Another answer has 12/);
  await press(field(head, "total"), "Take it");
  await field(head, "paid").locator("select").selectOption("false");
  await field(head, "due").locator("textarea").fill("5 March");
  await press(page, "Finish document");
  assert.deepEqual(
    [await field(head, "due").getByRole("alert").innerText(), await focused(page)],
    ["Write a date as 2031-03-05.", "5 March"],
  );
  await field(head, "due").locator("textarea").fill("2031-03-05");
  await press(card(page, "rows › 1"), "Remove");
  await field(card(page, "rows › 2"), "n").locator("textarea").fill("5");
  await press(card(page, "rows › offered"), "Take it");
  await press(card(page, "rows"), "Add a row");
  await page.keyboard.type("fir");
  await page.keyboard.press("Enter");

  await page.reload();
  await press(page, "Finish document");
  assert.match(await page.getByRole("status").innerText(), /1 of 2 finished/);
  const saved = await labels(page);
  const { id, value } = JSON.parse(saved);
  assert.deepEqual(
    [id, value.total, value.paid, value.due, value.rows],
    ["doubted", 12, false, "2031-03-05", [elm, ash, { item: "fir" }]],
  );
  assert.ok(saved.includes('"ref": 9007199254740993'));
  const results = run({}, "validate", "--lines", "log", "--schema", "schema");
  const { totals } = JSON.parse(run({ results, saved }, "score", "results", "--labels", "saved"));
  assert.deepEqual([totals.right, totals.wrong], [3, 3]);
});

test("the keyboard leads from doubt to doubt, and a mark back to its value", async (t) => {
  const page = await open(t, RUN);
  await page.getByRole("button", { name: "Next doubt" }).press("Enter");
  assert.deepEqual([await focused(page), await chosen(page)], ["99", ""]);
  await page.keyboard.press("Enter");
  assert.deepEqual([await focused(page), await chosen(page)], ["10", "10"]);
  await page.locator("mark", { hasText: "Harlow Paper" }).click();
  await page.keyboard.press("Enter");
  assert.deepEqual([await focused(page), await chosen(page)], ["Harlow Paper", "Harlow Paper"]);
  await page.keyboard.press("Tab");
  assert.equal(await chosen(page), "9007199254740993");
});

test("markup in any text stays text", async (t) => {
  const schema = {
    type: "object",
    properties: { [MARKUP]: { type: "string", description: MARKUP }, kind: { enum: [MARKUP, "b"] } },
  };
  const answers = [MARKUP, `${MARKUP} two`].map((text) => ({
    output: JSON.stringify({ [MARKUP]: text, kind: MARKUP }),
  }));
  const page = await open(
    t,
    [
      { id: MARKUP, context: MARKUP, answers },
      { id: 2, context: MARKUP, output: JSON.stringify({ kind: `<img src=y>` }) },
    ],
    schema,
  );
  assert.match(await page.locator(".fields").innerText(), /Refused: schema_violation/);
  await page.getByLabel("Document", { exact: true }).selectOption({ index: 1 });
  assert.deepEqual(
    [await page.locator("img").count(), await page.title(), await page.locator(".source").innerText()],
    [0, "fillplan review", MARKUP],
  );
});

test("at a phone's width only the source scrolls sideways, and its columns keep their order", async (t) => {
  const cells = (...texts) => texts.map((text) => `\u202B${text}\u202C`.padEnd(42)).join("");
  const table = `${cells("שם", "כמות")}\n${cells("אלון", "12")}\n`;
  const page = await open(
    t,
    [{ context: table, output: JSON.stringify({ rows: [{ item: "אלון", n: 12 }] }) }],
    SCHEMA,
    { width: 360, height: 640 },
  );
  await page.locator("mark").first().waitFor();
  const box = (text) => page.locator(".source bdi", { hasText: text }).boundingBox();
  const [name, amount, oak, twelve] = [await box("שם"), await box("כמות"), await box("אלון"), await box("12")];
  assert.ok(
    name.x < amount.x && Math.abs(name.x - oak.x) < 2 && Math.abs(amount.x - twelve.x) < 2 && oak.y === twelve.y,
  );
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("all of a mark is shown where another overlaps it, however far down it stands", async (t) => {
  const rows = Array.from({ length: 3000 }, (_, n) => ({ item: `lot${n}`, n: n + 1 }));
  const source = `${rows.map(({ item, n }) => `${item}  ${n}\n`).join("")}Mill 77001 Ltd`;
  const page = await open(t, [
    { context: source, output: JSON.stringify({ firm: "Mill 77001 Ltd", ref: 77001, rows }) },
  ]);
  await field(card(page, "The document"), "firm").locator("textarea").focus();
  assert.equal(await chosen(page), "Mill 77001 Ltd");
  await page.locator("mark", { hasText: "lot2999" }).click();
  assert.equal(await focused(page), "lot2999");
});

test("a value that the source lacks leads to its row", async (t) => {
  const rows = Array.from({ length: 300 }, (_, n) => ({ item: `lot${n}`, n: n + 1 }));
  const source = rows.map(({ item, n }) => `${item}  ${n}\n`).join("");
  rows[250].n = 9999;
  const page = await open(t, [{ context: source, output: JSON.stringify({ rows }) }]);
  await page.getByRole("button", { name: "Next doubt" }).click();
  const { y } = await page.locator("mark", { hasText: "lot250" }).boundingBox();
  assert.deepEqual([await focused(page), y > 0 && y < page.viewportSize().height], ["9999", true]);
});
