// Large buffers for the other transports. V8 counts each ArrayBuffer that it allocates, and in a real
// program starts a full collection every few MiB of them. Malloc then gives their pages back, and the
// next message faults them in again. These buffers are not counted, and their pages stay warm.
import type { LinkMemory } from "@commyard/core/backend";
import type { Id, Native } from "./addon.ts";
import { Arena, type Block } from "./arena.ts";
import type { Span, SpanOwner, Spans } from "./spans.ts";
import { MAX_ARENA_BYTES } from "./wire.ts";

const KEEP_IDLE_MS = 5000;
/** It bounds the garbage, also of buffers that move to a thread which never collects them. */
const USED_BYTES = 256 * 2 ** 20;
/** Three are in turn filled, held and collected. Two more may be old, and wait for a full collection. */
const FEWEST_BLOCKS = 5;

/** The main thread's arena that no peer maps. */
export class PrivateMemory implements LinkMemory, SpanOwner {
  readonly v8Buffers = true;
  readonly collectsFirst = true;
  readonly #spans: Spans;
  readonly #region: Id;
  readonly #arena: Arena;

  constructor(native: Native, spans: Spans, capacity: number) {
    this.#spans = spans;
    this.#region = native.createPrivateRegion(Math.min(capacity, MAX_ARENA_BYTES));
    this.#arena = new Arena(native, this.#region, 0, KEEP_IDLE_MS);
  }

  /** Pages come as they are written, since a frame's length is only the peer's claim until then. */
  allocate(byteLength: number, zero = false): ArrayBuffer | undefined {
    const lastStart = Math.max(USED_BYTES, FEWEST_BLOCKS * byteLength) - byteLength / 2;
    const block = this.#arena.take(byteLength, lastStart);
    if (block === undefined) return undefined;
    const buffer = this.#spans.lend(this, this.#region, block, block.start, byteLength);
    if (zero) new Uint8Array(buffer).fill(0, 0, block.usedBytes);
    return buffer;
  }

  allocateZeroed(byteLength: number): ArrayBuffer | undefined {
    return this.allocate(byteLength, true);
  }

  recycle(buffer: ArrayBuffer): void {
    this.#spans.recycle(buffer, this.#spans.spanOf(buffer, this));
  }

  move(buffer: ArrayBuffer): ArrayBuffer {
    return this.#spans.move(buffer, this.#spans.spanOf(buffer, this));
  }

  end({ block }: Span): void {
    this.#arena.drop(block as Block, "localHolds");
  }
}
