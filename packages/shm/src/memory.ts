import type { Frame, LinkMemory } from "@commyard/core/backend";
import { leaseOf } from "@commyard/core/internal";
import type { Id, Native } from "./addon.ts";
import { Arena, type Block } from "./arena.ts";
import type { Span, Spans, SpanOwner } from "./spans.ts";
import type { Settings } from "./settings.ts";
import {
  FRAME_ALIGNMENT,
  LENT_BYTES,
  PLACE,
  type Reference,
  REGION_HEADER_BYTES,
  RING_BYTES,
  violation,
} from "./wire.ts";

/** A frame on its way out: its own bytes, or where the peer will find them. */
export type Part = Frame | Reference;

/** The event loop gets a turn after each piece of a long copy. */
const COPY_PIECE_BYTES = 32 * 2 ** 20;

/** One comm's shared memory: who holds which block, and the buffers over them. It may outlive the link. */
export class SharedMemory implements LinkMemory, SpanOwner {
  readonly v8Buffers: boolean;
  readonly #native: Native;
  readonly #spans: Spans;
  readonly #keepIdleMs: number;
  readonly #releaseToPeer: (block: number) => void;
  #arena: Arena | undefined;
  #ownRegion: Id = 0;
  #peerRegion: Id = 0;
  #peerBytes = 0;
  /** The link's, and one for each span. The regions are dropped with the last. */
  #users = 1;
  #closed = false;

  constructor(
    native: Native,
    spans: Spans,
    settings: Settings,
    releaseToPeer: (block: number) => void,
  ) {
    this.#native = native;
    this.#spans = spans;
    this.v8Buffers = settings.v8Buffers && native.v8Buffers;
    this.#keepIdleMs = settings.keepIdle;
    this.#releaseToPeer = releaseToPeer;
  }

  /** Until this is called, no frame is in shared memory. */
  attach(ownRegion: Id, peerRegion: Id): void {
    this.#ownRegion = ownRegion;
    this.#peerRegion = peerRegion;
    this.#peerBytes = this.#native.regionSize(peerRegion);
    const start = REGION_HEADER_BYTES + RING_BYTES;
    this.#arena = new Arena(this.#native, ownRegion, start, this.#keepIdleMs);
  }

