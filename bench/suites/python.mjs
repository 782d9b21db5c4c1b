// Node calls Python: spawnServer beside a pipe, JSON lines, FastAPI and grpcio.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { installed, messagesOf, root, Samples } from "../harness.mjs";
import { connect } from "../python/clients.mjs";

const python = [join(root, ".deps/python-bench/bin/python"), installed.python].find(existsSync);
export const subjects = [
  { name: "def", server: "plain_functions" },
  { name: "async-def", server: "coroutines" },
  { name: "pipe", server: "pipe", nodePeer: true },
  { name: "json-lines", server: "json_lines", nodePeer: true },
  { name: "FastAPI", server: "fastapi", nodePeer: true },
  { name: "grpcio", server: "grpcio", nodePeer: true },
].map((subject) => ({ ...subject, workloads: [] }));

const SIZES = { "64B": 64, "600kB": 602_112, "6MB": 6_220_800 };
const lower = (key) => ({ key, label: key, unit: "µs", better: "lower" });

const array = (name, bytes, pauseMs) => ({
  name,
  needs: "last",
  pauseMs,
  metrics: pauseMs ? [lower(name), lower(`${name} CPU`)] : [lower(name)],
  figures: ({ p50Us, cpuUs }) => ({ [name]: p50Us, [`${name} CPU`]: cpuUs }),
  tripOf({ last }) {
    const x = new Float32Array(bytes / 4).fill(1);
    return async (number) => {
      x[x.length - 1] = number;
      assert.equal(await last(x), number);
    };
  },
});

export const workloads = [
  ...Object.entries(SIZES).map(([size, bytes]) => array(`py-${size}`, bytes)),
  ...Object.entries(SIZES).map(([size, bytes]) => array(`py-paced-${size}`, bytes, 2)),
  {
    name: "py-records",
    needs: "echo",
    metrics: [lower("py-records")],
    figures: ({ p50Us }) => ({ "py-records": p50Us }),
    tripOf({ echo }) {
      const pages = messagesOf("page-500").map(({ rows }) => rows.slice(0, 200));
      return async (number) => assert.equal((await echo(pages[number % 16])).length, 200);
    },
  },
  {
    name: "py-items",
    needs: "words",
    metrics: [{ key: "py-items", label: "py-items", unit: "items/s", better: "higher" }],
    figures: ({ p50Us }) => ({ "py-items": 500e6 / p50Us }),
    tripOf:
      ({ words }) =>
      async () => {
        let count = 0;
        await words(500, () => count++);
        assert.equal(count, 500);
      },
  },
].map((workload) => ({ ...workload, group: "python" }));

/** The processor time of this process and its children. */
function cpuUs() {
  const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");
  cpuUs.pids ??= readdirSync("/proc").filter(
    (pid) =>
      pid > 0 && read(`/proc/${pid}/stat`).split(") ")[1]?.split(" ")[1] === `${process.pid}`,
  );
  const times = cpuUs.pids.flatMap((pid) =>
    readdirSync(`/proc/${pid}/task`).map((id) => read(`/proc/${pid}/task/${id}/schedstat`)),
  );
  return times.reduce((sum, text) => sum + (parseInt(text) || 0) / 1000, 0);
}

async function timeTrips(ms, pauseMs, trip) {
  const times = [];
  const [children, own, end] = [cpuUs(), process.cpuUsage(), performance.now() + ms];
  while (performance.now() < end || times.length < (pauseMs ? 50 : 3)) {
    if (pauseMs) await sleep(pauseMs);
    const started = performance.now();
    await trip(times.length);
    times.push(performance.now() - started);
  }
  const { user, system } = process.cpuUsage(own);
  return {
    p50Us: 1000 * times.sort((a, b) => a - b)[times.length >> 1],
    cpuUs: (user + system + cpuUs() - children) / times.length,
  };
}

export async function run({ subjects: chosen, picked, schedule: { warmUpMs, stepMs, rounds } }) {
  const samples = new Samples();
  const clients = [];
  process.env.OPENBLAS_NUM_THREADS = "1";
  for (const subject of chosen.filter(({ server }) => server)) {
    clients.push({ subject, ...(await connect("", { python, server: subject.server })) });
  }
  for (const { needs, tripOf, pauseMs, figures } of picked) {
    const able = clients.filter((client) => needs in client);
    const trips = able.map(tripOf);
    for (const trip of trips) await timeTrips(warmUpMs, 0, trip);
    for (let round = 0; round < rounds; round++) {
      for (const [index, { subject }] of able.entries())
        samples.add(subject, figures(await timeTrips(stepMs, pauseMs, trips[index])));
    }
  }
  const metrics = picked.flatMap((workload) => workload.metrics);
  return { tables: [{ id: "python", metrics, results: samples.results() }] };
}
