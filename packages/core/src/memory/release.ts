import { LARGE_BYTES } from "./frames.ts";
import { leaseOf, lend, returnLease } from "./lease.ts";

/**
 * Hands a received message's large buffers back for reuse, and detaches them so that a stale view
 * can never show another message. Optional, and safe to repeat. Buffers that commyard did not
 * allocate are left alone; one that a write is still sending goes back when that write is done.
 */
export function release(message: unknown): void {
  releaseTree(message, 0, undefined);
}

/** Makes releasing `holder` release `contents`, which `release` could not find inside it. */
export function lendThrough(holder: unknown, contents: unknown): void {
  if (typeof holder !== "object" || holder === null || holder === contents) return;
  if (leaseOf(holder) === undefined) lend(holder, { recycle: () => release(contents) });
}

/** Trees are shallow, so only below this depth is it worth looking out for a cycle. */
const CYCLE_CHECK_DEPTH = 4;

function releaseTree(value: unknown, depth: number, seen: Set<object> | undefined): void {
  if (typeof value !== "object" || value === null) return;
  if (ArrayBuffer.isView(value)) {
    if (value.byteLength >= LARGE_BYTES) returnLease(value.buffer);
    return;
  }
  if (depth >= CYCLE_CHECK_DEPTH) {
    seen ??= new Set();
    if (seen.has(value)) return;
    seen.add(value);
  }
  returnLease(value);
  if (Array.isArray(value) || value instanceof Set || value instanceof Map) {
    for (const item of value) releaseTree(item, depth + 1, seen);
  } else if (value instanceof Error) {
    releaseTree(value.cause, depth + 1, seen);
  } else if (Object.getPrototypeOf(value) === Object.prototype) {
    const members = value as Record<string, unknown>;
    for (const key in members) releaseTree(members[key], depth + 1, seen);
  }
}
