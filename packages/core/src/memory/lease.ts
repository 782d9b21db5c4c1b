import { threadState } from "../thread-state.ts";
import { LARGE_BYTES } from "./frames.ts";

/** Owns memory that messages borrow: the buffer pool, a GPU's pool or a link. */
export interface Lender<Memory extends object = object> {
  /** Takes the memory back, and makes every view of it unusable. */
  recycle(memory: Memory): void;
  /** Detaches a buffer, and gives another over the same memory. The default is `detach`. */
  move?(memory: Memory): ArrayBuffer;
}

/** Other installed copies of core read and write `pool`, `pins` and `released` too. */
export interface Lease {
  pool: Lender;
  /** Writes that are still reading the memory. */
  pins: number;
  /** The holder is done with it, so it goes back with the last pin. */
  released: boolean;
  /** A call keeps it unchanged, for another server. A write needs no copy, and may lend it out. */
  isKept?: boolean;
  /** The receiver that allocated it, until a message delivers it. */
  filler?: object | undefined;
  /** The program got it from `comm.allocate`. */
  fromAllocate?: boolean;
}

/** Keyed by an ArrayBuffer, or by a value that holds memory in some other way. */
const leases = threadState("loans.v1", () => new WeakMap<object, Lease>());

/** Stands for the program, whose own buffers have a lease only while a write reads them. */
export const PROGRAM: Lender = { recycle() {} };

/** For memory that nothing reuses. */
export const DETACHING: Lender<ArrayBuffer> = { recycle: detach };

export function lend<Memory extends object>(memory: Memory, lender: Lender<Memory>): Lease {
  const lease: Lease = {
    pool: lender,
    pins: 0,
    released: false,
    filler: undefined,
    fromAllocate: false,
  };
  leases.set(memory, lease);
  return lease;
}

export function leaseOf(memory: object): Lease | undefined {
  return leases.get(memory);
}

/** Gives memory back to its lender, at once or when the last write that reads it is done. */
export function returnLease(memory: object): void {
  const lease = leases.get(memory);
  if (lease === undefined) return;
  lease.released = true;
  if (lease.pins > 0) return;
  leases.delete(memory);
  lease.pool.recycle(memory);
}

/** Keeps memory from its lender while something reads it. Call the result when that is done. */
export function pinLease(memory: object): () => void {
  const lease = leases.get(memory) ?? lend(memory, PROGRAM);
  lease.pins += 1;
  return () => {
    lease.pins -= 1;
    if (lease.released || lease.pool === PROGRAM) returnLease(memory);
  };
}

/** Gives the buffer's new handle, with its lease, and leaves the old one detached. */
export function moveLease(buffer: ArrayBuffer): ArrayBuffer {
  const lender = leases.get(buffer)?.pool ?? PROGRAM;
  const moved = lender.move?.(buffer) ?? detach(buffer);
  leases.delete(buffer);
  lend(moved, lender);
  return moved;
}

/** Gives a new ArrayBuffer with the same memory. One that cannot be detached is given back. */
export function detach(buffer: ArrayBuffer & { transfer?: () => ArrayBuffer }): ArrayBuffer {
  try {
    // Node 20 has no ArrayBuffer.prototype.transfer.
    return buffer.transfer?.() ?? structuredClone(buffer, { transfer: [buffer] });
  } catch {
    // It is shared, or belongs to WebAssembly or to an addon.
    return buffer;
  }
}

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
