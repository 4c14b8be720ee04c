// The package gives the service's result on every case. FILLPLAN_BINARY names the binary to compare with.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import fillplan from "fillplan";

const CASES = new URL("../../tests/cases/", import.meta.url);
const server = spawn(process.env.FILLPLAN_BINARY ?? "target/debug/fillplan", ["serve", "--listen", "127.0.0.1:0"]);
const [address] = /127\.0\.0\.1:\d+/.exec(await once(server.stderr, "data"));
server.stderr.resume();
after(() => server.kill());

async function post(route, request) {
  const reply = await fetch(`http://${address}/${route}`, { method: "POST", body: JSON.stringify(request) });
  return reply.json();
}

/** As the service's reply reads in `JSON.parse`, which rounds long integers. */
function outcome(call) {
  let reply;
  try {
    reply = call();
  } catch (error) {
    assert.ok(error instanceof fillplan.Error, error);
    const { name, attempts, ...members } = error;
    reply = { error: members };
  }
  return JSON.stringify(reply, (_, value) => (typeof value === "bigint" ? Number(value) : value));
}

for (const file of readdirSync(CASES).filter((name) => name.endsWith(".jsonl") && name !== "packages.jsonl")) {
  test(file, async () => {
    const cases = readFileSync(new URL(file, CASES), "utf8").trim().split("\n").map(JSON.parse);
    assert.ok(cases.length > 0);
    for (const { id, request, schema: alone } of cases) {
      const { output, response, schema, ...members } = request ?? { schema: alone };
      if ((output ?? response ?? members.pieces) !== undefined) {
        // To the package, null is no schema.
        const expected = await post("validate", { ...request, schema: schema ?? undefined, offsets: "utf16" });
        assert.equal(
          outcome(() => fillplan.validate(output ?? response, schema, members)),
          JSON.stringify(expected),
          id,
        );
        continue;
      }
      for (const [route, more] of [
        ["compile", {}],
        ["compile", { profile: "extended" }],
        ["prepare", { target: "openai" }],
      ]) {
        const expected = await post(route, { schema, ...members, ...more });
        assert.equal(
          outcome(() => fillplan[route](schema, { ...members, ...more })),
          JSON.stringify(expected),
          id,
        );
      }
    }
  });
}
