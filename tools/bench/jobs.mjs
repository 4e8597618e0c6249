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

/**
 * The job, and the same job without peers on a larger input.
 * @param {Job} job
 * @returns {Job[]}
 */
const andLarger = (job, times = 10) => [
  job,
  { ...job, name: `${job.name}-x${times}`, count: job.count * times, peers: undefined },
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

const CHANGE = /** @type {const} */ ({ input: "change", count: 1000, unit: "files, 3 changed" });
const TREE = /** @type {const} */ ({ input: "tree", count: 2000, unit: "bundles", args: verify });
const CHAIN = { count: 50_000, unit: "receipts", args: verify };
const UNKNOWN_SIGNER = /** @type {const} */ ({
  input: "acta.jsonl",
  count: 5000,
  unit: "receipts",
  exit: 1,
});
/** @type {Job["alsoThrough"]} */
const BOTH = ["library", "page"];
const bundlePeers = scriptPeers("bundles");
const chainPeers = scriptPeers("chain");

/** @type {Job[]} */
export const JOBS = [
  {
    name: "bundle",
    input: "bundle",
    count: 1,
    unit: "bundle",
    args: verify,
    alsoThrough: ["page"],
    peers: (path) => ({ ...bundlePeers(path), cosign: cosign(path) }),
  },
  { name: "tree", ...TREE, peers: bundlePeers, alsoThrough: ["page"] },
  { name: "tree-x10", ...TREE, count: 20_000 },
  { name: "tree-x25", ...TREE, count: 50_000 },
  { name: "tree-1-key", ...TREE, args: verifyPinned("public.pem") },
  {
    name: "tree-300-keys",
    ...TREE,
    // The signer comes last, where a search through the keys finds it latest.
    args: (path) => [...verify(path), ...pinStrangers(299), "--key", keyFile("public.pem")],
  },
  {
    name: "paths",
    input: "paths",
    count: 100_000,
    unit: "paths",
    args: verify,
    peers: bundlePeers,
  },
  ...andLarger({
    name: "chain",
    input: "lesson.jsonl",
    ...CHAIN,
    peers: chainPeers,
    alsoThrough: BOTH,
  }),
  { name: "chain-x20", input: "lesson.jsonl", ...CHAIN, count: 1_000_000 },
  ...andLarger({ name: "list", input: "lesson.jsonl", ...CHAIN, args: listCalls("table") }, 20),
  { name: "list-csv", input: "lesson.jsonl", ...CHAIN, args: listCalls("csv") },
  { name: "list-jsonl", input: "lesson.jsonl", ...CHAIN, args: listCalls("jsonl") },
  { name: "chain-array", input: "lesson.json", ...CHAIN, peers: chainPeers },
  {
    name: "chain-rotating",
    input: "rotating.jsonl",
    ...CHAIN,
    args: verifyPinned("rotating.pem"),
  },
  ...andLarger({
    name: "chain-new-keys",
    input: "new-keys.jsonl",
    ...CHAIN,
    exit: 1,
  }),
  { name: "chain-acta", input: "acta.jsonl", ...CHAIN, args: verifyPinned("public.pem") },
  { name: "chain-agt", input: "agt.jsonl", ...CHAIN },
  ...andLarger({
    name: "chain-obsigna",
    input: "obsigna.jsonl",
    count: 20_000,
    unit: "receipts",
    args: verifyPinned("public.pem"),
    peers: (path) => ({
      Python: [PYTHON, peerFile("obsigna_chains.py"), path, keyFile("public.pem")],
    }),
  }),
  {
    name: "unknown-signer-1-key",
    ...UNKNOWN_SIGNER,
    args: (path) => [...verify(path), ...pinStrangers(1)],
  },
  {
    name: "unknown-signer-300-keys",
    ...UNKNOWN_SIGNER,
    args: (path) => [...verify(path), ...pinStrangers(300)],
  },
  { name: "chain-gzip", input: "lesson.jsonl.gz", ...CHAIN },
  ...andLarger({
    name: "overlapping-logs",
    input: "overlapping-logs",
    count: 4000,
    unit: "logs",
    args: verify,
  }),
  {
    name: "one-receipt-files",
    input: "one-receipt-files",
    count: 100_000,
    unit: "files",
    args: verify,
  },
  ...andLarger({ name: "zip", ...TREE, input: "tree.zip", alsoThrough: BOTH }),
  { name: "tar-gzip", ...TREE, input: "tree.tar.gz" },
  ...["html", "md", "xml", "csv", "json"].flatMap((format) =>
    andLarger({
      name: `report-${format}`,
      ...TREE,
      args: (path) => [...verify(path), "--report", join(SCRATCH, `report.${format}`)],
    }),
  ),
  ...andLarger({
    name: "gate-logged",
    input: "logged",
    count: 1,
    unit: "logged bundle(s)",
    args: (path) => [
      ...["gate", path, "--key", keyFile("public.pem"), "--commit", receipt.headHash],
      ...["--require-logged", "--trusted-root", keyFile("trusted-root.json")],
    ],
  }),
  ...andLarger(
    {
      name: "gate-repo",
      ...CHANGE,
      args: (path) => [
        ...["gate", join(path, "bundle"), "--key", keyFile("public.pem"), ...againstMain(path)],
        ...["--commit", git(join(path, "repository"), ["rev-parse", "HEAD"])],
      ],
    },
    100,
  ),
  ...andLarger(
    {
      name: "record",
      ...CHANGE,
      args: (path) => ["record", ...againstMain(path), "--out", join(SCRATCH, "receipt.json")],
    },
    100,
  ),
  ...andLarger({
    name: "history",
    input: "pushes",
    count: 2000,
    unit: "commits",
    args: audit,
    peers: (path) => ({
      Node: [
        ...[process.execPath, peerFile("history.mjs")],
        ...[join(path, "receipts"), join(path, "repository"), RANGE],
      ],
    }),
  }),
  ...andLarger({ name: "squashes", input: "squashes", count: 2000, unit: "squashes", args: audit }),
  ...andLarger({
    name: "trades",
    input: "trades",
    count: 1000,
    unit: "trades, full batch",
    args: (path) => ["verify", join(path, "receipts"), "--batch", join(path, "batch.json")],
  }),
  ...andLarger({
    name: "sign-receipt",
    input: "paths.json",
    count: 10,
    unit: "paths",
    args: signTo("bundle"),
  }),
  ...andLarger({
    name: "sign-calls",
    input: "payloads.jsonl",
    count: 5000,
    unit: "payloads",
    args: signTo("log.jsonl"),
  }),
  ...andLarger({ name: "wide", input: "wide-verdict", count: 30_000, unit: "keys", args: verify }),
];
