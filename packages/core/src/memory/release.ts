import { processState } from "../process-state.ts";
import { POOLED_BYTES, returnLoan } from "./pool.ts";

/** Received values whose memory is not a plain view, each with the way to give it back. */
export const releasers = processState("releasers.v1", () => new WeakMap<object, () => void>());

/**
 * Hands a received message's large buffers back for reuse, and detaches them so that a stale view
 * can never show another message. Optional, and safe to repeat. Buffers that commyard did not
 * allocate are left alone; one that a write is still sending goes back when that write is done.
 */
export function release(message: unknown): void {
  releaseTree(message, 0, undefined);
}

/** Trees are shallow, so only below this depth is it worth looking out for a cycle. */
const CYCLE_CHECK_DEPTH = 4;

function releaseTree(value: unknown, depth: number, seen: Set<object> | undefined): void {
  if (typeof value !== "object" || value === null) return;
  if (ArrayBuffer.isView(value)) {
    if (value.byteLength >= POOLED_BYTES) returnLoan(value.buffer);
    return;
  }
  if (depth >= CYCLE_CHECK_DEPTH) {
    seen ??= new Set();
    if (seen.has(value)) return;
    seen.add(value);
  }
  if (Object.getPrototypeOf(value) === Object.prototype) {
    const members = value as Record<string, unknown>;
    for (const key in members) releaseTree(members[key], depth + 1, seen);
  } else if (Array.isArray(value) || value instanceof Set || value instanceof Map) {
    for (const item of value) releaseTree(item, depth + 1, seen);
  } else if (value instanceof ArrayBuffer) {
    returnLoan(value);
  } else {
    releasers.get(value)?.();
  }
}
