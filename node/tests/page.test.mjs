// The reviewer's page: no work is lost, and no label is made up.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { BROWSERS, Desk, example, jsonLines, launch } from "./browser.mjs";

const MARKUP = '</script><img src=x onerror="document.title=1">';
const object = (properties, required = []) => ({ type: "object", properties, required });
const row = object({ item: { type: "string" }, n: { type: "integer", minimum: 1 } }, ["item"]);
const SCHEMA = object(
  {
    firm: { type: "string" },
    ref: { type: "integer" },
    total: { type: "number" },
    due: { type: "string", format: "date" },
    rows: { type: "array", items: row },
  },
  ["firm"],
);
const context = "😀 Harlow Paper, ref 9007199254740993\noak   2\nelm   5\nash   7\nNet 10, total 12";
const answer = (total, rows) => ({
  output: `{"firm": "Harlow Paper", "ref": 9007199254740993, "total": ${total}, "rows": ${JSON.stringify(rows)}}`,
});
const [oak, elm, ash] = [
  { item: "oak", n: 2 },
  { item: "elm", n: 5 },
  { item: "ash", n: 7 },
];
const sure = (id) => ({ id, context, ...answer(12, [oak, elm, ash]) });
const DOUBTED = {
  id: "doubted",
  context,
  answers: [answer(10, [oak, { ...elm, n: 99 }, ash]), answer(12, [oak, { ...elm, n: 99 }, ash])],
};
const lots = (count) => Array.from({ length: count }, (_, n) => ({ item: `lot${n}`, n: n + 1 }));
const table = (rows) => rows.map(({ item, n }) => `${item}  ${n}\n`).join("");

