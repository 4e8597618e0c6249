// The benchmark's inputs. Each is built on first use and kept in target/bench/; delete that
// folder to build them again.

import { execFileSync } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, renameSync, rmSync } from "node:fs";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { sha256Hex } from "../issuer/digest.mjs";
import { sealEvidence } from "../issuer/evidence.mjs";
import { writeFiles } from "../issuer/files.mjs";
import { edit, jsonLine, jsonLines, prettyJson } from "../issuer/json.mjs";
import { TestKey } from "../issuer/keys.mjs";
import { obsigna } from "../issuer/obsigna.mjs";
import { LogKey } from "../issuer/p256.mjs";
import { entryBody, entryUuid, logEntry, sidecar, trustedRoot } from "../issuer/rekor.mjs";
import { SAMPLE_TIME, sampleCalls, sampleEvidence } from "../issuer/samples.mjs";
import { sampleJob, sampleReceipt } from "../issuer/samples.mjs";
import { acta, agt, issueChain, lesson } from "../issuer/tool-call.mjs";
import { batchFile, tradeFile, tradeReceipt } from "../issuer/trade.mjs";
import { sealReceipt, signedBundle } from "../issuer/work.mjs";
import { writeHistory } from "./history.mjs";
import { receiptOfLastCommit, writeRepository } from "./repository.mjs";

/** @import { JsonObject } from "../issuer/json.mjs" */
/** @import { Dialect } from "../issuer/tool-call.mjs" */

export const CACHE = fileURLToPath(new URL("../../target/bench", import.meta.url));

const SEED = "bench";
const FULL_BATCH = 10_000;
// The proofs are shorter than the public log's, which costs little beside two ECDSA signatures.
const LOG_SIZE = 1024;

/** @param {number} count */
const range = (count) => Array.from({ length: count }, (_, index) => index);

const rotatingKeys = range(4).map((index) => new TestKey(`${SEED} ${index}`));
const [key] = rotatingKeys;
const log = new LogKey(SEED);

/** The receipt of the inputs that hold one, or copies of one. */
export const receipt = sealReceipt(sampleReceipt(SEED));

/** @param {JsonObject} unsealed */
const bundleOf = (unsealed) => signedBundle(sealReceipt(unsealed), key);

/** @param {"push" | "squash"} method */
const landedBy = (method) => (/** @type {string} */ path, /** @type {number} */ count) =>
  writeHistory(join(path, "repository"), count, method).forEach((unsealed, index) =>
    writeFiles(join(path, "receipts", `change-${index}`), bundleOf(unsealed)),
  );

/** @param {number} count */
const receiptWithPaths = (count) =>
  sampleReceipt(
    SEED,
    range(count).map((index) => `packages/p${(index * 7919) % 997}/src/module-${index}.ts`),
  );

/**
 * @param {Dialect} dialect
 * @param {number} count
 * @param {(index: number) => TestKey} keyAt
 */
const chain = (dialect, count, keyAt = () => key) =>
  issueChain(dialect, sampleCalls(SEED, count), keyAt);

/**
 * Line by line, because a million receipts do not fit in one string.
 * @param {string} path
 * @param {Iterable<JsonObject>} values
 */
function writeLines(path, values) {
  const file = openSync(path, "w");
  for (const value of values) writeFileSync(file, jsonLine(value));
  closeSync(file);
}

/** @param {number} count */
function* unsignedPayloads(count) {
  for (const call of sampleCalls(SEED, count)) {
    const draft = lesson.draft(call, { key, link: null, sequence: 0 });
    yield { ...draft, sequence: undefined, previous_receipt_hash: undefined };
  }
}

/**
 * Chains of five receipts, each of its own agent.
 * @param {number} count the receipts in all
 */
function* shortChains(count) {
  for (const index of range(Math.ceil(count / 5))) {
    /** @type {Dialect["draft"]} */
    const draft = (call, position) => ({ ...lesson.draft(call, position), agent_id: `a${index}` });
    yield* issueChain({ ...lesson, draft }, sampleCalls(`${SEED} ${index}`, 5), () => key);
  }
}

/**
 * One chain in many logs, each of which starts one receipt after the log before it.
 * @param {string} path
 * @param {number} count
 * @param {number} length the receipts in each log
 */
function writeSmallLogs(path, count, length) {
  const receipts = [...chain(lesson, count + length - 1)];
  for (const index of range(count)) {
    const name = `hour-${Math.floor(index / 1000)}/calls-${index}.jsonl`;
    writeFiles(path, { [name]: jsonLines(receipts.slice(index, index + length)) });
  }
}

function loggedBundle() {
  const bundle = signedBundle(receipt, key);
  const body = entryBody(JSON.parse(bundle["anchor.dsse.json"]), key);
  const entry = logEntry(body, log, { time: SAMPLE_TIME.getTime() / 1000, treeSize: LOG_SIZE });
  return {
    ...bundle,
    "anchor.rekor.json": prettyJson(sidecar(entryUuid(body), entry.logIndex)),
    "anchor.rekor.entry.json": prettyJson({ [entryUuid(body)]: entry }),
  };
}

/** @param {number} index */
const acceptedTrade = (index) =>
  tradeFile(
    tradeReceipt(
      sampleJob(`${SEED} ${index}`),
      ["create", "claim", "submit", "accept"],
      "accepted",
    ),
  );

/**
 * How to write each input at a path, by the name that it gets there.
 * @satisfies {Record<string, (path: string, count: number) => void>}
 */
