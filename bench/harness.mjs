// What suites and subjects build on. The harness itself is that of `commyard bench`.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export * from "../packages/cli/dist/bench/channel.js";
export * from "../packages/cli/dist/bench/measure.js";
export * from "../packages/cli/dist/bench/mix.js";
export * from "../packages/cli/dist/bench/processes.js";
export * from "../packages/cli/dist/bench/report.js";
export * from "../packages/cli/dist/bench/subjects/codecs.js";
export * from "../packages/cli/dist/bench/subjects/index.js";
export * from "../packages/cli/dist/bench/timing.js";
export * from "../packages/cli/dist/bench/workloads.js";
export * as traffic from "../packages/cli/dist/bench/traffic.js";

export const root = join(import.meta.dirname, "..");
export const MIB = 2 ** 20;

const record = join(root, "node_modules/.commyard-peers.json");

/** Where set-up put Python and each UCX. The bundle for an offline host has no such record. */
export const installed = existsSync(record)
  ? JSON.parse(readFileSync(record, "utf8"))
  : { ucx: [] };

/** A subject that needs no start: `time(...args)` does one trip of a job, and gives its outcome. */
export const oneOff = (name, time, nodePeer = false) => ({
  name,
  nodePeer,
  start: async () => ({ time: async ({ args = [] }) => time(...args) }),
});

/** A metric that is one field of an outcome, unless `from` says otherwise. */
export const metric = (key, label, unit, from = (outcome) => outcome[key]) => ({
  key,
  label,
  unit,
  from,
});

/** `workload` again as a member of `group`, whose table gets its main figure. */
export const within = (group, workload) => ({
  ...workload,
  name: `${group}-${workload.name}`,
  group,
  metrics: workload.metrics.slice(0, 1),
});
