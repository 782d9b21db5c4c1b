import { clearTimeout, setTimeout } from "node:timers";
import type { Id, Native } from "./addon.ts";
import { Slots } from "./slots.ts";

const BLOCK_ALIGNMENT = 4096;
const MAX_DELAY_MS = 2 ** 31 - 1;

interface Range {
  start: number;
  end: number;
}

export interface Block extends Readonly<Range> {
  readonly id: number;
  /** How many of its first bytes an earlier block may have written. The rest are zeros. */
  readonly usedBytes: number;
  /** How many buffers here, and how many at the peer, have some of the block. */
  localHolds: number;
  peerHolds: number;
}

/**
 * Hands out blocks of this end's region. It takes the lowest range that fits, so that a steady
 * exchange reuses the same pages and the top of the arena falls idle.
 */
export class Arena {
  readonly #native: Native;
  readonly #region: Id;
  readonly #keepIdleMs: number;
  readonly #blocks = new Slots<Block>();
  /** In order of address, and never adjacent. */
  readonly #free: Range[];
  /** Pages below this have been populated. */
  #populatedEnd = 0;
  /** No block has ever reached beyond this. */
  #usedEnd = 0;
  /** The end of the highest block that was taken or freed since the last trim. */
  #recentEnd = 0;
  #trimTimer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(native: Native, region: Id, start: number, keepIdleMs: number) {
    this.#native = native;
    this.#region = region;
    this.#keepIdleMs = Math.min(keepIdleMs, MAX_DELAY_MS);
    this.#free = [{ start, end: native.regionSize(region) }];
  }

  /** A block with one local hold, or nothing if no free range that starts by `lastStart` is long enough. */
  take(byteLength: number, lastStart = Infinity): Block | undefined {
    const size = Math.ceil(byteLength / BLOCK_ALIGNMENT) * BLOCK_ALIGNMENT;
    const index = this.#free.findIndex(({ start, end }) => end - start >= size);
    const range = this.#free[index];
    if (range === undefined || range.start > lastStart) return undefined;
    const { start } = range;
    const id = this.#blocks.nextId;
    const usedBytes = Math.max(0, this.#usedEnd - start);
    const block = { id, usedBytes, start, end: start + size, localHolds: 1, peerHolds: 0 };
    if ((range.start = block.end) === range.end) this.#free.splice(index, 1);
    this.#blocks.add(block);
    this.#usedEnd = Math.max(this.#usedEnd, block.end);
    this.#recentEnd = Math.max(this.#recentEnd, block.end);
    return block;
  }

  /** Gets pages for a part of a block: one call is quicker than faults, and can fail cleanly. */
  populate(offset: number, byteLength: number): boolean {
    const end = offset + byteLength;
    if (end <= this.#populatedEnd) return true;
    const start = Math.max(offset, this.#populatedEnd);
    if (!this.#native.populate(this.#region, start, end - start)) return false;
    this.#populatedEnd = end;
    return true;
  }

  /** The block with this number, if the peer holds it. */
  heldByPeer(id: number): Block | undefined {
    const block = this.#blocks.get(id);
    return block !== undefined && block.peerHolds > 0 ? block : undefined;
  }

  drop(block: Block, holder: "localHolds" | "peerHolds"): void {
    block[holder] -= 1;
    if (block.localHolds + block.peerHolds > 0) return;
    this.#blocks.remove(block.id);
    if (this.#closed) return this.#discard(block.start, block.end);
    this.#addFree(block);
    this.#recentEnd = Math.max(this.#recentEnd, block.end);
    this.#scheduleTrim();
  }

  /** Nothing more is taken, so pages go back as soon as nobody holds them. */
  close(peerDied: boolean): void {
    this.#closed = true;
    clearTimeout(this.#trimTimer);
    this.#discardFreeFrom(0);
    this.#free.length = 0;
    for (const block of peerDied ? this.#blocks.values() : []) {
      while (block.peerHolds > 0) this.drop(block, "peerHolds");
    }
  }

  #addFree({ start, end }: Range): void {
    const free = this.#free;
    const found = free.findIndex((range) => range.start >= end);
    const index = found < 0 ? free.length : found;
    const before = index > 0 && free[index - 1]!.end === start ? free[index - 1] : undefined;
    const after = free[index]?.start === end ? free[index] : undefined;
    if (before !== undefined) {
      before.end = after?.end ?? end;
      if (after !== undefined) free.splice(index, 1);
    } else if (after !== undefined) after.start = start;
    else free.splice(index, 0, { start, end });
  }

  #scheduleTrim(): void {
    this.#trimTimer ??= setTimeout(() => this.#trim(), this.#keepIdleMs).unref();
  }

  /** Gives back the free pages that the last period did not need. */
  #trim(): void {
    const needed = this.#recentEnd;
    this.#recentEnd = 0;
    this.#trimTimer = undefined;
    this.#discardFreeFrom(needed);
    this.#populatedEnd = Math.min(this.#populatedEnd, needed);
    if (needed > 0) this.#scheduleTrim();
  }

  #discardFreeFrom(offset: number): void {
    for (const { start, end } of this.#free) this.#discard(Math.max(start, offset), end);
  }

  #discard(start: number, end: number): void {
    if (start < end) this.#native.discard(this.#region, start, end - start);
  }
}
