// Many comms between two processes: all busy, all idle, and one busy beside the idle rest.
import { metric, microseconds } from "../harness.mjs";
import { contenders, withServer } from "../subjects/index.mjs";

export const when = "all";

/** Long enough to hold a heartbeat. */
const IDLE_MS = 15_000;

export const subjects = withServer(contenders());

/** Comms are never closed, so each number of them is a group, and the groups come in order. */
const withComms = (name, connections, job, figure) => ({
  name: `comms-${name}`,
  group: `comms-${connections}`,
  job: { trip: "echo", args: ["small"], connections, ...job },
  metrics: [{ ...figure, key: name, table: "comms" }],
});

const busy = (count) =>
  withComms(
    `${count}-busy`,
    count,
    { atOnce: count },
    metric("perSecond", `${count} busy`, "trips/s"),
  );

const percentOfCore = ({ cpuUs, perSecond }) => (cpuUs * perSecond) / 1e4;

export const workloads = [
  busy(16),
  {
    ...withComms(
      "idle",
      100,
      { count: 1, pauseMs: IDLE_MS },
      metric("idle", "100 idle", "% of a core", percentOfCore),
    ),
    slow: true,
    idle: true,
  },
  busy(256),
  withComms("beside-idle", 256, {}, microseconds("p50Us", "", "One beside 255 idle")),
];
