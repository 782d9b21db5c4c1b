// ucx_perftest, in C with UCX's own defaults: the limit for anything built on UCX.
import { perftestMicroseconds } from "../../packages/cli/dist/bench/perftest.js";
import { installed } from "../harness.mjs";

export const subjects = [
  {
    name: "ucx_perftest",
    moduleUrl: import.meta.url,
    options: { program: installed.ucx[0]?.perftest ?? "ucx_perftest" },
    startsProcesses: true,
    workloads: ["small", "rate", "bulk"],
  },
];

export function open({ program }) {
  const oneWayUs = (test, bytes, count) =>
    perftestMicroseconds(program, { test, memory: "host", bytes, count }, process.env);
  return {
    listen: async () => "",
    connect: async () => ({}),
    actions: {
      // It reports a mean, and no percentiles.
      roundTrips: async () => ({ p50Us: 2 * (await oneWayUs("tag_lat", 64, 100_000)) }),
      oneWayRate: async () => ({ perSecond: 1e6 / (await oneWayUs("tag_bw", 64, 500_000)) }),
      async bandwidth(bytes) {
        const count = Math.min(50_000, Math.ceil(2 ** 29 / bytes));
        return { gbPerSecond: bytes / (await oneWayUs("tag_lat", bytes, count)) / 1000 };
      },
    },
  };
}
