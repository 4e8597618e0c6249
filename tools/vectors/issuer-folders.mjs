// The reference issuer's own folder: loose receipts with companions, audit packs and the ledger.

import { prefixedSha256 } from "../issuer/digest.mjs";
import { signStatement } from "../issuer/dsse.mjs";
import { evidenceStatement, sealEvidence } from "../issuer/evidence.mjs";
import { auditPack, detachedSignature, ledgerLines } from "../issuer/folder.mjs";
import { edit, prettyJson } from "../issuer/json.mjs";
import { sealReceipt } from "../issuer/work.mjs";
import { PIN_CI, PIN_OTHER, bundle, ciKey, evidence, otherKey, receipt } from "./fixtures.mjs";
import { cannotJudge, fails, passes } from "./suite.mjs";

/** @import { JsonObject } from "../issuer/json.mjs" */
/** @import { Inputs, Suite } from "./suite.mjs" */

const second = sealReceipt({ ...receipt, contractId: "second" });
const third = sealReceipt({ ...receipt, contractId: "third" });
const lines = ledgerLines({ "receipts/a.json": receipt, "receipts/b.json": second });
const longer = ledgerLines({ a: receipt, b: second, c: third });

/** @param {JsonObject[]} all */
const jsonl = (all) => all.map((line) => `${JSON.stringify(line)}\n`).join("");
/** @param {JsonObject} line */
const unhashed = (line) => ({ ...line, entryHash: undefined, prevHash: undefined });
/** @param {JsonObject} about */
const completion = (about) =>
  prettyJson(
    sealEvidence({
      ...evidence,
      surface: "completion",
      subject: `work-receipt:${about.contentHash}`,
    }),
  );
/** @param {JsonObject} about */
const signature = (about, key = ciKey) => prettyJson(detachedSignature(about, "a.json", key));

const KEY = { "keys/public.pem": ciKey.pem };
const bare = { ...KEY, "receipts/a.json": prettyJson(receipt) };
const enveloped = { ...bare, "anchors/a.dsse.json": bundle["anchor.dsse.json"] };
const detached = { ...bare, "receipts/a.json.sig.json": signature(receipt) };
const signedEvidence = {
  ...KEY,
  "vreceipts/c.json": prettyJson(evidence),
  "anchors/c.vreceipt.dsse.json": prettyJson(signStatement(evidenceStatement(evidence), [ciKey])),
};
const whole = {
  ...enveloped,
  ...signedEvidence,
  "receipts/a.json.completion.json": completion(receipt),
  "receipts/b.json": prettyJson(second),
  "receipts/b.json.sig.json": prettyJson(detachedSignature(second, "b.json", ciKey)),
  "ledger.jsonl": jsonl(lines),
};

const CONTRACT = { "contract.yaml": "id: vectors\n" };
const packed = edit(receipt, {
  "environment.contractHash": prefixedSha256(CONTRACT["contract.yaml"]),
});
const pack = auditPack(packed, { ...CONTRACT, "signature.sig.json": signature(second) });

const PINNED = passes({ signer: "pinned" });
const BAD_SIGNATURE = fails("detached-signature", "bad-signature");
const MISMATCH = fails("pack-manifest", "manifest-mismatch");
const NO_RECEIPT = cannotJudge(undefined, "receipt-missing");

