// What subjects and suites build on. The harness itself is that of `commyard bench`.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export * from "../packages/cli/dist/bench/hand-over.js";
export * from "../packages/cli/dist/bench/measure.js";
export * from "../packages/cli/dist/bench/mix.js";
export * from "../packages/cli/dist/bench/pair.js";
export * from "../packages/cli/dist/bench/ratios.js";
export * from "../packages/cli/dist/bench/samples.js";
export * from "../packages/cli/dist/bench/subject.js";
export * from "../packages/cli/dist/bench/subjects/codecs.js";
export * from "../packages/cli/dist/bench/subjects/specs.js";
export * from "../packages/cli/dist/bench/workloads.js";

export const root = join(import.meta.dirname, "..");

const record = join(root, "node_modules/.commyard-peers.json");

/** Where set-up put Python and each UCX. The bundle for an offline host has no such record. */
export const installed = existsSync(record)
  ? JSON.parse(readFileSync(record, "utf8"))
  : { ucx: [] };

export const loadProduct = (name) => import(name);
