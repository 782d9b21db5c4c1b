// Tasks and results from Node, beside Python's own client on the same cluster:
// node bench/dask-tasks.mjs [--repeats 5] [--only REGEXP] [--ways gather,result] [--json].
// It needs `npm run setup -- --tests`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { release } from "@commyard/core";
import { connectClient } from "@commyard/dask";

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const peers = pathOf("../node_modules/.commyard-peers.json");
const python = process.env.COMMYARD_TEST_PYTHON ?? JSON.parse(readFileSync(peers, "utf8")).python;

const { values: flags } = parseArgs({
  options: {
    repeats: { type: "string", default: "5" },
    only: { type: "string", default: "" },
    ways: { type: "string", default: "gather,result" },
    json: { type: "boolean" },
  },
});

/** Each way gives the values of some Futures. */
const WAYS = {
  gather: (client, futures) => client.gatherAll(futures),
  result: (_client, futures) => Promise.all(futures.map((future) => future.result())),
};

async function timeTasks(client, count, way) {
  const started = performance.now();
  const futures = await client.map("operator.neg", Array(count).keys());
  const values = await way(client, futures);
  const ms = performance.now() - started;
  assert.equal(values.at(-1), 1 - count);
  for (const future of futures) future.release();
  return ms;
}

async function timeFetch(client, name, args, way) {
  const future = await client.submit(name, args);
  await client.asCompleted([future]).next();
  const started = performance.now();
  const values = await way(client, [future]);
  const ms = performance.now() - started;
  release(values);
  future.release();
  return ms;
}

const IN_NODE = {
  tasks: timeTasks,
  array: (client, size, way) => timeFetch(client, "numpy.ones", [size, "u1"], way),
  value: (client, source, way) => timeFetch(client, "builtins.eval", [source], way),
};

const CASES = [
  ["1,000 tasks", "tasks", 1000],
  ["10,000 tasks", "tasks", 10_000],
  ["256 MiB array", "array", 2 ** 28],
  ["a dict with a list of 200,000", "value", "{'rows': list(range(200_000))}"],
  ["a list of 20,000 records", "value", "[{'id': i, 'name': str(i)} for i in range(20_000)]"],
];

const folder = mkdtempSync(join(tmpdir(), "commyard-bench-"));
const schedulerFile = join(folder, "scheduler.json");
const children = [];

/** Each of these ends when its stdin does. */
function startPython(script, args) {
  const env = {
    ...process.env,
    DASK_TEMPORARY_DIRECTORY: folder,
    DASK_LOGGING__DISTRIBUTED: "error",
  };
  const child = spawn(python, [pathOf(script), ...args], {
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  children.push(child);
  return child;
}

/** The processor time so far of both clients and the cluster. Other load changes it little. */
function cpuMs() {
  const ticks = [process, ...children].flatMap(({ pid }) =>
    readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13),
  );
  return 10 * ticks.reduce((sum, each) => sum + Number(each), 0);
}

function startDask(...command) {
  const local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"];
  startPython("../test/support/python/dask_command.py", [
    ...command,
    ...local,
    `--scheduler-file=${schedulerFile}`,
  ]);
}

try {
  startDask("scheduler", "--port=0");
  startDask("worker", "--no-nanny", "--nthreads=2", "--memory-limit=0");
  const client = await connectClient({ schedulerFile }, { timeoutMs: 60_000 });
  const peer = startPython("dask-tasks.py", [client.scheduler.address]);
  const answers = createInterface(peer.stdout)[Symbol.asyncIterator]();
  async function inPython(kind, argument) {
    peer.stdin.write(`${JSON.stringify([kind, argument])}\n`);
    return Number((await answers.next()).value);
  }
  /** No run pays for freeing the tasks of the one before. */
  async function untilIdle() {
    while ((await client.scheduler.call("has_what").then(Object.values)).flat().length > 0)
      await sleep(50);
    await sleep(100);
  }

  await inPython("tasks", 200);
  await timeTasks(client, 200, WAYS.result);
  const rows = [];
  for (const [name, kind, argument] of CASES.filter(([name]) => RegExp(flags.only).test(name))) {
    const ways = flags.ways.split(",");
    const runners = [
      ["python", () => inPython(kind, argument)],
      ...ways.map((way) => [way, () => IN_NODE[kind](client, argument, WAYS[way])]),
    ];
    const times = Object.fromEntries(runners.map(([who]) => [who, []]));
    for (let repeat = 0; repeat < Number(flags.repeats); repeat++) {
      for (const [who, run] of runners) {
        await untilIdle();
        const before = cpuMs();
        times[who].push({ ms: await run(), cpuMs: cpuMs() - before });
      }
      // A cluster slows as its logs grow, so each takes its turn at going first.
      runners.push(runners.shift());
    }
    const of = (who, field) => Math.round(median(times[who].map((time) => time[field])));
    for (const way of ways) {
      const [pythonMs, nodeMs] = [of("python", "ms"), of(way, "ms")];
      const row = { name, way, pythonMs, nodeMs, ratio: Number((nodeMs / pythonMs).toFixed(2)) };
      rows.push({ ...row, pythonCpuMs: of("python", "cpuMs"), nodeCpuMs: of(way, "cpuMs") });
      if (!flags.json) console.error(Object.values(rows.at(-1)).join(" | "));
    }
  }
  await client.close();
  if (flags.json) console.log(JSON.stringify(rows, null, 2));
  else console.table(rows);
} finally {
  for (const child of children) child.kill("SIGKILL");
  rmSync(folder, { recursive: true, force: true });
}
