import type { Frame } from "../contract.ts";
import { isHostFrame } from "./frames.ts";
import {
  detach,
  leaseOf,
  type Lender,
  moveLease,
  pinLease,
  PROGRAM,
  returnLease,
} from "./lease.ts";

const DETACHING: Lender<ArrayBuffer> = { recycle: detach };

/** The memory that one write reads, from when it is encoded until the link is done with it. */
export class Holds {
  /** The caller gives its buffers away. It is unset if the link must copy them after all. */
  transfer: boolean;
  #buffers: Set<ArrayBufferLike> | undefined = undefined;
  #disposables: Partial<Disposable>[] | undefined = undefined;
  #releases: (() => void)[] | undefined = undefined;

  constructor(transfer: boolean) {
    this.transfer = transfer;
  }

  /** A frame reads this large buffer of the caller's. */
  noteRead(buffer: ArrayBufferLike): void {
    (this.#buffers ??= new Set()).add(buffer);
  }

  /** A small buffer of the caller's was copied. If it came from `allocate`, a transfer takes it too. */
  noteCopied(source: ArrayBufferView | ArrayBufferLike): void {
    if (!this.transfer) return;
    const buffer = ArrayBuffer.isView(source) ? source.buffer : source;
    if (leaseOf(buffer)?.fromAllocate === true) this.noteRead(buffer);
  }

  /** A frame reads this GPU array, which a transfer disposes of. */
  noteDeviceArray(array: object): void {
    if (this.transfer) (this.#disposables ??= []).push(array);
  }

  onRelease(release: () => void): void {
    (this.#releases ??= []).push(release);
  }

  /**
   * Pins the buffers, once the write is sure to go ahead. A transfer also detaches them, and points
   * `frames` at their new handles; it leaves that to `sender` for the memory that `sender` lent.
   */
  take(frames: Frame[], sender: object | undefined): void {
    if (this.#disposables) for (const array of this.#disposables) array[Symbol.dispose]?.();
    if (this.#buffers === undefined) return;
    const givesAway = this.transfer;
    for (const buffer of this.#buffers) {
      const held = givesAway ? this.#giveAway(buffer as ArrayBuffer, frames, sender) : buffer;
      this.onRelease(pinLease(held));
      if (givesAway) returnLease(held);
    }
  }

  release(): void {
    const releases = this.#releases;
    this.#releases = undefined;
    if (releases !== undefined) for (const release of releases) release();
  }

  #giveAway(buffer: ArrayBuffer, frames: Frame[], sender: object | undefined): ArrayBuffer {
    const lease = leaseOf(buffer);
    if (lease !== undefined && lease.pins > 0) {
      // An earlier write still reads it, so it is detached only when both are done.
      if (lease.pool === PROGRAM) lease.pool = DETACHING;
      this.transfer = false;
      return buffer;
    }
    if (lease !== undefined && lease.pool === sender) return buffer;
    const views = frames.flatMap((frame, index) =>
      isHostFrame(frame) && frame.buffer === buffer
        ? [{ index, offset: frame.byteOffset, length: frame.length }]
        : [],
    );
    const moved = moveLease(buffer);
    for (const { index, offset, length } of views) {
      frames[index] = new Uint8Array(moved, offset, length);
    }
    return moved;
  }
}
