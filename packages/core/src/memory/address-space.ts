import { readFileSync } from "node:fs";
import { collectGarbage } from "./collect.ts";

/** V8 ends the process if it cannot grow its own heap. */
const RESERVED_FOR_V8 = 32 * 2 ** 20;

/** A malloc that fails makes glibc reserve a new arena of 64 MiB, which may be V8's last room. */
export function requireAddressSpace(byteLength: number): void {
  const lacking = (): number => byteLength + RESERVED_FOR_V8 - freeAddressSpace();
  // Buffers that one collection finds are freed in the background, and the next waits for that.
  for (let collections = 0; lacking() > 0; collections++) {
    // A collection needs room of its own, so none is risked that could not free enough.
    const isFutile =
      collections === 0 ? lacking() > process.memoryUsage().external : collections === 2;
    if (isFutile) throw new RangeError("it would pass the limit that ulimit -v sets");
    collectGarbage();
  }
}

function freeAddressSpace(): number {
  try {
    const limit = /^Max address space +(\d+)/m.exec(readFileSync("/proc/self/limits", "utf8"));
    if (limit === null) return Infinity;
    const usedKiB = /^VmSize:\s+(\d+)/m.exec(readFileSync("/proc/self/status", "utf8"))![1];
    return Number(limit[1]) - 1024 * Number(usedKiB);
  } catch {
    // This is not Linux, or no descriptor is free.
    return Infinity;
  }
}
