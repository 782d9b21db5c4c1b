// How long a connect takes on one host, by each scheme.
import { inProcesses, metric } from "../harness.mjs";
import { addressOf } from "../subjects/index.mjs";

export const subjects = ["tcp://", "shm://", "auto://"].map((name) =>
  inProcesses({
    name,
    module: import.meta.resolve("../subjects/connect.mjs"),
    options: { address: addressOf(name) },
  }),
);

export const workloads = [
  {
    name: "connect",
    group: "connect",
    job: { trip: "connect" },
    steps: 2,
    metrics: [metric("ms", "Connect", "ms", ({ p50Us }) => p50Us / 1000)],
  },
];
