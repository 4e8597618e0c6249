// The goals that the benchmark's results are held against.

/**
 * A bound on one run's figure, divided by another's if there is a `per`. Runs are named by job,
 * and a peer's as `job/peer`.
 * @typedef {object} Goal
 * @property {"ms" | "megabytes"} figure
 * @property {string} of
 * @property {string} [per]
 * @property {number} [atLeast]
 * @property {number} [atMost]
 */

/** @type {Goal[]} */
export const GOALS = [
  { figure: "ms", of: "bundle/Node", per: "bundle", atLeast: 20 },
  { figure: "ms", of: "bundle/cosign", per: "bundle", atLeast: 15 },
  { figure: "ms", of: "tree/Node", per: "tree", atLeast: 5 },
  { figure: "ms", of: "paths/Node", per: "paths", atLeast: 2 },
  { figure: "ms", of: "chain/Node", per: "chain", atLeast: 10 },
  { figure: "ms", of: "chain-array/Node", per: "chain-array", atLeast: 8 },
  { figure: "ms", of: "chain-obsigna/Python", per: "chain-obsigna", atLeast: 20 },
  { figure: "ms", of: "history/Node", per: "history", atLeast: 2 },
  { figure: "ms", of: "tree/Node", per: "zip/page", atLeast: 1 },
  { figure: "ms", of: "tree/Node", per: "tree/page", atLeast: 1 },
  { figure: "ms", of: "chain/Node", per: "chain/page", atLeast: 1 },
  { figure: "ms", of: "zip", per: "tree", atMost: 2 },
  { figure: "ms", of: "tar-gzip", per: "tree", atMost: 2 },
  { figure: "ms", of: "chain-gzip", per: "chain", atMost: 2 },
  { figure: "ms", of: "tree-300-keys", per: "tree-1-key", atMost: 1.5 },
  { figure: "ms", of: "unknown-signer-300-keys", per: "unknown-signer-1-key", atMost: 1.5 },
  { figure: "ms", of: "chain-x20", per: "chain", atMost: 22 },
  { figure: "ms", of: "list-x20", per: "chain-x20", atMost: 1.5 },
  { figure: "megabytes", of: "list-x20", atMost: 48 },
  { figure: "ms", of: "chain-rotating", per: "chain", atMost: 2 },
  { figure: "ms", of: "gate-repo-x100", per: "gate-repo", atMost: 1.5 },
  { figure: "megabytes", of: "chain-x20", atMost: 48 },
  { figure: "megabytes", of: "tree-x25", atMost: 120 },
  { figure: "megabytes", of: "one-receipt-files", atMost: 150 },
  // "About ten times" and "does not grow", each with a fifth to spare for noise.
  { figure: "ms", of: "tree-x10", per: "tree", atMost: 12 },
  { figure: "ms", of: "history-x10", per: "history", atMost: 12 },
  { figure: "ms", of: "squashes-x10", per: "squashes", atMost: 12 },
  { figure: "ms", of: "overlapping-logs-x10", per: "overlapping-logs", atMost: 12 },
  { figure: "megabytes", of: "chain-new-keys-x10", per: "chain-new-keys", atMost: 1.2 },
  { figure: "megabytes", of: "chain-obsigna-x10", per: "chain-obsigna", atMost: 1.2 },
];
