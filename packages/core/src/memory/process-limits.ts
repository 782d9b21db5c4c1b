import { readFileSync } from "node:fs";
import { collectGarbage } from "./garbage.ts";

/** V8 ends the process if it cannot grow its own heap. */
const RESERVED_FOR_V8 = 32 * 2 ** 20;

let usableBytes: number | undefined;

/** The least of the host's RAM, the cgroup's limit, `ulimit -d` and `ulimit -v`. It is read once. */
export function usableMemoryBytes(): number {
  return (usableBytes ??= Math.min(
    process.getBuiltinModule("node:os").totalmem(),
    process.constrainedMemory() || Infinity,
    // Node 26 reserves 512 MiB for compiled code, which counts as data though it is not in use.
    softLimit("data size") - Math.max(0, statusBytes("VmData") - statusBytes("RssAnon")),
    // Code, and what V8 has reserved, take address space that can never hold data.
    freeAddressSpace() + statusBytes("VmData"),
  ));
}

/** Whether `ulimit -d` or `ulimit -v` is set. */
export function hasOwnMemoryLimit(): boolean {
  return Math.min(softLimit("data size"), softLimit("address space")) < Infinity;
}

/** A malloc that fails makes glibc reserve a new arena of 64 MiB, which may be V8's last room. */
export function requireAddressSpace(byteLength: number): void {
  const lacking = (): number => byteLength + RESERVED_FOR_V8 - freeAddressSpace();
  // Buffers that one collection finds are freed in the background, and the next waits for that.
  for (let collections = 0; lacking() > 0; collections++) {
    // A collection needs room of its own, so none is risked that could not free enough.
    const isFutile =
      collections === 0 ? lacking() > process.memoryUsage().external : collections === 2;
    if (isFutile) throw new RangeError("it would pass the limit that ulimit -v sets");
    collectGarbage("major");
  }
}

function freeAddressSpace(): number {
  const limit = softLimit("address space");
  return limit === Infinity ? limit : limit - statusBytes("VmSize");
}

function softLimit(name: "address space" | "data size"): number {
  return readNumber("/proc/self/limits", `^Max ${name} +(\\d+)`) ?? Infinity;
}

function statusBytes(field: "VmSize" | "VmData" | "RssAnon"): number {
  return 1024 * (readNumber("/proc/self/status", `^${field}:\\s+(\\d+)`) ?? 0);
}

function readNumber(path: string, pattern: string): number | undefined {
  try {
    const match = new RegExp(pattern, "m").exec(readFileSync(path, "utf8"));
    return match === null ? undefined : Number(match[1]);
  } catch {
    // This is not Linux, or no descriptor is free.
    return undefined;
  }
}
