import * as threads from "node:worker_threads";
import type { Id, Native } from "./addon.ts";
import type { Block } from "./arena.ts";
import { Collections } from "./collections.ts";
import type { Runtime } from "./runtime.ts";
import { Slots } from "./slots.ts";
import type { Reference } from "./wire.ts";

/** Node 20 has no such function, and can detach a marked buffer. Later ones abort the process. */
const { isMarkedAsUntransferable } = threads as {
  isMarkedAsUntransferable?: (it: object) => boolean;
};

export interface SpanOwner {
  readonly v8Buffers: boolean;
  /**
   * Its buffers are made while the program still holds the previous message. A collection after each
   * would find that one alive a second time and make it old, so they get theirs beforehand.
   */
  readonly collectsFirst?: boolean;
  /** Frees a span whose buffer is gone. */
  end(span: Span): void;
}

/** The range of shared memory that one ArrayBuffer shows, and keeps from being reused. */
export interface Span {
  id: number;
  /** What `Collections` gave for its buffer. */
  bornAt: number;
  readonly owner: SpanOwner;
  readonly region: Id;
  /** A block of this end's arena, or the number of one of the peer's. */
  readonly block: Block | number;
  readonly offset: number;
  readonly byteLength: number;
  /** The frames that a message is giving away from it. */
  given: Reference[] | undefined;
}

/** A constructor that returns its argument lets a subclass put private fields on any object. */
class Stampable {
  constructor(target: object) {
    return target;
  }
}

/** Leads from a buffer to its span, at a small part of the cost of a WeakMap. */
class Stamp extends Stampable {
  readonly #span: Span;

  constructor(buffer: ArrayBuffer, span: Span) {
    super(buffer);
    this.#span = span;
  }

  static read(buffer: object): Span | undefined {
    return #span in buffer ? buffer.#span : undefined;
  }
}

/** Makes and detaches a thread's buffers, and notices those that the program has forgotten. */
export class Spans {
  readonly #native: Native;
  /** Null keeps the id of a detached buffer until the addon has reported that it is gone. */
  readonly #open = new Slots<Span | null>();
  readonly #collections: Collections;

  constructor({ native, handlers, readBuffer }: Runtime) {
    this.#native = native;
    this.#collections = new Collections(native);
    handlers.set(native.collectorId, (byteLength) => {
      for (const id of new Uint32Array(readBuffer.buffer, 0, byteLength / 4)) this.#onCollected(id);
    });
  }

  /** A buffer over a range of a region. `owner.end` is called once it is gone. */
  lend(
    owner: SpanOwner,
    region: Id,
    block: Span["block"],
    offset: number,
    byteLength: number,
  ): ArrayBuffer {
    const span = { id: 0, bornAt: 0, owner, region, block, offset, byteLength, given: undefined };
    return this.#bufferOf(span);
  }

  /** These two are `LinkMemory`'s, given what `spanOf` found. */
  recycle(buffer: ArrayBuffer, span: Span | undefined): void {
    if (span === undefined) return;
    this.detach(span, buffer);
    span.owner.end(span);
  }

  move(buffer: ArrayBuffer, span: Span | undefined): ArrayBuffer {
    if (span === undefined) return buffer;
    this.detach(span, buffer);
    return this.#bufferOf(span);
  }

  /** If the program has transferred a buffer, or forbidden that, its span ends at a collection. */
  spanOf(buffer: ArrayBufferLike, owner: SpanOwner): Span | undefined {
    const span = Stamp.read(buffer);
    if (span?.owner !== owner || buffer.byteLength === 0) return undefined;
    // Node-API puts the mark on all its own buffers, in a way that lets them be detached.
    return owner.v8Buffers && isMarkedAsUntransferable?.(buffer) ? undefined : span;
  }

  /** As `spanOf`, whoever owns it. */
  find(buffer: ArrayBufferLike): Span | undefined {
    const span = Stamp.read(buffer);
    return span && this.spanOf(buffer, span.owner);
  }

  /** Copies on several threads, which `set` does not. */
  fill(buffer: ArrayBuffer, bytes: Uint8Array): void {
    const { region, offset } = Stamp.read(buffer)!;
    this.#native.copyIn(region, offset, bytes);
  }

  detach(span: Span, buffer: ArrayBuffer): void {
    const isGone = this.#native.detach(buffer, span.id);
    this.#forget(span);
    // The id that was just freed is the next to be given.
    if (!isGone) this.#open.add(null);
  }

  heldFrom(owner: SpanOwner): Span[] {
    return this.#open.values().filter((span): span is Span => span?.owner === owner);
  }

  /** Gives the span a new id too. */
  #bufferOf(span: Span): ArrayBuffer {
    const { owner, region, offset, byteLength } = span;
    if (owner.collectsFirst === true) this.#collections.collectNowIfDue();
    span.id = this.#open.nextId;
    const buffer = this.#native.makeBuffer(owner.v8Buffers, span.id, region, offset, byteLength);
    this.#open.add(span);
    new Stamp(buffer, span);
    if (!owner.v8Buffers) return buffer;
    span.bornAt = this.#collections.add(byteLength);
    if (owner.collectsFirst !== true) this.#collections.collectSoonIfDue();
    return buffer;
  }

  #onCollected(id: number): void {
    const span = this.#open.get(id);
    if (!span) return this.#open.remove(id);
    this.#forget(span);
    span.owner.end(span);
  }

  #forget(span: Span): void {
    this.#open.remove(span.id);
    if (span.owner.v8Buffers) this.#collections.remove(span.byteLength, span.bornAt);
  }
}
