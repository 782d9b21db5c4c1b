import { setMaxListeners } from "node:events";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { BACKENDS } from "./harness/backends.mjs";
import { runTrial, SCENARIOS } from "./harness/launch.mjs";

const USAGE = `Usage: npm run test:faults -- [options]

  --scenario A,B  of ${Object.keys(SCENARIOS).join(", ")}
  --backend A,B   of ${Object.keys(BACKENDS).join(", ")}
  --seed N        repeats a run's random choices (default: a new one)
  --scale X       the share of the full counts and durations (default: 1)
  --jobs N        trials at a time (default: 1)
  --ucx PATH      the libucp to use, or its prefix
  --checkout DIR  tests another built checkout with this one's scenarios
  --cgroup DIR    a cgroup v2 of yours, in which memory is capped (default: by an rlimit)`;

function refuse(problem) {
  console.error(`${problem}\n\n${USAGE}`);
  process.exit(2);
}

function readFlags() {
  const text = { type: "string" };
  const options = { scenario: text, backend: text, seed: text, scale: text, jobs: text, ucx: text };
  try {
    return parseArgs({
      options: { ...options, checkout: text, cgroup: text, help: { type: "boolean" } },
    }).values;
  } catch (error) {
    return refuse(error.message);
  }
}

/** A name without its variant stands for all of them. */
function namesOf(flag, table) {
  const known = Object.keys(table);
  return (flags[flag]?.split(",") ?? known).flatMap((name) => {
    const found = known.filter((it) => it === name || (flags[flag] && it.startsWith(`${name}/`)));
    return found.length > 0 ? found : refuse(`There is no ${flag} ${JSON.stringify(name)}.`);
  });
}

function numberOf(flag, fallback) {
  const value = Number(flags[flag] ?? fallback);
  return value > 0 && value < Infinity ? value : refuse(`--${flag} takes a number above 0.`);
}

const flags = readFlags();
if (flags.help) {
  console.log(USAGE);
  process.exit();
}
const seed = numberOf("seed", 1 + Math.floor(Math.random() * 1e6));
const scale = numberOf("scale", 1);
const jobs = Math.ceil(numberOf("jobs", 1));
// Each trial runs in a folder of its own.
const library = flags.ucx?.includes("/") ? resolve(flags.ucx) : flags.ucx;
const checkout = flags.checkout && resolve(flags.checkout);
const cgroup = flags.cgroup && resolve(flags.cgroup);
const trials = namesOf("scenario", SCENARIOS).flatMap((scenario) =>
  namesOf("backend", BACKENDS)
    .filter(SCENARIOS[scenario])
    .map((backend) => ({ scenario, backend, seed, scale })),
);
if (trials.length === 0) refuse("None of those scenarios applies to those backends.");

const interrupted = new AbortController();
const { signal } = interrupted;
setMaxListeners(0, signal);
for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => interrupted.abort());

async function work() {
  for (let trial; !signal.aborted && (trial = trials.shift());) {
    const started = performance.now();
    const name = [trial.scenario, trial.backend].join(" on ");
    const title = () => `${name} (${Math.round((performance.now() - started) / 1000)} s)`;
    try {
      const figures = await runTrial(trial, { library, checkout, cgroup, signal });
      console.log(`ok   ${title()} ${JSON.stringify(figures)}`);
    } catch (error) {
      process.exitCode = 1;
      console.log(`FAIL ${title()} ${error.message}`);
    }
  }
}

console.log(`seed ${String(seed)}, scale ${String(scale)}`);
await Promise.all(Array.from({ length: jobs }, work));
