import assert from "node:assert/strict";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { settles, sleep } from "./clock.mjs";
import { MIB } from "./traffic.mjs";

/** Not those of source files: Node leaves them open when a thread is terminated in an import. */
export function descriptors() {
  return readdirSync("/proc/self/fd").filter((number) => {
    try {
      return !/\.m?js$/.test(readlinkSync(`/proc/self/fd/${number}`));
    } catch {
      return false;
    }
  }).length;
}

/** System V segments and POSIX files. Only a trial with namespaces of its own can count them. */
export function segments() {
  if (process.env.FAULTS_ISOLATED === undefined) return 0;
  const systemV = readFileSync("/proc/sysvipc/shm", "utf8").trim().split("\n").length - 1;
  return systemV + readdirSync("/dev/shm").length;
}

export const handles = () => ({ descriptors: descriptors(), segments: segments() });

/** Waits until no more is held than at `before`. */
export function checkHandlesBackTo(before) {
  return settles(() => {
    for (const [kind, count] of Object.entries(handles())) {
      assert.ok(count <= before[kind], `${count - before[kind]} ${kind} were left`);
    }
  });
}

/** MiB after garbage collection: `live` is JavaScript's heap and buffers, `resident` is all. */
export async function memory() {
  for (let round = 0; round < 2; round++) {
    globalThis.gc();
    await sleep(20);
  }
  const { rss, heapUsed, arrayBuffers } = process.memoryUsage();
  return { live: (heapUsed + arrayBuffers) / MIB, resident: rss / MIB };
}

export function cpuMilliseconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}
