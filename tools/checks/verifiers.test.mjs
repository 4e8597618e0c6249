// `conformance --verifier` on real programs: ours, the benchmark's plain one, and broken adapters.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { posix } from "node:path";
import { test } from "node:test";
import { Scratch, codeBlocks, inRepository } from "./support.mjs";

/** @import { JsonObject } from "../issuer/json.mjs" */

const CASES = inRepository("test-vectors");
const GRADE = ["conformance", CASES, "--verifier", "--timeout=60"];
const PLAIN = ["--", "node", inRepository("tools/checks/plain-adapter.mjs")];

/** @type {JsonObject[]} */
const cases = JSON.parse(readFileSync(`${CASES}/cases.json`, "utf8"));

test("our binary passes every case through the adapter beside them", async () => {
  const adapter = ["python3", "-S", `${CASES}/adapter.py`, "agent-receipt"];
  const scorecard = await new Scratch().report([...GRADE, "--strict", "--", ...adapter]);
  assert.deepEqual(scorecard.counted, { right: cases.length, missed: 0, skipped: 0 });
});

test("the plain verifier is shown what it misses", async () => {
  const families = ["--family=work/bundle", "--family=tool-call/lesson"];
  const scorecard = await new Scratch().report([...GRADE, ...families, ...PLAIN], 1);
  /** @type {(source: string, answer: string) => JsonObject[]} */
  const missed = (source, answer) =>
    scorecard.cases.filter(
      (/** @type {JsonObject} */ one) =>
        one.result === "missed" && one.source === source && one.answer === answer,
    );
  const names = (/** @type {JsonObject[]} */ some) => some.map(({ name }) => name).sort();

  // It was written from the formats alone, so it is also a second opinion on the marks. Its one
  // wrong verdict is against RFC 8785, which forbids a lone surrogate.
  assert.deepEqual(names(missed("format", "accept")), ["unpinned/chains/lesson-lone-surrogate"]);
  assert.deepEqual(missed("format", "refuse"), []);
  // Node exits 1 on an uncaught error, which must not pass for a refusal.
  assert.deepEqual(names(missed("format", "crash")), [
    "bundles/bad-public-key",
    "bundles/envelope-no-payload",
    "bundles/envelope-no-payload-type",
    "bundles/envelope-no-signatures",
    "bundles/envelope-not-json",
    "bundles/evidence-not-json",
    "bundles/not-an-object",
    "bundles/sidecar-no-uuid",
    "bundles/sidecar-not-json",
    "bundles/subject-none",
    "bundles/truncated",
    "unpinned/chains/lesson-first",
  ]);
  const accepted = names(missed("ours", "accept"));
  for (const name of ["backdated", "duplicate-key", "check-ok-as-string", "proto-in-verdict"]) {
    assert.ok(accepted.includes(`bundles/${name}`), name);
  }
  assert.ok(accepted.includes("signers/lesson-key-changes"));
});

test("docs/conformance.md shows the plain verifier's scorecard as it is", async () => {
  const command = ["agent-receipt", ...GRADE, "--family=work/bundle", ...PLAIN];
  const lines = (await new Scratch().expect(command, 1)).split("\n");
  const [, ...excerpt] = codeBlocks("docs/conformance.md", "console")[0].trimEnd().split("\n");
  for (const shown of excerpt) {
    const start = shown.replace(/ *…$/, "");
    assert.ok(
      lines.some((line) => (start === shown ? line === shown : line.startsWith(start))),
      shown,
    );
  }
});

test("the adapter of docs/conformance.md works", async () => {
  const scratch = new Scratch({
    "adapter.py": codeBlocks("docs/conformance.md", "python")[0],
    "my_verifier.py": `import subprocess
class Invalid(Exception): pass
def verify_bundle(folder):
    run = subprocess.run(["agent-receipt", "verify", folder], capture_output=True, text=True)
    if run.returncode: raise Invalid(run.stdout)
`,
  });
  const adapter = ["--", "python3", "adapter.py"];
  const scorecard = await scratch.report([...GRADE, "--family=work/bundle", ...adapter]);
  assert.equal(scorecard.families[0].status, "conforms");
});

for (const adapter of [
  ["python3", "no-such-script.py"],
  ["python3", "-c", "import no_such_module"],
  ["node", "no-such-script.mjs"],
]) {
  test(`${adapter.join(" ")} gets no case right`, async () => {
    const scorecard = await new Scratch().report(
      [...GRADE, "--family=ledger", "--", ...adapter],
      1,
    );
    assert.equal(scorecard.counted.right + scorecard.not_counted.right, 0);
  });
}

test("the docs name every family, demand and rule, and a question has one mark", () => {
  const pages = ["test-vectors/README.md", "docs/conformance.md"]
    .map((page) => readFileSync(inRepository(page), "utf8"))
    .join("");
  const marks = new Map();
  for (const { name, family, rule, source, input, demands } of cases) {
    const words = [family, rule, ...demands.map((/** @type {JsonObject} */ one) => one.name)];
    for (const word of words) assert.ok(pages.includes(`\`${word}\``), word);
    const question = JSON.stringify([family, input, demands]);
    assert.equal(marks.get(question) ?? source, source, name);
    marks.set(question, source);
  }
});

test("the release archive has all that its pages link to", () => {
  const script = readFileSync(inRepository(".github/package.sh"), "utf8");
  const packed = script.match(/^cp -R (.*) "\$folder"$/m)?.[1].split(" ") ?? [];
  const docs = readdirSync(inRepository("docs")).map((name) => `docs/${name}`);
  const pages = [...packed, ...docs, "test-vectors/README.md"];
  for (const page of pages.filter((name) => name.endsWith(".md"))) {
    const text = readFileSync(inRepository(page), "utf8");
    for (const [, link] of text.matchAll(/\]\((?!https?:)([^)#]+)/g)) {
      const [top] = posix.join(posix.dirname(page), link).split("/");
      assert.ok(packed.includes(top), `${page} links to ${link}`);
    }
  }
});
