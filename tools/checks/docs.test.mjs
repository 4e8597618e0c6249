// Runs the shell blocks of the README and the docs, page by page, as a reader would.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { TestKey } from "../issuer/keys.mjs";
import { minimalReceipt } from "../issuer/samples.mjs";
import { sealReceipt, signedBundle } from "../issuer/work.mjs";
import { GIT_ENV, sh } from "./gating-fixtures.mjs";
import { Scratch, assertExit, codeBlocks, inRepository } from "./support.mjs";

const PAGES = readdirSync(inRepository("docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const WITH_TESTS_OF_THEIR_OWN = ["docs/gating.md", "docs/chain-anchor.md", "docs/policy.md"];
const FOR_THE_CHECKOUT = /^(cargo |node (tools|web)\/|\.ci\/)/;
const FOR_THE_READERS_REPOSITORY = /^git commit /m;

/**
 * Commands that would take an hour, change the checkout, or start this test again.
 * @type {[RegExp, string][]}
 */
const SHORTENED = [
  [/^\.ci\/run$/m, "bash -n $&"],
  [/^\.ci\/fuzz\/run \d+$/m, ".ci/fuzz/run 1"],
  [/^node web\/build.mjs$/m, "node --check web/build.mjs"],
  [/^cargo mutants$/m, "$& --list"],
  [/^node tools\/bench\/.*$/m, "$& --quick"],
  [/^node tools\/vectors\/generate.mjs$/m, '$& "$SCRATCH/vectors"'],
];

/** What the auditor of docs/auditing.md starts with: a host's repository, a key and a zip. */
async function auditorsDesk() {
  const key = new TestKey("ci");
  const scratch = new Scratch({ "ci.pem": key.pem }, { ...GIT_ENV, REPOSITORY_URL: "app" });
  // The change is squashed, so a clone needs its change head.
  const commits = await sh(
    scratch,
    `git init -q -b main app && cd app && export GIT_AUTHOR_NAME=example-bot
    GIT_COMMITTER_DATE=2026-06-01T12:00:00Z git commit -q --allow-empty -m Start && git tag v1.4
    export GIT_COMMITTER_DATE=2026-08-01T12:00:00Z
    git switch -q --detach && echo one > notes.txt && git add . && git commit -qm Change
    git update-ref refs/pull/1/head HEAD && git branch feature && git rev-parse main HEAD
    git switch -q main && git checkout -q refs/pull/1/head . && git commit -qm Squash && git tag v1.5`,
  );
  const [base, headHash] = commits.split("\n");
  const measured = {
    headHash,
    touched: ["notes.txt"],
    magnitude: { filesChanged: 1, added: 1, deleted: 0, newFiles: 1 },
    measuredFrom: `committed:${base}`,
  };
  const bundle = signedBundle(sealReceipt({ ...minimalReceipt("change"), ...measured }), key);
  for (const [name, text] of Object.entries(bundle)) {
    scratch.write({ [`q3/change/${name}`]: text, [`receipts/${name}`]: text });
  }
  await scratch.expect(["zip", "-qr", "q3.zip", "q3"]);
  for (const folder of ["docs", "test-vectors"]) {
    symlinkSync(inRepository(folder), scratch.path(folder));
  }
  return scratch;
}

for (const page of ["README.md", ...PAGES]) {
  if (WITH_TESTS_OF_THEIR_OWN.includes(page)) continue;
  test(`the commands of ${page} work`, async () => {
    const scratch = await auditorsDesk();
    const blocks = codeBlocks(page, "sh").filter(
      (block) => page !== "README.md" || !FOR_THE_READERS_REPOSITORY.test(block),
    );
    assert.notEqual(blocks.length, 0);
    for (const block of blocks) {
      const script = SHORTENED.reduce((text, [long, short]) => text.replace(long, short), block);
      const folder = FOR_THE_CHECKOUT.test(block) ? inRepository("") : scratch.folder;
      const env = { SCRATCH: scratch.folder, CARGO_INSTALL_ROOT: scratch.path("installed") };
      const command = ["bash", "-eo", "pipefail", "-c", `cd "$0"\n${script}`, folder];
      assertExit(await scratch.run(command, env), 0);
    }
  });
}

test("the README alone leads from an ordinary repository to a passing gate", async () => {
  const scratch = new Scratch({ "repo/app.js": "export {};\n" }, GIT_ENV);
  const blocks = codeBlocks("README.md", "sh").filter((block) =>
    FOR_THE_READERS_REPOSITORY.test(block),
  );
  const start = "cd repo && git init -q -b main && git add . && git commit -qm Start";
  const output = await sh(scratch, [`export TMPDIR=$PWD`, start, ...blocks].join("\n"));
  assert.match(output, /^PASS/m);
  assert.equal(await sh(scratch, "git -C repo status --porcelain"), "");
});

test("the commands of docs/policy.md work", async () => {
  const scratch = new Scratch(
    {
      "origin/policy.toml": readFileSync(inRepository("docs/policy.toml")),
      "origin/ci.pem": new TestKey("ci").pem,
      "origin/Makefile": "test:\n\ttest -s src/app.js\n",
    },
    GIT_ENV,
  );
  const blocks = codeBlocks("docs/policy.md", "sh");
  assert.notEqual(blocks.length, 0);
  await sh(
    scratch,
    `cd origin && git init -q -b main && git add . && git commit -qm Start
    git clone -q . ../repo && cd ../repo
    mkdir src && echo "export {};" > src/app.js && git add . && git commit -qm Change
    ${blocks.join("\n")}`,
  );
});

test("the README gives the minimum Rust version of Cargo.toml", () => {
  const manifest = readFileSync(inRepository("Cargo.toml"), "utf8");
  const readme = readFileSync(inRepository("README.md"), "utf8");
  assert.equal(
    readme.match(/Rust ([\d.]+) or later/)?.[1],
    manifest.match(/^rust-version = "(.*)"/m)?.[1],
  );
});

test("every link between the pages leads somewhere", () => {
  for (const page of ["README.md", "SPEC.md", "test-vectors/README.md", ...PAGES]) {
    const links = readFileSync(inRepository(page), "utf8").matchAll(/\]\(([^):#]+)[^):]*\)/g);
    for (const [, target] of links) {
      assert.ok(existsSync(inRepository(join(dirname(page), target))), `${page}: ${target}`);
    }
  }
});
