// Usage: node plain-adapter.mjs FAMILY INPUT... [--DEMAND=VALUE]...
// Lets `conformance --verifier` grade the benchmark's plain verifiers of bundles and of chains.

import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** @type {Record<string, string | undefined>} */
const SCRIPTS = { "work/bundle": "bundles.mjs", "tool-call/lesson": "chain.mjs" };

const [family, input, ...rest] = process.argv.slice(2);
const script = SCRIPTS[family];

// One takes a folder and the other a file, and neither takes a demand.
if (!script || rest.length > 0 || statSync(input).isDirectory() !== (family === "work/bundle")) {
  process.exit(77);
}
const path = fileURLToPath(new URL(`../bench/peers/${script}`, import.meta.url));
const { status } = spawnSync(process.execPath, [path, input], { stdio: "inherit" });
process.exit(status ?? 70);
