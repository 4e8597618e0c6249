// Usage: node tools/bench/run.mjs BINARY [--only NAME,...] [--quick]
// Prints median wall times and peak memory as Markdown. Python comes from $PYTHON or python3 and
// needs tools/requirements.txt. --quick only shows that every job runs, on tiny inputs.

import { availableParallelism, cpus } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { input } from "./inputs.mjs";
import { JOBS, keyFile } from "./jobs.mjs";
import { isOnPath, peakMegabytes, wallMilliseconds, warmFileCache } from "./measure.mjs";
import { figuresTable, goalsTable, growthTable } from "./tables.mjs";

/** @import { Job } from "./jobs.mjs" */
/** @import { Run } from "./measure.mjs" */

const PAGE_DRIVER = fileURLToPath(new URL("page.mjs", import.meta.url));
const ROUNDS = 3;
const QUICK_DIVISOR = 1000;
// Runs of a few milliseconds are noisy, so each round repeats them.
const ROUND_BUDGET_MS = 200;
const MAX_REPEATS = 20;

const { values: options, positionals } = parseArgs({
  options: { only: { type: "string" }, quick: { type: "boolean" } },
  allowPositionals: true,
});
const allNames = JOBS.map(({ name }) => name);
const names = options.only?.split(",") ?? allNames;
if (positionals.length !== 1 || names.some((name) => !allNames.includes(name))) {
  console.error(`usage: run.mjs BINARY [--only NAME,...] [--quick]\njobs: ${allNames.join(" ")}`);
  process.exit(2);
}

/**
 * @param {Job} job
 * @returns {Run[]}
 */
function runsOf(job) {
  const path = input(job.input, job.count);
  const ours = [resolve(positionals[0]), ...job.args(path)];
  const runs = [{ name: job.name, command: ours, exit: job.exit ?? 0 }];
  for (const [peer, command] of Object.entries(job.peers?.(path) ?? {})) {
    if (isOnPath(command[0])) runs.push({ name: `${job.name}/${peer}`, command, exit: 0 });
    else console.error(`skipping ${job.name}/${peer}: ${command[0]} was not found`);
  }
  // The library's example lies beside the binary, and wants a key.
  const example = resolve(positionals[0], "../examples/archive_in_memory");
  const library = { command: [example, path, keyFile("public.pem")], exit: 0 };
  const page = { command: [process.execPath, PAGE_DRIVER, path], exit: 0, timesItself: true };
  for (const way of job.alsoThrough ?? []) {
    runs.push({ name: `${job.name}/${way}`, ...{ library, page }[way] });
  }
  return runs;
}

/** @param {Run} run */
function timeOneRound(run) {
  const times = [];
  for (let spent = 0; spent < ROUND_BUDGET_MS && times.length < MAX_REPEATS;) {
    const time = wallMilliseconds(run);
    times.push(time);
    spent += time;
  }
  return times;
}

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** @param {Job} job */
const shrink = (job) => ({ ...job, count: Math.ceil(job.count / QUICK_DIVISOR) });

const chosen = JOBS.filter(({ name }) => names.includes(name));
const usual = options.quick ? chosen.map(shrink) : chosen;
const larger = usual
  .filter(({ grows }) => grows)
  .map((job) => ({ ...job, name: `${job.name}-x10`, count: 10 * job.count, peers: undefined }));
const jobs = [...usual, ...larger];
const rounds = options.quick ? 1 : ROUNDS;

const measurements = jobs
  .flatMap(runsOf)
  .map((run) => ({ run, megabytes: peakMegabytes(run), times: /** @type {number[]} */ ([]) }));
// Every round runs everything, so that a slow spell of the machine hits all programs alike.
for (let round = 1; round <= rounds; round += 1) {
  console.error(`round ${round} of ${rounds}`);
  for (const { run, times } of measurements) {
    warmFileCache(run);
    times.push(...timeOneRound(run));
  }
}
const results = new Map(
  measurements.map(({ run, megabytes, times }) => [run.name, { ms: median(times), megabytes }]),
);

const sections = [
  `${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}. ` +
    `Median wall time over ${rounds} round(s), and peak resident memory.\n`,
  options.quick ? "Goals apply only to the full sizes.\n" : goalsTable(results),
  figuresTable(
    jobs.filter(({ peers }) => peers),
    results,
    ["Node", "Python", "cosign"],
  ),
  figuresTable(
    jobs.filter(({ alsoThrough }) => alsoThrough),
    results,
    ["library", "page"],
  ),
  growthTable(usual, results),
  figuresTable(
    usual.filter(({ peers, alsoThrough, grows }) => !peers && !alsoThrough && !grows),
    results,
    [],
  ),
];
process.stdout.write(sections.filter(Boolean).join("\n"));
