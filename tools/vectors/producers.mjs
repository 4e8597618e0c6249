// What Acta and AGT producers write beyond the plain chain, and signers' mistakes.

import { sha256 } from "../issuer/digest.mjs";
import { TestKey } from "../issuer/keys.mjs";
import { canonicalize, edit, jsonLines, prettyJson, verbatim } from "../issuer/json.mjs";
import { afterSampleTime, sampleCalls } from "../issuer/samples.mjs";
import { acta, actaFlat, agt, issueChain, lessonDirect } from "../issuer/tool-call.mjs";
import { PIN_CI, SEED } from "./fixtures.mjs";
import { cannotJudge, fails, failsWith, passes } from "./suite.mjs";

/** @import { JsonObject } from "../issuer/json.mjs" */
/** @import { Dialect } from "../issuer/tool-call.mjs" */
/** @import { Suite } from "./suite.mjs" */

const key = new TestKey("ci");
const calls = [...sampleCalls(SEED, 3)];

/** @type {(dialect: Dialect, changes?: JsonObject) => JsonObject} */
const draft = (dialect, changes) => ({
  ...dialect.draft(calls[0], { key, link: null, sequence: 0 }),
  ...changes,
});

/** @type {(dialect: Dialect, changes: JsonObject) => string} */
const lone = (dialect, changes) => prettyJson(dialect.sign(draft(dialect, changes), key));

function commitment() {
  const signed = { type: "scopeblind.receipt.committed.v1", tool: "pay", decision: "allow" };
  const sig = key.sign(sha256(canonicalize(signed))).toString("base64url");
  return { ...signed, signature: { alg: "EdDSA", kid: key.kid, sig, public_key: key.hex } };
}

/** A lesson receipt whose signer spelt one value in its own way. @param {string} spelling */
function misspelt(spelling) {
  const members = draft(lessonDirect, { note: "?" });
  const sig = key.sign(canonicalize(members).replace('"?"', spelling)).toString("base64url");
  const signature = { alg: "EdDSA", sig, public_key: key.base64url };
  return prettyJson({ ...members, note: verbatim(spelling), signature });
}

/** @param {Suite} suite */
export function addProducers(suite) {
  const exported = {
    format: "scopeblind:audit-bundle",
    receipts: [...issueChain(acta, calls, () => key)],
    verification: { signing_keys: [{ ...key.jwk, kid: key.kid }] },
  };
  // The calls are a minute apart, so the third is dated 120.
  const revokedAt = (/** @type {number} */ seconds) =>
    prettyJson(
      edit(exported, {
        "verification.signing_keys.0.revoked_at": afterSampleTime(seconds).toISOString(),
      }),
    );
  const envelope = acta.sign(draft(acta), key);
  const inBase64url = Buffer.from(envelope.signature.sig, "hex").toString("base64url");
  const sameId = calls.map((call) => ({ ...call, id: "one" }));
  suite.addInputs(
    "producers",
    {
      "export.json": [prettyJson(exported), passes({ signer: "self-attested" }), ""],
      "export-pinned.json": [prettyJson(exported), passes({ signer: "pinned" })],
      "export-edited.json": [
        prettyJson(edit(exported, { "receipts.0.payload.decision": "deny" })),
        fails("chain-signature", "edited", { index: 0 }),
        "",
      ],
      "export-revoked-later.json": [revokedAt(121), passes({ signer: "self-attested" }), ""],
      "export-revoked-at-last-call.json": [
        revokedAt(120),
        fails("chain-signature", "key-revoked", { index: 2 }),
        "",
      ],
      "commitment.json": [prettyJson(commitment()), passes({ signer: "pinned" })],
      "commitment-edited.json": [prettyJson({ ...commitment(), tool: "x" }), failsWith("edited")],
      "unsigned.jsonl": [
        jsonLines([{ tool: "pay", request_id: "1", signed: false }]),
        failsWith("signature-missing"),
      ],
      "base64url-signature.json": [
        prettyJson(edit(envelope, { "signature.sig": inBase64url })),
        cannotJudge("chain-parse", "nonconforming"),
      ],
      "flat-without-v.json": [lone(actaFlat, { v: undefined, issuer_id: key.kid }), passes()],
      "flat-other-algorithm.json": [
        lone(actaFlat, { algorithm: "ES256" }),
        cannotJudge("chain-signature", "unsupported-algorithm"),
      ],
      "agt-integer-time.json": [lone(agt, { timestamp: 1772442900 }), passes()],
      "agt-repeated-id.jsonl": [
        jsonLines([...issueChain(agt, sameId, () => key)]),
        fails("chain-link", "repeated", { line: 2 }),
      ],
      "large-integer.json": [misspelt("9007199254740993"), failsWith("edited")],
      "escaped-text.json": [misspelt('"caf\\u00e9"'), failsWith("edited")],
    },
    PIN_CI,
  );
  const window = { valid_from: "2027-01-01T00:00:00Z", valid_until: "2026-01-01T00:00:00Z" };
  suite.addFiles("producers", { "inverted.jwk": prettyJson({ ...key.jwk, ...window }) });
  suite.addRuns("producers", {
    "inverted-window": [
      "chains/acta.jsonl --key producers/inverted.jwk",
      cannotJudge("chain-signature", "undecidable"),
    ],
  });
}
