// A verifier that leaves out one check, at one place, or sorts keys in another way, must not conform.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Scratch, inRepository } from "./support.mjs";
import { ORDERS, faults } from "./verifiers-small.mjs";

/** @import { JsonObject } from "../issuer/json.mjs" */

const CASES = inRepository("test-vectors");

/** @type {JsonObject[]} */
const cases = JSON.parse(readFileSync(`${CASES}/cases.json`, "utf8"));

/** @param {string[]} checks */
const atEachPlace = (...checks) =>
  checks.flatMap((check) => ["first", "middle", "last"].map((place) => `${check} ${place}`));

const LESSON = { order: "RFC 8785", checks: atEachPlace("alg", "signature", "link", "sequence") };
const FAMILIES = {
  "work/bundle": {
    order: "JavaScript",
    checks: ["seal", "signature", "subject", "uuid", "url"].concat(
      atEachPlace("evidence seal", "evidence id"),
    ),
  },
  "tool-call/lesson": LESSON,
  "tool-call/lesson-direct": LESSON,
};

for (const [family, { order: rightOrder, checks }] of Object.entries(FAMILIES)) {
  test(`${family} needs each check, and the one key order`, () => {
    const counted = cases.filter((one) => one.family === family && one.source === "format");
    /** @type {(order: string, leftOut?: string) => JsonObject[]} */
    const missed = (order, leftOut) =>
      counted.filter(({ input, expect }) => {
        const found = faults(family, `${CASES}/${input}`, ORDERS[order]);
        return found.every((check) => check === leftOut) !== (expect === "accept");
      });
    assert.deepEqual(missed(rightOrder), []);
    for (const check of checks) assert.notDeepEqual(missed(rightOrder, check), [], check);
    for (const order of Object.keys(ORDERS).filter((order) => order !== rightOrder)) {
      assert.notDeepEqual(missed(order), [], order);
    }
  });
}

test("the grade fails a verifier for the one check that it leaves out", async () => {
  const grade = ["conformance", CASES, "--verifier", "--timeout=60"];
  const adapter = ["node", inRepository("tools/checks/verifiers-small.mjs"), "signature first"];
  const family = "--family=tool-call/lesson-direct";
  const scorecard = await new Scratch().report([...grade, family, "--", ...adapter], 1);
  assert.equal(scorecard.counted.missed, 1);
});
