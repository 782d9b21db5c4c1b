// Both processes on one core.
import { readFileSync } from "node:fs";
import { bulk, MIB, roundTrip, within } from "../harness.mjs";
import { contenders } from "../subjects/index.mjs";

const [, core] = /^Cpus_allowed_list:\s*(\d+)/m.exec(readFileSync("/proc/self/status", "utf8"));

export const subjects = contenders().map((it) => ({ ...it, under: ["taskset", "-c", core] }));

export const workloads = [roundTrip("small"), bulk(MIB)].map((it) => within("one-core", it));
