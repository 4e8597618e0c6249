// The browser page against the command line, on every case that is not the gate's.

import assert from "node:assert/strict";
import { cpSync, readFileSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { after, test } from "node:test";
import { launch, open } from "./browser.mjs";
import { Scratch, inRepository } from "./support.mjs";

/** @typedef {{name: string, file?: string, value?: string}} Demand */
/** @typedef {{name: string, input: string[], demands: Demand[]}} Case */
/** @typedef {{flag?: string, path?: string, base64?: string, text?: string}} Given */

/** @param {string} path */
const vector = (path) => inRepository(`test-vectors/${path}`);

/** @type {Case[]} */
const cases = JSON.parse(readFileSync(vector("cases.json"), "utf8"));
const browser = await launch();
after(() => browser.close());

/**
 * A browser sees nothing beside what is chosen, so the command line gets a copy of only that.
 * @param {Case} one
 */
function arrange({ input, demands }) {
  const scratch = new Scratch();
  const desk = scratch.path("desk");
  /** @type {(from: string, to?: string) => string} */
  const copy = (from, to = basename(from)) => {
    cpSync(vector(from), join(desk, to), { recursive: true });
    return to;
  };
  /** @type {(path: string, flag?: string) => Given[]} */
  const choose = (path, flag) =>
    statSync(join(desk, path)).isFile()
      ? [{ flag, path, base64: readFileSync(join(desk, path), "base64") }]
      : readdirSync(join(desk, path)).flatMap((name) => choose(`${path}/${name}`, flag));

  if (input.length > 1) input.forEach((path) => copy(path, `several/${path}`));
  const args = [input.length > 1 ? "several" : copy(input[0])];
  const given = choose(args[0]);
  for (const { name, file, value } of demands) {
    const flag = `--${name}`;
    const text = file ? copy(file) : (value ?? "");
    args.push(`${flag}=${text}`);
    given.push(...(file ? choose(text, flag) : [{ flag, text }]));
    if (name !== "policy" || !file) continue;
    const named = readFileSync(vector(file), "utf8").matchAll(/^file = "(.*)"/gm);
    for (const key of new Set([...named].map((match) => match[1]))) {
      const [chosen] = choose(copy(join(dirname(file), key), key), flag);
      given.push({ ...chosen, path: basename(key) });
    }
  }
  scratch.folder = desk;
  return { scratch, args, given };
}

/**
 * Runs in the page, and uses its own worker as its form does.
 * @param {Given[]} given
 */
async function reportOfPage(given) {
  // @ts-expect-error These are the page's own names.
  const [verifier, module, decode] = [new Verifier(() => {}), await library, fromBase64];
  await verifier.ask("start", module);
  const withFile = (/** @type {Given} */ one) => ({ ...one, file: decode(one.base64) });
  await verifier.ask(
    "verify",
    given.map((one) => ("base64" in one ? withFile(one) : one)),
  );
  const json = await (await verifier.ask("report", "report.json")).text();
  verifier.stop();
  return json;
}

/** @param {Case} one */
const canBeChosen = ({ input, demands }) =>
  !demands.some(({ name }) => name === "commit") &&
  [...input, ...demands.flatMap(({ file }) => file ?? [])].every(
    (path) => path && statSync(vector(path), { throwIfNoEntry: false }),
  );

test("the page's JSON is the command line's, byte for byte", async () => {
  const { page, noise } = await open(browser, inRepository("target/web/agent-receipt.html"));
  const chosen = cases.filter(canBeChosen);
  assert.ok(chosen.length > 0.9 * cases.length);
  const differing = [];
  for (const one of chosen) {
    const { scratch, args, given } = arrange(one);
    const [expected, found] = await Promise.all([
      scratch.run(["agent-receipt", "verify", "--json", ...args]),
      page.evaluate(reportOfPage, given),
    ]);
    if (found !== expected.stdout) differing.push({ name: one.name, found, expected });
  }
  const names = differing.map(({ name }) => name).join(" ");
  for (const { found, expected } of differing) assert.equal(found, expected.stdout, names);
  assert.deepEqual(noise, []);
});
