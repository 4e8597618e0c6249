// The lesson's approval pairs, and a policy's rules for tool calls.

import { canonicalHash } from "../issuer/digest.mjs";
import { canonicalize, edit, jsonLines } from "../issuer/json.mjs";
import { TestKey } from "../issuer/keys.mjs";
import { afterSampleTime } from "../issuer/samples.mjs";
import { cannotJudge, fails, passes } from "./suite.mjs";

/** @import { JsonObject } from "../issuer/json.mjs" */
/** @import { Suite } from "./suite.mjs" */

export const PIN_BOTH = "--key approvals/approver.pem --key approvals/agent.pem";
export const [approver, agent] = [new TestKey("approver"), new TestKey("agent")];
export const refund = (amount = 900) => ({
  action_type: "refund.issue",
  params: { order: "B-7", amount },
});
const at = (/** @type {number} */ seconds) => afterSampleTime(seconds).toISOString();

/** @type {(members: JsonObject, key: TestKey) => JsonObject} */
function signed(members, key) {
  const draft = { action_digest: `sha256:${canonicalHash(members.action)}`, ...members };
  const sig = key.sign(canonicalize(draft)).toString("base64url");
  return { ...draft, signature: { alg: "EdDSA", sig, key_id: key.kid } };
}

export const approve = (key = approver, changes = {}) =>
  signed(
    {
      type: "human.approval.v1",
      approver_id: "refunds-desk",
      action: refund(),
      policy_version: "refunds-v3",
      approved_at: at(0),
      expires_at: at(900),
      ...changes,
    },
    key,
  );

/** @type {(approval: JsonObject, changes?: JsonObject, key?: TestKey) => JsonObject} */
export const act = (approval, changes = {}, key = agent) =>
  signed(
    {
      type: "agent.action.v1",
      agent_id: "example-bot",
      run_id: "run-1",
      action: refund(),
      parent_approval_ref: `sha256:${canonicalHash(approval)}`,
      outcome: "claimed_performed",
      claimed_at: at(60),
      ...changes,
    },
    key,
  );

/** @type {(name: string, role: string, key: TestKey) => string} */
const keyTable = (name, role, key) =>
  `[[key]]\nname = "${name}"\nsigns = ["${role}"]\nvalue = "${key.base64url}"\n\n`;

/** @param {Suite} suite */
export function addApprovals(suite) {
  const approval = approve();
  const rewrapped = edit(approval, { "signature.note": "again" });
  const byAgent = approve(agent);
  const mismatch = fails("call-approval", "approval-mismatch", { line: 2 });
  const pair = (/** @type {JsonObject} */ changes) => jsonLines([approval, act(approval, changes)]);
  const policy = "--policy approvals/roles.toml";
  suite.addFiles("approvals", {
    "approver.pem": approver.pem,
    "agent.pem": agent.pem,
    "roles.toml":
      keyTable("Refunds desk", "approval", approver) +
      keyTable("Agent", "tool-call", agent) +
      '[tool_calls]\napprove_tools = ["refund.*"]\n',
    "deny-all.toml": '[tool_calls]\ndeny_tools = ["*"]\n',
    "approve-all.toml": '[tool_calls]\napprove_tools = ["*"]\n',
  });
  suite.addInputs(
    "approvals",
    {
      "approved.jsonl": [pair({}), passes({ signer: "pinned" })],
      "at-the-first-moment.jsonl": [pair({ claimed_at: at(0) }), passes()],
      "executed-at.jsonl": [pair({ claimed_at: undefined, executed_at: at(60) }), passes()],
      "unused.jsonl": [jsonLines([approval]), passes()],
      "absent.jsonl": [jsonLines([act(approval)]), fails("call-approval", "approval-missing")],
      "more-than-approved.jsonl": [pair({ action: refund(9000) }), mismatch],
      "before-approval.jsonl": [pair({ claimed_at: at(-1) }), mismatch],
      "expired.jsonl": [pair({ claimed_at: at(900) }), mismatch],
      "executed-late.jsonl": [pair({ executed_at: at(900) }), mismatch],
      "self-approved.jsonl": [jsonLines([byAgent, act(byAgent)]), mismatch],
      "used-twice.jsonl": [pair({}) + jsonLines([act(approval, { run_id: "run-2" })]), mismatch],
      "wrong-digest.jsonl": [
        pair({ action: refund(9000), action_digest: approval.action_digest }),
        fails("chain-signature", "edited", { line: 2 }),
      ],
      "used-twice-rewrapped": [
        { "1.jsonl": pair({}), "2.jsonl": jsonLines([rewrapped, act(rewrapped)]) },
        mismatch,
      ],
      "roles-swapped.jsonl": [
        jsonLines([byAgent, act(byAgent, {}, approver)]),
        fails("chain-signature", "wrong-role"),
        policy,
      ],
    },
    PIN_BOTH,
  );
  suite.addRuns("approvals", {
    "no-key": ["approvals/approved.jsonl", cannotJudge("chain-signature", "key-needed")],
    "in-their-roles": [`approvals/approved.jsonl ${policy}`, passes()],
    "denied-tool": [
      "chains/lesson.jsonl --policy approvals/deny-all.toml",
      fails("policy-tools", "tool-denied", { line: 1 }),
    ],
    "stored-values": ["chains/lesson.jsonl --values calls/args.json", passes()],
    "stray-value": [
      "chains/lesson.jsonl --values keys/ci.jwks.json",
      fails("call-values", "value-unmatched"),
    ],
    "call-without-approval": [
      "chains/lesson.jsonl --policy approvals/approve-all.toml",
      fails("policy-tools", "approval-missing", { line: 1 }),
    ],
  });
}
