// Usage: node verifiers-small.mjs CHECK_TO_LEAVE_OUT FAMILY INPUT
// A small verifier, written from the formats alone, that makes every check whatever the others gave.

import { createHash, createPublicKey, verify } from "node:crypto";
import { existsSync, readFileSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";

/** @import { JsonObject } from "../issuer/json.mjs" */
/** @typedef {(keys: string[]) => string[]} Order */
/** @typedef {[check: string, holds: boolean][]} Results */

/** @type {Order} */
const integersFirst = (keys) => Object.keys(Object.fromEntries(keys.map((key) => [key, 0])));

/** @type {Record<string, Order>} */
export const ORDERS = {
  "RFC 8785": (keys) => keys.toSorted(),
  JavaScript: (keys) => integersFirst(keys.toSorted()),
  locale: (keys) => keys.toSorted((a, b) => a.localeCompare(b)),
  "locale, integers first": (keys) => integersFirst(ORDERS.locale(keys)),
  "code point": (keys) => keys.toSorted((a, b) => Buffer.from(a).compare(Buffer.from(b))),
  "code point, integers first": (keys) => integersFirst(ORDERS["code point"](keys)),
};

/** @type {(value: any, order: Order) => string} */
function write(value, order) {
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => write(item, order))}]`;
  const keys = order(Object.keys(value).filter((key) => value[key] !== undefined));
  return `{${keys.map((key) => `${JSON.stringify(key)}:${write(value[key], order)}`)}}`;
}

const sha256 = (/** @type {string} */ text) => createHash("sha256").update(text).digest("hex");
const readJson = (/** @type {string} */ path) => JSON.parse(readFileSync(path, "utf8"));

/** @type {(check: string, index: number, count: number) => string} */
const at = (check, index, count) =>
  count < 3 ? check : `${check} ${index === 0 ? "first" : index < count - 1 ? "middle" : "last"}`;

/** @type {(receipt: JsonObject, order: Order) => string} */
function seal(receipt, order) {
  const digest = (/** @type {unknown} */ value) => `sha256:${sha256(write(value, order))}`;
  /** @type {Record<string, JsonObject[]>} */
  const { checks, criticalPaths, actions, contentHashes } = receipt;
  const lists = ["touched", "staged", "untracked", "outOfScope", "deniedHits"];
  const plain = ["headHash", "magnitude", "ok", "branch", "contractId"];
  return digest({
    ...Object.fromEntries(lists.map((name) => [name, receipt[name].toSorted()])),
    ...Object.fromEntries(plain.map((name) => [name, receipt[name]])),
    criticalTouched: criticalPaths.flatMap((path) => path.touched).sort(),
    checks: checks.map((c) => `${c.name}:${c.exitCode}:${c.requiredExit}:${c.ok}`).sort(),
    violations: (receipt.violations ?? []).toSorted(),
    verdict: receipt.verdict ?? undefined,
    contractSnapshot: receipt.contractSnapshot ?? undefined,
    actionsDigest: actions?.length ? digest(actions) : undefined,
    reconciliationDigest: receipt.reconciliation ? digest(receipt.reconciliation) : undefined,
    contentHashes: contentHashes?.length
      ? contentHashes.map((file) => `${file.path}:${file.sha256}`).sort()
      : undefined,
  });
}

/** @type {(folder: string, order?: Order) => Results} */
function bundle(folder, order = ORDERS.JavaScript) {
  const has = (/** @type {string} */ name) => existsSync(join(folder, name));
  const read = (/** @type {string} */ name) => readJson(join(folder, name));
  const receipt = read("receipt.json");
  /** @type {Results} */
  const results = [["seal", seal(receipt, order) === receipt.contentHash]];
  if (has("anchor.dsse.json") && has("public.pem")) {
    /** @type {{payloadType: string, payload: string, signatures: {sig: string}[]}} */
    const { payloadType, payload, signatures } = read("anchor.dsse.json");
    const body = Buffer.from(payload, "base64");
    const message = Buffer.from(
      `DSSEv1 ${payloadType.length} ${payloadType} ${body.length} ${body}`,
    );
    const key = createPublicKey(readFileSync(join(folder, "public.pem")));
    const signed = signatures.some(({ sig }) =>
      verify(null, message, key, Buffer.from(sig, "base64")),
    );
    const subject = JSON.parse(body.toString()).subject[0].digest.sha256;
    results.push(["signature", signed], ["subject", `sha256:${subject}` === receipt.contentHash]);
  }
  if (has("anchor.rekor.json")) {
    const { uuid, verifyUrl } = read("anchor.rekor.json");
    results.push(["uuid", uuid.length >= 40], ["url", Boolean(verifyUrl)]);
  }
  const names = has("evidence") ? readdirSync(join(folder, "evidence")).sort() : [];
  for (const [index, name] of names.entries()) {
    const { contentHash, ...body } = read(`evidence/${name}`);
    const id = sha256(body.schemaVersion + body.input.sha256 + body.tool.version + body.verdict);
    results.push(
      [at("evidence seal", index, names.length), contentHash === sha256(JSON.stringify(body))],
      [at("evidence id", index, names.length), body.receiptId === id],
    );
  }
  return results;
}

/** @type {(signsDigest: boolean) => (file: string, order?: Order) => Results} */
const lesson =
  (signsDigest) =>
  (file, order = ORDERS["RFC 8785"]) => {
    const text = readFileSync(file, "utf8").trim();
    /** @type {JsonObject[]} */
    const receipts = file.endsWith(".jsonl")
      ? text.split("\n").map((line) => JSON.parse(line))
      : [JSON.parse(text)].flat();
    return receipts.flatMap(({ signature, ...signed }, index) => {
      const before = receipts[index - 1];
      const bytes = write(signed, order);
      const message = signsDigest ? Buffer.from(sha256(bytes), "hex") : Buffer.from(bytes);
      const jwk = { kty: "OKP", crv: "Ed25519", x: signature.public_key };
      const key = createPublicKey({ key: jwk, format: "jwk" });
      const link = before ? `sha256:${sha256(write(before, order))}` : null;
      const checks = Object.entries({
        unicode: !/\\ud[89a-f]/.test(bytes),
        alg: signature.alg === "EdDSA",
        signature: verify(null, message, key, Buffer.from(signature.sig, "base64url")),
        link: signed.previous_receipt_hash === link,
        sequence: signed.sequence === (before ? before.sequence + 1 : 0),
      });
      return /** @type {Results} */ (
        checks.map(([check, holds]) => [at(check, index, receipts.length), holds])
      );
    });
  };

/** @type {Record<string, typeof bundle>} */
const FAMILIES = {
  "work/bundle": bundle,
  "tool-call/lesson": lesson(true),
  "tool-call/lesson-direct": lesson(false),
};

/**
 * The checks that fail.
 * @type {(family: string, input: string, order?: Order) => string[]}
 */
export function faults(family, input, order) {
  try {
    return FAMILIES[family](input, order).flatMap(([check, holds]) => (holds ? [] : [check]));
  } catch {
    return ["shape"];
  }
}

if (realpathSync(process.argv[1]) === import.meta.filename) {
  const [leftOut, family, input, ...more] = process.argv.slice(2);
  if (more.length > 0 || statSync(input).isDirectory() !== (family === "work/bundle")) {
    process.exit(77);
  }
  const found = faults(family, input).filter((check) => check !== leftOut);
  console.log(found.join(", "));
  process.exitCode = found.length > 0 ? 1 : 0;
}
