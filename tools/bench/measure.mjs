// Measures one run of a command. Needs bash 5, GNU time and, for cosign, unshare.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CACHE } from "./inputs.mjs";
import { SCRATCH } from "./jobs.mjs";

/** @typedef {{name: string, command: string[], exit: number, timesItself?: boolean}} Run */

// The shell holds the stopwatch, so neither Node's slow spawn nor unshare is counted.
const STOPWATCH = `
  start=$EPOCHREALTIME
  "$@" >/dev/null
  status=$? end=$EPOCHREALTIME
  echo $(( \${end/[.,]} - \${start/[.,]} ))
  exit $status`;

// Node reads this file of certificates as it starts, which would count against the Node peer.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

const WITHOUT_NETWORK = ["unshare", process.getuid?.() === 0 ? "-n" : "-rn"];

/** @param {Run} run */
export function wallMilliseconds(run) {
  if (run.timesItself) return Number(execFileSync(run.command[0], run.command.slice(1)));
  return Number(execute(run, [])) / 1000;
}

/** @param {Run} run */
export function peakMegabytes(run) {
  if (run.timesItself) return undefined;
  const output = join(SCRATCH, "peak-kibibytes");
  execute(run, ["time", "--quiet", "--format=%M", `--output=${output}`]);
  return (Number(readFileSync(output, "utf8")) * 1024) / 1e6;
}

/**
 * Reads the run's inputs. A virtual machine may have dropped them from memory since the last round.
 * @param {Run} run
 */
export function warmFileCache({ command }) {
  const inputs = command.filter((word) => word.startsWith(CACHE) && !word.startsWith(SCRATCH));
  spawnSync("bash", ["-c", 'tar -cf - "$@" | cat > /dev/null', "warm", ...inputs]);
}

/** @param {string} program */
export const isOnPath = (program) =>
  spawnSync("bash", ["-c", 'command -v "$0"', program]).status === 0;

/**
 * @param {Run} run
 * @param {string[]} wrapper
 * @returns {string} the microseconds that it took
 */
function execute({ name, command, exit }, wrapper) {
  rmSync(SCRATCH, { recursive: true, force: true });
  mkdirSync(SCRATCH, { recursive: true });
  const isolation = command[0] === "cosign" ? WITHOUT_NETWORK : [];
  const [program, ...args] = [...isolation, "bash", "-c", STOPWATCH, name, ...wrapper, ...command];
  const { error, status, stdout, stderr } = spawnSync(program, args, { env, encoding: "utf8" });
  if (error) throw error;
  if (status !== exit) {
    throw new Error(`${name} gave exit ${status}, not ${exit}: ${command.join(" ")}\n${stderr}`);
  }
  return stdout;
}
