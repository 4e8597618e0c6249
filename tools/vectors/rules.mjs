// Gives each case its family and its rule, and says whose rule that is.

import { FORMATS } from "./format-rules.mjs";

/** @import { Case, Suite } from "./suite.mjs" */

/** The name of a pinned case's copy without the key starts with this. */
const UNPINNED = "unpinned/";

/** These cases have their family and their rule of the format in their name. */
const ISOLATED = /^isolated\/(?<family>.+)\/(?<rule>[^/]+)\/[^/]+$/;

/**
 * The first row that fits an input's path gives its family.
 * @type {[string, RegExp][]}
 */
const FAMILIES = [
  ["work/bundle", /^bundles\//],
  ["evidence", /^evidence\//],
  ["ledger", /^issuer-folders\/.*\.jsonl$/],
  ["work/folder", /^issuer-folders\//],
  ["trade", /^trades\//],
  ["tool-call/obsigna", /^obsigna\//],
  ["tool-call/lesson-approval", /^approvals\//],
  ["tool-call/agt", /^(chains|producers)\/agt/],
  ["tool-call/acta-commitment", /^producers\/commitment/],
  ["tool-call/acta-flat", /^chains\/acta-flat|^producers\/(flat-|unsigned)/],
  ["tool-call/acta-envelope", /^chains\/acta|^producers\/(export|base64url)/],
  ["tool-call/lesson-direct", /^chains\/lesson-direct|^producers\/(large-integer|escaped-text)/],
  ["tool-call/lesson", /^(chains|producers)\//],
  ["delivery", /^deliveries\//],
];

/**
 * The first row that fits a case's name, one of its demands or its check gives the rule of ours.
 * @type {{rule: string, name?: RegExp, demand?: RegExp, check?: RegExp}[]}
 */
const OUR_RULES = [
  { rule: "gate", name: /^gate\/|\/gate[-/]/ },
  { rule: "commit-list", demand: /^commits$/ },
  { rule: "policy", demand: /^policy$/ },
  { rule: "key-files", name: /^keys\/|bare-key|has-no-kid/ },
  { rule: "key-roles", name: /^roles\// },
  { rule: "key-revocation", name: /revoked/ },
  { rule: "key-window", name: /^windows\/|no-signed-time/ },
  { rule: "rekor-entry", name: /^log\//, demand: /^trusted-root$/ },
  { rule: "chain-record", demand: /^(chain-record|contract)$/ },
  { rule: "batch-service", name: /batch-other-service/ },
  { rule: "stored-values", demand: /^(args|result|values)$/ },
  { rule: "intake", name: /^deliveries\/|saved-|\/named-|-crlf|\/empty|torn/ },
  { rule: "intake", name: /\/line-(not|in)-|one-line|blank-lines/ },
  { rule: "intake", name: /a-shop|another-family|inside-other|^producers\/export|in-one-batch/ },
  { rule: "limits", name: /-limit$/ },
  { rule: "chain-ends", demand: /^(head|after|count)$/, name: /lone-beside|terminal-alone/ },
  { rule: "several-files", name: /\/(daily|files-)|-files$|new-file|two-histories/ },
  { rule: "several-chains", name: /interleaved|restarted|two-chains|unlinked|null-link|\/export/ },
  { rule: "chain-ends", name: /(lesson|agt)-lone$|-piece$/ },
  { rule: "strict-json", name: /duplicate|proto-in|digits-|large-integer/ },
  { rule: "statement", name: /statement-|subject-.*commit|^evidence\/predicate-type/ },
  { rule: "predicate", name: /\/predicate-|covered|evidence-names/, check: /^dsse-predicate$/ },
  { rule: "editions", name: /lesson-both|draft-0|then-flat/ },
  { rule: "editions", name: /^producers\/(flat-|base64url|unsigned)|evidence\/completion/ },
  { rule: "companions", name: /^evidence\/(signed|bad-signature|other-subject|in-a-folder)/ },
  { rule: "ledger-lines", name: /ledger-late/ },
  { rule: "companions", name: /^issuer-folders\/(?!pinned|other-signer)/ },
  { rule: "approval-use", name: /^approvals\/(?!no-key)/ },
  { rule: "lone-proof", name: /lone-proof/ },
  { rule: "strict-shape", check: /-parse$|^evidence-replay$/ },
  { rule: "strict-shape", name: /payload-hash-wrong/ },
  { rule: "tolerance", name: /acta-unsigned-member|no-session|runs-backwards/ },
  { rule: "server-claims", name: /other-fee|-called-|with-reason/, check: /^trade-claims$/ },
  { rule: "trade-steps", name: /^trades\// },
  { rule: "pinning", name: /^signers\/|did-key|no-key/, demand: /key$/ },
];

/** Faults of form or of a key, which no format clearly calls either forged or unreadable. */
const EITHER_REFUSAL =
  /wrong-shape|not-json|malformed-link|signature-missing|bad-key|other-signer|key-window/;

/** @param {Case} one */
function familyOf({ name, gated, input }) {
  if (gated) return "work/gate";
  const isolated = ISOLATED.exec(name)?.groups;
  if (isolated) return isolated.family;
  const families = new Set(input.map((path) => FAMILIES.find(([, fits]) => fits.test(path))?.[0]));
  const [family] = families;
  if (!family) throw new Error(`${name} has no family`);
  return families.size === 1 ? family : "delivery";
}

/** @type {(pattern: string, name: string) => boolean} */
const fits = (pattern, name) =>
  new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", "[^/]*")}$`).test(name);

/**
 * The format's rule that names the case, whatever its demands.
 * @param {Case} one
 */
function namedRule(one) {
  const name = one.name.replace(UNPINNED, "");
  if (ISOLATED.test(name)) return ISOLATED.exec(name)?.groups?.rule;
  const rules = Object.entries(FORMATS[familyOf(one)]?.rules ?? {});
  return rules.find(([, patterns]) => patterns.some((pattern) => fits(pattern, name)))?.[0];
}

/** @param {Case} one */
function formatRule(one) {
  const format = FORMATS[familyOf(one)];
  const known = one.demands.every(
    ({ name, file = "" }) => format?.demands.includes(name) && (format.keyFile?.test(file) ?? true),
  );
  return known ? namedRule(one) : undefined;
}

/** @param {Case} one */
function ourRule(one) {
  const { name, demands, expected } = one;
  // Only its pinned key keeps such a case from being the format's.
  if (namedRule(one)) return "pinning";
  const row = OUR_RULES.find(
    (row) =>
      row.name?.test(name) ||
      row.check?.test(expected.check ?? "") ||
      demands.some((demand) => row.demand?.test(demand.name)),
  );
  if (!row) throw new Error(`${name} has no rule: add it to rules.mjs or format-rules.mjs`);
  return row.rule;
}

/**
 * Pinning is ours where a receipt carries its key, so there a format's rule needs a case without.
 * @param {Suite} suite
 */
export function addUnpinnedCopies(suite) {
  for (const one of [...suite.cases]) {
    if (FORMATS[familyOf(one)]?.carriesKey && namedRule(one) && !formatRule(one)) {
      const { item, ...expected } = one.expected;
      const signer = expected.exit === 0 ? { item: { signer: "self-attested" } } : {};
      const name = UNPINNED + one.name;
      suite.cases.push({ ...one, name, demands: [], expected: { ...expected, ...signer } });
    }
  }
}

/**
 * The cases as `cases.json` has them.
 * @param {Case[]} cases
 */
export function published(cases) {
  const ofFormats = cases.filter(formatRule).map(({ name }) => name.replace(UNPINNED, ""));
  const patterns = Object.values(FORMATS).flatMap(({ rules }) => Object.values(rules).flat());
  const stale = patterns.filter((pattern) => !ofFormats.some((name) => fits(pattern, name)));
  if (stale.length > 0) throw new Error(`format-rules.mjs names no case by ${stale.join(", ")}`);

  return cases.map((one) => {
    const { exit, ...diagnosis } = one.expected;
    const rule = formatRule(one);
    const unsettled =
      exit === 2 || rule === "shape" || EITHER_REFUSAL.test(diagnosis.code ?? one.name);
    return {
      name: one.name,
      family: familyOf(one),
      rule: rule ?? ourRule(one),
      source: rule ? "format" : "ours",
      input: one.input,
      demands: one.demands,
      expect: ["accept", "refuse", "cannot-judge"][exit],
      either_refusal: (rule && unsettled) || undefined,
      ...diagnosis,
    };
  });
}
