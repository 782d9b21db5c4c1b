import { clearInterval, setInterval } from "node:timers";
import type { AllocateOptions } from "../comm/types.ts";
import type { LinkMemory } from "../contract.ts";
import { CommError } from "../errors.ts";
import { checkOptions, RULES } from "../options.ts";
import { allocateFresh, raiseMmapThreshold } from "./frames.ts";
import { detach, DETACHING, type Lease, leaseOf, lend, type Lender } from "./lease.ts";
import { allocateFrom, Recycler } from "./recycler.ts";

/** Below this, a fresh allocation is cheaper than detaching and reusing one. */
const POOLED_BYTES = 64 * 1024;
const MAX_FREE_BUFFERS = 1024;
/** The pool may keep this much in sizes that nothing asks for. */
const UNMATCHED_BYTES = 32 * 2 ** 20;
const IDLE_TRIM_MS = 10_000;

const poolsByCapacity = new Map<number, BufferPool>();

/** Reuses receive buffers: the first touch of fresh memory costs more than the transfer does. */
export class BufferPool implements Lender<ArrayBuffer> {
  readonly recycler: Recycler;
  readonly #capacity: number;
  /** Oldest first. */
  #free: ArrayBuffer[] = [];
  #freeBytes = 0;
  /** What was allocated afresh since free buffers were last dropped for it. */
  #missedBytes = 0;
  #usedSinceTrim = false;
  #trimTimer: NodeJS.Timeout | undefined;

  constructor(capacity: number) {
    this.#capacity = capacity;
    this.recycler = new Recycler(capacity);
  }

  static shared(capacity: number): BufferPool {
    let pool = poolsByCapacity.get(capacity);
    if (pool === undefined) poolsByCapacity.set(capacity, (pool = new BufferPool(capacity)));
    return pool;
  }

  get freeBytes(): number {
    return this.#freeBytes;
  }

  /** Bytes on lease, that fill an ArrayBuffer which nothing else views. */
  allocate(byteLength: number, zeroed = false): Buffer {
    const isPooled = byteLength >= POOLED_BYTES && this.#capacity > 0;
    const recycled = isPooled ? this.recycler.allocate(byteLength, zeroed) : undefined;
    if (recycled !== undefined) return recycled;
    const reused = isPooled ? this.#reuse(byteLength) : undefined;
    if (zeroed) reused?.fill(0);
    const frame = reused ?? this.#fresh(byteLength, zeroed, isPooled);
    lend(frame.buffer as ArrayBuffer, this);
    return frame;
  }

  /** For a buffer that a link allocated by itself. That link would never take one from the pool. */
  adopt(buffer: ArrayBuffer): Lease {
    if (this.#capacity > 0) raiseMmapThreshold(buffer.byteLength);
    return lend(buffer, DETACHING);
  }

  /** Detaches `buffer` and keeps its memory for a later frame. */
  recycle(buffer: ArrayBuffer): void {
    // One that its holder has transferred elsewhere is empty.
    if (buffer.byteLength < POOLED_BYTES) return;
    const memory = detach(buffer);
    if (memory === buffer || memory.byteLength > this.#capacity) return;
    this.#free.push(memory);
    this.#freeBytes += memory.byteLength;
    while (this.#freeBytes > this.#capacity || this.#free.length > MAX_FREE_BUFFERS) this.#take(0);
    this.#usedSinceTrim = true;
    this.#trimTimer ??= setInterval(() => this.#trim(), IDLE_TRIM_MS).unref();
  }

  /** Only an exact fit serves, since programs take an array's `buffer` for the array. */
  #reuse(byteLength: number): Buffer | undefined {
    // Newest first: it is the most likely to be in the processor's cache.
    const index = this.#free.findLastIndex((memory) => memory.byteLength === byteLength);
    return index < 0 ? undefined : Buffer.from(this.#take(index));
  }

  #fresh(byteLength: number, zeroed: boolean, isPooled: boolean): Buffer {
    if (isPooled) {
      this.#makeWayFor(byteLength);
      raiseMmapThreshold(byteLength);
    }
    try {
      return allocateFresh(byteLength, zeroed);
    } catch (error) {
      if (this.#free.length === 0) throw error;
      // An allocation collects garbage before it gives up, and so frees these.
      this.#empty();
      return allocateFresh(byteLength, zeroed);
    }
  }

  /**
   * No free buffer fitted. The oldest go, byte for byte, so that the pool does not grow when sizes
   * keep changing. Twice the size that was asked for may stay, for a program that alternates sizes.
   */
  #makeWayFor(byteLength: number): void {
    const kept = Math.max(UNMATCHED_BYTES, 2 * byteLength);
    let allowance = (this.#missedBytes += byteLength);
    while (this.#freeBytes > kept && this.#free[0]!.byteLength <= allowance) {
      allowance -= this.#take(0).byteLength;
    }
    this.#missedBytes = this.#freeBytes > kept ? allowance : 0;
  }

  #take(index: number): ArrayBuffer {
    const memory = this.#free.splice(index, 1)[0]!;
    this.#freeBytes -= memory.byteLength;
    return memory;
  }

  #trim(): void {
    if (!this.#usedSinceTrim) this.#empty();
    this.#usedSinceTrim = false;
  }

  #empty(): void {
    clearInterval(this.#trimTimer);
    this.#trimTimer = undefined;
    this.#free = [];
    this.#freeBytes = 0;
  }
}

const ALLOCATE_OPTIONS = { zero: RULES.flag };

/** `comm.allocate`: from the link's memory while that lasts, and otherwise from the pool. */
export function allocateForProgram(
  byteLength: number,
  options: AllocateOptions | undefined,
  memory: LinkMemory | undefined,
  pool: BufferPool,
): ArrayBuffer {
  if (!Number.isSafeInteger(byteLength) || byteLength < 0) {
    throw new CommError("ERR_BAD_ARGUMENT", "allocate() takes a whole number of bytes, from 0 up.");
  }
  if (options !== undefined) checkOptions("allocate()", options, ALLOCATE_OPTIONS);
  const zero = options?.zero ?? true;
  const shared = memory && allocateFrom(memory, byteLength, zero);
  const buffer = shared ?? (pool.allocate(byteLength, zero).buffer as ArrayBuffer);
  (shared === undefined ? leaseOf(buffer)! : lend(shared, memory!)).fromAllocate = true;
  return buffer;
}

/** A copy of `bytes` in a link's memory, on lease. Nothing if that memory is used up. */
export function copyToLink(
  bytes: Uint8Array,
  memory: LinkMemory | undefined,
): Uint8Array | undefined {
  const buffer = memory?.allocate(bytes.length);
  if (memory === undefined || buffer === undefined) return undefined;
  lend(buffer, memory);
  if (memory.fill === undefined) new Uint8Array(buffer).set(bytes);
  else memory.fill(buffer, bytes);
  return new Uint8Array(buffer);
}
