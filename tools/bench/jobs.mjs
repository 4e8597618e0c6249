// What the benchmark runs.

import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { WORK_PREDICATE_TYPE } from "../issuer/work.mjs";
import { RANGE } from "./history.mjs";
import { CACHE, input, receipt } from "./inputs.mjs";
import { git } from "./repository.mjs";

/** @import { InputName } from "./inputs.mjs" */

/**
 * @typedef {object} Job
 * @property {string} name
 * @property {InputName} input
 * @property {number} count how many of `unit` the input holds
 * @property {string} unit
 * @property {(path: string) => string[]} args ours, after the binary
 * @property {(path: string) => Record<string, string[]>} [peers] whole commands, by peer
 * @property {("library" | "page")[]} [alsoThrough] the other interfaces that it is timed through
 * @property {"constant" | "by item" | "any"} [grows] how its memory may grow. If given, it also runs
 *   at ten times the size
 * @property {number} [exit] 0 unless given
 */

/** Where runs write. It is emptied before each one. */
export const SCRATCH = join(CACHE, "scratch");

/** @param {string} name */
export const keyFile = (name) => join(input("keys"), name);

/**
 * With no `--key`, so that we read each carried key as the peers do.
 * @param {string} path
 */
const verify = (path) => ["verify", path];

/** @param {string} key */
const verifyPinned = (key) => (/** @type {string} */ path) => [
  ...verify(path),
  "--key",
  keyFile(key),
];

/**
 * The flag that pins keys which signed nothing.
 * @param {number} count
 */
const pinStrangers = (count) => ["--key", input("strangers.pem", count)];

/** @param {string} out */
const signTo = (out) => (/** @type {string} */ path) => [
  ...["sign", path, "--private-key", keyFile("private.pem")],
  ...["--out", join(SCRATCH, out)],
];

const PYTHON = process.env.PYTHON ?? "python3";

/** @param {string} name */
const peerFile = (name) => fileURLToPath(new URL(`peers/${name}`, import.meta.url));

/** @param {"bundles" | "chain"} script */
const scriptPeers = (script) => (/** @type {string} */ path) => {
  const stem = peerFile(script);
  return {
    Node: [process.execPath, `${stem}.mjs`, path],
    Python: [PYTHON, `${stem}.py`, path],
  };
};

/** @param {string} bundle */
const cosign = (bundle) => [
  ...["cosign", "verify-blob-attestation", "--key", join(bundle, "public.pem")],
  ...["--signature", join(bundle, "anchor.dsse.json"), "--type", WORK_PREDICATE_TYPE],
  ...["--digest", receipt.contentHash.replace("sha256:", ""), "--digestAlg", "sha256"],
  "--insecure-ignore-tlog",
];

/** @param {string} change */
const againstMain = (change) => ["--repo", join(change, "repository"), "--base", "main"];

/** @param {string} history */
const audit = (history) => [
  ...verify(join(history, "receipts")),
  ...["--repo", join(history, "repository"), "--range", RANGE],
];

/** @type {(format: string) => (path: string) => string[]} */
const listCalls = (format) => (path) => ["list", "calls", path, "--format", format];

/** @param {string} dialect */
const dialectPeer = (dialect) => (/** @type {string} */ path) => ({
  Node: [process.execPath, peerFile("dialects.mjs"), dialect, path, keyFile("public.pem")],
});

/** @param {string} path */
const withToyLog = (path) => [...verify(path), "--trusted-root", keyFile("trusted-root.json")];

const ONE = /** @type {const} */ ({ input: "bundle", count: 1, unit: "bundle", args: verify });
const TREE = /** @type {const} */ ({ input: "tree", count: 2000, unit: "bundles", args: verify });
const TREES = /** @type {const} */ ({ ...TREE, grows: "by item" });
const CHAIN = /** @type {const} */ ({
  input: "lesson.jsonl",
  count: 50_000,
  unit: "calls",
  args: verify,
});
const CHAINS = /** @type {const} */ ({ ...CHAIN, grows: "constant" });
const PINNED = { args: verifyPinned("public.pem") };
/** Where every signature is slow, or memory grows. */
const SHORT = /** @type {const} */ ({ ...CHAIN, count: 5000 });
const STRANGER = /** @type {const} */ ({ ...SHORT, input: "acta.jsonl", exit: 1 });
const CHANGE = /** @type {const} */ ({
  input: "change",
  count: 10_000,
  unit: "files, 3 changed",
  grows: "any",
});
const HISTORY = /** @type {const} */ ({
  input: "pushes",
  count: 2000,
  unit: "commits",
  args: audit,
});
/** @type {Job["alsoThrough"]} */
const BOTH = ["library", "page"];
const bundlePeers = scriptPeers("bundles");

