import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { parse } from "yaml";
import { Scratch, inRepository } from "./support.mjs";

/** @param {string} path */
const read = (path) => readFileSync(inRepository(path), "utf8");

test("the CI jobs download the targets that a release has", () => {
  /** @type {{target: string}[]} */
  const built = parse(read(".github/workflows/release.yml")).jobs.build.strategy.matrix.include;
  assert.deepEqual(
    read("integrations/install.sh").match(/(?<=agent-receipt-\$tag-)[^"]+/g),
    built.map(({ target }) => target + (target.includes("-windows-") ? ".zip" : ".tar.gz")),
  );
});

test("the library's example checks an archive in memory, without default features", async () => {
  const scratch = new Scratch();
  const manifest = `--manifest-path=${inRepository("Cargo.toml")}`;
  const example = ["cargo", "run", "-q", manifest, "--no-default-features", "--example"];
  /** @type {(items: string[], status: number) => Promise<string>} */
  const check = async (items, status) => {
    await scratch.expect([
      "tar",
      "-czf",
      "q3.tar.gz",
      "-C",
      inRepository("test-vectors"),
      ...items,
    ]);
    const key = inRepository("test-vectors/keys/ci.pem");
    return scratch.expect([...example, "archive_in_memory", "q3.tar.gz", key], status);
  };
  const facts = await check(["bundles/signed", "bundles/failed-work", "chains/lesson.jsonl"], 0);
  assert.match(facts, /failed-work": failed work on \["/);
  assert.match(facts, /signed": passing work on \["/);
  assert.match(facts, /lesson.jsonl": calls of \[\("check_stock", 1\)/);
  assert.match(await check(["bundles/signed", "bundles/backdated"], 1), /^FAIL/);
});