  allocate(byteLength: number, zero = false): ArrayBuffer | undefined {
    if (!this.lends(byteLength)) return undefined;
    const block = this.#arena?.take(byteLength);
    if (block === undefined || !this.#populate(block, block.start, byteLength)) return undefined;
    const buffer = this.#lend(this.#ownRegion, block, block.start, byteLength);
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

  /** Whether a frame of this size gets a buffer over shared memory. */
  lends(byteLength: number): boolean {
    return byteLength >= LENT_BYTES && this.#native.externalBuffers;
  }

  /**
   * Replaces the parts that lie in this memory with references, and detaches their buffers. The
   * caller ends the spans after the message is written, since the peer checks that they are held.
   */
  giveAway(parts: Part[]): Span[] {
    const spans: Span[] = [];
    const buffers: ArrayBuffer[] = [];
    for (let index = 1; index < parts.length; index++) {
      const frame = parts[index];
      if (!ArrayBuffer.isView(frame)) continue;
      const span = this.#spans.spanOf(frame.buffer, this);
      if (span === undefined || leaseOf(frame.buffer)?.isKept === true) continue;
      if (span.given === undefined) {
        spans.push(span);
        buffers.push(frame.buffer as ArrayBuffer);
      }
      // A view that cannot go by reference must outlast its buffer.
      parts[index] = referTo(frame, span) ?? new Uint8Array(frame);
    }
    spans.forEach((span, index) => this.#spans.detach(span, buffers[index]!));
    return spans;
  }

  /** A reference to a frame of this memory that its call keeps. The write holds its span. */
  referToKept(frame: Uint8Array): Reference | undefined {
    const span = this.#spans.spanOf(frame.buffer, this);
    return span && leaseOf(frame.buffer)?.isKept === true ? referTo(frame, span) : undefined;
  }

  /** Copies a frame to a block that the peer then holds, and yields between pieces. */
  *copyIn(frame: Uint8Array): Generator<void, Reference | undefined> {
    const { byteLength } = frame;
    const block = this.#arena?.take(byteLength);
    if (block === undefined) return undefined;
    for (let done = 0; done < byteLength; done += COPY_PIECE_BYTES) {
      if (done > 0) yield;
      const whole = byteLength <= COPY_PIECE_BYTES;
      const piece = whole ? frame : frame.subarray(done, done + COPY_PIECE_BYTES);
      if (!this.#populate(block, block.start + done, piece.length)) return undefined;
      this.#native.copyIn(this.#ownRegion, block.start + done, piece);
    }
    block.localHolds = 0;
    block.peerHolds = 1;
    return { place: PLACE.sender, block: block.id, offset: block.start, byteLength };
  }

  /** A buffer over a frame that the peer sent by reference. */
  borrow(reference: Reference): ArrayBuffer {
    const ownBlock = this.#check(reference);
    const { block, offset, byteLength } = reference;
    if (ownBlock === undefined) return this.#lend(this.#peerRegion, block, offset, byteLength);
    ownBlock.localHolds += 1;
    return this.#lend(this.#ownRegion, ownBlock, offset, byteLength);
  }

  /** As `borrow`, for a frame that this memory does not lend. */
  copyOut(reference: Reference, frame: Uint8Array): void {
    const own = this.#check(reference) !== undefined;
    this.#native.copyOut(own ? this.#ownRegion : this.#peerRegion, reference.offset, frame);
    if (!own) this.#releaseToPeer(reference.block);
  }

  releasedByPeer(id: number): void {
    const block = this.#arena?.heldByPeer(id);
    if (block === undefined) throw violation(`it released block ${id}, which it does not hold`);
    this.#arena!.drop(block, "peerHolds");
  }

  end({ block, offset, byteLength }: Span): void {
    if (typeof block !== "number") this.#arena!.drop(block, "localHolds");
    else if (!this.#closed) this.#releaseToPeer(block);
    // The owner will never hear of this, and so will never free the pages.
    else this.#native.discard(this.#peerRegion, offset, byteLength);
    this.#leave();
  }

  /** The link has ended. Buffers stay valid, and every page that nobody holds goes back. */
  close(peerDied: boolean): void {
    this.#closed = true;
    this.#arena?.close(peerDied);
    if (peerDied && this.#arena !== undefined && this.#users > 1) this.#discardDeadPeersPages();
    this.#leave();
  }

  /** Throws unless the peer may name this range. Gives the block if it is in this end's arena. */
  #check({ place, block: id, offset, byteLength }: Reference): Block | undefined {
    const block = place === PLACE.receiver ? this.#arena?.heldByPeer(id) : undefined;
    const start = block?.start ?? REGION_HEADER_BYTES;
    const end = block?.end ?? (place === PLACE.sender ? this.#peerBytes : 0);
    if (offset < start || offset + byteLength > end || offset % FRAME_ALIGNMENT !== 0) {
      throw violation(`it has no right to send ${byteLength} bytes at offset ${offset}`);
    }
    return block;
  }

  /** Frees the block if the system has no pages for it. */
  #populate(block: Block, offset: number, byteLength: number): boolean {
    const populated = this.#arena!.populate(offset, byteLength);
    if (!populated) this.#arena!.drop(block, "localHolds");
    return populated;
  }

  #lend(region: Id, block: Block | number, offset: number, byteLength: number): ArrayBuffer {
    const buffer = this.#spans.lend(this, region, block, offset, byteLength);
    this.#users += 1;
    return buffer;
  }

  /** One kept message must not keep all that a dead process had. */
  #discardDeadPeersPages(): void {
    const region = this.#peerRegion;
    const kept = this.#spans.heldFrom(this).filter((span) => span.region === region);
    kept.sort((first, second) => first.offset - second.offset);
    let start = 0;
    for (const { offset, byteLength } of [...kept, { offset: this.#peerBytes, byteLength: 0 }]) {
      if (start < offset) this.#native.discard(region, start, offset - start);
      start = Math.max(start, offset + byteLength);
    }
  }

  #leave(): void {
    if (--this.#users > 0) return;
    this.#native.dropRegion(this.#ownRegion);
    this.#native.dropRegion(this.#peerRegion);
  }
}

/** Gives nothing unless the frame has its bytes to itself, as it does on every other backend. */
function referTo({ byteOffset, byteLength }: Uint8Array, span: Span): Reference | undefined {
  const { block } = span;
  const given = (span.given ??= []);
  const offset = span.offset + byteOffset;
  if (byteLength < LENT_BYTES || offset % FRAME_ALIGNMENT !== 0) return undefined;
  for (const other of given) {
    if (other.offset < offset + byteLength && offset < other.offset + other.byteLength) {
      return undefined;
    }
  }
  const isOwn = typeof block !== "number";
  if (isOwn) block.peerHolds += 1;
  const place = isOwn ? PLACE.sender : PLACE.receiver;
  const reference = { place, block: isOwn ? block.id : block, offset, byteLength };
  given.push(reference);
  return reference;
}
