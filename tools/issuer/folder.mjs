// What the reference issuer keeps around a receipt in its own folder.

import { base64, prefixedSha256 } from "./digest.mjs";
import { prettyJson } from "./json.mjs";

/** @import { JsonObject } from "./json.mjs" */
/** @import { TestKey } from "./keys.mjs" */

/**
 * @param {JsonObject} receipt sealed
 * @param {string} target its file's name
 * @param {TestKey} key
 */
export const detachedSignature = (receipt, target, key) => ({
  algo: "ed25519",
  target,
  signature: base64(key.sign(prettyJson(receipt))),
  signedAt: receipt.timestamp,
});

/**
 * @param {JsonObject} receipt sealed
 * @param {Record<string, string>} copies by file name
 * @param {JsonObject} changes to the manifest
 */
export const auditPack = (receipt, copies, changes = {}) => ({
  ...copies,
  "receipt.json": prettyJson(receipt),
  "manifest.json": prettyJson({
    kind: "agent-receipt.audit-pack",
    contractId: receipt.contractId,
    headHash: receipt.headHash,
    branch: receipt.branch.current,
    ok: receipt.ok,
    contentHash: receipt.contentHash,
    redacted: false,
    files: [...Object.keys(copies), "manifest.json", "receipt.json"].sort(),
    ...changes,
  }),
});

/**
 * @param {Record<string, JsonObject>} receipts sealed, by path
 * @param {Record<number, string>} wrongLinks by index
 * @returns {JsonObject[]}
 */
export function ledgerLines(receipts, wrongLinks = {}) {
  /** @type {JsonObject[]} */
  const lines = [];
  for (const [receiptPath, receipt] of Object.entries(receipts)) {
    const prevHash = wrongLinks[lines.length] ?? lines.at(-1)?.entryHash;
    const hashed = {
      timestamp: receipt.timestamp,
      contractId: receipt.contractId,
      branch: receipt.branch.current,
      headHash: receipt.headHash,
      ok: receipt.ok,
      receiptPath,
      contentHash: receipt.contentHash,
      criticalTouchedCount: 0,
      magnitude: receipt.touched.length,
      approvalsCount: 0,
      claimMatched: null,
    };
    const entryHash = prefixedSha256(JSON.stringify({ ...hashed, prevHash: prevHash ?? null }));
    lines.push({ ...hashed, reconUnexplained: 0, prevHash, entryHash });
  }
  return lines;
}
