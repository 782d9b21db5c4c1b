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

export interface Lender {
  readonly v8Buffers: boolean;
  /** Ends the hold of a lease whose buffer is gone. */
  end(lease: Lease): void;
}

/** One ArrayBuffer's hold on a range of shared memory. */
export interface Lease {
  id: number;
  readonly lender: Lender;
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

/** Leads from a buffer to its lease, at a small part of the cost of a WeakMap. */
class Stamp extends Stampable {
  readonly #lease: Lease;

  constructor(buffer: ArrayBuffer, lease: Lease) {
    super(buffer);
    this.#lease = lease;
  }

  static read(buffer: object): Lease | undefined {
    return #lease in buffer ? buffer.#lease : undefined;
  }
}

/** Makes and detaches a thread's buffers, and notices those that the program has forgotten. */
export class Leases {
  readonly #native: Native;
  /** Null keeps the id of a detached buffer until the addon has reported that it is gone. */
  readonly #open = new Slots<Lease | null>();
  #uncountedBytes = 0;
  #reportedBytes = 0;

  constructor({ native, handlers, inbox }: Runtime) {
    this.#native = native;
    handlers.set(native.collectorId, (byteLength) => {
      for (const id of new Uint32Array(inbox.buffer, 0, byteLength / 4)) this.#onCollected(id);
    });
  }

  /** Gives the lease a new id, and its buffer. */
  open(lease: Lease): ArrayBuffer {
    const { region, offset, byteLength } = lease;
    const kind = kindOf(lease);
    lease.id = this.#open.nextId;
    const buffer = this.#native.makeBuffer(kind, lease.id, region, offset, byteLength);
    this.#open.add(lease);
    new Stamp(buffer, lease);
    // V8 hears only of growth beyond the earlier peak. So a program that releases its messages
    // causes no collection, and one that forgets them still does.
    if (kind === BUFFER.v8Uncounted && (this.#uncountedBytes += byteLength) > this.#reportedBytes) {
      this.resetPressure();
    }
    return buffer;
  }

  /** If the program has transferred a buffer, or forbidden that, its lease ends at a collection. */
  leaseOf(buffer: ArrayBufferLike, lender: Lender): Lease | undefined {
    const lease = Stamp.read(buffer);
    if (lease?.lender !== lender || buffer.byteLength === 0) return undefined;
    // Node-API puts the mark on all its own buffers, in a way that lets them be detached.
    return lender.v8Buffers && isMarkedAsUntransferable?.(buffer) ? undefined : lease;
  }

  detach(lease: Lease, buffer: ArrayBuffer): void {
    const isGone = this.#native.detach(buffer, lease.id);
    this.#forget(lease);
    // The id that was just freed is the next to be given.
    if (!isGone) this.#open.add(null);
  }

  heldFrom(lender: Lender): Lease[] {
    return this.#open.values().filter((lease): lease is Lease => lease?.lender === lender);
  }

  /** Tells V8 exactly how much is held now. */
  resetPressure(): void {
    const held = Math.min(this.#uncountedBytes, MAX_REPORTED_BYTES);
    if (held !== this.#reportedBytes) this.#native.adjustExternalMemory(held - this.#reportedBytes);
    this.#reportedBytes = held;
  }

  #onCollected(id: number): void {
    const lease = this.#open.get(id);
    if (!lease) return this.#open.remove(id);
    this.#forget(lease);
    lease.lender.end(lease);
    this.resetPressure();
  }

  #forget(lease: Lease): void {
    this.#open.remove(lease.id);
    if (kindOf(lease) === BUFFER.v8Uncounted) this.#uncountedBytes -= lease.byteLength;
  }
}

function kindOf({ lender, byteLength }: Lease): number {
  if (!lender.v8Buffers) return BUFFER.nodeApi;
  return byteLength < UNCOUNTED_BYTES ? BUFFER.v8Counted : BUFFER.v8Uncounted;
}
