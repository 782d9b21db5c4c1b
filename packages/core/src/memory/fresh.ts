import { Buffer, constants } from "node:buffer";
import { readFileSync } from "node:fs";
import { CommError } from "../errors.ts";
import { collectGarbage } from "./collect.ts";

/** glibc raises M_MMAP_THRESHOLD to the largest mapped block that is freed, up to 32 MiB. */
const THRESHOLD_BYTES = 31 * 2 ** 20;
/** A program shows that it does not release its messages by allocating this much afresh. */
const CHURN_BYTES = 128 * 2 ** 20;
/** From this size, an allocation is checked against the limit on address space before it is tried. */
const CHECKED_BYTES = 32 * 2 ** 20;
/** V8 ends the process if it cannot grow its own heap. */
const RESERVED_FOR_V8 = 32 * 2 ** 20;
let churnedBytes = 0;

/** Bytes at the start of an ArrayBuffer of their own. */
export function allocateFresh(byteLength: number, zeroed = false): Buffer {
  if (byteLength > constants.MAX_LENGTH) {
    throw new CommError(
      "ERR_MESSAGE_TOO_LARGE",
      `A buffer of ${byteLength} bytes is over this Node version's limit of ` +
        `${constants.MAX_LENGTH}. Send it in parts, or use Node 22 or later.`,
    );
  }
  try {
    if (byteLength >= CHECKED_BYTES) requireAddressSpace(byteLength);
    return zeroed ? Buffer.alloc(byteLength) : Buffer.allocUnsafeSlow(byteLength);
  } catch (cause) {
    throw new CommError(
      "ERR_OUT_OF_MEMORY",
      `Could not allocate ${byteLength} bytes for a message: memory or address space has run ` +
        "out. Free some, or lower limits.message-size so that senders are refused.",
      { cause },
    );
  }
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

/**
 * When V8 collects frames that were not released, glibc unmaps them, and faulting fresh pages in
 * halves the bandwidth. Freeing one large block, which is never touched, raises M_MMAP_THRESHOLD,
 * and M_TRIM_THRESHOLD to twice that, so that malloc keeps the frames' memory instead.
 */
export function raiseMmapThreshold(freshBytes: number): void {
  if (freshBytes >= THRESHOLD_BYTES || churnedBytes >= CHURN_BYTES) return;
  if ((churnedBytes += freshBytes) < CHURN_BYTES) return;
  try {
    allocateFresh(THRESHOLD_BYTES);
  } catch {
    // It is only a hint, and must not cost a message where address space is short.
  }
}
