// `npm run bench`: commyard beside its peers, interleaved in one run. docs/benchmarks.md has the method.
import { mkdirSync, writeFileSync } from "node:fs";
import os from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { interleave, standardSteps, warmUp } from "../packages/cli/dist/bench/measure.js";
import { Pair } from "../packages/cli/dist/bench/pair.js";
import { judgeGoals } from "./goals.mjs";
import { perftestTarget } from "./peers/perftest.mjs";
import { drawChart, formatReport } from "./report.mjs";
import { installed, SUBJECTS } from "./subjects.mjs";

const { values: flags } = parseArgs({
  options: {
    rounds: { type: "string", default: "5" },
    only: { type: "string", default: "" },
    "one-comm": { type: "boolean", default: false },
    out: { type: "string", default: "docs/benchmarks" },
  },
});
const rounds = Number(flags.rounds);
if (!Number.isInteger(rounds) || rounds < 1) throw new Error("--rounds takes a number above 0.");
const chosen = ({ name }) => new RegExp(flags.only).test(name);
const specs = SUBJECTS.filter(chosen);
const sizes = [2 ** 12, 2 ** 16, 2 ** 20, 2 ** 26, 2 ** 28];
const STEP_MS = 300;
/** Long enough to hold a heartbeat. */
const IDLE_MS = 15_000;
/** V8 compacts a heap some seconds after its work stops, which is no cost of idle comms. */
const SETTLE_MS = 20_000;

const results = new Map();

async function record(targets, steps, times = rounds) {
  const measured = await interleave(targets, steps, times);
  targets.forEach(({ name, transports }, index) => {
    const figures = { ...results.get(name)?.figures, ...measured[index] };
    results.set(name, { name, transports, figures });
  });
}

async function withPairs(list, use) {
  const pairs = [];
  try {
    for (const spec of list) pairs.push(await Pair.start(spec));
    return await use(pairs);
  } finally {
    await Promise.all(pairs.map((pair) => pair.stop()));
  }
}

const trips = (comms, key, figure) => ({
  label: `${comms} busy`,
  run: async ({ client }) => ({ [key]: (await client.call("roundTrips", STEP_MS, comms))[figure] }),
});

async function measureManyComms(pairs) {
  for (const pair of pairs) await pair.connect(16);
  await record(pairs, [trips(16, "tripsPerSecond16", "perSecond")]);

  for (const pair of pairs) await pair.connect(100);
  await sleep(SETTLE_MS);
  const idleSince = new Map();
  for (const pair of pairs) idleSince.set(pair, [await pair.cpuUs(), performance.now()]);
  await sleep(IDLE_MS);
  const idle = async (pair) => {
    const [cpuUs, since] = idleSince.get(pair);
    return { idleCpuPercent: ((await pair.cpuUs()) - cpuUs) / (performance.now() - since) / 10 };
  };
  await record(pairs, [{ label: "100 idle", run: idle }], 1);

  for (const pair of pairs) await pair.connect(256);
  await record(pairs, [trips(256, "tripsPerSecond256", "perSecond")]);
  await record(pairs, [trips(1, "p50BesideIdleUs", "p50Us")]);
}

async function peakMemory({ server, client }) {
  const idle = (await server.call("usage")).peakBytes;
  await client.call("sendOnce", 2 ** 30);
  return { peakGiB: ((await server.call("usage")).peakBytes - idle) / 2 ** 30 };
}

await withPairs(specs, async (pairs) => {
  const limit = [perftestTarget(installed.ucx[0].perftest)].filter(chosen);
  await warmUp(pairs);
  await record([...pairs, ...limit], standardSteps(sizes, STEP_MS));
  if (!flags["one-comm"]) await measureManyComms(pairs);
});
// In fresh processes, since a peak is for life.
for (const spec of flags["one-comm"] ? [] : specs) {
  await withPairs([spec], (pairs) => record(pairs, [{ label: "1 GiB", run: peakMemory }], 1));
}

const report = {
  machine: { cpu: os.cpus()[0].model, cores: os.availableParallelism(), node: process.version },
  versions: { ucx: installed.ucx[0].version, distributed: installed.distributed },
  rounds,
  sizes,
  results: [...results.values()],
  goals: judgeGoals([...results.values()]),
};
const short = (_key, value) =>
  typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(4)) : value;
mkdirSync(flags.out, { recursive: true });
writeFileSync(join(flags.out, "results.json"), `${JSON.stringify(report, short, 2)}\n`);
writeFileSync(join(flags.out, "chart.svg"), drawChart(report));
console.log(formatReport(report));
