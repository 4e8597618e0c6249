// Usage: node dialects.mjs acta|agt|obsigna FILE PUBLIC_KEY
// A plain verifier of one chain in JSON Lines, under one key.

import { createHash, createPublicKey, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { canonicalize } from "./canonical.mjs";

/** @param {string} text */
const sha256 = (text) => createHash("sha256").update(text).digest("hex");

/**
 * @typedef {{message: string, signature: Buffer, link: string | null, hash: string}} Reading
 * @type {Record<string, (receipt: Record<string, any>) => Reading>}
 */
const DIALECTS = {
  acta: (receipt) => ({
    message: canonicalize(receipt.payload),
    signature: Buffer.from(receipt.signature.sig, "hex"),
    link: receipt.payload.previousReceiptHash ?? null,
    hash: sha256(canonicalize(receipt)),
  }),
  agt({ payload_hash, signature, signer_public_key, error, parent_receipt_hash, ...signed }) {
    if (parent_receipt_hash) signed.parent_receipt_hash = parent_receipt_hash;
    const message = canonicalize(signed).replace(/"timestamp":\d+(?=,)/, "$&.0");
    const hash = sha256(message);
    const link = hash === payload_hash ? parent_receipt_hash : "";
    return { message, signature: Buffer.from(signature, "hex"), link, hash };
  },
  obsigna({ proof, ...credential }) {
    const message = canonicalize(credential);
    return {
      message,
      signature: Buffer.from(proof.proofValue.slice(1), "base64url"),
      link: credential.credentialSubject.chain.previous_receipt_hash,
      hash: `sha256:${sha256(message)}`,
    };
  },
};

const [dialect, path, keyPath] = process.argv.slice(2);
const key = createPublicKey(readFileSync(keyPath));
const lines = readFileSync(path, "utf8").trim().split("\n");
let head = null;
for (const [index, line] of lines.entries()) {
  const { message, signature, link, hash } = DIALECTS[dialect](JSON.parse(line));
  if (link !== head || !verify(null, Buffer.from(message), key, signature)) {
    console.log(`receipt ${index} failed`);
    process.exit(1);
  }
  head = hash;
}
console.log(`${lines.length} receipts, head ${head}`);
