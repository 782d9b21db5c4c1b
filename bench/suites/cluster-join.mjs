// What each member adds to a join. The members are real, but all in one process.
import { inProcesses, metric } from "../harness.mjs";

export const when = "named";

export const subjects = [
  inProcesses({ name: "rendezvous", module: import.meta.resolve("../subjects/rendezvous.mjs") }),
];

export const workloads = [125, 250, 500, 1000].map((size) => ({
  name: `cluster-join-${size}`,
  group: "cluster-join",
  job: { trip: "join", args: [size], count: 1 },
  metrics: [metric(`${size}`, `Each of ${size}`, "ms", ({ p50Us }) => p50Us / 1000 / size)],
}));
