import * as threads from "node:worker_threads";
import { BUFFER, type Id, type Native } from "./addon.ts";
import type { Block } from "./arena.ts";
import type { Runtime } from "./runtime.ts";
import { Slots } from "./slots.ts";
import type { Reference } from "./wire.ts";

/** V8 frees shorter buffers in its minor collections, if it is left to count them itself. */
const UNCOUNTED_BYTES = 2 ** 20;
/** Some versions of V8 abort when the count of external memory moves by 32 GiB at once. */
const MAX_REPORTED_BYTES = 16 * 2 ** 30;

/** Node 20 has no such function, and can detach a marked buffer. Later ones abort the process. */
const { isMarkedAsUntransferable } = threads as {
  isMarkedAsUntransferable?: (it: object) => boolean;
};

export interface SpanOwner {
  readonly v8Buffers: boolean;
  /** Frees a span whose buffer is gone. */
  end(span: Span): void;
}

/** The range of shared memory that one ArrayBuffer shows, and keeps from being reused. */
export interface Span {
  id: number;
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
  #uncountedBytes = 0;
  #reportedBytes = 0;

  constructor({ native, handlers, readBuffer }: Runtime) {
    this.#native = native;
    handlers.set(native.collectorId, (byteLength) => {
      for (const id of new Uint32Array(readBuffer.buffer, 0, byteLength / 4)) this.#onCollected(id);
    });
  }

  /** Gives the span a new id, and its buffer. */
  open(span: Span): ArrayBuffer {
    const { region, offset, byteLength } = span;
    const kind = kindOf(span);
    span.id = this.#open.nextId;
    const buffer = this.#native.makeBuffer(kind, span.id, region, offset, byteLength);
    this.#open.add(span);
    new Stamp(buffer, span);
    // V8 hears only of growth beyond the earlier peak. So a program that releases its messages
    // causes no collection, and one that forgets them still does.
    if (kind === BUFFER.v8Uncounted && (this.#uncountedBytes += byteLength) > this.#reportedBytes) {
      this.resetPressure();
    }
    return buffer;
  }

  /** If the program has transferred a buffer, or forbidden that, its span ends at a collection. */
  spanOf(buffer: ArrayBufferLike, owner: SpanOwner): Span | undefined {
    const span = Stamp.read(buffer);
    if (span?.owner !== owner || buffer.byteLength === 0) return undefined;
    // Node-API puts the mark on all its own buffers, in a way that lets them be detached.
    return owner.v8Buffers && isMarkedAsUntransferable?.(buffer) ? undefined : span;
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

  /** Tells V8 exactly how much is held now. */
  resetPressure(): void {
    const held = Math.min(this.#uncountedBytes, MAX_REPORTED_BYTES);
    if (held !== this.#reportedBytes) this.#native.adjustExternalMemory(held - this.#reportedBytes);
    this.#reportedBytes = held;
  }

  #onCollected(id: number): void {
    const span = this.#open.get(id);
    if (!span) return this.#open.remove(id);
    this.#forget(span);
    span.owner.end(span);
    this.resetPressure();
  }

  #forget(span: Span): void {
    this.#open.remove(span.id);
    if (kindOf(span) === BUFFER.v8Uncounted) this.#uncountedBytes -= span.byteLength;
  }
}

function kindOf({ owner, byteLength }: Span): number {
  if (!owner.v8Buffers) return BUFFER.nodeApi;
  return byteLength < UNCOUNTED_BYTES ? BUFFER.v8Counted : BUFFER.v8Uncounted;
}