/** @type {Inputs} */
const INPUTS = {
  whole: [whole, passes({ family: "ledger", signer: "unsigned", count: 2 }), PIN_CI],
  envelope: [enveloped, passes({ signer: "self-attested" })],
  "envelope-alone": [{ ...enveloped, "receipts/a.json": undefined }, NO_RECEIPT],
  detached: [detached, passes({ signer: "pinned", not_covered: [] }), PIN_CI],
  "detached-without-key": [
    { ...detached, "keys/public.pem": undefined },
    passes({ signer: "unsigned" }),
  ],
  "detached-alone": [{ ...detached, "receipts/a.json": undefined }, NO_RECEIPT],
  backdated: [
    {
      ...detached,
      "receipts/a.json": prettyJson({ ...receipt, timestamp: "2020-01-01T00:00:00Z" }),
    },
    BAD_SIGNATURE,
  ],
  "one-of-two-signatures": [
    { ...enveloped, "receipts/a.json.sig.json": signature(receipt, otherKey) },
    BAD_SIGNATURE,
  ],
  "completion-of-another": [
    { ...enveloped, "receipts/a.json.completion.json": completion(second) },
    fails("evidence-replay", "subject-mismatch"),
  ],
  "evidence-moved": [
    { ...signedEvidence, "vreceipts/c.json": undefined, "out.json": prettyJson(evidence) },
    PINNED,
    PIN_CI,
  ],
  "evidence-sealed-anew": [
    {
      ...signedEvidence,
      "vreceipts/c.json": prettyJson(sealEvidence({ ...evidence, subject: "x" })),
    },
    fails("dsse-subject", "subject-mismatch"),
  ],
  rejected: [
    {
      ...enveloped,
      "receipts/a.json.approval.json": prettyJson({
        status: "rejected",
        reviewer: "review",
        contentHash: receipt.contentHash,
      }),
    },
    passes(),
  ],
  pack: [pack, passes({ family: "work", signer: "unsigned" })],
  "pack-other-result": [auditPack(packed, CONTRACT, { ok: false }), MISMATCH],
  "pack-other-contract": [{ ...pack, "contract.yaml": "id: other\n" }, MISMATCH],
  "pack-file-removed": [{ ...pack, "contract.yaml": undefined }, MISMATCH],
  "pack-redacted": [
    auditPack(packed, { "contract.yaml": "id: x\n" }, { redacted: true }),
    passes(),
  ],
  "manifest-alone": [{ "manifest.json": pack["manifest.json"] }, NO_RECEIPT],
  "ledger-contradicts-receipt": [
    {
      ...enveloped,
      "ledger.jsonl": jsonl(ledgerLines({ "receipts/a.json": { ...receipt, ok: false } })),
    },
    fails("ledger-receipts", "claim-mismatch", { line: 1 }),
  ],
  withheld: [
    { ...enveloped, "ledger.jsonl": jsonl(lines) },
    fails("ledger-receipts", "receipt-withheld", { line: 2 }),
  ],
  "ledger.jsonl": [jsonl(longer), passes({ end_proven: true }), `--head ${longer[2].entryHash}`],
  "ledger-cut.jsonl": [
    jsonl(longer.slice(0, 2)),
    fails("chain-end", "head-mismatch"),
    `--head ${longer[2].entryHash}`,
  ],
  "ledger-edited.jsonl": [
    jsonl(longer.with(1, { ...longer[1], ok: false })),
    fails("chain-link", "edited", { line: 2 }),
  ],
  "ledger-gap.jsonl": [jsonl(longer.toSpliced(1, 1)), fails("chain-link", "missing", { line: 2 })],
  "ledger-early-line.jsonl": [jsonl([unhashed(longer[2]), ...lines]), passes({ unchained: 1 })],
  "ledger-late-line.jsonl": [
    jsonl([...lines, unhashed(longer[2])]),
    fails("chain-link", "inserted", { line: 3 }),
  ],
  "ledger-torn.jsonl": [jsonl(longer).slice(0, -20), cannotJudge("chain-parse", "torn-tail")],
};

/** @param {Suite} suite */
export function addIssuerFolders(suite) {
  suite.addInputs("issuer-folders", INPUTS);
  const top = "issuer-folders/whole";
  suite.addRuns("issuer-folders", {
    "named-receipt": [`${top}/receipts/a.json ${PIN_CI}`, PINNED],
    "named-envelope": [`${top}/anchors/a.dsse.json ${PIN_CI}`, PINNED],
    "named-signature": [`${top}/receipts/b.json.sig.json`, passes({ signer: "self-attested" })],
    "named-evidence": [`${top}/vreceipts/c.json ${PIN_CI}`, PINNED],
    "named-manifest": ["issuer-folders/pack/manifest.json", passes({ family: "work" })],
    "other-signer": [
      `${top}/receipts/b.json ${PIN_OTHER}`,
      fails("detached-signature", "other-signer"),
    ],
    "ledger-intact": ["issuer-folders/ledger.jsonl", passes({ end_proven: false })],
    "pinned-pack": [`issuer-folders/pack ${PIN_CI}`, fails("dsse-signature", "signature-missing")],
    "pinned-ledger": [`${top}/ledger.jsonl ${PIN_CI}`, cannotJudge(undefined, "usage")],
  });
  const flags = `${PIN_CI} --commit ${receipt.headHash}`;
  suite.addRuns(
    "issuer-folders",
    {
      "gate-detached": [`issuer-folders/detached ${flags}`, PINNED],
      "gate-rejected": [
        `issuer-folders/rejected ${flags}`,
        fails("gate-review", "review-rejected"),
      ],
    },
    "gate",
  );
}
