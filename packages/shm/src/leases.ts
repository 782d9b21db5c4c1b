import { BUFFER, type Id, type Native } from "./addon.ts";
import type { Block } from "./arena.ts";
import type { Runtime } from "./runtime.ts";

/** V8 frees shorter buffers in its minor collections, if it is left to count them itself. */
const UNCOUNTED_BYTES = 2 ** 20;
/** Numbers below this are V8's small integers everywhere. */
const ID_LIMIT = 2 ** 30;
/** Some versions of V8 abort when the count of external memory moves by 32 GiB at once. */
const MAX_REPORTED_BYTES = 16 * 2 ** 30;

export interface Lender {
  readonly v8Buffers: boolean;
  /** The garbage collector took the lease's buffer. */
  collected(lease: Lease): void;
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
}

/** Makes and detaches a thread's buffers, and notices those that the program has forgotten. */
export class Leases {
  readonly #native: Native;
  readonly #open = new Map<number, Lease>();
  #lastId = 0;
  #uncountedBytes = 0;
  #reportedBytes = 0;

  constructor({ native, handlers, inbox }: Runtime) {
    this.#native = native;
    handlers.set(native.collectorId, (byteLength) => {
      for (const id of new Uint32Array(inbox.buffer, 0, byteLength / 4)) {
        const lease = this.#open.get(id);
        if (lease === undefined) continue;
        this.#forget(lease);
        lease.lender.collected(lease);
        this.resetPressure();
      }
    });
  }

  /** Gives the lease a new id, and its buffer. */
  open(lease: Lease): ArrayBuffer {
    do lease.id = this.#lastId = (this.#lastId % ID_LIMIT) + 1;
    while (this.#open.has(lease.id));
    const { id, region, offset, byteLength } = lease;
    const kind = kindOf(lease);
    const buffer = this.#native.makeBuffer(kind, id, region, offset, byteLength);
    this.#open.set(id, lease);
    // V8 hears only of growth beyond the earlier peak. So a program that releases its messages
    // causes no collection, and one that forgets them still does.
    if (kind === BUFFER.v8Uncounted && (this.#uncountedBytes += byteLength) > this.#reportedBytes) {
      this.resetPressure();
    }
    return buffer;
  }

  detach(lease: Lease, buffer: ArrayBuffer): void {
    this.#native.detach(buffer, lease.id);
    this.#forget(lease);
  }

  /** Tells V8 exactly how much is held now. */
  resetPressure(): void {
    const held = Math.min(this.#uncountedBytes, MAX_REPORTED_BYTES);
    if (held !== this.#reportedBytes) this.#native.adjustExternalMemory(held - this.#reportedBytes);
    this.#reportedBytes = held;
  }

  #forget(lease: Lease): void {
    this.#open.delete(lease.id);
    if (kindOf(lease) === BUFFER.v8Uncounted) this.#uncountedBytes -= lease.byteLength;
  }

  heldFrom(lender: Lender): Lease[] {
    return [...this.#open.values()].filter((lease) => lease.lender === lender);
  }
}

function kindOf({ lender, byteLength }: Lease): number {
  if (!lender.v8Buffers) return BUFFER.nodeApi;
  return byteLength < UNCOUNTED_BYTES ? BUFFER.v8Counted : BUFFER.v8Uncounted;
}