/** @type {Job[]} */
export const JOBS = [
  {
    name: "bundle",
    ...ONE,
    alsoThrough: ["page"],
    peers: (path) => ({ ...bundlePeers(path), cosign: cosign(path) }),
  },
  { name: "tree", ...TREES, peers: bundlePeers },
  {
    name: "paths",
    input: "paths",
    count: 100_000,
    unit: "paths",
    args: verify,
    peers: bundlePeers,
  },
  { name: "chain", ...CHAINS, peers: scriptPeers("chain"), alsoThrough: BOTH },
  { name: "chain-acta", ...CHAIN, ...PINNED, input: "acta.jsonl", peers: dialectPeer("acta") },
  { name: "chain-agt", ...CHAINS, ...PINNED, input: "agt.jsonl", peers: dialectPeer("agt") },
  {
    name: "chain-obsigna",
    ...CHAINS,
    ...PINNED,
    input: "obsigna.jsonl",
    count: 20_000,
    peers: (path) => ({
      ...dialectPeer("obsigna")(path),
      Python: [PYTHON, peerFile("obsigna_chains.py"), path, keyFile("public.pem")],
    }),
  },
  {
    name: "history",
    ...HISTORY,
    grows: "any",
    peers: (path) => ({
      Node: [
        ...[process.execPath, peerFile("history.mjs")],
        ...[join(path, "receipts"), join(path, "repository"), RANGE],
      ],
    }),
  },

  { name: "zip", ...TREES, input: "tree.zip", alsoThrough: BOTH },
  { name: "tar", ...TREE, input: "tree.tar" },
  { name: "tar-gzip", ...TREES, input: "tree.tar.gz" },
  { name: "inner-zips", ...TREES, input: "inner-zips.zip", count: 200 },
  { name: "folder-in-page", ...TREE, alsoThrough: ["page"] },
  { name: "rekor-entries", ...TREES, input: "logged", count: 200, args: withToyLog },
  { name: "tree-1-key", ...TREE, ...PINNED },
  {
    name: "tree-300-keys",
    ...TREE,
    // The signer comes last, where a search through the keys finds it latest.
    args: (path) => [...verify(path), ...pinStrangers(299), "--key", keyFile("public.pem")],
  },
  ...["html", "md", "xml", "csv", "json"].map((format) => ({
    name: `report-${format}`,
    ...TREE,
    grows: /** @type {Job["grows"]} */ (["html", "json"].includes(format) ? "any" : undefined),
    args: (/** @type {string} */ path) => [
      ...verify(path),
      "--report",
      join(SCRATCH, `report.${format}`),
    ],
  })),
  {
    name: "wide",
    input: "wide-verdict",
    count: 30_000,
    unit: "members",
    args: verify,
    grows: "any",
  },

  { name: "chain-array", ...CHAIN, input: "lesson.json" },
  { name: "chain-gzip", ...CHAIN, input: "lesson.jsonl.gz" },
  { name: "chain-rotating", ...CHAIN, input: "rotating.jsonl", args: verifyPinned("rotating.pem") },
  { name: "short-chains", ...SHORT, input: "short-chains.jsonl", grows: "by item" },
  { name: "every-line-edited", ...SHORT, input: "edited.jsonl", exit: 1, grows: "constant" },
  { name: "every-key-new", ...SHORT, input: "new-keys.jsonl", exit: 1, grows: "constant" },
  { name: "stranger-1-key", ...STRANGER, args: (path) => [...verify(path), ...pinStrangers(1)] },
  {
    name: "stranger-300-keys",
    ...STRANGER,
    args: (path) => [...verify(path), ...pinStrangers(300)],
  },
  { name: "overlapping-logs", ...TREES, input: "overlapping-logs", unit: "logs" },
  { name: "one-receipt-files", ...TREES, input: "one-receipt-files", count: 5000, unit: "files" },

  { name: "squashes", ...HISTORY, input: "squashes", count: 500, grows: "any" },
  {
    name: "uncovered-commits",
    ...HISTORY,
    input: "commits.txt",
    count: 100_000,
    exit: 1,
    grows: "by item",
    args: (path) => [...verify(input("bundle")), "--commits", path],
  },
  {
    name: "trades",
    input: "trades",
    count: 1000,
    unit: "trades, full batch",
    grows: "any",
    args: (path) => ["verify", join(path, "receipts"), "--batch", join(path, "batch.json")],
  },

  {
    name: "gate",
    ...CHANGE,
    args: (path) => [
      ...["gate", join(path, "bundle"), "--key", keyFile("public.pem"), ...againstMain(path)],
      ...["--commit", git(join(path, "repository"), ["rev-parse", "HEAD"])],
    ],
  },
  {
    name: "record",
    ...CHANGE,
    args: (path) => ["record", ...againstMain(path), "--out", join(SCRATCH, "receipt.json")],
  },
  { name: "list-calls", ...CHAINS, args: listCalls("table") },
  { name: "list-calls-csv", ...CHAIN, args: listCalls("csv") },
  { name: "list-files", ...TREE, grows: "any", args: (path) => ["list", "files", path] },
  {
    name: "list-commits",
    ...HISTORY,
    args: (path) => ["list", "commits", ...audit(path).slice(1)],
  },
  {
    name: "sign-receipt",
    input: "paths.json",
    count: 1000,
    unit: "paths",
    args: signTo("bundle"),
    grows: "any",
  },
  {
    name: "sign-calls",
    ...SHORT,
    input: "payloads.jsonl",
    args: signTo("log.jsonl"),
    grows: "constant",
  },
  {
    name: "explain",
    input: "paths.json",
    count: 1000,
    unit: "paths",
    args: (path) => ["explain", path],
    grows: "any",
  },
  { name: "conformance", ...ONE, unit: "set of vectors", args: () => ["conformance"] },
  { name: "keygen", ...ONE, unit: "key", args: () => ["keygen", join(SCRATCH, "keys")] },
  { name: "generate", ...ONE, unit: "manual", args: () => ["generate", "man"] },
];
