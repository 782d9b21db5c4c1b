// The resources that can run out. Every limit here is the process's own, or its namespace's.
import { execFileSync } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import fs from "node:fs";
import { getHeapStatistics } from "node:v8";
import { MIB, sparseFrame } from "./traffic.mjs";

const HEAP_MIB = 96;
const SEGMENT_LIMIT = "/proc/sys/kernel/shmmni";
const SHM_BALLAST = "/dev/shm/ballast";

function untilItFails(code, step) {
  try {
    for (;;) step();
  } catch (error) {
    if (error.code !== code) throw error;
  }
}

const held = [];
const close = (descriptors) => descriptors.forEach((one) => fs.closeSync(one));
const resizeShm = (size) => execFileSync("mount", ["-o", `remount,size=${size}`, "/dev/shm"]);
const limitAddressSpace = (bytes) =>
  execFileSync("prlimit", [`--pid=${process.pid}`, `--as=${bytes}:`]);

/**
 * `exhaust(spare)` leaves that much of the resource, until `restore`. `named` is how an error must
 * name it. `heavy` makes a value that needs more than is left. `start` has the options for the
 * process that will run short.
 */
export const RESOURCES = {
  descriptors: {
    spares: [0, 1, 2, 4, 8, 12, 16, 20, 32],
    named: /^ERR_RESOURCE_EXHAUSTED .*descriptor/s,
    start: { prefix: ["prlimit", "--nofile=256"] },
    exhaust(spare) {
      untilItFails("EMFILE", () => held.push(fs.openSync("/dev/null")));
      close(held.splice(0, spare));
    },
    restore: () => close(held.splice(0)),
  },

  segments: {
    spares: [0, 1, 2, 3, 5],
    named: /^ERR_RESOURCE_EXHAUSTED .*(SysV|segment)/s,
    exhaust(spare) {
      const inUse = fs.readFileSync("/proc/sysvipc/shm", "utf8").trim().split("\n").length - 1;
      fs.writeFileSync(SEGMENT_LIMIT, String(inUse + spare));
    },
    restore: () => fs.writeFileSync(SEGMENT_LIMIT, "4096"),
  },

  "dev-shm": {
    spares: [0, 8192, MIB / 2],
    named: /^ERR_(RESOURCE_EXHAUSTED|OUT_OF_MEMORY) .*(\/dev\/shm|shared.memory)/s,
    exhaust(spare) {
      const { blocks, bfree, bsize } = fs.statfsSync("/dev/shm");
      resizeShm((blocks - bfree) * bsize + 2 * MIB);
      untilItFails("ENOSPC", () => fs.appendFileSync(SHM_BALLAST, Buffer.alloc(MIB)));
      fs.truncateSync(SHM_BALLAST, Math.max(0, fs.statSync(SHM_BALLAST).size - spare));
    },
    restore() {
      fs.rmSync(SHM_BALLAST, { force: true });
      resizeShm("50%");
    },
  },

  "address-space": {
    // With much less, Node itself aborts. So it may with just 64 MiB, which glibc reserves whole as an
    // arena when a thread first allocates or a malloc fails.
    spares: [48 * MIB, 80 * MIB],
    named: /^ERR_(RESOURCE_EXHAUSTED|OUT_OF_MEMORY) .*(memory|address space)/s,
    heavy: () => sparseFrame(160 * MIB),
    exhaust(spare) {
      globalThis.gc();
      const [, kib] = /VmSize:\s*(\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"));
      limitAddressSpace(kib * 1024 + spare);
    },
    restore: () => limitAddressSpace("unlimited"),
  },

  heap: {
    // V8 may abort by itself while its heap stays over four fifths full.
    spares: [30 * MIB],
    named: /^ERR_(MESSAGE_TOO_LARGE|OUT_OF_MEMORY) .*heap/s,
    // It also collects without pause once a young generation of the usual size no longer fits.
    start: { flags: [`--max-old-space-size=${HEAP_MIB}`, "--max-semi-space-size=2"] },
    heavy: () => Array.from({ length: 34_000 }, (_, index) => String(index).padEnd(1000, "x")),
    exhaust(spare) {
      globalThis.gc();
      while (getHeapStatistics().used_heap_size < HEAP_MIB * MIB - spare) {
        // oxlint-disable-next-line unicorn/no-new-array
        held.push(new Array(MIB / 8).fill(0));
      }
    },
    restore: () => held.splice(0),
  },
};

/**
 * `connect`, with a short deadline once an attempt has failed. Giving it one from the start would
 * take a loaded machine for a shortage.
 */
export async function connectBriefly(registry, address, config) {
  const refused = new AbortController();
  const onRetry = () => refused.abort();
  subscribe("commyard:connect:retry", onRetry);
  try {
    return await registry.connect(address, { config, signal: refused.signal });
  } catch (error) {
    if (!refused.signal.aborted) throw error;
    return await registry.connect(address, { config, timeoutMs: 250 });
  } finally {
    unsubscribe("commyard:connect:retry", onRetry);
  }
}