const BUILDERS = {
  keys: (path) =>
    writeFiles(path, {
      "public.pem": key.pem,
      "private.pem": key.privatePem,
      "rotating.pem": rotatingKeys.map(({ pem }) => pem).join(""),
      "trusted-root.json": prettyJson(trustedRoot(log)),
    }),
  "strangers.pem": (path, count) =>
    writeFileSync(
      path,
      range(count)
        .map((index) => new TestKey(`stranger ${index}`).pem)
        .join(""),
    ),
  bundle: (path) => writeFiles(path, bundleOf(receipt)),
  tree(path, count) {
    for (const index of range(count)) {
      const seed = `${SEED} ${index}`;
      writeFiles(join(path, `week-${index % 13}`, `change-${index}`), {
        ...bundleOf(sampleReceipt(seed)),
        "evidence/claims.json": prettyJson(sealEvidence(sampleEvidence(seed))),
      });
    }
  },
  "tree.zip": (path, count) =>
    execFileSync("zip", ["-qr", path, "."], { cwd: input("tree", count) }),
  "tree.tar.gz": (path, count) =>
    execFileSync("tar", ["-czf", path, "."], { cwd: input("tree", count) }),
  "tree.tar": (path, count) =>
    execFileSync("tar", ["-cf", path, "."], { cwd: input("tree", count) }),
  "inner-zips.zip"(path, count) {
    const [tree, zips] = [input("tree", count), `${path}-zips`];
    mkdirSync(zips, { recursive: true });
    for (const index of range(count)) {
      const cwd = join(tree, `week-${index % 13}`, `change-${index}`);
      execFileSync("zip", ["-qr", join(zips, `${index}.zip`), "."], { cwd });
    }
    execFileSync("zip", ["-qr", path, "."], { cwd: zips });
    rmSync(zips, { recursive: true });
  },
  "commits.txt": (path, count) =>
    writeFileSync(
      path,
      range(count)
        .map((index) => `${sha256Hex(`${index}`).slice(0, 40)} Change ${index}\n`)
        .join(""),
    ),
  logged(path, count) {
    const files = loggedBundle();
    for (const index of range(count)) writeFiles(join(path, `copy-${index}`), files);
  },
  change(path, count) {
    const repository = join(path, "repository");
    writeRepository(repository, count);
    writeFiles(join(path, "bundle"), bundleOf(receiptOfLastCommit(repository)));
  },
  pushes: landedBy("push"),
  squashes: landedBy("squash"),
  paths: (path, count) => writeFiles(path, bundleOf(receiptWithPaths(count))),
  "paths.json": (path, count) => writeFileSync(path, prettyJson(receiptWithPaths(count))),
  "wide-verdict"(path, count) {
    const members = range(count).map((index) => [`rule-${(index * 7919) % 997}-${index}`, index]);
    const verdict = { verdict: "PASS", ...Object.fromEntries(members) };
    writeFiles(path, bundleOf(edit(receipt, { verdict })));
  },
  "lesson.jsonl": (path, count) => writeLines(path, chain(lesson, count)),
  "lesson.jsonl.gz": (path, count) =>
    writeFileSync(path, gzipSync(readFileSync(input("lesson.jsonl", count)))),
  "edited.jsonl": (path, count) =>
    writeFileSync(
      path,
      readFileSync(input("lesson.jsonl", count), "utf8").replaceAll("example-bot", "someone-else"),
    ),
  "short-chains.jsonl": (path, count) => writeLines(path, shortChains(count)),
  "overlapping-logs": (path, count) => writeSmallLogs(path, count, 3),
  "one-receipt-files": (path, count) => writeSmallLogs(path, count, 1),
  "lesson.json": (path, count) => writeFileSync(path, prettyJson([...chain(lesson, count)])),
  "rotating.jsonl": (path, count) =>
    writeLines(
      path,
      chain(lesson, count, (index) => rotatingKeys[index % rotatingKeys.length]),
    ),
  "new-keys.jsonl": (path, count) =>
    writeLines(
      path,
      chain(lesson, count, (index) => new TestKey(`${SEED} ${index}`)),
    ),
  "acta.jsonl": (path, count) => writeLines(path, chain(acta, count)),
  "agt.jsonl": (path, count) => writeLines(path, chain(agt, count)),
  "obsigna.jsonl": (path, count) => writeLines(path, chain(obsigna, count)),
  "payloads.jsonl": (path, count) => writeLines(path, unsignedPayloads(count)),
  trades(path, count) {
    const trades = range(count).map(acceptedTrade);
    const hashes = range(FULL_BATCH).map(
      (index) => trades[index]?.receipt_hash ?? tradeFile({ filler: index }).receipt_hash,
    );
    const files = trades.map((trade, index) => [`receipts/${index}.json`, prettyJson(trade)]);
    const batch = batchFile(trades[0].receipt.service_id, hashes.sort());
    writeFiles(path, { ...Object.fromEntries(files), "batch.json": prettyJson(batch) });
  },
};

/** @typedef {keyof typeof BUILDERS} InputName */

/**
 * The path of an input, which is built first if need be.
 * @param {InputName} name
 * @returns {string}
 */
export function input(name, count = 1) {
  const path = join(CACHE, `${count}-${name}`);
  if (existsSync(path)) return path;
  console.error(`building ${count}-${name}`);
  // An interrupted build must not be taken for a finished one.
  const partial = join(CACHE, `partial-${name}`);
  mkdirSync(CACHE, { recursive: true });
  rmSync(partial, { recursive: true, force: true });
  BUILDERS[name](partial, count);
  renameSync(partial, path);
  return path;
}
