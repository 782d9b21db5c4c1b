// Calls between two processes: @commyard/rpc beside a bare comm, grpc-js and birpc.
import { Samples } from "../harness.mjs";
import { startProcess } from "../calls/process.mjs";

const metric = (key, label, unit, better) => ({ key, label, unit, better });
const TCP = "tcp://127.0.0.1:0";

/** Each runs if the subject that it `needs` was chosen. */
const SUBJECTS = [
  { name: "rpc on shm://", needs: "shm://", module: "commyard", address: "shm://" },
  { name: "rpc on tcp://", needs: "tcp://", module: "commyard", address: TCP },
  { name: "bare shm://", needs: "shm://", module: "bare", address: "shm://" },
  { name: "bare tcp://", needs: "tcp://", module: "bare", address: TCP },
  { name: "grpc-js", needs: "grpc-js", module: "grpc", nodePeer: true },
  { name: "birpc, JSON", needs: "fork", module: "birpc", serialization: "json", nodePeer: true },
  { name: "birpc, V8", needs: "fork", module: "birpc", serialization: "advanced", nodePeer: true },
];

export const workloads = [
  {
    name: "calls-alone",
    metrics: [
      metric("callUs", "One call", "µs", "lower"),
      metric("alone", "One at a time", "k/s", "higher"),
    ],
  },
  { name: "calls-64", metrics: [metric("parallel", "64 at a time", "k/s", "higher")] },
  {
    name: "calls-memory",
    modules: ["commyard"],
    once: true,
    metrics: [metric("growthKiB", "Growth in 100,000 calls", "KiB", "lower")],
  },
  {
    name: "calls-beside-stream",
    modules: ["commyard", "grpc"],
    slow: true,
    metrics: [
      metric("p99Ms", "Beside a stream, p99", "ms", "lower"),
      metric("worstMs", "Slowest", "ms", "lower"),
      metric("streamGBs", "That stream", "GB/s", "higher"),
    ],
  },
].map((workload) => ({ ...workload, group: "calls" }));

export async function run({ subjects, picked, schedule }) {
  const chosen = SUBJECTS.filter(({ needs }) => subjects.some(({ name }) => name === needs));
  const samples = new Samples();
  const clients = chosen.map((spec) => ({ spec, ...startProcess("client", spec) }));
  try {
    await Promise.all(clients.map((client) => client.ask("connect")));
    for (const { name, modules, slow, once } of picked) {
      const able = clients.filter(({ spec }) => modules?.includes(spec.module) ?? true);
      const rounds = once ? 1 : slow ? schedule.slowRounds : schedule.rounds;
      const stepMs = slow ? 6 * schedule.stepMs : schedule.stepMs;
      if (!once) for (const client of able) await client.ask(name, schedule.warmUpMs);
      for (let round = 0; round < rounds; round++) {
        for (const client of able) samples.add(client.spec, await client.ask(name, stepMs));
      }
    }
  } finally {
    await Promise.all(clients.map((client) => client.stop()));
  }
  const metrics = picked.flatMap((workload) => workload.metrics);
  return { tables: [{ id: "calls", metrics, results: samples.results() }] };
}
