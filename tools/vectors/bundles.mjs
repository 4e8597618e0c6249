// The example bundles, and the faults of `receipt-parse` and `receipt-hash`.

import { edit, prettyJson } from "../issuer/json.mjs";
import { minimalReceipt } from "../issuer/samples.mjs";
import { sealReceipt } from "../issuer/work.mjs";
import { PIN_CI, SEED, bundle, evidenceFolder, receipt } from "./fixtures.mjs";
import { bundleRecording, withEditedReceipt } from "./fixtures.mjs";
import { cannotJudge, each, fails, passes, withDuplicate } from "./suite.mjs";

/** @import { JsonObject } from "../issuer/json.mjs" */
/** @import { Inputs, Suite } from "./suite.mjs" */

const INDEX_HTML = `<!doctype html>
<meta charset="utf-8">
<title>${receipt.title}</title>
<p>A page for people to read. No seal or signature covers it.</p>
`;

const FAILED_WORK = {
  ok: false,
  "checks.2.exitCode": 1,
  "checks.2.ok": false,
  violations: ["check failed: test"],
  verdict: { verdict: "FAIL", reasons: ["check failed: test"] },
};

/** @param {(text: string) => string | Buffer} save */
const savedAs = (save) =>
  Object.fromEntries(Object.entries(bundle).map(([name, text]) => [name, save(text)]));

/** @param {string} text */
const windowsText = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;

/** @param {string} text */
const unsigned = (text) => ({ "receipt.json": text });

const small = sealReceipt({
  ...minimalReceipt(SEED),
  touched: ["a"],
  checks: [{ name: "test", exitCode: 1, requiredExit: 0, ok: false }],
  criticalPaths: [{ glob: "a", touched: ["a"] }],
  contentHashes: [
    { path: "a", sha256: receipt.contentHash },
    { path: "b", sha256: null },
  ],
  actions: [{ tool: "Edit" }],
  verdict: { verdict: "FAIL", reasons: [{ check: "test" }] },
  contractSnapshot: {},
  reconciliation: {},
});

/** @param {JsonObject} changes */
const editedSmall = (changes) => unsigned(prettyJson(edit(small, changes)));

const WRONG_SHAPES = {
  "no-content-hash": { contentHash: undefined },
  "no-head-hash": { headHash: undefined },
  "no-branch": { branch: undefined },
  "no-contract-id": { contractId: undefined },
  "no-ok": { ok: undefined },
  "no-magnitude": { magnitude: undefined },
  "no-staged": { staged: undefined },
  "no-untracked": { untracked: undefined },
  "no-out-of-scope": { outOfScope: undefined },
  "no-denied-hits": { deniedHits: undefined },
  "no-checks": { checks: undefined },
  "no-critical-paths": { criticalPaths: undefined },
  "no-check-name": { "checks.0.name": undefined },
  "ok-as-string": { ok: "true" },
  "head-hash-as-number": { headHash: 1 },
  "path-as-number": { touched: [1] },
  // From here on, the reference issuer computes the same seal as before the edit.
  "check-ok-as-string": { "checks.0.ok": "false" },
  "check-exit-as-string": { "checks.0.exitCode": "1" },
  "check-required-exit-as-string": { "checks.0.requiredExit": "0" },
  "touched-as-string": { touched: "a" },
  "violations-as-string": { violations: "" },
  "critical-touched-as-string": { "criticalPaths.0.touched": "a" },
  "content-hash-colon-moved": {
    "contentHashes.0": { path: "a:sha256", sha256: receipt.contentHash.replace("sha256:", "") },
  },
  "content-hash-null-as-string": { "contentHashes.1.sha256": "null" },
};

const PROTO_PARENTS = {
  "proto-in-branch": "branch",
  "proto-in-magnitude": "magnitude",
  "proto-in-verdict": "verdict.reasons.0",
  "proto-in-contract-snapshot": "contractSnapshot",
  "proto-in-actions": "actions.0",
  "proto-in-reconciliation": "reconciliation",
};

const SEAL_BREAKERS = {
  "seal-old-format": { schemaVersion: "1.0", ok: false },
  "seal-no-version": { schemaVersion: undefined, ok: false },
  "seal-redacted": { "touched.0": "[REDACTED]" },
  "seal-without-prefix": { contentHash: small.contentHash.replace("sha256:", "") },
};

/** @type {Inputs} */
const BUNDLES = {
  signed: [
    { ...bundle, ...evidenceFolder, "index.html": INDEX_HTML },
    passes({ family: "work", signer: "self-attested", anchor: "none" }),
  ],
  unsigned: [unsigned(prettyJson(receipt)), passes({ signer: "unsigned", anchor: "none" })],
  "failed-work": [bundleRecording(FAILED_WORK), passes({ signer: "pinned" }), PIN_CI],
  edited: [withEditedReceipt({ ok: false }), fails("receipt-hash", "seal-mismatch")],
  backdated: [
    withEditedReceipt({ timestamp: "2025-12-31T23:00:00.000Z" }),
    fails("dsse-predicate", "predicate-mismatch"),
  ],
  "saved-with-crlf": [savedAs(windowsText), passes({ signer: "self-attested" })],
  "saved-as-utf16": [
    savedAs((text) => Buffer.from(windowsText(text), "utf16le")),
    passes({ signer: "self-attested" }),
  ],
  "labelled-1.0": [editedSmall({ schemaVersion: "1.0" }), passes()],
  "redacted-title": [editedSmall({ title: "[REDACTED]" }), passes()],
  "no-receipt": [{ ...bundle, "receipt.json": undefined }, cannotJudge()],
  truncated: [unsigned(prettyJson(small).slice(0, 100)), fails("receipt-parse", "not-json")],
  "not-an-object": [{ ...bundle, "receipt.json": "[]\n" }, fails("receipt-parse", "wrong-shape")],
  "receipt-of-a-shop": [unsigned(prettyJson({ order: "A-17", total: 42.5 })), cannotJudge()],
  "duplicate-key": [
    unsigned(withDuplicate(prettyJson(small), "ok", false)),
    fails("receipt-parse", "duplicate-key"),
  ],
  "duplicate-nested-key": [
    unsigned(withDuplicate(prettyJson(small), "exitCode", 0)),
    fails("receipt-parse", "duplicate-key"),
  ],
  ...each(WRONG_SHAPES, (changes) => [editedSmall(changes), fails("receipt-parse", "wrong-shape")]),
  ...each(PROTO_PARENTS, (parent) => [
    editedSmall({ [`${parent}.__proto__`]: { approved: true } }),
    fails("receipt-parse", "proto-member"),
  ]),
  ...each(SEAL_BREAKERS, (changes) => [
    editedSmall(changes),
    fails("receipt-hash", "seal-mismatch"),
  ]),
};

/** @param {Suite} suite */
export function addBundles(suite) {
  suite.addInputs("bundles", BUNDLES);
  suite.addRuns("bundles", {
    "named-by-its-receipt": ["bundles/signed/receipt.json", passes({ signer: "self-attested" })],
    "flag-for-another-family": ["bundles/signed --count 1", cannotJudge()],
  });
}
