// Eight client processes on one server, each with one round trip under way.
import { metric } from "../harness.mjs";
import { contenders, withServer } from "../subjects/index.mjs";

export const when = "all";

export const subjects = withServer(contenders()).map((subject) => ({ ...subject, clients: 8 }));

export const workloads = [
  {
    name: "clients",
    group: "clients",
    job: { trip: "echo", args: ["small"] },
    steps: 15,
    metrics: [
      metric("perSecond", "All together", "trips/s"),
      metric("p50Us", "p50", "µs"),
      metric("p99Us", "p99", "µs"),
      metric("cpuUs", "CPU for each", "µs"),
    ],
  },
];
