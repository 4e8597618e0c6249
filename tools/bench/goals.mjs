// The goals that the benchmark's results are held against.

/**
 * A bound on one run's time, divided by another's. Runs are named by job, and a peer's or another
 * interface's as `job/peer`.
 * @typedef {{of: string, per: string, atLeast?: number, atMost?: number}} Goal
 */

/** @type {Goal[]} */
export const GOALS = [
  { of: "bundle/Node", per: "bundle", atLeast: 20 },
  { of: "bundle/cosign", per: "bundle", atLeast: 15 },
  { of: "tree/Node", per: "tree", atLeast: 7 },
  { of: "paths/Node", per: "paths", atLeast: 2 },
  { of: "chain/Node", per: "chain", atLeast: 10 },
  { of: "chain-acta/Node", per: "chain-acta", atLeast: 10 },
  { of: "chain-agt/Node", per: "chain-agt", atLeast: 10 },
  { of: "chain-obsigna/Node", per: "chain-obsigna", atLeast: 10 },
  { of: "chain-obsigna/Python", per: "chain-obsigna", atLeast: 20 },
  { of: "history/Node", per: "history", atLeast: 2 },
  { of: "tree/Node", per: "zip/page", atLeast: 1 },
  { of: "tree/Node", per: "folder-in-page/page", atLeast: 1 },
  { of: "chain/Node", per: "chain/page", atLeast: 1 },
  { of: "zip", per: "tree", atMost: 2 },
  { of: "tar-gzip", per: "tree", atMost: 2 },
  { of: "chain-gzip", per: "chain", atMost: 1.3 },
  { of: "tree-300-keys", per: "tree-1-key", atMost: 1.5 },
  { of: "stranger-300-keys", per: "stranger-1-key", atMost: 1.5 },
  { of: "list-calls", per: "chain", atMost: 1.5 },
  { of: "gate-x10", per: "gate", atMost: 1.5 },
];

/** For every job, at ten times the size. The ratios have a fifth to spare for noise. */
export const GROWTH = { time: 12, constantMemory: 1.2, kilobytesAnItem: 2.5 };
