// What Acta and AGT producers write beyond the plain chain, and signers' mistakes.

import { sha256, sha256Hex } from "../issuer/digest.mjs";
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

const STORED_ARGS = String.raw`{"～": [1.0, -0, -0.0, 1E16, 1e-7, 0.0001, 2.50, 9007199254740993], "😀": "Zoë\u007f/", "to": {"9": null, "10": true}}`;
/** What CPython's `json.dumps` wrote for them, with AGT's options. */
const PYTHON_ARGS = String.raw`{"to":{"10":true,"9":null},"\uff5e":[1.0,0,-0.0,1e+16,1e-07,0.0001,2.5,9007199254740993],"\ud83d\ude00":"Zo\u00eb\u007f/"}`;

/** @param {Suite} suite */
function addPythonArguments(suite) {
  const hash = sha256Hex(PYTHON_ARGS);
  suite.addFiles("producers", {
    "agt-python.json": lone(agt, { args_hash: hash }),
    "lesson-python.json": lone(lessonDirect, { tool_args_hash: `sha256:${hash}` }),
    "python-args.json": `${STORED_ARGS}\n`,
    "python-args.jsonl": `${STORED_ARGS}\n`,
    "python-args-other.json": `${STORED_ARGS.replace("993", "992")}\n`,
  });
  /** @type {(dialect: string, flag: string, ending?: string) => string} */
  const run = (dialect, flag, ending = ".json") =>
    `producers/${dialect}-python.json --${flag} producers/python-args${ending}`;
  suite.addRuns("producers", {
    "agt-python-args": [run("agt", "args"), passes()],
    "agt-python-values": [run("agt", "values"), passes()],
    "agt-python-lines": [run("agt", "values", ".jsonl"), passes()],
    "agt-python-other-args": [run("agt", "args", "-other.json"), fails("call-args")],
    "agt-python-other-values": [run("agt", "values", "-other.json"), fails("call-values")],
    "lesson-python-args": [run("lesson", "args"), fails("call-args")],
    "lesson-python-values": [run("lesson", "values"), fails("call-values")],
  });
}

/** @param {Suite} suite */
export function addProducers(suite) {
  addPythonArguments(suite);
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
