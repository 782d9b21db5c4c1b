// Node calls Python: spawnServer beside a pipe, HTTP and the released call to a Dask server.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Samples } from "../harness.mjs";
import { spawnPeer, SUBJECTS } from "../python/subjects.mjs";

const time = (key, label) => ({ key, label, unit: "µs", better: "lower" });
const CASES = [
  { ...time("small", "64 B"), bytes: 64 },
  { ...time("image", "600 kB"), bytes: 602_112 },
  { ...time("frame", "6 MB, transferred"), bytes: 6_220_800, transfer: true },
];
const GPU = time("gpu", "64 MiB on the GPU, to torch and back");

export const workloads = [
  { name: "python-calls", group: "python" },
  { name: "python-gpu", group: "python" },
];

/** The p50 of `trip`, in µs. */
async function timeTrips(durationMs, trip) {
  const times = [];
  const end = performance.now() + durationMs;
  do {
    const started = performance.now();
    await trip(times.length);
    times.push(performance.now() - started);
  } while (performance.now() < end || times.length < 5);
  return 1000 * times.sort((a, b) => a - b)[times.length >> 1];
}

/** The array's last float says which trip it is, and Python answers with that. */
function tripOf({ call, allocate }, { bytes, transfer }) {
  const ordinary = new Float32Array(bytes / 4).fill(1);
  const options = transfer && allocate ? { transfer } : undefined;
  return async (number) => {
    const x = options ? new Float32Array(allocate(bytes)) : ordinary;
    x[x.length - 1] = number;
    assert.equal(await call(x, options), number);
  };
}

async function measureCalls(samples, { warmUpMs, stepMs, rounds }) {
  const clients = [];
  try {
    for (const subject of SUBJECTS) clients.push({ subject, ...(await subject.open()) });
    for (const each of CASES) {
      const trips = clients.map((client) => tripOf(client, each));
      for (const trip of trips) await timeTrips(warmUpMs, trip);
      for (let round = 0; round < rounds; round++) {
        for (const [index, { subject }] of clients.entries())
          samples.add(subject, { [each.key]: await timeTrips(stepMs, trips[index]) });
      }
    }
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
}

async function measureGpu(samples, { warmUpMs, stepMs, rounds }) {
  const { DeviceBuffer } = await import("@commyard/cuda");
  const child = await spawnPeer("gpu");
  const x = DeviceBuffer.allocate({ dtype: "<f4", shape: [2 ** 24] });
  const trip = async () => (await child.call("double", { x })).dispose();
  try {
    await timeTrips(warmUpMs, trip);
    for (let round = 0; round < rounds; round++)
      samples.add(SUBJECTS[0], { gpu: await timeTrips(stepMs, trip) });
  } finally {
    x.dispose();
    await child.close();
  }
}

export async function run({ picked, schedule }) {
  const wants = (wanted) => picked.some(({ name }) => name === wanted);
  const [calls, gpu] = [new Samples(), new Samples()];
  if (wants("python-calls")) await measureCalls(calls, schedule);
  if (wants("python-gpu") && existsSync("/dev/nvidiactl")) await measureGpu(gpu, schedule);
  const metrics = CASES.map(({ key, label }) => time(key, label));
  return {
    tables: [
      { id: "python", metrics, results: calls.results() },
      { id: "python-gpu", metrics: [GPU], results: gpu.results() },
    ],
  };
}
