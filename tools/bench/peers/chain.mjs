// Usage: node chain.mjs FILE
// A plain verifier of a lesson chain, as JSON Lines or an array, that imports each key once.

import { createHash, createPublicKey, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { canonicalize } from "./canonical.mjs";

/** @param {unknown} value */
const digest = (value) => createHash("sha256").update(canonicalize(value)).digest();

const keys = new Map();

/** @param {Record<string, any>} receipt */
function signatureHolds({ signature, ...payload }) {
  const { alg, sig, public_key: x } = signature;
  if (!keys.has(x)) {
    keys.set(x, createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" }));
  }
  return (
    alg === "EdDSA" && verify(null, digest(payload), keys.get(x), Buffer.from(sig, "base64url"))
  );
}

const text = readFileSync(process.argv[2], "utf8").trim();
const receipts = text.startsWith("[")
  ? JSON.parse(text)
  : text.split("\n").map((line) => JSON.parse(line));

let link = null;
for (const [index, receipt] of receipts.entries()) {
  const follows = receipt.sequence === index && receipt.previous_receipt_hash === link;
  if (!follows || !signatureHolds(receipt)) {
    console.log(`receipt ${index} failed`);
    process.exit(1);
  }
  link = `sha256:${digest(receipt).toString("hex")}`;
}
console.log(`${receipts.length} receipts, head ${link}`);
