// The keys and the honest bundle that most vectors start from.

import { sealEvidence } from "../issuer/evidence.mjs";
import { edit, prettyJson } from "../issuer/json.mjs";
import { TestKey } from "../issuer/keys.mjs";
import { sampleEvidence, sampleReceipt } from "../issuer/samples.mjs";
import { sealReceipt, signedBundle, workStatement } from "../issuer/work.mjs";

/** @import { JsonObject } from "../issuer/json.mjs" */

export const SEED = "vectors";

export const ciKey = new TestKey("ci");
export const otherKey = new TestKey("other");
export const PIN_CI = "--key keys/ci.pem";
export const PIN_OTHER = "--key keys/other.pem";

/** Text that some programs escape, and keys that each usual way of sorting puts in another order. */
export const AWKWARD_TEXT = 'Zoë 한 😀 </a> & "b"\n';
export const AWKWARD = {
  "～": AWKWARD_TEXT,
  "😀": [1e21, 1e-7, 0.5],
  é: false,
  b: true,
  B: 1,
  _: {},
  a: [],
  9: 9,
  10: 10,
};

/**
 * Passes for `key` in everything but its signatures.
 * @type {(key: TestKey, signer?: TestKey) => TestKey}
 */
export const forging = ({ kid, hex, base64url, pem }, signer = otherKey) =>
  /** @type {TestKey} */ ({ kid, hex, base64url, pem, sign: (message) => signer.sign(message) });

export const receipt = sealReceipt(sampleReceipt(SEED));
export const evidence = sealEvidence(sampleEvidence(SEED));
export const bundle = signedBundle(receipt, ciKey);
export const evidenceFolder = { "evidence/claims.json": prettyJson(evidence) };

/**
 * The honest bundle of a receipt that says something else.
 * @param {JsonObject} changes
 */
export const bundleRecording = (changes) =>
  signedBundle(sealReceipt(edit(receipt, changes)), ciKey);

/**
 * The honest receipt under a good signature of a changed statement.
 * @param {JsonObject} changes
 */
export const bundleStating = (changes) =>
  signedBundle(receipt, ciKey, edit(workStatement(receipt), changes));

/**
 * The bundle with its receipt edited after signing.
 * @param {JsonObject} changes
 */
export const withEditedReceipt = (changes, signed = bundle) => ({
  ...signed,
  "receipt.json": prettyJson(edit(receipt, changes)),
});
