// Writes lib/described.ts, the types of the routes' replies, from openapi.yaml. That is the one place that declares them.

import { readFileSync, writeFileSync } from "node:fs";
import openapiTypescript, { astToString } from "openapi-typescript";

// The package comes with its engine, so here each list of names is complete.
const description = readFileSync(new URL("../openapi.yaml", import.meta.url), "utf8").replaceAll(
  "x-extensible-enum",
  "enum",
);
writeFileSync(new URL("lib/described.ts", import.meta.url), astToString(await openapiTypescript(description)));
