import { processState } from "../process-state.ts";
import { allocateFresh, keepCollectedMemory } from "./fresh.ts";

/** Below this, a fresh allocation is cheaper than detaching and reusing one. */
export const POOLED_BYTES = 64 * 1024;
/** A frame may take a free buffer up to this many times its size. */
const MAX_SLACK = 1.25;
const MAX_FREE_BUFFERS = 1024;
const IDLE_TRIM_MS = 10_000;

/** A pooled buffer that a message holds. */
interface Loan {
  readonly pool: { recycle(buffer: ArrayBuffer): void };
  /** Writes that are still reading the buffer. */
  pins: number;
  released: boolean;
}

const loans = processState("loans.v1", () => new WeakMap<ArrayBufferLike, Loan>());
const poolsByCapacity = new Map<number, BufferPool>();

/** Reuses receive buffers: the first touch of fresh memory costs more than the transfer does. */
export class BufferPool {
  readonly #capacity: number;
  /** Oldest first. */
  #free: ArrayBuffer[] = [];
  #freeBytes = 0;
  #usedSinceTrim = false;
  #trimTimer: NodeJS.Timeout | undefined;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  static shared(capacity: number): BufferPool {
    let pool = poolsByCapacity.get(capacity);
    if (pool === undefined) poolsByCapacity.set(capacity, (pool = new BufferPool(capacity)));
    return pool;
  }

  /** Uninitialised bytes at the start of an ArrayBuffer that nothing else views. */
  allocate(byteLength: number): Buffer {
    if (byteLength < POOLED_BYTES) return Buffer.allocUnsafeSlow(byteLength);
    let frame = this.#reuse(byteLength);
    if (frame === undefined) {
      if (this.#capacity > 0) keepCollectedMemory(byteLength);
      frame = allocateFresh(byteLength);
    }
    loans.set(frame.buffer, { pool: this, pins: 0, released: false });
    return frame;
  }

  /** Detaches `buffer` and keeps its memory for a later frame. */
  recycle(buffer: ArrayBuffer): void {
    // Its holder may have transferred it elsewhere.
    if (buffer.byteLength === 0) return;
    const memory = detach(buffer);
    if (memory.byteLength > this.#capacity) return;
    this.#free.push(memory);
    this.#freeBytes += memory.byteLength;
    while (this.#freeBytes > this.#capacity || this.#free.length > MAX_FREE_BUFFERS) this.#take(0);
    this.#usedSinceTrim = true;
    this.#trimTimer ??= setInterval(() => this.#trim(), IDLE_TRIM_MS).unref();
  }

  #reuse(byteLength: number): Buffer | undefined {
    // Newest first: it is the most likely to be in the processor's cache.
    const index = this.#free.findLastIndex(
      (memory) => memory.byteLength >= byteLength && memory.byteLength <= byteLength * MAX_SLACK,
    );
    if (index < 0) return undefined;
    const memory = this.#take(index);
    // Nothing of an earlier message may show beyond the frame.
    if (memory.byteLength > byteLength) new Uint8Array(memory, byteLength).fill(0);
    return Buffer.from(memory, 0, byteLength);
  }

  #take(index: number): ArrayBuffer {
    const memory = this.#free.splice(index, 1)[0]!;
    this.#freeBytes -= memory.byteLength;
    return memory;
  }

  #trim(): void {
    if (this.#usedSinceTrim) {
      this.#usedSinceTrim = false;
      return;
    }
    clearInterval(this.#trimTimer);
    this.#trimTimer = undefined;
    this.#free = [];
    this.#freeBytes = 0;
  }
}

/** Returns a pooled buffer, at once or when the last write that reads it is done. */
export function returnLoan(buffer: ArrayBufferLike): void {
  const loan = loans.get(buffer);
  if (loan === undefined) return;
  loan.released = true;
  if (loan.pins > 0) return;
  loans.delete(buffer);
  loan.pool.recycle(buffer as ArrayBuffer);
}

/** Keeps a buffer out of the pool while a write reads it. Call the result when it is done. */
export function pinLoan(buffer: ArrayBufferLike): (() => void) | undefined {
  const loan = loans.get(buffer);
  if (loan === undefined) return undefined;
  loan.pins += 1;
  return () => {
    loan.pins -= 1;
    if (loan.released) returnLoan(buffer);
  };
}

function detach(buffer: ArrayBuffer & { transfer?: () => ArrayBuffer }): ArrayBuffer {
  // Node 20 has no ArrayBuffer.prototype.transfer.
  return buffer.transfer?.() ?? structuredClone(buffer, { transfer: [buffer] });
}