for (const name of BROWSERS) {
  describe(name, () => {
    let browser;
    before(async () => {
      browser = await launch(name);
    });
    after(() => browser.close());

    /** Each line brings its own schema. */
    function deskWith(t, lines) {
      const desk = new Desk(browser);
      desk.make = (all) =>
        desk.write(
          desk.run(
            { log: jsonLines(all.map((line) => ({ schema: SCHEMA, ...line }))) },
            "validate --lines log --format html",
          ),
        );
      desk.make(lines);
      t.after(() => desk.close());
      t.after(() => assert.deepEqual(desk.trouble, []));
      return desk;
    }

    test("by keyboard alone, settled doubts become a label that exports, and nothing else does", async (t) => {
      const desk = deskWith(t, [sure("sure"), DOUBTED]);
      const clerk = await desk.open();
      await clerk.press("Control+Enter");
      assert.match(await clerk.text(".message"), /2 doubts still open/);
      await clerk.press("Alt+ArrowDown");
      const second = await clerk.focused();
      await clerk.press("Alt+ArrowUp");
      assert.deepEqual([await clerk.focused(), second], ["10", "99"]);
      await clerk.press("Tab");
      assert.equal(await clerk.text("mark.chosen"), "12");
      await clerk.press("Enter", "End", "Backspace", "Backspace", "5", "Enter", "Enter");
      const saved = await clerk.saved();
      assert.deepEqual(JSON.parse(saved).checked, ["/total", "/rows/1/n"]);
      assert.ok(saved.includes('"ref": 9007199254740993'));
      const results = desk.run({}, "validate --lines log");
      const [, exported] = desk
        .run({ results, saved }, "export results --labels saved --format json")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      assert.deepEqual([exported.status, exported.total, exported.rows], ["reviewed", 12, [oak, elm, ash]]);
    });

    test("two tabs keep each other's edits, and either saves what both finished", async (t) => {
      const desk = deskWith(t, [sure("a"), sure("b")]);
      const [first, second] = [await desk.open(), await desk.open()];
      await first.page.bringToFront();
      await first.type("total", "13");
      await first.press("Enter");
      await second.page.bringToFront();
      await (await second.control("firm")).focus();
      await second.press("Enter", "Alt+PageDown", "Control+Shift+Enter");
      await first.page.bringToFront();
      await first.page.reload();
      await first.click("Finish");
      const labels = await first.labels();
      assert.deepEqual(
        labels.map(({ id, value, checked }) => [id, value.total, checked]),
        [
          ["a", 13, ["/firm", "/total"]],
          ["b", 12, undefined],
        ],
      );
    });

    test("a correction of an earlier answer is offered when the document is run again", async (t) => {
      const desk = deskWith(t, [sure("a")]);
      const clerk = await desk.open();
      await clerk.type("total", "13");
      await clerk.press("Enter");
      await clerk.click("Remove rows › 1");
      desk.make([{ id: "a", context, ...answer(10, [oak, elm, ash]) }]);
      await clerk.page.reload();
      assert.match(await clerk.text(".fields .warning"), /total.*13.*1 unsaved edit/);
      await clerk.click("Take the earlier correction of total");
      assert.equal(await clerk.value("total"), "13");
    });

    test("a document whose doubts were settled is still to be checked in a sample", async (t) => {
      const desk = deskWith(t, [sure("a")]);
      const clerk = await desk.open();
      await clerk.type("total", "13");
      await clerk.press("Enter", "Control+Enter");
      assert.match(await clerk.text("[role=status]"), /1 of 1 finished/);
      const files = { results: desk.run({}, "validate --lines log"), schema: JSON.stringify(SCHEMA) };
      desk.write(desk.run(files, "review results --documents log --schema schema --sample 1"));
      await clerk.page.reload();
      assert.match(await clerk.text("[role=status]"), /0 of 1 finished/);
      assert.equal(await clerk.value("total"), "13");
    });

    test("typed text outlasts a reload and a page with one more document, and is no label until it is entered", async (t) => {
      const desk = deskWith(t, [sure("a")]);
      const clerk = await desk.open();
      await clerk.type("due", "2031-03");
      desk.make([DOUBTED, sure("a")]);
      await clerk.page.reload();
      await clerk.press("Control+k");
      await clerk.page.keyboard.type("A");
      await clerk.press("Enter", "Control+Shift+Enter");
      assert.equal(await clerk.focused(), "2031-03");
      assert.match(await clerk.text(".fault"), /not entered yet/);
    });

    test("a full store is said until there is room, and the labels can still be saved", async (t) => {
      const clerk = await deskWith(t, [sure("a"), sure("b")]).open();
      await clerk.page.evaluate(() => {
        localStorage.setItem("fillplan.1:other:saved", "1");
        for (let size = 1 << 22, n = 0; size > 0; n++) {
          try {
            localStorage.setItem(`fillplan.1:other:value:${n}`, "x".repeat(size));
          } catch {
            size >>= 1;
          }
        }
      });
      await clerk.type("total", "13");
      await clerk.press("Enter", "Control+Enter");
      assert.equal((await clerk.labels())[0].value.total, 13);
      assert.match(await clerk.text(".warning"), /not keeping your edits/);
      await clerk.click("Forget saved work");
      await clerk.page.reload();
      assert.deepEqual([await clerk.text(".warning"), (await clerk.labels())[0].value.total], ["", 13]);
    });

    test("a double click or a held key finishes and confirms only what was seen", async (t) => {
      const clerk = await deskWith(t, [DOUBTED, sure("a"), sure("b"), sure("c")]).open();
      for (let times = 0; times < 5; times++) await clerk.page.keyboard.down("Enter");
      await clerk.page.keyboard.up("Enter");
      assert.match(await clerk.text("[role=status]"), /0 of 4 finished. 1 open doubt/);
      await clerk.press("Alt+End");
      await clerk.pause();
      await (await clerk.control("I checked every field")).click({ count: 2 });
      assert.deepEqual(
        (await clerk.labels()).map(({ id }) => id),
        ["a"],
      );
    });

    test("a refused document starts from what the model wrote, and each field must fit", async (t) => {
      const clerk = await deskWith(t, [
        { id: 1, context, output: '{"firm": "Harlow Paper", "total": "1,2x"}' },
        { id: 2, context, output: "Sorry." },
      ]).open();
      await clerk.press("Control+Shift+Enter");
      assert.deepEqual([await clerk.value("firm"), await clerk.focused()], ["Harlow Paper", "1,2x"]);
      await clerk.type("total", "209.54");
      await clerk.type("firm", "");
      await clerk.press("Enter");
      assert.match(await clerk.text(".fault"), /required/);
      await clerk.press("Escape", "Control+Shift+Enter");
      await clerk.pause();
      await clerk.press("Control+Shift+Enter");
      assert.deepEqual(
        (await clerk.labels()).map(({ value }) => value),
        [{ firm: "Harlow Paper", total: 209.54 }],
      );
    });

    test("a row that was voted out is shown in the source, and Enter does not discard it", async (t) => {
      const source = "Harlow Paper 9007199254740993 12. We sent 2 of oak, and then 5 of elm.";
      const clerk = await deskWith(t, [
        { id: 1, context: source, answers: [answer(12, [oak]), answer(12, [oak, elm])] },
      ]).open();
      await clerk.press("Enter");
      assert.deepEqual(
        [await clerk.text("mark.chosen"), /1 open doubt/.test(await clerk.text("[role=status]"))],
        ["5 of elm", true],
      );
      await clerk.click("Take it");
      await clerk.click("Remove rows › 1");
      await clerk.click("Finish");
      const [{ value, checked }] = await clerk.labels();
      assert.deepEqual([value.rows, checked], [[elm], ["/rows/-", "/rows/0"]]);
    });

    test("a row is added from an omitted passage, and what is typed is found in the source", async (t) => {
      const rows = lots(12);
      const clerk = await deskWith(t, [
        {
          id: 1,
          context: `Mill\n\n${table(rows)}`,
          output: JSON.stringify({ firm: "Mill", rows: rows.toSpliced(6, 1) }),
        },
      ]).open();
      await clerk.click("Add as a row");
      assert.equal(await clerk.text("mark.landmark"), "lot6  7");
      await clerk.page.keyboard.type("lot6\n7\n");
      await (await clerk.control("item, in rows › added 1")).focus();
      assert.equal(await clerk.text("mark.chosen"), "lot6");
      await clerk.click("The list is complete");
      await clerk.press("Enter");
      const [{ value, checked }] = await clerk.labels();
      assert.deepEqual([value.rows.at(-1), checked.slice(0, 2)], [rows[6], ["/rows/-", "/rows/11"]]);
    });

    test("a near passage is taken without its marks, and its old reason goes", async (t) => {
      const clerk = await deskWith(t, [
        {
          context: "From \u202AHarlow Paper\nand Sons\u202C Limited",
          output: '{"firm": "Harlow Piper and Sons Limited"}',
        },
      ]).open();
      await clerk.click("Take it");
      assert.deepEqual([await clerk.value("firm"), await clerk.text(".why")], ["Harlow Paper and Sons Limited", ""]);
    });

    test("rules, lessons and reasons of a later release are put in words", async (t) => {
      const desk = deskWith(t, []);
      const doubt = {
        pointer: "/total",
        doubt: 0.25,
        reasons: ["broken_rule", "from_the_future"],
        rules: ["It must add up"],
        why: ["No label has this form."],
      };
      const files = {
        run: jsonLines([{ id: 1, value: { firm: "Mill", total: 1 }, doubts: [doubt] }]),
        documents: jsonLines([{ id: 1, context: "Mill" }]),
        schema: JSON.stringify(SCHEMA),
      };
      desk.write(desk.run(files, "review run --documents documents --schema schema"));
      assert.match(
        await (await desk.open()).text(".why"),
        /from the future.*It must add up.*No label has this form.*about 1 in 4/s,
      );
    });

    test("a value has its box on the page's image, and the text is one key away", async (t) => {
      const desk = deskWith(t, []);
      const read = JSON.parse(desk.run({ bill: example("invoices/harlow-1041.pdf") }, "read bill"));
      desk.make([{ ...read, output: '{"firm": "Harlow Paper", "total": 1284.5}' }]);
      const clerk = await desk.open();
      await (await clerk.control("total")).focus();
      await clerk.page.waitForFunction(() => document.querySelector(".paper img").naturalWidth > 0);
      const [box, image] = await Promise.all(
        [".paper .chosen", ".paper img"].map(async (selector) => (await clerk.page.$(selector)).boundingBox()),
      );
      const word = read.context.pages[0].words.find(({ start }) => read.context.text.startsWith("1,284.50", start));
      assert.ok(
        Math.abs((box.x - image.x) / image.width - word.box[0]) < 0.01 &&
          Math.abs((box.y - image.y) / image.height - word.box[1]) < 0.01,
      );
      await clerk.press("Control+i");
      assert.equal(await clerk.text("mark.chosen"), "1,284.50");
    });

    test("markup in any text stays text, and every control has a name", async (t) => {
      const schema = object({ [MARKUP]: { type: "string", description: MARKUP }, kind: { enum: [MARKUP, "b"] } });
      const answers = [MARKUP, `${MARKUP} two`].map((text) => ({
        output: JSON.stringify({ [MARKUP]: text, kind: MARKUP }),
      }));
      const clerk = await deskWith(t, [{ id: MARKUP, schema, context: MARKUP, answers }, sure(MARKUP)]).open();
      const nameless = await clerk.page.$$eval(
        "button, textarea, select, input",
        (all) => all.filter((one) => !(one.ariaLabel ?? one.textContent)).length,
      );
      assert.deepEqual(
        [(await clerk.page.$$("img")).length, await clerk.page.title(), await clerk.text(".source"), nameless],
        [0, "fillplan review", MARKUP, 0],
      );
      assert.match(await clerk.text(".warning"), /is repeated/);
    });

    test("at a phone's width only the source scrolls sideways, and its columns keep their order", async (t) => {
      const cells = (...texts) => texts.map((text) => `\u202B${text}\u202C`.padEnd(42)).join("");
      const line = {
        context: `${cells("שם", "כמות")}\n${cells("אלון", "12")}\n`,
        output: JSON.stringify({ firm: "שם", rows: [{ item: "אלון", n: 12 }] }),
      };
      const { page } = await deskWith(t, [line]).open({ width: 360, height: 640 });
      await page.waitForSelector(".source bdi");
      const lefts = await page.$$eval(".source bdi", (all) =>
        all.filter((cell) => cell.textContent).map((cell) => Math.round(cell.getBoundingClientRect().x)),
      );
      assert.ok(lefts[0] < lefts[1] && lefts[0] === lefts[2] && Math.abs(lefts[1] - lefts[3]) < 2, String(lefts));
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    });

    test("in a long table a missing value leads to its row, and nobody vouches for rows that were never shown", async (t) => {
      const rows = lots(3000);
      const source = `Mill\n\n${table(rows)}`;
      rows[2500].n = 99999;
      const clerk = await deskWith(t, [{ context: source, output: JSON.stringify({ firm: "Mill", rows }) }]).open();
      const { y } = await (await clerk.page.$("mark.landmark")).boundingBox();
      assert.deepEqual(
        [await clerk.focused(), await clerk.text("mark.landmark"), y > 0 && y < 720],
        ["99999", "lot2500", true],
      );
      await clerk.press("Enter", "Control+Shift+Enter");
      assert.match(await clerk.text(".message"), /which you have not seen/);
    });

    test("a score opens with its answer, and fits a phone", async (t) => {
      const desk = deskWith(t, []);
      const field = "a_very_long_name_of_a_field_".repeat(6);
      const [run, labels] = [1, 2].map((n) => jsonLines([{ id: 1, value: { [field]: n, b: 1 }, doubts: [] }]));
      desk.write(desk.run({ run, labels }, "score run --labels labels --format html"));
      const clerk = await desk.open({ width: 360, height: 640 });
      assert.match(await clerk.text("main > p"), /^50.0 % of 2 fields are right.*No threshold reaches 99 %/s);
      assert.ok((await clerk.page.evaluate(() => document.documentElement.scrollWidth)) <= 360);
    });
  });
}
