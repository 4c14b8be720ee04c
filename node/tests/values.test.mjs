// Values, errors and offsets as JavaScript sees them.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { compile, FillplanError, loads, parse, prepare, Stream, validate } from "fillplan";
import { z } from "zod";

test("import and require give the same package", () => {
  assert.equal(createRequire(import.meta.url)("fillplan").Error, FillplanError);
});

test("an integer past 2^53 is a bigint, and is never rounded", () => {
  const text = '[9007199254740991, -9007199254740993, 9007199254740993.0, "9007199254740993", 0.12345678901234567]';
  assert.deepEqual(loads(text), [
    9007199254740991,
    -9007199254740993n,
    9007199254740993n,
    "9007199254740993",
    0.12345678901234566,
  ]);
  assert.throws(() => parse("9007199254740993", z.number()), { type: "schema_violation" });
});

test("with an exponent it is a bigint only where a number would change a digit", () => {
  assert.equal(loads("-9.007199254740993e15"), -9007199254740993n);
  assert.deepEqual(loads("[9007199254740993E+0, 1.2345678901234568e+16, 6.0221407599999999e23, 1.5e1]"), [
    9007199254740993n,
    12345678901234568,
    6.02214076e23,
    15,
  ]);
});

test("what would turn the check off is not taken for a schema", () => {
  const Named = z.object({ a: z.string() });
  const holders = [{ name: "f", parameters: Named }, [{ name: "f", input_schema: Named }], Named.shape];
  for (const schema of [...holders, { properties: { a: z.string() } }]) {
    assert.throws(() => parse('{"a": 1}', schema), /cannot stand inside/);
    assert.throws(() => prepare(schema, { target: "openai" }), /cannot stand inside/);
  }
  for (const schema of [undefined, class {}, () => Named, Promise.resolve(Named), new Map()]) {
    assert.throws(() => parse('{"a": 1}', schema), /Expected a JSON Schema/);
  }
  const tool = { name: "f", parameters: z.toJSONSchema(Named), execute() {} };
  assert.deepEqual(parse('{"a": "x"}', tool), { a: "x" });
  assert.throws(() => parse('{"a": [1]}', { ...tool, parameters: z.toJSONSchema(z.object({ a: z.int() })) }), {
    type: "schema_violation",
  });
});

test("a JSON Schema from Zod keeps the changes made to it", () => {
  for (const target of ["draft-2020-12", "openapi-3.0"]) {
    const schema = z.toJSONSchema(z.object({ a: z.number() }), { target });
    schema.properties.a.minimum = 5;
    assert.throws(() => parse('{"a": 1}', schema), { type: "schema_violation" });
  }
});

test("a reply may be bytes, and one that is not there yet is named", () => {
  assert.deepEqual(loads(Buffer.from('\ufeff{"a": "é"}')), { a: "é" });
  assert.throws(() => loads(Uint8Array.of(0x22, 0xe9, 0x22)), TypeError);
  assert.throws(() => loads(Promise.resolve("1")), /await/);
  assert.throws(() => loads(new Response("1")), /response\.json/);
});

test("a key __proto__ is data", () => {
  for (const inner of ["1", "12345678901234567890"]) {
    const text = `{"__proto__": {"a": ${inner}}}`;
    for (const value of [loads(text), new Stream().feed(text)]) {
      assert.deepEqual([Object.keys(value), value.a, {}.a], [["__proto__"], undefined, undefined]);
    }
  }
});

test("a refusal is an Error with the members as properties", () => {
  assert.throws(() => loads('{"a": 1, "b": 2'), {
    name: "FillplanError",
    type: "truncated_output",
    status: 422,
    partial: { a: 1 },
  });
  assert.throws(() => loads('{"a": 1} {"a": 2}'), { type: "ambiguous_output" });
  assert.deepEqual(loads('{"a": 1} {"a": 2}', { warnings: "report", pick: "last" }), { a: 2 });
  assert.throws(() => validate("1", {}, { pik: "last" }), { type: "invalid_request", message: /Did you mean "pick"/ });
  assert.throws(() => loads('"\ud83d"'), /surrogate/);
});

test("Zod makes the value, and its refinements go into the retry prompt", () => {
  const Order = z.object({
    boxes: z.coerce.number().refine((count) => count % 2 === 0, "Must be even."),
    tag: z.string().default("none"),
  });
  assert.deepEqual(parse("Sure: {boxes: '2'}", Order), { boxes: 2, tag: "none" });
  assert.throws(() => parse('{"boxes": 3}', Order), { retry_prompt: /At "\/boxes": Must be even/ });
  assert.equal(compile(Order, { profile: "extended" }).fields.length, 2);
});

test("offsets count UTF-16 units", () => {
  const context = "😀 Ann came. 😀😀 Bob came. 😀 Harlow Paper";
  const names = z.array(z.string());
  const { grounding } = validate('["Bob", "Harlow Papor"]', names, { context });
  assert.deepEqual(
    grounding.map(({ near, start, end }) => context.slice(near?.start ?? start, near?.end ?? end)),
    ["Bob", "Harlow Paper"],
  );

  const { pieces } = prepare(names, { target: "vllm", context, split: 14, examples: [] });
  for (const { start, end, request } of pieces)
    assert.equal(request.messages[1].content, `<source>\n${context.slice(start, end)}\n</source>`);
  const answers = pieces.map(({ start, end }) => ({
    start,
    end,
    output: JSON.stringify(context.slice(start, end).match(/Ann|Bob/g) ?? []),
  }));
  const joined = validate(null, names, { context, pieces: answers });
  assert.deepEqual(
    joined.grounding.map(({ start, end }) => context.slice(start, end)),
    ["Ann", "Bob"],
  );
});

test("a stream takes nothing back, wherever its text is cut", () => {
  const [text, stream] = ['```json\n{"a": ["x😀y", 12345678901234567890], "b": {"c": null}}\n```', new Stream()];
  const shown = text.split("").map((unit) => stream.feed(unit)?.a?.[0]);
  assert.deepEqual([...new Set(shown.filter(Boolean))], ["x", "x😀", "x😀y"]);
  assert.deepEqual(stream.feed(""), { a: ["x😀y", 12345678901234567890n], b: { c: null } });
  assert.deepEqual(stream.finish(), loads(text));
});

test("a stream that ends inside a character is refused", () => {
  for (const half of [Uint8Array.of(0xe2), "\ud83d"]) {
    const stream = new Stream();
    stream.feed("12");
    stream.feed(half);
    assert.throws(() => stream.finish(), { type: "invalid_request" });
  }
});

test("a stream of chunks without its end is no whole answer", () => {
  const chunk = (delta, finish_reason = null) => ({
    object: "chat.completion.chunk",
    choices: [{ index: 0, delta, finish_reason }],
  });
  const [whole, cut] = [new Stream(z.object({ a: z.string() })), new Stream()];
  for (const stream of [whole, cut]) assert.deepEqual(stream.feed(chunk({ content: '{"a": "He' })), { a: "He" });
  whole.feed(chunk({ content: 'llo"}' }, "stop"));
  assert.deepEqual(whole.finish(), { a: "Hello" });
  assert.throws(() => cut.finish(), { type: "truncated_output" });
});
